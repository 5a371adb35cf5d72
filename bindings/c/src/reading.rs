//! Reading columns, and selectors. Callbacks can do all of this too.

use maniple::{AttributeId, EntityRef, Query, Relation, Selector, TagId, View};

use crate::arrays::{Array, sized};
use crate::boundary::{bad, check_reserved, entity, items, optional};
use crate::ids::Id;
use crate::numbers::*;
use crate::world::{ManipleWorld, read};

/// Fills `entities` with every living entity, in handle order. `count` gets how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_entities(
    world: *const ManipleWorld,
    entities: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let mut entities = Array::new(entities, capacity, "entities")?;
            entities.make_room(view.len(), count)?;
            entities.fill(view.entities(&Query::new()).map(|unit| unit.entity().to_bits()));
            Ok(())
        })
    }
}

unsafe fn read_column<T>(
    world: *const ManipleWorld,
    (entities, count): (*const u64, usize),
    values: *mut T,
    value: impl Fn(Option<EntityRef>) -> T,
) -> i32 {
    unsafe {
        read(world, |view| {
            let entities = items(entities, count, "entities")?;
            Array::new(values, count, "values")?
                .fill(entities.iter().map(|&bits| value(view.get(entity(bits)))));
            Ok(())
        })
    }
}

/// Reads an attribute of `count` entities. One that is stale or lacks it gives NaN, which no value is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_read_attribute(
    world: *const ManipleWorld,
    attribute: u32,
    entities: *const u64,
    count: usize,
    values: *mut f32,
) -> i32 {
    unsafe {
        read_column(world, (entities, count), values, |unit| {
            unit.and_then(|unit| unit.attribute(AttributeId::from_c(attribute))).unwrap_or(f32::NAN)
        })
    }
}

/// The same for positions: three floats for each entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_read_positions(
    world: *const ManipleWorld,
    entities: *const u64,
    count: usize,
    values: *mut f32,
) -> i32 {
    unsafe {
        read_column(world, (entities, count), values.cast(), |unit| {
            unit.and_then(EntityRef::position).unwrap_or([f32::NAN; 3])
        })
    }
}

/// Reads whether each of `count` entities lives and matches a tag. With 0 or MANIPLE_NONE, only whether it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_read_tag(
    world: *const ManipleWorld,
    tag: u32,
    entities: *const u64,
    count: usize,
    values: *mut bool,
) -> i32 {
    unsafe {
        read_column(world, (entities, count), values, |unit| {
            unit.is_some_and(|unit| TagId::optional(tag).is_none_or(|tag| unit.has_tag(tag)))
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
    pub shape: u32,
    /// An entity to leave out, or 0.
    pub except: u64,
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
    pub team: u32,
    /// The value.
    pub team_value: f32,
    /// It must be 0.
    pub reserved: u32,
}

impl ManipleSelector {
    unsafe fn select(
        &self,
        view: &View,
        most: usize,
    ) -> crate::boundary::Status<Vec<maniple::Selected>> {
        check_reserved(self.reserved as usize)?;
        let selector = match self.shape {
            MANIPLE_SHAPE_SPHERE => Selector::sphere(self.centre, self.radius),
            MANIPLE_SHAPE_CONE => Selector::cone(self.centre, self.vector, self.radius, self.angle),
            MANIPLE_SHAPE_BOX => Selector::cuboid(self.centre, self.vector),
            _ => return Err(bad("shape")),
        };
        let selector =
            optional(self.except).into_iter().fold(selector.with_limit(most), Selector::without);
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
