//! Writes down a host's inputs. While nothing is recorded, each hook is one test of a pointer.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use maniple_core::Entity;
use maniple_core::archive::Mark;

use crate::codec::entry::{Entry, Input};
use crate::codec::envelope::{HEADER, MOST_BYTES};
use crate::codec::field::Field;
use crate::codec::writer::plain;
use crate::requests::command::ToCommand;
use crate::requests::entities::{SetPosition, Spawn};

/// Tells one copy of a state from every other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CopyId {
    /// Checkpoints are counted as they are filled.
    Checkpoint(u64),
    /// A save's checksum.
    Save(u64),
}

#[derive(Default)]
pub(crate) struct Tape {
    /// Room for the header, whether the tape is cut short, and the entries.
    bytes: Vec<u8>,
    /// The length up to the last hash, where a replay can end.
    sound: usize,
    /// The length that it would have had, once it is cut short.
    pub overflow: Option<u64>,
    /// How much of the definitions the tape has.
    pub definitions: Mark,
    /// Where the entry begins from which a player has each copy.
    copies: HashMap<CopyId, u64, maniple_core::LookupHasher>,
    /// How many observers have been called since the last entry.
    observations: u64,
}

impl Tape {
    fn push(&mut self, entry: Entry, capacity: u64) {
        entry.write("", &mut plain(&mut self.bytes));
        self.observations = 0;
        if self.bytes.len() as u64 > capacity {
            self.cut();
        } else if let Entry::Hash(_) = entry {
            self.sound = self.bytes.len();
        }
    }

    /// Ends the tape at its last hash.
    pub fn cut(&mut self) {
        self.overflow = Some(self.bytes.len() as u64);
        self.bytes.truncate(self.sound);
        self.bytes.shrink_to_fit();
        self.bytes[HEADER] = true.into();
    }
}

pub(crate) struct Recorder {
    /// The tape, if one is running. It is behind a lock so that `&World` can write to it.
    tape: Option<Box<Mutex<Tape>>>,
    /// The most bytes that a tape can have.
    pub capacity: u64,
}

impl Default for Recorder {
    fn default() -> Self {
        Self { tape: None, capacity: MOST_BYTES }
    }
}

impl Recorder {
    pub fn start(&mut self) {
        let tape = Tape { bytes: vec![0; HEADER + 1], sound: HEADER + 1, ..Tape::default() };
        self.tape = Some(Box::new(Mutex::new(tape)));
    }

    /// The bytes of the tape, if one was running.
    pub fn stop(&mut self) -> Option<Vec<u8>> {
        Some(self.tape.take()?.into_inner().unwrap_or_else(PoisonError::into_inner).bytes)
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.tape.is_some()
    }

    pub fn tape(&self) -> Option<MutexGuard<'_, Tape>> {
        Some(self.tape.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn open_tape(&self) -> Option<MutexGuard<'_, Tape>> {
        self.tape().filter(|tape| tape.overflow.is_none())
    }

    /// Whether a tape is running, and is not cut short.
    pub fn has_room(&self) -> bool {
        self.open_tape().is_some()
    }

    #[inline(always)]
    pub fn note(&self, entry: impl FnOnce() -> Entry) {
        if self.is_on() {
            self.push(|_| entry());
        }
    }

    #[cold]
    #[inline(never)]
    fn push(&self, entry: impl FnOnce(&mut Tape) -> Entry) {
        if let Some(mut tape) = self.open_tape() {
            let entry = entry(&mut tape);
            tape.push(entry, self.capacity);
        }
    }

    /// Notes the `entry` from which a player has `copy`.
    pub fn copied(&self, copy: CopyId, entry: impl FnOnce() -> Entry) {
        self.push(|tape| {
            tape.copies.insert(copy, tape.bytes.len() as u64);
            entry()
        });
    }

    /// Notes that the world went back to `copy`, if a player has that. Returns whether it has.
    pub fn restored(&self, copy: CopyId) -> bool {
        let place = self.open_tape().and_then(|tape| tape.copies.get(&copy).copied());
        place.map(|place| self.note(|| Entry::Restore(place))).is_some()
    }

    /// An observer changes nothing unless it fails, so its calls are only counted.
    #[inline(always)]
    pub fn observed(&self) {
        if let Some(mut tape) = self.tape() {
            tape.observations += 1;
        }
    }

    pub fn observer_failed(&self, message: &str) {
        self.push(|tape| Entry::ObserverFailure((tape.observations, message.to_owned())));
    }

    pub fn failed(&self, message: &str) {
        self.note(|| Entry::Failure(message.to_owned()));
    }

    pub fn refused(&self) {
        self.note(|| Entry::Refusal);
    }

    #[inline(always)]
    pub fn applied(&self, request: &impl ToCommand) {
        self.note(|| Entry::Input(Input::Apply(request.to_command())));
    }

    pub fn queued(&self, request: &impl ToCommand) {
        self.note(|| Entry::Input(Input::Queue(request.to_command())));
    }

    #[inline(always)]
    pub fn moved(&self, entity: Entity, position: [f32; 3]) {
        if self.is_on() {
            let [x, y, z] = position;
            self.push_move(entity, x, y, z);
        }
    }

    #[inline(always)]
    pub fn set(&self, entity: Entity, column: u16, value: &[u8]) {
        if self.is_on() {
            self.push_set(entity, column, value);
        }
    }

    /// These two take their parts in registers. A closure's would be stored before the test, in every pass.
    #[cold]
    #[inline(never)]
    fn push_move(&self, entity: Entity, x: f32, y: f32, z: f32) {
        self.push(|_| Entry::Input(Input::Apply(SetPosition::new(entity, [x, y, z]).into())));
    }

    #[cold]
    #[inline(never)]
    fn push_set(&self, entity: Entity, column: u16, value: &[u8]) {
        self.push(|_| Entry::Input(Input::Set((entity, (column, value.to_vec())))));
    }

    pub fn unset(&self, entity: Entity, column: u16) {
        self.note(|| Entry::Input(Input::Unset((entity, column))));
    }

    pub fn set_resource(&self, resource: u16, value: &[u8]) {
        self.note(|| Entry::Input(Input::SetResource((resource, value.to_vec()))));
    }

    pub fn spawned(&self, spawn: &Spawn, count: usize) {
        self.note(|| Entry::SpawnMany((spawn.clone(), count as u64)));
    }

    pub fn settled(&self, name: &str) {
        self.note(|| Entry::Settle(name.to_owned()));
    }

    pub fn registered_column(&self, name: &str, bytes: usize) {
        self.note(|| Entry::Column((name.to_owned(), bytes.try_into().unwrap_or(u32::MAX))));
    }

    pub fn registered_resource(&self, name: &str, initial: &[u8]) {
        self.note(|| Entry::Resource((name.to_owned(), initial.to_vec())));
    }

    #[inline(always)]
    pub fn ticking(&self, delta: std::time::Duration) {
        self.note(|| Entry::Tick(delta.as_nanos().try_into().unwrap_or(u64::MAX)));
    }

    #[inline(always)]
    pub fn returned(&self) {
        self.note(|| Entry::Return);
    }

    #[inline(always)]
    pub fn judged(&self, passed: bool) {
        self.note(move || Entry::Verdict(passed));
    }

    pub fn staged(&self, damage: f32) {
        self.note(|| Entry::Stage(damage));
    }

    pub fn received(&self, accepted: bool) {
        self.note(|| Entry::Reception(accepted));
    }
}
