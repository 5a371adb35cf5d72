//! A formula as the parser gives it, and its linking into flat code.

use crate::formula::arithmetic::Arithmetic;
use crate::formula::code::{Formula, Instruction, MOST_REGISTERS, Operation, Reading};
use crate::formula::rolls::{MOST_DICE, MOST_SIDES};
use crate::{Around, ReadSet};

/// A result whose size is bounded by this cannot overflow, however the steps to it rounded.
const SAFE_BOUND: f64 = f32::MAX as f64 / 2.0;

/// An operation and its operands.
pub(super) struct Expression(pub Operation, pub Vec<Expression>);

pub(super) const FUNCTIONS: [&str; 13] = [
    "min", "max", "clamp", "abs", "floor", "ceil", "sqrt", "pow", "if", "random", "chance", "roll",
    "distance",
];

/// The operation with this name or sign, and how many operands it takes.
pub(super) fn operation(name: &str) -> Option<(Operation, usize)> {
    use Arithmetic::*;
    let arithmetic = match name {
        "+" => Add,
        "-" => Subtract,
        "*" => Multiply,
        "/" => Divide,
        "<" => Less,
        "<=" => AtMost,
        ">" => Greater,
        ">=" => AtLeast,
        "==" => Equal,
        "!=" => Unequal,
        "min" => Min,
        "max" => Max,
        "clamp" => Clamp,
        "abs" => Abs,
        "floor" => Floor,
        "ceil" => Ceil,
        "sqrt" => Sqrt,
        "pow" => return Some((Operation::Power, 2)),
        "if" => return Some((Operation::EndIf, 3)),
        "random" => return Some((Operation::Random, 0)),
        "chance" => return Some((Operation::Chance, 1)),
        "roll" => return Some((Operation::Dice, 2)),
        _ => return None,
    };
    Some((Operation::Arithmetic(arithmetic), arithmetic.operands()))
}

impl Expression {
    pub fn constant(value: f32) -> Self {
        Self(Operation::Constant(value), Vec::new())
    }

    pub fn read(reading: Reading) -> Self {
        Self(Operation::Read(reading), Vec::new())
    }

    /// The built-in operation with this name or sign.
    pub fn apply(name: &str, operands: Vec<Self>) -> Self {
        Self(operation(name).expect("the name is built in").0, operands)
    }

    pub fn link(self) -> Formula {
        let mut formula = Formula::default();
        self.emit(0, &mut formula);
        assert!(formula.registers <= MOST_REGISTERS, "the parser limits nesting");
        formula
    }

    /// A table of types against types is a long sum of `source.has(..) * target.has(..)`.
    fn fused(self) -> Self {
        let tag = |operand: &Self, of| match operand.0 {
            Operation::Read(Reading::Tag(party, tag, bit)) if party == of => Some((tag, bit)),
            _ => None,
        };
        if let (Operation::Arithmetic(Arithmetic::Multiply), [left, right]) = (&self.0, &self.1[..])
            && let Some(tags) = tag(left, Around::Source).zip(tag(right, Around::Target))
        {
            return Self(Operation::Matchup(tags.into()), Vec::new());
        }
        self
    }

    /// Appends code that leaves the value in `register`, and returns a bound on the value's size.
    fn emit(self, register: usize, formula: &mut Formula) -> f64 {
        let Self(operation, operands) = self.fused();
        let instruction =
            |operation| Instruction { operation, register: register as u8, may_overflow: false };
        let mut bounds = [0.0; 3];
        for (number, operand) in operands.into_iter().enumerate() {
            let start = formula.code.len();
            bounds[number] = operand.emit(register + number, formula);
            if matches!(operation, Operation::EndIf) && number > 0 {
                let branch = if number == 1 { Operation::Then } else { Operation::Else };
                let length = (formula.code.len() - start) as u16;
                formula.code.insert(start, instruction(branch(length)));
            }
        }
        let largest = f64::from(f32::MAX);
        let (bound, reads) = match operation {
            Operation::Constant(value) => (value.abs().into(), ReadSet::NONE),
            Operation::Read(Reading::Tag(..)) | Operation::Matchup(_) => (1.0, ReadSet::TAGS),
            Operation::Read(Reading::Attribute(_, read)) => (largest, ReadSet::attribute(read)),
            Operation::Read(Reading::Param(_)) => (largest, ReadSet::PARAMS),
            Operation::Read(Reading::Area(_)) => (largest, ReadSet::PARAMS | ReadSet::AREA),
            Operation::Read(Reading::Instances(..)) => (largest, ReadSet::INSTANCES),
            Operation::Read(Reading::Distance) => {
                (f64::INFINITY, ReadSet::POSITION | ReadSet::PARAMS)
            }
            Operation::Read(_) => (largest, ReadSet::NONE),
            Operation::Arithmetic(arithmetic) => (arithmetic.bound(bounds), ReadSet::NONE),
            Operation::EndIf => (Arithmetic::Select.bound(bounds), ReadSet::NONE),
            Operation::Random | Operation::Chance => (1.0, ReadSet::DICE),
            Operation::Dice => (f64::from(MOST_DICE) * f64::from(MOST_SIDES), ReadSet::DICE),
            _ => (f64::INFINITY, ReadSet::NONE),
        };
        let may_overflow = match operation {
            Operation::Arithmetic(arithmetic) => arithmetic.can_overflow() && bound > SAFE_BOUND,
            _ => bound.is_infinite(),
        };
        formula.code.push(Instruction { may_overflow, ..instruction(operation) });
        formula.registers = formula.registers.max(register + 3);
        formula.reads |= reads;
        bound.min(largest)
    }
}
