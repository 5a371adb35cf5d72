//! Wider vector instructions than the default target has, chosen at run time.
#![allow(unsafe_code)]

/// Runs `work`, which must be marked to be inlined, as compiled for the widest vectors that this CPU
/// has. The results are the same bits: each lane rounds as a scalar does, and Rust fuses nothing.
#[inline(always)]
pub fn with_widest_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2")
        && std::arch::is_x86_feature_detected!("popcnt")
        && std::arch::is_x86_feature_detected!("bmi1")
    {
        #[target_feature(enable = "avx2,popcnt,bmi1")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the CPU has all three.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// A bit for each of `flags`, which are all ones or all zeros. Left to itself, the compiler often
/// takes them out of a vector one by one.
#[inline(always)]
pub fn pack_flags(flags: [u8; 16]) -> u16 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction.
    return unsafe { std::arch::x86_64::_mm_movemask_epi8(bytemuck::cast(flags)) } as u16;
    #[cfg(not(target_arch = "x86_64"))]
    {
        // The product gathers the low bit of each byte in its top byte.
        let pack = |bytes: [u8; 8]| {
            ((u64::from_le_bytes(bytes) & 0x0101_0101_0101_0101)
                .wrapping_mul(0x0102_0408_1020_4080)
                >> 56) as u8
        };
        u16::from_le_bytes(bytemuck::cast::<_, [[u8; 8]; 2]>(flags).map(pack))
    }
}
