//! What units are like as they start. Bounds and a template's own effects change a start value, so a
//! world is asked.

use maniple_core::Fault;
use maniple_phases::{Destroy, EntityRef, World};

use super::losses::is_down;
use super::plan::{Plan, Squad};
use super::value::Value;
use crate::caps::CapWatch;

/// Dice can set a start value, so a kind starts dead only if so many of it all do.
const TRIALS: usize = 32;

/// The place of the first army that is beaten by the units that start dead, and what to tell the user.
pub(super) fn dead_army(plan: &Plan) -> Option<(usize, String)> {
    let mut world = plan.ruleset.world();
    let mut losses = vec![(0, 0); plan.armies.len()];
    let mut dead = plan.squads.iter().filter(|squad| starts_dead(&mut world, plan, squad));
    let squad = dead.find(|squad| {
        let (all, vital) = &mut losses[squad.army];
        *all += squad.count;
        *vital += if plan.orders[squad.orders].vital { squad.count } else { 0 };
        plan.armies[squad.army].is_beaten(*all, *vital, 0)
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

fn starts_dead(world: &mut World, plan: &Plan, squad: &Squad) -> bool {
    let is_dead = |unit: EntityRef| is_down(unit.view(), plan, unit.entity());
    squad.count > 0 && (0..TRIALS).all(|_| with_one(world, plan, squad, is_dead) == Some(true))
}

/// Gives each squad its rank. The error is the first squad whose orders cannot be followed, and why.
pub(super) fn try_orders(plan: &mut Plan) -> Result<(), (usize, String)> {
    let (mut world, caps) = (plan.ruleset.world(), CapWatch::default());
    for place in 0..plan.squads.len() {
        let squad = &plan.squads[place];
        let orders = &plan.orders[squad.orders];
        // Most of a summon's values come from the effect that spawns it.
        if squad.is_summoned
            || orders.values().all(|(_, value)| matches!(value, Value::Constant(_)))
        {
            continue;
        }
        let rank = with_one(&mut world, plan, squad, |unit| {
            plan.turn_of(orders, unit, &caps);
            if orders.sight.of(unit, &caps) <= 0.0 {
                let name = plan.ruleset.definitions().name(squad.template);
                caps.note(Fault::OutOfRange, &format!("the `sight` of `{name}` must be above 0"));
            }
            orders.rank.as_ref().map_or(0.0, |rank| rank.of(unit, &caps))
        });
        caps.check().map_err(|error| match (error.fault(), error.subject()) {
            // That fault's own message adds nothing to a value's range.
            (Fault::OutOfRange, Some(reason)) => (place, reason.to_owned()),
            _ => (place, error.to_string()),
        })?;
        plan.squads[place].rank = rank.unwrap_or(0.0);
    }
    Ok(())
}

/// What `read` gives for a new unit of `squad`, unless none can be spawned.
fn with_one<T>(
    world: &mut World,
    plan: &Plan,
    squad: &Squad,
    read: impl Fn(EntityRef) -> T,
) -> Option<T> {
    let unit = world.apply(plan.spawn(squad)).ok()?;
    let result = world.get(unit).map(read);
    _ = world.apply(Destroy::new(unit));
    result
}
