//! The numbers of every definition, and the formulas that the peers and floors share.
//!
//! Maniple takes only the numbers from here. Its arithmetic is its own, so equal checksums mean something.

// The floors alone need only a part of this.
#![cfg_attr(not(feature = "peers"), allow(dead_code))]

mod abilities;
mod damage;
mod effects;
mod projectiles;

pub use abilities::*;
pub use damage::*;
pub use effects::*;
pub use projectiles::*;

pub const SECOND_NS: u64 = 1_000_000_000;
pub const MILLISECOND_NS: u64 = 1_000_000;

/// Every attribute has a minimum of 0. These also have a maximum.
pub const MAX_HEALTH: f32 = 20_000.0;
pub const MAX_POWER: f32 = 40.0;

/// The reasons for which a request fails in these workloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    StaleTarget,
    StaleSource,
    SelfDamage,
    PolicyDenied,
    BlockedTag,
    TargetDead,
    Busy,
    OnCooldown,
    Insufficient,
}

/// Sorts by entity index and then by id in one comparison. No run reaches 2^24 entities or 2^40 ids.
#[inline]
pub fn order_key(entity_index: u32, id: u64) -> u64 {
    u64::from(entity_index) << 40 | id
}

// One instruction each, where `f32::max` and `f32::min` take several to handle NaN.
#[inline]
fn max(left: f32, right: f32) -> f32 {
    if right > left { right } else { left }
}

#[inline]
fn min(left: f32, right: f32) -> f32 {
    if right < left { right } else { left }
}

#[inline]
fn clamp(value: f32, low: f32, high: f32) -> f32 {
    max(low, min(high, value))
}
