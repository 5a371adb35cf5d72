//! Finds an army that is beaten by the units that start dead.

use maniple_phases::{Destroy, World};

use super::losses::is_down;
use super::plan::{Plan, Squad};

/// Dice can set a start value, so a kind starts dead only if so many of it all do.
const TRIALS: usize = 32;

/// The first such army's place, and what to tell the user.
pub(super) fn find(plan: &Plan) -> Option<(usize, String)> {
    let mut world = plan.ruleset.world();
    let mut losses = vec![(0, 0); plan.armies.len()];
    let mut dead = plan.squads.iter().filter(|squad| starts_dead(&mut world, plan, squad));
    let squad = dead.find(|squad| {
        let (all, vital) = &mut losses[squad.army];
        *all += squad.count;
        *vital += if plan.orders[squad.orders].vital { squad.count } else { 0 };
        plan.armies[squad.army].is_beaten(*all, *vital)
    })?;
    let definitions = plan.ruleset.definitions();
    let (kind, health) = (definitions.name(squad.template), definitions.name(plan.health));
    let army = &plan.armies[squad.army].name;
    let reason = format!(
        "`{kind}` starts dead, so the army `{army}` is beaten before it fights; start its \
         `{health}` above 0, with no death tag"
    );
    Some((squad.army, reason))
}

/// Bounds and a template's own effects change a start value, so a world is asked.
fn starts_dead(world: &mut World, plan: &Plan, squad: &Squad) -> bool {
    let spawn = plan.spawn(squad);
    let mut trial = || {
        let Ok(unit) = world.apply(&spawn) else { return false };
        let is_dead = is_down(world, plan, unit);
        _ = world.apply(Destroy::new(unit));
        is_dead
    };
    squad.count > 0 && (0..TRIALS).all(|_| trial())
}
