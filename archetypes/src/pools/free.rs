//! The free places of a pool.

const GROUP: u32 = u64::BITS;

/// Hands out neighbours together, in whatever order they came back, so that they share pages and
/// the CPU can load them ahead.
#[derive(Debug, Default)]
pub(crate) struct FreePlaces {
    /// A bit for each place.
    groups: Vec<u64>,
    /// The groups that have a free place.
    open: Vec<u32>,
}

crate::clone_in_place!(FreePlaces { groups, open });

impl FreePlaces {
    #[inline(always)]
    pub fn take(&mut self) -> Option<u32> {
        let &group = self.open.last()?;
        let bits = &mut self.groups[group as usize];
        let place = group * GROUP + bits.trailing_zeros();
        *bits &= *bits - 1;
        if *bits == 0 {
            self.open.pop();
        }
        Some(place)
    }

    /// Makes room for a place that the pool has just added, so that giving it back allocates nothing.
    #[inline]
    pub fn add(&mut self, place: u32) {
        if place.is_multiple_of(GROUP) {
            self.groups.push(0);
            self.open.reserve(self.groups.len() - self.open.len());
        }
    }

    #[inline(always)]
    pub fn give_back(&mut self, place: u32) {
        let bits = &mut self.groups[(place / GROUP) as usize];
        if *bits == 0 {
            self.open.push(place / GROUP);
        }
        *bits |= 1 << (place % GROUP);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_place_comes_back_once_and_with_its_neighbours() {
        let mut free = FreePlaces::default();
        (0..200).for_each(|place| free.add(place));
        [130, 5, 199, 64, 3, 128].into_iter().for_each(|place| free.give_back(place));
        let taken = Vec::from_iter(std::iter::from_fn(|| free.take()));
        assert_eq!(taken, [64, 199, 3, 5, 128, 130]);
    }
}
