//! Finding entities by where they are.

use maniple_archetypes::{FloatMode, Group, Positions, Storage, add_with, with_widest_vectors};
use maniple_core::Entity;
use maniple_core::formula::motion::{cone_cosine, length, offset};

use super::query::Query;
use crate::state::view::View;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Sphere,
    Cone { axis: [f32; 3], cosine: f32 },
    Box { size: [f32; 3] },
}

/// A region to [select](View::select) entities in. Its edge belongs to it. One with a number that is
/// not a number, or with a negative size, holds nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    centre: [f32; 3],
    shape: Shape,
    radius: f32,
    most: usize,
    except: Option<Entity>,
}

/// An entity that a selector found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Selected {
    /// Its handle.
    pub entity: Entity,
    /// How far it is from the centre.
    pub distance: f32,
}

impl Selector {
    /// All within `radius` of `centre`.
    #[inline]
    pub fn sphere(centre: [f32; 3], radius: f32) -> Self {
        Self { centre, shape: Shape::Sphere, radius, most: usize::MAX, except: None }
    }

    /// All within `radius` of `apex`, and within a cone around `axis` whose whole opening is `angle` degrees.
    pub fn cone(apex: [f32; 3], axis: [f32; 3], radius: f32, angle: f32) -> Self {
        let cosine = if angle >= 0.0 { cone_cosine(angle.min(360.0)) } else { f32::NAN };
        Self { shape: Shape::Cone { axis, cosine }, ..Self::sphere(apex, radius) }
    }

    /// All within a box around `centre`, whose edges are along the axes and have these lengths.
    pub fn cuboid(centre: [f32; 3], size: [f32; 3]) -> Self {
        Self { shape: Shape::Box { size }, ..Self::sphere(centre, f32::INFINITY) }
    }

    /// The `count` nearest to `centre`, at any distance.
    pub fn nearest(centre: [f32; 3], count: usize) -> Self {
        Self::sphere(centre, f32::INFINITY).with_limit(count)
    }

    /// Keeps only the `count` nearest.
    #[must_use]
    pub fn with_limit(self, count: usize) -> Self {
        Self { most: count, ..self }
    }

    /// Leaves out one entity, such as the one that looks.
    #[must_use]
    pub fn without(self, entity: Entity) -> Self {
        Self { except: Some(entity), ..self }
    }

    #[inline]
    pub(crate) fn centre(&self) -> [f32; 3] {
        self.centre
    }

    /// Keeps only the nearest, if its limit allows one.
    pub(crate) fn first(self) -> Self {
        Self { most: self.most.min(1), ..self }
    }

    pub(crate) fn around(&self, centre: [f32; 3]) -> Self {
        Self { centre, ..self.clone() }
    }

    /// The region that holds the centres of the bodies of this radius which touch it. A cone keeps its angle.
    pub(crate) fn widened(&self, by: f32) -> Self {
        let shape = if let Shape::Box { size } = self.shape {
            Shape::Box { size: size.map(|edge| edge + 2.0 * by) }
        } else {
            self.shape
        };
        Self { shape, radius: self.radius + by, ..self.clone() }
    }

    /// Whether it holds `entity`, at this position.
    pub(crate) fn holds(&self, entity: Entity, position: [f32; 3]) -> bool {
        let to = offset(self.centre, position);
        length(to) <= self.radius
            && self.has_in_shape(to, length(to))
            && Some(entity) != self.except
    }

    #[inline(always)]
    fn has_in_shape(&self, to: [f32; 3], distance: f32) -> bool {
        match self.shape {
            Shape::Sphere => true,
            Shape::Cone { axis, cosine } => {
                (to[0] * axis[0] + to[1] * axis[1]) + to[2] * axis[2]
                    >= (cosine * distance) * length(axis)
            }
            Shape::Box { size } => (0..3).all(|axis| to[axis].abs() <= size[axis] * 0.5),
        }
    }

