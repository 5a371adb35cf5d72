//! What a fight has cost each army: who came, who fell, and the share that is left.

use maniple_core::Entity;
use maniple_phases::View;

use super::plan::{Plan, Squad};

/// The comings and falls of one squad.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Toll {
    pub arrived: usize,
    /// The health that those came with.
    health: f64,
    /// A unit that is revived can fall again.
    pub falls: u64,
    /// The sum of the ticks of those falls.
    pub fall_ticks: u64,
}

impl Toll {
    pub(super) fn arrive(&mut self, view: &View, plan: &Plan, unit: Entity) {
        self.arrived += 1;
        self.health += health(view, plan, unit);
    }

    pub(super) fn fall(&mut self, tick: u64) {
        self.falls += 1;
        self.fall_ticks += tick;
    }
}

pub(super) fn health(view: &View, plan: &Plan, unit: Entity) -> f64 {
    view.attribute(unit, plan.health).map_or(0.0, |health| health.max(0.0).into())
}

/// How much of an army is left.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Share {
    /// Within 0 to 1.
    pub left: f64,
    /// Its team's share, less that of the enemy team which has the most left.
    pub margin: f64,
}

/// The shares by army. `standing` has the squad and the health of each survivor.
pub(super) fn shares(
    plan: &Plan,
    tolls: &[Toll],
    standing: impl Iterator<Item = (usize, f64)>,
) -> Vec<Share> {
    let (by_cost, armies) = (plan.measures_cost(), plan.armies.len());
    let cost = |squad: usize| plan.squads[squad].cost.unwrap_or(0.0);
    // What is left and what came, by army and then by team.
    let mut sums = vec![[0.0; 2]; 2 * armies];
    let mut add = |squad: usize, part: usize, weight: f64| {
        let Squad { army, is_summoned, .. } = plan.squads[squad];
        let weight = if is_summoned { 0.0 } else { weight };
        sums[army][part] += weight;
        sums[armies + plan.armies[army].team][part] += weight;
    };
    standing.for_each(|(squad, health)| add(squad, 0, if by_cost { cost(squad) } else { health }));
    for (squad, toll) in tolls.iter().enumerate() {
        add(squad, 1, if by_cost { cost(squad) * toll.arrived as f64 } else { toll.health });
    }
    let share = |&[left, came]: &[f64; 2]| if came > 0.0 { (left / came).min(1.0) } else { 0.0 };
    let (own, teams) = sums.split_at(armies);
    let shares = own.iter().zip(&plan.armies).map(|(own, army)| {
        let enemies = teams.iter().enumerate().filter(|&(team, _)| team != army.team);
        let best = enemies.map(|(_, sums)| share(sums)).fold(0.0, f64::max);
        Share { left: share(own), margin: share(&teams[army.team]) - best }
    });
    shares.collect()
}
