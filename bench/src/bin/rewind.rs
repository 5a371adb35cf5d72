//! Compares checkpoints and restores with a plain copy of the same bytes.

use std::error::Error;
use std::io::{Write, stdout};
use std::process::ExitCode;

use clap::{Parser, value_parser};
use maniple::HostError;
use maniple_bench::{CountingAllocator, Rewind, RewindTime, exit_code};
use serde_json::json;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Times checkpoints, restores, hashes and saves beside a plain copy of a checkpoint's bytes.
#[derive(Parser)]
#[command(name = "rewind")]
struct Arguments {
    /// The number of entities. Each has two effects
    #[arg(long, default_value_t = 200_000, value_parser = value_parser!(u32).range(1..=2_000_000))]
    entities: u32,
    /// How often each operation is timed
    #[arg(long, default_value_t = 15, value_parser = value_parser!(u16).range(1..))]
    rounds: u16,
    /// Print one JSON object instead of a table
    #[arg(long)]
    json: bool,
}

fn run(Arguments { entities, rounds, json }: Arguments) -> Result<(), HostError> {
    let mut rewind = Rewind::new(entities as usize)?;
    let (effects, bytes) = (rewind.world.effect_count(), rewind.bytes());
    let (times, mut out) = (rewind.measure(rounds.into())?, stdout());
    let ratio = |time: &RewindTime| time.milliseconds / times[0].milliseconds;
    if json {
        let mut report = json!({ "entities": entities, "effects": effects, "bytes": bytes });
        for time in &times {
            report[format!("{}_ms", time.operation)] = time.milliseconds.into();
        }
        for time in &times[1..] {
            report[format!("{}_over_copy", time.operation)] = ratio(time).into();
        }
        return Ok(writeln!(out, "{report}")?);
    }
    writeln!(out, "{entities} entities, {effects} effects, {bytes} bytes in a checkpoint")?;
    writeln!(out, "operation    median ms   x copy  allocations")?;
    for time @ RewindTime { operation, milliseconds, allocations } in &times {
        let ratio = ratio(time);
        writeln!(out, "{operation:<12} {milliseconds:>9.2} {ratio:>8.2} {allocations:>12}")?;
    }
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Arguments::parse()).map_err(|error| error as Box<dyn Error>))
}
