//! The workloads on general ECS libraries.
//!
//! The peers leave out the checks that these inputs cannot fail, such as those for non-finite numbers
//! and missing attributes. Maniple makes all of them.

pub mod bevy;
mod components;
pub mod hecs;
pub mod tuned;

use rayon::slice::ParallelSliceMut;

/// Finds a unit's number from the index in its handle.
struct UnitNumbers(Vec<u32>);

impl UnitNumbers {
    fn new(indices: impl Iterator<Item = u32>) -> Self {
        let mut numbers = Vec::new();
        for (number, index) in indices.enumerate() {
            numbers.resize(numbers.len().max(index as usize + 1), 0);
            numbers[index as usize] = number as u32;
        }
        Self(numbers)
    }

    fn get(&self, index: u32) -> u32 {
        self.0[index as usize]
    }
}

/// Whether the run has more than one thread.
fn is_parallel() -> bool {
    rayon::current_num_threads() > 1
}

/// Sorts on rayon's threads if there is more than one. On one thread the standard sort is faster.
fn sort_by_key<T: Send>(items: &mut [T], key: impl Fn(&T) -> u64 + Sync) {
    if is_parallel() {
        items.par_sort_unstable_by_key(key);
    } else {
        items.sort_unstable_by_key(key);
    }
}
