//! What each pulse of an effect rolls again. The values that those formulas read are captured one by
//! one, so that only the dice differ from pulse to pulse.

use std::sync::Arc;

use super::{MagnitudeRule, Program, Step};
use crate::DefinitionProblem;
use crate::definition_error::Checked;
use crate::formula::code::{Formula, Instruction, Operation};

const MOST_READINGS: usize = 1024;

#[derive(Clone, Debug, Default)]
pub struct Reroll {
    /// Each reads only what the instance captured, and has the index of the value that it replaces.
    pub formulas: Vec<(Formula, u16)>,
    /// The hit's own critical roll.
    pub crit_roll: Option<Formula>,
    /// What they read. These are the last of the instance's values.
    readings: Vec<Arc<Formula>>,
    first_reading: u16,
    /// For a live effect, all that a pulse samples, in place of the above.
    pub afresh: Option<Program>,
}

impl Reroll {
    /// For a body that each pulse samples afresh.
    pub(super) fn afresh(program: Program) -> Self {
        Self { afresh: Some(program), ..Self::default() }
    }

    /// For those of a body's `magnitudes` that roll. It takes places among `captured`.
    pub(super) fn link<'a>(
        magnitudes: impl Iterator<Item = &'a MagnitudeRule>,
        crit_roll: Option<&MagnitudeRule>,
        captured: &mut u16,
    ) -> Checked<Option<Self>> {
        let mut reroll = Self { first_reading: *captured, ..Self::default() };
        for magnitude in magnitudes {
            let formula = reroll.detach(magnitude)?;
            reroll.formulas.extend(formula.zip(Some(magnitude.captured_at)));
        }
        reroll.crit_roll = crit_roll.map_or(Ok(None), |roll| reroll.detach(roll))?;
        *captured = captured.saturating_add(reroll.readings.len() as u16);
        Ok((!reroll.formulas.is_empty() || reroll.crit_roll.is_some()).then_some(reroll))
    }

    /// The formula of a magnitude that rolls, with captured values in place of what it reads.
    fn detach(&mut self, magnitude: &MagnitudeRule) -> Checked<Option<Formula>> {
        let Some(whole) = magnitude.formula.as_deref().filter(|formula| formula.reads.rolls())
        else {
            return Ok(None);
        };
        let mut formula = whole.clone();
        for instruction in &mut formula.code {
            if !matches!(instruction.operation, Operation::Read(_) | Operation::Matchup(_)) {
                continue;
            }
            let code = vec![Instruction { register: 0, ..instruction.clone() }];
            let reading = Formula { code, registers: whole.registers, reads: whole.reads };
            let known =
                self.readings.iter().position(|other| other.readings().eq(reading.readings()));
            let index = known.unwrap_or(self.readings.len());
            if index == MOST_READINGS {
                let what = "values that an effect's rolling formulas read";
                return Err(DefinitionProblem::too_many(what, MOST_READINGS).into());
            }
            self.readings.extend(known.is_none().then(|| Arc::new(reading)));
            instruction.operation =
                Operation::Captured(self.first_reading.saturating_add(index as u16));
        }
        Ok(Some(formula))
    }

    /// The steps that capture what its formulas read. A branch that is not taken may read what is missing.
    pub(super) fn steps(&self) -> impl Iterator<Item = Step> {
        (self.readings.iter().zip(self.first_reading..))
            .map(|(reading, index)| Step::TrySample(reading.clone(), index))
    }

    /// How many values those capture.
    pub fn reading_count(&self) -> usize {
        self.readings.len()
    }
}
