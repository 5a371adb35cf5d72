//! The ability that every unit has, with or without a cast time, and its debuff.

use super::{Blow, CRUMB, Fault, MILLISECOND_NS, max};

pub const MANA_COST: f32 = 10.0;

/// A unit's turn comes every fifth tick, so a cast and the cooldown after it fit in five ticks.
pub const COOLDOWN_NS: u64 = 40 * MILLISECOND_NS;
pub const CAST_TIME_NS: u64 = 30 * MILLISECOND_NS;

/// Each activation brings its own roll.
pub const ABILITY_BLOW: Blow =
    Blow { definition: 3, amount: 24.0, penetration: 5.0, crit_roll: 1.0, shield_bypass: 0.25 };

pub const DEBUFF_DURATION_NS: u64 = 110 * MILLISECOND_NS;
pub const DEBUFF_STACK_LIMIT: u8 = 5;
pub const DEBUFF_ARMOR: f32 = -4.5;

/// Checked at activation, and again when a cast commits.
#[inline]
pub fn requirements(ready_ns: u64, mana: f32, now_ns: u64) -> Result<(), Fault> {
    if ready_ns > now_ns {
        Err(Fault::OnCooldown)
    } else if MANA_COST - mana >= MANA_COST * CRUMB {
        Err(Fault::Insufficient)
    } else {
        Ok(())
    }
}

#[inline]
pub fn paid(mana: f32) -> f32 {
    max(0.0, mana - MANA_COST)
}

#[inline]
pub fn debuffed(base_armor: f32, stacks: u8) -> f32 {
    max(0.0, base_armor + DEBUFF_ARMOR * f32::from(stacks))
}
