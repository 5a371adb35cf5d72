//! Stand-ins for the host's code, which take their turns from the tape.

use maniple_core::{EventKind, EventKinds, Fault, HostError};

use super::tape::Tape;
use crate::codec::entry::{Entry, Hosts, Input, Listening};
use crate::codec::error::{Loaded, ensure, invalid};
use crate::host::failure::PANIC;
use crate::host::policy::{Policy, PolicyQuery, Verdict};
use crate::host::receiver::Reception;
use crate::run::engine::Engine;
use crate::run::listeners::ListenerId;
use crate::world::World;

const POLICY: &str = "replay";

/// A refusal is no error: it was one in the recording too, or the next hash will tell.
pub(super) fn feed(engine: &mut Engine, input: Input) {
    match input {
        Input::Apply(command) => _ = engine.apply(&command),
        Input::Queue(command) => _ = engine.enqueue(command),
        Input::Set((entity, (column, value))) => _ = engine.set_column(entity, column, &value),
        Input::Unset((entity, column)) => _ = engine.unset_column(entity, column),
        Input::SetResource((resource, value)) => _ = engine.set_resource(resource, &value),
    }
}

impl Tape {
    /// The answer of code whose only way to fail is to panic. Where it did, this unwinds to the
    /// engine and prints nothing. A build that cannot unwind strays there.
    fn answer(&self, is_answer: impl FnOnce(&Entry) -> bool) -> Option<Entry> {
        let is_panic = |entry: &Entry| cfg!(panic = "unwind") && matches!(entry, Entry::Failure(_));
        match self.expect(|entry| is_panic(entry) || is_answer(entry))? {
            Entry::Failure(message) => {
                let message = message.strip_prefix(PANIC).unwrap_or(&message).to_owned();
                std::panic::resume_unwind(Box::new(message))
            }
            answer => Some(answer),
        }
    }

    fn react(&self, engine: &mut Engine) -> Result<(), HostError> {
        use Entry::{Failure, Input, Refusal, Return};
        loop {
            match self.expect(|entry| matches!(entry, Input(_) | Return | Refusal | Failure(_))) {
                Some(Input(input)) => feed(engine, input),
                // No rule reads which fault it was.
                Some(Refusal) => return Err(Fault::NotFound.into()),
                Some(Failure(message)) => return Err(message.into()),
                _ => return Ok(()),
            }
        }
    }

    fn receive(&self) -> Result<Reception, HostError> {
        match self.expect(|entry| matches!(entry, Entry::Reception(_) | Entry::Failure(_))) {
            Some(Entry::Reception(true)) => Ok(Reception::Accepted),
            Some(Entry::Failure(message)) => Err(message.into()),
            _ => Ok(Reception::Rejected),
        }
    }
}

impl Policy for Tape {
    fn evaluate(&self, query: &PolicyQuery<'_>) -> Verdict<'_> {
        // Format 1 has no verdict on an effect for an actor with no entity.
        if self.format == 1
            && query.target_actor().is_some()
            && !query.view().contains(query.target())
        {
            return Verdict::Abstain;
        }
        match self.answer(|entry| matches!(entry, Entry::Verdict(_))) {
            Some(Entry::Verdict(false)) => Verdict::Deny("recorded"),
            _ => Verdict::Abstain,
        }
    }
}

/// Those that a world has now.
#[derive(Default)]
pub(super) struct StandIns {
    listeners: Vec<ListenerId>,
}

impl StandIns {
    pub fn remove(&mut self, world: &mut World) {
        self.listeners.drain(..).for_each(|id| _ = world.remove_listener(id));
        _ = world.unregister_policy(POLICY);
        _ = world.remove_receiver();
        world.parts.host.stages.by_name.clear();
    }

    pub fn replace(&mut self, world: &mut World, tape: &Tape, hosts: Hosts) -> Loaded<()> {
        let Hosts { listeners, has_policies, has_receiver, stages } = hosts;
        self.remove(world);
        ensure(listeners.len() <= 65_536, "it has more than 65,536 listeners")?;
        for Listening { kinds, reacts } in listeners {
            let kinds: Option<EventKinds> =
                kinds.iter().map(|name| EventKind::from_name(name)).collect();
            let kinds = kinds.ok_or_else(|| invalid("it names an unknown kind of event"))?;
            let tape = tape.clone();
            self.listeners.push(world.react(kinds, move |reactor, _| match reacts {
                true => tape.react(&mut reactor.0),
                false => tape.observe().map_or(Ok(()), |message| Err(message.into())),
            }));
        }
        ensure(stages.len() <= 4096, "it has more than 4,096 stage functions")?;
        for name in stages {
            let tape = tape.clone();
            world.register_stage(&name, move |query| {
                match tape.answer(|entry| matches!(entry, Entry::Stage(_))) {
                    Some(Entry::Stage(damage)) => damage,
                    _ => query.damage,
                }
            });
        }
        if has_policies {
            world.register_policy(POLICY, tape.clone())?;
        }
        if has_receiver {
            let tape = tape.clone();
            world.set_receiver(move |_, _| tape.receive());
        }
        Ok(())
    }
}
