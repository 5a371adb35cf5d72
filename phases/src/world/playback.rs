//! Plays a replay.

mod stand_ins;
mod tape;

use std::collections::HashMap;
use std::time::Duration;

use maniple_archetypes::FloatMode;
use maniple_core::archive::Changes;
use maniple_core::{Definitions, Migration};

use self::stand_ins::{StandIns, feed};
use self::tape::Tape;
use super::World;
use super::checkpoint::Checkpoint;
use super::save::{Save, write_save};
use crate::codec::entry::{Entry, from_json};
use crate::codec::error::{Loaded, SaveError, ensure, invalid};
use crate::codec::field::Field;
use crate::codec::reader::Reader;
use crate::persist::first_hash::first_state_hash;
use crate::persist::names::FirstTexts;
use crate::persist::replay::Replay;

/// What came of [`Replay::play`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Playback {
    /// How many ticks were played, with one in which host code failed.
    pub ticks: u64,
    /// Where the playback first left the recording, if it did.
    pub divergence: Option<Divergence>,
    /// The message of the host code that had failed when the recording ended, if any had. The world
    /// is then stopped, as the recorded one was.
    pub failure: Option<String>,
    /// The world where the playback ended.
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
    /// The state hash of the playback's world, as the replay's format has it.
    pub played_hash: u64,
    /// Whether the replay has an earlier format. A rule may have been corrected since, so the
    /// playback went on to the end.
    pub from_earlier_release: bool,
}

impl std::fmt::Display for Divergence {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "tick {} diverges: ", self.tick)?;
        let played = self.played_hash;
        match self.recorded_hash {
            Some(recorded) => write!(
                formatter,
                "the state hash is {played:016x}, and {recorded:016x} was recorded"
            ),
            None => formatter.write_str("host code was not called as it was in the recording"),
        }?;
        if self.from_earlier_release {
            formatter.write_str(
                "; an earlier release recorded this replay, and some rules have been corrected \
                 since, so it was played to its end by today's",
            )?;
        }
        Ok(())
    }
}

/// A copy of the state that the host made or loaded, and will go back to.
enum Kept {
    Checkpoint(Box<Checkpoint>),
    Save(Save),
}

struct Player {
    tape: Tape,
    world: World,
    stand_ins: StandIns,
    ticks: u64,
    first_texts: FirstTexts,
    /// By the place of each entry whose copy is restored, the place of the last entry that does so.
    last_restores: HashMap<u64, u64>,
    kept: HashMap<u64, Kept>,
}

/// With these, the player holds no more copies at once than the host did.
fn last_restores(file: &[u8], mut reader: Reader) -> HashMap<u64, u64> {
    let mut last = HashMap::new();
    loop {
        let place = (file.len() - reader.rest.len()) as u64;
        match Entry::read(&mut reader) {
            Ok(Entry::Restore(copy)) => _ = last.insert(copy, place),
            Ok(_) => {}
            Err(_) => return last,
        }
    }
}

/// A load that had anything to follow is recorded by its result. In format 1 none followed.
fn load(world: &mut World, save: &Save) -> Loaded<()> {
    world.load_with(save, &Migration::new().with_following(false)).map(drop)
}

impl Player {
    fn hash(&self) -> u64 {
        match self.tape.format {
            1 => first_state_hash(&self.world, &self.first_texts),
            _ => self.world.state_hash(),
        }
    }

