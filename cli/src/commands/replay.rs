use std::io::{self, Write};
use std::path::{Path, PathBuf};

use maniple::{Replay, SaveError, World};

use crate::failure::Failure;
use crate::threads::Threads;
use crate::wording::counted;

#[derive(clap::Args)]
pub struct Play {
    /// A replay, from `--record` or from a host
    file: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

impl Play {
    pub fn run(self) -> Result<(), Failure> {
        let refuse = |error| Failure::Call(about(&self.file, error));
        let replay = Replay::read(&self.file).map_err(refuse)?;
        self.threads.install(|| {
            let playback = replay.play().map_err(refuse)?;
            if let Some(divergence) = playback.divergence {
                return Err(Failure::Diverged(divergence));
            }
            let (ticks, hash) =
                (counted(playback.ticks, "tick", "ticks"), playback.world.state_hash());
            Ok(writeln!(io::stdout(), "played {ticks} as recorded; the state hash is {hash:016x}")?)
        })
    }
}

#[derive(Default, clap::Args)]
pub struct Record {
    /// Write a replay to PATH, for `maniple replay`
    #[arg(long, value_name = "PATH")]
    record: Option<PathBuf>,
}

impl Record {
    pub fn path(&self) -> Option<&Path> {
        self.record.as_deref()
    }

    pub fn start(&self, world: &mut World) -> Result<(), Failure> {
        let Some(path) = &self.record else { return Ok(()) };
        world.start_recording().map_err(|error| refusal(path, error))
    }

    pub fn finish(&self, world: &mut World) -> Result<(), Failure> {
        let Some(path) = &self.record else { return Ok(()) };
        let written = world.finish_recording().and_then(|replay| replay.write(path));
        written.map_err(|error| refusal(path, error))
    }
}

fn refusal(path: &Path, error: SaveError) -> Failure {
    Failure::Call(format!("cannot write the replay to {}", about(path, error)))
}

/// The path and the cause. An error of input or output has both.
fn about(path: &Path, error: SaveError) -> String {
    match error {
        SaveError::Io { .. } => error.to_string(),
        _ => format!("{}: {error}", path.display()),
    }
}