    /// Adds an entity to `found` if it is in the region, no further than `within`, and accepted.
    #[inline(always)]
    fn offer(
        &self,
        (entity, position): (Entity, [f32; 3]),
        within: f32,
        accept: &impl Fn(Entity) -> bool,
        found: &mut Vec<Selected>,
    ) {
        let to = offset(self.centre, position);
        let distance = length(to);
        if distance <= within
            && self.has_in_shape(to, distance)
            && Some(entity) != self.except
            && accept(entity)
        {
            add_with(found, || Selected { entity, distance });
        }
    }

    /// How far the region goes from its centre on each axis.
    #[inline]
    pub(crate) fn extents(&self) -> [f32; 3] {
        if let Shape::Box { size } = self.shape {
            size.map(|edge| edge * 0.5)
        } else {
            [self.radius; 3]
        }
    }
}

/// A little more than `distance`, for what rounding and underflow can bring within it.
#[inline]
pub(crate) fn with_margin(distance: f32) -> f32 {
    distance * 1.000_01 + 1e-18
}

impl View {
    /// Fills `found` with the entities in `selector` that match `query`, in order of distance and then
    /// of handle.
    ///
    /// After many entities have moved, the first few selections each scan all positions, and a later one
    /// builds an index. [`World::index_positions`](crate::World::index_positions) builds it at once, in the pool.
    #[inline]
    pub fn select(&self, selector: &Selector, query: &Query, found: &mut Vec<Selected>) {
        let _mode = FloatMode::standard();
        selector.search(&self.positions, found, |entity| {
            query.is_empty() || self.get(entity).is_some_and(|unit| query.matches(unit))
        });
    }

    /// Like [`select`](Self::select), with a test of your own in place of a query.
    ///
    /// `accept` is asked in no stated order. With a limit, it may be asked about an entity more than
    /// once, and about some that are not among the nearest.
    #[inline]
    pub fn select_where(
        &self,
        selector: &Selector,
        found: &mut Vec<Selected>,
        accept: impl Fn(Entity) -> bool,
    ) {
        let _mode = FloatMode::standard();
        selector.search(&self.positions, found, |entity| {
            let is_accepted = accept(entity);
            FloatMode::reset();
            is_accepted
        });
    }
}

impl Selector {
    /// Fills `found` from `positions`. The thread's floating-point mode is the standard one, and `accept` keeps it so.
    #[inline]
    pub(crate) fn search(
        &self,
        positions: &Positions,
        found: &mut Vec<Selected>,
        accept: impl Fn(Entity) -> bool,
    ) {
        self.gather(positions, found, accept);
        self.finish(found);
    }

    /// As [`search`](Self::search), for a test that reads what a hit does of its target. Unless a limit ends the
    /// search early, it loads that for all who are in the region before it tests any, so that the waits overlap.
    #[inline]
    pub(crate) fn search_targets(
        &self,
        positions: &Positions,
        storage: &Storage,
        found: &mut Vec<Selected>,
        accept: impl Fn(Entity) -> bool,
    ) {
        let is_limited = self.most < positions.count();
        self.gather(positions, found, |entity| {
            storage.prefetch_slot(entity.index());
            positions.prefetch(entity.index());
            !is_limited || accept(entity)
        });
        if !is_limited {
            found.iter().for_each(|own| storage.prefetch_group(own.entity.index(), Group::Target));
            found.retain(|own| accept(own.entity));
        }
        self.finish(found);
    }

    /// Fills `found` with at least the nearest that it keeps, in no stated order.
    #[inline(always)]
    fn gather(
        &self,
        positions: &Positions,
        found: &mut Vec<Selected>,
        accept: impl Fn(Entity) -> bool,
    ) {
        match positions.begin_search() {
            true => self.scan(positions, found, accept),
            false => self.search_grid(positions, found, accept),
        }
    }

    /// Keeps the nearest, and puts them in order.
    #[inline(always)]
    fn finish(&self, found: &mut Vec<Selected>) {
        keep_nearest(found, self.most);
        let is_sorted = match found.len() {
            0..=1 => true,
            2..=16 => sort_by_counting::<16>(found),
            17..=32 => sort_by_counting::<32>(found),
            33..=64 => sort_by_counting::<64>(found),
            _ => false,
        };
        if !is_sorted {
            found.sort_unstable_by_key(order);
        }
    }

