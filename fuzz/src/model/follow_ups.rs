//! The line of follow-ups, and the triggers that add to it.

use std::collections::VecDeque;

use super::{
    Simulation, declared, effects::Context, event::Event, fault::Outcome, magnitudes::Scope,
    transaction::Transaction, world::Handle,
};
use crate::scenario::{Name, Party, Role, Trigger, event_values};

#[derive(Clone)]
pub struct FollowUp {
    effect: Name,
    target: Handle,
    context: Context,
    fired: Option<Fired>,
    chain: Vec<Name>,
}

/// The trigger that asked for a follow-up.
#[derive(Clone)]
struct Fired {
    trigger: Trigger,
    owner: Handle,
    other: Option<Handle>,
}

#[derive(Default)]
pub struct Line {
    waiting: VecDeque<FollowUp>,
    /// The chain of the follow-up that is running.
    running: Option<Vec<Name>>,
    /// In this tick, or in this direct call between ticks.
    pub joined: usize,
    dropped: usize,
}

impl Trigger {
    fn hears(&self, event: &Event) -> bool {
        let field = |field: &str| event.fields.get(field)?.as_str().map(Name::from);
        let within = |key, wanted| field(key).is_some_and(|tag| tag.is_within(wanted));
        let is_about = |name| {
            let keys = ["definition", "effect", "ability", "attribute"];
            within("tag", name)
                || event.definition.as_ref() == Some(name)
                || keys.iter().any(|key| field(key).as_ref() == Some(name))
        };
        self.on.eq_ignore_ascii_case(event.kind)
            && self.name.as_ref().is_none_or(is_about)
            && self.damage_type.as_ref().is_none_or(|wanted| within("type", wanted))
    }
}

impl Fired {
    fn follow_up(self, event: &Event) -> Option<FollowUp> {
        let cast = |role| if role == Some(Role::Other) { self.other } else { Some(self.owner) };
        let params = event_values(event.kind).iter().map(|&name| {
            let value = &event.fields[name];
            let number = value.as_bool().map(f64::from).or(value.as_f64()).expect("a number");
            (format!("event.{name}").into(), number)
        });
        let guarded = self.trigger.chain != Some(true);
        Some(FollowUp {
            effect: self.trigger.effect.clone(),
            target: cast(self.trigger.to)?,
            context: Context { params: params.collect(), ..Context::of(cast(self.trigger.credit)) },
            chain: guarded.then(|| self.trigger.effect.clone()).into_iter().collect(),
            fired: Some(self),
        })
    }
}

impl Transaction<'_> {
    pub fn ask_for(&mut self, effects: &[Name], target: Handle, context: &Context) {
        self.follow_ups.extend(effects.iter().map(|effect| FollowUp {
            effect: effect.clone(),
            target,
            context: context.clone(),
            fired: None,
            chain: Vec::new(),
        }));
    }

    fn follow(&mut self, follow_up: &FollowUp, is_cut: bool) -> Outcome {
        self.is_cut = is_cut;
        if let Some(Fired { trigger, owner, other }) = &follow_up.fired {
            let target = self.world.living(*other).unwrap_or(*owner);
            let scope = Scope { source: Some(*owner), ..follow_up.context.scope(target) };
            if !self.holds(trigger.when.as_ref(), scope)? {
                return Ok(());
            }
        }
        self.apply_effect(&follow_up.effect, follow_up.target, &follow_up.context)
    }
}

impl Simulation<'_> {
    /// Publishes what a transaction did, and sees to the follow-ups that it `asked` for or fired.
    pub fn conclude(&mut self, events: Vec<Event>, mut asked: Vec<FollowUp>) {
        asked.extend(events.iter().flat_map(|event| self.fire_triggers(event)));
        for event in events {
            self.publish(event);
        }
        for follow_up in asked {
            self.join(follow_up);
        }
        if self.line.running.is_none() {
            self.run_line();
        }
    }

    fn fire_triggers(&self, event: &Event) -> Vec<FollowUp> {
        let mut follow_ups = Vec::new();
        for (party, owner, other) in [
            (Party::Target, event.target, event.source),
            (Party::Source, event.source, event.target),
        ] {
            let Some(owner) = self.world.living(owner) else { continue };
            let entity = &self.world[owner];
            let granted =
                entity.active_effects().flat_map(|it| &self.rules.effects[&it.effect].triggers);
            for trigger in entity.triggers.iter().chain(granted) {
                if trigger.whose.unwrap_or(Party::Target) == party && trigger.hears(event) {
                    let fired = Fired { trigger: trigger.clone(), owner, other };
                    follow_ups.extend(fired.follow_up(event));
                }
            }
        }
        follow_ups
    }

    fn join(&mut self, mut follow_up: FollowUp) {
        let inherited = self.line.running.clone().unwrap_or_default();
        if follow_up.chain.iter().any(|own| inherited.contains(own)) {
            return;
        }
        follow_up.chain.extend(inherited);
        if self.line.joined < self.rules.limits.follow_ups.unwrap_or(4_194_304) {
            self.line.joined += 1;
            self.line.waiting.push_back(follow_up);
        } else {
            self.line.dropped += 1;
        }
    }

    fn run_line(&mut self) {
        while let Some(mut follow_up) = self.line.waiting.pop_front() {
            let owner = follow_up.fired.as_ref().map(|fired| fired.owner);
            if owner.iter().chain([&follow_up.target]).any(|&it| self.world.get(it).is_none()) {
                continue;
            }
            follow_up.context.source = self.world.living(follow_up.context.source);
            self.line.running = Some(follow_up.chain.clone());
            let is_cut = self.line.dropped > 0;
            if let Err(fault) = self.transact(|transaction| transaction.follow(&follow_up, is_cut))
            {
                let event = Event::about(follow_up.target, "effect_failed")
                    .with("source", follow_up.context.source)
                    .with("effect", declared(&self.rules.effects, &follow_up.effect));
                self.publish(event.with("result", fault));
            }
        }
        self.line.running = None;
        let dropped = std::mem::take(&mut self.line.dropped);
        if dropped > 0 {
            self.publish(Event::new("chain_cut").with("dropped", dropped));
        }
    }
}
