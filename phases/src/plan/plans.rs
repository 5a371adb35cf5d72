//! What all plans have in common, and where those that are made ahead wait.

use maniple_archetypes::{Address, lengthen, prefetch};
use maniple_core::formula::code::Formula;
use maniple_core::formula::rare;
use maniple_core::rules::{Program, Rules, Step};
use maniple_core::{Context, Entity, Fault};

use crate::host::policy::DenyIfSame;
use crate::read::batch::{Batch, Refusal, Rolls};
use crate::read::formulas::evaluate;
use crate::read::lanes::{Mask, each_lane};
use crate::state::view::View;

/// All that planning reads.
#[derive(Clone, Copy)]
pub(crate) struct PlanContext<'a> {
    pub state: &'a View,
    pub rules: &'a Rules,
    /// The policies, if all are built in. The commit asks any others.
    pub policies: &'a [DenyIfSame],
}

/// One part of a request, worked out: an activation, an application or a hit. It also has as many
/// words as its definition asks for, apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plan<Facts> {
    pub refusal: Refusal,
    pub facts: Facts,
    pub first_word: u32,
    /// Where the plans of the next part are: an activation's effects, or an effect's hit.
    pub next: u32,
}

/// An index that no plan has.
pub(crate) const NO_PLAN: u32 = u32::MAX;

const PLANS_AHEAD: usize = 12;
const WORDS_AHEAD: usize = 48;

/// The step of a job that is left to its turn.
const UNPLANNED: u32 = Refusal::FIRST_STEP - 1;

impl<Facts> Plan<Facts> {
    #[inline]
    pub const fn new(refusal: Refusal, facts: Facts) -> Self {
        Self { refusal, facts, first_word: 0, next: NO_PLAN }
    }

    #[inline]
    pub fn is_made(&self) -> bool {
        self.refusal.step != UNPLANNED
    }
}

/// The plans of one kind.
#[derive(Default)]
pub(crate) struct PlanColumn<Facts> {
    /// Those beyond `count` are left from earlier pieces.
    plans: Vec<Plan<Facts>>,
    count: usize,
    pub words: Vec<u32>,
}

impl<Facts: Copy + Default> PlanColumn<Facts> {
    pub const EMPTY: Self = Self { plans: Vec::new(), count: 0, words: Vec::new() };

    pub fn clear(&mut self) {
        self.count = 0;
        self.words.clear();
    }

    /// Adds `count` words of 0, and returns the index of the first.
    #[inline]
    pub fn add_words(&mut self, count: usize) -> usize {
        let first = self.words.len();
        self.words.resize(first + count, 0);
        first
    }

    /// Adds `count` places with no plan, and returns the index of the first.
    #[inline]
    pub fn add_places(&mut self, count: usize) -> usize {
        let first = self.count;
        self.count += count;
        lengthen(&mut self.plans, self.count, Plan::new(Refusal::NONE, Facts::default()));
        self.plans[first..self.count].iter_mut().for_each(|plan| plan.refusal.step = UNPLANNED);
        first
    }

    #[inline]
    pub fn places(&self) -> &[Plan<Facts>] {
        &self.plans[..self.count]
    }

    #[inline]
    pub fn split_mut(&mut self) -> (&mut [Plan<Facts>], &mut [u32]) {
        (&mut self.plans, &mut self.words)
    }

    /// Another thread may have made the plans, so it starts to load later ones.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Planned<'_, Facts>> {
        if index >= self.count {
            return None;
        }
        let plan = Some(&self.plans[index]).filter(|plan| plan.is_made())?;
        let words = &self.words[plan.first_word as usize..];
        prefetch(&self.plans, index + PLANS_AHEAD);
        prefetch(words, WORDS_AHEAD);
        Some(Planned { plan, words })
    }
}

/// A plan with its words.
#[derive(Clone, Copy)]
pub(crate) struct Planned<'a, Facts> {
    pub plan: &'a Plan<Facts>,
    /// They begin with its own.
    pub words: &'a [u32],
}

/// Room for a plan that is made at its turn.
pub(crate) struct FreshPlan<Facts> {
    plan: Option<Plan<Facts>>,
    count: usize,
    few: [u32; FEW_WORDS],
    many: Vec<u32>,
}

const FEW_WORDS: usize = 32;

