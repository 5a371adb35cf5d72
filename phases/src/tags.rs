//! Counted, hierarchical tags.

use maniple_archetypes::TagCount;
use maniple_core::rules::Rules;
use maniple_core::{Entity, EventKind, Fault, TagChanged, TagGate, TagId, TagList, TagOutcome};

use crate::ahead::Ahead;
use crate::engine::Engine;
use crate::request::Execute;
use crate::transaction::{Transaction, Write, require};
use crate::{EntityRef, Request, View};

/// Adds to or takes from the loose count of one exact tag. The count stops at 0, and counts that
/// effects grant are not affected.
///
/// Faults: `stale_target`, `unknown_id`, `tag_capacity`, `tag_overflow`.
#[derive(Clone, Debug, PartialEq)]
pub struct ChangeTag {
    pub(crate) target: Entity,
    pub(crate) tag: TagId,
    pub(crate) count: i64,
}

impl ChangeTag {
    /// Adds `count`, or removes as many if it is negative.
    pub fn new(target: Entity, tag: TagId, count: i64) -> Self {
        Self { target, tag, count }
    }
}

impl Request for ChangeTag {
    type Output = TagOutcome;
}

queued_in!(ChangeTag, TagChange, tag_change);

impl Execute<TagOutcome> for ChangeTag {
    fn execute(&self, engine: &mut Engine) -> Result<TagOutcome, Fault> {
        engine.transact(|transaction| transaction.change_tag(self.target, self.tag, self.count, 0))
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, Some(self.target)]
    }

    #[inline(always)]
    fn prefetch(&self, state: &View, _: &Rules, ahead: Ahead) {
        if let Ahead::Far = ahead {
            state.storage.prefetch_slot(self.target.index());
        }
    }
}

impl EntityRef<'_> {
    /// Refuses a missing required tag, then the lack of any alternative, then a blocking tag.
    #[inline(always)]
    pub(crate) fn pass_gate(self, gate: &TagGate) -> Result<(), Fault> {
        if gate.shortcut.passes(self.row.tag_summary()) {
            return Ok(());
        }
        match self.state.first_tag(self.entity, &gate.requires, false) {
            Some(tag) => Err(Fault::missing_tag(tag)),
            None => match gate.any.tags.first() {
                Some(&tag) if self.first_match(&gate.any).is_none() => Err(Fault::missing_tag(tag)),
                _ => self.pass_blocks(&gate.blocks),
            },
        }
    }

    #[inline(always)]
    pub(crate) fn pass_blocks(self, blocks: &TagList) -> Result<(), Fault> {
        self.first_match(blocks).map_or(Ok(()), |tag| Err(Fault::blocked_tag(tag)))
    }

    /// The first of `list` that the entity matches.
    #[inline(always)]
    pub(crate) fn first_match(self, list: &TagList) -> Option<TagId> {
        let surely_none = list.summarised && self.row.tag_summary() & list.bits == 0;
        if surely_none { None } else { self.state.first_tag(self.entity, list, true) }
    }
}

impl View {
    #[cold]
    fn first_tag(&self, entity: Entity, list: &TagList, held: bool) -> Option<TagId> {
        let unit = self.get(entity)?;
        list.tags.iter().copied().find(|&tag| unit.has_tag(tag) == held)
    }

    /// Writes a count with no check, and keeps the entity's summary true.
    pub(crate) fn store_tag(&mut self, rules: &Rules, entity: Entity, tag: TagId, count: TagCount) {
        let Some(row) = self.storage.row(entity) else { return };
        let (index, template) = (entity.index(), rules.of(row.template()));
        self.tags.set(index, template, tag, count);
        self.storage.set_tag_summary(index, self.tags.summary(index, template, &rules.tags));
    }

    /// Makes every summary again, after more tags came to be watched.
    pub(crate) fn summarise_all_tags(&mut self, rules: &Rules) {
        for index in 0..self.storage.slot_count() {
            if let Some((_, row)) = self.storage.occupant(index) {
                let summary = self.tags.summary(index, rules.of(row.template()), &rules.tags);
                self.storage.set_tag_summary(index, summary);
            }
        }
    }
}

impl Transaction<'_> {
    /// Adds to the loose and the granted count.
    pub fn change_tag(
        &mut self,
        entity: Entity,
        tag: TagId,
        loose: i64,
        granted: i64,
    ) -> Result<TagOutcome, Fault> {
        let template = self.rules.of(self.state.target_row(entity)?.template());
        require(self.rules.tags.contains(tag), Fault::UnknownId)?;
        let (mut distinct, mut old) = (0, TagCount::default());
        for (held, count) in self.state.tags.held(entity.index(), template) {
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
            self.journal.writes.push(Write::Tag { entity, tag, old });
            self.state.store_tag(self.rules, entity, tag, new);
            self.touched.mark(entity.index());
            if self.wanted.contains(EventKind::TagChanged) || self.rules.heeds_tags {
                match self
                    .journal
                    .tags
                    .iter_mut()
                    .find(|change| (change.entity, change.tag) == (entity, tag))
                {
                    Some(change) => change.new = new.total(),
                    None => self.journal.tags.push(TagChanged::internal_new(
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
}
