//! How a fight went. Nothing here depends on threads or on the clock.

use std::collections::BTreeMap;
use std::time::Duration;

use super::measure::Measure;
use super::plan::Plan;
use super::tolls::Share;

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
    /// What the armies' `left` and `margin` are shares of.
    pub measure: Measure,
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
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ArmyResult {
    /// Its name.
    pub name: String,
    /// Whether its team won.
    pub won: bool,
    /// How many units it has in all its waves.
    pub units: usize,
    /// How many of them have come and not fallen.
    pub survivors: usize,
    /// How many of them are in waves that have not come.
    pub absent: usize,
    /// The share that is left of the cost, or else the health, of those that have come: 0 to 1.
    pub left: f64,
    /// That share of its team, less that of the enemy team with the most left: -1 to 1.
    pub margin: f64,
    /// The same for each of its templates, in the order in which the army first lists them.
    pub templates: Vec<TemplateResult>,
}

// No share is ever NaN.
impl Eq for ArmyResult {}

/// What is left of an army's units of one template.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TemplateResult {
    /// The template's name.
    pub name: String,
    /// How many units there were.
    pub units: usize,
    /// How many of them have come and not fallen.
    pub survivors: usize,
    /// How many of them are in waves that have not come.
    pub absent: usize,
    /// How many more were summoned.
    pub summoned: usize,
}

impl Plan {
    /// For each squad, the place of its template among those of its army.
    pub(crate) fn template_places(&self) -> Vec<usize> {
        let (mut places, mut counts) = (BTreeMap::new(), vec![0; self.armies.len()]);
        let squads = self.squads.iter().map(|squad| {
            *places.entry((squad.army, squad.template)).or_insert_with(|| {
                counts[squad.army] += 1;
                counts[squad.army] - 1
            })
        });
        squads.collect()
    }
}

/// `by_squad` has how many of each of the plan's squads have come, and how many survive.
pub(super) fn count_armies(
    plan: &Plan,
    by_squad: impl IntoIterator<Item = (usize, usize)>,
    shares: &[Share],
    ending: Option<Ending>,
) -> Vec<ArmyResult> {
    let winners = match ending {
        Some(Ending::Victory { army }) => Some(plan.armies[army].team),
        _ => None,
    };
    let mut armies: Vec<_> = (plan.armies.iter().zip(shares))
        .map(|(army, &Share { left, margin })| ArmyResult {
            name: army.name.clone(),
            won: winners == Some(army.team),
            units: 0,
            survivors: 0,
            absent: 0,
            left,
            margin,
            templates: Vec::new(),
        })
        .collect();
    let squads = plan.squads.iter().zip(plan.template_places());
    for ((squad, place), (arrived, survivors)) in squads.zip(by_squad) {
        let (army, absent) = (&mut armies[squad.army], squad.count.saturating_sub(arrived));
        if place == army.templates.len() {
            let name = plan.ruleset.definitions().name(squad.template).to_owned();
            army.templates.push(TemplateResult {
                name,
                units: 0,
                survivors: 0,
                absent: 0,
                summoned: 0,
            });
        }
        let kind = &mut army.templates[place];
        if squad.is_summoned {
            kind.summoned += arrived;
            continue;
        }
        (army.units, kind.units) = (army.units + squad.count, kind.units + squad.count);
        (army.survivors, kind.survivors) = (army.survivors + survivors, kind.survivors + survivors);
        (army.absent, kind.absent) = (army.absent + absent, kind.absent + absent);
    }
    armies
}
