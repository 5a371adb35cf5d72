//! Notes the entities whose watched attribute may have run out, so that a host need not read them all.
//!
//! Every write that can leave a value at 0 or less, and every loss of an attribute or an entity, must
//! make a note. A note too many is harmless, because the host checks each.

use maniple_core::{AttributeId, Entity};

/// It is no part of a save, a hash or a checkpoint.
#[derive(Debug, Default)]
pub(crate) struct Depletion {
    attribute: Option<AttributeId>,
    noted: Vec<Entity>,
}

/// A copy watches nothing, so a world that is restored has no complete list.
impl Clone for Depletion {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Depletion {
    /// Forgets all notes, and watches `attribute` or nothing.
    pub fn watch(&mut self, attribute: Option<AttributeId>) {
        self.attribute = attribute;
        self.noted.clear();
    }

    #[inline]
    pub fn is_watching(&self) -> bool {
        self.attribute.is_some()
    }

    #[inline]
    pub fn note_write(&mut self, entity: Entity, attribute: AttributeId, new: f32) {
        if self.attribute == Some(attribute) && new <= 0.0 {
            self.noted.push(entity);
        }
    }

    /// Notes an entity that is destroyed, loses an attribute, or has run out of an unknown one.
    #[inline]
    pub fn note(&mut self, entity: Entity) {
        if self.is_watching() {
            self.noted.push(entity);
        }
    }

    #[inline]
    pub fn noted(&self) -> Option<&[Entity]> {
        self.is_watching().then_some(&self.noted)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.noted.clear();
    }
}
