//! Adds rows to the world's audit. A transaction that fails takes its rows back.

use maniple_core::{AttributeId, AttributeOutcome, EffectId, Entity};

use super::journal::Write;
use super::transaction::Transaction;
use crate::plan::effect::Application;
use crate::state::audit::{AuditRow, AuditedAction};
use crate::state::rows::NOBODY;

fn add(tx: &mut Transaction, row: AuditRow) {
    tx.state.audit.rows.push(row);
    tx.journal.writes.push(Write::Audited);
}

#[inline(never)]
pub(crate) fn audit_try(
    tx: &mut Transaction,
    effect: EffectId,
    target: Entity,
    &Application { source, ability, .. }: &Application,
    applies: bool,
) {
    if applies && !tx.rules.of(effect).is_audited() {
        return;
    }
    let is_target_dead = target != NOBODY && tx.state.get(target).is_none_or(|own| own.is_dead());
    let action = AuditedAction::Tried { ability, applies, is_target_dead };
    add(tx, AuditRow { effect, source, target, action });
}

/// The source is the journal's author. What sets a newborn's values is neither harm nor healing.
#[inline(never)]
pub(crate) fn audit_change(
    tx: &mut Transaction,
    effect: EffectId,
    target: Entity,
    attribute: AttributeId,
    AttributeOutcome { old, new, .. }: AttributeOutcome,
) {
    if old != new && !tx.journal.is_birth {
        let source = tx.journal.author;
        let template = source.and_then(|source| Some(tx.state.get(source)?.template()));
        let action = AuditedAction::Changed { attribute, old, new, template };
        add(tx, AuditRow { effect, source, target, action });
    }
}
