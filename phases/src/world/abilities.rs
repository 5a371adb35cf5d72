//! The reads that take a plan: whether an ability could be used, and what a hit takes from its source.

use maniple_archetypes::FloatMode;
use maniple_core::rules::AbilityRule;
use maniple_core::{AbilityId, DamageId, Entity, Error, Fault};

use crate::plan::activation::{Activation, Extent, find_caster, may_start};
use crate::plan::source::capture_source;
use crate::read::abilities::Readiness;
use crate::read::entity_ref::EntityRef;
use crate::requests::abilities::Activate;
use crate::requests::damage::CapturedSource;
use crate::state::grants::name_of;
use crate::state::rows::require;
use crate::state::view::View;
use maniple_core::formula::damage::NO_ROLL;

impl View {
    /// Copies what `definition` reads from `source`, for
    /// [`Damage::with_captured_source`](crate::Damage::with_captured_source).
    ///
    /// # Errors
    /// `definition_changed`, `stale_source`, `missing_attribute`.
    pub fn capture_source(
        &self,
        definition: DamageId,
        source: Entity,
    ) -> Result<CapturedSource, Error> {
        let _mode = FloatMode::standard();
        capture_source(self, definition, source).map_err(|fault| self.explain(fault))
    }

    /// Whether an activation would pass its checks now. Its effects can still fail it.
    ///
    /// # Errors
    /// The fault that [`Activate`] would meet first.
    pub fn can_activate(&self, activation: &Activate) -> Result<(), Error> {
        let _mode = FloatMode::standard();
        let activation = Activation::requested(activation);
        let checked = self.definitions.rules().current(activation.ability).and_then(|rule| {
            let (source, readiness) = find_caster(
                self,
                rule,
                name_of(self.definitions.rules(), activation.ability),
                activation.source,
                Extent::Check,
            )?;
            may_start(source, rule, &readiness, &activation)
        });
        checked.map_err(|fault| self.explain(fault))
    }
}

/// An ability that an entity has, that is off cooldown and that has a charge left. It is for a caller
/// that tries it on one target after another.
pub struct ReadyAbility<'a> {
    source: EntityRef<'a>,
    ability: AbilityId,
    /// The fault is that of an id whose definition was replaced.
    rule: Result<&'a AbilityRule, Fault>,
    readiness: Readiness,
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
        readiness.check(latest, self.state.lifecycles.clock).ok()?;
        Some(ReadyAbility { source: self, ability, rule, readiness })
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

    /// What [`View::can_activate`] says of an activation with no context and a sound critical roll.
    #[inline]
    pub fn check(&self, target: Option<Entity>) -> Result<(), Fault> {
        let Self { source, ability, rule, ref readiness } = *self;
        let (rule, activation) = (
            rule?,
            Activation {
                ability,
                source: source.entity,
                target,
                crit_roll: NO_ROLL,
                context: None,
            },
        );
        require(!source.is_busy(), Fault::Busy)?;
        may_start(source, rule, readiness, &activation)
    }
}
