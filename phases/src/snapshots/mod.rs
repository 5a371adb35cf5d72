//! Snapshots of one entity. They hold names, not ids, so they outlive reordered or added definitions.

mod restore;

use std::collections::BTreeMap;

use maniple_core::{Entity, Error, TagId};
use serde::{Deserialize, Serialize};

pub use restore::{RestoreAttributes, RestoreState};

use crate::state::timers::TimerKey;
use crate::{EntityRef, View};

/// The version of both serialized forms.
const VERSION: u32 = 1;

/// Base values by attribute name, for [`RestoreAttributes`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AttributeSnapshot {
    pub(crate) version: u32,
    /// The base of each attribute.
    pub values: BTreeMap<String, f32>,
}

impl Default for AttributeSnapshot {
    fn default() -> Self {
        Self { version: VERSION, values: BTreeMap::new() }
    }
}

impl AttributeSnapshot {
    /// A snapshot of no attributes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one base.
    #[must_use]
    pub fn with_value(mut self, attribute: impl Into<String>, base: f32) -> Self {
        let attribute = attribute.into();
        self.values.retain(|other, _| !other.eq_ignore_ascii_case(&attribute));
        self.values.insert(attribute, base);
        self
    }
}

/// One granted ability in an [`EntitySnapshot`]. The default is ready, with full charges.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AbilitySnapshot {
    /// The time left on its own cooldown, in nanoseconds.
    pub cooldown_ns: u64,
    /// How many charges are spent.
    pub spent_charges: u32,
    /// The time until the next of those returns, in nanoseconds.
    pub recharge_ns: u64,
    /// The time that each later return takes, in nanoseconds, if the recharge is a magnitude and
    /// several charges are spent. Otherwise it is 0.
    pub sampled_recharge_ns: u64,
    /// The parameters of the grant.
    pub params: BTreeMap<String, f32>,
}

/// What lasts of an entity, for [`RestoreState`]. It leaves out effect instances and what they grant,
/// the lifecycle, the position and host columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct EntitySnapshot {
    pub(crate) version: u32,
    /// The base of each attribute.
    pub attributes: BTreeMap<String, f32>,
    /// The loose count of each tag.
    pub tags: BTreeMap<String, u32>,
    /// The granted abilities.
    pub abilities: BTreeMap<String, AbilitySnapshot>,
    /// The time left on each shared cooldown that runs, in nanoseconds.
    pub shared_cooldowns_ns: BTreeMap<String, u64>,
}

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

    fn loose_tags(self) -> impl Iterator<Item = (TagId, u32)> {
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
        Ok(AttributeSnapshot { version: VERSION, values: self.entity(entity)?.named_bases() })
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
        let mut abilities = BTreeMap::<String, AbilitySnapshot>::new();
        let mut shared_cooldowns_ns = BTreeMap::new();
        let named = |name| {
            rules.abilities.slot_name(name).map_or_else(String::new, |name| name.to_string())
        };
        for timer in unit.timers() {
            let time_left = timer.deadline.saturating_sub(now);
            match timer.key() {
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
                        let ability = abilities.entry(named(name)).or_default();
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
                TimerKey::Group(_) | TimerKey::Sample(_) => {}
            }
        }
        let tags = unit
            .loose_tags()
            .map(|(tag, loose)| (self.definitions.name(tag).to_owned(), loose))
            .collect();
        Ok(EntitySnapshot {
            version: VERSION,
            attributes: unit.named_bases(),
            tags,
            abilities,
            shared_cooldowns_ns,
        })
    }
}
