//! What a client can ask for, and how the server answers.

use maniple_archetypes::FloatMode;
use maniple_core::formula::all_finite;
use maniple_core::formula::motion::length;
use maniple_core::rules::Rules;
use maniple_core::{AbilityId, Entity, Fault};
use maniple_phases::Activate;

/// An activation, as a client may ask for it. It has no roll, parameter or amount.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Action {
    pub(crate) source: Entity,
    pub(crate) ability: AbilityId,
    pub(crate) aim: Aim,
}

/// An action has only one, because the range is checked against only one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    Nothing,
    Entity(Entity),
    Point([f32; 3]),
    Direction([f32; 3]),
}

impl Action {
    /// Has `source` activate `ability`, with no target.
    pub fn new(source: Entity, ability: AbilityId) -> Self {
        Self { source, ability, aim: Aim::Nothing }
    }

    /// Aims it at an entity, which the client must see, in place of any earlier aim.
    #[must_use]
    pub fn with_target(self, target: Entity) -> Self {
        Self { aim: Aim::Entity(target), ..self }
    }

    /// Aims it at a point, in place of any earlier aim. The ability's `aim` must allow that.
    #[must_use]
    pub fn with_point(self, point: [f32; 3]) -> Self {
        Self { aim: Aim::Point(point), ..self }
    }

    /// Aims it at the point that is the ability's `range` away in this direction, in place of any
    /// earlier aim. With no range, the direction's own length counts.
    #[must_use]
    pub fn with_direction(self, direction: [f32; 3]) -> Self {
        Self { aim: Aim::Direction(direction), ..self }
    }

    /// Refuses what no client may ask. An ability that is aimed at entities checks no range to a
    /// point, though its effects could use one.
    pub(crate) fn check(&self, rules: &Rules) -> Result<(), &'static str> {
        let _mode = FloatMode::standard();
        let rule = rules.current(self.ability);
        let rule = rule.or(Err("the ability is not one of the client's definitions"))?;
        match self.aim {
            Aim::Nothing | Aim::Entity(_) => Ok(()),
            _ if !rule.is_on_ground(false) => Err("the ability cannot be aimed at a point"),
            Aim::Point(point) if !all_finite(point) => Err("the point is not finite"),
            Aim::Direction(direction) if !length(direction).is_normal() => {
                Err("the direction's length is 0, or is not finite")
            }
            Aim::Point(_) | Aim::Direction(_) => Ok(()),
        }
    }

    /// The request for a checked action.
    pub(crate) fn activation(&self) -> Activate {
        let activation = Activate::new(self.source, self.ability);
        match self.aim {
            Aim::Nothing => activation,
            Aim::Entity(target) => activation.with_target(target),
            Aim::Point(point) => activation.with_point(point),
            Aim::Direction(direction) => activation.with_direction(direction),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Request {
    Activate(Action),
    Cancel(Entity),
}

impl Request {
    pub fn source(&self) -> Entity {
        match *self {
            Self::Activate(Action { source, .. }) | Self::Cancel(source) => source,
        }
    }
}

/// The number of one client's request. They count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestKey(pub(crate) u64);

impl RequestKey {
    /// The number.
    pub fn get(self) -> u64 {
        self.0
    }
}

/// The one answer to a request. Answers come in the order of their keys.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// The request.
    pub key: RequestKey,
    /// Whether the server carried it out. A cast that began can still fail when it is due.
    pub result: Result<(), Rejection>,
}

/// Why a request was not carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// The client does not own the source, or the source is gone.
    #[error("the client does not own the source")]
    NotOwned,
    /// The target is outside the client's interest, or is gone.
    #[error("the client does not see the target")]
    UnseenTarget,
    /// The client asks more often than the server's settings allow.
    #[error("the client asks too often")]
    RateLimited,
    /// The world refused it. An id in the fault names nothing, unless it is an attribute's or a tag's.
    #[error(transparent)]
    Fault(Fault),
    /// The world refused it, for a reason that would name a hidden attribute.
    #[error("the world refused it, for a reason that is hidden")]
    Hidden,
    /// The session ended first. The server may or may not have carried it out.
    #[error("the session ended before the answer came")]
    SessionEnded,
}
