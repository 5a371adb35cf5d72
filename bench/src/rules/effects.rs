//! Periodic effects.

use super::{MAX_HEALTH, MILLISECOND_NS, SECOND_NS, clamp};
use crate::log::Pulse;

pub const EFFECT_DURATION_NS: u64 = 10 * SECOND_NS;

/// Longer than any run lasts on the simulated clock.
pub const IDLE_NS: u64 = 3600 * SECOND_NS;

pub struct PeriodicRule {
    pub period_ns: u64,
    pub duration_ns: u64,
    pub health_change: f32,
}

const fn every(period_ms: u64, health_change: f32) -> PeriodicRule {
    PeriodicRule {
        period_ns: period_ms * MILLISECOND_NS,
        duration_ns: EFFECT_DURATION_NS,
        health_change,
    }
}

pub const UNIFORM_EFFECTS: &[PeriodicRule] = &[every(1000, -1.3)];
pub const MIXED_EFFECTS: &[PeriodicRule] =
    &[every(500, -0.7), every(1000, -1.3), every(2000, 2.9), every(3330, 4.1)];
pub const IDLE_EFFECTS: &[PeriodicRule] =
    &[PeriodicRule { period_ns: IDLE_NS, duration_ns: 10 * IDLE_NS, health_change: -1.3 }];

#[inline]
pub fn pulsed(health: f32, rule: &PeriodicRule) -> f32 {
    clamp(health + rule.health_change, 0.0, MAX_HEALTH)
}

/// A live effect on the entity with handle `H`.
#[derive(Clone, Copy)]
pub struct Periodic<H> {
    /// The latest pulse, which also says what the effect is and where.
    pulse: Pulse<H>,
    next_ns: u64,
    end_ns: u64,
}

impl<H: Copy> Periodic<H> {
    pub fn new(
        target: H,
        definition: u8,
        handle: u64,
        rules: &[PeriodicRule],
        now_ns: u64,
    ) -> Self {
        let rule = &rules[usize::from(definition)];
        Self {
            pulse: Pulse { target, handle, number: 0, definition },
            next_ns: now_ns + rule.period_ns,
            end_ns: now_ns + rule.duration_ns,
        }
    }

    /// When the effect next needs attention.
    #[inline]
    pub fn wake_ns(&self) -> u64 {
        self.next_ns.min(self.end_ns)
    }

    /// Adds the pulse and the expiration that are due, and gives the next `wake_ns`. `entity` is the effect's own.
    /// No tick is longer than a period, so there is never a backlog.
    #[inline]
    pub fn advance(
        &mut self,
        entity: H,
        rules: &[PeriodicRule],
        now_ns: u64,
        due: &mut Due<H>,
    ) -> u64 {
        if self.next_ns <= now_ns.min(self.end_ns) {
            self.next_ns += rules[usize::from(self.pulse.definition)].period_ns;
            self.pulse.number += 1;
            due.pulses.push(self.pulse);
        }
        if self.end_ns <= now_ns {
            due.expirations.push((entity, self.pulse));
        }
        self.wake_ns()
    }
}

/// What one part of a scan found. The alignment keeps two threads off one cache line.
#[repr(align(64))]
pub struct Due<H> {
    pulses: Vec<Pulse<H>>,
    /// Each expiring effect's own entity, with its latest pulse.
    expirations: Vec<(H, Pulse<H>)>,
}

impl<H> Default for Due<H> {
    fn default() -> Self {
        Self { pulses: Vec::new(), expirations: Vec::new() }
    }
}

impl<H> Due<H> {
    pub fn move_into(&mut self, pulses: &mut Vec<Pulse<H>>, expirations: &mut Vec<(H, Pulse<H>)>) {
        pulses.append(&mut self.pulses);
        expirations.append(&mut self.expirations);
    }
}
