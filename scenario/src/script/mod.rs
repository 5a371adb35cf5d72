//! A scenario's steps and reactions, checked and with ids in place of names.

mod names;
mod reaction;
mod reader;
mod spawned;
mod step;
mod verbs;

use std::path::Path;
use std::sync::Arc;

use names::Mention;
pub(crate) use names::{NameSlot, NameTable};
pub(crate) use reaction::{Reaction, Wanted};
use reader::Reader;
pub(crate) use step::{Action, Request, Step, Who};

use maniple_archetypes::FloatMode;

use crate::{Document, FileError, Format, Ruleset};

/// Each value of `do`.
#[cfg(feature = "schema")]
pub(crate) fn verb_names() -> Vec<&'static str> {
    verbs::VERBS.iter().map(|&(name, _)| name).collect()
}

/// Definitions and a script to run on them. A clone is cheap.
#[derive(Clone, Debug)]
pub struct Scenario {
    ruleset: Ruleset,
    pub(crate) script: Arc<Script>,
}

#[derive(Debug)]
pub(crate) struct Script {
    pub steps: Vec<Step>,
    pub reactions: Vec<Reaction>,
    pub entities: NameTable,
    pub snapshots: NameTable,
    mentions: Vec<Mention>,
}

impl Scenario {
    /// Reads and checks a `.toml` or `.json` file.
    ///
    /// # Errors
    /// The first fault in the file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_document(&Document::load(path)?)
    }

    /// Reads and checks `text`.
    ///
    /// # Errors
    /// The first fault in the text.
    pub fn parse(text: &str, format: Format) -> Result<Self, FileError> {
        Self::from_document(&Document::parse("<text>", text, format)?)
    }

    /// Checks a parsed file.
    ///
    /// # Errors
    /// The first fault in the file.
    pub fn from_document(document: &Document) -> Result<Self, FileError> {
        let _mode = FloatMode::standard();
        let mut root = document.root();
        let (steps, reactions) = (root.tables("steps")?, root.tables("reactions")?);
        let mut ruleset = Ruleset::read(&mut root)?;
        let mut reader = Reader::new(ruleset.definitions_mut());
        let steps = reader.steps(steps)?;
        let reactions =
            reactions.into_iter().map(|table| reader.reaction(table)).collect::<Result<_, _>>()?;
        let Reader { entities, snapshots, mentions, .. } = reader;
        let script = Script { steps, reactions, entities, snapshots, mentions };
        Ok(Self { ruleset, script: Arc::new(script) })
    }

    /// Its definitions, rate and policies.
    pub fn ruleset(&self) -> &Ruleset {
        &self.ruleset
    }

    /// How many steps it has, apart from those in reactions.
    #[doc(hidden)]
    pub fn step_count(&self) -> usize {
        self.script.steps.len()
    }

    /// How many reactions it has.
    #[doc(hidden)]
    pub fn reaction_count(&self) -> usize {
        self.script.reactions.len()
    }
}
