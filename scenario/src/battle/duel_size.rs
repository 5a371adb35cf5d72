//! Who fights a duel, and in what numbers.

use maniple_core::{DefinitionError, TemplateId};

use super::cost::{NO_COST, affordable};
use super::plan::{Plan, Squad};

/// How many units each side of a duel has.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum DuelSize {
    /// So many, and at least one.
    Count(u32),
    /// As many as this buys, at the battle's `cost`.
    Budget(f64),
}

impl From<u32> for DuelSize {
    fn from(count: u32) -> Self {
        Self::Count(count)
    }
}

/// Why a duel cannot be set up.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DuelError {
    /// A name is no template's.
    #[error("{}", .0.problem())]
    Unknown(#[from] DefinitionError),
    /// No army lists this template.
    #[error("`{0}` is in no army")]
    InNoArmy(String),
    /// There is a budget, and the battle names no cost.
    #[error("{NO_COST}")]
    NoCost,
    /// This kind costs nothing, so no budget limits it.
    #[error("`{0}` costs nothing, so a budget cannot size its side")]
    Free(String),
    /// The budget buys no unit of this kind, which has this cost.
    #[error("`{0}` costs {1}, which is more than the budget")]
    Unaffordable(String, f64),
}

impl Plan {
    /// For each of two templates, the place of the first squad that has it, and its count in a duel.
    pub(super) fn duellists(
        &self,
        names: [&str; 2],
        size: DuelSize,
    ) -> Result<[(usize, usize); 2], DuelError> {
        let [first, second] = names.map(|name| self.ruleset.definitions().id(name));
        let side = |name: &str, template: TemplateId| {
            let squad = self
                .squads
                .iter()
                .position(|squad| !squad.is_summoned && squad.template == template);
            let squad = squad.ok_or_else(|| DuelError::InNoArmy(name.to_owned()))?;
            self.side_count(&self.squads[squad], size).map(|count| (squad, count))
        };
        let (first, second) = (first?, second?);
        Ok([side(names[0], first)?, side(names[1], second)?])
    }

    /// How many units of `kind` a side of this size has.
    pub(crate) fn side_count(&self, kind: &Squad, size: DuelSize) -> Result<usize, DuelError> {
        let budget = match size {
            DuelSize::Count(count) => return Ok(count.max(1) as usize),
            DuelSize::Budget(budget) => budget,
        };
        let name = self.ruleset.definitions().name(kind.template).to_owned();
        match kind.cost.ok_or(DuelError::NoCost)? {
            0.0 => Err(DuelError::Free(name)),
            cost => match affordable(budget, cost) {
                0 => Err(DuelError::Unaffordable(name, cost)),
                count => Ok(count.min(u32::MAX.into()) as usize),
            },
        }
    }
}
