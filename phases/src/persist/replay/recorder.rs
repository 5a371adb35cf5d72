//! Writes down a host's inputs. While nothing is recorded, each hook is one test of a pointer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use maniple_core::archive::{Archive, Mark};
use maniple_core::{Entity, Error, EventKind, Fault};

use super::entry::{Entry, Hosts, Input};
use super::{ENVELOPE, Replay, fingerprint};
use crate::persist::envelope::{HEADER, MOST_BYTES};
use crate::persist::error::SaveError;
use crate::persist::field::Field;
use crate::persist::writer::plain;
use crate::request::ToCommand;
use crate::{Spawn, World};

struct Tape {
    bytes: Vec<u8>,
    /// The length up to the last hash. If host code fails, the rest is dropped.
    sound: usize,
    /// How much of the definitions the tape has.
    definitions: Mark,
    /// Why a restore could not be recorded.
    problem: Option<SaveError>,
}

/// The tape, if one is running. The policies have a handle of their own.
#[derive(Clone, Default)]
pub(crate) struct Recorder(Option<Arc<Mutex<Tape>>>);

impl Recorder {
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    fn tape(&self) -> Option<MutexGuard<'_, Tape>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    #[inline(always)]
    fn note(&self, entry: impl FnOnce() -> Entry) {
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
        self.note(move || {
            Entry::Input(Input::Apply(crate::SetPosition::new(entity, position).into()))
        });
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

impl World {
    /// Records from now on: the definitions and the state, then every call that can change them, what
    /// reactors, passes, policies and the receiver do, and a hash after each tick. A recording that
    /// was running is dropped.
    ///
    /// # Errors
    /// As for [`save`](Self::save).
    pub fn start_recording(&mut self) -> Result<(), SaveError> {
        self.require_sound()?;
        let mut bytes = vec![0; HEADER];
        fingerprint(&self.definitions).write("", &mut plain(&mut bytes));
        let tape = Tape { sound: bytes.len(), bytes, definitions: Mark::default(), problem: None };
        self.set_recorder(Recorder(Some(Arc::new(Mutex::new(tape)))));
        self.write_start().inspect_err(|_| self.set_recorder(Recorder::default()))
    }

    /// Stops recording. If host code has failed, the replay ends with the last whole tick.
    ///
    /// # Errors
    /// `not_found` if nothing is being recorded, or the replay passes
    /// [`Save::MOST_BYTES`](crate::Save::MOST_BYTES).
    pub fn finish_recording(&mut self) -> Result<Replay, SaveError> {
        self.record_hash();
        self.drop_failed_inputs();
        let recorder = self.parts.host.recorder.clone();
        self.set_recorder(Recorder::default());
        let mut tape = recorder.tape().ok_or(Error::from(Fault::NotFound))?;
        tape.problem.take().map_or(Ok(()), Err)?;
        ENVELOPE.seal(std::mem::take(&mut tape.bytes)).map(Replay)
    }

    fn set_recorder(&mut self, recorder: Recorder) {
        self.parts.host.policies.recorder = recorder.clone();
        self.parts.host.recorder = recorder;
    }

    fn write_start(&self) -> Result<(), SaveError> {
        let (recorder, data) = (&self.parts.host.recorder, &self.host_data);
        let save = self.save()?;
        recorder.note(|| Entry::Start(to_json(self.definitions.limits())));
        recorder.tape().into_iter().for_each(|mut tape| tape.definitions = Mark::default());
        self.record_definitions();
        data.columns.iter().for_each(|(name, bytes)| recorder.registered_column(name, *bytes));
        for (name, place) in &data.resources {
            recorder.registered_resource(name, &data.values[place.clone()]);
        }
        recorder.note(|| Entry::Load(save.as_bytes().to_vec()));
        self.record_hosts();
        self.record_hash();
        Ok(())
    }

    pub(in crate::persist) fn drop_failed_inputs(&self) {
        let host = &self.parts.host;
        if let Some(mut tape) = host.recorder.tape().filter(|_| host.failure.check().is_err()) {
            let sound = tape.sound;
            tape.bytes.truncate(sound);
        }
    }

    pub(in crate::persist) fn record_restore(&self) {
        let recorder = &self.parts.host.recorder;
        if recorder.is_on()
            && let Err(problem) = self.write_start()
            && let Some(mut tape) = recorder.tape()
        {
            tape.problem = Some(problem);
        }
    }

    #[inline]
    pub(crate) fn record_hash(&self) {
        if self.parts.host.failure.check().is_ok() {
            self.parts.host.recorder.note(|| Entry::Hash(self.state_hash()));
        }
    }

    pub(crate) fn record_definitions(&self) {
        let recorder = &self.parts.host.recorder;
        let swap = |mut tape: MutexGuard<Tape>| {
            std::mem::replace(&mut tape.definitions, Archive(&self.definitions).mark())
        };
        if let Some(earlier) = recorder.tape().map(swap) {
            let changes = Archive(&self.definitions).changes_since(&earlier);
            recorder.note(|| Entry::Define(to_json(&changes)));
        }
    }

    pub(crate) fn record_hosts(&self) {
        let host = &self.parts.host;
        let names = |kinds: maniple_core::EventKinds| {
            let listened = EventKind::ALL.iter().filter(|&&kind| kinds.contains(kind));
            listened.map(|kind| kind.name().to_owned()).collect()
        };
        host.recorder.note(|| {
            Entry::Hosts(Hosts {
                reactors: self.listeners.reactor_kinds().map(names).collect(),
                has_policies: !host.policies.is_empty(),
                has_receiver: host.receiver.is_some(),
                stages: host.stages.by_name.iter().map(|(name, _)| name.clone()).collect(),
            })
        });
    }
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
