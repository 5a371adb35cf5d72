//! Strikes off the units that have fallen and the armies that are beaten, and brings back the revived.
//!
//! A unit falls by its state and not by an event, since the battle's `health` need not be a life. The
//! world lists the entities that may have fallen or risen, so only those are read.

use maniple_core::{Entity, Error};
use maniple_phases::{Cancel, RemoveEffect, View, World};

use super::field::{ArmyState, Field};
use super::plan::Plan;
use super::register::Record;
use super::suspects::Seat;

fn seat(armies: &[ArmyState], plan: &Plan, (number, record): (u32, &Record)) -> Seat {
    Seat::new(armies[plan.squads[record.squad as usize].army].rank, number)
}

/// Whether the unit is gone, dead, or out of the battle's `health`.
pub(super) fn is_down(view: &View, plan: &Plan, unit: Entity) -> bool {
    view.get(unit).is_none_or(|body| {
        body.attribute(plan.health).is_none_or(|left| left <= 0.0) || body.is_dead()
    })
}

impl Field {
    /// `now` is when those that have risen take their next turn.
    pub(super) fn count_losses(
        &mut self,
        world: &mut World,
        plan: &Plan,
        now: u64,
    ) -> Result<(), Error> {
        if world.depleted().is_none() {
            world.watch_depletion(plan.lists_falls);
            self.suspect_from(world, plan, 0);
        } else {
            self.take_depleted(world, plan);
        }
        if !self.stirring.is_empty() {
            self.raise(world, plan, now);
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
        let has_health = |&unit| world.attribute(unit, plan.health).is_ok_and(|left| left > 0.0);
        debug_assert!(
            !self.is_up_to_date(world) || self.standing.iter().all(has_health),
            "the world lists every unit whose health runs out"
        );
        result
    }

    /// Whether every unit that stands is known to live.
    pub(super) fn is_up_to_date(&self, world: &World) -> bool {
        self.suspects.is_empty() && world.depleted().is_some_and(<[_]>::is_empty)
    }

    /// Reads every unit whose number is at least `first`, in place of the world's list.
    pub(super) fn suspect_from(&mut self, view: &View, plan: &Plan, first: usize) {
        let units = (first as u32..).zip(&self.register.records[first..]);
        let out = units.clone().filter(|(_, unit)| unit.is_out && view.contains(unit.entity));
        self.stirring.extend(out.map(|(number, _)| number));
        let down = units.filter(|(_, unit)| !unit.is_out && is_down(view, plan, unit.entity));
        self.suspects.add(down.map(|unit| seat(&self.armies, plan, unit)));
    }

    fn take_depleted(&mut self, world: &mut World, plan: &Plan) {
        let Some(depleted) = world.depleted() else { return self.suspect_from(world, plan, 0) };
        depleted.iter().for_each(|entity| self.register.prefetch(entity.index()));
        let units = depleted.iter().filter_map(|&entity| self.register.find(entity));
        let fighting = units.filter(|&(number, unit)| {
            self.stirring.extend(unit.is_out.then_some(number));
            !unit.is_out
        });
        self.suspects.add(fighting.map(|unit| seat(&self.armies, plan, unit)));
        world.clear_depleted();
    }

    /// Returns the revived to their armies, unless those are beaten.
    fn raise(&mut self, world: &mut World, plan: &Plan, now: u64) {
        let earlier = self.risen.len();
        self.stirring.sort_unstable();
        self.stirring.dedup();
        for number in self.stirring.drain(..) {
            let record = &mut self.register.records[number as usize];
            let squad = &plan.squads[record.squad as usize];
            let (army, orders) = (&mut self.armies[squad.army], &plan.orders[squad.orders]);
            if army.withdrawn.is_some() || !world.contains(record.entity) {
                continue;
            }
            record.is_out = is_down(world, plan, record.entity);
            world.watch_revival(record.entity, record.is_out);
            if record.is_out {
                continue;
            }
            if self.risen.len() == earlier {
                self.schedule.begin_wave(0);
            }
            self.schedule.add(record.entity, record.squad, now, &orders.pace);
            army.summons += usize::from(squad.is_summoned);
            army.losses -= usize::from(!squad.is_summoned);
            army.vital_losses -= usize::from(orders.vital);
            self.fallen[record.squad as usize] -= 1;
            self.risen.push(record.entity);
        }
        if self.risen.len() > earlier {
            let mut members = self.members();
            for &unit in &self.risen[earlier..] {
                members[plan.squads[self.schedule.squad(unit.index())].army].push(unit);
            }
            for units in &mut members {
                units.sort_by_key(|unit| self.register.number_at(unit.index()));
            }
            self.revivals += 1;
            self.line_up(plan, members);
        }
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
            if record.is_out || !is_down(world, plan, record.entity) {
                continue;
            }
            let before = self.standing[rest.clone()].iter().position(|&unit| unit == record.entity);
            let before = before.expect("a unit in the fight stands in the order of its number");
            self.standing.copy_within(rest.start..rest.start + before, kept);
            (rest.start, kept) = (rest.start + before + 1, kept + before);

            let (army, squad) = (&mut self.armies[place], record.squad as usize);
            army.summons -= usize::from(plan.squads[squad].is_summoned);
            army.losses += usize::from(!plan.squads[squad].is_summoned);
            army.vital_losses += usize::from(plan.orders[plan.squads[squad].orders].vital);
            self.fallen[squad] += 1;
            self.tolls[squad].fall(world.ticks());
            self.retire(world, plan, record.entity, result);
        }
        if rest.start != kept {
            self.standing.copy_within(rest.clone(), kept);
        }
        kept += rest.len();

        let army = &self.armies[place];
        if army.withdrawn.is_none()
            && plan.armies[place].is_beaten(army.losses, army.vital_losses, army.summons)
        {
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
        let Some(body) = world.get(unit) else { return };
        self.auras.extend(body.lingering_auras());
        let is_busy = body.is_busy();
        world.watch_revival(unit, true);
        // A corpse that is kept would go on casting.
        if is_busy {
            if let (Err(error), Ok(())) = (world.apply(Cancel::new(unit)), &result) {
                *result = Err(error);
            }
            self.take_depleted(world, plan);
        }
    }

    /// Ends the auras that units out of the fight still have working. It is for a fight that goes on.
    pub(super) fn end_auras(&mut self, world: &mut World) -> Result<(), Error> {
        for aura in self.auras.drain(..) {
            // The end of one can set off that of another.
            if world.find_effect(aura.id()).is_some() {
                world.apply(RemoveEffect::new(aura))?;
            }
        }
        Ok(())
    }
}
