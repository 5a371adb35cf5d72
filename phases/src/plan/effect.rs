//! The plan of an application: its gates, its `when`, and all that it samples and captures.

use std::sync::Arc;

use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::damage::SourceValues;
use maniple_core::formula::{finite, is_fraction, rare};
use maniple_core::rules::{DamageRule, EffectRule, HitRule, Rules};
use maniple_core::{AbilityId, Context, DamageId, Entity, Fault, ReadSet};

use super::plans::{PlanContext, Values, run_program};
use crate::read::capture::capture;
use crate::read::formulas::test;
use crate::read::lanes::{Batch, Lane, Mask, Participant, Rolls};
use crate::state::captures::CapturedHitRef;
use crate::state::rows::require;
use crate::state::view::View;

/// What a request or an activation hands to the effects and projectiles that it leads to.
#[derive(Clone, Copy)]
pub(crate) struct Application<'a> {
    pub source: Option<Entity>,
    pub crit_roll: f32,
    pub context: Option<&'a Arc<Context>>,
    pub ability: Option<AbilityId>,
}

impl<'a> Application<'a> {
    #[inline]
    pub fn lane(&self, state: &'a View, target: Option<Entity>) -> Lane<'a> {
        let context = self.context.map(|context| &**context);
        let mut lane = Lane::new(
            Participant::find(state, self.source),
            Participant::find(state, target),
            context,
        );
        lane.crit_roll = self.crit_roll;
        lane
    }
}

/// Refuses a stale target, then a stale source, then bad numbers.
#[inline]
pub(crate) fn check_request(lane: &Lane) -> Result<(), Fault> {
    require(!lane.target.is_stale(), Fault::StaleTarget)?;
    require(!lane.source.is_stale(), Fault::StaleSource)?;
    require(lane.context.is_none_or(Context::is_finite), Fault::NonFinite)?;
    if is_fraction(lane.crit_roll) {
        Ok(())
    } else {
        rare(finite(lane.crit_roll).and(Err(Fault::OutOfRange)))
    }
}

/// The hit of an effect or a projectile, with the damage definition that is now current.
#[derive(Clone, Copy)]
pub(crate) struct LinkedHit<'a> {
    pub authored: &'a HitRule,
    pub definition: DamageId,
    pub rule: &'a DamageRule,
}

/// How the words of an application or a launch lie: its magnitudes and then, for a hit, the critical
/// roll, the source's three values and those that it carries.
#[derive(Clone, Copy)]
pub(crate) struct Payload<'a> {
    magnitudes: usize,
    /// The fault is that of a damage definition which is unloaded.
    hit: Option<Result<LinkedHit<'a>, Fault>>,
}

const HIT_WORDS: usize = 4;

