//! Reports Maniple's memory use in each workload.

use std::error::Error;
use std::io::{Write, stdout};
use std::process::ExitCode;

use clap::{Parser, value_parser};
use maniple_bench::{CountingAllocator, Footprint, Scale, Workload, exit_code, footprint};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Reports Maniple's bytes for each entity and effect, and its allocations in steady ticks.
#[derive(Parser)]
#[command(name = "memory")]
struct Arguments {
    /// The workload to run [default: all]
    #[arg(ignore_case = true)]
    workload: Option<Workload>,
    /// Print one JSON object a line instead of a table
    #[arg(long)]
    json: bool,
    /// The number of threads
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u16).range(1..=256))]
    threads: u16,
    /// A factor on every count in the workload, from 0.001 to 10
    #[arg(long, default_value = "1")]
    scale: Scale,
}

fn row(footprint: &Footprint) -> String {
    let Footprint {
        workload,
        bytes_per_entity,
        bytes_per_effect,
        steady_allocations,
        steady_ticks,
        ..
    } = footprint;

    format!(
        "{workload:<15} {bytes_per_entity:>9.1} {:>9} {:>12.1} {steady_allocations:>12} {steady_ticks:>9}",
        bytes_per_effect.map_or_else(|| "-".to_owned(), |bytes| format!("{bytes:.1}")),
        footprint.scratch_bytes as f64 / f64::from(1 << 20),
    )
}

fn run(Arguments { workload, json, threads, scale }: Arguments) -> Result<(), Box<dyn Error>> {
    if !json {
        writeln!(
            stdout(),
            "workload         B/entity  B/effect  scratch MiB  allocations  in ticks"
        )?;
    }
    for workload in workload.map_or_else(|| Workload::all().to_vec(), |workload| vec![workload]) {
        let footprint = footprint(workload, scale, threads.into())?;
        writeln!(
            stdout(),
            "{}",
            if json { serde_json::to_string(&footprint)? } else { row(&footprint) }
        )?;
    }
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Arguments::parse()))
}
