//! The prefetch hint, for which stable Rust has no safe function.
#![allow(unsafe_code)]

const LINE_BYTES: usize = 64;

/// Asks the CPU to load the start of `items[index]` into its cache, if there is such an item.
///
/// An address with no page behind it does no harm, but the CPU searches the page tables for it each time.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    if index < items.len() {
        prefetch_beyond(items, index);
    }
}

/// The same with no check, where the memory is sure to go on past `items`, or `index` to be within them.
#[inline(always)]
pub fn prefetch_beyond<T>(items: &[T], index: usize) {
    prefetch_line(items.as_ptr().wrapping_add(index).cast());
}

/// The same for an item that will be written, so that another core gives up its copy early.
#[inline(always)]
pub fn prefetch_to_write<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    // SAFETY: the instruction is a hint that reads nothing and cannot fault, whatever the address.
    // An Intel CPU that lacks it takes it for one that does nothing.
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(all(target_arch = "x86_64", not(miri))))]
    prefetch_line(address.cast());
}

/// The same as [`prefetch`] for its last byte.
#[inline(always)]
pub(crate) fn prefetch_end<T>(items: &[T], index: usize) {
    if let Some(item) = items.get(index) {
        prefetch_line(std::ptr::from_ref(item).cast::<u8>().wrapping_add(size_of::<T>() - 1));
    }
}

/// The same as [`prefetch_beyond`] for each cache line of a long item, in a walk that goes on to the next item.
#[inline(always)]
pub fn prefetch_whole<T>(items: &[T], index: usize) {
    let start = items.as_ptr().wrapping_add(index).cast::<u8>();
    for line in 0..size_of::<T>().div_ceil(LINE_BYTES) {
        prefetch_line(start.wrapping_add(line * LINE_BYTES));
    }
}

#[inline(always)]
fn prefetch_line(address: *const u8) {
    // SAFETY: the instruction is a hint that reads nothing and cannot fault, whatever the address.
    // Every x86-64 CPU has it.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    // SAFETY: as above, on every ARM64 CPU.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}
