//! Time, which is whole nanoseconds everywhere in the engine.

use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The latest time on a clock and the longest finite span: 292 years. Their sum cannot overflow.
pub const LATEST: u64 = i64::MAX as u64;

/// A deadline that never comes.
pub const NEVER: u64 = u64::MAX;

const SECOND: u64 = 1_000_000_000;

/// The nanoseconds in `duration`, unless it is longer than [`LATEST`].
pub fn nanoseconds(duration: Duration) -> Option<u64> {
    u64::try_from(duration.as_nanos()).ok().filter(|&count| count <= LATEST)
}

/// The nearest whole nanoseconds, ties up, unless `seconds` is negative, not finite or too long.
pub(crate) fn from_seconds(seconds: f64) -> Option<u64> {
    let count = (seconds * SECOND as f64).round();
    (seconds >= 0.0 && count < LATEST as f64).then_some(count as u64)
}

/// A sampled number of seconds as nanoseconds, from `least` up to [`LATEST`].
pub(crate) fn from_sample(seconds: f32, least: u64) -> u64 {
    ((f64::from(seconds) * SECOND as f64).round() as u64).clamp(least, LATEST)
}

/// The deltas of a fixed tick rate, rounded so that every second adds up exactly.
///
/// It is an endless iterator. To resume after a rollback, keep a copy or use [`delta`](Self::delta).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FixedStep {
    rate: NonZeroU32,
    taken: u64,
}

impl FixedStep {
    /// Steps at `rate` ticks a second, or `None` for a rate of 0.
    pub fn new(rate: u32) -> Option<Self> {
        Some(Self { rate: NonZeroU32::new(rate)?, taken: 0 })
    }

    /// The ticks in a second.
    pub fn rate(&self) -> u32 {
        self.rate.get()
    }

    /// The length of the tick that follows `taken` earlier ones.
    pub fn delta(&self, taken: u64) -> Duration {
        let rate = u64::from(self.rate.get());
        let place = taken % rate;
        Duration::from_nanos((place + 1) * SECOND / rate - place * SECOND / rate)
    }

    /// The length of the next tick.
    pub fn advance(&mut self) -> Duration {
        let delta = self.delta(self.taken);
        self.taken = self.taken.wrapping_add(1);
        delta
    }
}

impl Default for FixedStep {
    /// Sixty ticks a second.
    fn default() -> Self {
        Self { rate: const { NonZeroU32::new(60).unwrap() }, taken: 0 }
    }
}

impl Iterator for FixedStep {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        Some(self.advance())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_second_of_steps_adds_up_exactly() {
        for rate in [1, 7, 30, 60, 144, 1000] {
            let mut step = FixedStep::new(rate).unwrap();
            for _ in 0..3 {
                assert_eq!(
                    step.by_ref().take(rate as usize).sum::<Duration>(),
                    Duration::from_secs(1)
                );
            }
        }
    }

    #[test]
    fn sixty_hertz_rounds_each_boundary_down() {
        let deltas: Vec<_> = FixedStep::default().take(3).map(|delta| delta.as_nanos()).collect();
        assert_eq!(deltas, [16_666_666, 16_666_667, 16_666_667]);
    }

    #[test]
    fn seconds_round_to_nanoseconds_or_are_refused() {
        let table = [
            (0.1, Some(100_000_000)),
            (0.5e-9, Some(1)),
            (-1e-12, None),
            (1e10, None),
            (f64::NAN, None),
        ];
        for (seconds, expected) in table {
            assert_eq!(from_seconds(seconds), expected, "{seconds}");
        }
    }
}
