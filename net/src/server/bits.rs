//! Sets of slots, and of the clients in one group.

/// The places of the bits that are set, lowest first.
#[inline]
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}

#[derive(Debug, Default)]
pub(super) struct SlotSet(pub Vec<u64>);

impl SlotSet {
    /// Makes room for this many slots.
    pub fn cover(&mut self, slots: usize) {
        self.0.resize(self.0.len().max(slots.div_ceil(64)), 0);
    }

    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        self.0.get(slot as usize / 64).is_some_and(|word| word >> (slot % 64) & 1 != 0)
    }

    #[inline]
    pub fn set(&mut self, slot: u32, is_member: bool) {
        let word = &mut self.0[slot as usize / 64];
        *word = *word & !(1 << (slot % 64)) | u64::from(is_member) << (slot % 64);
    }

    /// Makes it the union of `sets`.
    pub fn unite<'a>(&mut self, sets: impl Iterator<Item = &'a Self>) {
        self.0.fill(0);
        for set in sets {
            self.cover(set.0.len() * 64);
            self.0.iter_mut().zip(&set.0).for_each(|(own, other)| *own |= other);
        }
    }
}
