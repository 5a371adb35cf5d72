//! Changing definitions during play.

use std::sync::Arc;

use maniple_archetypes::FloatMode;
use maniple_core::archive::{self, Archive};
use maniple_core::{
    Definition, DefinitionError, Definitions, ParamId, Replaceable, ReplaceableId, TableDefinition,
    TagId,
};

use super::World;
use crate::persist::in_use::VersionsInUse;

impl World {
    /// As [`Definitions::define`]. Other worlds that share the definitions are not affected.
    ///
    /// # Errors
    /// The name is taken, or the definition has a bad value or an unknown name.
    pub fn define<D: Definition>(
        &mut self,
        name: &str,
        definition: D,
    ) -> Result<D::Id, DefinitionError> {
        self.edit_definitions(|definitions| definitions.define(name, definition))
    }

    /// As [`Definitions::define_table`].
    ///
    /// # Errors
    /// The name is taken or cannot stand in a formula, or the table is impossible.
    pub fn define_table(
        &mut self,
        name: &str,
        table: TableDefinition,
    ) -> Result<(), DefinitionError> {
        self.edit_definitions(|definitions| definitions.define_table(name, table))
    }

    /// As [`Definitions::replace`].
    ///
    /// # Errors
    /// No such definition is loaded, or the new one has a bad value or an unknown name.
    pub fn replace<D: Replaceable>(
        &mut self,
        name: &str,
        definition: D,
    ) -> Result<D::Id, DefinitionError> {
        self.parts.host.recorder.settled(name);
        self.parts.state.settle_recharges(self.definitions.rules(), name);
        self.edit_definitions(|definitions| definitions.replace(name, definition))
    }

    /// As [`Definitions::unload`].
    pub fn unload<I: ReplaceableId>(&mut self, id: I) -> bool {
        self.parts.host.recorder.settled(self.definitions.name(id));
        self.parts.state.settle_recharges(self.definitions.rules(), self.definitions.name(id));
        self.edit_definitions(|definitions| definitions.unload(id))
    }

    /// As [`Definitions::declare_tag`].
    ///
    /// # Errors
    /// A part of the name is blank, or a limit on names is passed.
    pub fn declare_tag(&mut self, name: &str) -> Result<TagId, DefinitionError> {
        self.edit_definitions(|definitions| definitions.declare_tag(name))
    }

    /// As [`Definitions::declare_param`].
    ///
    /// # Errors
    /// The name is blank, or a limit on names is passed.
    pub fn declare_param(&mut self, name: &str) -> Result<ParamId, DefinitionError> {
        self.edit_definitions(|definitions| definitions.declare_param(name))
    }

    /// Lets new versions take the indexes of the retired ones that the state does not use.
    pub(super) fn release_versions(&mut self) {
        let state = &mut self.parts.state;
        // An instance that ended early still has an entry, which names its version.
        state.effects.sweep(&mut Vec::new());
        state.template_tables.clear();
        let in_use = VersionsInUse::of(state);
        self.with_own_definitions(|definitions| {
            archive::release(definitions, |kind, version| in_use.contains(kind, version))
        });
    }

    fn with_own_definitions<T>(&mut self, edit: impl FnOnce(&mut Definitions) -> T) -> T {
        // Lets go of this world's second reference, or every edit would copy all definitions.
        self.definitions = Arc::default();
        let result = edit(Arc::make_mut(&mut self.parts.state.definitions));
        self.definitions = self.parts.state.definitions.clone();
        result
    }

    pub(super) fn edit_definitions<T>(&mut self, edit: impl FnOnce(&mut Definitions) -> T) -> T {
        let _mode = FloatMode::standard();
        // Left to themselves, the definitions would take every retired version for unused.
        if Archive(&self.definitions).is_release_due() {
            self.release_versions();
        }
        let watched = self.definitions.rules().tags.watched();
        let result = self.with_own_definitions(edit);
        if self.definitions.rules().tags.watched() != watched {
            self.parts.state.summarise_all_tags(self.definitions.rules());
        }
        self.record_definitions();
        result
    }
}
