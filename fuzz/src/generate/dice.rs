//! Choices drawn from bytes.

use std::cell::RefCell;

use arbitrary::Unstructured;

trait Bytes {
    fn next_byte(&mut self) -> u8;
}

impl Bytes for Unstructured<'_> {
    fn next_byte(&mut self) -> u8 {
        self.arbitrary().unwrap_or(0)
    }
}

/// Each choice takes one byte. A zero gives `false`, `None`, the first item and the least count.
///
/// Drawing needs only `&self`, so that choices can nest inside one expression.
pub struct Dice<'a>(RefCell<&'a mut dyn Bytes>);

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a mut Unstructured<'_>) -> Self {
        Self(RefCell::new(bytes))
    }

    /// `bound` is from 1 to 256.
    pub fn below(&self, bound: usize) -> usize {
        usize::from(self.0.borrow_mut().next_byte()) * bound / 256
    }

    /// `bound` is from 1 to 65,536. This choice takes two bytes.
    pub fn below_wide(&self, bound: usize) -> usize {
        (self.below(256) * 256 + self.below(256)) * bound / 65_536
    }

    pub fn between(&self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    pub fn chance(&self, percent: u8) -> bool {
        self.below(100) + usize::from(percent) >= 100
    }

    pub fn pick<T: Clone>(&self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn maybe<T>(&self, percent: u8, make: impl FnOnce() -> T) -> Option<T> {
        self.chance(percent).then(make)
    }

    /// A switch that is left out as often as it is given.
    pub fn switch(&self) -> Option<bool> {
        self.maybe(50, || self.chance(50))
    }

    /// With the given chance, from one to `most` items.
    pub fn some<T>(&self, percent: u8, most: usize, mut make: impl FnMut() -> T) -> Vec<T> {
        let count = self.maybe(percent, || self.between(1, most)).unwrap_or(0);
        (0..count).map(|_| make()).collect()
    }
}
