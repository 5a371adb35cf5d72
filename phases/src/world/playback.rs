//! Plays a replay, with stand-ins for the host's code that take their turns from the tape.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use maniple_core::archive::Changes;
use maniple_core::{Definitions, EventKind, EventKinds};

use super::World;
use super::save::Save;
use crate::codec::entry::{Entry, Hosts, Input, from_json};
use crate::codec::error::{Loaded, SaveError, ensure, invalid};
use crate::codec::field::Field;
use crate::codec::reader::Reader;
use crate::host::policy::{Policy, PolicyQuery, Verdict};
use crate::host::receiver::Reception;
use crate::persist::hash::state_hash;
use crate::persist::replay::Replay;
use crate::run::engine::Engine;
use crate::run::listeners::ListenerId;

const POLICY: &str = "replay";

/// What came of [`Replay::play`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Playback {
    /// How many ticks were played.
    pub ticks: u64,
    /// Where the playback left the recording, if it did.
    pub divergence: Option<Divergence>,
    /// The world at the end, or at the divergence.
    pub world: World,
}

/// The first point at which a playback differs from its recording.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The number of the latest tick to have begun.
    pub tick: u64,
    /// The state hash in the recording, or `None` if the engine first called other host code than it
    /// did there.
    pub recorded_hash: Option<u64>,
    /// The state hash of the playback's world.
    pub played_hash: u64,
}

impl std::fmt::Display for Divergence {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "tick {} diverges: ", self.tick)?;
        match self.recorded_hash {
            Some(recorded) => {
                let played = self.played_hash;
                write!(
                    formatter,
                    "the state hash is {played:016x}, and {recorded:016x} was recorded"
                )
            }
            None => formatter.write_str("host code was not called as it was in the recording"),
        }
    }
}

struct Cursor {
    bytes: Vec<u8>,
    position: usize,
    format: u32,
    /// Whether a stand-in found another's entry at its turn.
    strayed: bool,
    problem: Option<SaveError>,
}

#[derive(Clone)]
struct Tape(Arc<Mutex<Cursor>>);

impl Tape {
    fn cursor(&self) -> MutexGuard<'_, Cursor> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The next entry, until the end or the first trouble.
    fn next(&self) -> Option<Entry> {
        let cursor = &mut *self.cursor();
        let mut reader =
            Reader { rest: &cursor.bytes[cursor.position..], names: None, format: cursor.format };
        if reader.rest.is_empty() || cursor.strayed || cursor.problem.is_some() {
            return None;
        }
        let entry = Entry::read(&mut reader);
        cursor.position = cursor.bytes.len() - reader.rest.len();
        entry.map_err(|problem| cursor.problem = Some(problem)).ok()
    }

    fn stray<T>(&self, answer: T) -> T {
        self.cursor().strayed = true;
        answer
    }
}

impl Policy for Tape {
    fn evaluate(&self, _: &PolicyQuery<'_>) -> Verdict<'_> {
        match self.next() {
            Some(Entry::Verdict(true)) => Verdict::Abstain,
            Some(Entry::Verdict(false)) => Verdict::Deny("recorded"),
            _ => self.stray(Verdict::Abstain),
        }
    }
}

/// A refusal is no error: it was one in the recording too, or the next hash will tell.
fn feed(engine: &mut Engine, input: Input) {
    match input {
        Input::Apply(command) => _ = engine.apply(&command),
        Input::Queue(command) => _ = engine.enqueue(command),
        Input::Set((entity, (column, value))) => _ = engine.set_column(entity, column, &value),
        Input::Unset((entity, column)) => _ = engine.unset_column(entity, column),
        Input::SetResource((resource, value)) => _ = engine.set_resource(resource, &value),
    }
}

struct Player {
    tape: Tape,
    world: World,
    reactors: Vec<ListenerId>,
    ticks: u64,
}

impl Player {
    /// Returns the recorded hash, if the world's differs.
    fn step(&mut self, entry: Entry) -> Loaded<Option<u64>> {
        let world = &mut self.world;
        match entry {
            Entry::Input(input) => feed(&mut world.engine(), input),
            Entry::Return | Entry::Verdict(_) | Entry::Reception(_) | Entry::Stage(_) => {
                self.tape.stray(())
            }
            Entry::Tick(delta) => {
                self.ticks += u64::from(world.tick(Duration::from_nanos(delta)).is_ok())
            }
            Entry::Hash(hash) => {
                return Ok((hash != state_hash(world, self.tape.cursor().format)).then_some(hash));
            }
            Entry::SpawnMany((spawn, count)) => {
                _ = world.spawn_many(&spawn, count.try_into().unwrap_or(usize::MAX))
            }
            Entry::Start(limits) => {
                *world = World::new(Definitions::with_limits(from_json(&limits)?)?);
                self.reactors.clear();
            }
            Entry::Define(changes) => {
                let changes: Changes = from_json(&changes)?;
                world.edit_definitions(|definitions| changes.apply(definitions))?;
            }
            Entry::Column((name, bytes)) => {
                _ = world.parts.state.host_data.add_column(&name, bytes as usize)
            }
            Entry::Resource((name, value)) => {
                _ = world.parts.state.host_data.add_resource(&name, &value)
            }
            Entry::Settle(name) => {
                world.parts.state.settle_recharges(world.definitions.rules(), &name)
            }
            Entry::Load(save) => world.load(&Save::from_bytes(save)?)?,
            Entry::Hosts(hosts) => self.stand_in(hosts)?,
        }
        Ok(None)
    }

