//! Matching a committed transaction's events against triggers.

use maniple_archetypes::add_with;
use maniple_core::formula::damage::NO_ROLL;
use maniple_core::formula::rare;
use maniple_core::rules::Subject;
use maniple_core::{EffectId, Entity, EventKind, Party, Whose};

use super::journal::{Chain, Errand, Firing, FollowUp, HeldBack, Journal};
use super::occurrence::{Occurrence, name};
use super::transaction::Transaction;
use crate::read::triggers::TriggerHolder;
use crate::state::view::View;

/// Asks for a follow-up for each trigger that fires: on attributes, then tags, then other events.
#[inline(never)]
pub(crate) fn match_triggers(tx: &mut Transaction) {
    let Journal { attributes, tags, occurrences, follow_ups, ended_by_death, held_back, .. } =
        &mut *tx.journal;
    let (rules, mut matcher) =
        (tx.rules, Matcher { state: tx.state, follow_ups, ended_by_death, held_back });
    if rules.triggered.contains(EventKind::AttributeChanged) {
        for change in attributes.iter().filter(|change| change.old != change.new) {
            let (subject, values) =
                (Subject::Attribute(change.attribute), [change.old, change.new]);
            matcher.fire(&Occurrence::of_change(
                EventKind::AttributeChanged,
                change.entity,
                subject,
                values,
            ));
        }
    }
    if rules.triggered.contains(EventKind::TagChanged) {
        for change in tags.iter().filter(|change| change.old != change.new) {
            let (subject, values) =
                (Subject::Tag(change.tag), [change.old as f32, change.new as f32]);
            matcher.fire(&Occurrence::of_change(
                EventKind::TagChanged,
                change.entity,
                subject,
                values,
            ));
        }
    }
    occurrences.iter().for_each(|occurrence| matcher.fire(occurrence));
    occurrences.clear();
    *held_back = None;
}

struct Matcher<'a> {
    state: &'a View,
    follow_ups: &'a mut Vec<FollowUp>,
    ended_by_death: &'a [(Entity, EffectId)],
    held_back: &'a Option<HeldBack>,
}

impl Matcher<'_> {
    fn fire(&mut self, occurrence: &Occurrence) {
        let &Occurrence { kind, target, source, .. } = occurrence;
        match source
            .filter(|_| kind == EventKind::EntityKilled)
            .and_then(|source| self.state.owner_of(source))
        {
            None => self.fire_for(
                occurrence,
                [(Whose::Target, target, source), (Whose::Source, source, target)],
            ),
            owner => self.fire_for(
                occurrence,
                rare([
                    // An owner that has gone has left nothing to read.
                    (
                        Whose::Target,
                        target,
                        owner.filter(|&owner| self.state.contains(owner)).or(source),
                    ),
                    (Whose::Source, source, target),
                    (Whose::Source, owner, target),
                ]),
            ),
        }
    }

    /// Each of `roles` has the entity whose triggers may fire, and then the other.
    #[inline(always)]
    fn fire_for<const COUNT: usize>(
        &mut self,
        occurrence: &Occurrence,
        roles: [(Whose, Option<Entity>, Option<Entity>); COUNT],
    ) {
        let &Occurrence { kind, removed, .. } = occurrence;
        for (whose, owner, other) in roles {
            let is_awaited =
                self.state.definitions.rules().triggered_as[whose as usize].contains(kind);
            let Some(unit) = owner.filter(|_| is_awaited).and_then(|owner| self.state.get(owner))
            else {
                continue;
            };
            let parties = (whose, unit.entity, other);
            unit.each_trigger_holder(
                #[inline(always)]
                |holder| self.ask(occurrence, holder, parties, false),
            );
            if removed.is_some() || !self.ended_by_death.is_empty() {
                let died = self
                    .ended_by_death
                    .iter()
                    .filter(|ended| ended.0 == unit.entity && kind != EventKind::EffectRemoved);
                for effect in died.map(|ended| ended.1).chain(removed) {
                    self.ask_ended(occurrence, effect, parties);
                }
            }
        }
    }

    #[cold]
    fn ask_ended(
        &mut self,
        occurrence: &Occurrence,
        effect: EffectId,
        parties: (Whose, Entity, Option<Entity>),
    ) {
        self.ask(occurrence, TriggerHolder::Effect(effect), parties, true);
    }

    /// `has_ended` says that the holder is an instance which this transaction removed.
    #[inline(always)]
    fn ask(
        &mut self,
        occurrence: &Occurrence,
        holder: TriggerHolder,
        (whose, owner, other): (Whose, Entity, Option<Entity>),
        has_ended: bool,
    ) {
        let rules = self.state.definitions.rules();
        let party = |party| if party == Party::Owner { Some(owner) } else { other };
        for (index, trigger) in holder.triggers(rules).iter().enumerate() {
            let Some(target) = party(trigger.to)
                .filter(|_| trigger.whose == whose && occurrence.fits(trigger, rules))
            else {
                continue;
            };
            // A trigger on the removal of its own effect is for its own instance.
            if let TriggerHolder::Effect(effect) = holder
                && trigger.on == EventKind::EffectRemoved
                && !has_ended
                && trigger.subject == name(rules, effect)
            {
                continue;
            }
            add_with(self.follow_ups, || FollowUp {
                effect: trigger.effect,
                target,
                source: party(trigger.credit),
                crit_roll: NO_ROLL,
                ability: None,
                context: None,
                errand: Errand::Trigger(Firing {
                    holder,
                    index: index as u16,
                    chain: trigger.chain,
                    owner,
                    other,
                    values: occurrence.values,
                    victim: occurrence.target.filter(|_| occurrence.is_death),
                    held_back: self.held_back.as_ref().map(|held_back| rare(held_back.clone())),
                }),
                chain: Chain::default(),
            });
        }
    }
}
