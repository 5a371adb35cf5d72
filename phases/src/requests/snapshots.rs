//! Snapshots of one entity. They hold names, not ids, so they outlive reordered or added definitions.

use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_core::Entity;
use serde::{Deserialize, Serialize};

/// The version of both serialized forms.
pub(crate) const SNAPSHOT_VERSION: u32 = 1;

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
        Self { version: SNAPSHOT_VERSION, values: BTreeMap::new() }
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

/// One ability in an [`EntitySnapshot`]. The default is ready, with full charges.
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
    /// The abilities that were revoked while their cooldown ran or a charge was spent.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub revoked: BTreeMap<String, AbilitySnapshot>,
    /// The time left on each shared cooldown that runs, in nanoseconds.
    pub shared_cooldowns_ns: BTreeMap<String, u64>,
}

macro_rules! restore_requests {
    ($($(#[$meta:meta])* $type:ident($snapshot:ident) ,)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $type {
            pub(crate) target: Entity,
            pub(crate) snapshot: Arc<$snapshot>,
        }

        impl $type {
            /// Restores `snapshot`, or an `Arc` of one, to `target`. It may be another entity's.
            pub fn new(target: Entity, snapshot: impl Into<Arc<$snapshot>>) -> Self {
                Self { target, snapshot: snapshot.into() }
            }
        }
    )+};
}

restore_requests! {
    /// Writes the bases in a snapshot, within their bounds. Other attributes keep their values.
    ///
    /// Faults: `stale_target`, `invalid_snapshot`, then `non_finite` and `missing_attribute` for each
    /// value by name.
    RestoreAttributes(AttributeSnapshot) ,
    /// Replaces an entity's bases, loose tags, abilities, charges and cooldowns, and ends its
    /// lifecycle. Effect instances stay, and no grant event is published.
    ///
    /// Faults: those of [`RestoreAttributes`], then `tag_capacity` and `tag_overflow`.
    RestoreState(EntitySnapshot) ,
}
