//! What all plans have in common, and where those that are made ahead wait.

use arrayvec::ArrayVec;
use maniple_core::Fault;
use maniple_core::formula::rare;
use maniple_core::rules::{Program, Rules, Step};

use crate::host::policy::DenyIfSame;
use crate::read::formulas::evaluate;
use crate::read::lanes::{Batch, Mask, each_lane};
use crate::state::rows::locate;
use crate::state::view::View;

/// All that planning reads.
#[derive(Clone, Copy)]
pub(crate) struct PlanContext<'a> {
    pub state: &'a View,
    pub rules: &'a Rules,
    /// The policies, if all are built in. The commit asks any others.
    pub policies: &'a [DenyIfSame],
}

/// The first fault that a plan met, and at which of its steps. The commit has checks of its own
/// between those steps, so faults keep their precedence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Refusal<At>(pub Option<(At, Fault)>);

impl<At: Copy + PartialEq> Refusal<At> {
    pub const NONE: Self = Self(None);

    #[inline]
    pub fn at(step: At, fault: Fault) -> Self {
        Self(Some((step, fault)))
    }

    #[inline]
    pub fn check(&self, step: At) -> Result<(), Fault> {
        match self.0 {
            Some((own, fault)) if own == step => Err(rare(fault)),
            _ => Ok(()),
        }
    }
}

/// One kind of plan. Each has a fixed part, and as many words as its definition asks for.
pub(crate) struct PlanColumn<Plan> {
    pub entries: Vec<PlanEntry<Plan>>,
    pub words: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct PlanEntry<Plan> {
    /// `None` for a job that is left to its turn.
    pub plan: Option<Plan>,
    pub first_word: u32,
    /// Where the plans of the next kind are: an activation's effects, or an effect's hit.
    pub next: u32,
}

impl<Plan> PlanEntry<Plan> {
    pub const NO_NEXT: u32 = u32::MAX;
    pub const UNPLANNED: Self = Self { plan: None, first_word: 0, next: Self::NO_NEXT };
}

impl<Plan> Default for PlanColumn<Plan> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<Plan> PlanColumn<Plan> {
    pub const EMPTY: Self = Self { entries: Vec::new(), words: Vec::new() };

    pub fn clear(&mut self) {
        self.entries.clear();
        self.words.clear();
    }

    /// Adds `count` words of 0, and returns the index of the first.
    #[inline]
    pub fn add_words(&mut self, count: usize) -> usize {
        let first = self.words.len();
        self.words.resize(first + count, 0);
        first
    }

    /// Adds `count` entries with no plan, and returns the index of the first.
    #[inline]
    pub fn add_entries(&mut self, count: usize) -> usize {
        let first = self.entries.len();
        self.entries.resize_with(first + count, || PlanEntry::UNPLANNED);
        first
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Planned<'_, Plan>> {
        let PlanEntry { plan, first_word, next } = self.entries.get(index)?;
        Some(Planned {
            plan: plan.as_ref()?,
            words: &self.words[*first_word as usize..],
            next: *next as usize,
        })
    }
}

/// A plan that was made ahead, and may no longer hold.
pub(crate) struct Planned<'a, Plan> {
    pub plan: &'a Plan,
    /// They begin with its own.
    pub words: &'a [u32],
    pub next: usize,
}

/// Room on the stack for the words of a plan that is made at its turn.
pub(crate) struct Room {
    words: ArrayVec<u32, 256>,
    /// For a definition with hundreds of formulas.
    overflow: Vec<u32>,
}

impl Room {
    #[inline]
    pub fn new() -> Self {
        Self { words: ArrayVec::new(), overflow: Vec::new() }
    }

    /// `count` words of 0.
    #[inline]
    pub fn zeroed(&mut self, count: usize) -> &mut [u32] {
        if count > self.words.capacity() {
            self.overflow = rare(vec![0; count]);
            return &mut self.overflow;
        }
        self.words.clear();
        for _ in 0..count {
            self.words.push(0);
        }
        &mut self.words
    }

    #[inline]
    pub fn copy_of(&mut self, values: &[f32]) -> &[f32] {
        let copy = bytemuck::cast_slice_mut(self.zeroed(values.len()));
        copy.iter_mut().zip(values).for_each(|(copy, &value)| *copy = value);
        copy
    }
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
    pub fn of(&mut self, lane: usize) -> &mut [f32] {
        &mut self.values[lane * self.per_lane..][..self.per_lane]
    }

    /// Keeps a column as the value at `index` of the lanes in `mask`.
    #[inline]
    pub fn keep<const LANES: usize>(&mut self, index: u16, mask: Mask, column: &[f32; LANES]) {
        each_lane::<LANES>(mask, |lane| {
            self.values[lane * self.per_lane + usize::from(index)] = column[lane]
        });
    }
}

/// Runs `program` for the lanes in `mask`, and returns those that have no fault. A lane with no
/// target has all that is required of one.
#[inline]
pub(crate) fn run_program<const LANES: usize>(
    batch: &mut Batch<LANES>,
    program: &Program,
    mut mask: Mask,
    values: &mut Values,
) -> Mask {
    for step in &program.steps {
        match step {
            Step::Require(attribute) => {
                mask = batch.run(mask, |_, lane| {
                    lane.target.row.map_or(Ok(()), |row| locate(row, *attribute).map(drop))
                });
            }
            Step::Sample(formula, index) => {
                let column;
                (mask, column) = evaluate(batch, formula, mask);
                values.keep(*index, mask, &column);
            }
        }
    }
    mask
}
