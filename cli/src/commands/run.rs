use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use maniple::scenario::{RunOptions, Runner, Scenario, Tracing};

use crate::failure::Failure;
use crate::files::{Spool, check_outputs};
use crate::threads::Threads;
use crate::wording::counted;

type Output = Box<dyn Write + Send>;

#[derive(clap::Args)]
pub struct Run {
    /// A scenario, as a .toml or .json file
    file: PathBuf,
    /// Write each event and step to PATH as a line of JSON; with `-`, to standard output in place of the summary
    #[arg(long, value_name = "PATH")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    record: super::replay::Record,
    #[command(flatten)]
    threads: Threads,
}

impl Run {
    pub fn run(self) -> Result<(), Failure> {
        let scenario = Scenario::load(&self.file)?;
        if scenario.step_count() == 0 {
            writeln!(io::stderr(), "warning: {} has no steps", self.file.display())?;
        }
        let to_stdout = self.trace.as_deref() == Some(Path::new("-"));
        let trace = self.trace.as_deref().filter(|_| !to_stdout);
        check_outputs(&[("--trace", trace), ("--record", self.record.path())], [&*self.file])?;
        let spool = trace.map(Spool::new).transpose()?;
        let (tracing, output): (_, Output) = match &spool {
            Some(spool) => (Tracing::Log, Box::new(spool.writer()?)),
            None if to_stdout => (Tracing::Log, Box::new(io::stdout())),
            None => (Tracing::Off, Box::new(io::sink())),
        };
        self.threads.install(|| {
            let options = RunOptions::new().with_tracing(tracing);
            let mut runner =
                Runner::new(&scenario, options, BufWriter::with_capacity(1 << 16, output));
            self.record.start(runner.world_mut())?;
            runner.run()?;
            spool.iter().try_for_each(Spool::finish)?;
            self.record.finish(runner.world_mut())?;
            if !to_stdout {
                summarize(&runner)?;
            }
            Ok(())
        })
    }
}

fn summarize(runner: &Runner<BufWriter<Output>>) -> io::Result<()> {
    let (world, progress) = (runner.world(), runner.progress());
    let mut out = io::stdout().lock();
    writeln!(
        out,
        "ran {} and {}; {} left",
        counted(progress.steps_run() as u64, "step", "steps"),
        counted(world.ticks(), "tick", "ticks"),
        counted(world.len() as u64, "entity", "entities"),
    )?;
    for (fault, count) in progress.faults() {
        writeln!(out, "{} gave {fault}", counted(count, "step", "steps"))?;
    }
    Ok(())
}
