//! A world at work: its data, borrowed so that systems can read rules while they change state.

use maniple_archetypes::{FloatMode, Signature};
use maniple_core::rules::Rules;
use maniple_core::{Error, Fault};

use super::follow_ups::FollowUpQueue;
use super::listeners::{ListenerId, Listeners, Observer};
use crate::commit::finish::{commit, roll_back};
use crate::commit::journal::Journal;
use crate::commit::transaction::{PlanCounts, Transaction};
use crate::host::hooks::Host;
use crate::log::publisher::Publisher;
use crate::plan::parallelism::Parallelism;
use crate::plan::piece::Piece;
use crate::state::due::Due;
use crate::state::lifecycles::Wake;
use crate::state::rows::require;
use crate::state::view::View;

/// With this many listener calls on the stack, direct calls are refused.
const DEEPEST_LISTENER: u32 = 32;

/// Working space. It holds nothing between calls, and is reused so that a steady tick does not allocate.
#[derive(Default)]
pub(crate) struct Scratch {
    /// That of the transaction which is running or will run next.
    journal: Box<Journal>,
    /// One takes its place while it is published. They are boxed because each is moved twice per use.
    #[allow(clippy::vec_box)]
    spare_journals: Vec<Box<Journal>>,
    /// One list for each block that is being committed, one within another.
    pub(super) pieces: Vec<Vec<Piece>>,
    pub follow_ups: FollowUpQueue,
    pub counts: PlanCounts,
    pub(super) signature: Signature,
    swept_effects: Vec<Due>,
    swept_wakes: Vec<Wake>,
}

/// All that changes while a world works.
pub(crate) struct WorldData {
    pub state: View,
    pub host: Host,
    pub publisher: Publisher,
    /// They are apart from the reactors because a call changes them.
    pub observers: Vec<(ListenerId, Observer)>,
    /// How many reactor calls are on the stack.
    pub(super) depth: u32,
    pub scratch: Scratch,
    pub parallelism: Parallelism,
}

impl WorldData {
    pub fn new(state: View) -> Self {
        Self {
            state,
            host: Host::default(),
            publisher: Publisher::default(),
            observers: Vec::new(),
            depth: 0,
            scratch: Scratch::default(),
            parallelism: Parallelism::default(),
        }
    }

    /// `fault` with the name of what is at fault.
    #[cold]
    pub fn error(&self, fault: Fault) -> Error {
        match (fault, &self.host.failure.0) {
            (Fault::HostFailed, Some(message)) => Error::about(fault, message.clone()),
            (Fault::InvalidSnapshot, _) => Error::about(fault, self.host.snapshot_flaw.as_str()),
            _ => self.state.explain(fault),
        }
    }
}

pub struct Engine<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) listeners: &'a Listeners,
    pub(crate) parts: &'a mut WorldData,
}

impl Engine<'_> {
    /// For steps that neither fail nor publish, and for [`transact`](Self::transact).
    #[inline(always)]
    pub(crate) fn transaction(&mut self) -> Transaction<'_> {
        let WorldData { state, host, publisher, scratch: Scratch { journal, counts, .. }, .. } =
            &mut *self.parts;
        let (rules, wanted) = (self.rules, publisher.wanted() | self.rules.triggered);
        Transaction { rules, state, host, publisher, journal, counts, wanted }
    }

    /// Runs `body` as one transaction. If it succeeds, its events are published; if not, it is undone.
    #[inline(always)]
    pub(crate) fn transact<T>(
        &mut self,
        body: impl FnOnce(&mut Transaction) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let counters = self.parts.state.counters;
        let mut tx = self.transaction();
        let result = body(&mut tx);
        if result.is_ok() {
            commit(&mut tx);
            if tx.journal.has_output() {
                self.release_output();
            }
        } else {
            roll_back(&mut tx, counters);
        }
        result
    }

    /// Publishes a committed transaction, and runs what follows from it.
    #[inline(never)]
    fn release_output(&mut self) {
        let scratch = &mut self.parts.scratch;
        let mut journal = std::mem::replace(
            &mut scratch.journal,
            scratch.spare_journals.pop().unwrap_or_default(),
        );
        self.publish_journal(&mut journal);
        if !journal.follow_ups.is_empty() {
            self.follow_up(&mut journal.follow_ups);
        }
        // Each journal returns to the depth whose work it has grown to fit.
        let scratch = &mut self.parts.scratch;
        scratch.spare_journals.push(std::mem::replace(&mut scratch.journal, journal));
    }

    /// Runs one of the host's direct calls.
    #[inline(always)]
    pub(crate) fn call<T>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.parts.host.failure.check()?;
        require(self.parts.depth < DEEPEST_LISTENER, Fault::RecursionLimit)?;
        let _mode = FloatMode::standard();
        if self.parts.state.phase.is_none() && self.parts.depth == 0 {
            self.parts.scratch.follow_ups.chains.joined = 0;
        } else {
            self.parts.state.marks.is_reshuffled = true;
        }
        let result = body(self);
        if self.parts.state.phase.is_none() {
            self.sweep();
        }
        self.parts.host.failure.check().and(result)
    }

    /// Frees what ended early. No phase may be holding due entries.
    #[inline]
    pub(crate) fn sweep(&mut self) {
        let WorldData { state, scratch, depth, .. } = &mut *self.parts;
        if state.has_remains_to_sweep() && *depth == 0 {
            state.sweep_remains();
        }
        if state.effects.needs_sweep() {
            state.effects.sweep(&mut scratch.swept_effects);
        }
        if state.lifecycles.needs_sweep() {
            state.lifecycles.sweep(&mut scratch.swept_wakes);
        }
    }
}
