//! Reading a value that is a number or something else.
//!
//! Any crate in the host's build can enable `serde_json/arbitrary_precision`. The parser then hands
//! a number with a fraction to `deserialize_any` as a table with one private key, whose value is the
//! number's text. A visitor that is wrapped here gets the number.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, Visitor};

const NUMBER_KEY: &str = "$serde_json::private::Number";

/// `deserialize_any` for a visitor of numbers, text and tables. It gets every number as an `f64`.
/// `value` as the nearest `f32`. Definitions are read outside any world, where the thread may flush
/// tiny numbers to zero, so those are rounded without making one.
pub(crate) fn narrow(value: f64) -> f32 {
    /// The least `f32` above 0.
    const STEP: f64 = f32::MIN_POSITIVE as f64 * f32::EPSILON as f64;
    if value.abs() < f64::from(f32::MIN_POSITIVE) {
        let sign = u32::from(value.is_sign_negative()) << 31;
        return f32::from_bits(sign | (value.abs() / STEP).round_ties_even() as u32);
    }
    value as f32
}

pub(super) fn deserialize_number_or_other<'de, D: Deserializer<'de>, V: Visitor<'de> + Copy>(
    deserializer: D,
    visitor: V,
) -> Result<V::Value, D::Error> {
    deserializer.deserialize_any(Numbers(visitor))
}

struct Numbers<V>(V);

impl<'de, V: Visitor<'de> + Copy> Visitor<'de> for Numbers<V> {
    type Value = V::Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(formatter)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<V::Value, E> {
        self.0.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<V::Value, E> {
        self.0.visit_f64(number as f64)
    }

    fn visit_i128<E: de::Error>(self, number: i128) -> Result<V::Value, E> {
        self.0.visit_f64(number as f64)
    }

    fn visit_u128<E: de::Error>(self, number: u128) -> Result<V::Value, E> {
        self.0.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<V::Value, E> {
        self.0.visit_f64(number)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<V::Value, E> {
        self.0.visit_str(text)
    }

    /// The visitor reads the keys itself, so that the format can say where an unknown one is.
    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        let mut table = Table { entries, is_number: None };
        let value = self.0.visit_map(&mut table);
        if table.is_number.is_none() {
            // The visitor takes no table, and has refused this one unread.
            table.next_key::<de::IgnoredAny>()?;
        }
        if table.is_number != Some(true) {
            return value;
        }
        match table.entries.next_value::<String>()?.parse::<f64>() {
            Ok(number) if number.is_finite() => self.0.visit_f64(number),
            _ => Err(de::Error::custom("number out of range")),
        }
    }
}

/// A table that looks empty if it stands for a number.
struct Table<A> {
    entries: A,
    /// It is `None` until a key has been asked for.
    is_number: Option<bool>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Table<A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        if self.is_number.is_some() {
            return self.entries.next_key_seed(seed);
        }
        let key = self.entries.next_key_seed(FirstKey(seed));
        self.is_number = Some(matches!(key, Ok(Some(None))));
        key.map(Option::flatten)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.entries.next_value_seed(seed)
    }
}

/// Passes a key on to its seed, or gives `None` for [`NUMBER_KEY`].
struct FirstKey<S>(S);

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for FirstKey<S> {
    type Value = Option<S::Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for FirstKey<S> {
    type Value = Option<S::Value>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_u64<E: de::Error>(self, place: u64) -> Result<Self::Value, E> {
        self.0.deserialize(place.into_deserializer()).map(Some)
    }

    fn visit_bytes<E: de::Error>(self, key: &[u8]) -> Result<Self::Value, E> {
        self.0.deserialize(key.into_deserializer()).map(Some)
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<Self::Value, E> {
        (key != NUMBER_KEY).then(|| self.0.deserialize(key.into_deserializer())).transpose()
    }
}
