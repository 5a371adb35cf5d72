//! Writes down a host's inputs. While nothing is recorded, each hook is one test of a pointer.

use std::sync::{Mutex, MutexGuard, PoisonError};

use maniple_core::Entity;
use maniple_core::archive::Mark;

use crate::codec::entry::{Entry, Input};
use crate::codec::envelope::MOST_BYTES;
use crate::codec::error::SaveError;
use crate::codec::field::Field;
use crate::codec::writer::plain;
use crate::requests::command::ToCommand;
use crate::requests::entities::{SetPosition, Spawn};

pub(crate) struct Tape {
    pub bytes: Vec<u8>,
    /// The length up to the last hash. If host code fails, the rest is dropped.
    pub sound: usize,
    /// How much of the definitions the tape has.
    pub definitions: Mark,
    /// Why a restore could not be recorded.
    pub problem: Option<SaveError>,
}

/// The tape, if one is running. It is behind a lock so that `&World` can write to it.
#[derive(Default)]
pub(crate) struct Recorder(pub Option<Box<Mutex<Tape>>>);

impl Recorder {
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub fn tape(&self) -> Option<MutexGuard<'_, Tape>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    #[inline(always)]
    pub fn note(&self, entry: impl FnOnce() -> Entry) {
        if self.is_on() {
            self.push(entry);
        }
    }

    #[cold]
    #[inline(never)]
    fn push(&self, entry: impl FnOnce() -> Entry) {
        // Past the limit the tape cannot be finished, so it need not grow.
        if let Some(mut tape) = self.tape().filter(|tape| tape.bytes.len() as u64 <= MOST_BYTES) {
            let entry = entry();
            entry.write("", &mut plain(&mut tape.bytes));
            if let Entry::Hash(_) = entry {
                tape.sound = tape.bytes.len();
            }
        }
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
        self.note(move || Entry::Input(Input::Apply(SetPosition::new(entity, position).into())));
    }

    #[inline(always)]
    pub fn set(&self, entity: Entity, column: u16, value: &[u8]) {
        self.note(move || Entry::Input(Input::Set((entity, (column, value.to_vec())))));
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
