use std::io::{self, Write};
use std::path::{Path, PathBuf};

use maniple::{Replay, SaveError, World};

use crate::failure::Failure;
use crate::output::{Claims, Kind, Output};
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

const REPLAY: Kind =
    Kind { option: "--record", name: "a replay", recognizes: |head| head.starts_with(b"MNPLPLAY") };

#[derive(clap::Args)]
pub struct Record {
    /// Write a replay to PATH, for `maniple replay`
    #[arg(long, value_name = "PATH")]
    record: Option<PathBuf>,
}

impl Record {
    pub fn claim(&self, claims: &mut Claims) -> Result<Recorder, Failure> {
        Ok(Recorder(claims.claim(&REPLAY, self.record.as_deref())?))
    }
}

/// Records a world if a replay was asked for. The default records nothing.
#[derive(Default)]
pub struct Recorder(Option<Output>);

impl Recorder {
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub fn start(&self, world: &mut World) -> Result<(), Failure> {
        if self.is_on() { world.start_recording().map_err(refusal) } else { Ok(()) }
    }

    pub fn finish(&self, world: &mut World) -> Result<(), Failure> {
        let Some(output) = &self.0 else { return Ok(()) };
        Ok(output.write(world.finish_recording().map_err(refusal)?.as_bytes())?)
    }
}

fn refusal(error: SaveError) -> Failure {
    Failure::Call(format!("--record: {error}"))
}

/// The path and the cause. An error of input or output has both.
fn about(path: &Path, error: SaveError) -> String {
    match error {
        SaveError::Io { .. } => error.to_string(),
        _ => format!("{}: {error}", path.display()),
    }
}
