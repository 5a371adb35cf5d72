//! The arithmetic of damage stages.

use super::attribute::Bounds;
use super::{finite, max, min, unsigned_zero};
use crate::Fault;

/// A stage that needs nothing but the damage so far and its operand.
#[derive(Clone, Copy, Debug)]
pub enum Adjustment {
    /// Multiplies the damage.
    Scale,
    /// Takes from the damage.
    Subtract,
    /// Lowers the damage as armor does, with this constant.
    Ratio(f32),
    /// Raises the damage to the operand.
    Floor,
}

impl Adjustment {
    /// The damage after the stage. A floor holds only for a hit that `has_force`: one that had
    /// damage to begin with, or after the last pool that absorbed from it.
    #[inline]
    pub fn apply(self, damage: f32, by: f32, has_force: bool) -> Result<f32, Fault> {
        let after = match self {
            Self::Scale => damage * max(by, 0.0),
            Self::Subtract => max(finite(damage - by)?, 0.0),
            Self::Ratio(constant) => finite(damage * constant)? / finite(constant + max(by, 0.0))?,
            Self::Floor if has_force => max(damage, by),
            Self::Floor => damage,
        };
        finite(after).map(unsigned_zero)
    }
}

/// How much of `damage` a pool that holds `held` takes, if its stage absorbs the fraction `by`.
#[inline]
pub fn absorbed(damage: f32, shield_bypass: f32, by: f32, held: f32) -> f32 {
    min(max(held, 0.0), (damage - damage * shield_bypass) * Bounds::FRACTION.clamp(by))
}
