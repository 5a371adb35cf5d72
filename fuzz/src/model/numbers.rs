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

pub fn vector(parts: [f64; 3]) -> [f32; 3] {
    parts.map(|part| part as f32)
}

pub fn finite_point(point: [f32; 3]) -> Outcome<[f32; 3]> {
    require(point.iter().all(|part| part.is_finite()), Fault::NonFinite).map(|()| point)
}

pub fn sum(point: [f32; 3], path: [f32; 3]) -> [f32; 3] {
    [0, 1, 2].map(|axis| point[axis] + path[axis])
}

/// The point that is `distance` from `start` along `path`, or `start` if the path has no length.
pub fn along(start: [f32; 3], path: [f32; 3], distance: f32) -> [f32; 3] {
    let whole = length(path);
    if whole > 0.0 { sum(start, path.map(|part| part / whole * distance)) } else { start }
}

pub fn seconds(nanoseconds: u64) -> f32 {
    (nanoseconds as f64 / 1e9) as f32
}

/// The cosine of half of `degrees`: the sine of what that lacks of a right angle, by eleven terms of its series.
pub fn cosine_of_half(degrees: f32) -> f32 {
    let rest = std::f64::consts::FRAC_PI_2 - f64::from(degrees * 0.008_726_646);
    let mut sum = 1.0;
    for term in (1..=10).rev() {
        sum = 1.0 - sum * (rest * rest) / f64::from(2 * term * (2 * term + 1));
    }
    (rest * sum) as f32
}
