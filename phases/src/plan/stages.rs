//! The operands of a hit's stages, and the stages that need no pool and no host code.

use std::ops::Range;

use maniple_archetypes::Address;
use maniple_core::rules::{DamageRule, StageAction, StageRule};
use maniple_core::{Around, TagBit, TagId};

use super::hit::{HitPlan, HitStep, assess_hit};
use super::plans::{PlanContext, Refusal};
use crate::read::formulas::{sample, test};
use crate::read::hit::Hit;
use crate::read::lanes::{Batch, Lane, Mask, Participant, Rolls, each_lane};
use crate::requests::damage::CapturedSource;
use crate::state::rows::locate;
use crate::state::view::View;

/// What one stage is to do.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Operand {
    pub by: f32,
    /// 0 if the stage is not for this hit, and otherwise one more than its pool's address.
    applies: u32,
}

impl Operand {
    #[inline]
    pub fn applies(self) -> bool {
        self.applies != 0
    }

    #[inline]
    pub fn pool(self) -> Address {
        Address::from_bits(self.applies - 1)
    }
}

const ROLL_WORDS: usize = size_of::<Rolls>() / 4;
const OPERAND_WORDS: usize = size_of::<Operand>() / 4;

/// The words of a plan for this many stages: its rolls, and then an operand for each.
#[inline]
pub(crate) fn stage_words(stages: usize) -> usize {
    if stages == 0 { 0 } else { ROLL_WORDS + stages * OPERAND_WORDS }
}

#[inline]
pub(crate) fn split_stage_words(words: &[u32]) -> (Rolls, &[Operand]) {
    match words.split_first_chunk::<ROLL_WORDS>() {
        Some((rolls, operands)) => (bytemuck::cast(*rolls), bytemuck::cast_slice(operands)),
        None => (Rolls::default(), &[]),
    }
}

/// Gives a lane what stages read of `hit`, which has come to `damage`.
#[inline]
pub(crate) fn enter_stages(lane: &mut Lane, hit: &Hit, damage: f32) {
    (lane.damage, lane.penetration, lane.damage_type) =
        (damage, hit.inputs.penetration, hit.damage_type);
    if let Some((_, carried)) = hit.captured.filter(|_| !hit.rule.carry.is_empty()) {
        lane.carried = std::array::from_fn(|index| {
            carried.get(index).copied().unwrap_or(CapturedSource::NOT_CARRIED)
        });
    }
}

/// Plans these `stages` of `rule` for the lanes in `mask`, into `words`. Each lane is left with the
/// damage after the pure ones. `refuse` is told of each lane that fails, and at which stage.
#[inline]
pub(crate) fn plan_stages<'a, const LANES: usize>(
    batch: &mut Batch<'a, '_, LANES>,
    rule: &'a DamageRule,
    stages: Range<usize>,
    mask: Mask,
    words: &mut [u32],
    mut refuse: impl FnMut(usize, Refusal<HitStep>),
) {
    let (per_lane, state, mut sound) = (stage_words(stages.len()), batch.state, mask);
    let mut has_force: Mask = 0;
    each_lane::<LANES>(mask, |lane| {
        has_force |= Mask::from(batch.lanes[lane].damage > 0.0) << lane
    });
    batch.carry = &rule.carry;
    for (offset, index) in stages.enumerate() {
        let stage = &rule.stages[index];
        let mut called = sound;
        if stage.damage_type.is_some() || stage.against.is_some() {
            each_lane::<LANES>(sound, |lane| {
                called ^= Mask::from(!is_for(state, stage, &batch.lanes[lane])) << lane
            });
        }
        if called == 0 {
            continue;
        }
        let (tested, holds) = test(batch, &stage.when, called);
        let (sampled, by) = sample(batch, &stage.by, holds);
        let passed = batch.run(sampled, |number, lane| {
            let mut pool = 0;
            match stage.action {
                StageAction::Adjust(adjustment) if index < rule.pure_stages => {
                    lane.damage =
                        adjustment.apply(lane.damage, by[number], has_force >> number & 1 != 0)?;
                }
                StageAction::Absorb(attribute) => {
                    pool = locate(lane.party(Around::Target)?.1, attribute)?.to_bits()
                }
                _ => {}
            }
            let first = number * per_lane + ROLL_WORDS + offset * OPERAND_WORDS;
            let operand = Operand { by: by[number], applies: pool + 1 };
            words[first..first + OPERAND_WORDS]
                .copy_from_slice(&bytemuck::cast::<_, [u32; OPERAND_WORDS]>(operand));
            Ok(())
        });
        let failed = called & !tested | holds & !passed;
        each_lane::<LANES>(failed, |lane| {
            let fault = batch.lanes[lane].fault.expect("a lane that fails keeps its fault");
            refuse(lane, Refusal::at(HitStep::Stage(index as u16), fault));
        });
        sound &= !failed;
    }
    batch.carry = &[];
    if rule.reads.rolls() && per_lane > 0 {
        each_lane::<LANES>(mask, |lane| {
            let rolls: [u32; ROLL_WORDS] = bytemuck::cast(batch.lanes[lane].take_rolls());
            words[lane * per_lane..][..ROLL_WORDS].copy_from_slice(&rolls);
        });
    }
}

