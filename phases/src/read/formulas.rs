//! The formula machine. It runs flat code an instruction at a time, over all lanes of a batch.
//!
//! Arithmetic runs on every lane, wanted or not, because that takes a few vector instructions. Reads
//! and rolls visit only the lanes that have come that way, so a branch that is not taken has no fault
//! and no roll.

use maniple_archetypes::with_widest_vectors;
use maniple_core::formula::arithmetic::{Arithmetic, look_up, power};
use maniple_core::formula::code::{Formula, Instruction, MOST_REGISTERS, Operation, Reading};
use maniple_core::formula::rolls::Dice;
use maniple_core::formula::unsigned_zero;
use maniple_core::rules::MagnitudeRule;
use maniple_core::{Around, Fault, TagBit};

use super::entity_ref::EntityRef;
use super::lanes::{Batch, Lane, Mask, Rolls, each_lane, lanes_where};
use crate::state::rows::require;
use crate::state::view::View;

/// Enough for nearly every formula, and quick to clear.
const USUAL_REGISTERS: usize = 12;
/// Up to this many lanes are quicker one by one.
const FEW_LANES: u32 = 2;

/// Works out `magnitude` for the lanes in `mask`. Returns those that have no fault, and their values.
#[inline]
pub(crate) fn sample<const LANES: usize>(
    batch: &mut Batch<LANES>,
    magnitude: &MagnitudeRule,
    mask: Mask,
) -> (Mask, [f32; LANES]) {
    match &magnitude.formula {
        Some(formula) => evaluate(batch, formula, mask),
        None => (mask, [magnitude.constant; LANES]),
    }
}

/// Returns the lanes of `mask` that have no fault, and those of them for which `condition` is absent
/// or above 0.
#[inline]
pub(crate) fn test<const LANES: usize>(
    batch: &mut Batch<LANES>,
    condition: &Option<MagnitudeRule>,
    mask: Mask,
) -> (Mask, Mask) {
    let Some(condition) = condition else { return (mask, mask) };
    let (sound, values) = sample(batch, condition, mask);
    (sound, sound & lanes_where(&values, |value| value > 0.0))
}

/// The value of `magnitude` for one request, and the rolls that it made.
#[inline]
pub(crate) fn sample_one<'a>(
    state: &'a View,
    magnitude: &MagnitudeRule,
    mut lane: Lane<'a>,
) -> Result<(f32, Rolls), Fault> {
    let (_, [value]) =
        sample(&mut Batch::single(state, &mut lane, magnitude.reads()), magnitude, 1);
    lane.fault.map_or(Ok((value, lane.take_rolls())), Err)
}

#[inline(never)]
pub(crate) fn evaluate<const LANES: usize>(
    batch: &mut Batch<LANES>,
    formula: &Formula,
    mask: Mask,
) -> (Mask, [f32; LANES]) {
    if LANES > 1 && mask.count_ones() <= FEW_LANES {
        let (mut sound, mut values) = (0, [0.0; LANES]);
        each_lane::<LANES>(mask, |lane| {
            let lanes = &mut batch.lanes[lane..=lane];
            let mut single = Batch::<1> { state: batch.state, lanes, carry: batch.carry };
            let (passed, [value]) = evaluate(&mut single, formula, 1);
            (sound, values[lane]) = (sound | passed << lane, value);
        });
        return (sound, values);
    }
    match formula.registers <= USUAL_REGISTERS {
        true => with_registers::<LANES, USUAL_REGISTERS>(batch, formula, mask),
        false => with_most_registers(batch, formula, mask),
    }
}

#[cold]
#[inline(never)]
fn with_most_registers<const LANES: usize>(
    batch: &mut Batch<LANES>,
    formula: &Formula,
    mask: Mask,
) -> (Mask, [f32; LANES]) {
    with_registers::<LANES, MOST_REGISTERS>(batch, formula, mask)
}

#[inline(always)]
fn with_registers<const LANES: usize, const REGISTERS: usize>(
    batch: &mut Batch<LANES>,
    formula: &Formula,
    mask: Mask,
) -> (Mask, [f32; LANES]) {
    let (mut registers, mut branches, mut sound) = ([[0.0; LANES]; REGISTERS], [0; REGISTERS], 0);
    if LANES == 1 {
        sound = execute(batch, formula, mask, &mut registers, &mut branches);
    } else {
        with_widest_vectors(
            #[inline(always)]
            || sound = execute(batch, formula, mask, &mut registers, &mut branches),
        );
    }
    (sound, registers[0])
}

