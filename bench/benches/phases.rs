//! The time of each phase, of spawning and of destruction, in three sizes of world.

use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use maniple::{HostError, Parallelism};
use maniple_bench::{Drill, Rewind, Task};

const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];

fn round(drill: &mut Drill) -> Result<Duration, HostError> {
    drill.prepare()?;
    let start = Instant::now();
    drill.work()?;
    let elapsed = start.elapsed();
    drill.check()?;
    Ok(elapsed)
}

fn rewinding(criterion: &mut Criterion, name: &str, work: impl Fn(&mut Rewind)) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    for size in SIZES {
        let mut rewind = None;
        group.throughput(Throughput::Elements(size as u64));
        group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
            let rewind = rewind.get_or_insert_with(|| Rewind::new(size).unwrap());
            bencher.iter(|| work(rewind));
        });
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(3))
        .configure_from_args();
    for task in Task::all() {
        let mut group = criterion.benchmark_group(task.to_string());
        group.sampling_mode(SamplingMode::Flat);
        for size in SIZES {
            // Built on first use, so that a filter skips the setup too.
            let mut drill = None;
            group.throughput(Throughput::Elements(size as u64));
            group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
                let drill =
                    drill.get_or_insert_with(|| Drill::new(task, size, Parallelism::Pool).unwrap());
                bencher.iter_custom(|rounds| (0..rounds).map(|_| round(drill).unwrap()).sum());
            });
        }
        group.finish();
    }
    rewinding(&mut criterion, "checkpoint", |it| it.world.checkpoint(&mut it.checkpoint).unwrap());
    rewinding(&mut criterion, "restore", |it| it.world.restore(&it.checkpoint).unwrap());
    rewinding(&mut criterion, "hash", |it| _ = std::hint::black_box(it.world.state_hash()));
    criterion.final_summary();
}
