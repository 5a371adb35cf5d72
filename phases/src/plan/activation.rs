//! The plan of an activation, or of the cast that it began: its gates, its range, and what its costs
//! and times come to.

use std::borrow::Cow;
use std::sync::Arc;

use maniple_core::formula::amount::{LARGE, is_crumb};
use maniple_core::formula::damage::is_roll;
use maniple_core::formula::motion::{along, length, offset, shifted};
use maniple_core::formula::{all_finite, max, rare};
use maniple_core::rules::{AbilityRule, Rules};
use maniple_core::{
    AbilityAim, AbilityId, Around, AttributeId, Context, Entity, Fault, NameSlot, ReadSet,
};

use super::effect::{Application, Delivery, check_requests};
use super::plans::{Plan, Values, run_program, with_words};
use crate::read::abilities::Readiness;
use crate::read::batch::{Batch, Refusal, Rolls};
use crate::read::entity_ref::EntityRef;
use crate::read::formulas::{evaluate, holding, sample, sample_with};
use crate::read::lanes::{Mask, each_lane, lanes_where};

use crate::requests::abilities::Activate;
use crate::state::grants::name_of;
use crate::state::lifecycles::Run;
use crate::state::rows::require;
use crate::state::view::View;

/// The step of the target, the tags and the range. The commit checks cooldowns and charges next.
const REQUIREMENTS: u32 = Refusal::FIRST_STEP;
/// The step of the first cost's amount. The commit checks whether each can be paid before the next.
const COSTS: u32 = REQUIREMENTS + 1;
const TIMES: u32 = Refusal::NONE.step - 1;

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
        Application {
            source: Some(source),
            crit_roll,
            context,
            ability: Some(ability),
            delivery: Delivery::Request,
        }
    }
}

/// Plans an ability for all lanes, and returns those that commit at once.
#[inline(always)]
pub(crate) fn plan_activations<const LANES: usize>(
    batch: &mut Batch<LANES>,
    ability: AbilityId,
    extent: Extent,
    words: &mut [u32],
) -> Mask {
    let (state, rules) = (batch.state, batch.state.definitions.rules());
    let rule = rules.of(ability);
    let mut values = Values::new(words, rule.sampled.into());
    let reads_params = extent == Extent::Start
        || extent == Extent::Check && rule.reads.intersects(ReadSet::PARAMS);
    if reads_params && (rules.has_grant_params || !state.grant_params.is_empty()) {
        let name = name_of(rules, ability);
        each_lane::<LANES>(batch.source.present, |lane| {
            let granted = state.grant_params(
                batch.source.entity(lane).index(),
                batch.source.template(rules, lane),
                name,
            );
            batch.granted[lane] = granted.map(|params| &**params);
        });
    }
    let mut mask = meet_requirements(batch, rule);
    for (step, (_, amount)) in (COSTS..).zip(&rule.costs) {
        if let Some(formula) = &amount.formula {
            let mut column = [0.0; LANES];
            batch.step = step;
            mask = evaluate(batch, formula, mask, &mut column);
            values.keep(amount.captured_at.into(), mask, &column);
        }
    }
    batch.step = TIMES;
    match extent {
        Extent::Check => return 0,
        Extent::Start => {
            mask = run_program(batch, &rule.start_program, mask, &mut values);
            if rule.cast_time.sampled.is_some() {
                each_lane::<LANES>(mask, |lane| {
                    mask ^= Mask::from(rule.cast_time.value(values.of(lane)) > 0) << lane
                });
            } else if rule.cast_time.least > 0 {
                return 0;
            }
        }
        Extent::Cast => {}
    }
    run_program(batch, &rule.commit_program, mask, &mut values)
}

#[inline(always)]
fn meet_requirements<const LANES: usize>(batch: &mut Batch<LANES>, rule: &AbilityRule) -> Mask {
    let (state, mut mask) = (batch.state, batch.require_party(Around::Source, batch.all));
    if rule.needs_target {
        let aimed = if rule.aim == AbilityAim::Entity { 0 } else { aimed_lanes(batch, mask) };
        mask = batch.require(mask, batch.target.named | aimed, Fault::TargetRequired);
    }
    mask = check_requests(batch, mask);
    mask = batch.pass_gate(Around::Source, &rule.source_gate, mask);
    if !rule.interrupted_by.tags.is_empty() {
        mask = batch.run(mask, |batch, lane| {
            batch.source.unit(state, lane).pass_blocks(&rule.interrupted_by)
        });
    }
    mask = batch.pass_gate(Around::Target, &rule.target_gate, mask);
    if !rule.has_conditions {
        return mask;
    }
    if rule.range.is_some() || rule.min_range.is_some() {
        mask = meet_ranges(batch, rule, mask);
    }
    let held = holding(batch, &rule.when, mask);
    batch.require(mask & !batch.refused, held, Fault::Unmet)
}

