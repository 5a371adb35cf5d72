//! Where in a battle file a value stands, so that an error can say.

use std::collections::BTreeMap;

use maniple_core::{AttributeId, Definitions, NamedId};

use crate::{Document, FileError, FileProblem};

/// A place in the file, with the definitions that names there refer to.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    document: &'a Document,
    pub definitions: &'a Definitions,
    path: Vec<String>,
}

impl<'a> Scope<'a> {
    /// The `[battle]` table.
    pub(super) fn new(document: &'a Document, definitions: &'a Definitions) -> Self {
        Self { document, definitions, path: vec!["battle".to_owned()] }
    }

    pub(super) fn at(&self, key: impl ToString) -> Self {
        let mut inner = self.clone();
        inner.path.push(key.to_string());
        inner
    }

    pub(super) fn error(&self, problem: impl Into<FileProblem>) -> FileError {
        self.document.error(&self.path, problem)
    }

    pub(super) fn invalid(&self, reason: impl ToString) -> FileError {
        self.error(FileProblem::invalid(reason))
    }

    pub(super) fn require(&self, holds: bool, reason: &str) -> Result<(), FileError> {
        if holds { Ok(()) } else { Err(self.invalid(reason)) }
    }

    pub(super) fn id<I: NamedId>(&self, name: &str) -> Result<I, FileError> {
        self.definitions.id(name).map_err(|error| self.error(error))
    }

    pub(super) fn finite(&self, number: f32) -> Result<f32, FileError> {
        self.require(number.is_finite(), "must be a finite number").map(|()| number)
    }

    pub(super) fn attributes(
        &self,
        values: &BTreeMap<String, f32>,
    ) -> Result<Vec<(AttributeId, f32)>, FileError> {
        let checked = values.iter().map(|(name, &value)| {
            let scope = self.at(name);
            Ok((scope.id(name)?, scope.finite(value)?))
        });
        checked.collect()
    }
}