    fn remove_stand_ins(&mut self) {
        self.reactors.drain(..).for_each(|id| _ = self.world.remove_listener(id));
        _ = self.world.unregister_policy(POLICY);
        _ = self.world.remove_receiver();
        self.world.parts.host.stages.by_name.clear();
    }

    fn stand_in(
        &mut self,
        Hosts { reactors, has_policies, has_receiver, stages }: Hosts,
    ) -> Loaded<()> {
        self.remove_stand_ins();
        ensure(reactors.len() <= 4096, "it has more than 4,096 reactors")?;
        for names in reactors {
            let kinds: Option<EventKinds> =
                names.iter().map(|name| EventKind::from_name(name)).collect();
            let kinds = kinds.ok_or_else(|| invalid("it names an unknown kind of event"))?;
            let tape = self.tape.clone();
            self.reactors.push(self.world.react(kinds, move |reactor, _| {
                loop {
                    match tape.next() {
                        Some(Entry::Input(input)) => feed(&mut reactor.0, input),
                        Some(Entry::Return) => return Ok(()),
                        _ => return tape.stray(Ok(())),
                    }
                }
            }));
        }
        ensure(stages.len() <= 4096, "it has more than 4,096 stage functions")?;
        for name in stages {
            let tape = self.tape.clone();
            self.world.register_stage(&name, move |_| match tape.next() {
                Some(Entry::Stage(damage)) => damage,
                _ => tape.stray(0.0),
            });
        }
        if has_policies {
            self.world.register_policy(POLICY, self.tape.clone())?;
        }
        if has_receiver {
            let tape = self.tape.clone();
            self.world.set_receiver(move |_, _| match tape.next() {
                Some(Entry::Reception(true)) => Ok(Reception::Accepted),
                Some(Entry::Reception(false)) => Ok(Reception::Rejected),
                _ => tape.stray(Ok(Reception::Rejected)),
            });
        }
        Ok(())
    }
}

impl Replay {
    /// Plays the recording in a new world, up to its end or the first hash that differs. It takes the
    /// time and memory that the recorded world took.
    ///
    /// # Errors
    /// The replay holds something that no recording could.
    pub fn play(&self) -> Result<Playback, SaveError> {
        let mut reader = Reader::new(self.as_bytes());
        let _fingerprint = reader.number()?;
        let cursor = Cursor {
            bytes: reader.rest.to_vec(),
            position: 0,
            format: reader.format,
            strayed: false,
            problem: None,
        };
        let (tape, world) = (Tape(Arc::new(Mutex::new(cursor))), World::new(Definitions::new()));
        let mut player = Player { tape: tape.clone(), world, reactors: Vec::new(), ticks: 0 };
        let (mut recorded_hash, mut checked) = (None, false);
        while recorded_hash.is_none()
            && let Some(entry) = tape.next()
        {
            checked = matches!(entry, Entry::Hash(_));
            recorded_hash = player.step(entry)?;
        }
        player.remove_stand_ins();
        tape.cursor().problem.take().map_or(Ok(()), Err)?;
        let diverged = recorded_hash.is_some() || tape.cursor().strayed;
        ensure(checked || diverged, "it does not end with a hash")?;
        let divergence = diverged.then(|| Divergence {
            tick: player.world.ticks(),
            recorded_hash,
            played_hash: state_hash(&player.world, reader.format),
        });
        Ok(Playback { ticks: player.ticks, divergence, world: player.world })
    }
}
