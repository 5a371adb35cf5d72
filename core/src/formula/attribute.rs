//! Bounds, changes and modifiers.

use super::{finite, max, min, unsigned_zero};
use crate::{ChangeOp, Fault, ModifierOp};

/// The range of an attribute. A missing bound is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lower bound, which wins if the two cross.
    pub min: f32,
    /// The upper bound.
    pub max: f32,
}

impl Bounds {
    /// No bounds.
    pub const NONE: Self = Self { min: f32::NEG_INFINITY, max: f32::INFINITY };

    /// The range of a chance or a fraction.
    pub const FRACTION: Self = Self { min: 0.0, max: 1.0 };

    /// The nearest value within the bounds.
    #[inline(always)]
    pub fn clamp(self, value: f32) -> f32 {
        unsigned_zero(max(self.min, min(self.max, value)))
    }
}

/// A change to a finite base, as `base * scale + offset`, which takes no branch.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Change {
    pub(super) scale: f32,
    pub(super) offset: f32,
}

impl Change {
    /// The change that `op` makes with `operand`.
    #[inline(always)]
    pub fn new(op: ChangeOp, operand: f32) -> Self {
        match op {
            ChangeOp::Add => Self { scale: 1.0, offset: operand },
            ChangeOp::Set => Self { scale: 0.0, offset: operand },
            ChangeOp::Multiply => Self { scale: operand, offset: 0.0 },
        }
    }

    /// The base that it leaves.
    #[inline(always)]
    pub fn of(self, base: f32, bounds: Bounds) -> Result<f32, Fault> {
        Ok(bounds.clamp(finite(self.unbounded(base))?))
    }

    /// The base that it would leave with no bounds, which may not be finite.
    #[inline(always)]
    pub fn unbounded(self, base: f32) -> f32 {
        base * self.scale + self.offset
    }

    /// How much it takes away, if it is a subtraction, or else 0.
    #[inline]
    pub fn taken(self) -> f32 {
        if self.scale == 1.0 { max(-self.offset, 0.0) } else { 0.0 }
    }
}

/// How strong a modifier is, among those of its group.
pub fn strength(op: ModifierOp, magnitude: f32, stacks: u16) -> f32 {
    match op {
        ModifierOp::Add | ModifierOp::Percent => saturate(magnitude * f32::from(stacks)).abs(),
        ModifierOp::Multiply => (magnitude - 1.0).abs(),
        ModifierOp::Override => magnitude.abs(),
    }
}

/// The modifiers of one attribute, folded in order. Every step saturates, so that removing a
/// modifier cannot fail.
///
/// Without `SATURATES` it is quicker, and an overflow at any step leaves a total that is not finite.
#[derive(Clone, Debug)]
pub struct ModifierTotals<const SATURATES: bool> {
    added: f32,
    percent: f32,
    multiplied: f32,
    overridden: Option<f32>,
}

#[inline(always)]
fn saturate(value: f32) -> f32 {
    max(f32::MIN, min(f32::MAX, value))
}

impl<const SATURATES: bool> Default for ModifierTotals<SATURATES> {
    #[inline(always)]
    fn default() -> Self {
        Self { added: 0.0, percent: 0.0, multiplied: 1.0, overridden: None }
    }
}

impl<const SATURATES: bool> ModifierTotals<SATURATES> {
    #[inline(always)]
    fn step(value: f32) -> f32 {
        if SATURATES { saturate(value) } else { value }
    }

    /// Folds in the next modifier.
    #[inline]
    pub fn include(&mut self, op: ModifierOp, magnitude: f32, stacks: u16) {
        let stacked = Self::step(magnitude * f32::from(stacks));
        match op {
            ModifierOp::Add => self.added = Self::step(self.added + stacked),
            ModifierOp::Percent => self.percent = Self::step(self.percent + stacked),
            ModifierOp::Multiply => {
                (0..stacks).for_each(|_| self.multiplied = Self::step(self.multiplied * magnitude))
            }
            ModifierOp::Override => self.overridden = Some(magnitude),
        }
    }

    /// The value of an attribute with this `base`, before its bounds.
    #[inline]
    pub fn total(&self, base: f32) -> f32 {
        let scaled = Self::step(Self::step(base + self.added) * Self::step(1.0 + self.percent));
        self.overridden.unwrap_or(Self::step(scaled * self.multiplied))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_minimum_wins_when_bounds_cross() {
        assert_eq!(Bounds { min: 5.0, max: 2.0 }.clamp(3.0), 5.0);
    }

    #[test]
    fn negative_zero_is_never_stored() {
        assert_eq!(
            Change::new(ChangeOp::Multiply, 0.0).of(-4.0, Bounds::NONE).map(f32::to_bits),
            Ok(0)
        );
    }

    #[test]
    fn a_clamp_does_not_hide_an_overflow() {
        assert_eq!(
            Change::new(ChangeOp::Multiply, 10.0).of(1e38, Bounds::FRACTION),
            Err(Fault::NonFinite)
        );
    }

    #[test]
    fn modifiers_add_then_scale_then_multiply() {
        let mut totals = ModifierTotals::<true>::default();
        totals.include(ModifierOp::Multiply, 2.0, 3);
        totals.include(ModifierOp::Percent, 0.25, 2);
        totals.include(ModifierOp::Add, 5.0, 2);
        assert_eq!(totals.total(10.0), (10.0 + 10.0) * 1.5 * 8.0);
    }

    #[test]
    fn modifiers_saturate_in_place_of_overflowing() {
        let mut totals = ModifierTotals::<true>::default();
        totals.include(ModifierOp::Add, 3e38, 2);
        totals.include(ModifierOp::Add, -3e38, 2);
        assert_eq!(totals.total(7.0), 7.0);
    }
}
