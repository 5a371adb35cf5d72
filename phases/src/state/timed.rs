//! What the timeline and the due list need to know of an entry.

/// Something with a deadline.
pub(crate) trait Timed: Copy {
    fn deadline(&self) -> u64;
    /// Its entity's index.
    fn index(&self) -> u32;
    fn id(&self) -> u64;

    /// The key by which due entries commit.
    #[inline(always)]
    fn order(&self) -> u128 {
        u128::from(self.index()) << 64 | u128::from(self.id())
    }
}
