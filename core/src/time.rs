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

/// The nearest whole nanoseconds, ties up, to numbers with units such as `1m 2.5s`, or to a bare 0.
/// It takes no float, which would be wrong in the last digits of a long time.
pub(crate) fn from_text(text: &str) -> Option<u64> {
    const DECIMALS: usize = 18;
    const ONE: u128 = 10_u128.pow(DECIMALS as u32);
    if text == "0" {
        return Some(0);
    }
    let (mut rest, mut total) = (Some(text).filter(|text| !text.is_empty())?, ONE / 2);
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(char::is_alphabetic)?);
        let unit;
        (unit, rest) =
            after.split_at(after.find(|next: char| !next.is_alphabetic()).unwrap_or(after.len()));
        let number = String::from_iter(number.split_whitespace());
        let (whole, fraction) = number.split_once('.').unwrap_or((&number, "0"));
        let is_digits =
            |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let scaled: u128 = (is_digits(whole) && is_digits(fraction))
            .then(|| format!("{whole}{fraction:0<DECIMALS$.DECIMALS$}"))?
            .parse()
            .ok()?;
        let unit = humantime::parse_duration(&format!("1{unit}")).ok()?.as_nanos();
        total = total.checked_add(scaled.checked_mul(unit)?)?;
    }
    u64::try_from(total / ONE).ok().filter(|&count| count <= LATEST)
}

/// A sampled number of seconds as nanoseconds, from `least` up to [`LATEST`].
///
/// An `f32` cannot hold 2.4, and a formula rounds at each step. So a sample that is not whole
/// milliseconds stands for the shortest decimal within two steps of it.
pub fn from_sample(seconds: f32, least: u64) -> u64 {
    let nearest = |unit: u64| {
        ((f64::from(seconds) * (SECOND / unit) as f64 + 0.5) as u64).saturating_mul(unit)
    };
    let exact = f64::from(seconds) * SECOND as f64;
    let mut count = nearest(SECOND / 1000);
    if count as f64 != exact {
        let slack = 2.0 * f64::from(seconds.next_up() - seconds) * SECOND as f64;
        let mut decimals = (1..=9).rev().map(|power| nearest(10_u64.pow(power)));
        count = decimals.find(|&count| (count as f64 - exact).abs() <= slack).unwrap_or(nearest(1));
    }
    count.clamp(least, LATEST)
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
    fn a_sample_of_six_digits_equals_the_constant() {
        for digits in (1..1_000_000_u64).step_by(97) {
            for unit in [100, 100_000, 10_000_000] {
                let seconds = (digits * unit) as f64 / 1e9;
                assert_eq!(from_sample(seconds as f32, 0), digits * unit);
            }
        }
        assert_eq!(from_sample(2.4_f32.next_up(), 0), 2_400_000_000);
        assert_eq!(from_sample(16_777_215.0, 0), 16_777_215 * SECOND);
        assert_eq!([-3.0, 1e-12, f32::MAX].map(|seconds| from_sample(seconds, 1)), [1, 1, LATEST]);
    }

    #[test]
    fn sixty_hertz_rounds_each_boundary_down() {
        let deltas: Vec<_> = FixedStep::default().take(3).map(|delta| delta.as_nanos()).collect();
        assert_eq!(deltas, [16_666_666, 16_666_667, 16_666_667]);
    }

    #[test]
    fn text_rounds_to_nanoseconds_or_is_refused() {
        let read = [
            ("0", 0),
            ("16.6666667ms", 16_666_667),
            ("0.33333333333333333333333s", 333_333_333),
            ("0.5ns", 1),
            ("0.4ns 0.4ns", 1),
            ("1m30s", 90 * SECOND),
            ("1.5 hours 1 000 µs", 5400 * SECOND + 1_000_000),
            ("9223372036854775807ns", LATEST),
        ];
        for (text, expected) in read {
            assert_eq!(from_text(text), Some(expected), "{text}");
        }
        for text in [
            "",
            "5",
            "s",
            "1s 5",
            "-1s",
            "+1s",
            "1.s",
            "1.2.3s",
            "1e3s",
            "3 parsecs",
            "300years",
            &"9".repeat(99),
        ] {
            assert_eq!(from_text(text), None, "{text}");
        }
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
