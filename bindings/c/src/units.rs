//! Reading one entity: its state, actor, abilities and effects. Callbacks can do all of this too.

use maniple::{AbilityId, ActorId, Fault};

use crate::arrays::{Array, put_sized};
use crate::boundary::{bits, entity, nanoseconds, put};
use crate::ids::{Id, id_or_none};
use crate::numbers::MANIPLE_NONE;
use crate::requests::{ManipleValue, params_of};
use crate::types::*;
use crate::world::{ManipleWorld, read};

/// All that there is one of for an entity.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleUnit {
    /// The entity that summoned and owns it, or 0.
    pub owner: ManipleEntity,
    /// The actor that is bound to it, or 0.
    pub actor: u64,
    /// The time until a summon is destroyed, or UINT64_MAX if it has no lifetime.
    pub lifetime_nanoseconds: ManipleNanosecondsOrEndless,
    /// The time until its forced move ends, or 0.
    pub move_left_nanoseconds: ManipleNanoseconds,
    /// Its cast or channel, or 0.
    pub lifecycle: u64,
    /// The target of that, or 0.
    pub cast_target: ManipleEntity,
    /// The time until that stage ends.
    pub cast_left_nanoseconds: ManipleNanoseconds,
    /// The whole length of that stage.
    pub cast_length_nanoseconds: ManipleNanoseconds,
    /// How often its channel has pulsed.
    pub pulses: u64,
    /// What it was made from.
    pub template_id: ManipleTemplateId,
    /// The ability of its cast or channel, or MANIPLE_NONE.
    pub cast_ability: ManipleAbilityId,
    /// Whether it is casting or channelling that.
    pub cast_stage: ManipleCastStage,
    /// Its size.
    pub radius: f32,
    /// The value of the attribute that is its life.
    pub life: f32,
    /// Where it is.
    pub position: [f32; 3],
    /// Where its forced move leads.
    pub move_goal: [f32; 3],
    /// The point that its cast is aimed at.
    pub cast_point: [f32; 3],
    /// Whether it is dead.
    pub dead: bool,
    /// Whether it is in the death queue.
    pub awaiting_destruction: bool,
    /// Whether it has a life.
    pub has_life: bool,
    /// Whether it has a position.
    pub has_position: bool,
    /// Whether a forced move is under way.
    pub has_move_goal: bool,
    /// Whether it has a cast that is aimed at a point.
    pub has_cast_point: bool,
    /// Whether it has a cast or a channel.
    pub has_cast_stage: bool,
    /// Zero.
    pub reserved: [u8; 1],
}

/// A tag that an entity has.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleTagCount {
    /// The tag.
    pub tag: ManipleTagId,
    /// How many counts of it.
    pub count: u32,
}

/// An ability that an entity has.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleAbility {
    /// The longer wait of its own and its shared cooldown.
    pub cooldown_nanoseconds: ManipleNanoseconds,
    /// The time until the next charge returns, or 0 if none is spent.
    pub recharge_nanoseconds: ManipleNanoseconds,
    /// The cast or channel of it that runs, or 0.
    pub lifecycle: u64,
    /// The ability.
    pub id: ManipleAbilityId,
    /// The charges that are left, or MANIPLE_NONE if it has no charges.
    pub charges: u32,
    /// The whole length of the cooldown that is running.
    pub cooldown_length_nanoseconds: ManipleNanoseconds,
    /// The whole time that the next charge takes, or 0.
    pub recharge_length_nanoseconds: ManipleNanoseconds,
}

/// An instance of a persistent effect.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleEffect {
    /// The instance.
    pub handle: u64,
    /// The source of its latest application, or 0.
    pub source: ManipleEntity,
    /// The time until it ends, or UINT64_MAX if it never does.
    pub nanoseconds_left: ManipleNanosecondsOrEndless,
    /// The effect.
    pub id: ManipleEffectId,
    /// Its stacks.
    pub stacks: u32,
    /// Whether a tag has put it out of action.
    pub suspended: bool,
    /// Zeros.
    pub reserved: [u8; 7],
    /// Its whole length, or UINT64_MAX if it never ends.
    pub length_nanoseconds: ManipleNanosecondsOrEndless,
    /// What is left of its shield.
    pub shield: f32,
    /// Whether it has a shield.
    pub has_shield: bool,
    /// Whether it ends in the phase that is running.
    pub expiring: bool,
    /// Zeros.
    pub reserved_flags: [u8; 2],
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
                    cooldown_length_nanoseconds: nanoseconds(state.cooldown_length),
                    recharge_length_nanoseconds: state.recharge_length.map_or(0, nanoseconds),
                }
            }));
            Ok(())
        })
    }
}

