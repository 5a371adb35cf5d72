//! The arithmetic of every rule, as pure functions.
//!
//! Only `+ - * / sqrt` and comparisons appear, in a fixed order, because IEEE 754 gives those the same
//! bits on every CPU. `f32::max` and `f32::min` do not qualify: they may return either zero.

pub mod amount;
pub mod arithmetic;
pub mod attribute;
pub mod code;
pub mod damage;

pub mod motion;
pub mod odds;
pub mod rolls;
pub mod stage;

/// The greater value, or `right` if they are equal.
#[inline(always)]
pub fn max(left: f32, right: f32) -> f32 {
    if left > right { left } else { right }
}

/// The lesser value, or `right` if they are equal.
#[inline(always)]
pub fn min(left: f32, right: f32) -> f32 {
    if left < right { left } else { right }
}

/// Turns -0 into 0. Every value that is stored or published passes through here.
#[inline(always)]
pub fn unsigned_zero(value: f32) -> f32 {
    value + 0.0
}

/// `value`. It tells the compiler that this path is seldom taken, so that the others get the registers.
#[cold]
#[inline(always)]
pub fn rare<T>(value: T) -> T {
    value
}

/// `value`, if it is finite.
#[inline(always)]
pub fn finite(value: f32) -> Result<f32, crate::Fault> {
    if value.is_finite() { Ok(value) } else { Err(rare(crate::Fault::NonFinite)) }
}

/// Whether `value` is within 0 to 1.
#[inline(always)]
pub fn is_fraction(value: f32) -> bool {
    (0.0..=1.0).contains(&value)
}

/// Whether all `values` are finite, in one comparison: `x * 0` is 0 unless `x` is infinite or NaN.
#[inline(always)]
pub fn all_finite<const N: usize>(values: [f32; N]) -> bool {
    values.into_iter().fold(0.0, |product, value| product * value) == 0.0
}

/// `yes` if `test` holds, and otherwise `no`. In a loop, an `if` becomes a choice of addresses or a masked
/// store, both of which are slow, whereas this runs in vectors.
#[inline(always)]
pub fn blend(test: bool, [yes, no]: [u32; 2]) -> u32 {
    no ^ (yes ^ no) & u32::from(test).wrapping_neg()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_zeros_min_and_max_give_the_second() {
        for [left, right] in [[0.0, -0.0], [-0.0, 0.0f32]] {
            assert_eq!(
                [min(left, right), max(left, right)].map(f32::to_bits),
                [right.to_bits(); 2]
            );
        }
    }
}
