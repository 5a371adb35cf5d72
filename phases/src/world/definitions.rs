//! Changing definitions during play.

use std::sync::Arc;

use maniple_archetypes::FloatMode;
use maniple_core::{
    Definition, DefinitionError, Definitions, ParamId, Replaceable, ReplaceableId, TableDefinition,
    TagId,
};

use super::World;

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

    pub(super) fn edit_definitions<T>(&mut self, edit: impl FnOnce(&mut Definitions) -> T) -> T {
        let _mode = FloatMode::standard();
        let state = &mut self.parts.state;
        // Lets go of this world's second reference, or every edit would copy all definitions.
        self.definitions = Arc::default();
        let watched = state.definitions.rules().tags.watched();
        let result = edit(Arc::make_mut(&mut state.definitions));
        self.definitions = state.definitions.clone();

        if self.definitions.rules().tags.watched() != watched {
            state.summarise_all_tags(self.definitions.rules());
        }
        self.record_definitions();
        result
    }
}
