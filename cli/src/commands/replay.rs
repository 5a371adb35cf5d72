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
            let (ticks, hash) =
                (counted(playback.ticks, "tick", "ticks"), playback.world.state_hash());
            let manner = match &playback.divergence {
                None => Some("as recorded"),
                Some(divergence) => divergence.from_earlier_release.then_some("to the end"),
            };
            let mut output = io::stdout();
            if let Some(manner) = manner {
                writeln!(output, "played {ticks} {manner}; the state hash is {hash:016x}")?;
                if let Some(message) = playback.failure {
                    writeln!(output, "the host's code failed there: {}", message.escape_debug())?;
                }
                if replay.is_cut_short() {
                    writeln!(output, "the game went on, but the recording was full")?;
                }
            }
            playback.divergence.map_or(Ok(()), |divergence| Err(Failure::Diverged(divergence)))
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
        let replay = world.finish_recording().map_err(refusal)?;
        if replay.is_cut_short() {
            // The replay matters more than the warning.
            _ = writeln!(io::stderr(), "warning: --record: the replay stops early, at 1 GiB");
        }
        Ok(output.write(replay.as_bytes())?)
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
