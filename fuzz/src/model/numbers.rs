//! Arithmetic that several systems share.

use super::fault::{Fault, Outcome, require};

/// A base of this size or more keeps a remainder.
pub const LARGE: f32 = 1_048_576.0;

/// Whether `part` counts as nothing beside a hit or a cost of `amount`.
pub fn is_crumb(part: f32, amount: f32) -> bool {
    part < (amount / 10_000.0).min((amount / LARGE).max(0.25))
}

/// A number of the file, or its default.
pub fn number_or(number: Option<f64>, default: f32) -> f32 {
    number.map_or(default, |number| number as f32)
}

pub fn finite(value: f32) -> Outcome<f32> {
    require(value.is_finite(), Fault::NonFinite).map(|()| value)
}

pub fn fraction(value: f32) -> Outcome {
    require((0.0..=1.0).contains(&finite(value)?), Fault::OutOfRange)
}

pub fn without_negative_zero(value: f32) -> f32 {
    if value == 0.0 { 0.0 } else { value }
}

pub fn difference(to: [f32; 3], from: [f32; 3]) -> [f32; 3] {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

pub fn length([x, y, z]: [f32; 3]) -> f32 {
    ((x * x + y * y) + z * z).sqrt()
}
