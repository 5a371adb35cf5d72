//! The public face of the engine.

pub(crate) mod abilities;
mod audit;
mod bulk;
pub(crate) mod checkpoint;
mod comparison;
mod definitions;
mod depletion;
mod host_data;
mod listening;
pub(crate) mod migration;
pub(crate) mod patch;
pub(crate) mod playback;
mod prediction;
pub(crate) mod preview;
mod recording;
pub(crate) mod replica;
pub(crate) mod save;

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use maniple_archetypes::FloatMode;
use maniple_core::{Definitions, Entity, Error, Fault, RequestId, TemplateId};

use crate::pass::{self, Output, PassScratch, Receipts};
use crate::plan::parallelism::{Parallelism, Workers};
use crate::read::entity_ref::EntityRef;
use crate::read::query::Query;
use crate::requests::entities::Spawn;
use crate::requests::handles::WorldId;
use crate::run::engine::{Engine, Scratch, WorldData};
use crate::run::listeners::Listeners;
use crate::run::request::{Queueable, Queued, Request};
use crate::state::view::View;
use crate::tick::coordinator::{TickScratch, tick};
use crate::tick::report::TickReport;

const LEAST_INDEXED_IN_PARALLEL: usize = 16_384;

/// One simulation. It dereferences to [`View`], which has every way to read it.
///
/// The same definitions and the same calls give the same events in the same order, on any thread
/// count and CPU. Handles and ids mean nothing in another world.
///
/// If a listener, policy, receiver or pass returns an error of its own or panics, the transaction under way
/// still commits whole or not at all. From then on no host code runs. The phase under way runs to
/// its end, and every later request and tick is refused with `host_failed` until the world is
/// restored. Definitions and registrations can still change, so that a save can be loaded.
pub struct World {
    /// The same as the state's, so that rules can be borrowed while the state changes.
    pub(crate) definitions: Arc<Definitions>,
    pub(crate) listeners: Listeners,
    pub(crate) parts: WorldData,
    id: WorldId,
    pass: PassScratch,
    tick: TickScratch,
}

impl Deref for World {
    type Target = View;

    #[inline]
    fn deref(&self) -> &View {
        &self.parts.state
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("World").field(&self.parts.state).finish()
    }
}

impl World {
    /// An empty world. Pass an `Arc` to share one set of definitions between many worlds.
    pub fn new(definitions: impl Into<Arc<Definitions>>) -> Self {
        let definitions = definitions.into();
        let parts = WorldData::new(View::new(definitions.clone()));
        Self {
            definitions,
            listeners: Listeners::default(),
            parts,
            id: WorldId::unique(),
            pass: PassScratch::default(),
            tick: TickScratch::default(),
        }
    }

