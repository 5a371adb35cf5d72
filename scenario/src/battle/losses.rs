//! Strikes off the units that have fallen, and the armies that are beaten.
//!
//! A unit falls by its health and not by a kill, since an effect can drain it without one. The world
//! lists the entities whose health may have run out, so only those are read.

use maniple_core::{Entity, Error};
use maniple_phases::{Cancel, View, World};

use super::field::{ArmyState, Field};
use super::plan::Plan;
use super::register::Record;
use super::suspects::Seat;

fn seat(armies: &[ArmyState], plan: &Plan, (number, record): (u32, &Record)) -> Seat {
    Seat::new(armies[plan.squads[record.squad as usize].army].rank, number)
}

fn has_health(view: &View, plan: &Plan, entity: Entity) -> bool {
    view.get(entity).and_then(|body| body.attribute(plan.health)).is_some_and(|left| left > 0.0)
}

impl Field {
    pub(super) fn count_losses(&mut self, world: &mut World, plan: &Plan) -> Result<(), Error> {
        if world.depleted().is_none() {
            world.watch_depletion(plan.health);
            self.suspect_from(world, plan, 0);
        } else {
            self.take_depleted(world, plan);
        }
        // The count goes on after a listener has failed, so that the field stays whole.
        let mut result = Ok(());
        if !self.suspects.is_empty() {
            let mut kept = 0;
            for rank in 0..self.by_team.len() {
                kept = self.count_army(world, plan, rank, kept, &mut result);
            }
            self.standing.truncate(kept);
            self.mark_teams(plan);
            self.suspects.rewind();
        }
        debug_assert!(
            !self.is_up_to_date(world)
                || self.standing.iter().all(|&unit| has_health(world, plan, unit)),
            "the world lists every unit whose health runs out"
        );
        result
    }

    /// Whether every unit that stands is known to live.
    pub(super) fn is_up_to_date(&self, world: &World) -> bool {
        self.suspects.is_empty() && world.depleted().is_some_and(<[_]>::is_empty)
    }

    /// Has the next count look at the units without health whose number is at least `first`.
    pub(super) fn suspect_from(&mut self, view: &View, plan: &Plan, first: usize) {
        let units = (first as u32..).zip(&self.register.records[first..]);
        let drained =
            units.filter(|(_, unit)| !unit.is_out && !has_health(view, plan, unit.entity));
        self.suspects.add(drained.map(|unit| seat(&self.armies, plan, unit)));
    }

    fn take_depleted(&mut self, world: &mut World, plan: &Plan) {
        let Some(depleted) = world.depleted() else { return self.suspect_from(world, plan, 0) };
        depleted.iter().for_each(|entity| self.register.prefetch(entity.index()));
        let units = depleted.iter().filter_map(|&entity| self.register.find(entity));
        let fighting = units.filter(|(_, unit)| !unit.is_out);
        self.suspects.add(fighting.map(|unit| seat(&self.armies, plan, unit)));
        world.clear_depleted();
    }

    /// Counts the army at `rank`, moves those of it that still stand to `first`, and returns their end.
    fn count_army(
        &mut self,
        world: &mut World,
        plan: &Plan,
        rank: usize,
        first: usize,
        result: &mut Result<(), Error>,
    ) -> usize {
        let place = self.by_team[rank];
        let (mut rest, mut kept) = (self.armies[place].own.clone(), first);
        while let Some(number) = self.suspects.next_of(rank) {
            let record = self.register.records[number as usize];
            if record.is_out || has_health(world, plan, record.entity) {
                continue;
            }
            let before = self.standing[rest.clone()].iter().position(|&unit| unit == record.entity);
            let before = before.expect("a unit in the fight stands in the order of its number");
            self.standing.copy_within(rest.start..rest.start + before, kept);
            (rest.start, kept) = (rest.start + before + 1, kept + before);

            let (army, squad) = (&mut self.armies[place], record.squad as usize);
            army.losses += 1;
            army.vital_losses += usize::from(plan.orders[plan.squads[squad].orders].vital);
            self.fallen[squad] += 1;
            self.retire(world, plan, record.entity, result);
        }
        if rest.start != kept {
            self.standing.copy_within(rest.clone(), kept);
        }
        kept += rest.len();

        let (army, rules) = (&self.armies[place], &plan.armies[place]);
        let leaderless = rules.vital_units > 0 && army.vital_losses == rules.vital_units;
        if army.withdrawn.is_none() && (leaderless || army.losses >= rules.breaking_losses) {
            let withdrawn = self.standing[first..kept].to_vec();
            withdrawn.iter().for_each(|&unit| self.retire(world, plan, unit, result));
            self.armies[place].withdrawn = Some(withdrawn);
            kept = first;
        }
        self.armies[place].own = first..kept;
        kept
    }

    fn retire(
        &mut self,
        world: &mut World,
        plan: &Plan,
        unit: Entity,
        result: &mut Result<(), Error>,
    ) {
        let (number, _) = self.register.find(unit).expect("a unit that stands was deployed");
        self.register.records[number as usize].is_out = true;
        if self.register.number_at(unit.index()) == number {
            self.schedule.remove(unit.index());
        }
        // A corpse that is kept would go on casting.
        if world.get(unit).is_some_and(|body| body.is_busy()) {
            if let (Err(error), Ok(())) = (world.apply(Cancel::new(unit)), &result) {
                *result = Err(error);
            }
            self.take_depleted(world, plan);
        }
    }
}
