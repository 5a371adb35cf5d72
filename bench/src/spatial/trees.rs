//! `kiddo` and `rstar`, each rebuilt in every frame and each updated in place.

use kiddo::leaf_strategies::VecOfArenas;
use kiddo::{Eytzinger, KdTree, MutableKdTree, SquaredEuclidean};
use maniple::HostError;
use rstar::primitives::GeomWithData;
use rstar::{AABB, PointDistance, RStarInsertionStrategy, RTree, RTreeParams};

use super::{Answers, Contender, Index, RADIUS, order};

/// The trees compare squares, so they look a little further and [`keep`] decides at the edge.
const REACH: f32 = RADIUS * 1.001;

pub(super) fn contenders<const AXES: usize>(
    positions: &[[f32; AXES]],
) -> Result<[Contender<AXES>; 8], HostError> {
    let (tree, last) = (MutableKdTree::new_from_slice(positions)?, positions.to_vec());
    Ok([
        ("kiddo, rebuilt, leaves of 32", Box::new(Packed::<AXES, 32>::new_from_slice(positions)?)),
        (
            "kiddo, rebuilt, leaves of 128",
            Box::new(Packed::<AXES, 128>::new_from_slice(positions)?),
        ),
        (
            "kiddo, rebuilt, leaves of 512",
            Box::new(Packed::<AXES, 512>::new_from_slice(positions)?),
        ),
        ("kiddo, updated", Box::new(Updated { tree, last: last.clone() })),
        ("rstar, rebuilt, nodes of 6", Box::new(bulk_load::<AXES, 6>(positions))),
        ("rstar, rebuilt, nodes of 32", Box::new(bulk_load::<AXES, 32>(positions))),
        ("rstar, rebuilt, nodes of 64", Box::new(bulk_load::<AXES, 64>(positions))),
        ("rstar, updated", Box::new(Updated { tree: bulk_load::<AXES, 6>(positions), last })),
    ])
}

fn keep(found: &mut Vec<u64>, squared: f32, number: u32) {
    let distance = squared.sqrt();
    if distance <= RADIUS {
        found.push(order(distance, number));
    }
}

fn report(found: &mut Vec<u64>, answers: &mut Answers) {
    found.sort_unstable();
    found.drain(..).for_each(|order| answers.note(order));
}

/// A tree, and the positions at which it holds the entities.
struct Updated<Tree, const AXES: usize> {
    tree: Tree,
    last: Vec<[f32; AXES]>,
}

/// `ImmutableKdTree`, with any size of leaf.
type Packed<const AXES: usize, const LEAF: usize> =
    KdTree<f32, u32, Eytzinger, VecOfArenas<f32, u32, AXES, LEAF>, AXES, LEAF>;

/// A macro, because the bounds that kiddo's query builder needs are private.
macro_rules! search_kiddo {
    ($tree:expr, $centres:expr) => {
        Answers::gather($centres, |centre, found, answers| {
            let query = $tree.query(centre).within::<SquaredEuclidean<f32>>(REACH * REACH);
            query.unsorted().visit(|one| keep(found, one.distance, one.item));
            report(found, answers);
        })
    };
}

impl<const AXES: usize, const LEAF: usize> Index<AXES> for Packed<AXES, LEAF> {
    fn update(&mut self, positions: &[[f32; AXES]]) -> Result<(), HostError> {
        *self = match rayon::current_num_threads() {
            1 => Self::builder().with_serial_construction().build_from_slice(positions)?,
            _ => Self::builder().with_parallel_construction().build_from_slice(positions)?,
        };
        Ok(())
    }

    fn search(&self, centres: &[[f32; AXES]]) -> Answers {
        search_kiddo!(self, centres)
    }
}

impl<const AXES: usize> Index<AXES> for Updated<MutableKdTree<f32, AXES>, AXES> {
    fn update(&mut self, positions: &[[f32; AXES]]) -> Result<(), HostError> {
        for (number, (last, position)) in (0..).zip(self.last.iter_mut().zip(positions)) {
            self.tree.remove(last, number);
            self.tree.add(position, number)?;
            *last = *position;
        }
        Ok(())
    }

    fn search(&self, centres: &[[f32; AXES]]) -> Answers {
        search_kiddo!(self.tree, centres)
    }
}

struct Nodes<const MOST: usize>;

impl<const MOST: usize> RTreeParams for Nodes<MOST> {
    const MIN_SIZE: usize = MOST / 2;
    const MAX_SIZE: usize = MOST;
    const REINSERTION_COUNT: usize = MOST / 3;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

type Boxes<const AXES: usize, const MOST: usize> =
    RTree<GeomWithData<[f32; AXES], u32>, Nodes<MOST>>;

fn bulk_load<const AXES: usize, const MOST: usize>(positions: &[[f32; AXES]]) -> Boxes<AXES, MOST> {
    let points = positions.iter().zip(0..).map(|(&point, number)| GeomWithData::new(point, number));
    RTree::bulk_load_with_params(points.collect())
}

impl<const AXES: usize, const MOST: usize> Index<AXES> for Boxes<AXES, MOST> {
    fn update(&mut self, positions: &[[f32; AXES]]) -> Result<(), HostError> {
        *self = bulk_load(positions);
        Ok(())
    }

    fn search(&self, centres: &[[f32; AXES]]) -> Answers {
        Answers::gather(centres, |centre, found, answers| {
            let [low, high] = [-REACH, REACH].map(|side| centre.map(|part| part + side));
            _ = self.locate_in_envelope_int(AABB::from_corners(low, high), |one| {
                keep(found, one.distance_2(centre), one.data);
                std::ops::ControlFlow::<()>::Continue(())
            });
            report(found, answers);
        })
    }
}

impl<const AXES: usize> Index<AXES> for Updated<Boxes<AXES, 6>, AXES> {
    fn update(&mut self, positions: &[[f32; AXES]]) -> Result<(), HostError> {
        for (number, (last, &position)) in (0..).zip(self.last.iter_mut().zip(positions)) {
            self.tree.remove(&GeomWithData::new(*last, number)).ok_or("rstar lost a point")?;
            self.tree.insert(GeomWithData::new(position, number));
            *last = position;
        }
        Ok(())
    }

    fn search(&self, centres: &[[f32; AXES]]) -> Answers {
        self.tree.search(centres)
    }
}
