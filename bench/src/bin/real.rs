//! Times real rules against their references.

use std::error::Error;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, value_parser};
use maniple::{HostError, Parallelism};
use maniple_bench::{Case, Race, Row, Setup, Size, Trial, exit_code};

/// Times battles, hits, steering and searches as ratios, and fails if a checksum is wrong.
#[derive(Parser)]
#[command(name = "real")]
struct Arguments {
    /// A row, or the start of the names of several, such as `hit` [default: all]
    row: Option<String>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// The sizes of the pool
    #[arg(long, default_values_t = [1, 2], value_parser = value_parser!(u8).range(1..))]
    threads: Vec<u8>,
    /// The number of rounds
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u16).range(1..=1000))]
    rounds: u16,
    /// How much work a round does [default: full, or small with --count]
    #[arg(long)]
    size: Option<Size>,
    /// The monsters of the SRD battle [default: made-up ones]
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// This program from another build, to time in the same rounds
    #[arg(long, value_name = "PROGRAM")]
    baseline: Option<PathBuf>,
    /// Leave out what a row is compared with
    #[arg(long)]
    alone: bool,
    /// Run one round with no pool, inside `counted_work`, and print its number of operations
    #[arg(long, conflicts_with_all = ["json", "threads", "rounds", "baseline"])]
    count: bool,
}

/// Callgrind finds the measured span by this name.
#[inline(never)]
fn counted_work(trial: &mut dyn Trial) -> Result<(), HostError> {
    // Without `black_box` this would be a tail call, which leaves the function before the work.
    std::hint::black_box(trial.work())
}

fn count(case: Case, setup: &Setup) -> Result<String, HostError> {
    let mut trial = case.build(setup)?;
    trial.prepare()?;
    counted_work(&mut *trial)?;
    let operations = trial.finish();
    case.verify(setup, trial.checksum())?;
    Ok(format!("{case} {operations} {}", case.operation()))
}

fn run(arguments: Arguments) -> Result<(), HostError> {
    let Arguments { row, json, threads, rounds, size, roster, baseline, alone, .. } = arguments;
    let (usual_size, parallelism) = match arguments.count {
        true => (Size::Small, Parallelism::Serial),
        false => (Size::Full, Parallelism::Pool),
    };
    let race = Race {
        setup: Setup { size: size.unwrap_or(usual_size), roster, parallelism },
        threads: threads.into_iter().map(usize::from).collect(),
        rounds: rounds.into(),
        baseline,
    };
    let lines = |row: Row| -> Result<Vec<String>, HostError> {
        if arguments.count {
            return Ok(vec![count(row.subject, &race.setup)?]);
        }
        let times = race.run(&if alone { row.alone() } else { row })?;
        Ok(times.iter().map(|times| if json { times.json() } else { times.to_string() }).collect())
    };
    // A row that fails does not cost the others their results.
    let mut failed = Vec::new();
    for row in Row::matching(&row.unwrap_or_default())? {
        let name = row.subject.to_string();
        match lines(row) {
            Ok(lines) => writeln!(stdout(), "{}", lines.join("\n"))?,
            Err(error) => {
                eprintln!("{name}: {error}");
                failed.push(name);
            }
        }
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("{} failed", failed.join(", ")).into()) }
}

fn main() -> ExitCode {
    exit_code(run(Arguments::parse()).map_err(|error| error as Box<dyn Error>))
}
