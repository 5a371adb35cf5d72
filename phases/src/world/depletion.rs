//! How the battle driver learns who has fallen.

use maniple_core::{AttributeId, Definitions, EffectHandle, Entity, TemplateId};

use super::World;
use crate::read::entity_ref::EntityRef;

impl World {
    /// Starts the list of [`depleted`](Self::depleted) anew.
    #[doc(hidden)]
    pub fn watch_depletion(&mut self, is_watching: bool) {
        self.parts.state.depletion.watch(is_watching);
    }

    /// Whether [`depleted`](Self::depleted) can list all who run out of `health`, die or are revived.
    /// Planned hits empty a shield without a note, and so does a spawn with a death tag.
    #[doc(hidden)]
    pub fn can_watch_depletion(definitions: &Definitions, health: AttributeId) -> bool {
        let rules = definitions.rules();
        let is_shield = rules.damage.rules().any(|rule| rule.shield == Some(health));

        let templates = definitions.ids::<TemplateId>().into_iter().map(|id| rules.of(id));
        let mut inborn = templates.flat_map(|rule| rule.tags.iter().map(|(tag, _)| tag));
        !is_shield && !inborn.any(|&tag| rules.is_death_tag(tag))
    }

    /// Sets whether every write to an attribute of `entity` is listed, as any may revive it.
    #[doc(hidden)]
    pub fn watch_revival(&mut self, entity: Entity, has_fallen: bool) {
        self.parts.state.depletion.set_fallen(entity, has_fallen);
    }

    /// Every entity that ran out of an attribute, lost one, was destroyed or may have been revived, since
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

impl<'a> EntityRef<'a> {
    /// Its auras that work, but for those that its death has set off.
    #[doc(hidden)]
    pub fn lingering_auras(self) -> impl Iterator<Item = EffectHandle> + 'a {
        let instances = self.state.effects.instances.iter(self.entity.index());
        instances.filter_map(move |(_, instance)| {
            let aura = self.state.captures.aura(instance.captured);
            let aura = aura.filter(|_| self.rules().of(instance.effect).has_sequel)?;
            let lingers = !self.is_dead() || (aura.is_posthumous && aura.ability.is_some());
            lingers.then(|| EffectHandle::new(self.entity, instance.id))
        })
    }
}
