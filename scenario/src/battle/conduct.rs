//! The built-in tactics: an ability, or else the attack, or else a move.

use std::sync::Mutex;

use maniple_core::formula::max;
use maniple_core::rules::SourceValue;
use maniple_core::{Entity, Fault};
use maniple_phases::{Activate, Damage, Outlook};

use super::aim::Aim;
use super::plan::{Attack, Choice, MOST_HITS};
use super::ranges::Spot;
use super::turn::Turn;
use super::value::Value;

impl Turn<'_> {
    /// Does what the battle file says.
    pub fn follow_orders(&mut self) {
        self.act();
        if self.squad.backs_off {
            self.back_off();
        }
    }

    #[inline]
    fn act(&mut self) {
        let (squad, orders) = (self.squad, self.orders);
        if !squad.abilities.is_empty() && self.use_abilities() {
            return;
        }
        let attack = orders.attack.as_ref();
        if self.is_blocked() {
            return;
        }
        // Only a unit that can hit anyone, and does not choose, spreads its hits.
        let mut target = None;
        if squad.measures || self.focus.is_some() {
            target = self.opponent();
            if attack.is_none() || !target.is_some_and(|target| self.is_in_reach(target)) {
                return self.approach(target);
            }
        }
        if let Some(attack) = attack {
            self.attack(attack, target);
        }
    }

    /// Whether a tag costs it its attack, and so its move.
    #[inline(always)]
    pub(super) fn is_blocked(&self) -> bool {
        let Some(attack) = &self.orders.attack else { return false };
        for &tag in &attack.blocks {
            if self.body.has_tag(tag) {
                return true;
            }
        }
        false
    }

    /// Returns whether no turn is left for the attack or a move.
    #[inline]
    fn use_abilities(&mut self) -> bool {
        if self.squad.acts_between_turns || self.body.is_busy() {
            return self.time_abilities();
        }
        self.squad.abilities.iter().any(|choice| self.try_ability(choice))
    }

    /// A unit that must walk to a random enemy keeps to one.
    #[inline]
    fn opponent(&mut self) -> Option<Entity> {
        match self.orders.target {
            _ if self.focus.is_some() => self.focus,
            aim if self.orders.is_choosy() => {
                let opponent = self.turns.opponents?.of(self.body.entity());
                opponent.unit.or_else(|| opponent.may_look_further.then(|| self.pick(aim))?)
            }
            Aim::Enemy if self.orders.speed.is_some() => self.quarry(),
            aim => self.pick(aim),
        }
    }

    /// Queues the ability if it can start as this tick ends, and returns whether it did.
    // Its second caller, which is rare, would keep it out of line in every turn.
    #[inline(always)]
    pub(super) fn try_ability(&mut self, choice: &Choice) -> bool {
        // Most turns find the ability cooling down, and need not fetch a target to learn that.
        let Some(ready) = self.body.outlook(choice.ability) else { return false };
        if !ready.is_ready_at(self.turns.tick_end) {
            return false;
        }
        if let Some(point) = choice.point {
            return self.try_at(choice, &ready, point);
        }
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
            if let Err(fault) = verdict.unwrap_or_else(|| ready.check(target)) {
                self.pass_over(choice, fault);
                break;
            }
            // Each is built in one go, or else it would be copied while its stores are under way.
            let activation = || Activate::new(source, choice.ability);
            match target {
                Some(target) => self.output.queue(activation().with_target(target)),
                None => self.output.queue(activation()),
            }
            used = true;
            if self.squad.backs_off {
                self.stay_for(choice, target.and_then(|target| Spot::of(self.body, target)));
            }
        }
        used
    }

    #[inline(never)]
    fn try_at(&mut self, choice: &Choice, ready: &Outlook, point: [f32; 3]) -> bool {
        let times = self.count(choice.times);
        if times == 0
            || ready.check_at(point).inspect_err(|&fault| self.pass_over(choice, fault)).is_err()
        {
            return false;
        }
        for _ in 0..times {
            self.output.queue(Activate::new(self.body.entity(), choice.ability).with_point(point));
        }
        self.stay_for(choice, Spot::at(self.body, point));
        true
    }

    #[inline]
    fn target_of(&mut self, choice: &Choice) -> Option<Entity> {
        match choice.aim {
            Some(aim) => self.pick_unless_taunted(aim),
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
        self.still_nanoseconds = attack.windup_nanoseconds;
        for _ in 0..self.count(attack.hits) {
            let Some(target) = target.or_else(|| self.pick(Aim::Enemy)) else { return };
            let dice = || self.rolls.dice(self.body.entity());
            let amount = attack.amount.against(self.body, Some(target), dice, self.turns.caps);
            let hit = Damage::new(attack.definition, target, max(amount, 0.0))
                .with_source(self.body.entity())
                .with_penetration(attack.penetration)
                .with_shield_bypass(attack.shield_bypass);
            self.output.queue(hit);
        }
    }

    /// The hits of an attack, or the uses of an ability, in this turn.
    #[inline]
    pub(super) fn count(&self, value: SourceValue) -> u32 {
        let count = match value {
            SourceValue::Constant(number) => number,
            SourceValue::Attribute(attribute) => self.body.attribute(attribute).unwrap_or(0.0),
        };
        match count as u32 {
            count @ ..=MOST_HITS => count,
            _ => self.refuse_count(),
        }
    }

    #[cold]
    fn refuse_count(&self) -> u32 {
        let name = self.turns.plan.ruleset.definitions().name(self.squad.template);
        let advice = format!("keep the `hits` and `times` of `{name}` within {MOST_HITS}");
        self.turns.caps.note(Fault::OutOfRange, &advice);
        0
    }

    #[inline]
    pub(super) fn value(&self, value: &Value) -> f32 {
        value.of(self.body, self.turns.caps)
    }

    #[inline]
    pub(super) fn turn_nanoseconds(&self) -> u64 {
        self.turns.plan.turn_of(self.orders, self.body, self.turns.caps)
    }
}
