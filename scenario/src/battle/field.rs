//! The units on the field: who has arrived, who still stands, and which armies are beaten.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use maniple_core::time::NEVER;
use maniple_core::{Entity, Error};
use maniple_phases::{Cancel, Spawn, World};

use super::plan::Plan;
use super::rolls::Rolls;

/// The unit that last had an entity index.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    /// A place in [`Plan::squads`].
    pub squad: u32,
    /// A place in [`Field::deployed`].
    number: u32,
    /// In nanoseconds from the start, and `NEVER` once the unit is out of the fight.
    pub next_turn: u64,
}

const VACANT: Slot = Slot { squad: 0, number: u32::MAX, next_turn: NEVER };

#[derive(Clone, Debug, Default)]
pub(super) struct ArmyState {
    /// Its part of [`Field::standing`].
    pub own: Range<usize>,
    /// Its team's part.
    pub team: Range<usize>,
    /// `Some` once it is beaten: the units that stood then.
    pub withdrawn: Option<Vec<Entity>>,
    losses: usize,
    vital_losses: usize,
}

pub(super) struct Field {
    /// By entity index.
    pub slots: Vec<Slot>,
    /// Every unit and its squad, in the order of deployment.
    pub deployed: Vec<(Entity, u32)>,
    /// The numbers of units whose slot a later wave took.
    displaced: BTreeMap<Entity, u32>,
    /// The units that fight: team by team, army by army, and in the order of deployment.
    pub standing: Vec<Entity>,
    pub armies: Vec<ArmyState>,
    /// The armies in the order of `standing`.
    by_team: Vec<usize>,
    /// By squad.
    pub fallen: Vec<usize>,
    /// The squads that have not arrived, with the next one last.
    waiting: Vec<u32>,
}

impl Field {
    pub(super) fn new(plan: &Plan) -> Self {
        let mut by_team: Vec<_> = (0..plan.armies.len()).collect();
        by_team.sort_by_key(|&army| plan.armies[army].team);
        let mut waiting: Vec<_> = (0..plan.squads.len() as u32).collect();
        waiting.sort_unstable_by_key(|&squad| Reverse((arrival(plan, squad), squad)));
        Self {
            slots: Vec::with_capacity(plan.units),
            deployed: Vec::with_capacity(plan.units),
            displaced: BTreeMap::new(),
            standing: Vec::new(),
            armies: vec![ArmyState::default(); plan.armies.len()],
            by_team,
            fallen: vec![0; plan.squads.len()],
            waiting,
        }
    }

    /// The number and squad of the unit that has or had this handle.
    pub(super) fn find(&self, entity: Entity) -> Option<(usize, usize)> {
        let latest = self.slots.get(entity.index() as usize)?.number;
        let number = match self.deployed.get(latest as usize) {
            Some(&(own, _)) if own == entity => latest,
            _ => *self.displaced.get(&entity)?,
        };
        Some((number as usize, self.deployed[number as usize].1 as usize))
    }

    /// Spawns the squads that are due at `now`.
    ///
    /// Requests run in handle order, and the earlier of two abilities can stop the later. So the
    /// handles are dealt in a shuffled order, in which no army's place in the file shows.
    pub(super) fn deploy(
        &mut self,
        world: &mut World,
        plan: &Plan,
        now: u64,
        mut rolls: Rolls,
    ) -> Result<(), Error> {
        let mut wave = Vec::new();
        while let Some(place) = self.waiting.pop_if(|&mut squad| arrival(plan, squad) <= now) {
            let squad = &plan.squads[place as usize];
            if self.armies[squad.army].withdrawn.is_none() {
                wave.extend((0..squad.count as u32).map(|member| (place, member)));
            }
        }
        if wave.is_empty() {
            return Ok(());
        }
        for last in (1..wave.len()).rev() {
            wave.swap(last, rolls.below(last + 1));
        }

        let mut members: Vec<_> =
            self.armies.iter().map(|army| self.standing[army.own.clone()].to_vec()).collect();
        for (order, &(place, member)) in wave.iter().enumerate() {
            let squad = &plan.squads[place as usize];
            let orders = &plan.orders[squad.orders];
            let in_formation = squad.first_place + member as usize;
            let position = orders.formation.position(in_formation, orders.places, &mut rolls);
            let spawn = (orders.attributes.iter()).fold(
                Spawn::new(squad.template).with_position(position),
                |spawn, &(attribute, value)| spawn.with_attribute(attribute, value),
            );
            let entity = world.apply(spawn)?;
            // The shuffle makes this random, and the units that share a tick are neighbours in memory.
            let wait = u128::from(orders.turn_nanoseconds) * order as u128 / wave.len() as u128;
            self.enrol(entity, place, now + wait as u64);
            members[squad.army].push(entity);
        }
        self.standing.clear();
        for &army in &self.by_team {
            self.armies[army].own = self.standing.len()..self.standing.len() + members[army].len();
            self.standing.append(&mut members[army]);
        }
        self.call_roll(world, plan, now)
    }

