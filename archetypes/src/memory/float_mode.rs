//! A thread's floating-point mode, for which Rust has no safe function.
//!
//! Audio and fast-math code often make a thread flush tiny numbers to zero, and a thread that it
//! starts inherits that. The engine needs IEEE 754 arithmetic, so each way into it holds a
//! [`FloatMode`]. Reading the mode is cheap. It is written only if the host has changed it.
#![allow(unsafe_code)]

use std::marker::PhantomData;

/// While it lives, its thread keeps tiny numbers and rounds to the nearest. It then gives the thread
/// back the mode that it had.
#[must_use = "the mode lasts only until this is dropped"]
pub struct FloatMode {
    /// The bits of the control register that were not standard.
    changed: u32,
    own_thread: PhantomData<*const ()>,
}

impl FloatMode {
    /// Makes this thread's mode the standard one.
    #[inline(always)]
    pub fn standard() -> Self {
        let changed = register::read() & register::MODE;
        if changed != 0 {
            set_mode(0);
        }
        Self { changed, own_thread: PhantomData }
    }

    /// Undoes what host code, which the engine has just called, did to the mode.
    #[inline(always)]
    pub fn reset() {
        std::mem::forget(Self::standard());
    }
}

impl Drop for FloatMode {
    #[inline(always)]
    fn drop(&mut self) {
        if self.changed != 0 {
            set_mode(self.changed);
        }
    }
}

#[cold]
#[inline(never)]
fn set_mode(mode: u32) {
    register::write(register::read() & !register::MODE | mode);
}

#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse", not(miri)))]
mod register {
    use std::arch::asm;
    use std::mem::MaybeUninit;

    /// In MXCSR: flush-to-zero, the rounding direction, and denormals-are-zero.
    pub const MODE: u32 = 1 << 15 | 3 << 13 | 1 << 6;

    #[inline(always)]
    pub fn read() -> u32 {
        let mut value = MaybeUninit::<u32>::uninit();
        // SAFETY: the instruction writes the four bytes at the address, and nothing else.
        unsafe {
            asm!("stmxcsr [{}]", in(reg) value.as_mut_ptr(), options(nostack, preserves_flags));
            value.assume_init()
        }
    }

    pub fn write(value: u32) {
        // SAFETY: no reserved bit is set. The mode is the one that Rust assumes, or the host's own.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const value, options(nostack)) }
    }
}

#[cfg(all(target_arch = "aarch64", not(miri)))]
mod register {
    use std::arch::asm;

    /// In FPCR: flush-to-zero, the rounding direction, alternate handling, and flush-inputs-to-zero.
    pub const MODE: u32 = 1 << 24 | 3 << 22 | 3;

    #[inline(always)]
    pub fn read() -> u32 {
        let value: u64;
        // SAFETY: any thread may read the register. Its upper half is zero.
        unsafe { asm!("mrs {}, fpcr", out(reg) value, options(nostack, preserves_flags)) };
        value as u32
    }

    pub fn write(value: u32) {
        // SAFETY: no reserved bit is set. The mode is the one that Rust assumes, or the host's own.
        unsafe { asm!("msr fpcr, {}", in(reg) u64::from(value), options(nostack)) }
    }
}

/// WebAssembly has no such mode, and on other CPUs it is left alone.
#[cfg(any(
    miri,
    not(any(
        all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"),
        target_arch = "aarch64"
    ))
))]
mod register {
    pub const MODE: u32 = u32::MAX;

    #[inline(always)]
    pub fn read() -> u32 {
        0
    }

    pub fn write(_: u32) {}
}

/// Makes this thread flush tiny numbers to zero, as a host's audio code would, or stops that. It is
/// for tests, which can have no `unsafe` of their own.
#[doc(hidden)]
pub fn set_flush_to_zero(flushes: bool) {
    let mode = if cfg!(target_arch = "aarch64") { 1 << 24 } else { 1 << 15 | 1 << 6 };
    set_mode(if flushes { mode } else { 0 });
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
mod tests {
    use std::hint::black_box;

    use super::*;

    fn flushes() -> bool {
        black_box(black_box(f32::MIN_POSITIVE) * black_box(0.5)).to_bits() == 0
    }

    #[test]
    fn the_mode_is_standard_until_the_outermost_guard_goes() {
        set_flush_to_zero(true);
        let outer = FloatMode::standard();
        drop(FloatMode::standard());
        assert!(!flushes());
        set_flush_to_zero(true);
        FloatMode::reset();
        assert!(!flushes());
        drop(outer);
        assert!(flushes());
        set_flush_to_zero(false);
    }
}
