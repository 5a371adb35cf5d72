//! Instruction counts of the hot paths, with 10,000 entities and no pool. `.ci/budgets` bounds them.

// The macros make public items without documentation.
#![allow(missing_docs)]

use iai_callgrind::{
    Callgrind, LibraryBenchmarkConfig, library_benchmark, library_benchmark_group, main,
};
use maniple::{Parallelism, Phase};
use maniple_bench::{Drill, SteadyTick, Task, Workload};

fn warmed_up(workload: Workload) -> SteadyTick {
    SteadyTick::new(workload, "0.02".parse().unwrap())
}

fn had_work(tick: SteadyTick) {
    assert!(tick.finish() > 0);
}

#[library_benchmark(setup = warmed_up, teardown = had_work)]
#[bench::damage(Workload::Damage)]
#[bench::damage_reactive(Workload::DamageReactive)]
#[bench::pulses_sparse(Workload::PulsesSparse)]
#[bench::pulses_mixed(Workload::PulsesMixed)]
#[bench::pulses_dense(Workload::PulsesDense)]
#[bench::idle(Workload::Idle)]
#[bench::abilities(Workload::Abilities)]
#[bench::projectiles(Workload::Projectiles)]
fn workload(mut tick: SteadyTick) -> SteadyTick {
    tick.work();
    tick
}

fn prepared(task: Task) -> Drill {
    let mut drill = Drill::new(task, 10_000, Parallelism::Serial).unwrap();
    drill.prepare().unwrap();
    drill
}

fn checked(drill: Drill) {
    drill.check().unwrap();
}

#[library_benchmark(setup = prepared, teardown = checked)]
#[bench::entity_state_restores(Task::Phase(Phase::EntityStateRestores))]
#[bench::attribute_snapshot_restores(Task::Phase(Phase::AttributeSnapshotRestores))]
#[bench::attribute_changes(Task::Phase(Phase::AttributeChanges))]
#[bench::tag_changes(Task::Phase(Phase::TagChanges))]
#[bench::instant_effects(Task::Phase(Phase::InstantEffects))]
#[bench::persistent_effects(Task::Phase(Phase::PersistentEffects))]
#[bench::projectile_impacts(Task::Phase(Phase::ProjectileImpacts))]
#[bench::damage(Task::Phase(Phase::Damage))]
#[bench::death_handling(Task::Phase(Phase::DeathHandling))]
#[bench::ability_lifecycles(Task::Phase(Phase::AbilityLifecycles))]
#[bench::ability_requests(Task::Phase(Phase::AbilityRequests))]
#[bench::spawn(Task::Spawn)]
#[bench::destroy(Task::Destroy)]
fn task(mut drill: Drill) -> Drill {
    drill.work().unwrap();
    drill
}

library_benchmark_group!(name = hot_paths; benchmarks = workload, task);

main!(
    config = LibraryBenchmarkConfig::default().tool(Callgrind::with_args(["--cache-sim=no"]));
    library_benchmark_groups = hot_paths
);
