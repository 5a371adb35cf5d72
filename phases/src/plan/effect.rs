//! The plan of an application: its gates, its `when`, and all that it samples and captures.

use std::sync::Arc;

use maniple_archetypes::Row;
use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::damage::{Inputs, SourceValues, is_roll};
use maniple_core::formula::finite;
use maniple_core::rules::{DamageRule, EffectRule, HitRule, Program, Rolling, Rules, Step};
use maniple_core::{AbilityId, Around, Context, DamageId, Entity, Fault, ReadSet};

use super::plans::{Plan, PlanContext, Values, run_program};
use super::source::SourceColumns;
use crate::read::batch::{Batch, Refusal, Rolls};
use crate::read::formulas::holding;
use crate::read::lanes::{Mask, each_lane, has_lane, lanes_where};
use crate::state::captures::{Aura, CapturedHitRef};
use crate::state::view::View;

/// How an effect comes to its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delivery {
    /// From a request or an activation, whose parties must exist.
    Request,
    FollowUp,
    /// From a projectile. Its area lands even if its hit is refused.
    Strike,
    /// Nothing but its area, its spawn or its zone lands, so its target need not exist.
    Burst,
}

/// What a request or an activation hands to the effects and projectiles that it leads to.
#[derive(Clone, Copy)]
pub(crate) struct Application<'a> {
    pub source: Option<Entity>,
    pub crit_roll: f32,
    pub context: Option<&'a Arc<Context>>,
    pub ability: Option<AbilityId>,
    pub delivery: Delivery,
}

impl<'a> Application<'a> {
    /// The one that an instance from `source` has kept.
    #[inline]
    pub fn kept(
        source: Option<Entity>,
        &Aura { crit_roll, ability, ref context, .. }: &'a Aura,
    ) -> Self {
        Self { source, crit_roll, context: context.as_ref(), ability, delivery: Delivery::FollowUp }
    }

    #[inline(always)]
    pub fn set<const LANES: usize>(
        &self,
        batch: &mut Batch<'a, LANES>,
        lane: usize,
        target: Option<Entity>,
    ) {
        batch.set(lane, self.source, target, self.context.map(|context| &**context));
        batch.crit_rolls[lane] = self.crit_roll;
        batch.outlives_parties = self.delivery != Delivery::Request;
    }

    #[inline]
    pub fn context(&self) -> Option<&'a Context> {
        self.context.map(|context| &**context)
    }

    /// Makes `batch` one of this alone, for a plan with these `reads`.
    #[inline(always)]
    pub fn hold(&self, batch: &mut Batch<'a, 1>, target: Option<Entity>, reads: ReadSet) {
        batch.hold(self.source, target, self.context.map(|context| &**context), reads);
        (batch.crit_rolls, batch.outlives_parties) =
            ([self.crit_roll], self.delivery != Delivery::Request);
    }
}

/// Refuses a stale target, then a stale source, then bad numbers.
#[inline(always)]
pub(crate) fn check_requests<const LANES: usize>(batch: &mut Batch<LANES>, mut mask: Mask) -> Mask {
    if !batch.outlives_parties {
        mask = batch.require(mask, batch.target.present | !batch.target.named, Fault::StaleTarget);
        mask = batch.require(mask, batch.source.present | !batch.source.named, Fault::StaleSource);
    }
    mask = batch.check_contexts(mask);
    let doubtful = lanes_where::<LANES>(|lane| !is_roll(batch.crit_rolls[lane]));
    batch.run_on(mask, doubtful, |batch, lane| {
        finite(batch.crit_rolls[lane]).and(Err(Fault::OutOfRange))
    })
}

/// The hit of an effect or a projectile, with the damage definition that is now current.
#[derive(Clone, Copy)]
pub(crate) struct LinkedHit<'a> {
    pub authored: &'a HitRule,
    pub definition: DamageId,
    pub rule: &'a DamageRule,
}

impl LinkedHit<'_> {
    /// How it rolls as it lands, if its application was given this roll.
    #[inline]
    pub fn rolling(&self, crit_roll: f32) -> Rolling {
        self.rule.rolling(if self.authored.crit_roll.is_some() { 1.0 } else { crit_roll })
    }
}

