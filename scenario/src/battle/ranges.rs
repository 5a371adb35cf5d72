//! How far a unit is from another, and how far it can strike.

use maniple_core::Entity;
use maniple_core::formula::motion::{length, offset};
use maniple_core::formula::rolls::Dice;
use maniple_phases::EntityRef;

use super::plan::{Orders, Squad};
use crate::caps::CapWatch;

/// Where a unit stands, or a point on the ground.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    /// From the centre of the unit that looks at it.
    pub way: [f32; 3],
    /// What the two bodies take of that.
    pub bodies: f32,
    pub unit: Option<Entity>,
}

impl Spot {
    #[inline]
    pub(super) fn of(body: EntityRef, unit: Entity) -> Option<Self> {
        let other = body.view().get(unit)?;
        let has_bodies = body.view().definitions().rules().widest_body > 0.0;
        let bodies = if has_bodies { body.radius() + other.radius() } else { 0.0 };
        Some(Self { way: offset(body.position()?, other.position()?), bodies, unit: Some(unit) })
    }

    pub(super) fn at(body: EntityRef, point: [f32; 3]) -> Option<Self> {
        Some(Self { way: offset(body.position()?, point), bodies: body.radius(), unit: None })
    }

    /// From edge to edge.
    #[inline]
    pub(super) fn gap(self) -> f32 {
        length(self.way) - self.bodies
    }
}

#[inline]
pub(super) fn gap_between(body: EntityRef, unit: Entity) -> Option<f32> {
    Spot::of(body, unit).map(Spot::gap)
}

/// The reach of its attack, and the ranges of the abilities that it aims at its opponent.
pub(super) fn ranges<'a>(
    squad: &'a Squad,
    orders: &Orders,
    body: EntityRef<'a>,
    target: Entity,
    caps: &CapWatch,
) -> impl Iterator<Item = f32> + use<'a> {
    let attack = orders.attack.as_ref().map(|_| orders.reach(body, caps));
    let choices = squad.abilities.iter().filter(|choice| choice.aimed && choice.aim.is_none());
    choices
        .filter_map(move |choice| Some(body.outlook(choice.ability)?.range(target)))
        .chain(attack)
}

/// Whether the unit stays where it is. A condition that needs a target holds only with one.
pub(super) fn holds(
    orders: &Orders,
    body: EntityRef,
    target: Option<Entity>,
    caps: &CapWatch,
) -> bool {
    orders.hold.as_ref().is_some_and(|hold| {
        (target.is_some() || !hold.depends_on(maniple_core::Around::Target))
            && hold.against(body, target, Dice::default, caps) > 0.0
    })
}
