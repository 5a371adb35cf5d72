//! Scenarios to and from text.

use serde::Serialize;
use serde_json::Value as Json;
use toml::Value as Toml;

use super::Scenario;

/// Why a scenario could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    ReadToml(#[from] toml::de::Error),
    #[error(transparent)]
    WriteToml(#[from] toml::ser::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("JSON cannot hold nan; write the scenario as TOML")]
    NanInJson,
}

/// Finite as `f64`, and infinite once it is rounded to `f32`.
const JSON_INFINITY: f64 = 1e39;

impl Scenario {
    pub fn from_toml(text: &str) -> Result<Self, FileError> {
        Ok(toml::from_str(text)?)
    }

    pub fn from_json(text: &str) -> Result<Self, FileError> {
        Ok(serde_json::from_str(text)?)
    }

    pub fn to_toml(&self) -> Result<String, FileError> {
        Ok(toml::to_string(&as_toml(self)?)?)
    }

    /// Infinities are written as `1e39` and `-1e39`. A `nan` is an error.
    pub fn to_json(&self) -> Result<String, FileError> {
        Ok(to_json(as_toml(self)?)?.to_string())
    }
}

/// TOML has no null, so going through it drops the absent keys for both formats.
pub fn as_toml(keys: &impl Serialize) -> Result<Toml, FileError> {
    let mut document = Toml::try_from(keys)?;
    drop_empty_lists(&mut document);
    Ok(document)
}

/// An instant effect may not have the keys of a persistent one, even empty.
fn drop_empty_lists(value: &mut Toml) {
    match value {
        Toml::Array(items) => items.iter_mut().for_each(drop_empty_lists),
        Toml::Table(table) => {
            table.retain(|_, value| !value.as_array().is_some_and(Vec::is_empty));
            table.iter_mut().for_each(|(_, value)| drop_empty_lists(value));
        }
        _ => {}
    }
}

fn to_json(value: Toml) -> Result<Json, FileError> {
    match value {
        Toml::Float(number) if number.is_nan() => Err(FileError::NanInJson),
        Toml::Float(number) if number.is_infinite() => Ok(JSON_INFINITY.copysign(number).into()),
        Toml::Array(items) => items.into_iter().map(to_json).collect(),
        Toml::Table(table) => {
            table.into_iter().map(|(key, value)| Ok((key, to_json(value)?))).collect()
        }
        other => Ok(serde_json::to_value(other)?),
    }
}
