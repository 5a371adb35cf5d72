//! Radius queries among entities that all move, against general spatial indexes.

mod crowd;
mod engine;
#[cfg(feature = "trees")]
mod trees;

use std::time::Instant;

use maniple::HostError;
use rayon::prelude::*;

use crate::random::scramble;
use crate::statistics::median;
use crowd::Crowd;
pub use crowd::Layout;

const RADIUS: f32 = 5.0;
const WARM_UP_ROUNDS: usize = 2;
const QUERIES_IN_A_PIECE: usize = 512;

/// One way to answer a frame's queries.
trait Index<const AXES: usize> {
    /// Takes every entity's new position.
    fn update(&mut self, positions: &[[f32; AXES]]) -> Result<(), HostError>;

    /// Finds the entities within [`RADIUS`] of each centre, by distance and then by number.
    fn search(&self, centres: &[[f32; AXES]]) -> Answers;
}

type Contender<const AXES: usize> = (&'static str, Box<dyn Index<AXES>>);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Answers {
    found: u64,
    checksum: u64,
}

impl Answers {
    /// Takes a result's [`order`].
    fn note(&mut self, order: u64) {
        self.found += 1;
        self.checksum = (self.checksum.rotate_left(5) ^ order).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    /// Asks about each centre, in the pool. Each piece has working space of its own.
    fn gather<const AXES: usize, Scratch: Default>(
        centres: &[[f32; AXES]],
        ask: impl Fn(&[f32; AXES], &mut Scratch, &mut Self) + Sync,
    ) -> Self {
        let piece = |(number, centres): (usize, &[[f32; AXES]])| {
            let (mut scratch, mut answers) = (Scratch::default(), Self::default());
            centres.iter().for_each(|centre| ask(centre, &mut scratch, &mut answers));
            Self { checksum: scramble(answers.checksum ^ number as u64), ..answers }
        };
        centres.par_chunks(QUERIES_IN_A_PIECE).enumerate().map(piece).reduce(
            Self::default,
            |left, right| Self {
                found: left.found + right.found,
                checksum: left.checksum ^ right.checksum,
            },
        )
    }
}

/// A key that sorts by distance and then by number.
fn order(distance: f32, number: u32) -> u64 {
    u64::from(distance.to_bits()) << 32 | u64::from(number)
}

/// What a frame took one implementation.
#[derive(Clone, Debug)]
pub struct SearchTime {
    /// The implementation. Maniple comes first.
    pub name: &'static str,
    /// The median time for the moves and the queries.
    pub milliseconds: f64,
    /// The median of each round's time over Maniple's.
    pub ratio: f64,
    /// The mean number of entities that a query found in the last round.
    pub found: f64,
}

/// Times frames in which all `entities` move and a tenth of them look around, in the caller's pool.
/// It fails unless every implementation gives the same answers in every round.
pub fn race(layout: Layout, entities: usize, rounds: usize) -> Result<Vec<SearchTime>, HostError> {
    match layout {
        Layout::Plane | Layout::Clusters => race_in(Crowd::<2>::new(layout, entities), rounds),
        Layout::Volume => race_in(Crowd::<3>::new(layout, entities), rounds),
    }
}

fn race_in<const AXES: usize>(
    mut crowd: Crowd<AXES>,
    rounds: usize,
) -> Result<Vec<SearchTime>, HostError> {
    let mut contenders = Vec::from([engine::contender(&crowd.positions)?]);
    #[cfg(feature = "trees")]
    contenders.extend(trees::contenders(&crowd.positions)?);
    let (mut times, mut found) = (vec![Vec::new(); contenders.len()], 0.0);
    for round in 0..WARM_UP_ROUNDS + rounds {
        let (centres, mut expected) = (crowd.step(), None);
        for ((name, index), times) in contenders.iter_mut().zip(&mut times) {
            let start = Instant::now();
            index.update(&crowd.positions)?;
            let answers = index.search(&centres);
            times.extend((round >= WARM_UP_ROUNDS).then(|| start.elapsed().as_secs_f64() * 1e3));
            if *expected.get_or_insert(answers) != answers {
                return Err(format!("{name} found {answers:?}, and maniple {expected:?}").into());
            }
            found = answers.found as f64 / centres.len() as f64;
        }
    }
    let summary = |((name, _), own): (&Contender<AXES>, &Vec<f64>)| {
        let ratio = median(own.iter().zip(&times[0]).map(|(own, ours)| own / ours).collect())?;
        Some(SearchTime { name, milliseconds: median(own.clone())?, ratio, found })
    };
    Ok(contenders.iter().zip(&times).filter_map(summary).collect())
}
