//! The canonical form of a definition, which hashes and fingerprints are made from.
//!
//! Keys are sorted, text is in lower case, and a number is its bits. A key at its default is left out,
//! so a release that adds a key changes no hash. No other crate's way of writing a value reaches it.

use std::fmt::{self, Display};
use std::sync::LazyLock;

use arrayvec::ArrayVec;
use serde::Serialize;
use serde::ser::{self, Impossible, Serializer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::{
    AbilityChange, AbilityDefinition, Area, AttributeDefinition, Change, Channel, Charges, Cost,
    DamageDefinition, DamageStage, Dispel, EffectDefinition, Fan, Hit, Limits, Magnitude, Modifier,
    Movement, ProjectileDefinition, QueueLimits, SharedCooldown, Stacking, Summon, TableDefinition,
    TemplateDefinition, Trigger,
};

/// A value in canonical form.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    Absent,
    Flag(bool),
    Whole(i128),
    Float(u32),
    Double(u64),
    Text(String),
    List(Vec<Self>),
    /// Sorted by key.
    Table(Vec<(Self, Self)>),
}

impl Form {
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        let form = value.serialize(Former { keeps_defaults: false });
        form.expect("a definition holds only what a file can")
    }

    fn text(text: &str) -> Self {
        Self::Text(text.to_ascii_lowercase())
    }

    /// The value of `key` in a table, unless that is its default.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Table(entries) = self else { return None };
        entries.iter().find(|(own, _)| own.is(key)).map(|(_, value)| value)
    }

    /// Gives `key` of a table its default.
    pub fn reset(&mut self, key: &str) {
        if let Self::Table(entries) = self {
            entries.retain(|(own, _)| !own.is(key));
        }
    }

    fn is(&self, text: &str) -> bool {
        matches!(self, Self::Text(own) if own == text)
    }

    pub fn digest(&self) -> u64 {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        xxh3_64(&bytes)
    }

    /// These bytes are part of the stored format, because replays hold hashes.
    fn write(&self, bytes: &mut Vec<u8>) {
        let mut put = |kind: u8, value: &[u8]| bytes.extend([kind].iter().chain(value));
        let length = |length: usize| (length as u64).to_le_bytes();
        match self {
            Self::Absent => put(b'n', &[]),
            Self::Flag(flag) => put(b'b', &[u8::from(*flag)]),
            Self::Whole(number) => put(b'i', &number.to_le_bytes()),
            Self::Float(bits) => put(b'f', &bits.to_le_bytes()),
            Self::Double(bits) => put(b'd', &bits.to_le_bytes()),
            Self::Text(text) => {
                put(b's', &length(text.len()));
                bytes.extend(text.as_bytes());
            }
            Self::List(items) => {
                put(b'l', &length(items.len()));
                items.iter().for_each(|item| item.write(bytes));
            }
            Self::Table(entries) => {
                put(b't', &length(entries.len()));
                for (key, value) in entries {
                    key.write(bytes);
                    value.write(bytes);
                }
            }
        }
    }
}

/// The digest of each key of a struct with its default. It has no part on the heap, because nothing frees a
/// static when a host unloads the library.
type Defaults = ArrayVec<u128, 64>;

/// `bytes` is room to work in.
fn entry_digest(key: &str, value: &Form, bytes: &mut Vec<u8>) -> u128 {
    bytes.clear();
    value.write(bytes);
    bytes.extend(key.as_bytes());
    xxh3_128(bytes)
}

fn digests_of(blank: Form) -> Defaults {
    let (Form::Table(entries), mut bytes) = (blank, Vec::new()) else { return Defaults::new() };
    let digest = |(key, value): &(Form, Form)| match key {
        Form::Text(key) => entry_digest(key, value, &mut bytes),
        _ => unreachable!("the keys of a struct are names"),
    };
    entries.iter().map(digest).collect()
}

