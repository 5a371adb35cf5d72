//! What the host does between two steps that no scenario file can say.

use serde::{Deserialize, Serialize};

use super::{Ability, Action, Damage, Effect, Name, Projectile, Scenario, Template};

/// The actors are the numbers below this.
pub const ACTORS: u64 = 4;

/// In a scenario with calls, a reactor binds this actor to each killer, after the scenario's reactions.
pub const CHAMPION: u64 = 0;

/// This place and all after it stand for [`STALE`].
pub const NO_PLACE: usize = 1_000_000;

/// The index and the serial of a handle that no entity has.
pub const STALE: (u32, u32) = (0, 9999);

/// A `unit` is a place among the living entities, as [`pick`] reads it. The host has two columns,
/// `speed` and `badge`, and one resource, `wind`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Call {
    /// Gives the orders of one entity with no pass.
    Direct {
        unit: usize,
        #[serde(default)]
        orders: Vec<Order>,
    },
    /// `calculate`, or `calculate_chunks` if it has a `drift`.
    Pass {
        filter: Filter,
        drift: Option<Drift>,
        #[serde(default)]
        orders: Vec<Order>,
    },
    SetPositions {
        #[serde(default)]
        units: Vec<usize>,
        #[serde(default)]
        positions: Vec<[f64; 3]>,
    },
    UnsetSpeed {
        unit: usize,
    },
    SetWind {
        value: f64,
    },
    Edit {
        name: Name,
        edit: Edit,
    },
}

/// The entity at `place`, counted round.
pub fn pick<T: Copy>(living: &[T], place: usize) -> Option<T> {
    Some(living[place.checked_rem(living.len()).filter(|_| place < NO_PLACE)?])
}

/// The query of a pass.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    pub position: bool,
    pub speed: bool,
    pub attribute: Option<Name>,
    pub tag: Option<Name>,
    pub without_tag: Option<Name>,
}

/// What a chunk pass does to its slices of positions and speeds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drift {
    pub thrust: Name,
    pub scale: f64,
    /// The unit whose `x` is added to each `y`. It is read through `WholeWorld`.
    pub leader: Option<usize>,
}

impl Drift {
    /// The new position and speed. `lead` is the leader's position.
    pub fn advance(
        &self,
        [x, y, z]: [f32; 3],
        speed: f32,
        thrust: f32,
        lead: Option<[f32; 3]>,
    ) -> ([f32; 3], f32) {
        let moved = [x + speed * self.scale as f32, y + lead.map_or(0.0, |it| it[0]), z];
        (moved, speed + thrust % 2.0)
    }
}

/// One thing that a unit puts in its output. An order that names a definition holds its current id, and
/// is left out if there is none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub deed: Deed,
    /// How many places after the unit the *other* entity comes.
    pub offset: usize,
    /// Only the units whose places are multiples of this give it.
    pub every: usize,
    #[serde(default)]
    pub queued: bool,
    /// Whether a hit or an effect goes without the unit as its source.
    #[serde(default)]
    pub anonymous: bool,
    pub source_actor: Option<u64>,
}

/// The unit does it to the other entity, unless it says otherwise.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Deed {
    Hit {
        definition: Name,
        amount: f64,
    },
    Apply {
        effect: Name,
    },
    /// The effect does nothing, so that it needs no sample on its way to an actor with no entity.
    ApplyToActor {
        effect: Name,
        actor: u64,
    },
    Activate {
        ability: Name,
    },
    Launch {
        projectile: Name,
    },
    Grant {
        ability: Name,
    },
    Spawn {
        template: Name,
        speed: Option<f64>,
    },
    Destroy,
    Bind {
        actor: u64,
    },
    Unbind {
        actor: u64,
    },
    /// The unit moves to where the other is, plus `step` and the wind along `x`.
    Follow {
        step: f64,
    },
    /// The unit's speed becomes the other's, or 0, plus `gain`.
    SetSpeed {
        gain: f64,
    },
    /// The unit's badge becomes its place, the other's place and 7.
    SetBadge,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Define(Definition),
    Replace(Definition),
    Unload(DefinitionKind),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Definition {
    Damage(Box<Damage>),
    Effect(Box<Effect>),
    Projectile(Box<Projectile>),
    Ability(Box<Ability>),
    /// It extends no other.
    Template(Box<Template>),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DefinitionKind {
    Damage,
    Effect,
    Projectile,
    Ability,
    Template,
}

impl Action {
    pub fn call(&self) -> Option<&Call> {
        if let Self::Call { call } = self { Some(call) } else { None }
    }
}

impl Scenario {
    pub fn has_calls(&self) -> bool {
        self.steps.iter().any(|step| step.action.call().is_some())
    }

    /// What the engine can read as a file. A step that does nothing keeps the place of each call.
    pub fn without_calls(&self) -> Self {
        let mut plain = self.clone();
        for step in plain.steps.iter_mut().filter(|step| step.action.call().is_some()) {
            step.action = Action::Tick { count: Some(0), delta: None };
        }
        plain
    }
}
