use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::number::{deserialize_number_or_other, narrow};

/// A constant, or the value of a named attribute. Make one from an `f32` or a `&str`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum NumberOrAttribute {
    /// This number.
    Number(f32),
    /// The value of this attribute.
    Attribute(String),
}

impl From<f32> for NumberOrAttribute {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for NumberOrAttribute {
    fn from(attribute: &str) -> Self {
        Self::Attribute(attribute.to_owned())
    }
}

impl<'de> Deserialize<'de> for NumberOrAttribute {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Clone, Copy)]
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = NumberOrAttribute;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a number or the name of an attribute")
            }

            fn visit_f64<E: de::Error>(self, number: f64) -> Result<NumberOrAttribute, E> {
                Ok(narrow(number).into())
            }

            fn visit_str<E: de::Error>(self, attribute: &str) -> Result<NumberOrAttribute, E> {
                Ok(attribute.into())
            }
        }

        deserialize_number_or_other(deserializer, Visitor)
    }
}

/// What a [`Magnitude`] reads. In a file: `"source.NAME"`, `"target.NAME"` or `"param.NAME"`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand {
    /// The value of an attribute of the source.
    Source(String),
    /// The value of an attribute of the target.
    Target(String),
    /// A parameter in the request's context.
    Param(String),
    /// A formula, such as `2d6 + source.strength`. In a file it stands in place of the whole table.
    Formula(String),
}

impl Serialize for Operand {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (owner, name) = match self {
            Self::Source(name) => ("source", name),
            Self::Target(name) => ("target", name),
            Self::Param(name) => ("param", name),
            Self::Formula(text) => return serializer.serialize_str(text),
        };
        serializer.collect_str(&format_args!("{owner}.{name}"))
    }
}

impl<'de> Deserialize<'de> for Operand {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let (owner, name) = text.split_once('.').unwrap_or_default();
        match owner.to_ascii_lowercase().as_str() {
            "source" => Ok(Self::Source(name.to_owned())),
            "target" => Ok(Self::Target(name.to_owned())),
            "param" => Ok(Self::Param(name.to_owned())),
            _ => Err(de::Error::invalid_value(
                de::Unexpected::Str(&text),
                &"\"source.ATTRIBUTE\", \"target.ATTRIBUTE\" or \"param.NAME\"",
            )),
        }
    }
}

/// A number that is worked out during play: a constant, or `base + scale * operand`. Make a constant
/// from an `f32`, and a formula from a string. The manual's page on magnitudes says when each is sampled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Magnitude {
    /// The operand, or `None` for a constant.
    pub of: Option<Operand>,
    /// The constant part.
    pub base: f32,
    /// The factor on the operand.
    pub scale: f32,
}

/// A magnitude as a table of a file.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Magnitude", deny_unknown_fields)]
struct Long {
    #[serde(deserialize_with = "Option::deserialize")]
    of: Option<Operand>,
    #[serde(default)]
    base: f32,
    #[serde(default = "one")]
    scale: f32,
}

fn one() -> f32 {
    1.0
}

impl Magnitude {
    /// The value of the source's `attribute`.
    pub fn source(attribute: impl Into<String>) -> Self {
        Operand::Source(attribute.into()).into()
    }

    /// The value of the target's `attribute`.
    pub fn target(attribute: impl Into<String>) -> Self {
        Operand::Target(attribute.into()).into()
    }

    /// The value of the request's parameter `name`.
    pub fn param(name: impl Into<String>) -> Self {
        Operand::Param(name.into()).into()
    }

    /// Writes it as a table, even if it is a constant.
    pub(crate) fn serialize_table<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Long::serialize(self, serializer)
    }

    /// The formula `text` with this base and scale, as a file or a save holds it.
    pub(crate) fn around(&self, text: &str) -> String {
        let Self { base, scale, .. } = self;
        if self.is_bare() { text.to_owned() } else { format!("{base:?} + {scale:?} * ({text})") }
    }

    /// Whether `base` and `scale` change nothing. A thread may take a tiny `base` for 0, so its bits decide.
    pub(crate) fn is_bare(&self) -> bool {
        self.base.abs().to_bits() == 0 && self.scale == 1.0
    }
}

builders!(Magnitude {
    with_base: set base(f32),
    with_scale: set scale(f32),
});

/// The constant 0.
impl Default for Magnitude {
    fn default() -> Self {
        Self::from(0.0_f32)
    }
}

impl From<f32> for Magnitude {
    fn from(constant: f32) -> Self {
        Self { of: None, base: constant, scale: 1.0 }
    }
}

impl From<&str> for Magnitude {
    fn from(formula: &str) -> Self {
        Operand::Formula(formula.to_owned()).into()
    }
}

impl From<Operand> for Magnitude {
    fn from(operand: Operand) -> Self {
        Self { of: Some(operand), base: 0.0, scale: 1.0 }
    }
}

impl Serialize for Magnitude {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.of {
            Some(Operand::Formula(text)) => serializer.serialize_str(&self.around(text)),
            Some(_) => Long::serialize(self, serializer),
            None => serializer.serialize_f32(self.base),
        }
    }
}

impl<'de> Deserialize<'de> for Magnitude {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Clone, Copy)]
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Magnitude;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(
                    "a number, a formula in quotes, or a table such as { of = \"source.power\", base = 0, scale = 1 }",
                )
            }

            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Magnitude, E> {
                Ok(narrow(number).into())
            }

            fn visit_str<E: de::Error>(self, formula: &str) -> Result<Magnitude, E> {
                Ok(formula.into())
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Magnitude, A::Error> {
                Long::deserialize(de::value::MapAccessDeserializer::new(table))
            }
        }

        deserialize_number_or_other(deserializer, Visitor)
    }
}
