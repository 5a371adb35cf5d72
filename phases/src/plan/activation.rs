//! The plan of an activation, or of the cast that it began: its gates, its range, and what its costs
//! and times come to.

use std::sync::Arc;

use maniple_core::formula::max;
use maniple_core::formula::motion::{length, offset};
use maniple_core::rules::AbilityRule;
use maniple_core::{AbilityId, Context, Entity, Fault};

use super::effect::{Application, check_request};
use super::plans::{Refusal, Room, Values, run_program};
use crate::read::abilities::Readiness;
use crate::read::entity_ref::EntityRef;
use crate::read::formulas::{evaluate, sample};
use crate::read::lanes::{Batch, Lane, Mask, Rolls, each_lane};
use crate::requests::abilities::Activate;
use crate::state::grants::name_of;
use crate::state::lifecycles::Run;
use crate::state::rows::require;
use crate::state::view::View;

/// The steps of an activation's plan, in the order of their faults.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ActivationStep {
    /// The target, the tags and the range. Cooldowns and charges are checked next.
    Requirements,
    /// The amount of this cost. Whether it can be paid is checked next.
    Cost(u16),
    Times,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ActivationPlan {
    pub refusal: Refusal<ActivationStep>,
    pub rolls: Rolls,
}

/// How much of an activation is planned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// Only what decides whether it may start.
    Check,
    /// Its start and, if it has no cast, its commit.
    Start,
    /// The commit of a cast, whose context already has the parameters of its grant.
    Cast,
}

#[derive(Clone, Copy)]
pub(crate) struct Activation<'a> {
    pub ability: AbilityId,
    pub source: Entity,
    pub target: Option<Entity>,
    pub crit_roll: f32,
    pub context: Option<&'a Arc<Context>>,
}

impl<'a> Activation<'a> {
    #[inline]
    pub fn requested(request: &'a Activate) -> Self {
        let Activate { source, ability, target, crit_roll, ref context } = *request;
        Self { ability, source, target, crit_roll, context: context.as_ref() }
    }

    #[inline]
    pub fn of_run(source: Entity, run: &'a Run) -> Self {
        let Run { ability, target, crit_roll, ref context, .. } = *run;
        Self { ability, source, target, crit_roll, context: context.as_ref() }
    }

    #[inline]
    pub fn application(&self) -> Application<'a> {
        let Self { ability, source, crit_roll, context, .. } = *self;
        Application { source: Some(source), crit_roll, context, ability: Some(ability) }
    }

    #[inline]
    pub fn lane(&self, state: &'a View, extent: Extent) -> Lane<'a> {
        let mut lane = self.application().lane(state, self.target);
        if let Some(source) = lane.source.unit(state).filter(|_| extent != Extent::Cast) {
            lane.granted =
                source.grant_params(name_of(source.rules(), self.ability)).map(|params| &**params);
        }
        lane
    }
}

/// Plans an ability for the lanes in `mask`, and returns those that commit at once. `refuse` is told
/// of each lane that fails.
#[inline]
pub(crate) fn plan_activations<const LANES: usize>(
    batch: &mut Batch<LANES>,
    rule: &AbilityRule,
    extent: Extent,
    mut mask: Mask,
    words: &mut [u32],
    mut refuse: impl FnMut(usize, Refusal<ActivationStep>),
) -> Mask {
    let mut values = Values::new(words, rule.sampled.into());
    let mut narrow = |batch: &Batch<LANES>, step, before: Mask, after: Mask| {
        each_lane::<LANES>(before & !after, |lane| {
            refuse(
                lane,
                Refusal::at(
                    step,
                    batch.lanes[lane].fault.expect("a lane that fails keeps its fault"),
                ),
            );
        });
        after
    };
    let passed = meet_requirements(batch, rule, mask);
    mask = narrow(batch, ActivationStep::Requirements, mask, passed);
    for (index, (_, amount)) in rule.costs.iter().enumerate() {
        if let Some(formula) = &amount.formula {
            let (passed, column) = evaluate(batch, formula, mask);
            values.keep(amount.captured_at, passed, &column);
            mask = narrow(batch, ActivationStep::Cost(index as u16), mask, passed);
        }
    }
    if extent == Extent::Check {
        return 0;
    }
    if extent == Extent::Start {
        let passed = run_program(batch, &rule.start_program, mask, &mut values);
        mask = narrow(batch, ActivationStep::Times, mask, passed);
        if rule.cast_time.sampled.is_some() {
            each_lane::<LANES>(passed, |lane| {
                mask ^= Mask::from(rule.cast_time.value(values.of(lane)) > 0) << lane
            });
        } else if rule.cast_time.least > 0 {
            return 0;
        }
    }
    let passed = run_program(batch, &rule.commit_program, mask, &mut values);
    narrow(batch, ActivationStep::Times, mask, passed)
}

