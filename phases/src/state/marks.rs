//! What has been written since a block of plans was made.
//!
//! Only the parts that those plans read are watched. So the usual write, to health, costs one test,
//! and the usual plan is found to hold with one more.

use maniple_core::ReadSet;

use super::bits::Bits;

#[derive(Debug, Default)]
pub(crate) struct Marks {
    /// How many blocks are being committed, one within another. An inner block sees the marks of
    /// the outer ones too, which at worst has a sound plan made again.
    blocks: u32,
    watched: ReadSet,
    /// The watched parts that were written, of any entity.
    written: ReadSet,
    everyone: bool,
    entities: Bits,
    /// The members of `entities`.
    marked: Vec<u32>,
}

/// Plans are no part of the state, so a copy has no marks.
impl Clone for Marks {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Marks {
    /// Begins the commit of a block whose plans have these `reads`.
    pub fn open_block(&mut self, reads: ReadSet) {
        self.blocks += 1;
        self.watched |= reads;
    }

    pub fn close_block(&mut self) {
        self.blocks -= 1;
        if self.blocks == 0 {
            (self.watched, self.written, self.everyone) = (ReadSet::NONE, ReadSet::NONE, false);
            self.marked.drain(..).for_each(|index| self.entities.remove(index));
        }
    }

    /// What may not be written without a mark.
    #[inline]
    pub fn watched(&self) -> ReadSet {
        self.watched
    }

    #[inline]
    pub(super) fn mark(&mut self, index: u32, part: ReadSet) {
        if self.watched.intersects(part) {
            self.add(index, part);
        }
    }

    #[inline(never)]
    fn add(&mut self, index: u32, part: ReadSet) {
        self.written |= part;
        if !self.entities.contains(index) {
            self.entities.insert(index);
            self.marked.push(index);
        }
    }

    /// Ends every plan, for a write that belongs to no one entity.
    pub(super) fn mark_everyone(&mut self) {
        self.everyone = self.blocks > 0;
        self.written = self.watched;
    }

    /// Whether a plan for the entities in these slots still holds.
    #[inline]
    pub fn spare(&self, [first, second]: [u32; 2], reads: impl FnOnce() -> ReadSet) -> bool {
        if self.written == ReadSet::NONE {
            return true;
        }
        let is_marked = self.entities.contains(first) | self.entities.contains(second);
        !(self.everyone || is_marked && self.written.intersects(reads()))
    }
}
