//! Where the entities are, and how they move.

use crate::random::Random;

const CLUSTERS: usize = 40;
/// The most that an entity moves on an axis in a frame.
const STRIDE: f32 = 0.1;

/// How the entities are spread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Layout {
    /// Evenly over a square, with 5 square units each.
    Plane,
    /// Evenly through a cube, with 40 cubic units each.
    Volume,
    /// In 40 crowds that thin out from their middles, on a square with 500 square units each.
    Clusters,
}

pub(super) struct Crowd<const AXES: usize> {
    pub positions: Vec<[f32; AXES]>,
    velocities: Vec<[f32; AXES]>,
    random: Random,
}

impl<const AXES: usize> Crowd<AXES> {
    pub fn new(layout: Layout, entities: usize) -> Self {
        let (mut random, count) = (Random::new(layout as u64), entities as f32);
        let mut points = |count: usize, width: f32| -> Vec<[f32; AXES]> {
            let point = |_| std::array::from_fn(|_| random.between(-0.5, 0.5) * width);
            (0..count).map(point).collect()
        };
        let positions = match layout {
            Layout::Plane => points(entities, (count * 5.0).sqrt()),
            Layout::Volume => points(entities, (count * 40.0).cbrt()),
            Layout::Clusters => {
                let middles = points(CLUSTERS, (count * 500.0).sqrt());
                // The sum of three even spreads is close to a bell curve.
                let spreads = points(3 * entities, (count / CLUSTERS as f32).sqrt());
                let place = |(spreads, middle): (&[[f32; AXES]], &[f32; AXES])| {
                    std::array::from_fn(|axis| {
                        spreads.iter().fold(middle[axis], |sum, spread| sum + spread[axis])
                    })
                };
                spreads.chunks(3).zip(middles.iter().cycle()).map(place).collect()
            }
        };
        Self { positions, velocities: points(entities, 2.0 * STRIDE), random }
    }

    /// Moves every entity, and returns the positions of a random tenth.
    pub fn step(&mut self) -> Vec<[f32; AXES]> {
        for (position, velocity) in self.positions.iter_mut().zip(&self.velocities) {
            *position = std::array::from_fn(|axis| position[axis] + velocity[axis]);
        }
        let count = self.positions.len();
        (0..count.div_ceil(10)).map(|_| self.positions[self.random.below(count) as usize]).collect()
    }
}
