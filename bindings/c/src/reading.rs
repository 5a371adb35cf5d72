//! Reading and moving many entities at once. Callbacks can read too.

use maniple::{AttributeId, EntityRef, Query, TagId};

use crate::arrays::Array;
use crate::boundary::{entity, items};
use crate::ids::Id;
use crate::world::{ManipleWorld, read, whole};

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

/// Reads the positions of `count` entities, as three floats for each. One that has none gives NaN.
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

/// Moves `count` entities to `positions`, which has three floats for each. It moves all of them or none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_set_positions(
    world: *mut ManipleWorld,
    entities: *const u64,
    count: usize,
    positions: *const f32,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let positions = items(positions.cast::<[f32; 3]>(), count, "positions")?;
            own.handles.clear();
            own.handles
                .extend(items(entities, count, "entities")?.iter().map(|&bits| entity(bits)));
            Ok(own.world.set_positions(&own.handles, positions)?)
        })
    }
}
