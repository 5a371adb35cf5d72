//! Taking snapshots of one entity.

use std::collections::BTreeMap;

use maniple_core::{Entity, Error, TagId};

use super::entity_ref::EntityRef;
use crate::requests::snapshots::{
    AbilitySnapshot, AttributeSnapshot, EntitySnapshot, SNAPSHOT_VERSION,
};
use crate::state::timers::{Note, TimerKey};
use crate::state::view::View;

impl EntityRef<'_> {
    fn named_bases(self) -> BTreeMap<String, f32> {
        let bases = self
            .row
            .signature()
            .attributes
            .iter()
            .filter_map(|&attribute| Some((attribute, self.base(attribute)?)));
        bases
            .map(|(attribute, base)| (self.state.definitions.name(attribute).to_owned(), base))
            .collect()
    }

    pub(crate) fn loose_tags(self) -> impl Iterator<Item = (TagId, u32)> {
        let held = self.state.tags.held(self.entity.index(), self.template_rule());
        held.map(|(tag, count)| (tag, count.loose.into())).filter(|&(_, loose)| loose > 0)
    }
}

impl View {
    /// The bases of all of an entity's attributes.
    ///
    /// # Errors
    /// `stale_target`.
    pub fn attribute_snapshot(&self, entity: Entity) -> Result<AttributeSnapshot, Error> {
        Ok(AttributeSnapshot {
            version: SNAPSHOT_VERSION,
            values: self.entity(entity)?.named_bases(),
        })
    }

    /// An entity's attributes, loose tags, abilities, charges and cooldowns.
    ///
    /// Parameters and cooldown groups are in lower case, because their spelling is that of their first
    /// mention, and so depends on the order of definitions.
    ///
    /// # Errors
    /// `stale_target`.
    pub fn snapshot(&self, entity: Entity) -> Result<EntitySnapshot, Error> {
        let (unit, rules, now) =
            (self.entity(entity)?, self.definitions.rules(), self.lifecycles.clock);
        let [mut abilities, mut revoked] =
            [const { BTreeMap::<String, AbilitySnapshot>::new() }; 2];
        let mut shared_cooldowns_ns = BTreeMap::new();
        let named = |name| {
            rules.abilities.slot_name(name).map_or_else(String::new, |name| name.to_string())
        };
        for timer in unit.timers() {
            let time_left = timer.deadline.saturating_sub(now);
            let key = match timer.key() {
                // What an effect lends is no part of the entity, but its cooldown is.
                TimerKey::Grant(name) if unit.note(Note::Lent, name.0).is_some() => {
                    TimerKey::Revoked(name)
                }
                key => key,
            };
            match key {
                TimerKey::Grant(name) => {
                    let ability = abilities.entry(named(name)).or_default();
                    let params =
                        unit.grant_params(name).into_iter().flat_map(|context| &context.params);
                    ability.params = params
                        .map(|&(param, value)| {
                            (self.definitions.name(param).to_ascii_lowercase(), value)
                        })
                        .collect();
                    ability.cooldown_ns = time_left;
                }
                TimerKey::Recharge(name) => {
                    let charges = rules
                        .abilities
                        .resolve(name)
                        .and_then(|version| rules.abilities.rule(version).charges.as_ref());
                    if let Some(timer) = self.timers.recharged(entity.index(), timer, charges, now)
                    {
                        let ability = abilities
                            .get_mut(&named(name))
                            .unwrap_or_else(|| revoked.entry(named(name)).or_default());
                        (ability.spent_charges, ability.recharge_ns) =
                            (timer.spent.into(), timer.deadline - now);
                        ability.sampled_recharge_ns =
                            self.timers.sample_behind(entity.index(), timer, charges).unwrap_or(0);
                    }
                }
                TimerKey::Group(group) if time_left > 0 => {
                    shared_cooldowns_ns
                        .insert(self.definitions.name(group).to_ascii_lowercase(), time_left);
                }
                TimerKey::Revoked(name) if time_left > 0 => {
                    revoked.entry(named(name)).or_default().cooldown_ns = time_left
                }
                TimerKey::Group(_)
                | TimerKey::Sample(_)
                | TimerKey::Revoked(_)
                | TimerKey::Note(..) => {}
            }
        }
        let tags = unit
            .loose_tags()
            .map(|(tag, loose)| (self.definitions.name(tag).to_owned(), loose))
            .collect();
        Ok(EntitySnapshot {
            version: SNAPSHOT_VERSION,
            attributes: unit.named_bases(),
            tags,
            abilities,
            revoked,
            shared_cooldowns_ns,
        })
    }
}
