//! The end of a cast or a channel.

use maniple_core::{
    AbilityEnded, AbilityRun, EndReason, Entity, EventData, EventKind, Fault, LifecycleId,
};

use super::transaction::Transaction;
use crate::state::lifecycles::Run;
use crate::state::rows::require;

#[inline]
pub(crate) fn emit_end(tx: &mut Transaction, run: AbilityRun, reason: EndReason) {
    tx.emit(EventKind::AbilityEnded, |_| {
        EventData::AbilityEnded(AbilityEnded::internal_new(run, reason))
    });
}

/// Ends the active lifecycle, if there is one. No fault may follow.
#[inline]
pub(crate) fn end_lifecycle(tx: &mut Transaction, source: Entity, reason: EndReason) {
    if let Some(run) = tx.state.lifecycles.end(source.index()) {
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
