//! The scheduler of persistent effects: capture everything that is due, then pulse, then expire.

use super::{
    Simulation,
    effects::{Context, Instance},
    event::Event,
    fault::{Fault, Outcome, require, result},
    transaction::Transaction,
    world::Handle,
};

impl Instance {
    fn earn_pulses(&mut self, period: u64, now: u64) {
        // A division, because one long tick can earn billions.
        if let Some(overdue) = now.min(self.end).checked_sub(self.next_pulse) {
            let earned = overdue / period + 1;
            self.backlog += earned;
            self.next_pulse = self.next_pulse.saturating_add(earned * period);
        }
    }

    fn pulsed_event(&self, target: Handle, number: u64, outcome: Outcome) -> Event {
        self.event(target, "effect_pulsed").with("number", number).with("result", result(&outcome))
    }
}

impl Transaction<'_> {
    /// Suspension and `pulse_blocks` are reported in the event, and are not failures.
    pub fn pulse(&mut self, target: Handle, instance: &Instance, number: u64) -> Outcome {
        let effect = &self.rules.effects[&instance.effect];
        let allowed = require(!instance.suspended, Fault::Suspended)
            .and(self.world[target].check_blocks(&effect.pulse_blocks));
        if allowed.is_ok() {
            let context = Context::of(instance.captured.source);
            self.run_body(effect, target, &instance.captured, instance.stacks, &context)?;
        }
        self.events.push(instance.pulsed_event(target, number, allowed));
        Ok(())
    }
}

impl Simulation<'_> {
    pub fn advance_effects(&mut self, delta: u64) {
        self.world.effect_clock += delta;
        let (pulses, expirations) = self.capture_due_effects();
        for (handle, number) in pulses {
            if let Some((target, instance)) = self.world.find_instance(handle)
                && let Err(fault) =
                    self.transact(|transaction| transaction.pulse(target, &instance, number))
            {
                self.publish(instance.pulsed_event(target, number, Err(fault)));
            }
        }
        for handle in expirations {
            if let Some((target, instance)) = self.world.find_instance(handle) {
                self.transact(|transaction| transaction.expire(target, &instance))
                    .expect("a removal cannot fail");
            }
        }
    }

    /// Pulses as (handle, number), and expirations, both in entity and then handle order.
    fn capture_due_effects(&mut self) -> (Vec<(u64, u64)>, Vec<u64>) {
        let (now, catch_up) = (self.world.effect_clock, self.catch_up());
        let (mut pulses, mut expirations) = (Vec::new(), Vec::new());
        for target in self.world.handles() {
            for instance in &mut self.world[target].effects {
                if instance.captured.period > 0 {
                    instance.earn_pulses(instance.captured.period, now);
                }
                for _ in 0..instance.backlog.min(catch_up) {
                    instance.backlog -= 1;
                    instance.pulses_captured += 1;
                    pulses.push((instance.handle, instance.pulses_captured));
                }
                if instance.end <= now && instance.backlog == 0 {
                    instance.expiring = true;
                    expirations.push(instance.handle);
                }
            }
        }
        (pulses, expirations)
    }
}
