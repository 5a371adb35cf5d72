//! A world with the callbacks that a host has given it.

use std::sync::Arc;
use std::time::Duration;

use maniple::{
    Entity, Error, Event, EventKinds, Fault, HostError, ListenerId, Parallelism, Policy,
    PolicyQuery, Queue, Reactor, ReceivedEffect, Reception, StageQuery, TickReport, Verdict, View,
    World,
};

use crate::threads::{IN_OWN_POOL, lend};
use crate::types::{ManipleEntity, ManipleStatus};
use crate::world::Access;

/// What came of one thing that a pass asked for.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ManipleReceipt {
    /// On whose behalf it was asked for.
    pub entity: ManipleEntity,
    /// A queued request's number in its queue, or what a request that was run has made.
    pub number: u64,
    /// Its place among that entity's requests.
    pub emission: u32,
    /// MANIPLE_OK, or why it was refused.
    pub status: ManipleStatus,
}

/// From this many waiting hits on, the engine shares their planning among the pool's threads.
const LEAST_POOLED_HITS: usize = 8192;

/// What a world's handle guards.
pub struct Own {
    /// The simulation.
    pub world: World,
    /// By the number that the host knows each by.
    listeners: Vec<ListenerId>,
    /// Each of the host's callbacks holds a clone, so the count tells whether any is left.
    callbacks: Arc<()>,
    parallel: bool,
    /// Of the last tick.
    pub report: Option<TickReport>,
    /// Room for the entities of a bulk call.
    pub(crate) handles: Vec<Entity>,
    /// Of the last pass.
    pub(crate) receipts: Vec<ManipleReceipt>,
}

/// Unwinding is the only way for a policy or a stage function to fail. The engine catches it, and this
/// prints nothing.
pub(crate) fn stop_world(message: String) -> ! {
    std::panic::resume_unwind(Box::new(message))
}

struct HostPolicy<F> {
    denies: F,
    reason: String,
    _counted: Arc<()>,
}

impl<F> Policy for HostPolicy<F>
where
    F: Fn(&PolicyQuery<'_>) -> Result<bool, String> + Send + Sync + 'static,
{
    fn evaluate(&self, query: &PolicyQuery<'_>) -> Verdict<'_> {
        match (self.denies)(query) {
            Ok(true) => Verdict::Deny(&self.reason),
            Ok(false) => Verdict::Abstain,
            Err(message) => stop_world(message),
        }
    }
}

impl Own {
    pub(crate) fn new(mut world: World) -> Self {
        world.set_parallelism(IN_OWN_POOL);
        let (listeners, callbacks, handles, receipts) = Default::default();
        Self { world, listeners, callbacks, parallel: true, report: None, handles, receipts }
    }

    /// Adds a listener and returns its number. `host` gets what it may lend to the callback.
    pub fn listen(
        &mut self,
        kinds: EventKinds,
        reacts: bool,
        host: impl Fn(Access, &Event) -> Result<(), HostError> + Send + Sync + 'static,
    ) -> u64 {
        let counted = self.callbacks.clone();
        self.listeners.push(self.world.react(kinds, move |reactor, event| {
            let _captured = &counted;
            let access = match reacts {
                true => Access::React(std::ptr::from_mut::<Reactor>(reactor).cast()),
                false => Access::Read(&**reactor),
            };
            host(access, event)
        }));
        self.listeners.len() as u64 - 1
    }

    /// Removes the listener with this number.
    pub fn remove_listener(&mut self, number: u64) -> Result<(), Error> {
        let listener = usize::try_from(number).ok().and_then(|place| self.listeners.get(place));
        self.world.remove_listener(*listener.ok_or(Fault::NotFound)?)
    }

    /// Adds a policy. An error from `denies` stops the world.
    pub fn register_policy(
        &mut self,
        name: &str,
        reason: String,
        denies: impl Fn(&PolicyQuery<'_>) -> Result<bool, String> + Send + Sync + 'static,
    ) -> Result<(), Error> {
        let policy = HostPolicy { denies, reason, _counted: self.callbacks.clone() };
        self.world.register_policy(name, policy)
    }

    /// Registers a stage function. An error from `stage` stops the world.
    pub fn register_stage(
        &mut self,
        name: &str,
        stage: impl Fn(&StageQuery<'_>) -> Result<f32, String> + Send + Sync + 'static,
    ) {
        let counted = self.callbacks.clone();
        self.world.register_stage(name, move |query| {
            let _captured = &counted;
            stage(query).unwrap_or_else(|message| stop_world(message))
        });
    }

    /// Sets the receiver.
    pub fn set_receiver(
        &mut self,
        receiver: impl Fn(&View, &ReceivedEffect) -> Result<Reception, HostError>
        + Send
        + Sync
        + 'static,
    ) {
        let counted = self.callbacks.clone();
        self.world.set_receiver(move |view, effect| {
            let _captured = &counted;
            receiver(view, effect)
        });
    }

    /// Sets whether other threads may be used.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.parallel = parallel;
        self.world.set_parallelism(if parallel { IN_OWN_POOL } else { Parallelism::Serial });
    }

    /// Runs one tick.
    ///
    /// From outside the pool, each parallel pass puts this thread to sleep and wakes it again. A large
    /// tick therefore moves into the pool as a whole, unless a callback has to run on this thread.
    pub fn tick(&mut self, delta: Duration) -> Result<(), Error> {
        let pool = self.ticks_in_pool().then(lend).flatten();
        let mut tick = || self.world.tick(delta);
        self.report = Some(match pool {
            Some(pool) => pool.install(tick),
            None => tick(),
        }?);
        Ok(())
    }

    fn ticks_in_pool(&self) -> bool {
        self.parallel
            && Arc::strong_count(&self.callbacks) == 1
            && self.world.waiting(Queue::Damage) >= LEAST_POOLED_HITS
    }
}

#[cfg(test)]
mod tests {
    use maniple::{Damage, DamageId, Definitions, EventKind};

    use super::*;
    use crate::boundary::entity;

    #[test]
    fn only_a_large_parallel_tick_with_no_callback_leaves_its_thread() {
        let mut own = Own::new(World::new(Definitions::new()));
        assert!(!own.ticks_in_pool());
        let hit = Damage::new(DamageId::from_bits(0), entity(0), 1.0);
        _ = own.world.queue_all(std::iter::repeat_n(hit, LEAST_POOLED_HITS));
        assert!(own.ticks_in_pool());

        let listener = own.listen(EventKind::EntityKilled.into(), false, |_, _| Ok(()));
        assert!(!own.ticks_in_pool());
        own.remove_listener(listener).unwrap();
        own.register_policy("peace", String::new(), |_| Ok(true)).unwrap();
        assert!(!own.ticks_in_pool());
        own.world.unregister_policy("peace").unwrap();
        assert!(own.ticks_in_pool());
        own.register_stage("luck", |_| Ok(1.0));
        assert!(!own.ticks_in_pool());
        own.world.unregister_stage("luck").unwrap();
        own.set_receiver(|_, _| Ok(Reception::Accepted));
        assert!(!own.ticks_in_pool());
        own.world.remove_receiver().unwrap();
        assert!(own.ticks_in_pool());
        own.set_parallel(false);
        assert!(!own.ticks_in_pool());
    }
}
