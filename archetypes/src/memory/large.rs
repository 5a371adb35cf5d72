//! Growth for buffers that can reach megabytes.
//!
//! Hits and pulses reach into such buffers at random, and with pages of 4 KiB they spend more time on
//! address translation than on anything else. Linux has larger pages, but often only for memory that
//! asks for them before it is first written.
#![allow(unsafe_code)]

use std::collections::VecDeque;

pub(crate) const LARGE_PAGE_BYTES: usize = 2 << 20;

/// A buffer that asks for large pages as it grows. What it holds is never affected.
pub trait Large<T> {
    /// Makes room for `additional` more items.
    fn make_room(&mut self, additional: usize);

    /// Appends `item`.
    fn add(&mut self, item: T);
}

impl<T> Large<T> for Vec<T> {
    #[inline(always)]
    fn make_room(&mut self, additional: usize) {
        if self.capacity() - self.len() < additional {
            grow(self, additional);
        }
    }

    #[inline(always)]
    fn add(&mut self, item: T) {
        add_with(self, || item);
    }
}

impl<T> Large<T> for VecDeque<T> {
    #[inline(always)]
    fn make_room(&mut self, additional: usize) {
        #[cold]
        fn grow_ring<T>(ring: &mut VecDeque<T>, additional: usize) {
            let mut items = Vec::from(std::mem::take(ring));
            grow(&mut items, additional);
            *ring = items.into();
        }
        if self.capacity() - self.len() < additional {
            grow_ring(self, additional);
        }
    }

    #[inline(always)]
    fn add(&mut self, item: T) {
        self.make_room(1);
        self.push_back(item);
    }
}

/// Appends what `build` returns. It is written straight into place: a copy would read what was only
/// just written, in wider pieces, and so wait for every store before it.
#[inline(always)]
pub fn add_with<T>(items: &mut Vec<T>, build: impl FnOnce() -> T) {
    if items.len() == items.capacity() {
        grow(items, 1);
    }
    let length = items.len();
    items.spare_capacity_mut()[0].write(build());
    // SAFETY: the one item past the old length has just been written.
    unsafe { items.set_len(length + 1) };
}

/// Lengthens `items` to at least `length` with copies of `filler`.
#[inline]
pub fn lengthen<T: Clone>(items: &mut Vec<T>, length: usize, filler: T) {
    if length > items.len() {
        items.make_room(length - items.len());
        items.resize(length, filler);
    }
}

#[cold]
fn grow<T>(items: &mut Vec<T>, additional: usize) {
    let capacity = (items.len() + additional).max(items.capacity() * 2);
    if !cfg!(target_os = "linux") || capacity * size_of::<T>() < LARGE_PAGE_BYTES {
        return items.reserve(additional);
    }
    // A large page must be aligned, so the buffer gets enough for the part that is lost at its start.
    let mut larger = Vec::with_capacity(capacity + LARGE_PAGE_BYTES / size_of::<T>());
    ask_for_large_pages(larger.spare_capacity_mut());
    larger.append(items);
    *items = larger;
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn ask_for_large_pages<T>(_: &mut [std::mem::MaybeUninit<T>]) {}

#[cfg(target_os = "linux")]
pub(crate) fn ask_for_large_pages<T>(spare: &mut [std::mem::MaybeUninit<T>]) {
    let start = spare.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().next_multiple_of(LARGE_PAGE_BYTES) - start.addr();
    let length = size_of_val(spare).saturating_sub(skipped) / LARGE_PAGE_BYTES * LARGE_PAGE_BYTES;
    if length == 0 {
        return;
    }
    // The second advice drops small pages that the allocator had already used for something else.
    for advice in [libc::MADV_HUGEPAGE, libc::MADV_DONTNEED] {
        // SAFETY: the range is whole pages inside `spare`, which is borrowed exclusively and holds
        // nothing, so it does not matter what the kernel does to its contents. A refusal is harmless.
        unsafe { libc::madvise(start.wrapping_add(skipped).cast(), length, advice) };
    }
}
