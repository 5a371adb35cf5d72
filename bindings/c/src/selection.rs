//! Finding entities by their tags, team and position. Callbacks can do this too.

use maniple::{AttributeId, Query, Relation, Selector, TagId, View};

use crate::arrays::{Array, sized};
use crate::boundary::{Status, bad, check_reserved, items, optional};
use crate::ids::Id;
use crate::numbers::*;
use crate::types::*;
use crate::world::{ManipleWorld, read, whole};

/// Which entities to take. With all else 0, it takes any.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleQuery {
    /// The size of this struct.
    pub size: u32,
    /// Above 0 for only those whose attribute `team` is `team_value`, and below 0 for those with another.
    pub relation: i32,
    /// The attribute.
    pub team: ManipleAttributeId,
    /// The value.
    pub team_value: f32,
    /// Tags that an entity must all have. It may be null if there are none.
    pub required: *const u32,
    /// How many.
    pub required_count: usize,
    /// Tags of which it must have at least one, unless there are none.
    pub required_any: *const u32,
    /// How many.
    pub required_any_count: usize,
    /// Tags of which it must have none.
    pub blocked: *const u32,
    /// How many.
    pub blocked_count: usize,
}

impl ManipleQuery {
    unsafe fn query(&self) -> Status<Query> {
        let tags = |tags, count, name| {
            unsafe { items(tags, count, name) }.map(|tags| tags.iter().copied().map(TagId::from_c))
        };
        let query = tags(self.required, self.required_count, "required")?
            .fold(Query::new(), Query::with_tag);
        let mut query =
            tags(self.blocked, self.blocked_count, "blocked")?.fold(query, Query::without_tag);
        if self.required_any_count > 0 {
            query = query.with_any_tag(tags(
                self.required_any,
                self.required_any_count,
                "required_any",
            )?);
        }
        if self.relation != 0 {
            let relation = if self.relation > 0 { Relation::Same } else { Relation::Other };
            query = query.with_team(AttributeId::from_c(self.team), relation, self.team_value);
        }
        Ok(query)
    }

    /// The query at `pointer`, which takes any entity if it is null.
    pub(crate) unsafe fn read(pointer: *const Self) -> Status<Query> {
        if pointer.is_null() {
            Ok(Query::new())
        } else {
            unsafe { sized(pointer, "query")?.query() }
        }
    }
}

/// Fills `entities` with those that match a query, in handle order. `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_query(
    world: *const ManipleWorld,
    query: *const ManipleQuery,
    entities: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let query = ManipleQuery::read(query)?;
            let found = view.entities(&query).map(|unit| unit.entity().to_bits());
            Array::new(entities, capacity, "entities")?.give(found, count)
        })
    }
}

/// A region, and which entities in it to select. With all else 0, it is a sphere that takes any.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ManipleSelector {
    /// The size of this struct.
    pub size: u32,
    /// A MANIPLE_SHAPE_ number.
    pub shape: ManipleShape,
    /// An entity to leave out, or 0.
    pub except: ManipleEntity,
    /// The centre, or a cone's apex.
    pub centre: [f32; 3],
    /// A cone's axis, or a box's edges.
    pub vector: [f32; 3],
    /// The radius of a sphere or a cone. It may be infinite.
    pub radius: f32,
    /// A cone's whole opening, in degrees.
    pub angle: f32,
    /// Tags that an entity must all have. It may be null if there are none.
    pub required: *const u32,
    /// How many.
    pub required_count: usize,
    /// Tags of which it must have at least one, unless there are none.
    pub required_any: *const u32,
    /// How many.
    pub required_any_count: usize,
    /// Tags of which it must have none.
    pub blocked: *const u32,
    /// How many.
    pub blocked_count: usize,
    /// Above 0 for only those whose attribute `team` is `team_value`, and below 0 for those with another.
    pub relation: i32,
    /// The attribute.
    pub team: ManipleAttributeId,
    /// The value.
    pub team_value: f32,
    /// It must be 0.
    pub reserved: u32,
}

impl ManipleSelector {
    unsafe fn select(&self, view: &View, most: usize) -> Status<Vec<maniple::Selected>> {
        check_reserved(self.reserved as usize)?;
        let selector = match self.shape {
            MANIPLE_SHAPE_SPHERE => Selector::sphere(self.centre, self.radius),
            MANIPLE_SHAPE_CONE => Selector::cone(self.centre, self.vector, self.radius, self.angle),
            MANIPLE_SHAPE_BOX => Selector::cuboid(self.centre, self.vector),
            _ => return Err(bad("shape")),
        };
        let selector =
            optional(self.except).into_iter().fold(selector.with_limit(most), Selector::without);
        let Self {
            size,
            relation,
            team,
            team_value,
            required,
            required_count,
            required_any,
            required_any_count,
            blocked,
            blocked_count,
            ..
        } = *self;
        let query = ManipleQuery {
            size,
            relation,
            team,
            team_value,
            required,
            required_count,
            required_any,
            required_any_count,
            blocked,
            blocked_count,
        };
        let query = unsafe { query.query() }?;
        let mut found = Vec::new();
        view.select(&selector, &query, &mut found);
        Ok(found)
    }
}

/// Fills `entities` with the nearest `capacity` that a selector finds, by distance and then by handle.
/// `count` gets how many it filled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_select(
    world: *const ManipleWorld,
    selector: *const ManipleSelector,
    entities: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let mut entities = Array::new(entities, capacity, "entities")?;
            let found = sized(selector, "selector")?.select(view, capacity)?;
            entities.make_room(found.len(), count)?;
            entities.fill(found.iter().map(|found| found.entity.to_bits()));
            Ok(())
        })
    }
}

/// Builds the index of positions now, on all threads, if the next selection would have to build it on one. Call
/// it between moving many entities and selecting. It changes no result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_index_positions(world: *mut ManipleWorld) -> i32 {
    unsafe {
        whole(world, |own| {
            own.world.index_positions();
            Ok(())
        })
    }
}
