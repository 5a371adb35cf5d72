//! What a host can tell one unit of a fight to do.

use maniple_core::{AbilityId, Entity, Fault};
use maniple_phases::{EntityRef, Outlook};

use super::plan::{Plan, Squad};

/// An order for one unit, which [`Fight::give_orders`](super::Fight::give_orders) takes.
///
/// The unit carries it out in its own turns, at its own speed and range, until it gets another. While
/// the order's target has fallen, or the unit is taunted, it follows the battle's file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Order {
    /// Do what the battle's file or its tactics say, as every unit does at first.
    #[default]
    Usual,
    /// Do nothing.
    Wait,
    /// Walk to this point, and wait there.
    Move([f32; 3]),
    /// Fight this enemy, with the abilities and the attack that the file gives the unit.
    Attack(Entity),
    /// Use this ability whenever it is ready, with no target.
    Use(AbilityId),
    /// Walk into range of this unit, and use the ability on it whenever that is ready.
    UseOn(AbilityId, Entity),
    /// Walk into range of this point, and use the ability on it whenever that is ready.
    UseAt(AbilityId, [f32; 3]),
}

impl Order {
    pub(super) fn target(self) -> Option<Entity> {
        match self {
            Self::Attack(target) | Self::UseOn(_, target) => Some(target),
            _ => None,
        }
    }

    pub(super) fn point(self) -> Option<[f32; 3]> {
        match self {
            Self::Move(point) | Self::UseAt(_, point) => Some(point),
            _ => None,
        }
    }

    /// What the engine would say to the ability with this order's aim, were it ready.
    pub(super) fn check(self, outlook: &Outlook) -> Result<(), Fault> {
        self.point().map_or_else(|| outlook.check(self.target()), |point| outlook.check_at(point))
    }

    /// Whether a unit of `squad` has the means for it, in the tick that ends at `tick_end`.
    pub(super) fn suits(self, body: EntityRef, plan: &Plan, squad: &Squad, tick_end: u64) -> bool {
        let orders = &plan.orders[squad.orders];
        let walks = orders.speed.is_some() && body.position().is_some();
        match (self, self.ability()) {
            (Self::Move(_), _) => walks,
            (Self::Attack(_), _) => orders.attack.is_some() || !squad.abilities.is_empty(),
            (_, Some(ability)) => body.outlook(ability).is_some_and(|outlook| {
                let is_mended = |fault| walks && fault == Fault::OutOfReach;
                outlook.is_ready_at(tick_end) && self.check(&outlook).err().is_none_or(is_mended)
            }),
            _ => true,
        }
    }

    pub(super) fn ability(self) -> Option<AbilityId> {
        match self {
            Self::Use(ability) | Self::UseOn(ability, _) | Self::UseAt(ability, _) => Some(ability),
            _ => None,
        }
    }
}