impl<'a> Payload<'a> {
    #[inline]
    pub fn new(rules: &'a Rules, magnitudes: u16, hit: &'a Option<HitRule>) -> Self {
        let link = |authored: &'a HitRule| {
            let definition = rules.resolve(authored.definition)?;
            Ok(LinkedHit { authored, definition, rule: rules.of(definition) })
        };
        Self { magnitudes: magnitudes.into(), hit: hit.as_ref().map(link) }
    }

    #[inline]
    pub fn of_effect(rules: &'a Rules, rule: &'a EffectRule) -> Self {
        Self::new(rules, rule.captured, &rule.damage)
    }

    #[inline]
    pub fn hit(&self) -> Option<LinkedHit<'a>> {
        self.hit?.ok()
    }

    #[inline]
    pub fn words(&self) -> usize {
        let carried = self.hit().map_or(0, |hit| hit.rule.carry.len());
        self.magnitudes + self.hit.map_or(0, |_| HIT_WORDS + carried)
    }

    #[inline]
    pub fn reads(&self) -> ReadSet {
        self.hit().map_or(ReadSet::NONE, |hit| hit.rule.capture_reads)
    }

    /// Captures the source of each lane in `mask`, whose hit has been sampled.
    #[inline]
    pub fn capture<const LANES: usize>(
        &self,
        batch: &mut Batch<LANES>,
        mask: Mask,
        values: &mut Values,
    ) -> Mask {
        let (Some(hit), state) = (self.hit, batch.state) else { return mask };
        batch.run(
            mask,
            #[inline(always)]
            |number, lane| {
                let (LinkedHit { authored, definition, rule }, values) = (hit?, values.of(number));
                let sampled = authored
                    .crit_roll
                    .as_ref()
                    .map(|roll| Bounds::FRACTION.clamp(roll.value(values)));
                let (numbers, carried) = values[self.magnitudes..].split_at_mut(HIT_WORDS);
                let SourceValues { power, crit_chance, crit_multiplier } =
                    capture(state, definition, rule, lane.source.row, carried)?;
                numbers.copy_from_slice(&[
                    sampled.unwrap_or(lane.crit_roll),
                    power,
                    crit_chance,
                    crit_multiplier,
                ]);
                Ok(())
            },
        )
    }

    /// The magnitudes and the hit in the words of a plan that has no fault.
    #[inline]
    pub fn unpack<'w>(
        &self,
        words: &'w [u32],
        application: &Application<'w>,
    ) -> (&'w [f32], Option<CapturedHitRef<'w>>) {
        let (magnitudes, numbers) = bytemuck::cast_slice::<_, f32>(words).split_at(self.magnitudes);
        let Application { source, ability, context, .. } = *application;
        let hit = self.hit().map(|LinkedHit { definition, .. }| {
            CapturedHitRef::new(definition, source, numbers, ability, context)
        });
        (magnitudes, hit)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct EffectPlan {
    /// Whether its `when` holds.
    pub applies: Result<bool, Fault>,
    pub rolls: Rolls,
}

impl EffectPlan {
    #[inline]
    pub fn take(lane: &mut Lane, applies: bool) -> Self {
        Self { applies: lane.fault.map_or(Ok(applies), Err), rolls: lane.take_rolls() }
    }
}

/// What the plan of an application reads.
#[inline]
pub(crate) fn effect_reads(rules: &Rules, rule: &EffectRule, payload: &Payload) -> ReadSet {
    rule.reads | payload.reads() | ReadSet::INSTANCES.only_if(can_be_immune(rules, rule))
}

#[inline]
fn can_be_immune(rules: &Rules, rule: &EffectRule) -> bool {
    rules.has_immunities && !rule.persistence.classes.is_empty()
}

/// Plans an effect for the lanes in `mask`, which have passed [`check_request`], and returns those
/// that it applies to. A lane with no target, for an actor that has no entity, passes every gate.
#[inline]
pub(crate) fn plan_effects<const LANES: usize>(
    batch: &mut Batch<LANES>,
    rules: &Rules,
    rule: &EffectRule,
    payload: &Payload,
    mut mask: Mask,
    words: &mut [u32],
) -> Mask {
    let (state, mut values) = (batch.state, Values::new(words, payload.words()));
    if !rule.gate.is_empty() {
        mask = batch.run(mask, |_, lane| {
            lane.target.unit(state).map_or(Ok(()), |unit| unit.pass_gate(&rule.gate))
        });
    }
    if can_be_immune(rules, rule) {
        mask = batch.run(mask, |_, lane| {
            lane.target.unit(state).map_or(Ok(()), |unit| unit.pass_immunities(rule))
        });
    }
    (_, mask) = test(batch, &rule.when, mask);
    mask = run_program(batch, &rule.program, mask, &mut values);
    payload.capture(batch, mask, &mut values)
}

/// Plans one application.
#[inline]
pub(crate) fn plan_effect(
    context: PlanContext,
    rule: &EffectRule,
    payload: &Payload,
    target: Option<Entity>,
    application: &Application,
    words: &mut [u32],
) -> EffectPlan {
    let mut lane = application.lane(context.state, target);
    let mut batch = Batch::single(context.state, &mut lane, rule.reads);
    let checked = batch.run(1, |_, lane| check_request(lane));
    let applies = plan_effects(&mut batch, context.rules, rule, payload, checked, words);
    EffectPlan::take(&mut lane, applies != 0)
}
