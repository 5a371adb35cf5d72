//! A buffer that lies wholly in large pages once it is big enough.
//!
//! A `Vec` starts anywhere, so its first megabyte or two stay in small pages. For an array with a few
//! bytes for each entity, that is most of it.
#![allow(unsafe_code)]

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::{fmt, slice};

use super::large::{LARGE_PAGE_BYTES, ask_for_large_pages};

/// The size from which a buffer is worth a large page of its own.
const LEAST_LARGE_BYTES: usize =
    if cfg!(target_os = "linux") { LARGE_PAGE_BYTES / 2 } else { usize::MAX };

/// A growing array for items that are read at random.
pub struct Aligned<T> {
    /// From `alloc` with `layout(capacity)`, or dangling if `capacity` is 0.
    start: NonNull<T>,
    /// How many items are initialised. It is at most `capacity`.
    length: usize,
    capacity: usize,
}

// SAFETY: it owns its items, as a `Vec` does.
unsafe impl<T: Send> Send for Aligned<T> {}
// SAFETY: a shared reference to it gives only shared references to its items.
unsafe impl<T: Sync> Sync for Aligned<T> {}

impl<T> Aligned<T> {
    fn layout(capacity: usize) -> Layout {
        const { assert!(size_of::<T>() > 0) };
        let aligned = Layout::array::<T>(capacity).and_then(|layout| {
            layout.align_to(if layout.size() < LEAST_LARGE_BYTES { 1 } else { LARGE_PAGE_BYTES })
        });
        aligned.expect("a buffer fits in the address space")
    }
}

impl<T: Copy> Aligned<T> {
    /// Appends `item`.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.lengthen(self.length + 1, item);
    }

    /// Lengthens it to at least `length` with copies of `filler`.
    #[inline]
    pub fn lengthen(&mut self, length: usize, filler: T) {
        if length > self.capacity {
            self.grow(length);
        }
        while self.length < length {
            // SAFETY: the place is below `length`, which is at most `capacity`.
            unsafe { self.start.add(self.length).write(filler) };
            self.length += 1;
        }
    }

    pub(super) fn reserve_in_all(&mut self, capacity: usize) {
        if capacity > self.capacity {
            self.grow(capacity);
        }
    }

    /// Frees spare capacity.
    pub fn shrink_to_fit(&mut self) {
        if self.capacity > self.length {
            *self = self.clone();
        }
    }

    #[cold]
    fn grow(&mut self, least: usize) {
        let mut capacity = least.max(self.capacity * 2).max(4);
        let bytes = Self::layout(capacity).size();
        if bytes >= LEAST_LARGE_BYTES {
            capacity = bytes.next_multiple_of(LARGE_PAGE_BYTES).div_ceil(size_of::<T>());
        }
        *self = Self::copy_of(self, capacity);
    }

    fn copy_of(items: &[T], capacity: usize) -> Self {
        if capacity == 0 {
            return Self::default();
        }
        let layout = Self::layout(capacity);
        // SAFETY: neither the capacity nor the size of an item is 0.
        let start = NonNull::new(unsafe { alloc(layout) });
        let start = start.unwrap_or_else(|| handle_alloc_error(layout)).cast::<T>();
        // SAFETY: the allocation is new, has room for `capacity` items, and is not read.
        ask_for_large_pages::<T>(unsafe {
            slice::from_raw_parts_mut(start.as_ptr().cast(), capacity)
        });
        let mut copy = Self { start, length: 0, capacity };
        copy.overwrite(items);
        copy
    }

    fn overwrite(&mut self, items: &[T]) {
        assert!(items.len() <= self.capacity);
        // SAFETY: there is room, and `items` cannot overlap what is borrowed exclusively.
        unsafe { self.start.as_ptr().copy_from_nonoverlapping(items.as_ptr(), items.len()) };
        self.length = items.len();
    }
}

impl<T> Default for Aligned<T> {
    fn default() -> Self {
        Self { start: NonNull::dangling(), length: 0, capacity: 0 }
    }
}

impl<T> Drop for Aligned<T> {
    fn drop(&mut self) {
        if self.capacity > 0 {
            // SAFETY: this is the layout that it was allocated with. Its items are `Copy`.
            unsafe { dealloc(self.start.as_ptr().cast(), Self::layout(self.capacity)) };
        }
    }
}

impl<T: Copy> Clone for Aligned<T> {
    fn clone(&self) -> Self {
        Self::copy_of(self, self.length)
    }

    fn clone_from(&mut self, source: &Self) {
        if source.length > self.capacity {
            self.length = 0;
            self.grow(source.length);
        }
        self.overwrite(source);
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `length` items are initialised.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.length) }
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `self` is borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.length) }
    }
}

impl<T: fmt::Debug> fmt::Debug for Aligned<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_survive_growing_copying_and_shrinking() {
        let (mut items, mut copy, mut expected) = (Aligned::default(), Aligned::default(), vec![]);
        for length in [0, 1, 5, 1000, 300_000] {
            items.lengthen(length, [length as u32; 3]);
            items.push([7; 3]);
            expected.resize(length, [length as u32; 3]);
            expected.push([7; 3]);
            copy.clone_from(&items);
            items.shrink_to_fit();
            assert!(*items == *expected && *copy == *expected);
        }
        copy.clone_from(&Aligned::default());
        assert!(copy.is_empty());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_big_buffer_starts_on_a_large_page() {
        let mut items = Aligned::default();
        items.lengthen(LARGE_PAGE_BYTES, 0_u8);
        assert_eq!(items.as_ptr().addr() % LARGE_PAGE_BYTES, 0);
    }
}
