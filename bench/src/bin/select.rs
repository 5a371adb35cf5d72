//! Compares radius queries among moving entities with `kiddo` and `rstar`.

use std::error::Error;
use std::io::{Write, stdout};
use std::process::ExitCode;

use clap::{Parser, ValueEnum, value_parser};
use maniple::HostError;
use maniple_bench::{Layout, SearchTime, exit_code, race};

/// Times frames in which every entity moves and a tenth of them look around.
#[derive(Parser)]
#[command(name = "select")]
struct Arguments {
    /// One layout instead of all
    layout: Option<Layout>,
    /// The number of entities
    #[arg(long, default_value_t = 200_000, value_parser = value_parser!(u32).range(1..=2_000_000))]
    entities: u32,
    /// The sizes of the pool
    #[arg(long, default_values_t = [1, 2], value_parser = value_parser!(u8).range(1..))]
    threads: Vec<u8>,
    /// The number of timed frames
    #[arg(long, default_value_t = 9, value_parser = value_parser!(u16).range(1..))]
    rounds: u16,
}

fn run(Arguments { layout, entities, threads, rounds }: Arguments) -> Result<(), HostError> {
    let mut out = stdout();
    for &layout in layout.as_ref().map_or(Layout::value_variants(), std::slice::from_ref) {
        for &threads in &threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build()?;
            let times = pool.install(|| race(layout, entities as usize, rounds.into()))?;
            writeln!(
                out,
                "{layout:?}, threads: {threads}, found by a query: {:.1}",
                times[0].found
            )?;
            for SearchTime { name, milliseconds, ratio, .. } in &times {
                writeln!(out, "  {name:<30} {milliseconds:>8.2} ms {ratio:>7.2}x")?;
            }
            if let Some(ratio) = times[1..].iter().map(|time| time.ratio).reduce(f64::min) {
                writeln!(out, "  {ratio:.2}x the fastest other")?;
            }
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Arguments::parse()).map_err(|error| error as Box<dyn Error>))
}