/// Fills an array of structs of `size` bytes with an entity's effect instances, in handle order. `count` gets
/// how many it has.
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
                source: bits(state.source),
                nanoseconds_left: nanoseconds(state.time_left),
                id: state.effect.to_c(),
                stacks: state.stacks,
                suspended: state.suspended,
                reserved: [0; 7],
                length_nanoseconds: nanoseconds(state.duration),
                shield: state.shield.unwrap_or(0.0),
                has_shield: state.shield.is_some(),
                expiring: state.expiring,
                reserved_flags: [0; 2],
            }));
            Ok(())
        })
    }
}

/// Fills a struct of `size` bytes with an entity's state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_unit(
    world: *const ManipleWorld,
    target: ManipleEntity,
    unit: *mut ManipleUnit,
    size: usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let own = view.entity(entity(target))?;
            let (run, forced) = (own.lifecycle(), own.forced_move());
            let run = run.as_ref();
            let cast_point = run.and_then(|run| run.context.as_ref()?.point);
            let flat = ManipleUnit {
                owner: bits(own.owner()),
                actor: own.actor().map_or(0, |actor| actor.0),
                lifetime_nanoseconds: nanoseconds(own.time_left()),
                move_left_nanoseconds: forced.map_or(0, |(_, left)| nanoseconds(left)),
                lifecycle: run.map_or(0, |run| run.id.get()),
                cast_target: bits(run.and_then(|run| run.target)),
                cast_left_nanoseconds: run.map_or(0, |run| nanoseconds(run.time_left)),
                cast_length_nanoseconds: run.map_or(0, |run| nanoseconds(run.duration)),
                pulses: run.map_or(0, |run| run.pulses),
                template_id: own.template().to_c(),
                cast_ability: id_or_none(run.map(|run| run.ability)),
                cast_stage: run.map_or(0, |run| run.stage as u32),
                radius: own.radius(),
                life: own.life().unwrap_or(0.0),
                position: own.position().unwrap_or_default(),
                move_goal: forced.unwrap_or_default().0,
                cast_point: cast_point.unwrap_or_default(),
                dead: own.is_dead(),
                awaiting_destruction: own.is_awaiting_destruction(),
                has_life: own.life().is_some(),
                has_position: own.position().is_some(),
                has_move_goal: forced.is_some(),
                has_cast_point: cast_point.is_some(),
                has_cast_stage: run.is_some(),
                reserved: [0],
            };
            put_sized(unit, size, "unit", || Ok(flat))
        })
    }
}

/// Reads one attribute of one entity, or gives the error that says why not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_attribute(
    world: *const ManipleWorld,
    target: ManipleEntity,
    attribute: ManipleAttributeId,
    value: *mut f32,
) -> i32 {
    unsafe {
        read(world, |view| {
            put(value, "value", || Ok(view.attribute(entity(target), Id::from_c(attribute))?))
        })
    }
}

/// Fills `values` with all of an entity's attributes. `count` gets how many it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_attributes(
    world: *const ManipleWorld,
    target: ManipleEntity,
    values: *mut ManipleValue,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let own = view.entity(entity(target))?.attributes();
            let own = own.map(|(attribute, value)| ManipleValue { id: attribute.to_c(), value });
            Array::new(values, capacity, "values")?.give(own, count)
        })
    }
}

/// Fills `tags` with an entity's tags. `count` gets how many it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_tags(
    world: *const ManipleWorld,
    target: ManipleEntity,
    tags: *mut ManipleTagCount,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let own = view.entity(entity(target))?.tags();
            let own = own.map(|(tag, count)| ManipleTagCount { tag: tag.to_c(), count });
            Array::new(tags, capacity, "tags")?.give(own, count)
        })
    }
}

/// Fills `values` with the parameters of an entity's grant of an ability. `count` gets how many it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_grant_params(
    world: *const ManipleWorld,
    source: ManipleEntity,
    ability: ManipleAbilityId,
    values: *mut ManipleValue,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        read(world, |view| {
            let own = view.entity(entity(source))?.params(AbilityId::from_c(ability));
            Array::new(values, capacity, "values")?.give(params_of(own), count)
        })
    }
}
