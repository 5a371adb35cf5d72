//! The units on the field: where they start, and which of them still stand.

use std::ops::Range;

use maniple_core::time::NEVER;
use maniple_core::{Entity, Error};
use maniple_phases::{Cancel, Spawn, World};

use super::plan::Plan;
use super::rolls::TickKey;

#[derive(Clone, Copy, Debug)]
pub(super) struct Unit {
    /// A place in [`Plan::squads`].
    pub squad: u32,
    /// In nanoseconds from the start, and `NEVER` once the unit has fallen.
    pub next_turn: u64,
}

pub(super) struct Field {
    /// By entity index. Nothing spawns after the deployment, so no slot is used twice.
    pub units: Vec<Unit>,
    /// Every unit, in the order of deployment.
    pub deployed: Vec<Entity>,
    /// The units that stand, army by army, and by handle in each.
    pub standing: Vec<Entity>,
    /// Each army's part of `standing`.
    pub armies: Vec<Range<usize>>,
}

impl Field {
    /// Requests run in handle order, and the earlier of two abilities can stop the later. So the
    /// handles are dealt in a shuffled order, in which no army's place in the file shows.
    pub(super) fn deploy(world: &mut World, plan: &Plan, seed: u64) -> Result<Self, Error> {
        let mut rolls = TickKey::new(seed, 0).shared_rolls();
        let mut units = Vec::with_capacity(plan.units);
        for (place, squad) in plan.squads.iter().enumerate() {
            units.resize(units.len() + squad.count, Unit { squad: place as u32, next_turn: 0 });
        }
        for last in (1..units.len()).rev() {
            units.swap(last, rolls.below(last + 1));
        }

        let mut deployed = Vec::with_capacity(plan.units);
        let mut members = vec![Vec::new(); plan.armies.len()];
        for (place, unit) in units.iter_mut().enumerate() {
            let squad = &plan.squads[unit.squad as usize];
            let orders = &plan.orders[squad.orders];
            // The shuffle makes this random, and the units that share a tick are neighbours in memory.
            unit.next_turn =
                (u128::from(orders.turn_nanoseconds) * place as u128 / plan.units as u128) as u64;
            let (center, size) = (orders.formation.center, orders.formation.size);
            let position =
                [0, 1, 2].map(|axis| center[axis] + size[axis] * (rolls.fraction() - 0.5));
            let spawn = (orders.attributes.iter()).fold(
                Spawn::new(squad.template).with_position(position),
                |spawn, &(attribute, value)| spawn.with_attribute(attribute, value),
            );
            let entity = world.apply(spawn)?;
            deployed.push(entity);
            members[squad.army].push(entity);
        }

        let (mut standing, mut armies) = (Vec::with_capacity(plan.units), Vec::new());
        for members in members {
            armies.push(standing.len()..standing.len() + members.len());
            standing.extend(members);
        }
        let mut field = Self { units, deployed, standing, armies };
        field.call_roll(world, plan, 0)?;
        Ok(field)
    }

    /// Strikes off the fallen, and moves on every turn that came before `now`.
    ///
    /// It reads health and listens for no kill, since an effect can drain a unit without one.
    pub(super) fn call_roll(
        &mut self,
        world: &mut World,
        plan: &Plan,
        now: u64,
    ) -> Result<(), Error> {
        let mut kept = 0;
        for army in &mut self.armies {
            let first = kept;
            for place in army.clone() {
                let entity = self.standing[place];
                let unit = &mut self.units[entity.index() as usize];
                let body = world.get(entity);
                if body.and_then(|body| body.attribute(plan.health)).is_some_and(|left| left > 0.0)
                {
                    if unit.next_turn < now {
                        let orders = plan.squads[unit.squad as usize].orders;
                        unit.next_turn += plan.orders[orders].turn_nanoseconds;
                    }
                    self.standing[kept] = entity;
                    kept += 1;
                    continue;
                }
                unit.next_turn = NEVER;
                // A corpse that is kept would go on casting.
                if body.is_some_and(|body| body.lifecycle().is_some()) {
                    world.apply(Cancel::new(entity))?;
                }
            }
            *army = first..kept;
        }
        self.standing.truncate(kept);
        Ok(())
    }
}
