//! An ability that is ready, for a caller that tries it on one target after another.

use std::sync::Arc;

use maniple_core::rules::AbilityRule;
use maniple_core::{AbilityId, Context, Entity, Fault};

use super::{Readiness, name_of};
use crate::EntityRef;
use crate::effects::Application;
use crate::transaction::require;

/// An ability that an entity has, that is off cooldown and that has a charge left.
pub struct ReadyAbility<'a> {
    source: EntityRef<'a>,
    /// The fault is that of an id whose definition was replaced.
    rule: Result<&'a AbilityRule, Fault>,
    readiness: Readiness,
    params: Option<&'a Arc<Context>>,
}

impl<'a> EntityRef<'a> {
    /// `None` unless the ability is granted, is off cooldown and has a charge left.
    #[doc(hidden)]
    #[inline]
    pub fn ready_ability(self, ability: AbilityId) -> Option<ReadyAbility<'a>> {
        let rules = self.rules();
        let (name, rule) = (name_of(rules, ability), rules.current(ability));
        let latest =
            rule.or_else(|_| rules.resolve::<AbilityId>(name).map(|id| rules.of(id))).ok()?;
        let readiness = self.readiness(name, latest)?;
        let is_ready =
            readiness.ready <= self.state.lifecycles.clock && readiness.charges(latest) != Some(0);
        is_ready.then(|| ReadyAbility {
            source: self,
            rule,
            readiness,
            params: self.grant_params(name),
        })
    }

    /// Whether it has a cast or a channel under way.
    #[doc(hidden)]
    #[inline]
    pub fn is_busy(self) -> bool {
        self.state.lifecycles.active(self.entity.index()).is_some()
    }
}

impl ReadyAbility<'_> {
    /// Whether [`check`](Self::check) can tell one living target from another.
    #[inline]
    pub fn checks_target(&self) -> bool {
        self.rule.is_ok_and(|rule| {
            !rule.target_gate.is_empty()
                || rule.range.is_some()
                || rule.costs.iter().any(|(_, amount)| amount.formula.is_some())
        })
    }

    /// What [`View::can_activate`](crate::View::can_activate) says of an activation with no context
    /// and a sound critical roll.
    #[inline]
    pub fn check(&self, target: Option<Entity>) -> Result<(), Fault> {
        let rule = self.rule?;
        require(!self.source.is_busy(), Fault::Busy)?;
        let application =
            Application { source: None, crit_roll: 1.0, context: self.params, ability: None };
        self.source.meet_requirements(rule, &self.readiness, target, &application)
    }
}
