//! Room that is made in advance, and its first touch.
//!
//! The kernel clears each fresh page as it is first written, which is half of the time of a load. Another
//! thread can have it do that meanwhile.
#![allow(unsafe_code)]

use std::ops::Range;

use super::aligned::Aligned;
use super::large::{LARGE_PAGE_BYTES, Large};

/// Makes room in buffers for so many times what they hold.
#[derive(Debug)]
pub struct Growth {
    times: usize,
    /// The addresses of what will probably be filled.
    fresh: Vec<Range<usize>>,
}

impl Growth {
    /// `times` is at least 1.
    pub fn new(times: usize) -> Self {
        Self { times, fresh: Vec::new() }
    }

    /// Grows `items`.
    pub fn of_aligned<T: Copy>(&mut self, items: &mut Aligned<T>) {
        items.reserve_in_all(items.len() * self.times);
        self.note(items, items.len());
    }

    /// Grows `items`, of which `count` are in use.
    pub fn of_vec<T>(&mut self, items: &mut Vec<T>, count: usize) {
        items.make_room(count * (self.times - 1));
        self.note(items, count);
    }

    fn note<T>(&mut self, items: &[T], count: usize) {
        let start = items.as_ptr_range().end.addr();
        self.fresh.push(start..start + count * (self.times - 1) * size_of::<T>());
    }

    /// Has the kernel supply those pages. It goes from their ends, to meet the thread that fills them.
    pub fn touch(mut self) {
        while let Some(longest) = self.fresh.iter_mut().max_by_key(|range| range.len()) {
            let page = longest.end.saturating_sub(1) / LARGE_PAGE_BYTES * LARGE_PAGE_BYTES;
            if page <= longest.start {
                return;
            }
            populate(page..std::mem::replace(&mut longest.end, page));
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn populate(_: Range<usize>) {}

#[cfg(target_os = "linux")]
fn populate(addresses: Range<usize>) {
    let start = std::ptr::without_provenance_mut(addresses.start);
    // SAFETY: this advice changes no byte, so it is harmless even if the buffer has moved since.
    unsafe { libc::madvise(start, addresses.len(), libc::MADV_POPULATE_WRITE) };
}
