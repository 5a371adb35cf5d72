//! Time, which is whole nanoseconds everywhere in the engine.

use std::fmt;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Magnitude, Operand};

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
fn from_seconds(seconds: f64) -> Option<u64> {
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

/// A length of time in a definition. Make one from a [`Duration`].
///
/// In a file it is a number of seconds, a string such as `"250ms"`, `"infinite"`, or a magnitude.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Span {
    /// This long.
    Fixed(Duration),
    /// Without end. Only the duration of an effect can be.
    Infinite,
    /// As many seconds as this comes to.
    Sampled(Magnitude),
}

impl From<Magnitude> for Span {
    fn from(seconds: Magnitude) -> Self {
        Self::Sampled(seconds)
    }
}

impl From<Duration> for Span {
    fn from(duration: Duration) -> Self {
        Self::Fixed(duration)
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Fixed(duration) => {
                serializer.collect_str(&format_args!("{}ns", duration.as_nanos()))
            }
            Self::Infinite => serializer.serialize_str("infinite"),
            Self::Sampled(seconds @ Magnitude { of: Some(Operand::Formula(text)), .. }) => {
                serializer.serialize_str(&unlike_a_duration(seconds.around(text)))
            }
            // A bare number would read back as a fixed span, which rounds otherwise.
            Self::Sampled(seconds @ Magnitude { of: None, .. }) => {
                seconds.serialize_table(serializer)
            }
            Self::Sampled(seconds) => Serialize::serialize(seconds, serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SpanVisitor)
    }
}

/// Whether text that is no duration has a bracket, an operator, a read or dice, and so is not just misspelt.
fn is_formula(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let reads = text.as_bytes().windows(2).any(|pair| match pair {
        [b'd', next] => next.is_ascii_digit(),
        [last, b'.'] => last.is_ascii_alphabetic(),
        _ => false,
    });
    reads || text.contains(['(', '+', '*', '/'])
}

/// `formula`, in brackets if it would not otherwise read back as one.
pub(crate) fn unlike_a_duration(formula: String) -> String {
    if is_formula(&formula) { formula } else { format!("({formula})") }
}

struct SpanVisitor;

impl<'de> de::Visitor<'de> for SpanVisitor {
    type Value = Span;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("seconds from 0 up to 292 years, or a duration such as \"250ms\"")
    }

    visit_integers_as_floats!(Span);

    fn visit_f64<E: de::Error>(self, seconds: f64) -> Result<Span, E> {
        match from_seconds(seconds) {
            Some(count) => Ok(Duration::from_nanos(count).into()),
            None => Err(E::invalid_value(de::Unexpected::Float(seconds), &self)),
        }
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Span, A::Error> {
        Deserialize::deserialize(de::value::MapAccessDeserializer::new(table)).map(Span::Sampled)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Span, E> {
        // Lower case, so that "5M" is five minutes like "5m", and not five months.
        let lower = text.trim().to_ascii_lowercase();
        if lower == "infinite" {
            return Ok(Span::Infinite);
        }
        match humantime::parse_duration(&lower) {
            Err(_) if is_formula(&lower) => Ok(Span::Sampled(text.into())),
            Ok(duration) if nanoseconds(duration).is_some() => Ok(duration.into()),
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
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