/// How the words of an application or a launch lie: its magnitudes and then, for a hit, the critical
/// roll, the source's three values and those that it carries.
#[derive(Clone, Copy)]
pub(crate) struct Payload<'a> {
    magnitudes: usize,
    has_hit: bool,
    /// `None` also if its damage definition is unloaded.
    pub hit: Option<LinkedHit<'a>>,
}

const HIT_WORDS: usize = 4;

impl<'a> Payload<'a> {
    #[inline(always)]
    pub fn new(rules: &'a Rules, magnitudes: u16, hit: &'a Option<HitRule>) -> Self {
        let link = |authored: &'a HitRule| {
            let definition = rules.resolve(authored.definition).ok()?;
            Some(LinkedHit { authored, definition, rule: rules.of(definition) })
        };
        Self {
            magnitudes: magnitudes.into(),
            has_hit: hit.is_some(),
            hit: hit.as_ref().and_then(link),
        }
    }

    #[inline(always)]
    pub fn of_effect(rules: &'a Rules, rule: &'a EffectRule) -> Self {
        Self::new(rules, rule.captured, &rule.damage)
    }

    #[inline]
    pub fn words(&self) -> usize {
        self.magnitudes
            + usize::from(self.has_hit) * HIT_WORDS
            + self.hit.map_or(0, |hit| hit.rule.carry.len())
    }

    /// Captures the source of each lane in `mask`, whose hit has been sampled.
    #[inline(always)]
    pub fn capture<const LANES: usize>(
        &self,
        batch: &mut Batch<LANES>,
        mut mask: Mask,
        source: &mut SourceColumns<LANES>,
        values: &mut Values,
    ) -> Mask {
        let Some(LinkedHit { authored, rule, .. }) = self.hit else {
            return if self.has_hit {
                batch.require(mask, 0, Fault::DefinitionChanged)
            } else {
                mask
            };
        };
        mask = source.capture(batch, rule, mask);
        each_lane::<LANES>(
            mask,
            #[inline(always)]
            |lane| {
                let (values, SourceValues { power, crit_chance, crit_multiplier }) =
                    (values.of_mut(lane), source.of(lane));
                let sampled = authored
                    .crit_roll
                    .as_ref()
                    .map(|roll| Bounds::FRACTION.clamp(roll.value(values)));
                let numbers = [
                    sampled.unwrap_or(batch.crit_rolls[lane]),
                    power,
                    crit_chance,
                    crit_multiplier,
                ];
                values[self.magnitudes..][..HIT_WORDS].copy_from_slice(&numbers);
            },
        );
        for (index, column) in batch.carried.iter().enumerate().take(rule.carry.len()) {
            values.keep(self.magnitudes + HIT_WORDS + index, mask, column);
        }
        mask
    }

    /// The inputs of the hit of a lane that has been captured.
    #[inline(always)]
    pub fn inputs(&self, authored: &HitRule, values: &[f32]) -> Inputs {
        authored.inputs(&values[..self.magnitudes], values[self.magnitudes])
    }

    /// The magnitudes and the hit in the words of a plan that has no fault.
    #[inline(always)]
    pub fn unpack<'w>(
        &self,
        words: &'w [u32],
        application: &Application<'w>,
    ) -> (&'w [f32], Option<CapturedHitRef<'w>>) {
        let (magnitudes, numbers) =
            bytemuck::cast_slice::<_, f32>(&words[..self.words()]).split_at(self.magnitudes);
        let Application { source, ability, context, .. } = *application;
        let Some(LinkedHit { definition, .. }) = self.hit else { return (magnitudes, None) };
        (magnitudes, Some(CapturedHitRef::new(definition, source, numbers, ability, context)))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct EffectFacts {
    /// Whether it has no fault, and its `when` holds.
    pub applies: bool,
    pub rolls: Rolls,
}

impl Plan<EffectFacts> {
    /// That of an application which goes ahead, and has no roll and no word.
    pub const SURE: Self =
        Self::new(Refusal::NONE, EffectFacts { applies: true, rolls: Rolls::NONE });
}

/// What the plan of an application reads.
#[inline]
pub(crate) fn effect_reads(rules: &Rules, rule: &EffectRule) -> ReadSet {
    let captured =
        Payload::of_effect(rules, rule).hit.map_or(ReadSet::NONE, |hit| hit.rule.capture_reads);
    rule.reads | captured | ReadSet::INSTANCES.only_if(can_be_immune(rules, rule))
}

#[inline]
fn can_be_immune(rules: &Rules, rule: &EffectRule) -> bool {
    rules.has_immunities && !rule.persistence.classes.is_empty()
}

/// Plans an effect for the lanes in `mask`, which have passed [`check_requests`], and returns those
/// that it applies to. A lane with no target, for an actor that has no entity, passes every gate.
#[inline(always)]
pub(crate) fn plan_effects<const LANES: usize>(
    batch: &mut Batch<LANES>,
    rules: &Rules,
    rule: &EffectRule,
    mut mask: Mask,
    source: &mut SourceColumns<LANES>,
    words: &mut [u32],
) -> Mask {
    let payload = Payload::of_effect(rules, rule);
    let mut values = Values::new(words, payload.words());
    mask = batch.pass_gate(Around::Target, &rule.gate, mask);
    if can_be_immune(rules, rule) {
        mask = batch.run_on(mask, batch.target.present, |batch, lane| {
            batch.target.unit(batch.state, lane).pass_immunities(rule)
        });
    }
    mask = holding(batch, &rule.when, mask);
    mask = run_program(batch, &rule.program, mask, &mut values);
    payload.capture(batch, mask, source, &mut values)
}

/// The plan of one of the lanes that were planned, of which these are `applying`.
#[inline(always)]
pub(crate) fn effect_plan<const LANES: usize>(
    batch: &mut Batch<LANES>,
    rule: &EffectRule,
    applying: Mask,
    lane: usize,
) -> Plan<EffectFacts> {
    Plan::new(
        batch.refusals[lane],
        EffectFacts {
            applies: has_lane(applying, lane),
            rolls: batch.take_rolls(lane, rule.reads.rolls()),
        },
    )
}

/// A quick test that, if it holds, proves that the plan of an application is [`Plan::SURE`].
#[inline]
pub(crate) fn is_sure(
    PlanContext { state, rules, .. }: PlanContext,
    rule: &EffectRule,
    target: Entity,
    application: &Application,
) -> bool {
    let has_all = |row: Row| {
        rule.program.steps.iter().all(
            |step| matches!(*step, Step::Require(attribute) if row.stride(attribute).is_some()),
        )
    };
    rule.is_constant
        && !can_be_immune(rules, rule)
        && application.context.is_none()
        && is_roll(application.crit_roll)
        && application.source.is_none_or(|source| state.contains(source))
        && state.storage.row(target).is_some_and(has_all)
}

/// Plans one application. `words` are as many as its [`Payload`] takes.
#[inline(never)]
pub(crate) fn plan_effect(
    context: PlanContext,
    rule: &EffectRule,
    target: Option<Entity>,
    application: &Application,
    words: &mut [u32],
) -> Plan<EffectFacts> {
    let mut batch = Batch::new(context.state);
    application.hold(&mut batch, target, rule.reads);
    let checked = check_requests(&mut batch, 1);
    let applying =
        plan_effects(&mut batch, context.rules, rule, checked, &mut SourceColumns::new(), words);
    effect_plan(&mut batch, rule, applying, 0)
}

/// What [`check_requests`] says of one application.
pub(crate) fn check_request(
    state: &View,
    target: Option<Entity>,
    application: &Application,
) -> Result<(), Fault> {
    let mut batch = Batch::new(state);
    application.hold(&mut batch, target, ReadSet::NONE);
    check_requests(&mut batch, 1);
    batch.refusals[0].any()
}

/// Plans an application to the ground, which has passed [`check_request`] and has only the steps of this `program`.
pub(crate) fn plan_on_ground(
    state: &View,
    rule: &EffectRule,
    program: &Program,
    application: &Application,
    words: &mut [u32],
) -> Plan<EffectFacts> {
    let mut batch = Batch::new(state);
    application.hold(&mut batch, None, rule.reads);
    let mask = holding(&mut batch, &rule.when, 1);
    let applying =
        run_program(&mut batch, program, mask, &mut Values::new(words, rule.captured.into()));
    effect_plan(&mut batch, rule, applying, 0)
}
