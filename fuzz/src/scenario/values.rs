//! The small values that keys hold.

use std::{cmp::Ordering, collections::BTreeMap, fmt, sync::Arc};

use serde::{Deserialize, Serialize};

/// A table that finds its keys whatever their case, and iterates by name.
pub type Table<T> = BTreeMap<Name, T>;

/// A name. It keeps its spelling, and compares by the bytes of its lower case.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Name {
    spelling: Arc<str>,
    lower_case: Arc<str>,
    version: Option<usize>,
}

impl Name {
    pub fn as_str(&self) -> &str {
        &self.spelling
    }

    /// The name of one version of a definition, which is what an id is to the engine. It still
    /// equals the name of any other version.
    pub fn with_version(&self, version: usize) -> Self {
        Self { version: Some(version), ..self.clone() }
    }

    /// Versions count from 0.
    pub fn version(&self) -> Option<usize> {
        self.version
    }

    /// Whether it names the same version of the same definition.
    pub fn is_version(&self, other: &Name) -> bool {
        self == other && self.version == other.version
    }

    /// Whether this dotted name is `ancestor` or lies below it.
    pub fn is_within(&self, ancestor: &Name) -> bool {
        let rest = self.lower_case.strip_prefix(&*ancestor.lower_case);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self { spelling: text.into(), lower_case: text.to_ascii_lowercase().into(), version: None }
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.as_str().to_owned()
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.spelling
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.spelling)
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.lower_case == other.lower_case
    }
}

impl Eq for Name {}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.lower_case.cmp(&other.lower_case)
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Seconds, text such as `"250ms"` or `"infinite"`, or a magnitude in seconds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Duration {
    Seconds(f64),
    Text(String),
    Sampled(Magnitude),
}

impl Default for Duration {
    fn default() -> Self {
        Self::Seconds(0.0)
    }
}

impl Duration {
    /// The length in nanoseconds, or else the magnitude that gives it. `"infinite"` is `u64::MAX`.
    pub fn constant(&self) -> Result<u64, Magnitude> {
        match self {
            Self::Seconds(seconds) => Ok((seconds * 1e9).round() as u64),
            Self::Text(text) if text == "infinite" => Ok(u64::MAX),
            Self::Text(text) => match humantime::parse_duration(text) {
                Ok(duration) => Ok(u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)),
                Err(_) => Err(Magnitude::Formula(text.clone())),
            },
            Self::Sampled(magnitude) => Err(magnitude.clone()),
        }
    }

    /// The length of a duration that must be constant.
    ///
    /// # Panics
    /// If it is a magnitude.
    pub fn nanoseconds(&self) -> u64 {
        self.constant().expect("a constant duration")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum NumberOrAttribute {
    Number(f64),
    Attribute(Name),
}

/// A constant, a formula, or `base + scale * of`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Magnitude {
    Constant(f64),
    Formula(String),
    Scaled { of: String, base: Option<f64>, scale: Option<f64> },
}

impl Default for Magnitude {
    fn default() -> Self {
        Self::Constant(0.0)
    }
}
