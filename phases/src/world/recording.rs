//! Starting and finishing a recording, and what goes on its tape besides the inputs.

use std::sync::{Mutex, MutexGuard};

use maniple_core::archive::{Archive, Mark};
use maniple_core::{Error, EventKind, Fault};

use super::World;
use crate::codec::entry::{Entry, Hosts};
use crate::codec::envelope::HEADER;
use crate::codec::error::SaveError;
use crate::codec::field::Field;
use crate::codec::writer::plain;
use crate::host::recorder::{Recorder, Tape};
use crate::persist::replay::{Replay, fingerprint};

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
        self.parts.host.recorder = Recorder(Some(Box::new(Mutex::new(tape))));
        self.write_start().inspect_err(|_| self.parts.host.recorder = Recorder::default())
    }

    /// Stops recording. If host code has failed, the replay ends with the last whole tick.
    ///
    /// # Errors
    /// `not_found` if nothing is being recorded, or the replay passes
    /// [`Save::MOST_BYTES`](crate::Save::MOST_BYTES).
    pub fn finish_recording(&mut self) -> Result<Replay, SaveError> {
        self.record_hash();
        self.drop_failed_inputs();
        let recorder = std::mem::take(&mut self.parts.host.recorder);
        let mut tape = recorder.tape().ok_or(Error::from(Fault::NotFound))?;
        tape.problem.take().map_or(Ok(()), Err)?;
        Replay::reseal(std::mem::take(&mut tape.bytes))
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

    pub(super) fn drop_failed_inputs(&self) {
        let host = &self.parts.host;
        if let Some(mut tape) = host.recorder.tape().filter(|_| host.failure.check().is_err()) {
            let sound = tape.sound;
            tape.bytes.truncate(sound);
        }
    }

    pub(super) fn record_restore(&self) {
        let recorder = &self.parts.host.recorder;
        if recorder.is_on()
            && let Err(problem) = self.write_start()
            && let Some(mut tape) = recorder.tape()
        {
            tape.problem = Some(problem);
        }
    }

    #[inline]
    pub(super) fn record_hash(&self) {
        if self.parts.host.failure.check().is_ok() {
            self.parts.host.recorder.note(|| Entry::Hash(self.state_hash()));
        }
    }

    pub(super) fn record_definitions(&self) {
        let recorder = &self.parts.host.recorder;
        let swap = |mut tape: MutexGuard<Tape>| {
            std::mem::replace(&mut tape.definitions, Archive(&self.definitions).mark())
        };
        if let Some(earlier) = recorder.tape().map(swap) {
            let changes = Archive(&self.definitions).changes_since(&earlier);
            recorder.note(|| Entry::Define(to_json(&changes)));
        }
    }

    pub(super) fn record_hosts(&self) {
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
