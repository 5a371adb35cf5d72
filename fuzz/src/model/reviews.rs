//! The rounds that bring conditions, live values, strengths and lent abilities up to date.

use std::{collections::BTreeSet, rc::Rc};

use super::{
    effects::Instance, formula::Formula, samples::Numbers, transaction::Transaction, world::Handle,
};
use crate::scenario::{Effect, Magnitude, Modifier, Name, Party};

/// How many rounds may pass in which no instance ends.
const MOST_ROUNDS: u32 = 32;

/// What has befallen an entity.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stir {
    Interruption,
    Attribute(Name),
    Tags,
    Instances,
    Destruction,
}

/// Whether it is live and reads only its target's attributes, so that it needs no review.
pub fn is_derived(modifier: &Modifier) -> bool {
    let is_own = |reading: &Formula| matches!(reading, Formula::Attribute(Party::Target, _));
    modifier.live == Some(true) && Formula::of(&modifier.magnitude).readings().iter().all(is_own)
}

fn live_numbers(effect: &Effect) -> Numbers {
    let modifiers = effect.modifiers.iter().filter(|it| it.live == Some(true) && !is_derived(it));
    let period = effect.period.iter().filter(|_| effect.live == Some(true));
    Numbers::of(modifiers.map(|modifier| &modifier.magnitude)).and(period)
}

fn followed(effect: &Effect) -> Numbers {
    live_numbers(effect).and(&effect.active_when).and(&effect.lasts_while)
}

pub fn has_review(effect: &Effect) -> bool {
    effect.strength.is_some() || !effect.abilities.is_empty() || !followed(effect).0.is_empty()
}

/// The changes to `party` that can change `numbers`.
fn stirs_of(numbers: Numbers, party: Party) -> BTreeSet<Stir> {
    let stir = |reading| match reading {
        Formula::Attribute(owner, name) if owner == party => Some(Stir::Attribute(name)),
        Formula::Has(owner, _) if owner == party => Some(Stir::Tags),
        Formula::Instances(owner, ..) if owner == party => Some(Stir::Instances),
        _ => None,
    };
    numbers.0.iter().flat_map(|(_, formula)| formula.readings()).filter_map(stir).collect()
}

fn ends_with_source(effect: &Effect) -> bool {
    !stirs_of(Numbers::of(&effect.lasts_while), Party::Source).is_empty()
}

fn follows(effect: &Effect, party: Party, stirs: &BTreeSet<Stir>) -> bool {
    let mut own = stirs_of(followed(effect), party);
    if party == Party::Target {
        let has_tags = !effect.suspended_by.is_empty() || !effect.grants.is_empty();
        own.extend([Stir::Instances].into_iter().chain(has_tags.then_some(Stir::Tags)));
    } else if ends_with_source(effect) {
        own.insert(Stir::Destruction);
    }
    has_review(effect) && !own.is_disjoint(stirs)
}