    /// Fills `found` with at least the nearest that it keeps, from a look at every position.
    #[inline(never)]
    fn scan(
        &self,
        positions: &Positions,
        found: &mut Vec<Selected>,
        accept: impl Fn(Entity) -> bool,
    ) {
        let mut within = self.radius;
        if let Shape::Box { .. } = self.shape {
            within = length(self.extents());
        }
        found.clear();
        positions.scan(self.centre, with_margin(within), |point| {
            self.offer(point, within, &accept, found);
            if found.len() > self.most.saturating_mul(2) {
                keep_nearest(found, self.most);
                within = found.iter().map(|selected| selected.distance).fold(0.0, f32::max);
            }
            with_margin(within)
        });
    }

    /// Fills `found` with at least the nearest that it keeps, from the index.
    #[inline]
    fn search_grid(
        &self,
        positions: &Positions,
        found: &mut Vec<Selected>,
        accept: impl Fn(Entity) -> bool,
    ) {
        let Selector { centre, radius, most, .. } = *self;
        let extents = self.extents();
        let mut reach = if most < positions.count() {
            positions.spacing() * (most as f32 + 1.0).sqrt() * 0.5
        } else {
            f32::INFINITY
        };
        loop {
            if extents.iter().all(|&extent| extent <= reach) {
                reach = f32::INFINITY;
            }
            let margins = extents.map(|extent| with_margin(extent.min(reach)));
            // An endless reach takes in everything, even from a centre that is endlessly far.
            let middle = centre.map(|part| part.clamp(f32::MIN, f32::MAX));
            let corners = [-1.0, 1.0]
                .map(|side| std::array::from_fn(|axis| middle[axis] + side * margins[axis]));
            let within = if reach < radius { reach } else { radius };
            found.clear();
            let sphere = (centre, with_margin(within));
            let saw_all = positions.search_near(
                corners,
                sphere,
                #[inline(always)]
                |point| self.offer(point, within, &accept, found),
            );
            if found.len() >= most || reach == f32::INFINITY {
                break;
            }
            reach = if saw_all { f32::INFINITY } else { (reach * 2.0).max(f32::MIN_POSITIVE) };
        }
    }
}

/// The bits of distances, which are never negative, sort as the distances do.
#[inline]
fn order(selected: &Selected) -> u64 {
    u64::from(selected.distance.to_bits()) << 32 | u64::from(selected.entity.index())
}

#[inline]
fn keep_nearest(found: &mut Vec<Selected>, most: usize) {
    if found.len() > most {
        found.select_nth_unstable_by_key(most, order);
        found.truncate(most);
    }
}

/// Puts each in its place by counting those that are nearer, which takes no branch and suits vectors.
/// There are 1 to `MOST`. It does nothing, and returns false, if two are equally far.
#[inline(never)]
fn sort_by_counting<const MOST: usize>(found: &mut [Selected]) -> bool {
    let count = found.len().min(MOST);
    // A lane that is left over is endlessly far, so it adds to no rank.
    let (mut entities, mut distances, mut ranks) =
        ([found[0].entity; MOST], [f32::INFINITY; MOST], [0; MOST]);
    for (place, selected) in found[..count].iter().enumerate() {
        (entities[place], distances[place]) = (selected.entity, selected.distance);
    }
    with_widest_vectors(
        #[inline(always)]
        || {
            // The copy stays in registers.
            let others = distances;
            for (rank, &own) in ranks.iter_mut().zip(&distances).take(count) {
                *rank = others.iter().map(|&other| u32::from(other < own)).sum();
            }
        },
    );
    if ranks.iter().sum::<u32>() as usize != count * (count - 1) / 2 {
        return false;
    }
    for place in 0..count {
        found[ranks[place] as usize] =
            Selected { entity: entities[place], distance: distances[place] };
    }
    true
}
