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

/// Whether a move of `step` toward `target` is a hit, and where it ends: on the target if so. It has no
/// branch, so that it can run in vector lanes.
#[inline(always)]
pub fn home(position: [f32; 3], target: [f32; 3], step: f32, radius: f32) -> (bool, [f32; 3]) {
    let path = offset(position, target);
    let distance = length(path);
    let (hit, fraction) = (distance <= step + radius, step / distance);
    let end = |axis: usize| {
        std::hint::select_unpredictable(hit, target[axis], position[axis] + path[axis] * fraction)
    };
    (hit, [end(0), end(1), end(2)])
}

/// A position as it is published or hashed. CPUs disagree on the sign and payload of the NaN that an
/// overflowing flight leaves, so every NaN becomes the same one.
#[inline]
pub fn canonical(position: [f32; 3]) -> [f32; 3] {
    position.map(|value| {
        if value.is_nan() { f32::from_bits(0x7fc0_0000) } else { super::unsigned_zero(value) }
    })
}

/// At this speed a shot goes 10¹⁹ in a nanosecond, and still has a finite position after 292 years.
const FASTEST_SHOT: f32 = 1e28;

/// The velocity of a shot from `from` that passes through `to`.
pub fn aim(from: [f32; 3], to: [f32; 3], speed: f32, gravity: Option<[f32; 3]>) -> [f32; 3] {
    let (path, speed) = (offset(from, to), super::min(speed, FASTEST_SHOT));
    let distance = length(path);
    let pace = if distance == 0.0 { 0.0 } else { super::min(speed / distance, f32::MAX) };
    let straight = path.map(|part| part * pace);
    gravity.map_or(straight, |gravity| {
        std::array::from_fn(|axis| straight[axis] - gravity[axis] * ((distance / speed) * 0.5))
    })
}

/// A shot's position `time` seconds after its launch. Steps added tick by tick would each round the
/// same way, and lead a slow shot astray.
#[inline]
pub fn travel(start: [f32; 3], velocity: [f32; 3], gravity: [f32; 3], time: f32) -> [f32; 3] {
    std::array::from_fn(|axis| start[axis] + (velocity[axis] + gravity[axis] * (time * 0.5)) * time)
}

/// How far along the segment, from 0 to 1, it comes closest to `body`, if that is within `radius`.
/// It works in `f64`, so that a long segment is as exact as a short one.
#[inline]
pub fn sweep([from, to]: [[f32; 3]; 2], body: [f32; 3], radius: f32) -> Option<f64> {
    let towards = |point: [f32; 3]| {
        std::array::from_fn(|axis| f64::from(point[axis]) - f64::from(from[axis]))
    };
    let dot = |left: [f64; 3], right: [f64; 3]| {
        (left[0] * right[0] + left[1] * right[1]) + left[2] * right[2]
    };
    let (segment, body) = (towards(to), towards(body));
    let squared = dot(segment, segment);
    let along =
        if squared == 0.0 { 0.0 } else { (dot(body, segment) / squared).clamp(0.0, 1.0) + 0.0 };
    let miss = std::array::from_fn(|axis| body[axis] - segment[axis] * along);
    (dot(miss, miss) <= f64::from(radius) * f64::from(radius)).then_some(along)
}

/// The cosine of half of `angle`, which is from 0 to 360 degrees. It sums the series for the sine of
/// what that half lacks of a right angle, in `f64`, and so has the same bits everywhere.
pub fn cone_cosine(angle: f32) -> f32 {
    let rest = std::f64::consts::FRAC_PI_2 - f64::from(angle * 0.008_726_646);
    let nest =
        |sum: f64, term: u32| 1.0 - sum * (rest * rest) / f64::from(2 * term * (2 * term + 1));
    (rest * (1..=10).rev().fold(1.0, nest)) as f32
}

/// The point `distance` from `start` along `path`, or `start` if the path has no length.
pub fn along(start: [f32; 3], path: [f32; 3], distance: f32) -> [f32; 3] {
    let whole = length(path);
    if whole > 0.0 {
        std::array::from_fn(|axis| start[axis] + path[axis] / whole * distance)
    } else {
        start
    }
}

/// `point` moved by `path`.
pub fn shifted(point: [f32; 3], path: [f32; 3]) -> [f32; 3] {
    std::array::from_fn(|axis| point[axis] + path[axis])
}

/// The degrees by which the shot at `place` among `count` is turned, in a fan of `angle`.
pub fn turn_in_fan(place: usize, count: usize, angle: f32) -> f32 {
    let (place, count) = (place as f32, count as f32);
    if angle >= 360.0 {
        let turn = 360.0 * place / count;
        if turn > 180.0 { turn - 360.0 } else { turn }
    } else if count > 1.0 {
        angle * (place / (count - 1.0) - 0.5)
    } else {
        0.0
    }
}

/// `path` turned about `up` by `degrees`, which are within ±180.
pub fn turned(path: [f32; 3], up: [f32; 3], degrees: f32) -> [f32; 3] {
    if degrees == 0.0 {
        return path;
    }
    let (cosine, sine) =
        (cone_cosine(2.0 * degrees.abs()), cone_cosine(2.0 * (90.0 - degrees.abs()).abs()));
    let ([x, y, z], up) = (path, along([0.0; 3], up, 1.0));
    let across = [up[1] * z - up[2] * y, up[2] * x - up[0] * z, up[0] * y - up[1] * x];
    let rise = ((up[0] * x + up[1] * y) + up[2] * z) * (1.0 - cosine);
    std::array::from_fn(|axis| {
        (path[axis] * cosine + across[axis] * sine.copysign(degrees)) + up[axis] * rise
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cosine_of_a_cone_is_the_nearest_float() {
        for angle in (0..=36_000_u16).map(|hundredths| f32::from(hundredths) / 100.0) {
            assert_eq!(
                cone_cosine(angle),
                f64::from(angle * 0.008_726_646).cos() as f32,
                "{angle}"
            );
        }
    }
}