/// The lanes of `mask` that have a point or a direction.
#[inline(never)]
fn aimed_lanes<const LANES: usize>(batch: &Batch<LANES>, mask: Mask) -> Mask {
    let is_aimed = |context: &Context| context.point.or(context.direction).is_some();
    mask & lanes_where::<LANES>(|lane| batch.context(lane).is_some_and(is_aimed))
}

/// A range is between the edges of two bodies. A direction is always within it.
#[inline(always)]
fn meet_ranges<const LANES: usize>(
    batch: &mut Batch<LANES>,
    rule: &AbilityRule,
    mut mask: Mask,
) -> Mask {
    let (state, mut distances, mut ranges, mut directed) =
        (batch.state, [0.0; LANES], [0.0; LANES], 0);
    mask = batch.run(mask, |batch, lane| {
        let position = |entity| state.positions.get(entity).ok_or(Fault::MissingPosition);
        let from = position(batch.source.entity(lane))?;
        let to = match (batch.target.entities[lane], batch.context(lane)) {
            (Some(target), _) => position(target)?,
            (None, context) => {
                directed |=
                    Mask::from(context.is_some_and(|context| context.direction.is_some())) << lane;
                rare(context.and_then(|context| context.point).unwrap_or(from))
            }
        };
        distances[lane] = length(offset(from, to));
        Ok(())
    });
    if state.definitions.rules().widest_body > 0.0 {
        each_lane::<LANES>(mask, |lane| {
            let [ours, theirs] = [&batch.source, &batch.target]
                .map(|parties| parties.entities[lane].map_or(0.0, |entity| state.body_of(entity)));
            // The point that an entity stands for has no body, also when a cast is checked again.
            let theirs = if rule.aim == AbilityAim::Point { 0.0 } else { theirs };
            distances[lane] = max(distances[lane] - (ours + theirs), 0.0);
        });
    }
    if let Some(range) = &rule.range {
        mask = sample(batch, range, mask, &mut ranges);
        let within = lanes_where::<LANES>(|lane| distances[lane] <= max(ranges[lane], 0.0));
        mask = batch.require(mask, within | directed, Fault::OutOfReach);
    }
    if let Some(least) = &rule.min_range {
        mask = sample(batch, least, mask, &mut ranges);
        mask = batch.require(
            mask,
            lanes_where::<LANES>(|lane| distances[lane] >= ranges[lane]) | directed,
            Fault::TooClose,
        );
    }
    mask
}

/// The point that an activation which is aimed at the ground lands on. `contexts` are the request's,
/// and one for the parameters that it lacks.
pub(crate) fn fix_point(
    state: &View,
    rule: &AbilityRule,
    (source, target): (Entity, Option<Entity>),
    contexts: [Option<&Context>; 2],
) -> Result<[f32; 3], Fault> {
    let position = |entity| state.positions.get(entity).ok_or(Fault::MissingPosition);
    let (point, direction) = contexts[0].map_or((None, None), |own| (own.point, own.direction));
    let point = match (target, point, &rule.range) {
        (Some(target), ..) => position(target)?,
        (None, Some(point), _) => point,
        (None, None, None) => shifted(position(source)?, direction.unwrap_or_default()),
        (None, None, Some(range)) => {
            let range = sample_with(state, range, [Some(source), None], contexts).0?;
            along(position(source)?, direction.unwrap_or_default(), max(range, 0.0))
        }
    };
    require(all_finite(point), Fault::NonFinite).and(Ok(point))
}

/// `request` with the point that its direction stands for, so that its checks and costs read that point. The
/// direction stays only if it is as long as the range, to say that rounding cannot put it out of range.
pub(crate) fn settled<'a>(state: &View, request: &'a Activate) -> Cow<'a, Activate> {
    let settle = || {
        let aimed = request.context.as_deref().filter(|own| own.direction.is_some())?;
        let rule = state.definitions.rules().current(request.ability).ok();
        let rule = rule.filter(|rule| request.target.is_none() && rule.is_on_ground(false))?;
        let (mut aimed, granted) =
            (aimed.clone(), state.get(request.source)?.params(request.ability));
        aimed.point = None;
        aimed.point =
            Some(fix_point(state, rule, (request.source, None), [Some(&aimed), granted]).ok()?);
        aimed.direction.take_if(|_| rule.range.is_none());
        Some(Activate { context: Some(Arc::new(aimed)), ..request.clone() })
    };
    settle().map_or(Cow::Borrowed(request), Cow::Owned)
}

