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
    /// Their indexes modulo its size. It stays in the cache, and so answers first.
    folded: Folded,
    /// The members of `entities`.
    marked: Vec<u32>,
    /// Whether someone may have moved, been spawned or come back to life since this was cleared.
    pub is_reshuffled: bool,
}

#[derive(Debug)]
struct Folded([u64; 256]);

impl Default for Folded {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Folded {
    #[inline]
    fn word(&mut self, index: u32) -> &mut u64 {
        &mut self.0[usize::from((index / u64::BITS) as u8)]
    }

    /// The lowest bit is that of `index`.
    #[inline]
    fn shifted(&self, index: u32) -> u64 {
        self.0[usize::from((index / u64::BITS) as u8)] >> (index % u64::BITS)
    }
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
            if self.everyone {
                self.folded = Folded::default();
            }
            (self.watched, self.written, self.everyone) = (ReadSet::NONE, ReadSet::NONE, false);
            for index in self.marked.drain(..) {
                self.entities.remove(index);
                *self.folded.word(index) = 0;
            }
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
            *self.folded.word(index) |= 1 << (index % u64::BITS);
            self.marked.push(index);
        }
    }

    /// Ends every plan, for a write that belongs to no one entity.
    pub(super) fn mark_everyone(&mut self) {
        self.everyone = self.blocks > 0;
        self.written = self.watched;
        if self.everyone {
            self.folded.0.fill(u64::MAX);
        }
    }

    /// Starts to load the mark of the entity in slot `index`.
    #[inline]
    pub fn prefetch(&self, index: u32) {
        self.entities.prefetch(index);
    }

    /// Whether a plan for the entities in these slots still holds.
    #[inline(always)]
    pub fn spare(&self, [first, second]: [u32; 2], reads: impl FnOnce() -> ReadSet) -> bool {
        if self.written == ReadSet::NONE
            || (self.folded.shifted(first) | self.folded.shifted(second)) & 1 == 0
        {
            return true;
        }
        let is_marked = self.entities.contains(first) | self.entities.contains(second);
        !(self.everyone || is_marked && self.written.intersects(reads()))
    }
}
