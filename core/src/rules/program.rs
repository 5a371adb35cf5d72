//! What an application, a launch or an activation samples, as one list in the order of its faults.

use std::sync::Arc;

use super::MagnitudeRule;
use crate::formula::code::{Formula, Reading};
use crate::{AttributeId, ReadSet};

#[derive(Clone, Debug)]
pub enum Step {
    /// The target must have this attribute.
    Require(AttributeId),
    /// Keeps the formula's value at this index among the request's values.
    Sample(Arc<Formula>, u16),
    /// The same, but a fault leaves infinity there and refuses nothing.
    TrySample(Arc<Formula>, u16),
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub steps: Vec<Step>,
    pub reads: ReadSet,
}

impl Program {
    pub(super) fn sampling<'a>(magnitudes: impl IntoIterator<Item = &'a MagnitudeRule>) -> Self {
        let mut program = Self::default();
        program.sample(magnitudes);
        program
    }

    /// Each formula that it samples, with the index of its value.
    pub fn formulas(&self) -> impl Iterator<Item = (&Formula, u16)> {
        self.steps.iter().filter_map(|step| match step {
            Step::Sample(formula, index) | Step::TrySample(formula, index) => {
                Some((&**formula, *index))
            }
            _ => None,
        })
    }

    /// All that its formulas may read.
    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        self.formulas().flat_map(|(formula, _)| formula.readings())
    }

    pub(super) fn require(&mut self, attribute: AttributeId) {
        self.steps.push(Step::Require(attribute));
    }

    /// A constant takes no step.
    pub(super) fn sample<'a>(&mut self, magnitudes: impl IntoIterator<Item = &'a MagnitudeRule>) {
        for magnitude in magnitudes {
            if let Some(formula) = &magnitude.formula {
                self.steps.push(Step::Sample(formula.clone(), magnitude.captured_at));
                self.reads |= formula.reads;
            }
        }
    }
}