/// `branches` holds, by register, the lanes that reached an `if` which is under way.
#[inline(always)]
fn execute<const LANES: usize>(
    batch: &mut Batch<LANES>,
    formula: &Formula,
    mask: Mask,
    registers: &mut [[f32; LANES]],
    branches: &mut [Mask],
) -> Mask {
    let (mut sound, mut active, mut next) = (mask, mask, 0);
    let mut tags = [TagWords::default(), TagWords::default()];
    while let Some(Instruction { operation, register, may_overflow }) = formula.code.get(next) {
        next += 1;
        let register = usize::from(*register);
        let operands: &mut [_; 3] =
            registers[register..].first_chunk_mut().expect("linking counts the registers");
        let [first, second, _] = operands;
        let mut passed = active;
        match *operation {
            Operation::Constant(value) => *first = [value; LANES],
            Operation::Read(Reading::Tag(party, _, bit)) => {
                passed = tags[usize::from(party == Around::Source)]
                    .read(batch, party, bit, active, first);
            }
            Operation::Read(reading) => passed = read(batch, reading, active, first),
            Operation::Arithmetic(arithmetic) => arithmetic.apply(operands),
            Operation::Power => each_lane::<LANES>(active, |lane| {
                first[lane] = unsigned_zero(power(first[lane], second[lane]))
            }),
            Operation::Table(ref table) => each_lane::<LANES>(active, |lane| {
                first[lane] = unsigned_zero(look_up(table, first[lane], second[lane]))
            }),
            Operation::Random => {
                passed = roll(batch, active, |lane, dice| first[lane] = dice.fraction())
            }
            Operation::Chance => {
                passed = roll(batch, active, |lane, dice| {
                    first[lane] = (dice.fraction() < first[lane]).into()
                })
            }
            Operation::Dice => {
                passed = roll(batch, active, |lane, dice| {
                    first[lane] = dice.faces(first[lane], second[lane]).sum::<u64>() as i64 as f32
                })
            }
            Operation::Then(length) | Operation::Else(length) => {
                let taken = lanes_where(first, |test| test > 0.0);
                if let Operation::Then(_) = operation {
                    (branches[register], active) = (active, active & taken);
                } else {
                    active = branches[register] & !taken;
                }
                next += if active == 0 { usize::from(length) } else { 0 };
                continue;
            }
            Operation::EndIf => {
                Arithmetic::Select.apply(operands);
                active = branches[register] & sound;
                continue;
            }
        }
        if *may_overflow {
            let overflowed = passed & lanes_where(&operands[0], |value| !value.is_finite());
            batch.run(overflowed, |_, _| Err(Fault::NonFinite));
            passed &= !overflowed;
        }
        sound &= !(active ^ passed);
        active = passed;
    }
    sound
}

#[inline(always)]
fn read<const LANES: usize>(
    batch: &mut Batch<LANES>,
    reading: Reading,
    mask: Mask,
    column: &mut [f32; LANES],
) -> Mask {
    let state = batch.state;
    macro_rules! gather {
        (|$lane:ident| $value:expr) => {
            batch.run(mask, |number, $lane| {
                column[number] = unsigned_zero($value);
                Ok(())
            })
        };
    }
    match reading {
        Reading::Attribute(Around::Source, attribute) => {
            let carried = batch.carry.iter().position(|&carried| carried == attribute);
            gather!(|lane| match carried.map(|index| lane.carried[index]) {
                Some(value) if value.is_finite() => value,
                _ => state.read(lane.party(Around::Source)?.1, attribute)?,
            })
        }
        Reading::Attribute(_, attribute) => {
            gather!(|lane| state.read(lane.party(Around::Target)?.1, attribute)?)
        }
        Reading::Param(param) => gather!(|lane| lane.param(param)?),
        Reading::Damage => gather!(|lane| lane.damage),
        Reading::Penetration => gather!(|lane| lane.penetration),
        Reading::Tag(..) => unreachable!("tags are read a word at a time"),
    }
}

/// A request that has no living party is refused once it takes a roll.
#[inline(always)]
fn roll<const LANES: usize>(
    batch: &mut Batch<LANES>,
    mask: Mask,
    mut roll: impl FnMut(usize, &mut Dice),
) -> Mask {
    batch.run(mask, |number, lane| {
        let before = lane.dice.count;
        roll(number, &mut lane.dice);
        require(lane.roller().is_some() || lane.dice.count == before, Fault::SourceRequired)
    })
}

/// The last word that was read of one party's tag bitsets.
struct TagWords<const LANES: usize> {
    word: u32,
    loaded: Mask,
    bits: [u32; LANES],
}

impl<const LANES: usize> Default for TagWords<LANES> {
    #[inline]
    fn default() -> Self {
        Self { word: 0, loaded: 0, bits: [0; LANES] }
    }
}

impl<const LANES: usize> TagWords<LANES> {
    #[inline(always)]
    fn read(
        &mut self,
        batch: &mut Batch<LANES>,
        party: Around,
        bit: TagBit,
        mask: Mask,
        column: &mut [f32; LANES],
    ) -> Mask {
        if self.word != bit.word {
            (self.word, self.loaded) = (bit.word, 0);
        }
        let state = batch.state;
        self.loaded |= batch.run(mask & !self.loaded, |number, lane| {
            let (entity, row) = lane.party(party)?;
            self.bits[number] = EntityRef { state, entity, row }.tag_word(bit.word);
            Ok(())
        });
        for (value, bits) in column.iter_mut().zip(&self.bits) {
            *value = (bits & bit.mask != 0).into();
        }
        mask & self.loaded
    }
}
