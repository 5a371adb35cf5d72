//! Where a unit walks, and how near.

use maniple_core::formula::motion::{length, offset};
use maniple_core::time::NEVER;
use maniple_core::{Entity, Fault};

use super::aim::Aim;
use super::plan::Choice;
use super::turn::Turn;

/// The share of a range at which a unit stops, so that rounding cannot leave it just outside.
const CLOSING: f32 = 0.9;

/// What a unit walks toward.
#[derive(Clone, Copy)]
struct Goal {
    /// `None` if it sees no enemy.
    target: Option<Entity>,
    range: f32,
}

impl Turn<'_> {
    /// Moves the unit straight toward `target` by one turn at its `speed`, and stops within its `reach`.
    pub fn advance_on(&mut self, target: Entity) {
        self.walk(target, self.orders.reach);
    }

    /// Walks until it is within its `reach`, or with none given, within range of what it means to use.
    #[inline(never)]
    pub(super) fn approach(&mut self, opponent: Option<Entity>) {
        let orders = self.orders;
        if orders.speed.is_none() {
            return;
        }
        let goal = if orders.gives_reach { None } else { self.goal_of_abilities(opponent) };
        let Goal { target, range } = goal.unwrap_or(Goal { target: opponent, range: orders.reach });
        match target {
            Some(target) if self.is_within(range, target) => {}
            Some(target) => self.walk(target, range),
            None => {
                self.quarry().into_iter().for_each(|far| self.walk(far, range.min(orders.sight)))
            }
        }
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
            let is_hostile = choice.aimed && choice.aim.is_none_or(Aim::is_hostile);
            if !(is_hostile || only_helps) || self.count(choice.times) == 0 {
                continue;
            }
            let target = match choice.aim {
                None => opponent,
                Some(Aim::Enemy) => self.quarry(),
                Some(aim) => self.pick(aim),
            };
            let outlook = self.body.outlook(choice.ability);
            let Some(outlook) = outlook.filter(|_| is_hostile || target.is_some()) else {
                continue;
            };
            let is_cooling =
                !outlook.is_ready_at(self.turns.tick_end) && !self.is_quick(outlook.cooldown());
            let usable_at = match target.map(|target| outlook.check(Some(target))) {
                _ if is_cooling => self.ready_at(choice),
                None | Some(Ok(()) | Err(Fault::OutOfReach)) => 0,
                Some(Err(_)) => NEVER,
            };
            let range = outlook.range(target.unwrap_or(self.body.entity()));
            let is_better = best.is_none_or(|(at, goal)| (usable_at, -range) < (at, -goal.range));
            if is_better && (usable_at == 0 || !has_attack) {
                best = Some((usable_at, Goal { target, range }));
            }
        }
        best.map(|(_, goal)| goal)
    }

    fn walk(&mut self, target: Entity, range: f32) {
        let (Some(speed), Some(from), Some(way)) =
            (self.orders.speed, self.body.position(), self.way_to(target))
        else {
            return;
        };
        let distance = length(way);
        let mut gap = distance - range * CLOSING;
        // Two that each closed the whole gap in one tick would pass each other.
        let (plan, schedule) = (self.turns.plan, &self.turns.field.schedule);
        if schedule.has_turn(target.index())
            && plan.orders[plan.squads[schedule.squad(target.index())].orders].speed.is_some()
        {
            gap *= 0.5;
        }
        let stride = self.value(speed) * (self.orders.turn_nanoseconds as f32 / 1e9);
        if gap > 0.0 && stride > 0.0 && distance.is_finite() {
            let share = stride.min(gap) / distance;
            self.output.set_position([0, 1, 2].map(|axis| from[axis] + way[axis] * share));
        }
    }

    fn way_to(&self, target: Entity) -> Option<[f32; 3]> {
        Some(offset(self.body.position()?, self.body.view().get(target)?.position()?))
    }

    #[inline]
    pub(super) fn is_within(&self, range: f32, target: Entity) -> bool {
        range.is_infinite() || self.way_to(target).is_some_and(|way| length(way) <= range)
    }
}
