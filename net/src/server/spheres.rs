//! Which of 64 spheres hold a point.
//!
//! Each axis is cut into bands, and a band knows the spheres that reach into it. Three look-ups leave
//! the few that need the exact test.

use super::bits::ones;
use crate::interest::Sphere;

const BANDS: usize = 256;

#[derive(Clone, Copy, Debug)]
struct Axis {
    start: f32,
    bands_per_unit: f32,
    spheres: [u64; BANDS],
}

impl Axis {
    const EMPTY: Self = Self { start: 0.0, bands_per_unit: 0.0, spheres: [0; BANDS] };

    /// It never falls as `coordinate` rises, whatever the rounding.
    #[inline]
    fn band(&self, coordinate: f32) -> usize {
        usize::from(((coordinate - self.start) * self.bands_per_unit) as u8)
    }

    /// `spans` are each sphere's place, and its least and greatest coordinates.
    fn new(spans: impl Iterator<Item = (usize, [f32; 2])> + Clone) -> Self {
        let ends = spans.clone().flat_map(|(_, ends)| ends).filter(|end| end.is_finite());
        let (start, end) = (ends.clone().fold(f32::MAX, f32::min), ends.fold(f32::MIN, f32::max));
        let bands_per_unit = (BANDS as f32 / (end - start)).clamp(f32::MIN_POSITIVE, f32::MAX);
        let mut axis = Self { start, bands_per_unit, ..Self::EMPTY };
        for (place, [low, high]) in spans {
            let bands = axis.band(low)..=axis.band(high);
            axis.spheres[bands].iter_mut().for_each(|spheres| *spheres |= 1 << place);
        }
        axis
    }
}

#[derive(Debug)]
pub(super) struct Spheres {
    spheres: [Option<Sphere>; 64],
    axes: [Axis; 3],
}

impl Default for Spheres {
    fn default() -> Self {
        Self { spheres: [None; 64], axes: [Axis::EMPTY; 3] }
    }
}

impl Spheres {
    /// Takes on `spheres`, and returns those that differ from before.
    pub fn replace(&mut self, spheres: [Option<Sphere>; 64]) -> u64 {
        let differs = |place: usize| u64::from(spheres[place] != self.spheres[place]) << place;
        let moved = (0..64).map(differs).sum();
        if moved != 0 {
            self.spheres = spheres;
            self.axes = std::array::from_fn(|axis| {
                Axis::new(spheres.iter().enumerate().filter_map(|(place, sphere)| {
                    let Sphere { centre, radius } = (*sphere)?;
                    // A little more, for what rounding and underflow can bring within it.
                    let reach = radius * 1.000_01 + 1e-18;
                    Some((place, [centre[axis] - reach, centre[axis] + reach]))
                }))
            });
        }
        moved
    }

    pub fn get(&self, place: usize) -> Option<Sphere> {
        self.spheres[place]
    }

    /// Those of `among` that hold `point`.
    #[inline]
    pub fn holding(&self, point: [f32; 3], among: u64) -> u64 {
        let reaching = |axis: usize| self.axes[axis].spheres[self.axes[axis].band(point[axis])];
        let holds = |place: usize| self.spheres[place].is_some_and(|sphere| sphere.holds(point));
        let candidates = ones(among & reaching(0) & reaching(1) & reaching(2));
        candidates.fold(0, |holding, place| holding | u64::from(holds(place)) << place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bands_leave_out_no_sphere_that_holds_a_point() {
        let numbers = [-f32::MAX, -1e9, -3.0, 0.0, 1e-30, 0.1, 3.0, 4.0, 1e9, f32::MAX];
        let radii = [0.0, 0.1, 1.0, 7.0, 1e9, f32::MAX, f32::INFINITY];
        for count in 1..=64 {
            let sphere = |place: usize| Sphere {
                centre: [numbers[(place + count) % 10], numbers[(place / 3 + 3) % 10], 0.0],
                radius: radii[(place + count / 10) % 7],
            };
            let mut spheres = Spheres::default();
            spheres.replace(std::array::from_fn(|place| (place < count).then(|| sphere(place))));
            for point in numbers.iter().flat_map(|&x| numbers.map(|y| [x, y, 0.0])) {
                let holds = |&place: &usize| sphere(place).holds(point);
                let expected: u64 = (0..count).filter(holds).map(|place| 1 << place).sum();
                assert_eq!(spheres.holding(point, u64::MAX), expected, "{count} {point:?}");
            }
        }
    }
}