/// Plans one activation. `words` are as many as the ability samples.
#[inline]
pub(crate) fn plan_activation(
    state: &View,
    activation: &Activation,
    extent: Extent,
    words: &mut [u32],
) -> Plan<Rolls> {
    let (mut batch, reads) =
        (Batch::new(state), state.definitions.rules().of(activation.ability).reads);
    activation.application().hold(&mut batch, activation.target, reads);
    plan_activations(&mut batch, activation.ability, extent, words);
    Plan::new(batch.refusals[0], batch.take_rolls(0, reads.rolls()))
}

/// The source and its timers, if it has the ability and is not busy.
#[inline(always)]
pub(crate) fn find_caster<'a>(
    state: &'a View,
    rule: &AbilityRule,
    name: NameSlot,
    source: Entity,
    extent: Extent,
) -> Result<(EntityRef<'a>, Readiness), Fault> {
    let source = state.get(source).ok_or(Fault::StaleSource)?;
    let readiness = source.readiness(name, rule).ok_or(Fault::NotGranted)?;
    require(extent == Extent::Cast || !source.is_busy() || rule.while_busy, Fault::Busy)?;
    Ok((source, readiness))
}

/// The checks that an activation makes, and its cast makes again: those of its plan, between those
/// of what nearly every commit writes. The faults of its times come later, once their rolls are spent.
#[inline(always)]
pub(crate) fn check_activation(
    source: EntityRef,
    rule: &AbilityRule,
    readiness: &Readiness,
    refusal: &Refusal,
    values: &[f32],
) -> Result<(), Fault> {
    require(!source.is_awaiting_destruction(), Fault::AwaitingDestruction)?;
    require(!source.is_corpse(), Fault::SourceDead)?;
    refusal.up_to(REQUIREMENTS)?;
    readiness.check(rule, source.state.lifecycles.clock)?;
    if !rule.costs.is_empty() {
        check_costs(source, rule, refusal, values)?;
    }
    refusal.up_to(TIMES - 1)
}

#[inline]
fn check_costs(
    source: EntityRef,
    rule: &AbilityRule,
    refusal: &Refusal,
    values: &[f32],
) -> Result<(), Fault> {
    for (index, &(attribute, _)) in rule.costs.iter().enumerate() {
        let held = source.state.read(source.row, attribute)?;
        refusal.up_to(COSTS + index as u32)?;
        let so_far = rule.costs[..index + 1].iter().filter(|cost| cost.0 == attribute);
        let amounts = so_far.map(|(_, amount)| max(amount.value(values), 0.0));
        let (left, least) = (
            amounts.clone().fold(held, |left, amount| left - amount),
            least_left(source.rules(), attribute),
        );
        let is_plain = left >= least && held < LARGE;
        require(
            is_plain || can_just_pay(source, attribute, held, amounts),
            Fault::insufficient(attribute),
        )?;
    }
    Ok(())
}

/// The least that a cost may leave.
#[inline]
pub(crate) fn least_left(rules: &Rules, attribute: AttributeId) -> f32 {
    let min = rules.attributes[attribute.index()].bounds.min;
    if min == f32::NEG_INFINITY { 0.0 } else { min }
}

/// Whether `amounts` can be paid, with the remainder of a large value and but for a crumb.
#[inline(never)]
fn can_just_pay(
    source: EntityRef,
    attribute: AttributeId,
    held: f32,
    amounts: impl Iterator<Item = f32>,
) -> bool {
    let held = source.state.remainders.amount(source.entity.index(), attribute, held);
    let total: f64 = amounts.map(f64::from).sum();
    let spare = f64::from(held.value) - f64::from(least_left(source.rules(), attribute));
    let lacking = total - spare - held.remainder;
    lacking <= 0.0 || is_crumb(lacking as f32, total as f32)
}

/// Whether a caster that [`find_caster`] gave may start `activation` now.
#[inline]
pub(crate) fn may_start(
    source: EntityRef,
    rule: &AbilityRule,
    readiness: &Readiness,
    activation: &Activation,
) -> Result<(), Fault> {
    let is_sure = rule.is_ungated
        && activation.context.is_none()
        && is_roll(activation.crit_roll)
        && activation.target.map_or(!rule.needs_target, |target| source.state.contains(target));
    if !is_sure {
        return plan_and_check(source, rule, readiness, activation);
    }
    let verdict = check_activation(source, rule, readiness, &Refusal::NONE, &[]);
    debug_assert_eq!(verdict, plan_and_check(source, rule, readiness, activation));
    verdict
}

#[inline(never)]
fn plan_and_check(
    source: EntityRef,
    rule: &AbilityRule,
    readiness: &Readiness,
    activation: &Activation,
) -> Result<(), Fault> {
    with_words(rule.sampled.into(), |words| {
        let plan = plan_activation(source.state, activation, Extent::Check, words);
        check_activation(source, rule, readiness, &plan.refusal, bytemuck::cast_slice(words))
    })
}
