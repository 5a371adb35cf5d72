//! How the columns of one archetype lie in a chunk.
//!
//! A chunk holds 256 rows, column after column. Most columns hold one word a row. The attributes that
//! a hit reads from its target share one column of small structs, and so do those that it reads from
//! its source: a hit is bound by cache misses, and this makes two of six.

use std::num::NonZeroU32;

use maniple_core::rules::{DamageRule, Rules};
use maniple_core::{Around, AttributeId};

/// How many rows a chunk holds.
pub const CHUNK_ROWS: u32 = 256;

/// The most words in a shared column: half a cache line.
const WIDEST_GROUP: u32 = 8;

/// Where one word is. It holds until an entity of the same archetype is destroyed or moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address(pub(crate) u32);

impl Address {
    /// Past every word.
    pub const NOWHERE: Self = Self(u32::MAX);

    /// The address as a word of a plan.
    #[inline]
    pub fn to_bits(self) -> u32 {
        self.0
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    #[inline]
    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

/// One of the two shared columns.
#[derive(Clone, Copy, Debug)]
pub enum Group {
    /// Health, shields, mitigation, and what the formulas of hits read of a target.
    Target,
    /// Power, critical values, and what the formulas of hits read of a source.
    Source,
}

/// What all entities of an archetype have.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// In ascending order.
    pub attributes: Vec<AttributeId>,
    /// The number and the width in words of each host column, in ascending order.
    pub columns: Vec<(u16, NonZeroU32)>,
}

crate::clone_in_place!(Signature { attributes, columns });

/// One word of each row of a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stride {
    offset: u32,
    pub(crate) width: NonZeroU32,
}

impl Stride {
    /// The index of the entity that each row belongs to.
    /// Every archetype has it.
    pub const OWNER: Self = Self { offset: 0, width: NonZeroU32::MIN };

    /// The words from one row to the next.
    #[inline]
    pub fn width(self) -> u32 {
        self.width.get()
    }

    /// A `place` is a chunk's first word plus a row. Chunks start at multiples of their row count.
    #[inline(always)]
    pub fn address(self, place: u32) -> Address {
        let row = place % CHUNK_ROWS;
        Address(place - row + self.offset + row * self.width.get())
    }
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub signature: Signature,
    /// By attribute id.
    pub values: Vec<Option<Stride>>,
    /// By attribute id. Only a modifiable attribute has a base apart from its value.
    pub bases: Vec<Option<Stride>>,
    /// The first word of each host column, by its number.
    pub columns: Vec<Option<Stride>>,
    pub groups: [Option<Stride>; 2],

    /// The first word of every column.
    pub starts: Vec<Stride>,
    pub row_words: u32,
}

crate::clone_in_place!(Layout { signature, values, bases, columns, groups, starts, row_words });

impl Layout {
    pub fn new(signature: Signature, rules: &Rules) -> Self {
        let attributes = signature.attributes.last().map_or(0, |last| last.index() + 1);
        let columns = signature.columns.last().map_or(0, |last| usize::from(last.0) + 1);
        let mut layout = Self {
            signature: signature.clone(),
            values: vec![None; attributes],
            bases: vec![None; attributes],
            columns: vec![None; columns],
            groups: [None; 2],

            starts: vec![Stride::OWNER],
            row_words: 1,
        };

        let targets = rules.damage.rules().flat_map(DamageRule::target_reads);
        let sources = rules.damage.rules().flat_map(DamageRule::source_reads);
        let sampled =
            |party| rules.effects.rules().flat_map(move |effect| effect.samples_of(party));
        layout.groups = [
            layout.add_group(targets.chain(sampled(Around::Target)), rules),
            layout.add_group(sources.chain(sampled(Around::Source)), rules),
        ];
        for &attribute in &signature.attributes {
            if layout.values[attribute.index()].is_none() {
                let lane = layout.add_column(NonZeroU32::MIN);
                let base = rules.attributes[attribute.index()]
                    .modifiable
                    .then(|| layout.add_column(NonZeroU32::MIN));
                (layout.values[attribute.index()], layout.bases[attribute.index()]) =
                    (Some(lane), base.or(Some(lane)));
            }
        }
        for (column, width) in signature.columns {
            layout.columns[usize::from(column)] = Some(layout.add_column(width));
        }

        layout
    }

    fn add_column(&mut self, width: NonZeroU32) -> Stride {
        let lane = Stride { offset: self.row_words * CHUNK_ROWS, width };
        self.row_words += width.get();
        self.starts.push(lane);
        lane
    }

    /// A modifiable member's base lies next to its value.
    fn add_group(
        &mut self,
        candidates: impl Iterator<Item = AttributeId>,
        rules: &Rules,
    ) -> Option<Stride> {
        let words =
            |attribute: AttributeId| 1 + u32::from(rules.attributes[attribute.index()].modifiable);
        let (mut members, mut width) = (Vec::new(), 0);
        for attribute in candidates {
            let present = self.signature.attributes.binary_search(&attribute).is_ok();
            let unplaced = present && self.values[attribute.index()].is_none();
            if unplaced && width + words(attribute) <= WIDEST_GROUP && !members.contains(&attribute)
            {
                members.push(attribute);
                width += words(attribute);
            }
        }
        let width = NonZeroU32::new(width)?;
        let first = self.add_column(width);
        let mut offset = first.offset;
        for attribute in members {
            self.values[attribute.index()] = Some(Stride { offset, width });
            offset += words(attribute);
            self.bases[attribute.index()] = Some(Stride { offset: offset - 1, width });
        }
        Some(first)
    }
}
