//! Writing counted tags.

use maniple_archetypes::TagCount;
use maniple_core::{Entity, EventKind, Fault, TagChanged, TagId, TagOutcome};

use maniple_core::rules::Stir;

use super::journal::Write;
use super::transaction::Transaction;
use crate::state::rows::require;

/// Adds to the loose and the granted count.
pub(crate) fn change_tag(
    tx: &mut Transaction,
    entity: Entity,
    tag: TagId,
    loose: i64,
    granted: i64,
) -> Result<TagOutcome, Fault> {
    let template = tx.rules.of(tx.state.target_row(entity)?.template());
    require(tx.rules.tags.contains(tag), Fault::UnknownId)?;
    let (mut distinct, mut old) = (0, TagCount::default());
    for (held, count) in tx.state.tags.held(entity.index(), template) {
        distinct += 1;
        old = if held == tag { count } else { old };
    }
    let loose = loose.saturating_add(old.loose.into()).max(0);
    let granted = granted + i64::from(old.granted);
    let total = loose.saturating_add(granted);
    require(
        total == 0 || old.total() > 0 || distinct < template.tag_capacity,
        Fault::tag_capacity(tag),
    )?;
    require(total <= u16::MAX.into(), Fault::tag_overflow(tag))?;
    let new = TagCount { loose: loose as u16, granted: granted as u16 };
    if new != old {
        tx.journal.writes.push(Write::Tag { entity, tag, old });
        tx.state.store_tag(tx.rules, entity, tag, new);

        if tx.wanted.contains(EventKind::TagChanged) || tx.rules.heeds_tags {
            tx.stir(entity, Stir::Tags);
            match tx
                .journal
                .tags
                .iter_mut()
                .find(|change| (change.entity, change.tag) == (entity, tag))
            {
                Some(change) => change.new = new.total(),
                None => tx.journal.tags.push(TagChanged::internal_new(
                    entity,
                    tag,
                    old.total(),
                    new.total(),
                )),
            }
        }
    }
    Ok(TagOutcome::internal_new(old.total(), new.total()))
}
