//! Room for the slices that a chunk pass cannot borrow from the state.

use bytemuck::{Pod, Zeroable};

use super::runs::Run;

/// The largest alignment that a buffer's items may have.
pub(super) const ALIGNMENT: usize = align_of::<CacheLine>();

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// A list of items of one plain type, which may be another after each `clear`.
#[derive(Default)]
pub struct Buffer {
    lines: Vec<CacheLine>,
    length: usize,
    /// Whether the state can take every item as it is.
    pub(super) is_sound: bool,
}

impl Buffer {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.length = 0;
    }

    /// Adds `count` items with stale values, and gives them to be overwritten.
    #[inline]
    pub(super) fn extend<T: Pod>(&mut self, count: usize) -> &mut [T] {
        let start = self.length;
        self.length += count * size_of::<T>();
        let lines = self.length.div_ceil(size_of::<CacheLine>());
        if lines > self.lines.len() {
            self.lines.resize(lines, CacheLine::zeroed());
        }
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.lines);
        bytemuck::cast_slice_mut(&mut bytes[start..self.length])
    }

    #[inline]
    pub(super) fn items_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(
            &mut bytemuck::cast_slice_mut::<_, u8>(&mut self.lines)[..self.length],
        )
    }

    #[inline]
    pub(super) fn items<T: Pod>(&self) -> &[T] {
        // An empty `Vec` is aligned too.
        bytemuck::cast_slice(&bytemuck::cast_slice::<_, u8>(&self.lines)[..self.length])
    }
}

/// What the chunks of one piece were lent.
#[derive(Default)]
pub struct Lent {
    /// The entities of all its chunks.
    pub(super) runs: Vec<Run>,
    /// One for each column. That of a writable column has an item for each entity of `runs`.
    pub(super) buffers: Vec<Buffer>,
}

impl Lent {
    /// Empties it, with at least `columns` buffers.
    #[inline]
    pub(super) fn cleared(&mut self, columns: usize) -> &mut Self {
        self.runs.clear();
        self.buffers.resize_with(columns.max(self.buffers.len()), Buffer::default);
        self.buffers.iter_mut().for_each(Buffer::clear);
        self
    }
}
