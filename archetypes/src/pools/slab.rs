use super::free::FreePlaces;
use crate::memory::{Large, prefetch};

/// Values that keep their number until they are removed.
#[derive(Debug)]
pub struct Slab<T> {
    values: Vec<Option<T>>,
    free: FreePlaces,
    count: usize,
}

crate::clone_in_place!(Slab<T: Clone> { values, free, count });

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { values: Vec::new(), free: FreePlaces::default(), count: 0 }
    }
}

impl<T> Slab<T> {
    /// Stores `value` and returns its number, which is never `u32::MAX`.
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> u32 {
        let number = self.free.take().unwrap_or_else(|| {
            self.free.add(self.values.len() as u32);
            self.values.add(None);
            self.values.len() as u32 - 1
        });
        prefetch(&self.values, number as usize + 4);
        self.count += 1;
        self.values[number as usize] = Some(value);
        number
    }

    /// The value with this number.
    #[inline]
    pub fn get(&self, number: u32) -> Option<&T> {
        self.values.get(number as usize)?.as_ref()
    }

    /// The same, to change.
    #[inline]
    pub fn get_mut(&mut self, number: u32) -> Option<&mut T> {
        self.values.get_mut(number as usize)?.as_mut()
    }

    /// Takes the value with this number.
    #[inline(always)]
    pub fn remove(&mut self, number: u32) -> Option<T> {
        let value = self.values.get_mut(number as usize)?.take()?;
        self.free.give_back(number);
        self.count -= 1;
        Some(value)
    }

    /// How many values there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Starts to load the value with this number.
    #[inline(always)]
    pub fn prefetch(&self, number: u32) {
        if (number as usize) < self.values.len() {
            prefetch(&self.values, number as usize);
            prefetch(&self.values, number as usize + 1);
        }
    }

    /// Frees spare capacity.
    pub fn shrink(&mut self) {
        self.values.shrink_to_fit();
    }
}
