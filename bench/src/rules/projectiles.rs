//! The homing projectile and its motion.

use super::{Attack, Blow, MILLISECOND_NS, SECOND_NS, Wound};
use crate::log::{DamageApplied, Finish, Log};

/// The side of the square on which units stand.
pub const FIELD_SIZE: f32 = 1000.0;

/// Two units are 521 apart on average, which takes 50 ticks at this speed: 2% land in each tick.
pub const PROJECTILE_SPEED: f32 = 630.0;
pub const PROJECTILE_RADIUS: f32 = 0.5;

/// Too short for the longest few flights.
pub const PROJECTILE_LIFETIME_NS: u64 = 1750 * MILLISECOND_NS;

/// Each launch brings its own roll.
pub const PROJECTILE_BLOW: Blow =
    Blow { definition: 1, amount: 30.0, penetration: 2.0, crit_roll: 1.0, shield_bypass: 0.5 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Hit,
    Expired,
    TargetLost,
}

/// The part of a projectile that every tick needs.
#[derive(Clone, Copy)]
pub struct Flight<H> {
    pub target: H,
    pub position: [f32; 3],
    pub lifetime_ns: u64,
}

/// The part that only its impact needs.
#[derive(Clone, Copy)]
pub struct Payload<H> {
    pub id: u64,
    pub source: H,
    pub attack: Attack,
    pub crit_roll: f32,
}

/// A tick's length and the distance flown in it, worked out once for all projectiles.
#[derive(Clone, Copy)]
pub struct Stride {
    delta_ns: u64,
    distance: f32,
}

impl Stride {
    #[inline]
    pub fn new(delta_ns: u64) -> Self {
        let seconds = (delta_ns as f64 / SECOND_NS as f64) as f32;
        Self { delta_ns, distance: PROJECTILE_SPEED * seconds }
    }
}

impl<H> Flight<H> {
    pub fn new(position: [f32; 3], target: H) -> Self {
        Self { target, position, lifetime_ns: PROJECTILE_LIFETIME_NS }
    }

    /// Moves toward `goal`, the position of the target if it still exists.
    #[inline]
    pub fn advance(&mut self, goal: Option<[f32; 3]>, tick: Stride) -> Option<Ending> {
        let Some(goal) = goal else { return Some(Ending::TargetLost) };
        let stride =
            if self.lifetime_ns < tick.delta_ns { Stride::new(self.lifetime_ns) } else { tick };
        self.lifetime_ns -= stride.delta_ns;
        let [x, y, z] = self.position;
        let [dx, dy, dz] = [goal[0] - x, goal[1] - y, goal[2] - z];
        let distance = ((dx * dx + dy * dy) + dz * dz).sqrt();
        if distance <= stride.distance + PROJECTILE_RADIUS {
            return Some(Ending::Hit);
        }
        let share = stride.distance / distance;
        self.position = [x + dx * share, y + dy * share, z + dz * share];
        (self.lifetime_ns == 0).then_some(Ending::Expired)
    }
}

/// A flight that has ended and waits for its turn to commit.
#[derive(Clone, Copy)]
pub struct Landing<H> {
    pub projectile: H,
    pub target: H,
    pub payload: Payload<H>,
    pub ending: Ending,
}

impl<H: Copy + PartialEq> Landing<H> {
    /// Logs the finish and, for a hit, the damage that `strike` does to the target.
    #[inline]
    pub fn commit(self, log: &mut Log<H>, strike: impl FnOnce(&Blow, Attack) -> Option<Wound>) {
        let Self { target, payload: Payload { id, source, attack, crit_roll }, ending, .. } = self;
        log.finishes.push(Finish { target, source, id, ending });
        if ending == Ending::Hit
            && source != target
            && let Some(wound) = strike(&Blow { crit_roll, ..PROJECTILE_BLOW }, attack)
        {
            log.damage.push(DamageApplied { target, source, wound });
        }
    }
}
