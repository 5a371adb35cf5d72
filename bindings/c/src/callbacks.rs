//! Listeners, policies and stage functions. They run on the thread that called into the world.

use std::ffi::{c_char, c_void};

use maniple::{Entity, HostError, PolicyQuery};

use crate::boundary::{null, put, refusal, text};
use crate::events::{ManipleEvent, kinds_in};
use crate::ids::{Id, id_or_none};
use crate::numbers::*;
use crate::types::*;
use crate::world::{Access, ManipleWorld, Subject, whole};

/// A listener. It returns 0, or passes on the status of a refused call, which is published as
/// MANIPLE_EVENT_REACTOR_REFUSED. Any other result, such as -1, stops the world until it is restored. It
/// must not throw or jump out.
pub type ManipleListener = Option<
    unsafe extern "C" fn(
        world: *mut ManipleWorld,
        event: *const ManipleEvent,
        user: *mut c_void,
    ) -> i32,
>;

/// The hit that a policy or a stage function is asked about.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManiplePolicyQuery {
    /// The size of this struct in the library's version.
    pub size: u32,
    /// The damage definition.
    pub definition: ManipleDamageId,
    /// Who deals the hit, or 0.
    pub source: ManipleEntity,
    /// Who would be hit.
    pub target: ManipleEntity,
    /// The `source_id` of the request behind it, or 0.
    pub source_id: u64,
    /// The ability behind it, or MANIPLE_NONE.
    pub ability: ManipleAbilityId,
    /// The tag that is its type, or MANIPLE_NONE.
    pub damage_type: ManipleTagId,
    /// The amount that was asked for.
    pub amount: f32,
    /// How much mitigation it ignores.
    pub penetration: f32,
    /// The critical roll that it was given, or else 1.
    pub crit_roll: f32,
    /// The fraction that passes the shield.
    pub shield_bypass: f32,
    /// The context's source actor, or else the actor that is bound to the source, or 0.
    pub source_actor: u64,
    /// The actor that is bound to the target, or 0.
    pub target_actor: u64,
    /// The effect behind it, or MANIPLE_NONE.
    pub effect: ManipleEffectId,
    /// Whether it was given a critical roll.
    pub roll_given: bool,
    /// Zeros.
    pub reserved: [u8; 3],
}

impl ManiplePolicyQuery {
    /// `query`, flattened.
    pub fn of(query: &PolicyQuery<'_>) -> Self {
        Self {
            size: size_of::<Self>() as u32,
            definition: query.definition().to_c(),
            source: query.source().map_or(0, Entity::to_bits),
            target: query.target().to_bits(),
            source_id: query.context().and_then(|context| context.source_id).unwrap_or(0),
            ability: id_or_none(query.cause().ability),
            damage_type: id_or_none(query.damage_type()),
            amount: query.amount(),
            penetration: query.penetration(),
            crit_roll: query.crit_roll(),
            shield_bypass: query.shield_bypass(),
            source_actor: query.source_actor().map_or(0, |actor| actor.0),
            target_actor: query.target_actor().map_or(0, |actor| actor.0),
            effect: id_or_none(query.cause().effect),
            roll_given: query.has_crit_roll(),
            reserved: [0; 3],
        }
    }
}

/// A policy, which can only read the world. It returns a MANIPLE_VERDICT_ number, and any other counts as
/// MANIPLE_VERDICT_FAIL. It must not throw or jump out.
pub type ManiplePolicy = Option<
    unsafe extern "C" fn(
        world: *mut ManipleWorld,
        query: *const ManiplePolicyQuery,
        user: *mut c_void,
    ) -> i32,
>;

/// A stage function, which can only read the world. It gets the damage so far in `damage` and what the
/// stage's operand came to in `by`, and leaves the damage after the stage in `damage`. It returns 0, and any
/// other result stops the world until it is restored. It must not throw or jump out.
pub type ManipleStageFunction = Option<
    unsafe extern "C" fn(
        world: *mut ManipleWorld,
        query: *const ManiplePolicyQuery,
        by: f32,
        damage: *mut f32,
        user: *mut c_void,
    ) -> i32,
>;

/// Whether a listener or the receiver can return `status` as a refusal, which does not stop the world.
#[unsafe(no_mangle)]
pub extern "C" fn maniple_is_refusal(status: i32) -> bool {
    refusal(status).is_some()
}