impl<Facts> FreshPlan<Facts> {
    /// For a plan of this many words.
    #[inline]
    pub fn new(count: usize) -> Self {
        let many = if count > FEW_WORDS { rare(vec![0; count]) } else { Vec::new() };
        Self { plan: None, count, few: [0; _], many }
    }

    #[inline]
    pub fn make(&mut self, make: impl FnOnce(&mut [u32]) -> Plan<Facts>) -> Planned<'_, Facts> {
        let words = self.few.get_mut(..self.count).unwrap_or(&mut self.many);
        Planned { plan: self.plan.insert(make(words)), words }
    }
}

/// Lends `work` this many words of 0, for a plan that is made at its turn.
#[inline(always)]
pub(crate) fn with_words<T>(count: usize, work: impl FnOnce(&mut [u32]) -> T) -> T {
    // Only a definition with hundreds of formulas takes the heap.
    let (mut few, mut many, mut most);
    work(match count {
        ..=FEW_WORDS => {
            few = [0; FEW_WORDS];
            &mut few[..count]
        }
        _ if count <= 512 => {
            many = [0; 512];
            &mut many[..count]
        }
        _ => {
            most = rare(vec![0; count]);
            &mut most
        }
    })
}

/// The words of a batch's plans, one plan after another.
pub(crate) struct Values<'a> {
    values: &'a mut [f32],
    per_lane: usize,
}

impl<'a> Values<'a> {
    #[inline]
    pub fn new(words: &'a mut [u32], per_lane: usize) -> Self {
        Self { values: bytemuck::cast_slice_mut(words), per_lane }
    }

    #[inline]
    pub fn of(&self, lane: usize) -> &[f32] {
        &self.values[lane * self.per_lane..][..self.per_lane]
    }

    #[inline]
    pub fn of_mut(&mut self, lane: usize) -> &mut [f32] {
        &mut self.values[lane * self.per_lane..][..self.per_lane]
    }

    /// Keeps a column as the value at `index` of the lanes in `mask`.
    #[inline]
    pub fn keep<const LANES: usize>(&mut self, index: usize, mask: Mask, column: &[f32; LANES]) {
        each_lane::<LANES>(mask, |lane| self.values[lane * self.per_lane + index] = column[lane]);
    }
}

/// Runs `program` for the lanes in `mask`, and returns those that have no fault. A lane whose
/// target does not exist has all that is required of one.
#[inline]
pub(crate) fn run_program<const LANES: usize>(
    batch: &mut Batch<LANES>,
    program: &Program,
    mut mask: Mask,
    values: &mut Values,
) -> Mask {
    for step in &program.steps {
        match *step {
            Step::Require(attribute) => {
                let found = batch.target.locate(
                    &batch.state.storage,
                    attribute,
                    mask,
                    &mut [Address::default(); LANES],
                );
                mask = batch.require(
                    mask,
                    found | !batch.target.present,
                    Fault::missing_attribute(attribute),
                );
            }
            Step::Sample(ref formula, index) => {
                let mut column = [0.0; LANES];
                mask = evaluate(batch, formula, mask, &mut column);
                values.keep(index.into(), mask, &column);
            }
            Step::TrySample(ref formula, index) => try_sample(batch, formula, mask, index, values),
        }
    }
    mask
}

#[inline(never)]
fn try_sample<const LANES: usize>(
    batch: &mut Batch<LANES>,
    formula: &Formula,
    mask: Mask,
    index: u16,
    values: &mut Values,
) {
    let mut column = [0.0; LANES];
    let failed = mask & !evaluate(batch, formula, mask, &mut column);
    batch.pardon(failed);
    each_lane::<LANES>(failed, |lane| column[lane] = f32::INFINITY);
    values.keep(index.into(), mask, &column);
}

/// Runs `program` between two parties that need not exist, into `words`.
pub(crate) fn sample_program(
    state: &View,
    program: &Program,
    (source, target): (Option<Entity>, Option<Entity>),
    context: Option<&Context>,
    words: &mut [u32],
) -> (Result<(), Fault>, Rolls) {
    let (mut batch, count) = (Batch::new(state), words.len());
    batch.hold(source, target, context, program.reads);
    run_program(&mut batch, program, 1, &mut Values::new(words, count));
    (batch.refusals[0].any(), batch.take_rolls(0, program.reads.rolls()))
}
