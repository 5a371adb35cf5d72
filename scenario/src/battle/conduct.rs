//! The built-in tactics: an ability, or else the attack, or else a move.

use std::sync::Mutex;

use maniple_core::formula::motion::{length, offset};
use maniple_core::rules::SourceValue;
use maniple_core::{Entity, Fault};
use maniple_phases::{Activate, Damage};

use super::aim::Aim;
use super::plan::{Attack, Choice, MOST_HITS};
use super::turn::Turn;

/// The share of its reach at which a unit stops, so that rounding cannot leave it just outside.
const CLOSING: f32 = 0.9;

impl Turn<'_> {
    /// Does what the battle file says.
    pub fn follow_orders(&mut self) {
        let (squad, orders) = (self.squad, self.orders);
        if !squad.abilities.is_empty() && self.body.is_busy() {
            return;
        }
        if squad.abilities.iter().any(|choice| self.try_ability(choice)) {
            return;
        }
        let attack = orders.attack.as_ref();
        if attack.is_some_and(|attack| attack.blocks.iter().any(|&tag| self.body.has_tag(tag))) {
            return;
        }
        // Only a unit that can hit anyone, and does not choose, spreads its hits.
        let mut target = None;
        if orders.reach.is_finite() || orders.target != Aim::Enemy {
            target = self.opponent();
            if !target.is_some_and(|target| self.reaches(target)) {
                if let Some(target) = target.or_else(|| self.quarry()) {
                    self.advance_on(target);
                }
                return;
            }
        }
        if let Some(attack) = attack {
            self.attack(attack, target);
        }
    }

    /// Moves the unit straight toward `target` by one turn at its `speed`, and stops within its `reach`.
    pub fn advance_on(&mut self, target: Entity) {
        let (Some(speed), Some(from), Some(way)) =
            (self.orders.speed, self.body.position(), self.way_to(target))
        else {
            return;
        };
        let distance = length(way);
        let mut gap = distance - self.orders.reach * CLOSING;
        // Two that each closed the whole gap in one tick would pass each other.
        let (plan, schedule) = (self.turns.plan, &self.turns.field.schedule);
        if schedule.is_due(target.index())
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

    /// A unit that must walk to a random enemy keeps to one.
    #[inline]
    fn opponent(&mut self) -> Option<Entity> {
        match self.orders.target {
            Aim::Enemy if self.orders.speed.is_some() => self.quarry(),
            aim => self.pick(aim),
        }
    }

    fn way_to(&self, target: Entity) -> Option<[f32; 3]> {
        Some(offset(self.body.position()?, self.body.view().get(target)?.position()?))
    }

    fn reaches(&self, target: Entity) -> bool {
        let reach = self.orders.reach;
        reach.is_infinite() || self.way_to(target).is_some_and(|way| length(way) <= reach)
    }

    fn try_ability(&mut self, choice: &Choice) -> bool {
        // Most turns find the ability cooling down, and need not fetch a target to learn that.
        let Some(ready) = self.body.ready_ability(choice.ability) else { return false };
        let source = self.body.entity();
        // If any target that lives will do, the unit stands in for all, and none of them is read.
        let is_same_for_all = !choice.aimed || (self.turns.all_live && !ready.checks_target());
        let verdict = is_same_for_all.then(|| ready.check(choice.aimed.then_some(source)));
        let mut used = false;
        for _ in 0..self.count(choice.times) {
            let target = if choice.aimed { self.target_of(choice) } else { None };
            if choice.aimed && target.is_none() {
                break;
            }
            let crit_roll = self.roll();
            if let Err(fault) = verdict.unwrap_or_else(|| ready.check(target)) {
                self.pass_over(choice, fault);
                break;
            }
            // Each is built in one go, or else it would be copied while its stores are under way.
            let activation = || Activate::new(source, choice.ability).with_crit_roll(crit_roll);
            match target {
                Some(target) => self.output.queue(activation().with_target(target)),
                None => self.output.queue(activation()),
            }
            used = true;
        }
        used
    }

    #[inline]
    fn target_of(&mut self, choice: &Choice) -> Option<Entity> {
        match choice.aim {
            Some(aim) => self.pick(aim),
            None => self.opponent(),
        }
    }

    #[cold]
    fn pass_over(&self, choice: &Choice, fault: Fault) {
        if let Some(Ok(mut passed)) = self.turns.passed.map(Mutex::lock) {
            passed.push((self.army(), choice.ability, fault));
        }
    }

    fn attack(&mut self, attack: &Attack, target: Option<Entity>) {
        let amount = self.value(attack.amount);
        for _ in 0..self.count(attack.hits) {
            let Some(target) = target.or_else(|| self.pick(Aim::Enemy)) else { return };
            let hit = Damage::new(attack.definition, target, amount)
                .with_source(self.body.entity())
                .with_penetration(attack.penetration)
                .with_shield_bypass(attack.shield_bypass)
                .with_crit_roll(self.roll());
            self.output.queue(hit);
        }
    }

    fn count(&self, value: SourceValue) -> u32 {
        (self.value(value) as u32).min(MOST_HITS)
    }

    fn value(&self, value: SourceValue) -> f32 {
        match value {
            SourceValue::Constant(number) => number,
            SourceValue::Attribute(attribute) => self.body.attribute(attribute).unwrap_or(0.0),
        }
    }
}