/// What a listener or the receiver means by returning `status`.
pub(crate) fn passed_on(status: i32, callback: &str) -> Result<(), HostError> {
    match (status, refusal(status)) {
        (0, _) => Ok(()),
        (_, Some(fault)) => Err(fault.into()),
        _ => Err(format!("{callback} returned {status}").into()),
    }
}

pub(crate) struct Callback<F> {
    pub function: F,
    pub world: *mut ManipleWorld,
    pub user: *mut c_void,
}

// SAFETY: a callback is only used by the one thread that is inside its world.
unsafe impl<F> Send for Callback<F> {}
// SAFETY: as above.
unsafe impl<F> Sync for Callback<F> {}

impl<F: Copy> Callback<F> {
    pub fn call<T>(
        &self,
        access: Access,
        subject: Subject,
        call: impl FnOnce(F, *mut ManipleWorld, *mut c_void) -> T,
    ) -> T {
        let call = || call(self.function, self.world, self.user);
        // SAFETY: the world owns its callbacks, and so outlives them and runs them while a call is inside.
        unsafe { (*self.world).lend(access, || (*self.world).about(subject, call)) }
    }

    fn ask<T>(
        &self,
        query: &PolicyQuery,
        call: impl FnOnce(F, *mut ManipleWorld, &ManiplePolicyQuery, *mut c_void) -> T,
    ) -> T {
        let subject = Subject::Context(query.context().map(std::ptr::from_ref));
        self.call(Access::Read(query.view()), subject, |function, world, user| {
            call(function, world, &ManiplePolicyQuery::of(query), user)
        })
    }
}

/// Calls `listener` with each event whose bit, `1ull << MANIPLE_EVENT_...`, is in `kinds`. If it `reacts`, it may apply and queue
/// requests, and otherwise it can only read. `id` gets a number for `maniple_remove_listener`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_listen(
    world: *mut ManipleWorld,
    kinds: u64,
    reacts: bool,
    listener: ManipleListener,
    user: *mut c_void,
    id: *mut u64,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let callback =
                Callback { function: listener.ok_or_else(|| null("listener"))?, world, user };
            put(id, "id", || {
                Ok(own.listen(kinds_in(kinds), reacts, move |access, event| {
                    let status =
                        callback.call(access, Subject::Event(event), |listener, world, user| {
                            listener(world, &ManipleEvent::of(event), user)
                        });
                    passed_on(status, "a listener")
                }))
            })
        })
    }
}

/// Removes a listener.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_remove_listener(world: *mut ManipleWorld, id: u64) -> i32 {
    unsafe { whole(world, |own| Ok(own.remove_listener(id)?)) }
}

/// Adds a policy that every hit must pass. A denial's message has `name` and `reason`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_register_policy(
    world: *mut ManipleWorld,
    name: *const c_char,
    reason: *const c_char,
    policy: ManiplePolicy,
    user: *mut c_void,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let callback =
                Callback { function: policy.ok_or_else(|| null("policy"))?, world, user };
            let (name, reason) = (text(name, "name")?, text(reason, "reason")?.to_owned());
            Ok(own.register_policy(name, reason, move |query| {
                match callback.ask(query, |policy, world, query, user| policy(world, query, user)) {
                    MANIPLE_VERDICT_ABSTAIN => Ok(false),
                    MANIPLE_VERDICT_DENY => Ok(true),
                    result => Err(format!("a policy returned {result}")),
                }
            })?)
        })
    }
}

/// Removes a policy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_unregister_policy(
    world: *mut ManipleWorld,
    name: *const c_char,
) -> i32 {
    unsafe { whole(world, |own| Ok(own.world.unregister_policy(text(name, "name")?)?)) }
}

/// Registers the function that damage stages with the op `host` and this `name` call, in place of any earlier one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_register_stage(
    world: *mut ManipleWorld,
    name: *const c_char,
    stage: ManipleStageFunction,
    user: *mut c_void,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let callback = Callback { function: stage.ok_or_else(|| null("stage"))?, world, user };
            own.register_stage(text(name, "name")?, move |query| {
                let mut damage = query.damage;
                match callback.ask(&query.hit, |stage, world, hit, user| {
                    stage(world, hit, query.by, &mut damage, user)
                }) {
                    0 => Ok(damage),
                    result => Err(format!("a stage function returned {result}")),
                }
            });
            Ok(())
        })
    }
}

/// Removes a stage function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_unregister_stage(
    world: *mut ManipleWorld,
    name: *const c_char,
) -> i32 {
    unsafe { whole(world, |own| Ok(own.world.unregister_stage(text(name, "name")?)?)) }
}