/// Lists each struct that a definition can hold, with the least that a file must say of it. Reading
/// that gives every other key its default.
macro_rules! blanks {
    ($($type:ident $(named $name:literal)?: $text:literal,)+) => {
        fn defaults_of(name: &str) -> Option<&'static [u128]> {
            $(if name == blanks!(@name $type $($name)?) {
                static DEFAULTS: LazyLock<Defaults> = LazyLock::new(|| {
                    let blank: $type = serde_json::from_str($text).expect("it has each needed key");
                    digests_of(blank.serialize(Former { keeps_defaults: true }).expect("a file can hold it"))
                });
                return Some(&DEFAULTS);
            })+
            None
        }
    };
    (@name $type:ident) => { stringify!($type) };
    (@name $type:ident $name:literal) => { $name };
}

blanks! {
    AbilityChange: "{}",
    AbilityDefinition: "{}",
    Area: "{}",
    AttributeDefinition: "{}",
    Change: r#"{"attribute": "", "magnitude": 0}"#,
    Channel: r#"{"duration": 0, "period": 0}"#,
    Charges: r#"{"max": 0, "recharge": 0}"#,
    Cost: r#"{"attribute": "", "amount": 0}"#,
    DamageDefinition: "{}",
    DamageStage: r#"{"op": "scale"}"#,
    Dispel: "{}",
    EffectDefinition: "{}",
    Fan: r#"{"count": 0, "angle": 0}"#,
    Hit: r#"{"definition": "", "amount": 0}"#,
    Limits: "{}",
    Magnitude named "Long": r#"{"of": "source."}"#,
    Modifier: r#"{"attribute": "", "magnitude": 0}"#,
    Movement: "{}",
    ProjectileDefinition: r#"{"speed": 0, "lifetime": 0}"#,
    QueueLimits: "{}",
    SharedCooldown: r#"{"group": "", "duration": 0}"#,
    Stacking: "{}",
    Summon: "{}",
    TableDefinition: "{}",
    TemplateDefinition: "{}",
    Trigger: r#"{"on": "entity_spawned", "effect": ""}"#,
}

/// What has no canonical form.
#[derive(Debug)]
struct Formless(String);

impl Display for Formless {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Formless {}

impl ser::Error for Formless {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

type Formed<T = Form> = Result<T, Formless>;

struct Former {
    /// Whether the outermost struct keeps the keys that are at their defaults.
    keeps_defaults: bool,
}

fn inner(value: &(impl Serialize + ?Sized)) -> Formed {
    value.serialize(Former { keeps_defaults: false })
}

macro_rules! leaves {
    ($($method:ident($($name:tt: $type:ty),*) $form:expr;)+) => {$(
        fn $method(self, $($name: $type),*) -> Formed {
            Ok($form)
        }
    )+};
}

type Name = &'static str;

impl Serializer for Former {
    type Ok = Form;
    type Error = Formless;
    type SerializeSeq = List;
    type SerializeTuple = List;
    type SerializeMap = Table;
    type SerializeStruct = Table;
    type SerializeTupleStruct = Impossible<Form, Formless>;
    type SerializeTupleVariant = Impossible<Form, Formless>;
    type SerializeStructVariant = Impossible<Form, Formless>;