/// Whether the hit's type and the target's tags call for a stage.
#[inline]
fn is_for(state: &View, stage: &StageRule, lane: &Lane) -> bool {
    let (Some(damage_type), Some(target)) = (lane.damage_type, lane.target.unit(state)) else {
        return false;
    };
    let is_against = |pairs: &Vec<(TagId, TagBit)>| {
        pairs.iter().any(|&(own, bit)| own == damage_type && target.has_bit(bit))
    };
    stage.damage_type.is_none_or(|query| target.rules().tags.matches(query, damage_type))
        && stage.against.as_ref().is_none_or(is_against)
}

/// Plans these `stages` of one hit, which has come to `damage`. Returns what the pure ones leave.
#[inline(never)]
pub(crate) fn plan_stages_of_one(
    state: &View,
    hit: &Hit,
    stages: Range<usize>,
    damage: f32,
    words: &mut [u32],
) -> (f32, Refusal<HitStep>) {
    let (mut lane, mut refusal) = (hit_lane(state, hit), Refusal::NONE);
    enter_stages(&mut lane, hit, damage);
    let mut batch = Batch::single(state, &mut lane, hit.rule.reads);
    plan_stages(&mut batch, hit.rule, stages, 1, words, |_, own| refusal = own);
    (lane.damage, refusal)
}

#[inline]
pub(crate) fn hit_lane<'a>(state: &'a View, hit: &Hit<'a>) -> Lane<'a> {
    let source = Participant::find(state, hit.source.filter(|_| hit.rule.stages_need_source));
    Lane::new(
        source,
        Participant::find(state, Some(hit.target)),
        hit.context.map(|context| &**context),
    )
}

/// Plans the whole of one hit. `words` are as many as its planned stages take.
#[inline]
pub(crate) fn plan_hit(context: PlanContext, hit: &Hit, words: &mut [u32]) -> HitPlan {
    let mut plan = find_and_assess(context, hit);
    if !hit.rule.stages.is_empty() && plan.refusal.0.is_none() {
        let (stages, damage) = (0..hit.rule.planned_stages, plan.assessment.pre_mitigation);
        (plan.assessment.final_damage, plan.refusal) =
            plan_stages_of_one(context.state, hit, stages, damage, words);
    }
    plan
}

#[inline(always)]
pub(crate) fn find_and_assess(context: PlanContext, hit: &Hit) -> HitPlan {
    let storage = &context.state.storage;
    let source =
        hit.source.filter(|_| hit.captured.is_none()).and_then(|source| storage.row(source));
    assess_hit(context, hit, source, storage.row(hit.target))
}