    fn step(&mut self, place: u64, entry: Entry) -> Loaded<()> {
        let world = &mut self.world;
        match entry {
            Entry::Input(input) => feed(&mut world.engine(), input),
            Entry::Return
            | Entry::Refusal
            | Entry::Verdict(_)
            | Entry::Reception(_)
            | Entry::Stage(_)
            | Entry::ObserverFailure(_) => self.tape.cursor().strayed = true,
            // A pass has no stand-in, since its outputs are inputs.
            Entry::Failure(message) => _ = world.parts.host.failure.record(message.into()),
            Entry::Tick(delta) => {
                let before = world.ticks();
                _ = world.tick(Duration::from_nanos(delta));
                self.ticks += world.ticks() - before;
            }
            Entry::Hash(_) => {}
            Entry::SpawnMany((spawn, count)) => {
                _ = world.spawn_many(&spawn, count.try_into().unwrap_or(usize::MAX))
            }
            Entry::Start(limits) => {
                *world = World::new(Definitions::with_limits(from_json(&limits)?)?);
                (self.stand_ins, self.first_texts) = Default::default();
            }
            Entry::Define(changes) => self.define(from_json(&changes)?)?,
            Entry::Column((name, bytes)) => {
                _ = world.parts.state.host_data.add_column(&name, bytes as usize)
            }
            Entry::Resource((name, value)) => {
                _ = world.parts.state.host_data.add_resource(&name, &value)
            }
            Entry::Settle(name) => {
                world.parts.state.settle_recharges(world.definitions.rules(), &name)
            }
            Entry::Hosts(hosts) => self.stand_ins.replace(world, &self.tape, hosts)?,
            Entry::Load(save) => {
                let save = Save::from_bytes(save)?;
                load(world, &save)?;
                self.keep(place, |_| Ok(Kept::Save(save)))?;
            }
            Entry::Save => self.keep(place, |world| world.save().map(Kept::Save))?,
            Entry::Checkpoint => self.keep(place, |world| {
                let mut checkpoint = Box::default();
                world.checkpoint(&mut checkpoint)?;
                Ok(Kept::Checkpoint(checkpoint))
            })?,
            Entry::Restore(copy) => {
                match self.kept.get(&copy).ok_or_else(|| invalid("it restores what it lacks"))? {
                    Kept::Checkpoint(checkpoint) => world.restore(checkpoint)?,
                    Kept::Save(save) => load(world, save)?,
                }
                if self.last_restores.get(&copy) == Some(&place) {
                    self.kept.remove(&copy);
                }
            }
        }
        Ok(())
    }

    fn keep(&mut self, place: u64, copy: impl FnOnce(&World) -> Loaded<Kept>) -> Loaded<()> {
        if self.last_restores.contains_key(&place) {
            self.kept.insert(place, copy(&self.world)?);
        }
        Ok(())
    }

    fn define(&mut self, mut changes: Changes) -> Loaded<()> {
        if self.tape.format == 1 {
            for (kind, text) in changes.texts() {
                self.first_texts[kind as usize].push(text.to_owned());
            }
        }
        changes.migrate(self.tape.format, None)?;
        let world = &mut self.world;
        if changes.displace_any(world.definitions()) {
            world.release_versions();
        }
        // Of two retired versions that are alike, a load may have chosen another than the recorded world
        // used. If that one's index is taken now, the state finds it a new one as any load does.
        let save =
            changes.displace_any(world.definitions()).then(|| write_save(world)).transpose()?;
        world.edit_definitions(|definitions| changes.apply(definitions))?;
        save.map_or(Ok(()), |save| load(world, &save))
    }

    /// How the world differs from the recording, which may have `hash` here.
    fn compare(&self, hash: Option<u64>) -> Option<Divergence> {
        let strayed = self.tape.cursor().strayed;
        let played_hash = (strayed || hash.is_some()).then(|| self.hash())?;
        (hash != Some(played_hash)).then(|| Divergence {
            tick: self.world.ticks(),
            recorded_hash: hash,
            played_hash,
            from_earlier_release: self.tape.is_from_earlier_release(),
        })
    }
}

impl Replay {
    /// Plays the recording in a new world, up to its end or the first hash that differs. One of an
    /// earlier format always plays to its end. It takes the time and memory that the recorded world took.
    ///
    /// # Errors
    /// The replay holds something that no recording could.
    pub fn play(&self) -> Result<Playback, SaveError> {
        let _mode = FloatMode::standard();
        let (_, reader) = self.open()?;
        let tape = Tape::new(self.as_bytes(), &reader);
        let mut player = Player {
            tape: tape.clone(),
            world: World::new(Definitions::new()),
            stand_ins: StandIns::default(),
            ticks: 0,
            first_texts: FirstTexts::default(),
            last_restores: last_restores(self.as_bytes(), reader),
            kept: HashMap::new(),
        };
        let (mut divergence, mut hash) = (None, None);
        while (divergence.is_none() || tape.is_from_earlier_release())
            && let Some((place, entry)) = tape.next()
        {
            hash = if let Entry::Hash(hash) = entry { Some(hash) } else { None };
            player.step(place, entry)?;
            divergence = divergence.or_else(|| player.compare(hash));
        }
        tape.cursor().problem.take().map_or(Ok(()), Err)?;
        ensure(hash.is_some() || divergence.is_some(), "it does not end with a hash")?;
        let Player { mut world, mut stand_ins, ticks, .. } = player;
        stand_ins.remove(&mut world);
        let failure = world.parts.host.failure.0.as_deref().map(str::to_owned);
        Ok(Playback { ticks, divergence, failure, world })
    }
}
