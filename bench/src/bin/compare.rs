//! Times Maniple against its peers and floors.

use std::error::Error;
use std::fs;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, value_parser};
use maniple_bench::{
    Chart, CompareError, Implementation, Scale, Settings, Workload, compare, exit_code, json_line,
    table,
};

/// Times Maniple against its peers and floors, and fails unless all reach the same checksum.
#[derive(Parser)]
#[command(name = "compare")]
struct Arguments {
    /// The workload to run [default: all]
    #[arg(ignore_case = true)]
    workload: Option<Workload>,
    /// Print one JSON object a line instead of a table
    #[arg(long)]
    json: bool,
    /// The number of threads [default: 1, then 2]
    #[arg(long, value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// The number of timed rounds
    // Past 400 rounds, the effects of `idle` would come due.
    #[arg(long, default_value_t = 7, value_parser = value_parser!(u16).range(1..=400))]
    rounds: u16,
    /// A factor on every count in the workload, from 0.001 to 10
    #[arg(long, default_value = "1")]
    scale: Scale,
    /// Run one implementation alone, for profiling
    #[arg(long, value_name = "IMPLEMENTATION", ignore_case = true)]
    only: Option<Implementation>,
    /// Also draw the results as an SVG chart
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let Arguments { workload, json, threads, rounds, scale, only, chart } = arguments;
    let mut unavailable = None;
    let mut comparisons = Vec::new();
    for workload in workload.map_or_else(|| Workload::all().to_vec(), |workload| vec![workload]) {
        for threads in threads.map_or_else(|| vec![1, 2], |threads| vec![threads.into()]) {
            match compare(workload, Settings { threads, rounds: rounds.into(), scale, only }) {
                Err(error @ CompareError::NotImplemented(_)) => unavailable = Some(error),
                result => {
                    let comparison = result?;
                    writeln!(
                        stdout(),
                        "{}",
                        if json { json_line(&comparison)? } else { table(&comparison) }
                    )?;
                    comparisons.push(comparison);
                }
            }
        }
    }
    // `--only` skips the workloads that its implementation lacks, unless that leaves none.
    if let Some(error) = unavailable.filter(|_| comparisons.is_empty()) {
        return Err(error.into());
    }
    if let Some(path) = chart {
        fs::write(&path, Chart(&comparisons).to_string())
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Arguments::parse()))
}
