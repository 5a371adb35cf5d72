//! What becomes of flights and zones, and of the credit that anything under way gives to an ability.

use std::sync::Arc;

use maniple_core::archive::Kind;
use maniple_core::time::NEVER;
use maniple_core::{AbilityId, Context, EffectId};

use super::Migrator;
use super::instance::Obstacle;
use crate::codec::error::Loaded;
use crate::persist::walk::SavedFlight;
use crate::state::zones::Zone;

impl Migrator<'_> {
    /// To be credited to an ability that is gone is no reason to end.
    pub(super) fn forget_credit<'a>(
        &self,
        ability: &mut Option<AbilityId>,
        context: impl IntoIterator<Item = &'a mut Arc<Context>>,
    ) {
        ability.take_if(|own| self.edits.is_lost(Kind::Ability, own.to_bits()));
        context.into_iter().for_each(|context| self.forget_in(context));
    }

    /// Forgets the ability that `context` credits, if it is gone.
    pub(super) fn forget_in(&self, context: &mut Arc<Context>) {
        if context.ability.is_some_and(|own| self.edits.is_lost(Kind::Ability, own.to_bits())) {
            Arc::make_mut(context).ability = None;
        }
    }

    /// Returns whether the flight goes on.
    pub fn flight(&mut self, flight: &mut SavedFlight) -> Loaded<bool> {
        if !self.edits.needs_migration {
            return Ok(true);
        }
        flight.effect.take_if(|own| self.edits.is_lost(Kind::Effect, own.to_bits()));
        if let Some(hit) = &mut flight.hit {
            self.forget_credit(&mut hit.ability, &mut hit.context);
        }
        if let Some(cargo) = &mut flight.cargo {
            self.forget_credit(&mut cargo.ability, &mut cargo.context);
        }
        self.spares(flight)
    }

    /// Returns whether the zone stays. An endless one follows its effect, as an instance does.
    pub fn zone(&mut self, zone: &mut Zone) -> Loaded<bool> {
        self.forget_credit(&mut zone.ability, [&mut zone.context]);
        let edited = self.edits.successor(Kind::Effect, zone.effect).filter(|_| zone.end == NEVER);
        if let Some(followed) = edited.map(|(effect, _)| self.follow_zone(zone, effect))
            && !self.take_followed(zone, followed)
        {
            return Ok(false);
        }
        self.spares(zone)
    }

    fn follow_zone(&self, old: &Zone, effect: EffectId) -> Result<Zone, Obstacle> {
        let rule = self.definitions.rules().of(effect);
        if !rule.persistence.zone || rule.persistence.duration != NEVER {
            return Err(Obstacle::Unfit);
        }
        let before = (old.effect, &old.values[..]);
        let mut values = self.values(before, rule, [old.source, None], Some(&old.context))?;
        let next = self.next_pulse(old.next, rule, &values);
        values.truncate(rule.captured.into());
        Ok(Zone { effect, next, values, ..old.clone() })
    }
}
