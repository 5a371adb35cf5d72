//! Matching a committed transaction's events against triggers.

use maniple_archetypes::add_with;
use maniple_core::rules::Subject;
use maniple_core::{EventKind, Party, Whose};

use super::journal::{Firing, FollowUp, Journal};
use super::occurrence::Occurrence;
use super::transaction::Transaction;
use crate::state::view::View;

/// Asks for a follow-up for each trigger that fires: on attributes, then tags, then other events.
#[inline(never)]
pub(crate) fn match_triggers(tx: &mut Transaction) {
    let (Journal { attributes, tags, occurrences, follow_ups, .. }, rules) =
        (&mut *tx.journal, tx.rules);
    if rules.triggered.contains(EventKind::AttributeChanged) {
        for change in attributes.iter().filter(|change| change.old != change.new) {
            let (subject, values) =
                (Subject::Attribute(change.attribute), [change.old, change.new]);
            fire(
                tx.state,
                &Occurrence::of_change(EventKind::AttributeChanged, change.entity, subject, values),
                follow_ups,
            );
        }
    }
    if rules.triggered.contains(EventKind::TagChanged) {
        for change in tags.iter().filter(|change| change.old != change.new) {
            let (subject, values) =
                (Subject::Tag(change.tag), [change.old as f32, change.new as f32]);
            fire(
                tx.state,
                &Occurrence::of_change(EventKind::TagChanged, change.entity, subject, values),
                follow_ups,
            );
        }
    }
    occurrences.iter().for_each(|occurrence| fire(tx.state, occurrence, follow_ups));
    occurrences.clear();
}

fn fire(state: &View, occurrence: &Occurrence, follow_ups: &mut Vec<FollowUp>) {
    let (&Occurrence { target, source, ref values, .. }, rules) =
        (occurrence, state.definitions.rules());
    for (whose, owner, other) in [(Whose::Target, target, source), (Whose::Source, source, target)]
    {
        let Some(unit) = owner.and_then(|owner| state.get(owner)) else { continue };
        let party = |party| if party == Party::Owner { owner } else { other };
        unit.each_trigger_holder(
            #[inline(always)]
            |holder| {
                for (index, trigger) in holder.triggers(rules).iter().enumerate() {
                    let Some(target) = party(trigger.to)
                        .filter(|_| trigger.whose == whose && occurrence.fits(trigger, rules))
                    else {
                        continue;
                    };
                    let (index, chain) = (index as u16, trigger.chain);
                    let (effect, source) = (trigger.effect, party(trigger.credit));
                    add_with(follow_ups, || FollowUp {
                        effect,
                        target,
                        source,
                        crit_roll: 1.0,
                        ability: None,
                        context: None,
                        firing: Some(Firing {
                            holder,
                            index,
                            chain,
                            owner: unit.entity,
                            other,
                            values: *values,
                        }),
                        chain: None,
                    });
                }
            },
        );
    }
}
