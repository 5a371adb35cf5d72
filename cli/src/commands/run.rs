use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use maniple::scenario::{Document, RunOptions, Runner, Scenario, Tracing};

use super::printing::{print, warn};
use crate::failure::Failure;
use crate::output::{Claims, Kind, Output, Spool};
use crate::threads::Threads;
use crate::wording::counted;

const TRACE: Kind =
    Kind { option: "--trace", name: "a trace", recognizes: |head| head.starts_with(b"{\"tick\":") };

type Writer = Box<dyn Write + Send>;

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
        let document = Document::load(&self.file)?;
        let scenario = Scenario::from_document(&document)?;
        warn(&scenario.ruleset().warnings(&document));
        if scenario.step_count() == 0 {
            writeln!(io::stderr(), "warning: {} has no steps", self.file.display())?;
        }
        let to_stdout = self.trace.as_deref() == Some(Path::new("-"));
        let mut claims = Claims::new([&self.file]);
        let trace = match to_stdout {
            true => Some(Output::standard()),
            false => claims.claim(&TRACE, self.trace.as_deref())?,
        };
        let recorder = self.record.claim(&mut claims)?;
        let tracing = if trace.is_some() { Tracing::Log } else { Tracing::Off };
        let (spool, writer): (_, Writer) = match trace {
            None => (None, Box::new(io::sink())),
            // No result would outlast standard output, so the run ends when that fails.
            Some(trace) if trace.is_standard() && !recorder.is_on() => {
                (None, Box::new(io::stdout()))
            }
            Some(trace) => {
                let (spool, writer) = Spool::new(trace)?;
                (Some(spool), Box::new(writer))
            }
        };
        self.threads.install(|| {
            let options = RunOptions::new().with_tracing(tracing).with_caps_watched();
            let mut runner =
                Runner::new(&scenario, options, BufWriter::with_capacity(1 << 16, writer));
            recorder.start(runner.world_mut())?;
            runner.run()?;
            if to_stdout {
                _ = name_caps(&mut io::stderr(), &runner);
            }
            Failure::gather([
                spool.map_or(Ok(()), |spool| Ok(spool.finish()?)),
                recorder.finish(runner.world_mut()),
                if to_stdout { Ok(()) } else { print(|out| summarize(out, &runner)) },
            ])
        })
    }
}

fn summarize(out: &mut impl Write, runner: &Runner<BufWriter<Writer>>) -> io::Result<()> {
    let (world, progress) = (runner.world(), runner.progress());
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
    name_caps(out, runner)
}

fn name_caps(out: &mut impl Write, runner: &Runner<BufWriter<Writer>>) -> io::Result<()> {
    runner.caps_met().iter().try_for_each(|error| writeln!(out, "a cap was met: {error}"))
}
