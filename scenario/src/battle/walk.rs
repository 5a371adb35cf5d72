//! Where a unit walks, and how near.

use maniple_core::formula::motion::{length, offset};
use maniple_core::time::NEVER;
use maniple_core::{Entity, Fault};

use super::aim::Aim;
use super::plan::Choice;
use super::ranges::{Spot, gap_between, holds, ranges};
use super::turn::Turn;

/// The share of a range at which a unit stops, so that rounding cannot leave it just outside.
const CLOSING: f32 = 0.9;

/// What a unit walks toward.
#[derive(Clone, Copy)]
struct Goal {
    /// `None` if it sees no enemy.
    spot: Option<Spot>,
    range: f32,
}

struct Pursuer {
    speed: f32,
    /// How far it comes in one turn.
    stride: f32,
    /// Where it stops.
    range: f32,
}

fn seconds(nanoseconds: u64) -> f32 {
    nanoseconds as f32 / 1e9
}

impl Turn<'_> {
    /// Moves the unit straight toward `target` by one turn at its `speed`, and stops within its `reach`.
    pub fn advance_on(&mut self, target: Entity) {
        self.walk(Spot::of(self.body, target), self.reach());
    }

    /// Walks until it is within its `reach`, or with none given, within range of what it means to use.
    #[inline(never)]
    pub(super) fn approach(&mut self, opponent: Option<Entity>) {
        let orders = self.orders;
        let may_hold = orders.hold.is_some() && self.focus.is_none();
        if orders.speed.is_none() || (may_hold && self.holds(opponent)) {
            return;
        }
        let goal = if orders.reach.is_some() { None } else { self.goal_of_abilities(opponent) };
        let spot_of = |unit: Option<Entity>| Spot::of(self.body, unit?);
        let Goal { spot, range } =
            goal.unwrap_or_else(|| Goal { spot: spot_of(opponent), range: self.reach() });
        match spot {
            Some(spot) if spot.gap() <= range => {}
            Some(_) => self.walk(spot, range),
            None => self.walk(spot_of(self.quarry()), range.min(self.value(&orders.sight))),
        }
    }

    fn holds(&self, opponent: Option<Entity>) -> bool {
        holds(self.orders, self.body, opponent.or_else(|| self.quarry()), self.turns.caps)
    }

    /// That of the ability which the unit can use soonest, and of equals the one with the longest range.
    /// An attack comes before any ability that the unit must wait for.
    fn goal_of_abilities(&mut self, opponent: Option<Entity>) -> Option<Goal> {
        let (squad, has_attack) = (self.squad, self.orders.attack.is_some());
        let is_for_others = |choice: &Choice| {
            choice.aimed
                && matches!(choice.aim, Some(Aim::Ally | Aim::NearestAlly | Aim::WeakestAlly))
        };
        let only_helps = !has_attack && squad.abilities.iter().all(is_for_others);
        let mut best: Option<(u64, Goal)> = None;
        for choice in &squad.abilities {
            let is_hostile =
                choice.point.is_some() || (choice.aimed && choice.aim.is_none_or(Aim::is_hostile));
            if !(is_hostile || only_helps) || self.count(choice.times) == 0 {
                continue;
            }
            let target = match choice.aim {
                None => opponent.filter(|_| choice.aimed),
                Some(Aim::Enemy) => self.taunter().or_else(|| self.quarry()),
                Some(aim) => self.pick_unless_taunted(aim),
            };
            let outlook = self.body.outlook(choice.ability);
            let Some(outlook) = outlook.filter(|_| is_hostile || target.is_some()) else {
                continue;
            };
            let (spot, verdict) = match (choice.point, target) {
                (Some(point), _) => (Spot::at(self.body, point), outlook.check_at(point)),
                (None, Some(target)) => (Spot::of(self.body, target), outlook.check(Some(target))),
                (None, None) => (None, Ok(())),
            };
            let is_cooling =
                !outlook.is_ready_at(self.turns.tick_end) && !self.is_quick(outlook.cooldown());
            let usable_at = match verdict {
                _ if is_cooling => self.ready_at(choice),
                Ok(()) | Err(Fault::OutOfReach) => 0,
                Err(_) => NEVER,
            };
            let range = outlook.range(target.unwrap_or(self.body.entity()));
            let is_better = best.is_none_or(|(at, goal)| (usable_at, -range) < (at, -goal.range));
            if is_better && (usable_at == 0 || !has_attack) {
                best = Some((usable_at, Goal { spot, range }));
            }
        }
        best.map(|(_, goal)| goal)
    }

    pub(super) fn walk(&mut self, spot: Option<Spot>, range: f32) {
        let Some(spot) = spot else { return };
        let mut gap = spot.gap() - range * CLOSING;
        // Two that each closed the whole gap in one tick would pass each other.
        if let Some(other) =
            spot.unit.filter(|unit| self.turns.field.schedule.has_turn(unit.index()))
            && self.pursuer(other).is_some_and(|other| other.range < spot.gap())
        {
            gap *= 0.5;
        }
        self.step(spot.way, gap, self.turn_nanoseconds());
    }

    /// How `unit` would come for this one, if it walks.
    fn pursuer(&self, unit: Entity) -> Option<Pursuer> {
        let (plan, caps) = (self.turns.plan, self.turns.caps);
        let (body, squad) = (
            self.body.view().get(unit).filter(|_| !self.is_ordered_elsewhere(unit))?,
            &plan.squads[self.turns.field.schedule.squad(unit.index())],
        );
        let orders = &plan.orders[squad.orders];
        let speed = orders
            .speed
            .as_ref()
            .filter(|_| !holds(orders, body, Some(self.body.entity()), caps))?
            .of(body, caps);
        let range = match orders.reach {
            None => ranges(squad, orders, body, self.body.entity(), caps).reduce(f32::min),
            Some(_) => None,
        };
        let range = range.unwrap_or_else(|| orders.reach(body, caps));
        Some(Pursuer { speed, stride: speed * seconds(plan.turn_of(orders, body, caps)), range })
    }

    /// Notes what an ability that it has just aimed at `spot` leaves it of its step back.
    #[inline(never)]
    pub(super) fn stay_for(&mut self, choice: &Choice, spot: Option<Spot>) {
        self.still_nanoseconds = choice.busy_nanoseconds;
        if let Some((spot, outlook)) = spot.zip(self.body.outlook(choice.ability)) {
            let range = outlook.range(spot.unit.unwrap_or(self.body.entity()));
            self.leeway = self.leeway.min(range * CLOSING - spot.gap());
        }
    }

    /// Steps straight away from the nearest enemy, in what is left of the turn, if that is too near.
    #[inline(never)]
    pub(super) fn back_off(&mut self) {
        let (body, orders) = (self.body, self.orders);
        let is_recalled = self.turns.field.schedule.recall_of(body.entity().index()).is_some();
        if is_recalled || self.stays_busy() || self.is_blocked() {
            return;
        }
        let Some(enemy) = self.pick(Aim::NearestEnemy) else { return };
        let Some(spot) = Spot::of(body, enemy).filter(|_| !self.holds(Some(enemy))) else { return };
        let outlooks =
            self.squad.abilities.iter().filter_map(|choice| body.outlook(choice.ability));
        let dead_zones = outlooks.map(|outlook| outlook.min_range(enemy) / CLOSING);
        let wanted = match &orders.keep_distance {
            Some(distance) => self.value(distance),
            None => dead_zones.fold(0.0, f32::max),
        };
        // It would gain nothing by leaving its own range.
        let farthest = ranges(self.squad, orders, body, enemy, self.turns.caps).reduce(f32::max);
        let gap = farthest.map_or(wanted, |range| wanted.min(range * CLOSING)) - spot.gap();
        let way = match (length(spot.way), body.position()) {
            (0.0, Some(position)) => offset(position, orders.formation.centre),
            _ => spot.way.map(|part| -part),
        };
        if wanted <= 0.0 || gap <= 0.0 {
            return;
        }
        let turn = self.turn_nanoseconds();
        let free = turn.saturating_sub(self.still_nanoseconds);
        // A walk takes a pursuer's whole turn, so one that is faster would follow for ever and never strike.
        let speed = orders.speed.as_ref().map_or(0.0, |speed| self.value(speed))
            * (seconds(free) / seconds(turn));
        let is_caught = self
            .pursuer(enemy)
            .is_some_and(|enemy| enemy.speed > speed && spot.gap() <= enemy.range + enemy.stride);
        if !is_caught {
            self.step(way, gap.min(self.leeway), free);
        }
    }

    /// Whether its cast or channel goes on past this tick.
    pub(super) fn stays_busy(&self) -> bool {
        self.body.lifecycle().is_some_and(|run| {
            self.turns.tick_start + run.time_left.as_nanos() as u64 > self.turns.tick_end
        })
    }

    /// Goes along `way` for so long at its speed, and no further than `most`.
    pub(super) fn step(&mut self, way: [f32; 3], most: f32, nanoseconds: u64) {
        let (Some(speed), Some(from)) = (&self.orders.speed, self.body.position()) else { return };
        let (stride, distance) = (self.value(speed) * seconds(nanoseconds), length(way));
        if most > 0.0 && stride > 0.0 && distance > 0.0 && distance.is_finite() {
            let share = stride.min(most) / distance;
            self.output.set_position([0, 1, 2].map(|axis| from[axis] + way[axis] * share));
        }
    }

    #[inline]
    pub(super) fn is_in_reach(&self, target: Entity) -> bool {
        !self.orders.has_reach()
            || gap_between(self.body, target).is_some_and(|gap| gap <= self.reach())
    }

    #[inline]
    fn reach(&self) -> f32 {
        self.orders.reach(self.body, self.turns.caps)
    }
}
