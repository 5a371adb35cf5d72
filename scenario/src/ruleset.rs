//! The part that every kind of file shares: definitions, the tick rate and policies.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use maniple_archetypes::FloatMode;
use maniple_core::{AttributeId, DefinitionSet, Definitions, Error, FixedStep, TemplateId};
use maniple_phases::{DenyIfSame, World};

use crate::document::Table;
use crate::roster::RowOrigin;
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
    /// Where each template that a roster made was written.
    pub(crate) rows: Arc<BTreeMap<TemplateId, RowOrigin>>,
    /// What the rosters left out, each with its advice.
    pub(crate) notes: Arc<[(FileError, &'static str)]>,
}

#[derive(Clone, Debug)]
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

    /// How many policies the file has.
    #[doc(hidden)]
    pub fn policy_count(&self) -> usize {
        self.policies.len()
    }

    /// An empty world with these definitions and policies.
    pub fn world(&self) -> World {
        let mut world = World::new(Arc::clone(&self.definitions));
        self.install_policies(&mut world).expect("a new world took them when the file was read");
        world
    }

    /// Registers the policies, in file order, on a world that was made from these definitions.
    ///
    /// # Errors
    /// The world has one of their ids already, or no room for them. It keeps none of them.
    pub fn install_policies(&self, world: &mut World) -> Result<(), Error> {
        for (place, policy) in self.policies.iter().enumerate() {
            if let Err(error) = policy.install(world) {
                for earlier in &self.policies[..place] {
                    world.unregister_policy(&earlier.id)?;
                }
                return Err(error);
            }
        }
        Ok(())
    }

    pub(crate) fn definitions_mut(&mut self) -> &mut Definitions {
        Arc::make_mut(&mut self.definitions)
    }

    /// Reads every key of the top level that the caller has not taken.
    pub(crate) fn read(root: &mut Table) -> Result<Self, FileError> {
        Self::read_with(root, |_| ())
    }

    /// As [`read`](Self::read), with a change to the definitions before they are checked.
    pub(crate) fn read_with(
        root: &mut Table,
        change: impl FnOnce(&mut DefinitionSet),
    ) -> Result<Self, FileError> {
        let _mode = FloatMode::standard();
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
        let mut set: DefinitionSet = root.rest()?;
        change(&mut set);
        let definitions = Arc::new(set.compile().map_err(|error| root.error(&[], error))?);
        // The engine has the rules on ids and room, so a world is asked.
        let mut trial = World::new(Arc::clone(&definitions));
        let policies = tables.into_iter().map(|mut table| {
            let policy = PolicyEntry::read(&mut table, &definitions)?;
            let refuse = |error| table.error(&["id"], FileProblem::invalid(error));
            policy.install(&mut trial).map_err(refuse)?;
            Ok(policy)
        });
        let policies = policies.collect::<Result<_, FileError>>()?;
        Ok(Self { definitions, fixed_step, policies, rows: Arc::default(), notes: Arc::default() })
    }
}

impl PolicyEntry {
    fn read(table: &mut Table, definitions: &Definitions) -> Result<Self, FileError> {
        let (id, reason) = (table.required("id")?, table.required("reason")?);
        let deny_if_same = (definitions.id(table.required("deny_if_same")?))
            .map_err(|error| table.error(&["deny_if_same"], error))?;
        table.finish()?;
        Ok(Self { id, reason, deny_if_same })
    }

    fn install(&self, world: &mut World) -> Result<(), Error> {
        world.register_policy(&self.id, DenyIfSame::new(self.deny_if_same, self.reason.as_str()))
    }
}
