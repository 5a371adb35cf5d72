//! Listeners and policies. They run on the thread that called into the world.

use std::ffi::{c_char, c_void};

use maniple::{AbilityId, Entity, PolicyQuery, TagId};

use crate::boundary::{null, put, refusal, text};
use crate::events::{ManipleEvent, kinds_in};
use crate::ids::Id;
use crate::numbers::*;
use crate::world::{Access, ManipleWorld, whole};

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

/// The hit that a policy is asked about.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManiplePolicyQuery {
    /// The size of this struct in the library's version.
    pub size: u32,
    /// The damage definition.
    pub definition: u32,
    /// Who deals the hit, or 0.
    pub source: u64,
    /// Who would be hit.
    pub target: u64,
    /// The `source_id` of the request behind it, or 0.
    pub source_id: u64,
    /// The ability behind it, or MANIPLE_NONE.
    pub ability: u32,
    /// The tag that is its type, or MANIPLE_NONE.
    pub damage_type: u32,
    /// The amount that was asked for.
    pub amount: f32,
    /// How much mitigation it ignores.
    pub penetration: f32,
    /// The critical roll that it was given, or else 1.
    pub crit_roll: f32,
    /// The fraction that passes the shield.
    pub shield_bypass: f32,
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
            ability: query.cause().ability.map_or(MANIPLE_NONE, AbilityId::to_c),
            damage_type: query.damage_type().map_or(MANIPLE_NONE, TagId::to_c),
            amount: query.amount(),
            penetration: query.penetration(),
            crit_roll: query.crit_roll(),
            shield_bypass: query.shield_bypass(),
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

struct Callback<F> {
    function: F,
    world: *mut ManipleWorld,
    user: *mut c_void,
}

// SAFETY: a callback is only used by the one thread that is inside its world.
unsafe impl<F> Send for Callback<F> {}
// SAFETY: as above.
unsafe impl<F> Sync for Callback<F> {}

impl<F: Copy> Callback<F> {
    fn call<T>(
        &self,
        access: Access,
        call: impl FnOnce(F, *mut ManipleWorld, *mut c_void) -> T,
    ) -> T {
        // SAFETY: the world owns its callbacks, and so outlives them and runs them while a call is inside.
        unsafe { (*self.world).lend(access, || call(self.function, self.world, self.user)) }
    }
}

/// Calls `listener` with each event whose bit is in `kinds`. If it `reacts`, it may apply and queue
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
                    match callback.call(access, |listener, world, user| {
                        listener(world, &ManipleEvent::of(event), user)
                    }) {
                        0 => Ok(()),
                        result => Err(refusal(result).map_or_else(
                            || format!("a listener returned {result}").into(),
                            Into::into,
                        )),
                    }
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
                match callback.call(Access::Read(query.view()), |policy, world, user| {
                    policy(world, &ManiplePolicyQuery::of(query), user)
                }) {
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
