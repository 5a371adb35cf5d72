//! The formulas that magnitudes are compiled to.
#![allow(missing_docs)]

use std::sync::Arc;

use super::{finite, max, min, rolls, unsigned_zero};
use crate::{Around, AttributeId, Fault, ParamId, TableDefinition, TagId};

const MOST_DICE: u32 = 1024;
const MOST_SIDES: u32 = 1 << 24;
const LARGEST_EXPONENT: i32 = 1024;

/// A value that a formula takes from the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Attribute(Around, AttributeId),
    Tag(Around, TagId),
    Param(ParamId),
    /// In a damage stage, the damage so far.
    Damage,
    Penetration,
}

/// Where a formula is worked out.
pub trait Setting {
    fn read(&mut self, reading: Reading) -> Result<f32, Fault>;
    /// The bits of the next roll.
    fn roll(&mut self) -> Result<u64, Fault>;
}

#[derive(Clone, Debug)]
pub enum Operation {
    /// Arithmetic on up to three numbers.
    Pure(fn([f32; 3]) -> f32),
    If,
    /// Whether a roll is below the argument or, with none, the roll itself.
    Random,
    Dice,
    Table(Arc<TableDefinition>),
}

#[derive(Clone, Debug)]
pub enum Expression {
    Constant(f32),
    Read(Reading),
    Apply(Operation, Vec<Expression>),
}

const fn pure(function: fn([f32; 3]) -> f32) -> Operation {
    Operation::Pure(function)
}

/// The operation with this name or sign, and how many arguments it takes.
pub fn operation(name: &str) -> Option<(Operation, usize)> {
    Some(match name {
        "+" => (pure(|[left, right, _]| left + right), 2),
        "-" => (pure(|[left, right, _]| left - right), 2),
        "*" => (pure(|[left, right, _]| left * right), 2),
        "/" => (pure(|[left, right, _]| left / right), 2),
        "<" => (pure(|[left, right, _]| (left < right).into()), 2),
        "<=" => (pure(|[left, right, _]| (left <= right).into()), 2),
        ">" => (pure(|[left, right, _]| (left > right).into()), 2),
        ">=" => (pure(|[left, right, _]| (left >= right).into()), 2),
        "==" => (pure(|[left, right, _]| (left == right).into()), 2),
        "!=" => (pure(|[left, right, _]| (left != right).into()), 2),
        "min" => (pure(|[left, right, _]| min(left, right)), 2),
        "max" => (pure(|[left, right, _]| max(left, right)), 2),
        "clamp" => (pure(|[value, low, high]| max(low, min(high, value))), 3),
        "abs" => (pure(|[value, ..]| value.abs()), 1),
        "floor" => (pure(|[value, ..]| value.floor()), 1),
        "ceil" => (pure(|[value, ..]| value.ceil()), 1),
        "sqrt" => (pure(|[value, ..]| value.sqrt()), 1),
        "pow" => (pure(|[base, exponent, _]| power(base, exponent)), 2),
        "if" => (Operation::If, 3),
        "random" => (Operation::Random, 0),
        "chance" => (Operation::Random, 1),
        "roll" => (Operation::Dice, 2),
        _ => return None,
    })
}

pub(crate) const FUNCTIONS: [&str; 12] = [
    "min", "max", "clamp", "abs", "floor", "ceil", "sqrt", "pow", "if", "random", "chance", "roll",
];

/// By plain multiplication, because `powf` and `powi` differ between platforms.
fn power(base: f32, exponent: f32) -> f32 {
    let exponent = (exponent as i32).clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT);
    let product = (0..exponent.abs()).fold(1.0_f32, |product, _| product * base);
    if exponent < 0 && product.is_finite() { 1.0 / product } else { product }
}

fn look_up(table: &TableDefinition, x: f32, y: f32) -> f32 {
    fn entry<T>(entries: &[T], index: f32) -> Option<&T> {
        entries.get(index as usize).or(entries.last())
    }
    let entry = entry(&table.values, x).or_else(|| entry(entry(&table.rows, x)?, y));
    entry.copied().unwrap_or_else(|| {
        let (before, after) =
            table.points.split_at(table.points.partition_point(|point| point[0] <= x));
        match (before.last(), after.first()) {
            (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * ((x - x0) / (x1 - x0)),
            (nearest, other) => nearest.or(other).map_or(0.0, |point| point[1]),
        }
    })
}

impl Expression {
    pub fn evaluate(&self, setting: &mut impl Setting) -> Result<f32, Fault> {
        let (operation, arguments) = match self {
            Self::Constant(value) => return Ok(*value),
            Self::Read(reading) => return setting.read(*reading).map(unsigned_zero),
            Self::Apply(operation, arguments) => (operation, arguments),
        };
        let mut values = [0.0; 3];
        let eager = if let Operation::If = operation { &arguments[..1] } else { arguments };
        for (value, argument) in values.iter_mut().zip(eager) {
            *value = argument.evaluate(setting)?;
        }
        let [first, second, _] = values;
        finite(unsigned_zero(match operation {
            Operation::Pure(function) => function(values),
            Operation::If => arguments[if first > 0.0 { 1 } else { 2 }].evaluate(setting)?,
            Operation::Random if arguments.is_empty() => rolls::fraction(setting.roll()?),
            Operation::Random => (rolls::fraction(setting.roll()?) < first).into(),
            Operation::Dice => {
                let sides = (second as u32).clamp(1, MOST_SIDES);
                let dice = (0..(first as u32).min(MOST_DICE))
                    .map(|_| Ok(rolls::die(setting.roll()?, sides)));
                dice.sum::<Result<u64, Fault>>()? as f32
            }
            Operation::Table(table) => look_up(table, first, second),
        }))
    }

    /// Everything that it may read, in the order of its text.
    pub fn readings(&self) -> Vec<Reading> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Read(reading) => vec![*reading],
            Self::Apply(_, arguments) => arguments.iter().flat_map(Self::readings).collect(),
        }
    }

    pub fn rolls(&self) -> bool {
        match self {
            Self::Apply(Operation::Random | Operation::Dice, _) => true,
            Self::Apply(_, arguments) => arguments.iter().any(Self::rolls),
            _ => false,
        }
    }
}