#[inline]
fn meet_requirements<const LANES: usize>(
    batch: &mut Batch<LANES>,
    rule: &AbilityRule,
    mask: Mask,
) -> Mask {
    let (state, mut distances) = (batch.state, [0.0; LANES]);
    let mask = batch.run(
        mask,
        #[inline(always)]
        |number, lane| {
            let source = lane.source.unit(state).ok_or(Fault::StaleSource)?;
            require(lane.target.entity.is_some() || !rule.needs_target, Fault::TargetRequired)?;
            check_request(lane)?;
            source.pass_gate(&rule.source_gate)?;
            source.pass_blocks(&rule.interrupted_by)?;
            if let Some(target) = lane.target.unit(state) {
                target.pass_gate(&rule.target_gate)?;
                if rule.range.is_some() {
                    let (from, to) =
                        source.position().zip(target.position()).ok_or(Fault::MissingPosition)?;
                    distances[number] = length(offset(from, to));
                }
            }
            Ok(())
        },
    );
    let Some(range) = &rule.range else { return mask };
    let (mask, ranges) = sample(batch, range, mask);
    batch.run(mask, |lane, _| require(distances[lane] <= max(ranges[lane], 0.0), Fault::OutOfReach))
}

/// Plans one activation. `words` are as many as the ability samples.
#[inline]
pub(crate) fn plan_activation(
    state: &View,
    rule: &AbilityRule,
    activation: &Activation,
    extent: Extent,
    words: &mut [u32],
) -> ActivationPlan {
    let (mut lane, mut refusal) = (activation.lane(state, extent), Refusal::NONE);
    let mut batch = Batch::single(state, &mut lane, rule.reads);
    plan_activations(&mut batch, rule, extent, 1, words, |_, own| refusal = own);
    ActivationPlan { refusal, rolls: lane.take_rolls() }
}

/// The source and its timers, if it has the ability and is not busy.
#[inline]
pub(crate) fn find_caster<'a>(
    state: &'a View,
    rule: &AbilityRule,
    activation: &Activation,
    extent: Extent,
) -> Result<(EntityRef<'a>, Readiness), Fault> {
    let source = state.get(activation.source).ok_or(Fault::StaleSource)?;
    let readiness = source
        .readiness(name_of(source.rules(), activation.ability), rule)
        .ok_or(Fault::NotGranted)?;
    require(extent == Extent::Cast || !source.is_busy(), Fault::Busy)?;
    Ok((source, readiness))
}

/// The checks that an activation makes, and its cast makes again: those of its plan, between those
/// of what nearly every commit writes.
#[inline]
pub(crate) fn check_activation(
    source: EntityRef,
    rule: &AbilityRule,
    readiness: &Readiness,
    plan: &ActivationPlan,
    values: &[f32],
) -> Result<(), Fault> {
    require(!source.is_awaiting_destruction(), Fault::AwaitingDestruction)?;
    plan.refusal.check(ActivationStep::Requirements)?;
    readiness.check(rule, source.state.lifecycles.clock)?;
    for (index, &(attribute, _)) in rule.costs.iter().enumerate() {
        let mut left = source.state.read(source.row, attribute)?;
        plan.refusal.check(ActivationStep::Cost(index as u16))?;
        for (_, amount) in rule.costs[..=index].iter().filter(|cost| cost.0 == attribute) {
            left -= max(amount.value(values), 0.0);
        }
        let min = source.rules().attributes[attribute.index()].bounds.min;
        let least = if min == f32::NEG_INFINITY { 0.0 } else { min };
        require(left >= least, Fault::insufficient(attribute))?;
    }
    Ok(())
}

/// Whether a caster that [`find_caster`] gave may start `activation` now.
#[inline]
pub(crate) fn may_start(
    source: EntityRef,
    rule: &AbilityRule,
    readiness: &Readiness,
    activation: &Activation,
) -> Result<(), Fault> {
    let mut room = Room::new();
    let words = room.zeroed(rule.sampled.into());
    let plan = plan_activation(source.state, rule, activation, Extent::Check, words);
    check_activation(source, rule, readiness, &plan, bytemuck::cast_slice(words))
}
