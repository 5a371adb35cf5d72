//! The units on the field: who has arrived, who still stands, and which armies are beaten.

use std::cmp::Reverse;
use std::hint::select_unpredictable;
use std::ops::Range;

use maniple_archetypes::Large;
use maniple_core::{EffectHandle, Entity, Error};
use maniple_phases::{View, World};

use super::formation::Shape;
use super::plan::Plan;
use super::register::Register;
use super::rolls::Rolls;
use super::schedule::Schedule;
use super::suspects::Suspects;
use super::tolls::Toll;
use crate::caps::CapWatch;

#[derive(Clone, Debug, Default)]
pub(super) struct ArmyState {
    /// Its part of [`Field::standing`].
    pub own: Range<usize>,
    /// Its team's part.
    pub team: Range<usize>,
    /// `Some` once it is beaten: the units that stood then.
    pub withdrawn: Option<Vec<Entity>>,
    /// Its place in [`Field::by_team`].
    pub rank: usize,
    pub losses: usize,
    pub vital_losses: usize,
    /// How many of those that stand were summoned.
    pub summons: usize,
}

pub(super) struct Field {
    pub register: Register,
    pub schedule: Schedule,
    pub suspects: Suspects,
    /// The numbers of the units out of the fight that may have been revived.
    pub stirring: Vec<u32>,
    /// The units that came back to the fight in the last step.
    pub risen: Vec<Entity>,
    /// The auras that units had working as they left the fight.
    pub auras: Vec<EffectHandle>,
    /// How often units have joined those that stand.
    pub line_ups: usize,
    /// How many of those times some had been revived.
    pub revivals: usize,
    /// The units that fight: team by team, army by army, and in the order of deployment.
    pub standing: Vec<Entity>,
    pub armies: Vec<ArmyState>,
    /// The armies in the order of `standing`.
    pub by_team: Vec<usize>,
    /// By squad.
    pub fallen: Vec<usize>,
    pub tolls: Vec<Toll>,
    /// The squads that have not arrived, with the next one last.
    waiting: Vec<u32>,
}

impl Field {
    pub(super) fn new(plan: &Plan) -> Self {
        let mut by_team: Vec<_> = (0..plan.armies.len()).collect();
        by_team.sort_by_key(|&army| plan.armies[army].team);
        let mut waiting: Vec<_> = (0..plan.squads.len() as u32).collect();
        waiting.sort_unstable_by_key(|&squad| Reverse((arrival(plan, squad), squad)));
        let mut armies = vec![ArmyState::default(); plan.armies.len()];
        by_team.iter().enumerate().for_each(|(rank, &army)| armies[army].rank = rank);
        Self {
            register: Register::with_capacity(plan.units),
            schedule: Schedule::default(),
            suspects: Suspects::default(),
            stirring: Vec::new(),
            risen: Vec::new(),
            auras: Vec::new(),
            line_ups: 0,
            revivals: 0,
            standing: Vec::new(),
            armies,
            by_team,
            fallen: vec![0; plan.squads.len()],
            tolls: vec![Toll::default(); plan.squads.len()],
            waiting,
        }
    }

    /// Spawns the squads that are due at `now`, and returns how many units came.
    ///
    /// Requests run in handle order, and the earlier of two abilities can stop the later. So the
    /// handles are dealt in a shuffled order, in which no army's place in the file shows.
    pub(super) fn deploy(
        &mut self,
        world: &mut World,
        plan: &Plan,
        (now, caps): (u64, &CapWatch),
        mut rolls: Rolls,
    ) -> Result<usize, Error> {
        let mut wave = Vec::new();
        while let Some(place) = self.waiting.pop_if(|&mut squad| arrival(plan, squad) <= now) {
            let squad = &plan.squads[place as usize];
            if self.armies[squad.army].withdrawn.is_none() {
                let places = squad.first_place..squad.first_place + squad.count;
                wave.extend(places.map(|in_formation| (place, in_formation as u32)));
            }
        }
        let count = wave.len();
        if count == 0 {
            return Ok(0);
        }
        // A turn that is shorter than the longest tick falls behind, and a wave lets it catch up by one.
        self.advance(world, plan, now, caps);
        self.schedule.begin_wave(count);
        mingle(&mut wave, plan, &mut rolls);
        rolls.shuffle(&mut wave);

        let mut members = self.members();
        for (order, &(place, in_formation)) in wave.iter().enumerate() {
            let squad = &plan.squads[place as usize];
            let orders = &plan.orders[squad.orders];
            let position =
                orders.formation.position(in_formation as usize, orders.places, &mut rolls);
            let entity = world.apply(plan.spawn(squad).with_position(position))?;
            // The shuffle makes this random, and the units that share a tick are neighbours in memory.
            let turn = world.get(entity).map_or(0, |unit| plan.turn_of(orders, unit, caps));
            let wait = u128::from(turn) * order as u128 / wave.len() as u128;
            self.register.add(entity, place);
            self.tolls[place as usize].arrive(world, plan, entity);
            self.schedule.add(entity, place, now + wait as u64, &orders.pace);
            members[squad.army].push(entity);
        }
        self.line_up(plan, members);
        Ok(count)
    }