    leaves! {
        serialize_bool(flag: bool) Form::Flag(flag);
        serialize_i8(number: i8) Form::Whole(number.into());
        serialize_i16(number: i16) Form::Whole(number.into());
        serialize_i32(number: i32) Form::Whole(number.into());
        serialize_i64(number: i64) Form::Whole(number.into());
        serialize_u8(number: u8) Form::Whole(number.into());
        serialize_u16(number: u16) Form::Whole(number.into());
        serialize_u32(number: u32) Form::Whole(number.into());
        serialize_u64(number: u64) Form::Whole(number.into());
        serialize_f32(number: f32) Form::Float(number.to_bits());
        serialize_f64(number: f64) Form::Double(number.to_bits());
        serialize_char(letter: char) Form::text(&letter.to_string());
        serialize_str(text: &str) Form::text(text);
        serialize_bytes(bytes: &[u8]) inner(&bytes.to_vec())?;
        serialize_none() Form::Absent;
        serialize_unit() Form::Absent;
        serialize_unit_struct(_: Name) Form::Absent;
        serialize_unit_variant(_: Name, _: u32, variant: Name) Form::text(variant);
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Formed {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Formed {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Formed {
        Ok(Form::Table(vec![(Form::text(variant), inner(value)?)]))
    }

    fn serialize_seq(self, _: Option<usize>) -> Formed<List> {
        Ok(List(Vec::new()))
    }

    fn serialize_tuple(self, _: usize) -> Formed<List> {
        Ok(List(Vec::new()))
    }

    fn serialize_map(self, _: Option<usize>) -> Formed<Table> {
        Ok(Table { entries: Vec::new(), defaults: &[], bytes: Vec::new() })
    }

    fn serialize_struct(self, name: Name, _: usize) -> Formed<Table> {
        if self.keeps_defaults {
            return self.serialize_map(None);
        }
        let defaults = defaults_of(name).ok_or_else(|| Formless(format!("{name} has no blank")))?;
        Ok(Table { entries: Vec::new(), defaults, bytes: Vec::new() })
    }

    fn serialize_tuple_struct(self, name: Name, _: usize) -> Formed<Self::SerializeTupleStruct> {
        Err(Formless(name.to_owned()))
    }

    fn serialize_tuple_variant(
        self,
        name: Name,
        _: u32,
        _: Name,
        _: usize,
    ) -> Formed<Self::SerializeTupleVariant> {
        Err(Formless(name.to_owned()))
    }

    fn serialize_struct_variant(
        self,
        name: Name,
        _: u32,
        _: Name,
        _: usize,
    ) -> Formed<Self::SerializeStructVariant> {
        Err(Formless(name.to_owned()))
    }
}

struct List(Vec<Form>);

macro_rules! lists {
    ($($trait:ident),+) => {$(
        impl ser::$trait for List {
            type Ok = Form;
            type Error = Formless;

            fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Formed<()> {
                inner(item).map(|item| self.0.push(item))
            }

            fn end(self) -> Formed {
                Ok(Form::List(self.0))
            }
        }
    )+};
}

lists!(SerializeSeq, SerializeTuple);

struct Table {
    entries: Vec<(Form, Form)>,
    defaults: &'static [u128],
    bytes: Vec<u8>,
}

impl ser::SerializeMap for Table {
    type Ok = Form;
    type Error = Formless;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Formed<()> {
        inner(key).map(|key| self.entries.push((key, Form::Absent)))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Formed<()> {
        self.entries.last_mut().expect("a key comes before its value").1 = inner(value)?;
        Ok(())
    }

    fn end(mut self) -> Formed {
        self.entries.sort_unstable();
        Ok(Form::Table(self.entries))
    }
}

impl ser::SerializeStruct for Table {
    type Ok = Form;
    type Error = Formless;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: Name, value: &T) -> Formed<()> {
        let value = inner(value)?;
        if !self.defaults.contains(&entry_digest(key, &value, &mut self.bytes)) {
            self.entries.push((Form::text(key), value));
        }
        Ok(())
    }

    fn end(self) -> Formed {
        ser::SerializeMap::end(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_is_the_bytes_of_the_keys_that_differ_from_their_defaults() {
        let eight = |number: u64| number.to_le_bytes();
        let expected = [
            &b"t"[..],
            &eight(2),
            b"s",
            &eight(6),
            b"healths",
            &eight(2),
            b"hps",
            &eight(11),
            b"reject_deadb\0",
        ];
        let definition = DamageDefinition::new("HP").with_reject_dead(false).with_power_scale(1.0);
        assert_eq!(Form::of(&definition).digest(), xxh3_64(&expected.concat()));
    }

    #[test]
    fn a_key_that_a_later_release_adds_changes_nothing_at_its_default() {
        /// `Stacking` as it would be if it had only one key.
        #[derive(Serialize)]
        #[serde(rename = "Stacking")]
        struct Earlier {
            limit: u32,
        }
        assert_eq!(Form::of(&Earlier { limit: 3 }), Form::of(&Stacking::new(3)));
    }
}
