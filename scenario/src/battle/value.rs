//! The numbers in a unit's orders, which can differ from unit to unit.

use std::sync::Arc;

use maniple_core::formula::code::{Reading, Tally};
use maniple_core::formula::rolls::Dice;
use maniple_core::{Around, AttributeId, Entity, Fault, LinkedMagnitude};
use maniple_phases::EntityRef;

use crate::caps::CapWatch;

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Constant(f32),
    Attribute(AttributeId),
    Formula(Arc<Formula>),
}

#[derive(Debug)]
pub(crate) struct Formula {
    pub linked: LinkedMagnitude,
    pub text: String,
}

impl Value {
    /// The value for `unit`. A formula that fails stops the fight.
    #[inline]
    pub(super) fn of(&self, unit: EntityRef, caps: &CapWatch) -> f32 {
        self.against(unit, None, Dice::default, caps)
    }

    #[inline]
    pub(super) fn against(
        &self,
        unit: EntityRef,
        target: Option<Entity>,
        dice: impl FnOnce() -> Dice,
        caps: &CapWatch,
    ) -> f32 {
        match self {
            Self::Constant(number) => *number,
            Self::Attribute(attribute) => unit.attribute(*attribute).unwrap_or(0.0),
            Self::Formula(formula) => formula.sample(unit, target, dice(), caps),
        }
    }

    fn readings(&self) -> impl Iterator<Item = Reading> {
        let (attribute, formula) = match self {
            Self::Constant(_) => (None, None),
            Self::Attribute(id) => (Some(Reading::Attribute(Around::Source, *id)), None),
            Self::Formula(formula) => (None, Some(&formula.linked.0)),
        };
        formula.into_iter().flat_map(|formula| formula.readings()).chain(attribute)
    }

    /// The attributes that it reads from one party.
    pub(super) fn attributes(&self, party: Around) -> impl Iterator<Item = AttributeId> {
        self.readings().filter_map(move |reading| match reading {
            Reading::Attribute(own, attribute) if own == party => Some(attribute),
            _ => None,
        })
    }

    /// Whether it can change with who `party` is.
    pub(super) fn depends_on(&self, party: Around) -> bool {
        self.readings().any(|reading| match reading {
            Reading::Distance | Reading::Instances(_, Tally::OwnStacks, _) => true,
            Reading::Attribute(own, _) | Reading::Tag(own, ..) | Reading::Instances(own, ..) => {
                own == party
            }
            _ => false,
        })
    }

    pub(super) fn reads_distance(&self) -> bool {
        self.readings().any(|reading| reading == Reading::Distance)
    }
}

impl Formula {
    #[inline(never)]
    fn sample(&self, unit: EntityRef, target: Option<Entity>, dice: Dice, caps: &CapWatch) -> f32 {
        match unit.view().sample(&self.linked, [Some(unit.entity()), target], dice) {
            Ok(value) => value,
            // A host can destroy a unit between ticks.
            Err(Fault::StaleTarget) => 0.0,
            Err(fault) => {
                let name = unit.view().definitions().name(unit.template());
                caps.note(fault, &format!("the formula `{}` fails for `{name}`", self.text));
                0.0
            }
        }
    }
}
