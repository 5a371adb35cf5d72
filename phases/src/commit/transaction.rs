//! The one transaction type. Its steps write straight to the state, so later steps see earlier ones,
//! and leave an undo log. Events wait until it has committed, unless no one could tell.

use std::fmt::Debug;

use maniple_archetypes::add_with;
use maniple_core::rules::Rules;
use maniple_core::{Entity, Event, EventData, EventKind, EventKinds, NameSlot, ReadSet};

use super::journal::{FollowUp, Journal, Write};
use super::occurrence::Occurrence;
use crate::host::hooks::Host;
use crate::log::publisher::Publisher;
use crate::log::store::Stamp;
use crate::plan::effect::Application;
use crate::plan::plans::{PlanContext, PlanEntry, Planned, Room};
use crate::read::lanes::Rolls;
use crate::state::view::View;

/// How the work of a tick was planned.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlanCounts {
    pub ahead: u64,
    pub again: u64,
    pub refused: u64,
}

pub(crate) struct Transaction<'a> {
    pub rules: &'a Rules,
    pub state: &'a mut View,
    pub host: &'a mut Host,
    pub publisher: &'a mut Publisher,
    pub journal: &'a mut Journal,
    pub counts: &'a mut PlanCounts,
    /// The kinds of event that are logged, listened to or triggered on.
    pub wanted: EventKinds,
}

/// A plan that holds, with its words and the index of the plans that follow from it.
pub(crate) struct Current<'a, Plan> {
    pub plan: Plan,
    pub words: &'a [u32],
    pub next: usize,
}

impl Transaction<'_> {
    #[inline]
    pub fn plan_context(&self) -> PlanContext<'_> {
        PlanContext { state: self.state, rules: self.rules, policies: &self.host.policies.planned }
    }

    /// The plan that was made `ahead`, if there is one and it `holds`, or else the one that `make`
    /// makes now, in `room`. Debug builds make it in any case, and compare the two.
    #[inline(always)]
    pub fn current_plan<'a, Plan: Copy + PartialEq + Debug>(
        &mut self,
        ahead: Option<Planned<'a, Plan>>,
        holds: impl FnOnce(PlanContext, &Plan, &[u32]) -> bool,
        (room, word_count): (&'a mut Room, usize),
        make: impl FnOnce(PlanContext, &mut [u32]) -> Plan,
    ) -> Current<'a, Plan> {
        if let Some(Planned { plan, words, next }) = ahead {
            let words = &words[..word_count];
            if holds(self.plan_context(), plan, words) {
                if cfg!(debug_assertions) {
                    let fresh = room.zeroed(word_count);
                    assert_eq!(
                        (*plan, words),
                        (make(self.plan_context(), fresh), &*fresh),
                        "a stale plan seems to hold"
                    );
                }
                return Current { plan: *plan, words, next };
            }
            self.count_replan();
        }
        let words = room.zeroed(word_count);
        Current {
            plan: make(self.plan_context(), words),
            words,
            next: PlanEntry::<Plan>::NO_NEXT as usize,
        }
    }

    /// Notes that a plan which was made ahead no longer holds. A request counts once.
    #[inline]
    pub fn count_replan(&mut self) {
        self.counts.again += u64::from(!std::mem::replace(&mut self.journal.is_replanned, true));
    }

    #[inline]
    pub fn spend_rolls(&mut self, Rolls { before, made, roller }: Rolls) {
        if made > 0 {
            self.state.store_rolls(roller, before.wrapping_add(made.into()));
            add_with(&mut self.journal.writes, || Write::Rolled { index: roller, old: before });
        }
    }

    /// Whether a wanted event of `kind` goes straight to the log. With no listener to call and nothing
    /// to publish before it, the journal would only be a detour.
    #[inline]
    pub fn logs_at_once(&self, kind: EventKind) -> bool {
        !self.publisher.listened.contains(kind)
            && !self
                .publisher
                .wanted()
                .intersects(EventKind::AttributeChanged | EventKind::TagChanged)
            && self.journal.events.is_empty()
    }

    /// Adds an event of `kind`, which is only built if it is wanted.
    // Callers name a constant kind, so that the log's part folds to one column.
    #[inline(always)]
    pub fn emit(&mut self, kind: EventKind, build: impl FnOnce(&View) -> EventData) {
        if !self.wanted.contains(kind) {
            return;
        }
        if self.rules.triggered.contains(kind) || !self.logs_at_once(kind) {
            return self.emit_built(build(self.state));
        }
        let stamp = self.publisher.stamp(self.state);
        let is_kept = self.publisher.log.push(
            stamp,
            kind,
            #[inline(always)]
            || build(self.state),
        );
        self.journal.logged[usize::from(is_kept)] += 1;
    }

    #[inline(never)]
    fn emit_built(&mut self, event: EventData) {
        if self.rules.triggered.contains(event.kind()) {
            self.journal.occurrences.push(Occurrence::of_event(self.rules, &event));
        }
        if self.publisher.wanted().contains(event.kind()) {
            self.hold_back(event);
        }
    }

    /// Keeps an event to publish once the transaction has committed.
    #[inline]
    pub fn hold_back(&mut self, event: EventData) {
        let Stamp { tick, phase, request } = self.publisher.stamp(self.state);
        self.journal.events.push(Event::internal_new(tick, phase, request, event));
    }

    /// Asks for each of `effects` on `target` as a follow-up, with what `application` has.
    #[inline]
    pub fn ask_for(&mut self, effects: &[NameSlot], target: Entity, application: &Application) {
        let Application { source, crit_roll, context, ability } = *application;
        for &effect in effects {
            let follow_up = || FollowUp {
                effect,
                target,
                source,
                crit_roll,
                ability,
                context: context.cloned(),
                firing: None,
            };
            add_with(&mut self.journal.follow_ups, follow_up);
        }
    }
}

/// Whether a plan for these parties still holds: it read nothing that has been written, and its
/// roller has not rolled since.
#[inline(always)]
pub(crate) fn plan_holds(
    state: &View,
    parties: [u32; 2],
    rolls: Rolls,
    reads: impl FnOnce() -> ReadSet,
) -> bool {
    state.marks.spare(parties, reads)
        && (rolls.made == 0 || state.roll_count(rolls.roller) == { rolls.before })
}
