use std::fmt::Display;

use serde::de::{self, Expected, Unexpected};

use super::error::FileProblem;
use super::node::Value;

/// A value that does not fit its type. It gathers its path on the way up.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub(super) struct Mismatch {
    pub path: Vec<String>,
    pub problem: FileProblem,
}

impl Mismatch {
    pub fn within(mut self, key: impl ToString) -> Self {
        self.path.insert(0, key.to_string());
        self
    }
}

impl From<FileProblem> for Mismatch {
    fn from(problem: FileProblem) -> Self {
        Self { path: Vec::new(), problem }
    }
}

impl de::Error for Mismatch {
    fn custom<T: Display>(reason: T) -> Self {
        FileProblem::invalid(reason).into()
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Bool(flag) => Value::Flag(flag),
            Unexpected::Unsigned(number) => Value::Integer(number.into()),
            Unexpected::Signed(number) => Value::Integer(number.into()),
            Unexpected::Float(number) => Value::Float(number),
            Unexpected::Str(text) => Value::Text(text.to_owned()),
            Unexpected::Seq => Value::List(Vec::new()),
            Unexpected::Map => Value::Table(Vec::new()),
            _ => Value::Null,
        };
        found.is_not(expected).into()
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        FileProblem::unknown("word", word, known).into()
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        FileProblem::unknown("key", key, known).into()
    }

    fn missing_field(key: &'static str) -> Self {
        FileProblem::MissingKey { key: key.to_owned() }.into()
    }
}
