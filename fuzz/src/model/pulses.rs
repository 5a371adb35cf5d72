//! The scheduler of persistent effects: capture everything that is due, then pulse and decay, then expire.

use super::{
    Simulation,
    effects::Instance,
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
        let mut work = Vec::new();
        for stacks in (1..=self.stacks).rev() {
            if self.captured.period > 0 {
                self.earn_pulses(self.captured.period, now);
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
                work.push(Work::Expiration);
                break;
            }
            self.end = self.end.saturating_add(self.captured.duration);
            work.push(Work::Decay);
        }
        work
    }

    fn pulsed_event(&self, target: Handle, number: u64, outcome: Outcome) -> Event {
        self.event(target, "effect_pulsed").with("number", number).with("result", result(&outcome))
    }
}

impl Transaction<'_> {
    /// Suspension and `pulse_blocks` are reported in the event, and are not failures.
    pub fn pulse(&mut self, target: Handle, instance: &Instance, number: u64) -> Outcome {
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
            self.run_body(effect, target, &captured, instance.stacks)?;
            if radiates {
                self.run_area(effect, target, &captured)?;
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
            let outcome = self.transact(|transaction| match work {
                Work::Pulse(number) => transaction.pulse(target, &instance, number),
                Work::Decay => transaction.decay(target, &instance),
                Work::Expiration => transaction.drop_instance(target, &instance, "expired"),
            });
            if outcome.is_err() {
                let Work::Pulse(number) = work else { unreachable!("only a pulse can fail") };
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
        due.sort_by_key(|&(_, work)| work == Work::Expiration);
        due
    }
}
