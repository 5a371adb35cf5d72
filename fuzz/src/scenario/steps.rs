//! The steps of a body that dispel, change abilities, move and spawn.

use serde::{Deserialize, Serialize};

use super::{Duration, Effect, Magnitude, Name, Party, Table};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dispel {
    pub effect: Option<Name>,
    pub class: Option<Name>,
    pub own: Option<bool>,
    pub count: Option<Magnitude>,
    pub stacks: Option<Magnitude>,
    pub oldest_first: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AbilityChange {
    pub ability: Option<Name>,
    pub class: Option<Name>,
    pub like_cast: Option<bool>,
    pub group: Option<Name>,
    pub op: Option<AbilityOp>,
    pub cooldown: Option<Magnitude>,
    pub charges: Option<Magnitude>,
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub params: Table<Magnitude>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AbilityOp {
    #[default]
    Add,
    Set,
    Multiply,
    AtLeast,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Source,
    Target,
    Point,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Move {
    pub who: Option<Party>,
    pub to: Option<Place>,
    pub from: Option<Place>,
    pub distance: Option<Magnitude>,
    pub duration: Option<Duration>,
    pub mutual: Option<bool>,
    pub by_host: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Summon {
    pub template: Name,
    pub count: Option<Magnitude>,
    pub at: Option<Place>,
    pub offsets: Vec<[f64; 3]>,
    pub lifetime: Option<Duration>,
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub attributes: Table<Magnitude>,
    pub effects: Vec<Name>,
    pub owned: Option<bool>,
}

impl Effect {
    pub fn is_zone(&self) -> bool {
        self.zone == Some(true)
    }

    pub fn moves_source(&self) -> bool {
        self.movement.as_ref().is_some_and(|movement| movement.who == Some(Party::Source))
    }

    pub fn requires_tag(&self) -> bool {
        !self.requires.is_empty() || !self.requires_any.is_empty()
    }

    /// Whether some of it lands whatever has become of its target.
    pub fn bursts(&self) -> bool {
        self.area.is_some() || self.spawn.is_some() || self.is_zone()
    }

    fn acts_on_place(&self) -> bool {
        self.bursts() || self.projectile.is_some() || self.moves_source()
    }

    /// Whether it does anything on a point.
    pub fn suits_ground(&self) -> bool {
        let hands_on = self.activates.is_some()
            || !self.target_effects.is_empty()
            || !self.source_effects.is_empty();
        self.is_zone() || (self.duration.is_none() && (self.acts_on_place() || hands_on))
    }

    /// Whether a projectile that comes down on the ground lands it.
    pub fn lands(&self) -> bool {
        self.suits_ground() && self.acts_on_place() && !self.requires_tag()
    }

    /// Whether its instances take part in the hits on their bearer.
    pub fn has_stages(&self) -> bool {
        self.shield.is_some() || !self.stages.is_empty()
    }
}