    #[inline(always)]
    pub(crate) fn engine(&mut self) -> Engine<'_> {
        Engine {
            rules: self.definitions.rules(),
            listeners: &self.listeners,
            parts: &mut self.parts,
        }
    }

    /// Runs `request`, or a reference to one, as one transaction. Its events are published before
    /// the call returns.
    ///
    /// # Errors
    /// The request's own faults, after which nothing has changed. Or `host_failed`, which may come
    /// from a listener to this very transaction, after it has committed.
    #[inline(always)]
    pub fn apply<R: Request>(&mut self, request: R) -> Result<R::Output, Error> {
        self.engine().apply(&request)
    }

    /// Runs each of `requests` in order, as [`apply`](Self::apply) does, and gives `answer` its index
    /// and its result. A refusal does not stop the rest. It is faster than a loop, because it loads what
    /// each request needs ahead of its turn.
    #[inline]
    pub fn apply_all<R: Request>(
        &mut self,
        requests: &[R],
        mut answer: impl FnMut(usize, Result<R::Output, Error>),
    ) {
        let mut engine = self.engine();
        for (index, request) in requests.iter().enumerate() {
            engine.prefetch_after(requests, index);
            answer(index, engine.apply(request));
        }
    }

    /// Queues `request` for its phase. It is checked when it runs, and ends in exactly one
    /// `request_completed` event with the returned id.
    ///
    /// # Errors
    /// `queue_full`, `host_failed`, and for [`Cancel`](crate::Cancel) and
    /// [`Interrupt`](crate::Interrupt) the lack of a lifecycle. A refusal uses no id.
    #[inline]
    pub fn queue(&mut self, request: impl Queueable) -> Result<RequestId, Error> {
        self.engine().queue(request)
    }

    /// Queues requests in order, up to the first refusal.
    #[inline]
    pub fn queue_all(&mut self, requests: impl IntoIterator<Item: Queueable>) -> Queued {
        self.engine().queue_all(requests)
    }

    /// Spawns one entity as its template has it. [`Spawn`] can set its start values.
    ///
    /// # Errors
    /// Those of [`Spawn`].
    pub fn spawn(&mut self, template: TemplateId) -> Result<Entity, Error> {
        self.apply(Spawn::new(template))
    }

    /// Spawns `count` entities. Each is published before the next is spawned.
    ///
    /// # Errors
    /// Those of [`Spawn`], before any is spawned: `entity_capacity` unless there is room for all. Only
    /// a reactor that fails, or that uses up the room, can stop it partway.
    pub fn spawn_many(&mut self, spawn: &Spawn, count: usize) -> Result<Vec<Entity>, Error> {
        self.engine().check_handles(spawn).map_err(|fault| self.parts.error(fault))?;
        self.parts.host.recorder.spawned(spawn, count);
        self.engine()
            .call(|engine| engine.spawn_many(spawn, count))
            .map_err(|fault| self.parts.error(fault))
    }

    /// Advances the world by `delta`, through the phases of [`Phase::ALL`](maniple_core::Phase::ALL).
    ///
    /// # Errors
    /// `out_of_range` if the clocks would pass 292 years, and then nothing has changed. `host_failed`
    /// if host code fails, and then the later phases have not run.
    pub fn tick(&mut self, delta: Duration) -> Result<TickReport, Error> {
        self.parts.host.recorder.ticking(delta);
        let mut engine = Engine {
            rules: self.definitions.rules(),
            listeners: &self.listeners,
            parts: &mut self.parts,
        };
        let mut report = TickReport::default();
        let result = tick(&mut engine, &mut self.tick, delta, &mut report);
        self.record_hash();
        result.map_err(|fault| self.parts.error(fault))?;
        Ok(report)
    }

    /// Calls `pass` once for each entity that matches `query`, in parallel and read-only. What the
    /// calls put in their [`Output`] is then carried out serially, in order of entity and then of
    /// emission, whatever the thread count.
    ///
    /// # Errors
    /// `host_failed` if `pass` panics, and then none of its output is used, or if a listener fails.
    /// `invalid_column` if `query` has another world's column. A refused request is no error: it is
    /// in the receipts.
    pub fn calculate(
        &mut self,
        query: &Query,
        pass: impl Fn(EntityRef<'_>, &mut Output) + Sync,
    ) -> Result<&Receipts, Error> {
        self.run_pass(|engine, scratch| pass::calculate(engine, query, &pass, scratch))
    }

    /// As [`calculate`](Self::calculate), for the entities that live in the slots at `indexes`, which
    /// must ascend. `pass` is also given the place in `indexes`.
    #[doc(hidden)]
    pub fn calculate_at(
        &mut self,
        indexes: &[u32],
        pass: impl Fn(usize, EntityRef<'_>, &mut Output) + Sync,
    ) -> Result<&Receipts, Error> {
        self.run_pass(|engine, scratch| pass::calculate_at(engine, indexes, &pass, scratch))
    }

    #[inline(always)]
    fn run_pass<'a>(
        &'a mut self,
        run: impl FnOnce(&mut Engine, &'a mut PassScratch) -> Result<&'a Receipts, Fault>,
    ) -> Result<&'a Receipts, Error> {
        let _mode = FloatMode::standard();
        let mut engine = Engine {
            rules: self.definitions.rules(),
            listeners: &self.listeners,
            parts: &mut self.parts,
        };
        run(&mut engine, &mut self.pass).map_err(|fault| self.parts.error(fault))
    }

    /// Builds the spatial index now, in the pool, if the next [selection](View::select) would have to
    /// build it on one thread. Call it between moving many entities and selecting. It changes no result.
    pub fn index_positions(&mut self) {
        let workers = self.workers(self.len(), LEAST_INDEXED_IN_PARALLEL);
        let positions = &mut self.parts.state.positions;
        let mut index = |threads| {
            let _mode = FloatMode::standard();
            positions.index(threads);
        };
        match workers {
            Some(workers) => workers.run(|| index(rayon::current_num_threads().max(2))),
            None => index(1),
        }
    }

    /// Chooses which threads run calculation passes.
    pub fn set_parallelism(&mut self, parallelism: Parallelism) {
        self.parts.parallelism = parallelism;
    }

    /// The pool for work on `count` items, if that is worth waking it for, as `least` items would be.
    #[doc(hidden)]
    pub fn workers(&self, count: usize, least: usize) -> Option<Workers> {
        self.parts.parallelism.workers(count, least)
    }

    /// Frees working space and spare capacity, such as after a large battle. Later ticks take again
    /// what they need.
    pub fn shrink_scratch(&mut self) {
        self.parts.state.shrink_remains();
        self.parts.state.shrink();
        self.parts.scratch = Scratch::default();
        self.parts.publisher.log.shrink();
        self.pass = PassScratch::default();
        self.tick = TickScratch::default();
    }
}
