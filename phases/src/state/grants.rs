//! The timers and parameters of grants, which stand in for the template's once they differ.

use std::sync::Arc;

use maniple_core::rules::{Rules, TemplateRule};
use maniple_core::{AbilityId, Context, Entity, NameSlot};

use super::timers::{Note, Timer, TimerKey};
use super::view::View;

/// The name that an issued ability id is a version of. Grants are by name, so they outlast replacement.
#[inline(always)]
pub(crate) fn name_of(rules: &Rules, ability: AbilityId) -> NameSlot {
    rules.abilities.slot(ability.to_bits()).unwrap_or(NameSlot(u16::MAX))
}

impl View {
    /// Sets or removes a timer, and returns the old one.
    #[inline(always)]
    pub(crate) fn store_timer(
        &mut self,
        rules: &Rules,
        entity: Entity,
        key: TimerKey,
        timer: Option<Timer>,
    ) -> Option<Timer> {
        let template = rules.of(self.storage.row(entity)?.template());
        self.timers.put(entity.index(), template, key, timer)
    }

    /// Writes down the charges of the ability `name` that have returned so far. Returns are worked
    /// out when they are read, so a new version would otherwise count the past by its own rule.
    /// A sample that no longer counts is dropped, because saves lack it and a new version could read it.
    pub(crate) fn settle_recharges(&mut self, rules: &Rules, name: &str) {
        let Some(name) = rules.abilities.slot_named(name) else { return };
        let Ok(ability) = rules.resolve::<AbilityId>(name) else { return };
        let (key, charges) = (TimerKey::Recharge(name), rules.of(ability).charges.as_ref());
        for index in 0..self.storage.slot_count() {
            let Some((entity, row)) = self.storage.occupant(index) else { continue };
            if let Some(timer) = self.timers.get(index, rules.of(row.template()), key) {
                let length =
                    self.timers.sampled_length(index, timer, charges, self.lifecycles.clock);
                let note = length.map(|length| Timer::note(Note::RechargeLength, name.0, length));
                self.store_timer(rules, entity, TimerKey::Note(Note::RechargeLength, name.0), note);
                let timer = self.timers.recharged(index, timer, charges, self.lifecycles.clock);
                self.store_timer(rules, entity, key, timer);
                if timer
                    .and_then(|timer| self.timers.sample_behind(index, timer, charges))
                    .is_none()
                {
                    self.store_timer(rules, entity, TimerKey::Sample(name), None);
                }
            }
        }
    }

    /// The parameters of one grant of the entity in slot `index`.
    #[inline]
    pub(crate) fn grant_params<'a>(
        &'a self,
        index: u32,
        template: &'a TemplateRule,
        ability: NameSlot,
    ) -> Option<&'a Arc<Context>> {
        self.own_grant_params(index, ability).unwrap_or_else(|| template.params_of(ability))
    }

    /// The parameters of one grant, if they are not the template's.
    #[inline]
    pub(crate) fn own_grant_params(
        &self,
        index: u32,
        ability: NameSlot,
    ) -> Option<Option<&Arc<Context>>> {
        if self.grant_params.is_empty() {
            return None;
        }
        let own = self.grant_params.get(&(index, ability))?;
        Some(own.as_ref().filter(|own| !own.params.is_empty()))
    }
}
