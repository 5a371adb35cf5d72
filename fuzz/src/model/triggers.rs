//! Which triggers answer an event.

use super::{
    Simulation,
    effects::{Context, Instance},
    event::Event,
    follow_ups::{Errand, FollowUp},
    world::Handle,
};
use crate::scenario::{Name, Party, Role, Trigger, event_values};

/// A trigger that has heard an event.
#[derive(Clone)]
pub struct Fired {
    pub trigger: Trigger,
    pub owner: Handle,
    pub other: Option<Handle>,
    /// Whose death the event is, if it is one.
    pub victim: Option<Handle>,
}

/// An instance that a transaction removed while it was not suspended.
#[derive(Clone)]
pub struct Removal {
    pub bearer: Handle,
    pub instance: Instance,
    pub died: bool,
}

impl Removal {
    fn answers(&self, event: &Event) -> bool {
        match event.kind {
            "effect_removed" => event.fields["handle"] == self.instance.handle,
            _ => self.died,
        }
    }
}

impl Event {
    /// What it hands to the effects that answer it.
    pub fn values(&self) -> impl Iterator<Item = (&'static str, f32)> {
        event_values(self.kind).iter().map(|&name| {
            let value = self.fields.get(name);
            let number = value.and_then(|it| it.as_bool().map(f64::from).or(it.as_f64()));
            (name, number.unwrap_or(0.0) as f32)
        })
    }

    fn is_death(&self) -> bool {
        self.kind == "entity_killed"
            || (self.kind == "effect_removed" && self.fields["reason"] == "died")
    }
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
        Some(FollowUp {
            effect: self.trigger.effect.clone(),
            target: cast(self.trigger.to)?,
            context: Context::of(cast(self.trigger.credit)).with_values("event", event.values()),
            errand: Errand::Trigger(self.into()),
        })
    }
}

impl Simulation<'_> {
    pub fn fire_triggers(&self, event: &Event, removals: &[Removal]) -> Vec<FollowUp> {
        let victim = event.target.filter(|_| event.is_death());
        let mut follow_ups = Vec::new();
        let master = self.world.owner_of(event.source).filter(|_| event.kind == "entity_killed");
        for (party, owner, other) in [
            (Party::Target, event.target, self.world.living(master).or(event.source)),
            (Party::Source, event.source, event.target),
            (Party::Source, master, event.target),
        ] {
            let Some(owner) = self.world.living(owner) else { continue };
            for trigger in self.triggers_for(event, owner, removals) {
                if trigger.whose.unwrap_or(Party::Target) == party && trigger.hears(event) {
                    let fired = Fired { trigger: trigger.clone(), owner, other, victim };
                    follow_ups.extend(fired.follow_up(event));
                }
            }
        }
        follow_ups
    }

    /// Those of the template, of the instances, and of the removed instances that answer `event`.
    fn triggers_for(&self, event: &Event, owner: Handle, removals: &[Removal]) -> Vec<&Trigger> {
        let entity = &self.world[owner];
        let of = |instance: &Instance| self.rules.effects[&instance.effect].triggers.iter();
        let mut triggers = Vec::from_iter(entity.triggers.iter());
        for instance in entity.active_effects() {
            let awaits_own_end = |trigger: &Trigger| {
                event.kind == "effect_removed" && trigger.name.as_ref() == Some(&instance.effect)
            };
            triggers.extend(of(instance).filter(|trigger| !awaits_own_end(trigger)));
        }
        for removal in removals.iter().filter(|it| it.bearer == owner && it.answers(event)) {
            triggers.extend(of(&removal.instance));
        }
        triggers
    }
}
