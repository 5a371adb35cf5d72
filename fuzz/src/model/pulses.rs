//! The scheduler of persistent effects: capture everything that is due, then pulse and decay, then expire.

use super::{
    Simulation,
    effects::{Delivery, Instance},
    event::Event,
    fault::{Fault, Outcome, require, result},
    transaction::Transaction,
    world::Handle,
};
use crate::scenario::{Effect, Expiry};

/// What is due for an instance.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Pulse(u64),
    Decay,
    PartialPulse,
    Expiration,
}

impl Instance {
    fn earn_pulses(&mut self, period: u64, now: u64) {
        // A division, because one long tick can earn billions.
        if let Some(overdue) = now.min(self.end).checked_sub(self.next_pulse) {
            let earned = overdue / period + 1;
            self.backlog += earned;
            self.next_pulse = self.next_pulse.saturating_add(earned * period);
        }
    }

    /// Takes what is due by `now` off its books, in order of time.
    fn take_due_work(&mut self, effect: &Effect, now: u64, mut pulses_left: u64) -> Vec<Work> {
        let expiry = effect.stacking.as_ref().and_then(|stacking| stacking.expiry);
        let (mut work, period) = (Vec::new(), self.captured.span(&effect.period));
        for stacks in (1..=self.stacks).rev() {
            if period > 0 {
                self.earn_pulses(period, now);
            }
            while self.backlog > 0 && pulses_left > 0 {
                (self.backlog, pulses_left) = (self.backlog - 1, pulses_left - 1);
                self.pulses_captured += 1;
                work.push(Work::Pulse(self.pulses_captured));
            }
            if self.end > now || self.backlog > 0 {
                break;
            }
            if stacks == 1 || expiry != Some(Expiry::One) {
                self.expiring = true;
                work.extend((effect.partial_pulse == Some(true)).then_some(Work::PartialPulse));
                work.push(Work::Expiration);
                break;
            }
            self.end = self.end.saturating_add(self.captured.span(&effect.duration));
            work.push(Work::Decay);
        }
        work
    }

    /// The share of a period that it has lasted since its last pulse.
    fn last_share(&self, effect: &Effect) -> f32 {
        let period = self.captured.span(&effect.period);
        let lasted = period.saturating_sub(self.next_pulse.saturating_sub(self.end));
        (lasted as f64 / period as f64) as f32
    }

    fn pulsed_event(&self, target: Handle, number: u64, outcome: Outcome) -> Event {
        self.event(target, "effect_pulsed").with("number", number).with("result", result(&outcome))
    }
}

impl Transaction<'_> {
    /// Suspension and `pulse_blocks` are reported in the event, and are not failures.
    pub fn pulse(
        &mut self,
        target: Handle,
        instance: &Instance,
        number: u64,
        share: f32,
    ) -> Outcome {
        let effect = &self.rules.effects[&instance.effect];
        let bearer = &self.world[target];
        let allowed = require(!bearer.suspends(effect, instance), Fault::Suspended)
            .and(bearer.check_blocks(&effect.pulse_blocks));
        if allowed.is_ok() {
            let radiates = instance.is_posthumous || !bearer.is_dead(self.rules);
            let captured = match number {
                0 => instance.captured.clone(),
                _ => self.roll_again(effect, target, &instance.captured)?.into(),
            };
            let weight = instance.stacks as f32 * share;
            match radiates {
                true => {
                    self.run_body(&instance.effect, target, &captured, weight, Delivery::Whole)?
                }
                false => self.run_to_hit(effect, target, &captured, weight)?,
            }
        }
        self.events.push(instance.pulsed_event(target, number, allowed));
        Ok(())
    }
}

impl Simulation<'_> {
    pub fn advance_effects(&mut self, delta: u64) {
        self.world.effect_clock += delta;
        for (handle, work) in self.capture_due_work() {
            let Some((target, instance)) = self.world.find_instance(handle) else { continue };
            let (number, share) = match work {
                Work::Pulse(number) => (number, 1.0),
                Work::PartialPulse => {
                    let effect = &self.rules.effects[&instance.effect];
                    (instance.pulses_captured + 1, instance.last_share(effect))
                }
                Work::Decay | Work::Expiration => {
                    let count = if work == Work::Decay { 1 } else { u32::MAX };
                    let outcome =
                        self.transact(|it| it.take_stacks(target, handle, count, "expired"));
                    outcome.expect("only a pulse can fail");
                    continue;
                }
            };
            if share > 0.0
                && let outcome @ Err(_) =
                    self.transact(|it| it.pulse(target, &instance, number, share))
            {
                self.publish(instance.pulsed_event(target, number, outcome));
            }
        }
    }

    /// By entity and then by handle, with the expirations last.
    fn capture_due_work(&mut self) -> Vec<(u64, Work)> {
        let (now, catch_up) = (self.world.effect_clock, self.catch_up());
        let mut due = Vec::new();
        for target in self.world.handles() {
            for instance in &mut self.world[target].effects {
                let effect = &self.rules.effects[&instance.effect];
                let work = instance.take_due_work(effect, now, catch_up);
                due.extend(work.into_iter().map(|work| (instance.handle, work)));
            }
        }
        due.sort_by_key(|&(_, work)| matches!(work, Work::PartialPulse | Work::Expiration));
        due
    }
}
