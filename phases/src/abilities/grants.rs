use maniple_core::rules::Rules;
use maniple_core::{
    AbilityGrant, AbilityId, EndReason, Entity, EventData, EventKind, Fault, NameSlot,
};

use super::name_of;
use crate::engine::Engine;
use crate::request::Execute;
use crate::state::timers::{Timer, TimerKey};
use crate::transaction::{Transaction, Write, require};
use crate::{Request, View};

macro_rules! grant_requests {
    ($($(#[$meta:meta])* $type:ident $method:ident,)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $type {
            pub(crate) source: Entity,
            pub(crate) ability: AbilityId,
        }

        impl $type {
            /// The request for this entity and ability.
            pub fn new(source: Entity, ability: AbilityId) -> Self {
                Self { source, ability }
            }
        }

        impl Request for $type {
            type Output = ();
        }

        queued_in!($type, Ability, ability);

        impl Execute<()> for $type {
            fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
                engine.transact(|transaction| transaction.$method(self.source, self.ability))
            }

            fn parties(&self) -> [Option<Entity>; 2] {
                [Some(self.source), None]
            }
        }
    )+};
}

grant_requests! {
    /// Gives an entity an ability, ready and with full charges. The grant outlasts replacement of
    /// the definition.
    ///
    /// Faults: `definition_changed`, `stale_source`, `already_granted`.
    Grant grant,
    /// Takes an ability from an entity, with its own cooldown and its charges, and ends its lifecycle
    /// if one is active. Shared cooldowns stay.
    ///
    /// Faults: `definition_changed`, `stale_source`, `not_granted`.
    Revoke revoke,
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
    pub(crate) fn settle_recharges(&mut self, rules: &Rules, name: &str) {
        let Some(name) = rules.abilities.slot_named(name) else { return };
        let Ok(ability) = rules.resolve::<AbilityId>(name) else { return };
        let key = TimerKey::Recharge(name);
        for index in 0..self.storage.slot_count() {
            let Some((entity, row)) = self.storage.occupant(index) else { continue };
            if let Some(timer) = self.timers.get(index, rules.of(row.template()), key) {
                let timer = timer.recharged(rules.of(ability).charges, self.lifecycles.clock);
                self.store_timer(rules, entity, key, timer);
            }
        }
    }
}

impl Transaction<'_> {
    #[inline]
    pub(super) fn set_timer(&mut self, entity: Entity, timer: Timer) {
        let old = self.state.store_timer(self.rules, entity, timer.key(), Some(timer));
        self.journal.writes.push(Write::Timer { entity, key: timer.key(), old });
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

    fn grant(&mut self, entity: Entity, ability: AbilityId) -> Result<(), Fault> {
        let (name, granted) = self.find_grant(entity, ability)?;
        require(!granted, Fault::AlreadyGranted)?;
        self.set_timer(entity, Timer::grant(name, 0));
        self.emit(EventKind::AbilityGranted, |_| {
            EventData::AbilityGranted(AbilityGrant::internal_new(entity, ability))
        });
        Ok(())
    }

    fn revoke(&mut self, entity: Entity, ability: AbilityId) -> Result<(), Fault> {
        let (name, granted) = self.find_grant(entity, ability)?;
        require(granted, Fault::NotGranted)?;
        for key in [TimerKey::Grant(name), TimerKey::Recharge(name)] {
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
