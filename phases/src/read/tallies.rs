//! Picking and counting an entity's instances.

use maniple_core::formula::code::{Family, Tally};
use maniple_core::formula::motion::seconds;
use maniple_core::formula::{max, min};
use maniple_core::time::LATEST;
use maniple_core::{EffectId, Entity, VersionIndex};

use crate::state::effects::Instance;
use crate::state::view::View;

impl View {
    /// Visits, in handle order, the instances of `family` on an entity that exists.
    pub(crate) fn each_in_family(
        &self,
        entity: Entity,
        family: Family,
        mut visit: impl FnMut(u32, &Instance),
    ) {
        let rules = self.definitions.rules();
        let belongs = |effect: VersionIndex<EffectId>| match family {
            Family::Effect(name) => {
                rules.effects.held_slot(rules.id(effect).to_bits()) == Some(name)
            }
            Family::Class(query) => rules
                .of(effect)
                .persistence
                .classes
                .iter()
                .any(|&class| rules.tags.matches(query, class)),
        };
        self.effects.each(entity.index(), belongs, |node, instance| {
            if belongs(instance.effect) {
                visit(node, instance);
            }
        });
    }

    /// What a formula whose source is `source` reads. An entity that has gone has no instance.
    #[doc(hidden)]
    pub fn tally(
        &self,
        entity: Entity,
        tally: Tally,
        family: Family,
        source: Option<Entity>,
    ) -> f32 {
        let mut total = 0.0;
        if !self.contains(entity) {
            return total;
        }
        self.each_in_family(entity, family, |node, instance| {
            total = match tally {
                _ if self.effects.is_superseded(node) => total,
                Tally::OwnStacks if source != { instance.source } => total,
                Tally::Stacks | Tally::OwnStacks => total + f32::from(instance.stacks),
                Tally::Count => total + 1.0,
                Tally::Shield => {
                    min(total + self.measures(node, instance).shield.unwrap_or(0.0), f32::MAX)
                }
                Tally::TimeLeft => {
                    max(total, seconds(instance.end.saturating_sub(self.effects.clock).min(LATEST)))
                }
            };
        });
        total
    }
}
