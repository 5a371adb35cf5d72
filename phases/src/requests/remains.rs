//! An entity as rules last saw it, for whatever it set going.

use maniple_core::formula::all_finite;
use maniple_core::{AttributeId, Definitions, Entity, TagId, TagTree, compare_names};

/// It can come from a file or from another world, so its reads trust nothing.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Remains {
    pub attributes: Vec<(AttributeId, f32)>,
    pub tags: Vec<TagId>,
    pub position: Option<[f32; 3]>,
    pub owner: Option<Entity>,
}

maniple_archetypes::clone_in_place!(Remains { attributes, tags, position, owner });

impl Remains {
    pub fn attribute(&self, attribute: AttributeId) -> Option<f32> {
        let found = self.attributes.iter().find(|own| own.0 == attribute);
        found.map(|own| own.1).filter(|value| value.is_finite())
    }

    /// One word of its tag bitset.
    pub fn tag_word(&self, tree: &TagTree, word: u32) -> u32 {
        let known = self.tags.iter().filter(|&&tag| tree.contains(tag));
        known.fold(0, |bits, &tag| bits | tree.word(tag, word))
    }

    pub fn position(&self) -> Option<[f32; 3]> {
        self.position.filter(|&position| all_finite(position))
    }

    /// The same in an order that does not depend on that of the definitions.
    pub fn by_name(mut self, names: &Definitions) -> Self {
        self.attributes
            .sort_by(|left, right| compare_names(names.name(left.0), names.name(right.0)));
        self.tags.sort_by(|&left, &right| compare_names(names.name(left), names.name(right)));
        self
    }
}
