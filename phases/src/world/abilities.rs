//! The reads that take a plan: whether an ability could be used, and what a hit takes from its source.

use std::sync::Arc;

use maniple_archetypes::FloatMode;
use maniple_core::formula::damage::NO_ROLL;
use maniple_core::formula::max;
use maniple_core::rules::{AbilityRule, MagnitudeRule, TimeRule};
use maniple_core::{AbilityId, Context, DamageId, Entity, Error, Fault, NameSlot};

use crate::plan::activation::{Activation, Extent, find_caster, fix_point, may_start, settled};
use crate::plan::source::capture_source;
use crate::read::abilities::Readiness;
use crate::read::entity_ref::EntityRef;
use crate::read::formulas::sample_one;
use crate::requests::abilities::Activate;
use crate::requests::damage::CapturedSource;
use crate::state::grants::name_of;
use crate::state::view::View;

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
        let request = &*settled(self, activation);
        let activation = Activation::requested(request);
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
        checked.map_err(|fault| self.explain_activation(request, fault))
    }

    /// The point that `activation` would land on, if it is aimed at the ground and that can be told.
    #[doc(hidden)]
    pub fn aimed_point(&self, activation: &Activate) -> Option<[f32; 3]> {
        let (_mode, rules) = (FloatMode::standard(), self.definitions.rules());
        let &Activate { source, ability, target, ref context, .. } = activation;
        let rule =
            rules.current(ability).ok().filter(|rule| rule.is_on_ground(target.is_some()))?;
        let granted = self.get(source)?.params(ability);
        fix_point(self, rule, (source, target), [context.as_deref(), granted]).ok()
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
    #[inline(always)]
    pub fn outlook(self, ability: AbilityId) -> Option<Outlook<'a>> {
        let (name, rule) = (name_of(self.rules(), ability), self.rules().current(ability).ok()?);
        Some(Outlook { source: self, ability, name, rule, readiness: self.readiness(name, rule)? })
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
            || self.rule.has_conditions
            || self.rule.costs.iter().any(|(_, amount)| amount.formula.is_some())
    }

    /// What `can_activate` would say if the entity were not busy, and had no timer running.
    #[inline]
    pub fn check(&self, target: Option<Entity>) -> Result<(), Fault> {
        self.check_with(target, None)
    }

    /// The same for an activation at a point.
    pub fn check_at(&self, point: [f32; 3]) -> Result<(), Fault> {
        let mut context = Context::default();
        context.point = Some(point);
        self.check_with(None, Some(&Arc::new(context)))
    }

    #[inline]
    fn check_with(
        &self,
        target: Option<Entity>,
        context: Option<&Arc<Context>>,
    ) -> Result<(), Fault> {
        let Self { source, ability, rule, .. } = *self;

        let activation =
            Activation { ability, source: source.entity, target, crit_roll: NO_ROLL, context };
        may_start(source, rule, &Readiness::RESTED, &activation)
    }

    /// Its range against `target`, which is infinite if it has none.
    pub fn range(&self, target: Entity) -> f32 {
        self.rule.range.as_ref().map_or(f32::INFINITY, |range| max(self.sample(range, target), 0.0))
    }

    /// Its minimum range against `target`, which is 0 if it has none.
    pub fn min_range(&self, target: Entity) -> f32 {
        self.rule.min_range.as_ref().map_or(0.0, |range| max(self.sample(range, target), 0.0))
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
