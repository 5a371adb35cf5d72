//! A formula as flat code for a stack of registers, each of which is a column with a lane for
//! every request in a batch.

use std::sync::Arc;

use super::arithmetic::Arithmetic;
use crate::{Around, AttributeId, NameSlot, ParamId, ReadSet, TableDefinition, TagBit, TagId};

/// The most registers that a formula within the limits on nesting can need.
pub const MOST_REGISTERS: usize = 192;

/// Which of an entity's instances are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Those of the effect with this name.
    Effect(NameSlot),
    /// Those with a class that this tag matches.
    Class(TagId),
}

/// What a formula asks of some instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tally {
    /// The sum of their stacks.
    Stacks,
    /// The same for those from the formula's source.
    OwnStacks,
    /// How many there are.
    Count,
    /// The sum of what is left of their shields.
    Shield,
    /// The seconds that are left of the longest.
    TimeLeft,
}

impl Tally {
    /// Every one.
    pub const ALL: [Self; 5] =
        [Self::Stacks, Self::OwnStacks, Self::Count, Self::Shield, Self::TimeLeft];

    /// As a formula writes it.
    pub fn name(self) -> &'static str {
        ["stacks", "own_stacks", "count", "shield", "time_left"][self as usize]
    }
}

/// A value that a formula takes from the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The value of a party's attribute.
    Attribute(Around, AttributeId),
    /// Whether a party matches a tag.
    Tag(Around, TagId, TagBit),
    /// A parameter of the request.
    Param(ParamId),
    /// A parameter that an area or a chain gives.
    Area(ParamId),
    /// Something about a party's instances.
    Instances(Around, Tally, Family),
    /// How far the source is from the target, or else from the point.
    Distance,
    /// In a damage stage, the damage so far.
    Damage,
    /// In a damage stage, the hit's penetration.
    Penetration,
}

impl Reading {
    /// Whether it needs an entity as the target.
    pub(crate) fn is_of_target(self) -> bool {
        matches!(
            self,
            Self::Attribute(Around::Target, _)
                | Self::Tag(Around::Target, ..)
                | Self::Instances(Around::Target, ..)
        )
    }
}

/// What an instruction does.
#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    /// Loads a number.
    Constant(f32),
    /// Loads a value of the world's.
    Read(Reading),
    /// Loads whether the source matches one tag and the target another.
    Matchup([(TagId, TagBit); 2]),
    /// Loads the value at this index among those that an effect instance captured.
    Captured(u16),
    /// Combines up to three operands.
    Arithmetic(Arithmetic),
    /// Raises the first operand to the second.
    Power,
    /// Looks up one or two operands.
    Table(Arc<TableDefinition>),
    /// Rolls a fraction.
    Random,
    /// Rolls whether a fraction is below the operand.
    Chance,
    /// Rolls as many dice as the first operand says, with as many sides as the second.
    Dice,
    /// Keeps the lanes whose operand is above 0. If none is left, it skips this many instructions.
    Then(u16),
    /// Swaps to the lanes that `Then` left out. If there is none, it skips this many instructions.
    Else(u16),
    /// Takes back the lanes that reached `Then`, each with the value of its branch.
    EndIf,
}

/// One step of a formula.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    /// What it does.
    pub operation: Operation,
    /// Where its first operand is, and where its result goes. The other operands follow.
    pub register: u8,
    /// Whether its result must be tested, because it may not be finite.
    pub may_overflow: bool,
}

/// A linked formula. It leaves its value in register 0.
#[derive(Clone, Debug, Default)]
pub struct Formula {
    /// In the order of the text, which is the order of its rolls and its faults.
    pub code: Vec<Instruction>,
    /// How many registers it needs, with room for three operands at each instruction.
    pub registers: usize,
    /// What its value depends on.
    pub reads: ReadSet,
}

impl Formula {
    /// The tables that it looks up.
    pub fn tables(&self) -> impl Iterator<Item = &TableDefinition> {
        self.code.iter().filter_map(|instruction| match &instruction.operation {
            Operation::Table(table) => Some(&**table),
            _ => None,
        })
    }

    /// Everything that it may read, in the order of its text.
    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        let readings = self.code.iter().flat_map(|instruction| match instruction.operation {
            Operation::Read(reading) => [Some(reading), None],
            Operation::Matchup([ours, theirs]) => {
                [(Around::Source, ours), (Around::Target, theirs)]
                    .map(|(party, (tag, bit))| Some(Reading::Tag(party, tag, bit)))
            }
            _ => [None; 2],
        });
        readings.flatten()
    }
}
