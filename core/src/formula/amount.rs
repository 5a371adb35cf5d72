//! What keeps rounding from deciding a fight: large values keep a remainder, and a crumb counts as nothing.

use super::attribute::{Bounds, Change};
use super::{finite, max, min};
use crate::Fault;

/// From here on an `f32` is too coarse for everyday hits, so a value keeps a remainder.
pub const LARGE: f32 = (1 << 20) as f32;

/// No crumb is a greater part of its hit or cost.
pub const MOST_TOLERANCE: f32 = 1e-4;

/// Whether `left` is only a rounding error beside a hit or a cost of `amount`. A whole point never
/// is, unless the amount is large.
#[inline]
pub fn is_crumb(left: f32, amount: f32) -> bool {
    left < min(amount * MOST_TOLERANCE, max(0.25, amount / LARGE))
}

/// A base, with the part of it that the `f32` cannot hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amount {
    /// The nearest `f32`, which is what rules and hosts read.
    pub value: f32,
    /// It is 0 unless the value is [`LARGE`].
    pub remainder: f64,
}

impl Amount {
    /// Exactly `value`.
    pub fn new(value: f32) -> Self {
        Self { value, remainder: 0.0 }
    }

    /// What `change` leaves of it. Small values get the bits of [`Change::of`].
    pub fn changed(self, change: Change, bounds: Bounds) -> Result<Self, Fault> {
        let plain = change.of(self.value, bounds)?;
        if max(self.value.abs(), plain.abs()) < LARGE {
            return Ok(Self::new(plain));
        }
        let (scale, offset) = (f64::from(change.scale), f64::from(change.offset));
        let (scaled, rest) = (f64::from(self.value) * scale, self.remainder * scale + offset);
        let value = finite((scaled + rest) as f32)?;
        let remainder = (scaled - f64::from(value)) + rest;
        let is_over = value > bounds.max || value == bounds.max && remainder > 0.0;
        let is_under = value < bounds.min || value == bounds.min && remainder < 0.0;
        let is_kept = !is_over && !is_under && value.abs() >= LARGE;
        Ok(Self {
            value: bounds.clamp(value),
            remainder: if is_kept { remainder + 0.0 } else { 0.0 },
        })
    }

    /// How much more it is than `other`.
    pub fn minus(self, other: Self) -> f32 {
        ((f64::from(self.value) - f64::from(other.value)) + (self.remainder - other.remainder))
            as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ChangeOp;

    fn after(start: f32, operands: impl IntoIterator<Item = f32>, bounds: Bounds) -> Amount {
        let add = |held: Amount, operand| {
            held.changed(Change::new(ChangeOp::Add, operand), bounds).unwrap()
        };
        operands.into_iter().fold(Amount::new(start), add)
    }

    #[test]
    fn small_changes_add_up_on_any_large_value() {
        for start in [2e6, 1e9, 1e15, -1e20] {
            assert_eq!(
                Amount::new(start).minus(after(start, [-25.0; 10_000], Bounds::NONE)),
                250_000.0
            );
        }
    }

    #[test]
    fn a_bound_leaves_no_remainder_beyond_it() {
        let bounds = Bounds { min: 0.0, max: 1e9 };
        assert_eq!(after(1e9, [-25.0, 10.0], bounds), Amount { value: 1e9, remainder: -15.0 });
        assert_eq!(after(1e9, [-25.0, 30.0], bounds), Amount::new(1e9));
    }

    #[test]
    fn a_whole_point_is_no_crumb_of_a_hit_of_a_million() {
        assert!(is_crumb(3e-8, 0.2) && is_crumb(64.0, 3.3e8));
        assert!(!is_crumb(1.0, 1e6) && !is_crumb(0.002, 10.0));
    }
}
