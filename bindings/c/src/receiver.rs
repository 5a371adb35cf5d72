//! The receiver, which takes instant effects that are aimed at actors with no entity.

use std::ffi::c_void;

use maniple::{ReceivedEffect, Reception};

use crate::boundary::{bits, null};
use crate::callbacks::{Callback, passed_on};
use crate::ids::{Id, id_or_none};
use crate::types::*;
use crate::world::{Access, ManipleWorld, Subject, whole};

/// One change to an attribute, with its operand worked out.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleChange {
    /// The attribute.
    pub attribute: ManipleAttributeId,
    /// How the value is used.
    pub op: ManipleOp,
    /// The operand.
    pub value: f32,
}

/// An instant effect for you to apply to your own state. Its arrays are valid until the receiver returns.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleReceivedEffect {
    /// The size of this struct in the library's version.
    pub size: u32,
    /// The effect.
    pub effect: ManipleEffectId,
    /// Whom it is aimed at.
    pub actor: u64,
    /// Who applies it, or 0.
    pub source: ManipleEntity,
    /// Its changes, in order.
    pub changes: *const ManipleChange,
    /// How many.
    pub change_count: usize,
    /// Tags that lose one count.
    pub removed_tags: *const u32,
    /// How many.
    pub removed_tag_count: usize,
    /// Tags that gain one count.
    pub added_tags: *const u32,
    /// How many.
    pub added_tag_count: usize,
    /// The damage definition of its hit, or MANIPLE_NONE if it has no hit.
    pub definition: ManipleDamageId,
    /// The tag that is the hit's type, or MANIPLE_NONE.
    pub damage_type: ManipleTagId,
    /// The base damage.
    pub amount: f32,
    /// How much mitigation it ignores.
    pub penetration: f32,
    /// The fraction that passes a shield.
    pub shield_bypass: f32,
    /// The critical roll.
    pub crit_roll: f32,
    /// What the source's power adds.
    pub power: f32,
    /// The source's critical chance.
    pub crit_chance: f32,
    /// Its critical multiplier.
    pub crit_multiplier: f32,
    /// Zero.
    pub reserved: u32,
}

/// The receiver, which can only read the world. It returns 0 if it has applied the effect, and
/// MANIPLE_ERROR_RECEIVER_REJECTED or another refusal if not. Any other result, such as -1, stops the world
/// until it is restored. It must not throw or jump out.
pub type ManipleReceiver = Option<
    unsafe extern "C" fn(
        world: *mut ManipleWorld,
        effect: *const ManipleReceivedEffect,
        user: *mut c_void,
    ) -> i32,
>;

fn flattened<T>(effect: &ReceivedEffect, host: impl FnOnce(&ManipleReceivedEffect) -> T) -> T {
    let changes = effect.changes.iter();
    let changes: Vec<_> = changes
        .map(|&(attribute, op, value)| ManipleChange {
            attribute: attribute.to_c(),
            op: op as u32,
            value,
        })
        .collect();
    let [removed, added] = [&effect.remove_tags, &effect.add_tags]
        .map(|tags| Vec::from_iter(tags.iter().map(|tag| tag.to_c())));
    let hit = effect.damage.as_ref();
    host(&ManipleReceivedEffect {
        size: size_of::<ManipleReceivedEffect>() as u32,
        effect: effect.effect.to_c(),
        actor: effect.actor.0,
        source: bits(effect.source),
        changes: changes.as_ptr(),
        change_count: changes.len(),
        removed_tags: removed.as_ptr(),
        removed_tag_count: removed.len(),
        added_tags: added.as_ptr(),
        added_tag_count: added.len(),
        definition: id_or_none(hit.map(|hit| hit.definition)),
        damage_type: id_or_none(hit.and_then(|hit| hit.damage_type)),
        amount: hit.map_or(0.0, |hit| hit.amount),
        penetration: hit.map_or(0.0, |hit| hit.penetration),
        shield_bypass: hit.map_or(0.0, |hit| hit.shield_bypass),
        crit_roll: hit.map_or(0.0, |hit| hit.crit_roll),
        power: hit.map_or(0.0, |hit| hit.source.power()),
        crit_chance: hit.map_or(0.0, |hit| hit.source.crit_chance()),
        crit_multiplier: hit.map_or(0.0, |hit| hit.source.crit_multiplier()),
        reserved: 0,
    })
}

/// Sets the receiver, in place of any earlier one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_set_receiver(
    world: *mut ManipleWorld,
    receiver: ManipleReceiver,
    user: *mut c_void,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let callback =
                Callback { function: receiver.ok_or_else(|| null("receiver"))?, world, user };
            own.set_receiver(move |view, effect| {
                let subject = Subject::Context(effect.context.as_deref().map(std::ptr::from_ref));
                let status = callback.call(Access::Read(view), subject, |receiver, world, user| {
                    flattened(effect, |flat| receiver(world, flat, user))
                });
                passed_on(status, "the receiver").map(|()| Reception::Accepted)
            });
            Ok(())
        })
    }
}

/// Removes the receiver.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_remove_receiver(world: *mut ManipleWorld) -> i32 {
    unsafe { whole(world, |own| Ok(own.world.remove_receiver()?)) }
}
