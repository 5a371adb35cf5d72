//! What a formula can come to, and how likely each value is. Nothing is rolled.

use super::arithmetic::{look_up, power};
use super::attribute::Bounds;
use super::code::{Formula, Instruction, Operation, Reading};
use super::finite;
use super::rolls::{MOST_DICE, MOST_SIDES};
use crate::{Around, Fault};

/// Beyond this many values, neighbours are merged. That keeps the least, the mean and the greatest.
const MOST_VALUES: usize = 256;
/// The same for the count and the sides of dice, each pair of which takes a sum of its own.
const MOST_KINDS_OF_DICE: usize = 8;

record! {
    /// The range of a number that may depend on dice.
    Estimate {
        /// The least that it can be.
        least: f32,
        /// Its mean.
        mean: f32,
        /// The greatest that it can be.
        greatest: f32,
    }
}

/// Values, in rising order, and their chances, which are above 0.
#[derive(Clone, Debug)]
pub struct Odds(Vec<(f32, f64)>);

impl From<f32> for Odds {
    fn from(value: f32) -> Self {
        Self(vec![(value, 1.0)])
    }
}

impl Odds {
    fn new(mut values: Vec<(f32, f64)>) -> Self {
        values.retain(|value| value.1 > 0.0);
        values.sort_by(|left, right| left.0.total_cmp(&right.0));
        values.dedup_by(|later, first| (later.0 == first.0).then(|| first.1 += later.1).is_some());
        Self(values).coarsened(MOST_VALUES)
    }

    fn coarsened(self, most: usize) -> Self {
        let [first, middle @ .., last] = &self.0[..] else { return self };
        if self.0.len() <= most {
            return self;
        }
        let merged = middle.chunks(middle.len().div_ceil(most - 2)).map(|part| {
            let chance: f64 = part.iter().map(|value| value.1).sum();
            (
                (part.iter().map(|value| f64::from(value.0) * value.1).sum::<f64>() / chance)
                    as f32,
                chance,
            )
        });
        Self([*first].into_iter().chain(merged).chain([*last]).collect())
    }

    /// The least, the mean and the greatest.
    pub fn estimate(&self) -> Estimate {
        let (least, greatest) = (self.0[0].0, self.0[self.0.len() - 1].0);
        let mean =
            self.0.iter().map(|&(value, chance)| f64::from(value) * chance).sum::<f64>() as f32;
        Estimate { least, mean: mean.clamp(least, greatest), greatest }
    }

    /// The chance of a value above 0.
    pub fn chance(&self) -> f64 {
        if self.0[0].0 > 0.0 {
            1.0
        } else {
            self.0.iter().filter(|value| value.0 > 0.0).map(|value| value.1).sum()
        }
    }

    /// `yes` with this chance, or else `no`. Neither is worked out unless it can happen.
    pub fn either(
        chance: f64,
        yes: impl FnOnce() -> Result<Self, Fault>,
        no: impl FnOnce() -> Result<Self, Fault>,
    ) -> Result<Self, Fault> {
        Ok(match chance {
            1.0.. => yes()?,
            ..=0.0 => no()?,
            _ => Self::new(yes()?.weighted(chance).chain(no()?.weighted(1.0 - chance)).collect()),
        })
    }

    fn weighted(self, weight: f64) -> impl Iterator<Item = (f32, f64)> {
        // A chance that underflows must not lose the least or the greatest value.
        self.0
            .into_iter()
            .map(move |(value, chance)| (value, (chance * weight).max(f64::MIN_POSITIVE)))
    }

    /// The odds of what `then` makes of each value.
    pub fn and_then(
        &self,
        mut then: impl FnMut(f32) -> Result<Self, Fault>,
    ) -> Result<Self, Fault> {
        let mut values = Vec::new();
        for &(value, chance) in &self.0 {
            values.extend(then(value)?.weighted(chance));
        }
        Ok(Self::new(values))
    }

    /// The odds of `step` on each value, which must be finite.
    pub fn map(&self, step: impl Fn(f32) -> Result<f32, Fault>) -> Result<Self, Fault> {
        let values = self.0.iter().map(|&(value, chance)| Ok((finite(step(value)?)?, chance)));
        values.collect::<Result<_, _>>().map(Self::new)
    }

    /// The same on this and another number, which is rolled apart.
    pub fn with(
        &self,
        other: &Self,
        step: impl Fn(f32, f32) -> Result<f32, Fault>,
    ) -> Result<Self, Fault> {
        self.and_then(|own| other.map(|other| step(own, other)))
    }

