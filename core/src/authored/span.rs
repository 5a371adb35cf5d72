use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::number::deserialize_number_or_other;
use super::{Magnitude, Operand};
use crate::time::{from_seconds, from_text};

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
        deserialize_number_or_other(deserializer, SpanVisitor)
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

/// Whether text in lower case, such as `1d6s`, reads both as a duration and as dice with a unit.
fn has_dice_with_a_unit(text: &str) -> bool {
    let mut dice = text.as_bytes().windows(3);
    dice.any(|three| matches!(three, [b'0'..=b'9', b'd', b'0'..=b'9'])) && from_text(text).is_some()
}

#[derive(Clone, Copy)]
struct SpanVisitor;

impl<'de> de::Visitor<'de> for SpanVisitor {
    type Value = Span;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("seconds from 0 up to 292 years, or a duration such as \"250ms\"")
    }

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
        if has_dice_with_a_unit(&lower) {
            return Err(E::custom(format_args!(
                "`{text}` could be dice or days: write dice with no unit, as in \"1d6\" for seconds, and a space after days, as in \"1d 6h\""
            )));
        }
        match from_text(&lower) {
            Some(count) => Ok(Duration::from_nanos(count).into()),
            None if is_formula(&lower) => Ok(Span::Sampled(text.into())),
            None => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }
}
