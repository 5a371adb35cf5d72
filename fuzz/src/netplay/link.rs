//! One direction of a bad connection.

use std::time::Duration;

use crate::generate::words;

/// A seeded stream of choices.
pub struct Chance(Box<dyn Iterator<Item = u64>>);

impl Chance {
    /// The same choices for the same `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Box::new(words(seed)))
    }

    /// A number below `bound`.
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0.next().expect("the stream is endless") % bound
    }

    /// True in `percent` of a hundred calls.
    pub fn hits(&mut self, percent: u64) -> bool {
        self.below(100) < percent
    }

    /// One of `items`, if there is any.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len().max(1) as u64) as usize).copied()
    }
}

/// Loses 20% of its packets, doubles 20%, and delays each copy by 100 to 200 ms, which reorders them.
pub struct Link {
    chance: Chance,
    now: Duration,
    /// Each packet and when it arrives.
    travelling: Vec<(Duration, Vec<u8>)>,
}

impl Link {
    /// An empty link.
    pub fn new(seed: u64) -> Self {
        Self { chance: Chance::new(seed), now: Duration::ZERO, travelling: Vec::new() }
    }

    /// Takes a packet.
    pub fn send(&mut self, packet: &[u8]) {
        let copies = if self.chance.hits(20) { 0 } else { 1 + u32::from(self.chance.hits(20)) };
        for _ in 0..copies {
            let delay = Duration::from_millis(100 + self.chance.below(101));
            self.travelling.push((self.now + delay, packet.to_vec()));
        }
    }

    /// Lets time pass, and returns what arrives in it.
    pub fn advance(&mut self, delta: Duration) -> Vec<Vec<u8>> {
        self.now += delta;
        self.travelling.sort_by_key(|(arrival, _)| *arrival);
        let arrived = self.travelling.partition_point(|(arrival, _)| *arrival <= self.now);
        self.travelling.drain(..arrived).map(|(_, packet)| packet).collect()
    }
}
