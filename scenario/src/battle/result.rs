//! How a fight went. Nothing here depends on threads or on the clock.

use std::collections::BTreeMap;
use std::time::Duration;

use super::plan::Plan;

/// Why a fight is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Only one team is unbeaten, or one that wins on time has lasted.
    #[non_exhaustive]
    Victory {
        /// The place in [`BattleResult::armies`] of an unbeaten army of that team.
        army: usize,
    },
    /// The last armies were beaten in the same tick.
    Draw,
    /// The tick limit was reached.
    TimeOut,
}

impl Ending {
    /// The permanent name: `victory`, `draw` or `time_out`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Victory { .. } => "victory",
            Self::Draw => "draw",
            Self::TimeOut => "time_out",
        }
    }
}

/// The state of a fight.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BattleResult {
    /// The seed that it started with.
    pub seed: u64,
    /// `None` while it goes on.
    pub ending: Option<Ending>,
    /// How many ticks have run.
    pub ticks: u64,
    /// The sum of their lengths.
    pub duration: Duration,
    /// How many hits have landed, from attacks, effects and projectiles.
    pub hits: u64,
    /// The armies, in the file's order.
    pub armies: Vec<ArmyResult>,
    /// The hash of the world's state.
    pub state_hash: u64,
}

impl BattleResult {
    /// The army that won, if one did.
    pub fn winner(&self) -> Option<&ArmyResult> {
        match self.ending? {
            Ending::Victory { army } => self.armies.get(army),
            _ => None,
        }
    }
}

/// What is left of an army.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArmyResult {
    /// Its name.
    pub name: String,
    /// Whether its team won.
    pub won: bool,
    /// How many units it has in all its waves.
    pub units: usize,
    /// How many of them have not fallen.
    pub survivors: usize,
    /// The same for each of its templates, in the order in which the army first lists them.
    pub templates: Vec<TemplateResult>,
}

/// What is left of an army's units of one template.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TemplateResult {
    /// The template's name.
    pub name: String,
    /// How many units there were.
    pub units: usize,
    /// How many of them have not fallen.
    pub survivors: usize,
}

/// `by_squad` has the survivors of each of the plan's squads.
pub(super) fn count_armies(
    plan: &Plan,
    by_squad: impl IntoIterator<Item = usize>,
    ending: Option<Ending>,
) -> Vec<ArmyResult> {
    let winners = match ending {
        Some(Ending::Victory { army }) => Some(plan.armies[army].team),
        _ => None,
    };
    let mut armies: Vec<_> = (plan.armies.iter())
        .map(|army| ArmyResult {
            name: army.name.clone(),
            won: winners == Some(army.team),
            units: 0,
            survivors: 0,
            templates: Vec::new(),
        })
        .collect();
    let mut places = BTreeMap::new();
    for (squad, survivors) in plan.squads.iter().zip(by_squad) {
        let army = &mut armies[squad.army];
        let place = *places.entry((squad.army, squad.template)).or_insert_with(|| {
            let name = plan.ruleset.definitions().name(squad.template).to_owned();
            army.templates.push(TemplateResult { name, units: 0, survivors: 0 });
            army.templates.len() - 1
        });
        army.units += squad.count;
        army.survivors += survivors;
        army.templates[place].units += squad.count;
        army.templates[place].survivors += survivors;
    }
    armies
}
