//! The checksum of a run: each kind of event in the order in which it was published, and the final state.
//!
//! Handles differ between libraries, so units are named by number.

use crate::log::{Completion, DamageApplied, Finish, Pulse};
use crate::random::scramble;
use crate::rules::{Ending, Fault, Vitals, tag};

/// What every implementation must agree on about a unit when a run ends.
#[derive(Clone, Copy)]
pub struct UnitState {
    pub health: f32,
    pub shield: f32,
    pub armor: f32,
    pub power: f32,
    pub mana: f32,
    pub dead: bool,
    pub cooldown_left_ns: u64,
}

impl UnitState {
    /// The state of a unit with no mana and no cooldown.
    pub fn new(Vitals { health, shield, tags }: Vitals, armor: f32, power: f32) -> Self {
        Self {
            health,
            shield,
            armor,
            power,
            mana: 0.0,
            dead: tags & tag::DEAD != 0,
            cooldown_left_ns: 0,
        }
    }
}

/// Counts of what was logged, which show whether a workload has the mix that it claims.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Queued requests that completed, with or without success.
    pub completions: u64,
    /// Completions that were not a success.
    pub failures: u64,
    /// Failures for a stale source or target.
    pub stale: u64,
    /// Failures for a blocking tag.
    pub blocked: u64,
    /// Failures by the team policy.
    pub denied: u64,
    /// Failures for a dead target.
    pub dead: u64,
    /// Hits that were applied.
    pub hits: u64,
    /// Hits that killed.
    pub kills: u64,
    /// Pulses of periodic effects.
    pub pulses: u64,
    /// Projectiles that ended their flight.
    pub finishes: u64,
    /// Finishes that reached their target.
    pub impacts: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Hash(pub u64);

impl Hash {
    pub fn add(&mut self, words: &[u64]) {
        for word in words {
            // The increment keeps a run of zeros from vanishing.
            self.0 = scramble(self.0 ^ word).wrapping_add(1);
        }
    }
}

fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[derive(Default)]
pub struct Digest {
    damage: Hash,
    completions: Hash,
    pulses: Hash,
    finishes: Hash,
    pub tally: Tally,
    /// Units killed since this was last emptied.
    pub killed: Vec<u32>,
}

impl Digest {
    pub fn damage(&mut self, DamageApplied { target, source, wound }: DamageApplied<u32>) {
        let flags =
            u32::from_le_bytes([wound.definition, wound.critical.into(), wound.killed.into(), 0]);
        self.damage.add(&[
            pair(target, source),
            pair(flags, wound.final_damage.to_bits()),
            pair(wound.shield_damage.to_bits(), wound.health_damage.to_bits()),
        ]);
        self.tally.hits += 1;
        if wound.killed {
            self.tally.kills += 1;
            self.killed.push(target);
        }
    }

    pub fn completion(&mut self, Completion { id, result }: Completion) {
        self.completions.add(&[id, result.map_or_else(|fault| fault as u64 + 1, |()| 0)]);
        self.tally.completions += 1;
        self.tally.failures += u64::from(result.is_err());
        match result {
            Err(Fault::StaleTarget | Fault::StaleSource) => self.tally.stale += 1,
            Err(Fault::BlockedTag) => self.tally.blocked += 1,
            Err(Fault::PolicyDenied) => self.tally.denied += 1,
            Err(Fault::TargetDead) => self.tally.dead += 1,
            _ => {}
        }
    }

    pub fn pulse(&mut self, Pulse { target, handle, number, definition }: Pulse<u32>) {
        self.pulses.add(&[pair(target, number << 8 | u32::from(definition)), handle]);
        self.tally.pulses += 1;
    }

    pub fn finish(&mut self, Finish { target, source, id, ending }: Finish<u32>) {
        self.finishes.add(&[pair(target, source), id, ending as u64]);
        self.tally.finishes += 1;
        self.tally.impacts += u64::from(ending == Ending::Hit);
    }

    pub fn checksum(&self, units: impl Iterator<Item = UnitState>) -> u64 {
        let mut hash = Hash::default();
        hash.add(&[self.damage.0, self.completions.0, self.pulses.0, self.finishes.0]);
        for unit in units {
            hash.add(&[
                pair(unit.health.to_bits(), unit.shield.to_bits()),
                pair(unit.armor.to_bits(), unit.power.to_bits()),
                pair(unit.mana.to_bits(), unit.dead.into()),
                unit.cooldown_left_ns,
            ]);
        }
        hash.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNIT: UnitState = UnitState {
        health: 1.0,
        shield: 0.0,
        armor: 0.0,
        power: 0.0,
        mana: 0.0,
        dead: false,
        cooldown_left_ns: 0,
    };

    fn checksum(handles: &[u64], unit: UnitState) -> u64 {
        let mut digest = Digest::default();
        for &handle in handles {
            digest.pulse(Pulse { target: 0, handle, number: 1, definition: 0 });
        }
        digest.checksum([unit].into_iter())
    }

    #[test]
    fn the_order_of_events_counts() {
        assert_ne!(checksum(&[1, 2], UNIT), checksum(&[2, 1], UNIT));
    }

    #[test]
    fn the_last_bit_of_state_counts() {
        assert_ne!(
            checksum(&[], UNIT),
            checksum(&[], UnitState { health: 1.0_f32.next_up(), ..UNIT })
        );
    }
}
