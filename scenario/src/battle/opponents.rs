//! Settles whom each choosy unit fights: one that prefers some enemies, obeys taunts, or waits for room.
//!
//! Who gets the last place at a target depends on who asked first, so this runs before the turns, one
//! unit after another in handle order.

use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_core::Entity;
use maniple_phases::EntityRef;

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
    /// Whether the unit has one of the places at it.
    is_engaged: bool,
}

/// The team, the aim, whether positions count, the address of the preference, and the limit on attackers.
type WishKey = (usize, u8, bool, usize, u32);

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
    pub(super) fn settle(&mut self, scene: Scene, keys: [TickKey; 2], caps: &CapWatch) {
        let schedule = &scene.field.schedule;
        self.chosen.resize(scene.field.register.indexes(), Opponent::default());
        self.crowds.resize(self.chosen.len(), 0);
        let seekers = Vec::from_iter(schedule.due().iter().filter_map(|&index| {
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
            own.is_taunter = taunter.is_some();
            own.unit = taunter.or(own.unit.filter(|_| own.is_engaged));
        }
        self.count_places(scene);
        for seeker in seekers {
            if self.of(seeker.body.entity()).unit.is_none() {
                self.choose(scene, seeker, keys, caps);
            }
        }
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

    fn choose(&mut self, scene: Scene, seeker: Seeker, keys: [TickKey; 2], caps: &CapWatch) {
        let Seeker { body, squad, orders } = seeker;
        let army = &scene.plan.armies[squad.army];
        let most = orders.max_attackers.as_ref().map_or(0, |most| most.of(body, caps) as u32);
        if most > 0 && self.fronts[squad.army] >= army.front {
            return;
        }
        let (mut sight, mut widest_gap) = (orders.sight.of(body, caps), None);
        let walks = orders.speed.is_some();
        if orders.target != Aim::Enemy && (!walks || holds(orders, body, None, caps)) {
            // One that cannot walk to its favourite takes what it can hit.
            let farthest = ranges(squad, orders, body, body.entity(), caps).reduce(f32::max);
            let bodies = body.radius() + scene.view.definitions().rules().widest_body;
            sight = farthest.map_or(sight, |range| sight.min(range + bodies));
            widest_gap = farthest.filter(|range| range.is_finite() && bodies > 0.0);
        }
        let is_placed =
            orders.target != Aim::Enemy && (orders.target.is_nearest() || sight.is_finite());
        let wish =
            Wish { team: army.team, aim: orders.target, is_placed, prefer: orders.prefer.as_ref() };
        let prefer = match wish.prefer {
            Some(Value::Formula(formula)) => Arc::as_ptr(formula).addr(),
            _ => 0,
        };
        let has_room = |unit: Entity| most == 0 || self.crowds[unit.index() as usize] < most;
        // A unit that must walk to a random enemy keeps to one. Its turn has the other rolls.
        let mut rolls = keys[usize::from(walks)].choices_of(body.entity());
        let ranking = self.rankings.entry((wish.team, wish.aim as u8, is_placed, prefer, most));
        let found = ranking.or_default().find(
            Survey { scene, caps, wish, has_room: &has_room, widest_gap },
            body,
            sight,
            &mut rolls,
        );
        self.chosen[body.entity().index() as usize].unit = found;
        if let Some(target) = found.filter(|&target| most > 0 && is_in_melee(&seeker, target, caps))
        {
            self.engage(body.entity(), squad.army, target);
        }
    }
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
