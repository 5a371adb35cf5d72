/// A set of small numbers that grows as it must.
#[derive(Debug, Default)]
pub(crate) struct Bits {
    words: Vec<u32>,
    count: u32,
}

maniple_archetypes::clone_in_place!(Bits { words, count });

impl Bits {
    #[inline(always)]
    pub fn contains(&self, number: u32) -> bool {
        let word = self.words.get((number / u32::BITS) as usize);
        word.is_some_and(|word| word >> (number % u32::BITS) & 1 != 0)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The numbers in the set, rising.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let words = self.words.iter().zip(0..).filter(|&(&word, _)| word != 0);
        words.flat_map(|(word, place)| {
            let bits = (0..u32::BITS).filter(move |bit| word >> bit & 1 != 0);
            bits.map(move |bit| place * u32::BITS + bit)
        })
    }

    #[inline(always)]
    pub fn prefetch(&self, number: u32) {
        maniple_archetypes::prefetch(&self.words, (number / u32::BITS) as usize);
    }

    #[inline(always)]
    pub fn insert(&mut self, number: u32) {
        if (number / u32::BITS) as usize >= self.words.len() {
            self.grow(number);
        }
        let word = &mut self.words[(number / u32::BITS) as usize];
        self.count += !*word >> (number % u32::BITS) & 1;
        *word |= 1 << (number % u32::BITS);
    }

    #[inline]
    pub fn set(&mut self, number: u32, member: bool) {
        if member { self.insert(number) } else { self.remove(number) }
    }

    #[cold]
    fn grow(&mut self, number: u32) {
        self.words.resize(((number / u32::BITS) as usize + 1).next_multiple_of(32), 0);
    }

    #[inline]
    pub fn remove(&mut self, number: u32) {
        if !self.is_empty()
            && let Some(word) = self.words.get_mut((number / u32::BITS) as usize)
        {
            self.count -= *word >> (number % u32::BITS) & 1;
            *word &= !(1 << (number % u32::BITS));
        }
    }
}