    /// The sum of this and another number.
    pub fn plus(&self, other: &Self) -> Result<Self, Fault> {
        self.with(other, |own, other| Ok(own + other))
    }

    /// The sum of this many, each rolled apart.
    pub fn repeated(&self, count: u64) -> Result<Self, Fault> {
        let mut sum = Self::from(0.0);
        for bit in (0..u64::BITS - count.leading_zeros()).rev() {
            sum = sum.plus(&sum)?;
            if count >> bit & 1 == 1 {
                sum = sum.plus(self)?;
            }
        }
        Ok(sum)
    }

    /// The whole numbers from 1 to `sides`.
    fn die(sides: u32) -> Self {
        let (step, chance) = (sides.div_ceil(MOST_VALUES as u32 - 2), |count: u32| {
            f64::from(count) / f64::from(sides)
        });
        let middle = (2..sides).step_by(step as usize).map(|first| {
            let count = step.min(sides - first);
            (first as f32 + (count - 1) as f32 / 2.0, chance(count))
        });
        Self::new(
            [1, sides]
                .into_iter()
                .take(sides as usize)
                .map(|face| (face as f32, chance(1)))
                .chain(middle)
                .collect(),
        )
    }

    /// The odds of `formula`, where `read` gives those of what it reads.
    pub fn of(
        formula: &Formula,
        mut read: impl FnMut(Reading) -> Result<Self, Fault>,
    ) -> Result<Self, Fault> {
        let (mut registers, mut code) =
            (vec![Self::from(0.0); formula.registers], formula.code.iter());
        while let Some(Instruction { operation, register, .. }) = code.next() {
            let [first, second, third] = registers[usize::from(*register)..]
                .first_chunk()
                .expect("linking counts the registers");
            let value = match *operation {
                Operation::Constant(value) => value.into(),
                Operation::Read(reading) => read(reading)?,
                Operation::Matchup([ours, theirs]) => {
                    let ours = read(Reading::Tag(Around::Source, ours.0, ours.1))?;
                    ours.with(
                        &read(Reading::Tag(Around::Target, theirs.0, theirs.1))?,
                        |ours, theirs| Ok(ours * theirs),
                    )?
                }
                Operation::Captured(_) => {
                    unreachable!("only a pulse's own copy of a formula has these")
                }
                Operation::Arithmetic(arithmetic) => {
                    // A register that is no operand still holds an earlier value.
                    let zero = Self::from(0.0);
                    let [second, third] = [(2, second), (3, third)].map(|(place, odds)| {
                        if arithmetic.operands() >= place { odds } else { &zero }
                    });
                    third.and_then(|third| {
                        first.with(second, |first, second| {
                            let mut operands = [[first], [second], [third]];
                            arithmetic.apply(&mut operands);
                            Ok(operands[0][0])
                        })
                    })?
                }
                Operation::Power => {
                    first.with(second, |base, exponent| Ok(power(base, exponent)))?
                }
                Operation::Table(ref table) if table.rows.is_empty() => {
                    first.map(|x| Ok(look_up(table, x, 0.0)))?
                }
                Operation::Table(ref table) => {
                    first.with(second, |x, y| Ok(look_up(table, x, y)))?
                }
                Operation::Random => {
                    Self::die(MOST_SIDES).map(|face| Ok((face - 1.0) / MOST_SIDES as f32))?
                }
                Operation::Chance => first.and_then(|chance| {
                    Self::either(
                        Bounds::FRACTION.clamp(chance).into(),
                        || Ok(1.0.into()),
                        || Ok(0.0.into()),
                    )
                })?,
                Operation::Dice => {
                    let [count, sides] =
                        [first, second].map(|odds| odds.clone().coarsened(MOST_KINDS_OF_DICE));
                    sides.and_then(|sides| {
                        let die = Self::die((sides as u32).clamp(1, MOST_SIDES));
                        count.and_then(|count| die.repeated((count as u32).min(MOST_DICE).into()))
                    })?
                }
                Operation::Then(length) | Operation::Else(length) => {
                    if first.chance()
                        == if matches!(operation, Operation::Then(_)) { 0.0 } else { 1.0 }
                    {
                        code.by_ref().take(length.into()).for_each(drop);
                    }
                    continue;
                }
                Operation::EndIf => {
                    Self::either(first.chance(), || Ok(second.clone()), || Ok(third.clone()))?
                }
            };
            registers[usize::from(*register)] = value;
        }
        Ok(registers.swap_remove(0))
    }
}
