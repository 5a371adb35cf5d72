//! Serde over the tree. Field names, which are all in lower case, and the words of fieldless enums
//! match whatever their ASCII case. The keys of maps keep their spelling.
//!
//! `flatten`, `tag` and `untagged` make serde read a copy, which loses all that and the path too.

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::forward_to_deserialize_any;

use super::mismatch::Mismatch;
use super::node::{Node, Value};

type Read<T> = Result<T, Mismatch>;

impl Node {
    fn expect(&self, holds: bool, expected: &str) -> Read<&Self> {
        if holds { Ok(self) } else { Err(self.value.is_not(expected).into()) }
    }

    /// A whole number may be written as a float, such as `1e6`.
    fn whole<T: TryFrom<i128>>(&self, least: i128, most: i128) -> Read<T> {
        let number = match self.value {
            Value::Integer(number) => Some(number),
            Value::Float(number) if number.fract() == 0.0 => Some(number as i128),
            _ => None,
        };
        (number.and_then(|number| number.try_into().ok())).ok_or_else(|| {
            self.value.is_not(format_args!("a whole number from {least} to {most}")).into()
        })
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $type:ident,)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            visitor.$visit(self.whole($type::MIN.into(), $type::MAX.into())?)
        }
    )+};
}

macro_rules! shapes {
    ($($method:ident $shape:pat => $expected:literal,)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            self.expect(matches!(self.value, $shape), $expected)?.deserialize_any(visitor)
        }
    )+};
}

impl<'de> Deserializer<'de> for &'de Node {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match &self.value {
            Value::Null => visitor.visit_unit(),
            Value::Flag(flag) => visitor.visit_bool(*flag),
            Value::Integer(number) => match (u64::try_from(*number), i64::try_from(*number)) {
                (Ok(number), _) => visitor.visit_u64(number),
                (_, Ok(number)) => visitor.visit_i64(number),
                _ => visitor.visit_f64(*number as f64),
            },
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::Date => Err(self.value.is_not(&visitor as &dyn serde::de::Expected).into()),
            Value::List(items) => visitor.visit_seq(Items { items, place: 0 }),
            Value::Table(entries) => visitor
                .visit_map(Entries::new(entries.iter().map(|(key, node)| (key.as_str(), node)))),
        }
    }

    whole_numbers! {
        deserialize_u8 visit_u8 u8,
        deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64,
        deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64,
    }

    shapes! {
        deserialize_bool Value::Flag(_) => "true or false",
        deserialize_str Value::Text(_) => "text in quotes",
        deserialize_string Value::Text(_) => "text in quotes",
        deserialize_seq Value::List(_) => "a list",
        deserialize_map Value::Table(_) => "a table",
    }

    /// Every number is read as an `f64` first, so that TOML and JSON round alike.
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.value {
            Value::Integer(number) => visitor.visit_f64(number as f64),
            Value::Float(number) => visitor.visit_f64(number),
            _ => Err(self.value.is_not("a number").into()),
        }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.value {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Read<V::Value> {
        match &self.value {
            Value::List(items) if items.len() != length => Err(Mismatch::custom(format_args!(
                "expected a list of {length} values, found {}",
                items.len()
            ))),
            _ => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Read<V::Value> {
        self.expect(matches!(self.value, Value::Table(_)), "a table")?;
        visitor.visit_map(Entries::new(self.entries()))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let Value::Text(text) = &self.value else {
            return Err(self.value.is_not(format_args!("one of {}", words.join(", "))).into());
        };
        match words.iter().find(|word| word.eq_ignore_ascii_case(text)) {
            Some(word) => visitor.visit_enum(StrDeserializer::new(word)),
            None => Err(Mismatch::unknown_variant(text, words)),
        }
    }

    forward_to_deserialize_any! {
        i8 i16 char bytes byte_buf unit unit_struct tuple_struct identifier ignored_any
    }
}

struct Items<'de> {
    items: &'de [Node],
    place: usize,
}

impl<'de> SeqAccess<'de> for Items<'de> {
    type Error = Mismatch;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        let place = self.place;
        self.place += 1;
        let item = self.items.get(place).map(|item| seed.deserialize(item));
        item.transpose().map_err(|error| error.within(place))
    }
}

pub(super) struct Entries<'de, I> {
    entries: I,
    current: Option<(&'de str, &'de Node)>,
}

impl<I> Entries<'_, I> {
    pub fn new(entries: I) -> Self {
        Self { entries, current: None }
    }
}

impl<'de, I: Iterator<Item = (&'de str, &'de Node)>> MapAccess<'de> for Entries<'de, I> {
    type Error = Mismatch;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        self.current = self.entries.next();
        (self.current)
            .map(|(key, _)| seed.deserialize(Key(key)).map_err(|error| error.within(key)))
            .transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<S::Value> {
        let (key, node) = self.current.ok_or_else(|| Mismatch::custom("a value has no key"))?;
        seed.deserialize(node).map_err(|error| error.within(key))
    }
}

struct Key<'de>(&'de str);

impl<'de> Deserializer<'de> for Key<'de> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_string(self.0.to_ascii_lowercase())
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum ignored_any
    }
}
