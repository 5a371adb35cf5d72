use bytemuck::Pod;
use maniple_archetypes::Row;
use maniple_core::rules::{Rules, TemplateRule};
use maniple_core::{ActorId, AttributeId, Entity, TagBit, TagId, TemplateId};

use crate::requests::handles::Column;
use crate::state::view::View;

/// A living entity, to read.
#[derive(Clone, Copy)]
pub struct EntityRef<'a> {
    pub(crate) state: &'a View,
    pub(crate) entity: Entity,
    pub(crate) row: Row<'a>,
}

impl std::fmt::Debug for EntityRef<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("EntityRef").field(&self.entity).finish()
    }
}

impl<'a> EntityRef<'a> {
    #[inline(always)]
    pub(crate) fn rules(self) -> &'a Rules {
        self.state.definitions.rules()
    }

    #[inline(always)]
    pub(crate) fn template_rule(self) -> &'a TemplateRule {
        self.rules().of(self.row.template())
    }

    /// Its handle.
    #[inline]
    pub fn entity(self) -> Entity {
        self.entity
    }

    /// The world that it is in.
    #[inline]
    pub fn view(self) -> &'a View {
        self.state
    }

    /// The version of the template that it was spawned from.
    #[inline]
    pub fn template(self) -> TemplateId {
        self.rules().id(self.row.template())
    }

    /// The value of an attribute, with its modifiers.
    #[inline]
    pub fn attribute(self, attribute: AttributeId) -> Option<f32> {
        Some(self.state.storage.read(self.row.value(attribute)?))
    }

    /// The base of an attribute, without its modifiers.
    #[inline]
    pub fn base(self, attribute: AttributeId) -> Option<f32> {
        Some(self.state.storage.read(self.row.base(attribute)?))
    }

    /// Its attributes and their values, by id.
    pub fn attributes(self) -> impl Iterator<Item = (AttributeId, f32)> + 'a {
        let attributes = self.row.signature().attributes.iter();
        attributes.filter_map(move |&attribute| Some((attribute, self.attribute(attribute)?)))
    }

    /// Its position, if its template gives it one.
    #[inline]
    pub fn position(self) -> Option<[f32; 3]> {
        self.state.positions.get(self.entity)
    }

    /// Its value in a host column. It has none in another world's column.
    #[inline]
    pub fn get<T: Pod>(self, column: Column<T>) -> Option<T> {
        self.get_bytes(column.cast(), size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// The first `size` bytes of its value in a host column.
    #[doc(hidden)]
    #[inline]
    pub fn get_bytes(self, column: Column<[u8]>, size: usize) -> Option<&'a [u8]> {
        let column = self.state.host_data.column_place(column.0).ok()?;
        let words = self.state.storage.column(self.row.column(column)?);
        bytemuck::cast_slice::<u32, u8>(words).get(..size)
    }

    /// The actor that is bound to it.
    pub fn actor(self) -> Option<ActorId> {
        self.state.actors.actor(self.entity)
    }

    /// Whether it waits in the death queue.
    pub fn is_awaiting_destruction(self) -> bool {
        self.state.doomed.contains(self.entity.index())
    }

    /// Whether it holds `tag` or one of its descendants.
    #[inline(always)]
    pub fn has_tag(self, tag: TagId) -> bool {
        match self.rules().tags.bit(tag) {
            Some(bit) => self.has_bit(bit),
            None => self.has_unwatched_tag(tag),
        }
    }

    #[inline(never)]
    fn has_unwatched_tag(self, tag: TagId) -> bool {
        self.tags().any(|(held, _)| self.rules().tags.matches(tag, held))
    }

    #[inline(always)]
    pub(crate) fn has_bit(self, bit: TagBit) -> bool {
        self.tag_word(bit.word) & bit.mask != 0
    }

    /// One word of its tag bitset.
    #[inline(always)]
    pub(super) fn tag_word(self, word: u32) -> u32 {
        if word == 0 { self.row.tag_summary() } else { self.later_tag_word(word) }
    }

    #[inline]
    fn later_tag_word(self, word: u32) -> u32 {
        self.state.tags.word(self.entity.index(), self.template_rule(), &self.rules().tags, word)
    }

    /// How many rolls it has made, in formulas and for criticals.
    pub fn rolls(self) -> u64 {
        self.state.roll_count(self.entity.index())
    }

    /// How often it holds exactly `tag`, loose plus granted.
    pub fn tag_count(self, tag: TagId) -> u32 {
        self.tags().find(|&(held, _)| held == tag).map_or(0, |(_, count)| count)
    }

    /// The tags that it holds and their counts, by id.
    #[inline]
    pub fn tags(self) -> impl Iterator<Item = (TagId, u32)> + 'a {
        self.state
            .tags
            .held(self.entity.index(), self.template_rule())
            .map(|(tag, count)| (tag, count.total()))
    }
}
