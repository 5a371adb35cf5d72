//! Notes the entities that may have fallen or risen, so that a host need not read them all.
//!
//! Every write that can leave a value at 0 or less, every change of a tag, and every loss of an attribute
//! or an entity must make a note. A note too many is harmless, because the host checks each.

use maniple_core::Entity;

use super::bits::Bits;

/// It is no part of a save, a hash or a checkpoint.
#[derive(Debug, Default)]
pub(crate) struct Depletion {
    is_watching: bool,
    /// By entity index: whether any write is noted, because it may be a revival.
    fallen: Bits,
    noted: Vec<Entity>,
}

/// A copy watches nothing, so a world that is restored has no complete list.
impl Clone for Depletion {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Depletion {
    /// Forgets all notes, and starts or stops to watch.
    pub fn watch(&mut self, is_watching: bool) {
        *self = Self { is_watching, ..Self::default() };
    }

    #[inline]
    pub fn is_watching(&self) -> bool {
        self.is_watching
    }

    pub fn set_fallen(&mut self, entity: Entity, has_fallen: bool) {
        self.fallen.set(entity.index(), has_fallen && self.is_watching);
    }

    #[inline]
    pub fn note_write(&mut self, entity: Entity, new: f32) {
        if self.is_watching && (new <= 0.0 || self.fallen.contains(entity.index())) {
            self.noted.push(entity);
        }
    }

    /// Notes an entity that is destroyed, loses an attribute, or has run out of one.
    #[inline]
    pub fn note(&mut self, entity: Entity) {
        if self.is_watching {
            self.noted.push(entity);
        }
    }

    #[inline]
    pub fn noted(&self) -> Option<&[Entity]> {
        self.is_watching.then_some(&self.noted)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.noted.clear();
    }
}
