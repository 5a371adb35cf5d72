//! Distance and flight. An overflow here is no fault: the comparisons that follow are simply false.

/// The vector from `from` to `to`.
#[inline(always)]
pub fn offset(from: [f32; 3], to: [f32; 3]) -> [f32; 3] {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

/// The length of a vector.
#[inline(always)]
pub fn length([x, y, z]: [f32; 3]) -> f32 {
    ((x * x + y * y) + z * z).sqrt()
}

/// A flight time in seconds.
#[inline(always)]
pub fn seconds(nanoseconds: u64) -> f32 {
    (nanoseconds as f64 / 1e9) as f32
}

/// Moves `position` by `step` toward `target`, or returns `None` for a hit.
#[inline(always)]
pub fn home(position: [f32; 3], target: [f32; 3], step: f32, radius: f32) -> Option<[f32; 3]> {
    let [x, y, z] = offset(position, target);
    let distance = length([x, y, z]);
    if distance <= step + radius {
        return None;
    }
    let fraction = step / distance;
    Some([position[0] + x * fraction, position[1] + y * fraction, position[2] + z * fraction])
}

/// A position as it is published or hashed. CPUs disagree on the sign and payload of the NaN that an
/// overflowing flight leaves, so every NaN becomes the same one.
#[inline]
pub fn canonical(position: [f32; 3]) -> [f32; 3] {
    position.map(|value| {
        if value.is_nan() { f32::from_bits(0x7fc0_0000) } else { super::unsigned_zero(value) }
    })
}
