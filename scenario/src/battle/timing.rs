//! Uses each ability as soon as its cooldown and the unit's turn allow.
//!
//! An activation starts as its tick ends, so a turn asks what will be ready then. That is enough while
//! cooldowns end on turns. Where they can end between two, the unit asks the schedule to recall it:
//!
//! - A turn waits for an ability that will be ready before the next turn. The unit still has one
//!   action for each turn.
//! - With no `turn` given, a *quick* ability, whose cooldown is under a second, takes no turn at all.
//!
//! With a `turn`, the unit waits only for what rounding to ticks has made late.

use maniple_core::rules::{AbilityRule, TimeRule};
use maniple_core::time::NEVER;
use maniple_core::{AbilityId, LifecycleStage};

use super::plan::{Choice, Orders, Pace, SECOND, Squad};
use super::schedule::Recall;
use super::turn::Turn;
use crate::Ruleset;

/// Whether the abilities of `squad` can become ready between its turns, for it to use then.
pub(super) fn acts_between_turns(ruleset: &Ruleset, squad: &Squad, orders: &Orders) -> bool {
    let rules = ruleset.definitions().rules();
    let mut times = squad.abilities.iter().flat_map(|choice| times(rules.of(choice.ability)));
    let Pace::Fixed(turn) = orders.pace else { return times.any(can_last) };
    let is_whole_ticks =
        (u128::from(turn) * u128::from(ruleset.fixed_step().rate())).is_multiple_of(SECOND.into());
    match orders.gives_turn {
        true => !is_whole_ticks && times.any(can_last),
        false => times.any(|time| time.sampled.is_some() || !time.least.is_multiple_of(turn)),
    }
}

/// All that can keep a unit from using an ability again.
fn times(rule: &AbilityRule) -> impl Iterator<Item = &TimeRule> {
    let shared = rule.shared_cooldown.iter().map(|(_, time)| time);
    let recharge = rule.charges.iter().map(|charges| &charges.recharge);
    let channel = rule.channel.iter().map(|channel| &channel.duration);
    [&rule.cooldown, &rule.cast_time].into_iter().chain(shared).chain(recharge).chain(channel)
}

fn can_last(time: &TimeRule) -> bool {
    time.least > 0 || time.sampled.is_some()
}

/// What the unit will have begun as this tick ends, and the world does not show yet.
#[derive(Default)]
struct Pending {
    /// A cast that commits in this tick.
    committed: Option<AbilityId>,
    /// The latest ability of this visit that has a shared cooldown.
    sharing: Option<AbilityId>,
    /// Whether this visit has begun a cast or a channel.
    is_busy: bool,
}

impl<'a> Turn<'a> {
    /// Uses the abilities that are due, and asks to be recalled for the next. Returns whether no turn
    /// is left for the attack or a move.
    #[inline(never)]
    pub(super) fn time_abilities(&mut self) -> bool {
        let (squad, now) = (self.squad, self.turns.tick_end);
        let mut has_turn = self.turns.field.schedule.has_turn(self.body.entity().index());
        let mut pending = Pending::default();
        if let Some(run) = self.body.lifecycle() {
            let (rule, is_cast) = (self.rule(run.ability), run.stage == LifecycleStage::Casting);
            let end = self.turns.tick_start + run.time_left.as_nanos() as u64;
            if end > now || (is_cast && rule.channel.is_some()) {
                if self.turns.field.schedule.recall_of(self.body.entity().index()).is_none() {
                    _ = squad
                        .abilities
                        .iter()
                        .any(|own| self.rule(own.ability).while_busy && self.try_ability(own));
                }
                let channel = rule.channel.as_ref().map_or(0, |channel| channel.duration.least);
                if self.waits_for(rule.cast_time.least + channel) {
                    self.recall(end.max(now + 1), has_turn);
                }
                return true;
            }
            pending.committed = is_cast.then_some(run.ability);
        }

        let (mut next, mut is_waiting) = (NEVER, false);
        for choice in &squad.abilities {
            let Some(cooldown) = self.body.outlook(choice.ability).map(|own| own.cooldown()) else {
                continue;
            };
            let is_quick = self.is_quick(cooldown);
            if !is_quick && !has_turn {
                continue;
            }
            let ready_at = self.ready_at(choice).max(now + self.delay(&pending, choice.ability));
            if ready_at > now {
                let waits = !is_quick && self.waits_for(cooldown) && ready_at <= self.last_recall();
                (has_turn, is_waiting) = (has_turn && !waits, is_waiting || waits);
                next = if is_quick || waits { next.min(ready_at) } else { next };
                continue;
            }
            // One that cannot be used, or that the engine refuses, is tried again as often.
            next = if is_quick { next.min(now + cooldown) } else { next };
            if self.try_ability(choice) {
                let rule = self.rule(choice.ability);
                has_turn &= is_quick;
                pending.is_busy = can_last(&rule.cast_time) || rule.channel.is_some();
                pending.sharing =
                    rule.shared_cooldown.as_ref().map(|_| choice.ability).or(pending.sharing);
            }
        }
        self.recall(next, is_waiting);
        !has_turn
    }

    pub(super) fn is_quick(&self, cooldown: u64) -> bool {
        !self.orders.gives_turn && (1..SECOND).contains(&cooldown)
    }

    /// Whether a turn waits for the end of a cooldown or a cast of this length.
    fn waits_for(&self, length: u64) -> bool {
        let turn = self.turn_nanoseconds();
        self.squad.acts_between_turns
            && (!self.orders.gives_turn || length < turn || length.is_multiple_of(turn))
    }

    /// When the ability is off cooldown and has a charge.
    pub(super) fn ready_at(&self, choice: &Choice) -> u64 {
        let Some(state) = self.body.ability(choice.ability) else { return NEVER };
        let recharge = state.recharge.filter(|_| state.charges == Some(0)).unwrap_or_default();
        self.turns.tick_start + state.cooldown.max(recharge).as_nanos() as u64
    }

    /// How long after this tick `pending` keeps `ability` from starting. Where that is not yet known,
    /// it is a moment, so that the unit looks again in the next tick.
    fn delay(&self, pending: &Pending, ability: AbilityId) -> u64 {
        let group = |ability| self.rule(ability).shared_cooldown.as_ref().map(|shared| shared.0);
        let begun = [pending.committed, pending.sharing].into_iter().flatten();
        let delays = begun.filter_map(|begun| {
            let outlook = self.body.outlook(begun)?;
            if begun != ability {
                return (group(begun) == group(ability)).then(|| outlook.shared_cooldown());
            }
            let takes_last_charge = self.body.ability(ability)?.charges == Some(1);
            Some(outlook.cooldown().max(takes_last_charge.into()))
        });
        delays.fold(pending.is_busy.into(), u64::max)
    }

    /// The end of the last tick before that of the unit's next turn.
    fn last_recall(&self) -> u64 {
        let next_turn = self.turns.field.schedule.next_turn(self.body.entity().index());
        let (rate, second) =
            (u128::from(self.turns.plan.ruleset.fixed_step().rate()), SECOND as u128);
        let ticks = ((u128::from(next_turn) + 1) * rate - 1) / second;
        (ticks * second / rate) as u64
    }

    /// Asks for a visit in the tick that reaches `time`, unless the unit's next turn comes by then.
    fn recall(&self, time: u64, has_turn: bool) {
        if time != NEVER && time <= self.last_recall() {
            self.turns.field.schedule.recall(Recall { time, unit: self.body.entity(), has_turn });
        }
    }

    fn rule(&self, ability: AbilityId) -> &'a AbilityRule {
        self.body.view().definitions().rules().of(ability)
    }
}