    /// Finds the units that act in the tick which ends at `end`.
    pub(super) fn advance(&mut self, view: &View, plan: &Plan, end: u64, caps: &CapWatch) {
        self.schedule.advance(end, |unit, squad| {
            let orders = &plan.orders[plan.squads[squad].orders];
            view.get(unit).map_or(0, |unit| plan.turn_of(orders, unit, caps))
        });
    }

    /// The units that stand, by army.
    pub(super) fn members(&self) -> Vec<Vec<Entity>> {
        self.armies.iter().map(|army| self.standing[army.own.clone()].to_vec()).collect()
    }

    /// Makes `members`, by army, the units that stand.
    pub(super) fn line_up(&mut self, plan: &Plan, mut members: Vec<Vec<Entity>>) {
        self.line_ups += 1;
        self.standing.clear();
        // Turns read it at random, and the spare room lets a large one have a large page.
        self.standing.make_room(members.iter().map(Vec::len).sum::<usize>().next_power_of_two());
        for &army in &self.by_team {
            self.armies[army].own = self.standing.len()..self.standing.len() + members[army].len();
            self.standing.append(&mut members[army]);
        }
        self.mark_teams(plan);
    }

    /// A place in `standing` outside `team`, all equally likely. With no such place, it is past the end.
    #[inline]
    pub(super) fn random_enemy_place(&self, team: &Range<usize>, rolls: &mut Rolls) -> usize {
        let (count, allies) = (self.standing.len(), team.end - team.start);
        let place = rolls.below(count - allies);
        place + select_unpredictable(place < team.start, 0, allies)
    }

    #[inline]
    pub(super) fn random_enemy(&self, team: &Range<usize>, rolls: &mut Rolls) -> Option<Entity> {
        self.standing.get(self.random_enemy_place(team, rolls)).copied()
    }

    /// Works out each team's part of the units that stand, from those of its armies.
    pub(super) fn mark_teams(&mut self, plan: &Plan) {
        let allied =
            |&left: &usize, &right: &usize| plan.armies[left].team == plan.armies[right].team;
        for team in self.by_team.chunk_by(allied) {
            let range = self.armies[team[0]].own.start..self.armies[team[team.len() - 1]].own.end;
            team.iter().for_each(|&army| self.armies[army].team = range.clone());
        }
    }
}

/// Deals out a roster's places in the ranks by its rows' `rank`, and among equals at random.
/// `wave` has each unit's squad and its place in its formation, group by group.
fn mingle(wave: &mut [(u32, u32)], plan: &Plan, rolls: &mut Rolls) {
    let group_of = |&(squad, _): &(u32, u32)| plan.squads[squad as usize].orders;
    for group in wave.chunk_by_mut(|left, right| group_of(left) == group_of(right)) {
        let is_ranked = plan.orders[group_of(&group[0])].formation.shape == Shape::Ranks;
        if is_ranked && group[0].0 != group[group.len() - 1].0 {
            let mut places: Vec<_> = group.iter().map(|unit| unit.1).collect();
            let rank_of = |&(squad, _): &(u32, u32)| plan.squads[squad as usize].rank;
            group.sort_by(|left, right| rank_of(left).total_cmp(&rank_of(right)));
            let mut rest = &mut places[..];
            for equals in group.chunk_by(|left, right| rank_of(left) == rank_of(right)) {
                rolls.shuffle(rest.split_off_mut(..equals.len()).expect("each has a place"));
            }
            group.iter_mut().zip(places).for_each(|(unit, place)| unit.1 = place);
        }
    }
}

fn arrival(plan: &Plan, squad: u32) -> u64 {
    plan.orders[plan.squads[squad as usize].orders].arrival_nanoseconds
}
