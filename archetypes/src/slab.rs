use crate::{Large, prefetch};

/// Values that keep their number until they are removed.
#[derive(Debug)]
pub struct Slab<T> {
    values: Vec<Option<T>>,
    free: Vec<u32>,
}

crate::clone_in_place!(Slab<T: Clone> { values, free });

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { values: Vec::new(), free: Vec::new() }
    }
}

impl<T> Slab<T> {
    /// Stores `value` and returns its number, which is never `u32::MAX`.
    #[inline]
    pub fn insert(&mut self, value: T) -> u32 {
        let number = self.free.pop().unwrap_or_else(|| {
            self.values.add(None);
            self.values.len() as u32 - 1
        });
        // Free places are scattered, so the next insertion would wait for its own.
        self.free.last().into_iter().for_each(|&next| self.prefetch(next));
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
    #[inline]
    pub fn remove(&mut self, number: u32) -> Option<T> {
        let value = self.values.get_mut(number as usize)?.take()?;
        self.free.push(number);
        Some(value)
    }

    /// How many values there are.
    pub fn count(&self) -> usize {
        self.values.len() - self.free.len()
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
        self.free.shrink_to_fit();
    }
}
