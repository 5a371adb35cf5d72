//! The one transaction type. Its steps write straight to the state, so later steps see earlier ones,
//! and leave an undo log. Events wait until it has committed, unless no one could tell.

use std::fmt::Debug;

use maniple_archetypes::{Address, add_with};
use maniple_core::formula::rare;
use maniple_core::rules::{Rules, Stir};
use maniple_core::{EffectId, Entity, Event, EventData, EventKind, EventKinds, NameSlot, ReadSet};

use super::journal::{Chain, Chore, Deed, Errand, FollowUp, Journal, deed_of};
use super::occurrence::Occurrence;
use crate::host::hooks::Host;
use crate::log::publisher::Publisher;
use crate::log::store::Stamp;
use crate::plan::effect::{Application, Delivery};
use crate::plan::plans::{Plan, PlanContext, Planned, with_words};
use crate::read::batch::Rolls;
use crate::state::rows::NOBODY;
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

impl Transaction<'_> {
    #[inline]
    pub fn plan_context(&self) -> PlanContext<'_> {
        PlanContext { state: self.state, rules: self.rules, policies: &self.host.policies.planned }
    }

    /// The plan that was made `ahead`, if there is one and it still `holds`. Debug builds then have
    /// `make` make it again, in as many words as `word_count` gives, and compare the two.
    #[inline(always)]
    pub fn holding_plan<'a, Facts: Copy + PartialEq + Debug>(
        &mut self,
        ahead: Option<Planned<'a, Facts>>,
        holds: impl FnOnce(PlanContext, Planned<Facts>) -> bool,
        word_count: impl FnOnce() -> usize,
        make: impl FnOnce(PlanContext, &mut [u32]) -> Plan<Facts>,
    ) -> Option<Planned<'a, Facts>> {
        let planned = ahead?;
        if !holds(self.plan_context(), planned) {
            self.count_replan();
            return rare(None);
        }
        if cfg!(debug_assertions) {
            with_words(word_count(), |words| {
                let (Plan { refusal, facts, .. }, fresh) =
                    (*planned.plan, make(self.plan_context(), words));
                assert_eq!(
                    (refusal, facts, &planned.words[..words.len()]),
                    (fresh.refusal, fresh.facts, &*words),
                    "a stale plan seems to hold"
                );
            });
        }
        Some(planned)
    }

    /// Whether a write to any of these attributes leaves more to do than undo it.
    #[inline]
    pub fn heeds(&self, attributes: ReadSet) -> bool {
        attributes.intersects(self.rules.consequential | self.state.marks.watched())
            || self.wanted.contains(EventKind::AttributeChanged)
    }

    /// Replaces numbers that nothing [heeds](Self::heeds), in order.
    #[inline(always)]
    pub fn replace_words<const COUNT: usize>(&mut self, words: [(Address, f32); COUNT]) {
        let old = words.map(|(address, new)| {
            (address, std::mem::replace(self.state.storage.number_mut(address), new))
        });
        self.journal.words.extend_from_slice(&old);
    }

    /// Notes that a plan which was made ahead no longer holds. A request counts once.
    #[inline]
    pub fn count_replan(&mut self) {
        self.counts.again += u64::from(!std::mem::replace(&mut self.journal.is_replanned, true));
    }

    /// Rolls stay spent if the transaction fails, or the same would come up for ever.
    #[inline(always)]
    pub fn spend_rolls(&mut self, Rolls { before, made, roller }: Rolls) {
        if made > 0 {
            self.state.store_rolls(roller, before.wrapping_add(made.into()));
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

    /// Asks for `effect` on `target` as a follow-up, with what `application` has.
    #[inline(always)]
    pub fn ask_for(
        &mut self,
        effect: NameSlot,
        target: Entity,
        application: &Application,
        errand: Errand,
    ) {
        let Application { source, crit_roll, context, ability, .. } = *application;
        let (context, chain) = (context.cloned(), Chain::default());
        add_with(
            &mut self.journal.follow_ups,
            #[inline(always)]
            move || FollowUp { effect, target, source, crit_roll, ability, context, errand, chain },
        );
    }

    /// Asks for a deed of `effect`'s as a follow-up.
    pub fn ask_for_deed(&mut self, effect: EffectId, application: &Application, deed: Deed) {
        let name = self.rules.effects.held_slot(effect.to_bits()).expect("the effect is running");
        self.ask_for(deed_of(name), NOBODY, application, Errand::Deed(Box::new(deed)));
    }

    /// Has the instances that follow `entity` reviewed at the end.
    #[inline]
    pub fn stir(&mut self, entity: Entity, stir: Stir) {
        if self.rules.has_reviews {
            rare(&mut self.journal.chores).push((entity, Chore::Review(stir)));
        }
    }

    /// Asks for each of `effects`, or in a burst for those that have one.
    #[inline(always)]
    pub fn ask_for_all(
        &mut self,
        effects: &[NameSlot],
        target: Entity,
        application: &Application,
        delivery: Delivery,
    ) {
        if !effects.is_empty() {
            self.ask_for_each(effects, target, application, delivery);
        }
    }

    #[inline(never)]
    fn ask_for_each(
        &mut self,
        effects: &[NameSlot],
        target: Entity,
        application: &Application,
        delivery: Delivery,
    ) {
        for &effect in effects {
            if delivery != Delivery::Burst || self.rules.bursts(effect) {
                self.ask_for(effect, target, application, Errand::Deliver(delivery));
            }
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
