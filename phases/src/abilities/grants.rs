use std::sync::Arc;

use maniple_archetypes::add_with;
use maniple_core::formula::finite;
use maniple_core::rules::Rules;
use maniple_core::{
    AbilityGrant, AbilityId, Context, EndReason, Entity, EventData, EventKind, Fault, NameSlot,
    ParamId,
};

use super::name_of;
use crate::engine::Engine;
use crate::request::Execute;
use crate::state::timers::{Timer, TimerKey};
use crate::transaction::{Transaction, Write, require};
use crate::{EntityRef, Request, View};

/// Gives an entity an ability, ready and with full charges. The grant outlasts replacement of the
/// definition.
///
/// Faults: `definition_changed`, `stale_source`, `already_granted`, and `unknown_id` or `non_finite`
/// for a parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    pub(crate) source: Entity,
    pub(crate) ability: AbilityId,
    pub(crate) params: Option<Arc<Context>>,
}

impl Grant {
    /// Grants `ability` to `source`.
    pub fn new(source: Entity, ability: AbilityId) -> Self {
        Self { source, ability, params: None }
    }

    /// Sets a parameter that every activation of this grant has, unless it brings its own.
    #[must_use]
    pub fn with_param(self, param: ParamId, value: f32) -> Self {
        let params = Arc::unwrap_or_clone(self.params.unwrap_or_default()).with_param(param, value);
        Self { params: Some(Arc::new(params)), ..self }
    }
}

/// Takes an ability from an entity, with its own cooldown, charges and parameters, and ends its
/// lifecycle if one is active. Shared cooldowns stay.
///
/// Faults: `definition_changed`, `stale_source`, `not_granted`.
#[derive(Clone, Debug, PartialEq)]
pub struct Revoke {
    pub(crate) source: Entity,
    pub(crate) ability: AbilityId,
}

impl Revoke {
    /// Takes `ability` from `source`.
    pub fn new(source: Entity, ability: AbilityId) -> Self {
        Self { source, ability }
    }
}

macro_rules! grant_requests {
    ($($type:ident $method:ident,)+) => {$(
        impl Request for $type {
            type Output = ();
        }

        queued_in!($type, Ability, ability);

        impl Execute<()> for $type {
            fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
                engine.transact(|transaction| transaction.$method(self))
            }

            fn parties(&self) -> [Option<Entity>; 2] {
                [Some(self.source), None]
            }
        }
    )+};
}

grant_requests! {
    Grant grant,
    Revoke revoke,
}

impl<'a> EntityRef<'a> {
    /// The parameters of an ability that the entity has.
    #[inline(always)]
    pub(crate) fn grant_params(self, ability: NameSlot) -> Option<&'a Arc<Context>> {
        let (own, usual) = (&self.state.grant_params, &self.template_rule().params);
        if own.is_empty() && usual.is_empty() {
            return None;
        }
        own.get(&(self.entity.index(), ability))
            .map_or_else(|| usual.get(&ability), Option::as_ref)
            .filter(|own| !own.params.is_empty())
    }
}

impl View {
    pub(crate) fn set_grant_params(
        &mut self,
        entity: Entity,
        ability: NameSlot,
        params: Option<Arc<Context>>,
    ) {
        self.grant_params.remove(&(entity.index(), ability));
        if self.get(entity).is_some_and(|unit| unit.grant_params(ability) != params.as_ref()) {
            self.grant_params.insert((entity.index(), ability), params);
        }
    }

    #[inline(always)]
    pub(crate) fn forget_grant_params(&mut self, index: u32) {
        while !self.grant_params.is_empty()
            && let Some((&key, _)) =
                self.grant_params.range((index, NameSlot(0))..=(index, NameSlot(u16::MAX))).next()
        {
            self.grant_params.remove(&key);
        }
    }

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
}

impl Transaction<'_> {
    #[inline(never)]
    pub(super) fn set_timer(&mut self, entity: Entity, timer: Timer) {
        let old = self.state.store_timer(self.rules, entity, timer.key(), Some(timer));
        self.journal.writes.push(Write::Timer { entity, key: timer.key(), old });
    }

    #[inline(always)]
    pub(super) fn restart_timer(&mut self, node: u32, deadline: u64) {
        let timer = &mut self.state.timers.0[node];
        let old = timer.deadline;
        timer.deadline = deadline;
        add_with(&mut self.journal.writes, || Write::TimerRestarted { node, old });
    }

    /// The ability's name, and whether the entity has it.
    fn find_grant(&self, entity: Entity, ability: AbilityId) -> Result<(NameSlot, bool), Fault> {
        self.rules.current(ability)?;
        let (name, template) = (
            name_of(self.rules, ability),
            self.rules.of(self.state.source_row(entity)?.template()),
        );
        Ok((name, self.state.timers.get(entity.index(), template, TimerKey::Grant(name)).is_some()))
    }

    fn grant(&mut self, request: &Grant) -> Result<(), Fault> {
        let Grant { source: entity, ability, ref params } = *request;
        let (name, granted) = self.find_grant(entity, ability)?;
        require(!granted, Fault::AlreadyGranted)?;
        for &(param, value) in params.iter().flat_map(|context| &context.params) {
            require(!self.state.definitions.name(param).is_empty(), Fault::UnknownId)?;
            finite(value)?;
        }
        self.state.set_grant_params(entity, name, params.clone());
        self.set_timer(entity, Timer::grant(name, 0));
        self.emit(EventKind::AbilityGranted, |_| {
            EventData::AbilityGranted(AbilityGrant::internal_new(entity, ability))
        });
        Ok(())
    }

    fn revoke(&mut self, &Revoke { source: entity, ability }: &Revoke) -> Result<(), Fault> {
        let (name, granted) = self.find_grant(entity, ability)?;
        require(granted, Fault::NotGranted)?;
        self.state.grant_params.remove(&(entity.index(), name));
        for key in [TimerKey::Grant(name), TimerKey::Recharge(name), TimerKey::Sample(name)] {
            self.state.store_timer(self.rules, entity, key, None);
        }
        if self
            .state
            .lifecycles
            .active(entity.index())
            .is_some_and(|run| name_of(self.rules, run.ability) == name)
        {
            self.end_lifecycle(entity, EndReason::Revoked);
        }
        self.emit(EventKind::AbilityRevoked, |_| {
            EventData::AbilityRevoked(AbilityGrant::internal_new(entity, ability))
        });
        Ok(())
    }
}
