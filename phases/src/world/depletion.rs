//! How the battle driver learns who has fallen.

use maniple_core::{AttributeId, Entity};

use super::World;

impl World {
    /// From now on, lists the entities that may have run out of `attribute`.
    #[doc(hidden)]
    pub fn watch_depletion(&mut self, attribute: AttributeId) {
        // Planned hits empty a shield without a note.
        let mut damage_rules = self.definitions.rules().damage.rules();
        let is_shield = damage_rules.any(|rule| rule.shield == Some(attribute));
        self.parts.state.depletion.watch((!is_shield).then_some(attribute));
    }

    /// Every entity whose watched attribute fell to 0 or less, or that lost it or was destroyed, since
    /// the list was cleared. It may repeat them, and have others. `None` if the world cannot tell.
    #[doc(hidden)]
    #[inline]
    pub fn depleted(&self) -> Option<&[Entity]> {
        self.parts.state.depletion.noted()
    }

    /// Empties the list of [`depleted`](Self::depleted).
    #[doc(hidden)]
    #[inline]
    pub fn clear_depleted(&mut self) {
        self.parts.state.depletion.clear();
    }
}
