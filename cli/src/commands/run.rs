use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use maniple::scenario::{RunOptions, Runner, Scenario, Tracing};

use crate::failure::Failure;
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
        let (tracing, output): (_, Output) = match &self.trace {
            None => (Tracing::Off, Box::new(io::sink())),
            Some(_) if to_stdout => (Tracing::Log, Box::new(io::stdout())),
            Some(path) => (Tracing::Log, Box::new(self.create(path)?)),
        };
        self.threads.install(|| {
            let options = RunOptions::new().with_tracing(tracing);
            let mut runner =
                Runner::new(&scenario, options, BufWriter::with_capacity(1 << 16, output));
            self.record.start(runner.world_mut(), &self.file)?;
            runner.run()?;
            self.record.finish(runner.world_mut())?;
            if !to_stdout {
                summarize(&runner)?;
            }
            Ok(())
        })
    }

    fn create(&self, trace: &Path) -> Result<File, Failure> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Failure::Call(format!("cannot write the trace to {}: {cause}", trace.display()))
        };
        if let (Ok(trace), Ok(file)) = (fs::canonicalize(trace), fs::canonicalize(&self.file))
            && trace == file
        {
            return Err(refuse(&"it is the scenario itself"));
        }
        File::create(trace).map_err(|error| refuse(&error))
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
