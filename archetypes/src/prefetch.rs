//! The prefetch hint, for which stable Rust has no safe function.
#![allow(unsafe_code)]

/// Asks the CPU to load `items[index]` into its cache. The index may be out of bounds.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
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
