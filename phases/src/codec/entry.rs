//! What a replay is a list of. Ids are the recorded world's own, which the player makes again.

use maniple_core::Entity;

use super::error::Loaded;
use super::field::{Field, Label, Sink, fields, variants};
use super::reader::Reader;
use crate::requests::command::Command;
use crate::requests::entities::Spawn;

/// An observer or a reactor.
pub(crate) struct Listening {
    /// The names of the kinds of event that it listens to.
    pub kinds: Vec<String>,
    pub reacts: bool,
}

impl Field for Listening {
    fn write(&self, label: Label, sink: &mut impl Sink) {
        self.kinds.write(label, sink);
        self.reacts.write(label, sink);
    }

    fn read(reader: &mut Reader) -> Loaded<Self> {
        // Format 1 lists no observers.
        Ok(Self { kinds: Field::read(reader)?, reacts: reader.format == 1 || bool::read(reader)? })
    }
}

/// The host code that can change what happens, if only by failing.
#[derive(Default)]
pub(crate) struct Hosts {
    pub listeners: Vec<Listening>,
    pub has_policies: bool,
    pub has_receiver: bool,
    /// The names of the stage functions.
    pub stages: Vec<String>,
}

fields!(Hosts { listeners, has_policies, has_receiver, stages });

/// What both the host and its reactors can do.
pub(crate) enum Input {
    Apply(Command),
    Queue(Command),
    Set((Entity, (u16, Vec<u8>))),
    Unset((Entity, u16)),
    SetResource((u16, Vec<u8>)),
}

variants!(Input {
    0 Apply(command), 1 Queue(command), 2 Set(value), 3 Unset(column), 4 SetResource(value),
});

pub(crate) enum Entry {
    Input(Input),
    /// A reactor returned. Its inputs came before.
    Return,
    /// Whether the policies let a hit pass.
    Verdict(bool),
    /// Whether the receiver accepted an effect.
    Reception(bool),
    /// A delta in nanoseconds.
    Tick(u64),
    Hash(u64),
    SpawnMany((Spawn, u64)),
    /// A new world with these limits, in JSON. The restore of a checkpoint from elsewhere begins with one too.
    Start(String),
    /// Changes to the definitions, in JSON.
    Define(String),
    /// A name and a size in bytes.
    Column((String, u32)),
    Resource((String, Vec<u8>)),
    Load(Vec<u8>),
    Hosts(Hosts),
    /// The name of a definition that is about to be retired.
    Settle(String),
    /// What a stage function returned.
    Stage(f32),
    /// A reactor returned a refusal. Its inputs came before.
    Refusal,
    /// The host code whose turn it was failed, with this message.
    Failure(String),
    /// Which call of an observer since the entry before failed, counted from 1, and its message.
    ObserverFailure((u64, String)),
    /// The host made a checkpoint.
    Checkpoint,
    /// The host made a save.
    Save,
    /// The host went back to the checkpoint or save of the entry at this place in the file.
    Restore(u64),
}

variants!(Entry {
    0 Input(input), 1 Return, 2 Verdict(passed), 3 Reception(accepted), 4 Tick(delta), 5 Hash(hash),
    6 SpawnMany(spawns), 7 Start(limits), 8 Define(changes), 9 Column(column), 10 Resource(resource),
    11 Load(save), 12 Hosts(hosts), 13 Settle(name), 14 Stage(damage), 15 Refusal, 16 Failure(message),
    17 ObserverFailure(failure), 18 Checkpoint, 19 Save, 20 Restore(place),
});

pub(crate) fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Loaded<T> {
    serde_json::from_str(text).map_err(|error| crate::codec::error::invalid(error.to_string()))
}
