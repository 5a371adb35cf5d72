//! Settles whom each choosy unit fights: one that prefers some enemies, obeys taunts, or waits for room.
//!
//! Who gets the last place at a target depends on who asked first, so this runs before the turns. All seek at
//! once, and then take their places in handle order. Only one whose choice has been taken seeks again.

use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_core::Entity;
use maniple_phases::EntityRef;
use rayon::prelude::*;

use super::aim::Aim;
use super::plan::{Orders, Squad};
use super::ranges::{gap_between, holds, ranges};
use super::ranking::{Ranking, Survey, Wish};
use super::rolls::TickKey;
use super::search::Scene;
use super::value::Value;
use crate::caps::CapWatch;

#[derive(Clone, Copy, Default)]
pub(super) struct Opponent {
    pub unit: Option<Entity>,
    pub is_taunter: bool,
    /// Whether it has looked only within its range, and would walk to any enemy beyond.
    pub may_look_further: bool,
    /// Whether the unit has one of the places at it.
    is_engaged: bool,
}

/// The team, the aim, whether positions count, the address of the preference, and the limit on attackers.
type WishKey = (usize, u8, bool, usize, u32);

/// An opponent, and whether the seeker takes a place at it.
type Choice = (Option<Entity>, bool);

#[derive(Default)]
pub(super) struct Opponents {
    /// By the attacker's index.
    chosen: Vec<Opponent>,
    /// The attackers that have a place.
    engaged: Vec<Entity>,
    /// How many of them are at each index, and of each army.
    crowds: Vec<u32>,
    fronts: Vec<u32>,
    /// Only ever looked up, so the addresses in the keys order nothing.
    rankings: BTreeMap<WishKey, Ranking>,
}

/// How a seeker looks for its opponent.
#[derive(Clone, Copy)]
struct Quest<'a> {
    seeker: Seeker<'a>,
    wish: Wish<'a>,
    /// The limit on attackers, or 0.
    most: u32,
    keeps_away: bool,
    sight: f32,
    widest_gap: Option<f32>,
}

/// A choosy unit that is due.
#[derive(Clone, Copy)]
struct Seeker<'a> {
    body: EntityRef<'a>,
    squad: &'a Squad,
    orders: &'a Orders,
}

impl Opponents {
    #[inline]
    pub(super) fn of(&self, unit: Entity) -> Opponent {
        self.chosen[unit.index() as usize]
    }

    /// `keys` are those of this tick's rolls, and of the rolls that are the same in every tick.
    pub(super) fn settle(
        &mut self,
        scene: Scene,
        keys: [TickKey; 2],
        caps: &CapWatch,
        in_pool: bool,
    ) {
        let schedule = &scene.field.schedule;
        self.chosen.resize(scene.field.register.indexes(), Opponent::default());
        self.crowds.resize(self.chosen.len(), 0);
        let mut seekers = Vec::from_iter(schedule.due().iter().filter_map(|&index| {
            let squad = &scene.plan.squads[schedule.squad(index)];
            let orders =
                Some(&scene.plan.orders[squad.orders]).filter(|orders| orders.is_choosy())?;
            Some(Seeker { body: scene.view.get(schedule.unit(index)?)?, squad, orders })
        }));
        self.free_places(scene);
        for seeker in &seekers {
            let own = &mut self.chosen[seeker.body.entity().index() as usize];
            let taunter = taunter(scene, seeker);
            own.is_engaged &= own.unit.is_some_and(|unit| {
                taunter.is_none_or(|taunter| taunter == unit) && is_in_melee(seeker, unit, caps)
            });
            (own.is_taunter, own.may_look_further) = (taunter.is_some(), false);
            own.unit = taunter.or(own.unit.filter(|_| own.is_engaged));
        }
        self.count_places(scene);
        seekers.retain(|seeker| self.of(seeker.body.entity()).unit.is_none());
        let quests = each(&seekers, in_pool, |&seeker| Quest::of(scene, seeker, caps));
        self.refresh(scene, &quests, caps, in_pool);
        let guesses = each(&quests, in_pool, |quest| self.guess(scene, quest, caps));
        for (quest, guess) in quests.iter().zip(guesses) {
            self.choose(scene, (quest, guess), keys, caps);
        }
    }

