//! What the battle driver asks of a world: who has fallen, and what a unit can do as a tick ends.

use maniple_core::formula::damage::NO_ROLL;
use maniple_core::formula::max;
use maniple_core::rules::{AbilityRule, MagnitudeRule, TimeRule};
use maniple_core::{
    AbilityId, AttributeId, Definitions, EffectHandle, EffectId, Entity, Fault, NameSlot,
    TemplateId,
};

use super::World;
use crate::plan::activation::{Activation, may_start};
use crate::read::abilities::Readiness;
use crate::read::entity_ref::EntityRef;
use crate::read::formulas::sample_one;
use crate::state::grants::name_of;
use crate::state::rows::NOBODY;

impl World {
    /// Starts the list of [`depleted`](Self::depleted) anew.
    #[doc(hidden)]
    pub fn watch_depletion(&mut self, is_watching: bool) {
        self.parts.state.depletion.watch(is_watching);
    }

    /// Whether [`depleted`](Self::depleted) can list all who run out of `health`, die or are revived.
    /// Planned hits empty a shield without a note, and a tag makes none.
    #[doc(hidden)]
    pub fn can_watch_depletion(definitions: &Definitions, health: AttributeId) -> bool {
        let rules = definitions.rules();
        let is_shield = rules.damage.rules().any(|rule| rule.shield == Some(health));
        let effects = definitions.ids::<EffectId>().into_iter().map(|id| rules.of(id));
        let given = effects.flat_map(|rule| rule.add_tags.iter().chain(&rule.persistence.grants));
        let templates = definitions.ids::<TemplateId>().into_iter().map(|id| rules.of(id));
        let inborn = templates.flat_map(|rule| rule.tags.iter().map(|(tag, _)| tag));
        !is_shield && !given.chain(inborn).any(|&tag| rules.is_death_tag(tag))
    }

    /// Sets whether every write to an attribute of `entity` is listed, as any may revive it.
    #[doc(hidden)]
    pub fn watch_revival(&mut self, entity: Entity, has_fallen: bool) {
        self.parts.state.depletion.set_fallen(entity, has_fallen);
    }

    /// Every entity that ran out of an attribute, lost one, was destroyed or may have been revived, since
    /// the list was cleared. It may repeat them, and have others. `None` if the world cannot tell.
    #[doc(hidden)]
    #[inline]
    pub fn depleted(&self) -> Option<&[Entity]> {
        self.parts.state.depletion.noted()
    }

    /// Empties the list of [`depleted`](Self::depleted).
    #[doc(hidden)]
    #[inline]
    pub fn clear_depleted(&mut self) {
        self.parts.state.depletion.clear();
    }
}

/// An ability that an entity has. It is for a caller that plans an activation a tick ahead, and tries
/// one target after another.
pub struct Outlook<'a> {
    source: EntityRef<'a>,
    ability: AbilityId,
    name: NameSlot,
    rule: &'a AbilityRule,
    readiness: Readiness,
}

impl<'a> EntityRef<'a> {
    /// `None` unless the ability is granted and current.
    #[doc(hidden)]
    #[inline]
    pub fn outlook(self, ability: AbilityId) -> Option<Outlook<'a>> {
        let (name, rule) = (name_of(self.rules(), ability), self.rules().current(ability).ok()?);
        Some(Outlook { source: self, ability, name, rule, readiness: self.readiness(name, rule)? })
    }

    /// Its auras that work, but for those that its death has set off.
    #[doc(hidden)]
    pub fn lingering_auras(self) -> impl Iterator<Item = EffectHandle> + 'a {
        let instances = self.state.effects.instances.iter(self.entity.index());
        instances.filter_map(move |(_, instance)| {
            let aura = self.state.captures.aura(instance.captured)?;
            let lingers = !self.is_dead() || (aura.is_posthumous && aura.ability.is_some());
            lingers.then(|| EffectHandle::new(self.entity, instance.id))
        })
    }
}

impl Outlook<'_> {
    /// Whether it is off cooldown and has a charge once the clock reads `nanoseconds`.
    #[inline]
    pub fn is_ready_at(&self, nanoseconds: u64) -> bool {
        let mut readiness = self.readiness;
        readiness.recharge.take_if(|recharge| recharge.deadline <= nanoseconds);
        readiness.check(self.rule, nanoseconds).is_ok()
    }

    /// Whether [`check`](Self::check) can tell one living target from another.
    #[inline]
    pub fn checks_target(&self) -> bool {
        !self.rule.target_gate.is_empty()
            || self.rule.range.is_some()
            || self.rule.costs.iter().any(|(_, amount)| amount.formula.is_some())
    }

    /// What `can_activate` would say if the entity were not busy, and had no timer running.
    #[inline]
    pub fn check(&self, target: Option<Entity>) -> Result<(), Fault> {
        let Self { source, ability, name, rule, readiness } = *self;
        // No one has `NOBODY`'s slot, so it has the template's grants with no timers.
        let rested = EntityRef { entity: NOBODY, ..source }.readiness(name, rule);
        let activation = Activation {
            ability,
            source: source.entity,
            target,
            crit_roll: NO_ROLL,
            context: None,
        };
        may_start(source, rule, &rested.unwrap_or(readiness), &activation)
    }

    /// Its range against `target`, which is infinite if it has none.
    pub fn range(&self, target: Entity) -> f32 {
        self.rule.range.as_ref().map_or(f32::INFINITY, |range| max(self.sample(range, target), 0.0))
    }

    /// The longer of the cooldowns that a commit would start now, in nanoseconds.
    pub fn cooldown(&self) -> u64 {
        self.time(&self.rule.cooldown).max(self.shared_cooldown())
    }

    /// The shared cooldown that a commit would start now, in nanoseconds.
    pub fn shared_cooldown(&self) -> u64 {
        self.rule.shared_cooldown.as_ref().map_or(0, |(_, time)| self.time(time))
    }

    /// The entity stands in for its target.
    fn time(&self, time: &TimeRule) -> u64 {
        let seconds = time.sampled.as_ref().map(|seconds| self.sample(seconds, self.source.entity));
        time.nanoseconds(seconds.unwrap_or(0.0))
    }

    /// It spends no roll, and is 0 if the formula fails.
    fn sample(&self, magnitude: &MagnitudeRule, target: Entity) -> f32 {
        let params = self.source.grant_params(self.name).map(|params| &**params);
        let parties = [self.source.entity, target].map(Some);
        sample_one(self.source.state, magnitude, parties, params).0.unwrap_or(0.0)
    }
}
