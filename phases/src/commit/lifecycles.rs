//! The end of a cast or a channel.

use maniple_core::{
    AbilityEnded, AbilityRun, EndReason, Entity, EventData, EventKind, Fault, LifecycleId,
};

use maniple_core::rules::AbilityRule;

use super::tags::change_tag;
use super::transaction::Transaction;
use crate::state::lifecycles::Run;
use crate::state::rows::require;

#[inline]
pub(crate) fn emit_end(tx: &mut Transaction, run: AbilityRun, reason: EndReason) {
    tx.emit(EventKind::AbilityEnded, |_| {
        EventData::AbilityEnded(AbilityEnded::internal_new(run, reason))
    });
}

/// Adds or takes the tags that a run holds.
#[inline]
pub(crate) fn change_held_tags(
    tx: &mut Transaction,
    source: Entity,
    rule: &AbilityRule,
    change: i64,
) -> Result<(), Fault> {
    rule.holds.iter().try_for_each(|&tag| change_tag(tx, source, tag, 0, change).map(drop))
}

/// Takes away the active lifecycle, if there is one, with its tags. No fault may follow.
#[inline(always)]
pub(crate) fn drop_lifecycle(tx: &mut Transaction, source: Entity) -> Option<Run> {
    let ability = tx.state.lifecycles.active(source.index())?.ability;
    if !tx.rules.of(ability).holds.is_empty() {
        release_tags(tx, source, tx.rules.of(ability));
    }
    tx.state.lifecycles.end(source.index())
}

#[cold]
fn release_tags(tx: &mut Transaction, source: Entity, rule: &AbilityRule) {
    change_held_tags(tx, source, rule, -1).expect("a count can always fall");
}

/// The same, with its event.
#[inline]
pub(crate) fn end_lifecycle(tx: &mut Transaction, source: Entity, reason: EndReason) {
    // The tags of an entity that is destroyed publish nothing.
    let ended = if reason == EndReason::EntityDestroyed {
        tx.state.lifecycles.end(source.index())
    } else {
        drop_lifecycle(tx, source)
    };
    if let Some(run) = ended {
        emit_end(tx, run.identity(source), reason);
    }
}

pub(crate) fn stop(
    tx: &mut Transaction,
    source: Entity,
    expected: Option<LifecycleId>,
    reason: EndReason,
) -> Result<LifecycleId, Fault> {
    let Run { id, ability, .. } = *tx.state.active_run(source)?;
    require(expected.is_none_or(|expected| expected == id), Fault::LifecycleChanged)?;
    require(
        reason != EndReason::Interrupted || tx.rules.of(ability).interruptible,
        Fault::NotInterruptible,
    )?;
    end_lifecycle(tx, source, reason);
    Ok(id)
}