    fn refresh(&mut self, scene: Scene, quests: &[Quest], caps: &CapWatch, in_pool: bool) {
        let mut wanted = BTreeMap::new();
        quests.iter().for_each(|quest| _ = wanted.entry(quest.key()).or_insert(quest));
        wanted.keys().for_each(|&key| _ = self.rankings.entry(key).or_default());
        let refresh = |(key, ranking): (&WishKey, &mut Ranking)| {
            let Some(quest) = wanted.get(key) else { return };
            ranking
                .refresh(quest.survey(scene, caps, &quest.room(&self.crowds)), quest.seeker.body);
        };
        match in_pool {
            true => self.rankings.par_iter_mut().for_each(refresh),
            false => self.rankings.iter_mut().for_each(refresh),
        }
    }

    fn guess(&self, scene: Scene, quest: &Quest, caps: &CapWatch) -> Option<Choice> {
        if quest.wish.aim == Aim::Enemy {
            return None;
        }
        let room = quest.room(&self.crowds);
        let found = self.rankings[&quest.key()].peek(
            quest.survey(scene, caps, &room),
            quest.seeker.body,
            quest.sight,
        );
        Some(quest.choice(found, caps))
    }

    /// Takes the places of the attackers that have fallen, or whose targets have.
    fn free_places(&mut self, scene: Scene) {
        for &attacker in &self.engaged {
            let own = &mut self.chosen[attacker.index() as usize];
            let target = own.unit.expect("a place is at a target");
            self.crowds[target.index() as usize] = 0;
            own.is_engaged &= stands(scene, attacker) && stands(scene, target);
        }
    }

    fn count_places(&mut self, scene: Scene) {
        self.fronts = vec![0; scene.plan.armies.len()];
        for attacker in std::mem::take(&mut self.engaged) {
            if let Opponent { unit: Some(target), is_engaged: true, .. } = self.of(attacker) {
                let squad = scene.field.schedule.squad(attacker.index());
                self.engage(attacker, scene.plan.squads[squad].army, target);
            }
        }
    }

    fn engage(&mut self, attacker: Entity, army: usize, target: Entity) {
        self.chosen[attacker.index() as usize].is_engaged = true;
        self.engaged.push(attacker);
        self.crowds[target.index() as usize] += 1;
        self.fronts[army] += 1;
    }

    fn choose(
        &mut self,
        scene: Scene,
        (quest, guess): (&Quest, Option<Choice>),
        keys: [TickKey; 2],
        caps: &CapWatch,
    ) {
        let Seeker { body, squad, orders } = quest.seeker;
        if quest.most > 0 && self.fronts[squad.army] >= scene.plan.armies[squad.army].front {
            return;
        }
        let room = quest.room(&self.crowds);
        let (found, is_in_melee) =
            guess.filter(|guess| guess.0.is_none_or(room)).unwrap_or_else(|| {
                // A unit that must walk to a random enemy keeps to one.
                let mut rolls = keys[usize::from(orders.speed.is_some())].choices_of(body.entity());
                let ranking = self.rankings.get_mut(&quest.key()).expect("it was refreshed");
                quest.choice(
                    ranking.find(quest.survey(scene, caps, &room), body, quest.sight, &mut rolls),
                    caps,
                )
            });
        let own = &mut self.chosen[body.entity().index() as usize];
        (own.unit, own.may_look_further) = (found, quest.keeps_away);
        if let Some(target) = found.filter(|_| is_in_melee) {
            self.engage(body.entity(), squad.army, target);
        }
    }
}

