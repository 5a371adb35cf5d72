//! Wider vector instructions than the default target has, chosen at run time.
#![allow(unsafe_code)]

/// Runs `work`, which must be marked to be inlined, as compiled for the widest vectors that this CPU
/// has. The results are the same bits: each lane rounds as a scalar does, and Rust fuses nothing.
#[inline(always)]
pub fn with_widest_vectors(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") && std::arch::is_x86_feature_detected!("popcnt")
    {
        #[target_feature(enable = "avx2,popcnt")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the CPU has both.
        return unsafe { with_avx2(work) };
    }
    work();
}
