//! Listeners and policies. They run on the thread that called into the world.

use std::ffi::{c_char, c_void};

use maniple::{Entity, Fault, Policy, PolicyQuery, Reactor, Verdict};

use crate::boundary::{null, put, text};
use crate::events::{ManipleEvent, kinds_in};
use crate::world::{Access, ManipleWorld, whole};

/// A listener. Any result but 0 stops the world until it is restored. It must not throw or jump out.
pub type ManipleListener = Option<
    unsafe extern "C" fn(
        world: *mut ManipleWorld,
        event: *const ManipleEvent,
        user: *mut c_void,
    ) -> i32,
>;

/// A policy, which returns whether to deny a hit. It can only read the world. `source` is 0 for none.
pub type ManiplePolicy = Option<
    unsafe extern "C" fn(
        world: *mut ManipleWorld,
        source: u64,
        target: u64,
        definition: u32,
        user: *mut c_void,
    ) -> bool,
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
                own.listeners.push(own.world.react(kinds_in(kinds), move |reactor, event| {
                    let access = if reacts {
                        Access::React(std::ptr::from_mut::<Reactor>(reactor).cast())
                    } else {
                        Access::Read(&**reactor)
                    };
                    match callback.call(access, |listener, world, user| {
                        listener(world, &ManipleEvent::of(event), user)
                    }) {
                        0 => Ok(()),
                        result => Err(format!("a listener returned {result}").into()),
                    }
                }));
                Ok(own.listeners.len() as u64 - 1)
            })
        })
    }
}

/// Removes a listener.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_remove_listener(world: *mut ManipleWorld, id: u64) -> i32 {
    unsafe {
        whole(world, |own| {
            let listener = usize::try_from(id).ok().and_then(|place| own.listeners.get(place));
            Ok(own.world.remove_listener(*listener.ok_or(Fault::NotFound)?)?)
        })
    }
}

struct ForeignPolicy {
    callback: Callback<unsafe extern "C" fn(*mut ManipleWorld, u64, u64, u32, *mut c_void) -> bool>,
    reason: String,
}

impl Policy for ForeignPolicy {
    fn evaluate(&self, query: &PolicyQuery<'_>) -> Verdict<'_> {
        let (source, target) =
            (query.source().map_or(0, Entity::to_bits), query.target().to_bits());
        let denies = self.callback.call(Access::Read(query.view()), |policy, world, user| unsafe {
            policy(world, source, target, query.definition().to_bits(), user)
        });
        if denies { Verdict::Deny(&self.reason) } else { Verdict::Abstain }
    }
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
            let policy = ForeignPolicy { callback, reason: text(reason, "reason")?.to_owned() };
            Ok(own.world.register_policy(text(name, "name")?, policy)?)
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
