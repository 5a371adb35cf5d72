//! An entity's slot, and the way from it to each of its words.

use std::ops::Range;

use maniple_core::{AttributeId, Entity, TemplateId, VersionIndex};

use super::layout::{Address, Layout, Signature, Stride};

/// The table of one archetype.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TableId(pub(crate) u16);

/// All that a look-up needs, in a quarter of a cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(crate) struct Slot {
    /// 0 while the slot is free, so that no handle matches it.
    pub serial: u32,
    /// The place of the row or, while the slot is free, its last serial.
    pub place: u32,
    pub tag_summary: u32,
    pub table: TableId,
    pub template: u16,
}

/// What a living entity's slot says, for a caller that already knows the lanes of its table.
#[derive(Clone, Copy)]
pub struct Glance {
    /// The entity.
    pub entity: Entity,
    /// The number of its table.
    pub table: u16,
    /// As [`Row::tag_summary`].
    pub tag_summary: u32,
    /// The number of its template.
    pub template: u16,
    /// For [`Stride::address`].
    pub place: u32,
}

impl Glance {
    /// Where its word of `lane` is.
    #[inline(always)]
    pub fn address(self, lane: Stride) -> Address {
        lane.address(self.place)
    }
}

/// A living entity and where its columns are.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) slot: &'a Slot,
    pub(crate) layout: &'a Layout,
}

impl<'a> Row<'a> {
    /// Where the value of `attribute` is, if the entity has it.
    #[inline(always)]
    pub fn value(self, attribute: AttributeId) -> Option<Address> {
        Some(self.stride(attribute)?.address(self.slot.place))
    }

    /// The lane of `attribute`'s values in the entity's table.
    #[inline(always)]
    pub fn stride(self, attribute: AttributeId) -> Option<Stride> {
        *self.layout.values.get(attribute.index())?
    }

    /// The lane of its bases.
    #[inline(always)]
    pub fn base_stride(self, attribute: AttributeId) -> Option<Stride> {
        *self.layout.bases.get(attribute.index())?
    }

    /// Where the base of `attribute` is. Unless it is modifiable, that is where its value is.
    #[inline(always)]
    pub fn base(self, attribute: AttributeId) -> Option<Address> {
        Some(self.base_stride(attribute)?.address(self.slot.place))
    }

    /// Where the words of a host column are.
    #[inline]
    pub fn column(self, column: u16) -> Option<Range<usize>> {
        let lane = (*self.layout.columns.get(usize::from(column))?)?;
        let start = lane.address(self.slot.place).0 as usize;
        Some(start..start + lane.width.get() as usize)
    }

    /// The bits of the watched tags that the entity matches.
    #[inline(always)]
    pub fn tag_summary(self) -> u32 {
        self.slot.tag_summary
    }

    /// What the entity was spawned from.
    #[inline(always)]
    pub fn template(self) -> VersionIndex<TemplateId> {
        VersionIndex::new(self.slot.template)
    }

    /// The attributes and host columns that the entity has.
    pub fn signature(self) -> &'a Signature {
        &self.layout.signature
    }
}