    fn enrol(&mut self, entity: Entity, squad: u32, next_turn: u64) {
        let (index, number) = (entity.index() as usize, self.deployed.len() as u32);
        if index >= self.slots.len() {
            self.slots.resize(index + 1, VACANT);
        }
        let earlier = std::mem::replace(&mut self.slots[index], Slot { squad, number, next_turn });
        if let Some(&(displaced, _)) = self.deployed.get(earlier.number as usize) {
            self.displaced.insert(displaced, earlier.number);
        }
        self.deployed.push((entity, squad));
    }

    /// Strikes off the fallen and the beaten, and moves on every turn that came before `now`.
    ///
    /// It reads health and listens for no kill, since an effect can drain a unit without one.
    pub(super) fn call_roll(
        &mut self,
        world: &mut World,
        plan: &Plan,
        now: u64,
    ) -> Result<(), Error> {
        let mut kept = 0;
        for &place in &self.by_team {
            let (army, rules, first) = (&mut self.armies[place], &plan.armies[place], kept);
            for place in army.own.clone() {
                let entity = self.standing[place];
                let slot = &mut self.slots[entity.index() as usize];
                let orders = || &plan.orders[plan.squads[slot.squad as usize].orders];
                let health = world.get(entity).and_then(|body| body.attribute(plan.health));
                if health.is_some_and(|left| left > 0.0) {
                    if slot.next_turn < now {
                        slot.next_turn += orders().turn_nanoseconds;
                    }
                    self.standing[kept] = entity;
                    kept += 1;
                    continue;
                }
                army.losses += 1;
                army.vital_losses += usize::from(orders().vital);
                self.fallen[slot.squad as usize] += 1;
                retire(world, entity, slot)?;
            }
            let leaderless = rules.vital_units > 0 && army.vital_losses == rules.vital_units;
            if army.withdrawn.is_none() && (leaderless || army.losses >= rules.breaking_losses) {
                for &entity in &self.standing[first..kept] {
                    retire(world, entity, &mut self.slots[entity.index() as usize])?;
                }
                army.withdrawn = Some(self.standing[first..kept].to_vec());
                kept = first;
            }
            army.own = first..kept;
        }
        self.standing.truncate(kept);
        let allied =
            |&left: &usize, &right: &usize| plan.armies[left].team == plan.armies[right].team;
        for team in self.by_team.chunk_by(allied) {
            let range = self.armies[team[0]].own.start..self.armies[team[team.len() - 1]].own.end;
            team.iter().for_each(|&army| self.armies[army].team = range.clone());
        }
        Ok(())
    }
}

fn arrival(plan: &Plan, squad: u32) -> u64 {
    plan.orders[plan.squads[squad as usize].orders].arrival_nanoseconds
}

fn retire(world: &mut World, entity: Entity, slot: &mut Slot) -> Result<(), Error> {
    slot.next_turn = NEVER;
    // A corpse that is kept would go on casting.
    if world.get(entity).is_some_and(|body| body.lifecycle().is_some()) {
        world.apply(Cancel::new(entity))?;
    }
    Ok(())
}
