//! The operands of a hit's stages, and the stages that need no pool and no host code.

use std::ops::Range;

use maniple_archetypes::Address;
use maniple_core::rules::{DamageRule, Rolling, StageAction, StageRule};
use maniple_core::{Fault, TagId};

use crate::read::batch::{Batch, Rolls};
use crate::read::formulas::{holding, sample};
use crate::read::lanes::{Mask, each_distinct, each_lane, has_lane, in_vectors, lanes_where};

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

/// The step of the first stage, which the others follow.
pub(super) const FIRST_STAGE_STEP: u32 = 1 << 8;

pub(crate) const ROLL_WORDS: usize = size_of::<Rolls>() / 4;
const OPERAND_WORDS: usize = size_of::<Operand>() / 4;

/// How the words of a plan lie: its rolls or its gamble, if it has
/// either, and then an operand for each of some stages.
#[derive(Clone)]
pub(crate) struct StageWords {
    roll_words: usize,
    pub stages: Range<usize>,
}

impl StageWords {
    /// For a whole hit. Its pure stages leave no operand, because the plan runs them.
    #[inline]
    pub fn of_hit(rule: &DamageRule, rolling: Rolling) -> Self {
        let roll_words = if rolling != Rolling::Never { ROLL_WORDS } else { 0 };
        Self { roll_words, stages: rule.pure_stages..rule.planned_stages }
    }

    /// For one stage that is planned at its turn.
    pub fn of_stage(index: usize) -> Self {
        Self { roll_words: ROLL_WORDS, stages: index..index + 1 }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.roll_words + (self.stages.end - self.stages.start) * OPERAND_WORDS
    }

    #[inline]
    pub fn rolls(&self, words: &[u32]) -> Rolls {
        words[..self.roll_words]
            .first_chunk::<ROLL_WORDS>()
            .map_or(Rolls::default(), |&rolls| bytemuck::cast(rolls))
    }

    /// Gives the lanes of `mask` the rolls that they have made.
    #[inline]
    pub fn keep_rolls<const LANES: usize>(
        &self,
        batch: &mut Batch<LANES>,
        mask: Mask,
        words: &mut [u32],
    ) {
        each_lane::<LANES>(mask, |lane| {
            let rolls: [u32; ROLL_WORDS] = bytemuck::cast(batch.take_rolls(lane, true));
            words[lane * self.count()..][..ROLL_WORDS].copy_from_slice(&rolls);
        });
    }

    #[inline]
    pub fn operands<'a>(&self, words: &'a [u32]) -> &'a [Operand] {
        bytemuck::cast_slice(&words[self.roll_words..self.count()])
    }
}

/// Plans the stages of `rule` from `first` to the last of `kept`, for the lanes in `mask`, into `words`. Each lane is left with the
/// damage after the pure ones.
#[inline(never)]
pub(super) fn plan_stages<const LANES: usize>(
    batch: &mut Batch<LANES>,
    rule: &DamageRule,
    first: usize,
    kept: &StageWords,
    mask: Mask,
    words: &mut [u32],
) {
    let per_lane = kept.count();
    let has_force = lanes_where::<LANES>(|lane| batch.damage[lane] > 0.0);
    let (mut by, mut pools) = ([0.0; LANES], [Address::default(); LANES]);
    for index in first..kept.stages.end {
        let stage = &rule.stages[index];
        batch.step = FIRST_STAGE_STEP + index as u32;
        let called = calling_for(batch, stage, mask & !batch.refused);
        let mut applying = holding(batch, &stage.when, called);
        if applying == 0 {
            continue;
        }
        applying = sample(batch, &stage.by, applying, &mut by);
        match stage.action {
            StageAction::Adjust(adjustment) if index < kept.stages.start => {
                applying = batch.run(
                    applying,
                    #[inline(always)]
                    |batch, lane| {
                        batch.damage[lane] = adjustment.apply(
                            batch.damage[lane],
                            by[lane],
                            has_lane(has_force, lane),
                        )?;
                        Ok(())
                    },
                );
            }
            StageAction::Absorb(pool) => {
                let found = batch.target.locate(&batch.state.storage, pool, applying, &mut pools);
                applying = batch.require(applying, found, Fault::missing_attribute(pool));
            }
            _ => {}
        }
        let Some(offset) = index.checked_sub(kept.stages.start) else { continue };
        let has_pool = stage.pool().is_some();
        each_lane::<LANES>(applying, |lane| {
            let operand = Operand {
                by: by[lane],
                applies: if has_pool { pools[lane].to_bits() + 1 } else { 1 },
            };
            let first = lane * per_lane + kept.roll_words + offset * OPERAND_WORDS;
            words[first..first + OPERAND_WORDS]
                .copy_from_slice(&bytemuck::cast::<_, [u32; OPERAND_WORDS]>(operand));
        });
    }
}

/// The lanes of `mask` whose hit's type and target's tags call for a stage.
#[inline]
fn calling_for<const LANES: usize>(
    batch: &mut Batch<LANES>,
    stage: &StageRule,
    mask: Mask,
) -> Mask {
    if stage.damage_type.is_none() && stage.against.is_none() {
        return mask;
    }
    let Batch { state, target, damage_types, .. } = batch;
    in_vectors::<LANES, _>(
        #[inline(always)]
        || {
            let mut calling = 0;
            each_distinct(
                damage_types,
                mask,
                #[inline(always)]
                |bits, lanes| {
                    // A hit with no type has the bits of no tag, so it matches nothing.
                    let damage_type = TagId::from_bits(bits);
                    if stage.damage_type.is_some_and(|query| {
                        !state.definitions.rules().tags.matches(query, damage_type)
                    }) {
                        return;
                    }
                    let Some(pairs) = &stage.against else { return calling |= lanes };
                    for &(_, bit) in pairs.iter().filter(|pair| pair.0 == damage_type) {
                        let words = target.tag_words(state, bit, lanes);
                        calling |= lanes & lanes_where::<LANES>(|lane| words[lane] & bit.mask != 0);
                    }
                },
            );
            calling
        },
    )
}