impl Transaction<'_> {
    pub fn stir(&mut self, entity: Handle, stir: Stir) {
        self.stirs.entry(entity).or_default().insert(stir);
    }

    /// Returns whether it changed anything. `rounds` counts those since an instance last ended.
    pub fn review_round(&mut self, rounds: &mut u32) -> bool {
        let (all, first_event) = (std::mem::take(&mut self.stirs), self.events.len());
        let mut has_changed = false;
        for (entity, stirs) in all.into_iter().filter(|_| *rounds < MOST_ROUNDS) {
            if stirs.contains(&Stir::Interruption) {
                // It may have no cast, or one that cannot be interrupted.
                _ = self.stop(entity, None, true);
            }
            if self.world.get(entity).is_some() {
                let own = self.world[entity].effects.iter().map(|it| (entity, it.clone()));
                has_changed |= self.review_all(own.collect(), Party::Target, &stirs);
                if stirs.contains(&Stir::Instances) {
                    self.lend_abilities(entity);
                }
            }
            has_changed |= self.review_all(self.instances_from(entity), Party::Source, &stirs);
        }
        let events = &self.events[first_event..];
        *rounds = if events.iter().any(|it| it.kind == "effect_removed") { 0 } else { *rounds + 1 };
        has_changed || !events.is_empty()
    }

    /// With their bearers, in the order of their ids.
    fn instances_from(&self, source: Handle) -> Vec<(Handle, Instance)> {
        let mut found = Vec::new();
        for bearer in self.world.handles() {
            let instances = self.world[bearer].effects.iter();
            let own = instances.filter(|it| it.captured.context.source == Some(source));
            found.extend(own.map(|instance| (bearer, instance.clone())));
        }
        found.sort_by_key(|(_, instance)| instance.handle);
        found
    }

    /// Returns whether a live value changed.
    fn review_all(
        &mut self,
        instances: Vec<(Handle, Instance)>,
        party: Party,
        stirs: &BTreeSet<Stir>,
    ) -> bool {
        let rules = self.rules;
        let due = (instances.iter().take_while(|_| rules.reviews_left.get().is_some()))
            .filter(|(_, it)| follows(&rules.effects[&it.effect], party, stirs));
        due.fold(false, |has_changed, (bearer, instance)| {
            rules.reviews_left.update(|left| left?.checked_sub(1));
            self.review(*bearer, instance) | has_changed
        })
    }

    fn review(&mut self, bearer: Handle, instance: &Instance) -> bool {
        let (effect, context) = (&self.rules.effects[&instance.effect], &instance.captured.context);
        let has_lost_source =
            ends_with_source(effect) && self.world.living(context.source).is_none();
        if !instance.expiring
            && (has_lost_source || !self.meets(&effect.lasts_while, bearer, instance))
        {
            self.drop_instance(bearer, instance, "lapsed").expect("a removal cannot fail");
            return false;
        }
        let mut has_changed = false;
        for (address, formula) in live_numbers(effect).0 {
            if let Ok(value) = self.evaluate(&formula, context.scope(bearer)) {
                let captured = &mut self.world[bearer].instance(instance.handle).captured;
                has_changed |= Rc::make_mut(captured).samples.set(address, value);
            }
        }
        if has_changed {
            self.recompute_modified(effect, bearer);
        }
        let acts = self.belongs_in_action(bearer, instance);
        self.set_suspended(bearer, instance, !acts);
        has_changed
    }

    /// A condition that fails does not hold.
    fn meets(
        &mut self,
        condition: &Option<Magnitude>,
        bearer: Handle,
        instance: &Instance,
    ) -> bool {
        self.holds(condition.as_ref(), instance.captured.context.scope(bearer)) == Ok(true)
    }

    fn is_allowed(&mut self, bearer: Handle, instance: &Instance) -> bool {
        let effect = &self.rules.effects[&instance.effect];
        !self.world[bearer].matches_any(&effect.suspended_by)
            && self.meets(&effect.active_when, bearer, instance)
    }

    pub fn belongs_in_action(&mut self, bearer: Handle, instance: &Instance) -> bool {
        let is_allowed = self.is_allowed(bearer, instance);
        let Some(strength) = &self.rules.effects[&instance.effect].strength else {
            return is_allowed;
        };
        let strength = |instance: &Instance| instance.captured.samples.get(strength);
        let outdoes = |rival: &Instance| {
            rival.effect.is_version(&instance.effect)
                && !rival.renewed
                && (strength(rival), instance.handle) > (strength(instance), rival.handle)
        };
        let rivals = self.world[bearer].effects.clone();
        is_allowed && !rivals.iter().any(|rival| outdoes(rival) && self.is_allowed(bearer, rival))
    }

    fn lend_abilities(&mut self, entity: Handle) {
        let (before, mut wanted) = (self.world[entity].clone(), Vec::new());
        for instance in before.active_effects() {
            let names = self.rules.effects[&instance.effect].abilities.iter();
            wanted.extend(names.map(|name| (name, &instance.captured.context.params)));
        }
        for (name, grant) in &before.abilities {
            if grant.is_lent && wanted.iter().all(|(other, _)| *other != name) {
                self.take_away(entity, name);
            }
        }
        for (name, params) in wanted {
            if !self.world[entity].abilities.contains_key(name) {
                self.give(entity, name, params, true);
            }
        }
    }
}
