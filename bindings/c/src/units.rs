//! Reading actors, and one entity's abilities and effects. Callbacks can do all of this too.

use std::time::Duration;

use maniple::{ActorId, Entity, Fault};

use crate::arrays::Array;
use crate::boundary::{entity, put};
use crate::ids::Id;
use crate::numbers::MANIPLE_NONE;
use crate::world::{ManipleWorld, read};

/// An ability that an entity has.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleAbility {
    /// The longer wait of its own and its shared cooldown.
    pub cooldown_nanoseconds: u64,
    /// The time until the next charge returns, or 0 if none is spent.
    pub recharge_nanoseconds: u64,
    /// The cast or channel of it that runs, or 0.
    pub lifecycle: u64,
    /// The ability.
    pub id: u32,
    /// The charges that are left, or MANIPLE_NONE if it has no charges.
    pub charges: u32,
}

/// An instance of a persistent effect.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleEffect {
    /// The instance.
    pub handle: u64,
    /// The source of its latest application, or 0.
    pub source: u64,
    /// The time until it ends, or UINT64_MAX if it never does.
    pub nanoseconds_left: u64,
    /// The effect.
    pub id: u32,
    /// Its stacks.
    pub stacks: u32,
    /// Whether a tag has put it out of action.
    pub suspended: bool,
    /// Zeros.
    pub reserved: [u8; 7],
}

/// The engine's times are below 292 years, so they fit.
fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos() as u64
}

/// Finds the entity that an actor is bound to, or gives MANIPLE_ERROR_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_bound_entity(
    world: *const ManipleWorld,
    actor: u64,
    entity: *mut u64,
) -> i32 {
    unsafe {
        read(world, |view| {
            put(entity, "entity", || {
                Ok(view.bound_entity(ActorId(actor)).ok_or(Fault::NotFound)?.to_bits())
            })
        })
    }
}

/// Finds the actor that is bound to an entity, or gives MANIPLE_ERROR_NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_actor(
    world: *const ManipleWorld,
    target: u64,
    actor: *mut u64,
) -> i32 {
    unsafe {
        read(world, |view| {
            put(actor, "actor", || {
                Ok(view.entity(entity(target))?.actor().ok_or(Fault::NotFound)?.0)
            })
        })
    }
}

/// Fills an array of structs of `size` bytes with an entity's abilities. `count` gets how many it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_abilities(
    world: *const ManipleWorld,
    target: u64,
    abilities: *mut ManipleAbility,
    capacity: usize,
    size: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let mut abilities = Array::strided(abilities, capacity, size, "abilities")?;
            let unit = view.entity(entity(target))?;
            abilities.make_room(unit.abilities().count(), count)?;
            abilities.fill(unit.abilities().map(|state| {
                let run = unit.lifecycle().filter(|run| run.ability == state.ability);
                ManipleAbility {
                    cooldown_nanoseconds: nanoseconds(state.cooldown),
                    recharge_nanoseconds: state.recharge.map_or(0, nanoseconds),
                    lifecycle: run.map_or(0, |run| run.id.get()),
                    id: state.ability.to_c(),
                    charges: state.charges.unwrap_or(MANIPLE_NONE),
                }
            }));
            Ok(())
        })
    }
}

/// The same for its effect instances, in handle order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_effects(
    world: *const ManipleWorld,
    target: u64,
    effects: *mut ManipleEffect,
    capacity: usize,
    size: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let mut effects = Array::strided(effects, capacity, size, "effects")?;
            let unit = view.entity(entity(target))?;
            effects.make_room(unit.effects().count(), count)?;
            effects.fill(unit.effects().map(|state| ManipleEffect {
                handle: state.handle.id().get(),
                source: state.source.map_or(0, Entity::to_bits),
                nanoseconds_left: state.time_left.map_or(u64::MAX, nanoseconds),
                id: state.effect.to_c(),
                stacks: state.stacks,
                suspended: state.suspended,
                reserved: [0; 7],
            }));
            Ok(())
        })
    }
}