impl<'a> Quest<'a> {
    fn of(scene: Scene, seeker: Seeker<'a>, caps: &CapWatch) -> Self {
        let Seeker { body, squad, orders } = seeker;
        let most = orders.max_attackers.as_ref().map_or(0, |most| most.of(body, caps) as u32);
        let (mut sight, mut widest_gap) = (orders.sight.of(body, caps), None);
        let keeps_away =
            most == 0 && orders.keep_distance.as_ref().is_some_and(|gap| gap.of(body, caps) > 0.0);
        if orders.target != Aim::Enemy
            && (orders.speed.is_none() || keeps_away || holds(orders, body, None, caps))
        {
            // One that cannot walk to its favourite, or would flee on the way, takes what it can hit.
            let farthest = ranges(squad, orders, body, body.entity(), caps).reduce(f32::max);
            let bodies = body.radius() + scene.view.definitions().rules().widest_body;
            sight = farthest.map_or(sight, |range| sight.min(range + bodies));
            widest_gap = farthest.filter(|range| range.is_finite() && bodies > 0.0);
        }
        let is_placed =
            orders.target != Aim::Enemy && (orders.target.is_nearest() || sight.is_finite());
        let (team, prefer) = (scene.plan.armies[squad.army].team, orders.prefer.as_ref());
        Self {
            seeker,
            wish: Wish { team, aim: orders.target, is_placed, prefer },
            most,
            keeps_away,
            sight,
            widest_gap,
        }
    }

    fn key(&self) -> WishKey {
        let prefer = match self.wish.prefer {
            Some(Value::Formula(formula)) => Arc::as_ptr(formula).addr(),
            _ => 0,
        };
        (self.wish.team, self.wish.aim as u8, self.wish.is_placed, prefer, self.most)
    }

    fn room<'c>(&self, crowds: &'c [u32]) -> impl Fn(Entity) -> bool + Copy + use<'c> {
        let most = self.most;
        move |unit| most == 0 || crowds[unit.index() as usize] < most
    }

    fn survey(
        &self,
        scene: Scene<'a>,
        caps: &'a CapWatch,
        has_room: &'a (dyn Fn(Entity) -> bool + Sync),
    ) -> Survey<'a> {
        Survey { scene, caps, wish: self.wish, has_room, widest_gap: self.widest_gap }
    }

    fn choice(&self, found: Option<Entity>, caps: &CapWatch) -> Choice {
        (
            found,
            found.is_some_and(|target| self.most > 0 && is_in_melee(&self.seeker, target, caps)),
        )
    }
}

fn each<T: Sync, U: Send>(
    items: &[T],
    in_pool: bool,
    map: impl Fn(&T) -> U + Sync + Send,
) -> Vec<U> {
    if in_pool { items.par_iter().map(map).collect() } else { items.iter().map(map).collect() }
}

fn stands(scene: Scene, unit: Entity) -> bool {
    scene.field.register.find(unit).is_some_and(|(_, record)| !record.is_out)
}

/// The source of the newest taunt on the seeker, among the enemies that stand.
fn taunter(scene: Scene, seeker: &Seeker) -> Option<Entity> {
    if seeker.orders.taunts.is_empty() {
        return None;
    }
    let team_of = |squad: &Squad| scene.plan.armies[squad.army].team;
    let is_enemy = |&unit: &Entity| {
        let record = scene.field.register.find(unit).filter(|(_, record)| !record.is_out);
        record.is_some_and(|(_, own)| {
            team_of(&scene.plan.squads[own.squad as usize]) != team_of(seeker.squad)
        })
    };
    let taunts = seeker
        .body
        .effects()
        .filter(|own| !own.suspended && seeker.orders.taunts.contains(&own.effect));
    taunts.filter_map(|taunt| taunt.source.filter(is_enemy)).last()
}

/// Whether `target` is within the shortest of the seeker's ranges.
fn is_in_melee(&Seeker { body, squad, orders }: &Seeker, target: Entity, caps: &CapWatch) -> bool {
    let range = ranges(squad, orders, body, target, caps).fold(f32::INFINITY, f32::min);
    range.is_infinite() || gap_between(body, target).is_some_and(|gap| gap <= range)
}
