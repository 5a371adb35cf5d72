//! The part that every kind of file shares: definitions, the tick rate and policies.

use std::path::Path;
use std::sync::Arc;

use maniple_core::{AttributeId, DefinitionSet, Definitions, FixedStep};

use crate::document::Table;
use crate::{Document, FileError, FileProblem, Format};

/// Reads and checks the definitions in a `.toml` or `.json` file.
///
/// # Errors
/// The first fault in the file. `[[policies]]` are one: they belong to a world, so a file that has
/// them is for [`Ruleset::load`].
pub fn load_definitions(path: impl AsRef<Path>) -> Result<Definitions, FileError> {
    definitions_only(&Document::load(path)?)
}

/// Reads and checks the definitions in `text`.
///
/// # Errors
/// As for [`load_definitions`].
pub fn parse_definitions(text: &str, format: Format) -> Result<Definitions, FileError> {
    definitions_only(&Document::parse("<text>", text, format)?)
}

fn definitions_only(document: &Document) -> Result<Definitions, FileError> {
    let ruleset = Ruleset::from_document(document)?;
    if !ruleset.policies.is_empty() {
        let reason = "definitions cannot hold policies; load this file as a `Ruleset`";
        return Err(document.error(&["policies"], FileProblem::invalid(reason)));
    }
    Ok(Arc::unwrap_or_clone(ruleset.definitions))
}

/// All that a definition file holds: definitions, a tick rate and damage policies.
#[derive(Clone, Debug)]
pub struct Ruleset {
    definitions: Arc<Definitions>,
    fixed_step: FixedStep,
    policies: Vec<PolicyEntry>,
}

#[derive(Clone, Debug)]
#[expect(dead_code)]
struct PolicyEntry {
    id: String,
    reason: String,
    deny_if_same: AttributeId,
}

impl Ruleset {
    /// Reads and checks a `.toml` or `.json` file.
    ///
    /// # Errors
    /// The first fault in the file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_document(&Document::load(path)?)
    }

    /// Checks a parsed file.
    ///
    /// # Errors
    /// The first fault in the file.
    pub fn from_document(document: &Document) -> Result<Self, FileError> {
        Self::read(&mut document.root())
    }

    /// The checked definitions.
    pub fn definitions(&self) -> &Arc<Definitions> {
        &self.definitions
    }

    /// The tick lengths that the file's `rate` gives, from the first.
    pub fn fixed_step(&self) -> FixedStep {
        self.fixed_step.clone()
    }

    /// Reads every key of the top level that the caller has not taken.
    pub(crate) fn read(root: &mut Table) -> Result<Self, FileError> {
        if root.optional::<u64>("version")?.is_some_and(|version| version != 1) {
            let problem = FileProblem::invalid("this release reads only version 1");
            return Err(root.error(&["version"], problem));
        }
        let fixed_step = match root.optional("rate")? {
            None => FixedStep::default(),
            Some(rate) => FixedStep::new(rate)
                .ok_or_else(|| root.error(&["rate"], FileProblem::invalid("must be above 0")))?,
        };
        let tables = root.tables("policies")?;
        let definitions =
            root.rest::<DefinitionSet>()?.compile().map_err(|error| root.error(&[], error))?;
        let mut policies = Vec::new();
        for mut table in tables {
            let (id, reason) = (table.required("id")?, table.required("reason")?);
            let deny_if_same = (definitions.id(table.required("deny_if_same")?))
                .map_err(|error| table.error(&["deny_if_same"], error))?;
            table.finish()?;
            policies.push(PolicyEntry { id, reason, deny_if_same });
        }
        Ok(Self { definitions: Arc::new(definitions), fixed_step, policies })
    }
}
