//! Starting and finishing a recording, and what goes on its tape besides the inputs.

use maniple_archetypes::FloatMode;
use maniple_core::archive::{Archive, Mark};
use maniple_core::{Error, EventKind, Fault};

use super::World;
use super::save::{Save, write_save};
use crate::codec::entry::{Entry, Hosts, Listening};
use crate::codec::envelope::MOST_BYTES;
use crate::codec::error::SaveError;
use crate::host::recorder::CopyId;
use crate::persist::replay::Replay;

impl World {
    /// Records from now on: the definitions and the state, then every call that can change them, what
    /// reactors, passes, policies and the receiver do, and a hash after each tick. If a recording is
    /// running, it simply goes on.
    ///
    /// # Errors
    /// Host code has failed, or the definitions and the state alone pass the recording's capacity.
    pub fn start_recording(&mut self) -> Result<(), SaveError> {
        if self.parts.host.recorder.is_on() {
            return Ok(());
        }
        let save = self.save()?;
        self.parts.host.recorder.start();
        self.write_start(&save);
        let recorder = &mut self.parts.host.recorder;
        let Some(bytes) = recorder.tape().and_then(|tape| tape.overflow) else { return Ok(()) };
        recorder.stop();
        Err(SaveError::TooLarge { bytes, limit: recorder.capacity })
    }

    /// Stops recording, and returns all that was recorded. That includes a tick in which host code failed.
    ///
    /// # Errors
    /// `not_found` if nothing is being recorded.
    pub fn finish_recording(&mut self) -> Result<Replay, SaveError> {
        self.record_hash();
        Replay::reseal(self.parts.host.recorder.stop().ok_or(Error::from(Fault::NotFound))?)
    }

    /// Sets how large a replay can be, which at first and at most is [`Save::MOST_BYTES`]. A recording
    /// that would pass it is [cut short](Replay::is_cut_short).
    pub fn set_recording_capacity(&mut self, bytes: u64) {
        self.parts.host.recorder.capacity = bytes.min(MOST_BYTES);
    }

    /// Writes all that a new world needs to become this one, whose state is in `save`.
    fn write_start(&self, save: &Save) {
        let _mode = FloatMode::standard();
        let (recorder, data) = (&self.parts.host.recorder, &self.host_data);
        recorder.note(|| Entry::Start(to_json(self.definitions.limits())));
        self.mark_definitions();
        let whole = || Archive(&self.definitions).changes_since(&Mark::default());
        recorder.note(|| Entry::Define(to_json(&whole())));
        data.columns.iter().for_each(|(name, bytes)| recorder.registered_column(name, *bytes));
        for (name, place) in &data.resources {
            recorder.registered_resource(name, &data.values[place.clone()]);
        }
        recorder.note(|| Entry::Load(save.as_bytes().to_vec()));
        self.record_hosts();
        self.record_hash();
    }

    /// A checkpoint that the player can have made too takes a few bytes. Any other takes a new start, once.
    pub(super) fn record_restore(&self, copy: CopyId) {
        let recorder = &self.parts.host.recorder;
        if recorder.restored(copy) {
            self.mark_definitions();
            self.record_hash();
        } else {
            self.record_anew();
            recorder.copied(copy, || Entry::Checkpoint);
        }
    }

    /// Stores the definitions and the state whole, for a change that a player could not make.
    pub(super) fn record_anew(&self) {
        let recorder = &self.parts.host.recorder;
        if recorder.has_room() {
            match write_save(self) {
                Ok(save) => self.write_start(&save),
                Err(_) => recorder.tape().into_iter().for_each(|mut tape| tape.cut()),
            }
        }
    }

    /// As for a restore, the save goes on the tape only if the player cannot have it yet.
    pub(super) fn record_load(&self, save: &Save) {
        let recorder = &self.parts.host.recorder;
        self.record_definitions();
        if !recorder.restored(save.id()) {
            recorder.copied(save.id(), || Entry::Load(save.as_bytes().to_vec()));
        }
        self.record_hash();
    }

    #[inline]
    pub(super) fn record_hash(&self) {
        self.parts.host.recorder.note(|| Entry::Hash(self.state_hash()));
    }

    /// Notes that the player has the definitions as they are now. Returns how far it had them before.
    fn mark_definitions(&self) -> Option<Mark> {
        let mut tape = self.parts.host.recorder.tape()?;
        Some(std::mem::replace(&mut tape.definitions, Archive(&self.definitions).mark()))
    }

    pub(super) fn record_definitions(&self) {
        let since = |earlier| Archive(&self.definitions).changes_since(&earlier);
        if let Some(changes) = self.mark_definitions().map(since).filter(|all| !all.is_empty()) {
            self.parts.host.recorder.note(|| Entry::Define(to_json(&changes)));
        }
    }

    pub(super) fn record_hosts(&self) {
        let host = &self.parts.host;
        let listening = |(kinds, reacts): (maniple_core::EventKinds, bool)| {
            let listened = EventKind::ALL.iter().filter(|&&kind| kinds.contains(kind));
            Listening { kinds: listened.map(|kind| kind.name().to_owned()).collect(), reacts }
        };
        host.recorder.note(|| {
            Entry::Hosts(Hosts {
                listeners: self.listeners.roles().map(listening).collect(),
                has_policies: !host.policies.is_empty(),
                has_receiver: host.receiver.is_some(),
                stages: host.stages.by_name.iter().map(|(name, _)| name.clone()).collect(),
            })
        });
    }
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("JSON can hold any definition")
}
