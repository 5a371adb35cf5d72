//! The eight workloads: how each is paced and counted, and the speed that Maniple must reach in it.

use std::fmt;

use clap::ValueEnum;

use crate::rules::{EFFECT_DURATION_NS, SECOND_NS};

const TICKS_PER_SECOND: u64 = 60;

/// One kind of work. The sizes are those at a scale of 1, where there are 500,000 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Workload {
    /// 200,000 queued hits in each tick.
    Damage,
    /// The same with a kill reactor and a team policy.
    DamageReactive,
    /// 1,000,000 effects with a period of 1 s, at 60 Hz.
    PulsesSparse,
    /// The same with periods of 0.5, 1, 2 and 3.33 s.
    PulsesMixed,
    /// The effects of `pulses_sparse` with ticks of 1 s, so that all pulse in every tick.
    PulsesDense,
    /// 1,000,000 effects and a cooldown on every unit, with nothing due.
    Idle,
    /// 100,000 queued activations in each tick.
    Abilities,
    /// 200,000 homing projectiles in flight.
    Projectiles,
}

/// A step is one timed span. Inputs are made before it and the log is read after it.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// Ticks that it takes to reach a steady state.
    pub warm_up_ticks: u64,
    pub steps_per_round: u64,
    pub ticks_per_step: u64,
}

impl Workload {
    /// Every workload, in the order in which they are reported.
    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }

    /// What one operation is.
    pub fn operation(self) -> &'static str {
        match self {
            Self::Damage | Self::DamageReactive => "hit",
            Self::PulsesSparse | Self::PulsesMixed | Self::PulsesDense => "pulse",
            Self::Idle => "tick",
            Self::Abilities => "activation",
            Self::Projectiles => "projectile in flight",
        }
    }

    pub(crate) fn pace(self) -> Pace {
        let (warm_up_ticks, steps_per_round, ticks_per_step) = match self {
            Self::Damage | Self::DamageReactive => (2, 4, 1),
            Self::PulsesSparse | Self::PulsesMixed => (self.seeding_ticks() + 60, 30, 1),
            Self::PulsesDense => (self.seeding_ticks() + 2, 2, 1),
            // One idle tick is too short for the clock to resolve.
            Self::Idle => (self.seeding_ticks() + 1, 1, 500),
            Self::Abilities => (15, 3, 1),
            Self::Projectiles => (120, 8, 1),
        };
        Pace { warm_up_ticks, steps_per_round, ticks_per_step }
    }

    /// Effects are first applied over one effect's lifetime, which spreads their phases and ages.
    pub(crate) fn seeding_ticks(self) -> u64 {
        EFFECT_DURATION_NS / SECOND_NS * self.ticks_per_second()
    }

    pub(crate) fn ticks_per_second(self) -> u64 {
        if self == Self::PulsesDense { 1 } else { TICKS_PER_SECOND }
    }

    /// The length of a tick, counted from 0. Lengths differ by 1 ns so that a second never drifts.
    pub(crate) fn delta_ns(self, tick: u64) -> u64 {
        let start = |tick| tick * SECOND_NS / self.ticks_per_second();
        start(tick + 1) - start(tick)
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
