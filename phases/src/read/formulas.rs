//! The formula machine. It runs flat code an instruction at a time, over all lanes of a batch.
//!
//! Arithmetic runs on every lane, wanted or not, because that takes a few vector instructions. Only
//! the lanes that have come that way can fail or roll, so a branch that is not taken does neither.

use maniple_core::formula::arithmetic::{Arithmetic, look_up, power};
use maniple_core::formula::code::{
    Family, Formula, Instruction, MOST_REGISTERS, Operation, Reading, Tally,
};
use maniple_core::formula::motion::{length, offset};
use maniple_core::formula::rolls::Dice;
use maniple_core::formula::{finite, unsigned_zero};
use maniple_core::rules::MagnitudeRule;
use maniple_core::{Around, Context, Entity, Fault, LinkedMagnitude, ReadSet};

use super::batch::{Batch, Rolls};
use super::lanes::{Mask, each_lane, in_vectors, lanes_where};

use crate::state::view::View;

/// What a formula fails with if it needs a value that its instance could not capture. No other step has
/// this fault, and none publishes it.
pub(crate) const NOT_CAPTURED: Fault = Fault::NotFound;

/// Enough for nearly every formula, and quick to clear.
const USUAL_REGISTERS: usize = 12;

/// Writes the value of `magnitude` for the lanes in `mask`, and returns those that have no fault.
#[inline]
pub(crate) fn sample<const LANES: usize>(
    batch: &mut Batch<LANES>,
    magnitude: &MagnitudeRule,
    mask: Mask,
    values: &mut [f32; LANES],
) -> Mask {
    let Some(formula) = &magnitude.formula else {
        *values = [magnitude.constant; LANES];
        return mask;
    };
    evaluate(batch, formula, mask, values)
}

/// The lanes of `mask` for which `condition` is absent, or is above 0 with no fault.
#[inline]
pub(crate) fn holding<const LANES: usize>(
    batch: &mut Batch<LANES>,
    condition: &Option<MagnitudeRule>,
    mask: Mask,
) -> Mask {
    let Some(condition) = condition else { return mask };
    let mut values = [0.0; LANES];
    let sound = sample(batch, condition, mask, &mut values);
    sound
        & in_vectors::<LANES, _>(
            #[inline(always)]
            || lanes_where::<LANES>(|lane| values[lane] > 0.0),
        )
}

/// The value of `magnitude` between two parties, and the rolls that it made.
pub(crate) fn sample_one(
    state: &View,
    magnitude: &MagnitudeRule,
    parties: [Option<Entity>; 2],
    context: Option<&Context>,
) -> (Result<f32, Fault>, Rolls) {
    sample_with(state, magnitude, parties, [context, None])
}

/// The same, with a second context for the parameters that the first lacks.
#[inline]
pub(crate) fn sample_with(
    state: &View,
    magnitude: &MagnitudeRule,
    [source, target]: [Option<Entity>; 2],
    [context, granted]: [Option<&Context>; 2],
) -> (Result<f32, Fault>, Rolls) {
    let (mut batch, mut value) = (Batch::new(state), [0.0]);
    batch.hold(source, target, context, magnitude.reads());
    batch.granted = [granted];
    sample(&mut batch, magnitude, 1, &mut value);
    (batch.refusals[0].any().and(Ok(value[0])), batch.take_rolls(0, magnitude.reads().rolls()))
}

impl View {
    /// The value of a magnitude from `Definitions::link_for_sampling`. It rolls `dice`, and not the world's.
    #[doc(hidden)]
    pub fn sample(
        &self,
        magnitude: &LinkedMagnitude,
        [source, target]: [Option<Entity>; 2],
        dice: Dice,
    ) -> Result<f32, Fault> {
        let (mut batch, mut value) = (Batch::new(self), [0.0]);
        batch.hold(source, target, None, ReadSet::NONE);
        batch.dice = [dice];
        sample(&mut batch, &magnitude.0, 1, &mut value);
        batch.refusals[0].any().and(Ok(value[0]))
    }
}

/// One value as a formula between these parties would read it. A tag must have its bit.
pub(crate) fn read_one(
    state: &View,
    reading: Reading,
    [source, target]: [Option<Entity>; 2],
    [context, granted]: [Option<&Context>; 2],
) -> Result<f32, Fault> {
    let (mut batch, mut value) = (Batch::new(state), [0.0]);
    batch.hold(source, target, context, ReadSet::NONE);
    batch.granted = [granted];
    read(&mut batch, reading, 1, &mut value);
    batch.refusals[0].any().and(finite(value[0]))
}

#[inline]
pub(crate) fn evaluate<const LANES: usize>(
    batch: &mut Batch<LANES>,
    formula: &Formula,
    mask: Mask,
    values: &mut [f32; LANES],
) -> Mask {
    match formula.registers {
        _ if mask == 0 => 0,
        ..=USUAL_REGISTERS => {
            with_registers::<LANES, USUAL_REGISTERS>(batch, formula, mask, values)
        }
        _ => with_registers::<LANES, MOST_REGISTERS>(batch, formula, mask, values),
    }
}

#[inline(never)]
fn with_registers<const LANES: usize, const REGISTERS: usize>(
    batch: &mut Batch<LANES>,
    formula: &Formula,
    mask: Mask,
    values: &mut [f32; LANES],
) -> Mask {
    let (mut registers, mut branches) = ([[0.0; LANES]; REGISTERS], [0; REGISTERS]);
    let sound = in_vectors::<LANES, _>(
        #[inline(always)]
        || execute(batch, formula, mask, &mut registers, &mut branches),
    );
    *values = registers[0];
    sound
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
    let (mut active, mut code) = (mask, formula.code.iter());
    while let Some(Instruction { operation, register, may_overflow }) = code.next() {
        let register = usize::from(*register);
        let operands: &mut [_; 3] =
            registers[register..].first_chunk_mut().expect("linking counts the registers");
        let [first, second, _] = operands;
        match *operation {
            Operation::Constant(value) => *first = [value; LANES],
            Operation::Read(reading) => active = read(batch, reading, active, first),
            Operation::Matchup([(_, ours), (_, theirs)]) => {
                active = batch.require_party(Around::Source, active);
                active = batch.require_party(Around::Target, active);
                let Batch { state, source, target, .. } = batch;
                let words = source
                    .tag_words(state, ours, active)
                    .iter()
                    .zip(target.tag_words(state, theirs, active));
                for (value, (source, target)) in first.iter_mut().zip(words) {
                    *value = ((source & ours.mask != 0) & (target & theirs.mask != 0)).into();
                }
            }
            Operation::Captured(index) => {
                *first = [batch.captured[usize::from(index)]; LANES];
                active = batch.require(
                    active,
                    if first[0].is_finite() { active } else { 0 },
                    NOT_CAPTURED,
                );
            }
            Operation::Arithmetic(arithmetic) => arithmetic.apply(operands),
            Operation::Power => each_lane::<LANES>(active, |lane| {
                first[lane] = unsigned_zero(power(first[lane], second[lane]))
            }),
            Operation::Table(ref table) => each_lane::<LANES>(active, |lane| {
                first[lane] = unsigned_zero(look_up(table, first[lane], second[lane]))
            }),
            Operation::Random => roll(batch, active, |lane, dice| first[lane] = dice.fraction()),
            Operation::Chance => roll(batch, active, |lane, dice| {
                first[lane] = (dice.fraction() < first[lane]).into()
            }),
            Operation::Dice => roll(
                batch,
                active,
                #[inline(always)]
                |lane, dice| first[lane] = dice.sum(first[lane], second[lane]),
            ),
            Operation::Then(length) | Operation::Else(length) => {
                let taken = lanes_where::<LANES>(|lane| first[lane] > 0.0);
                if let Operation::Then(_) = operation {
                    (branches[register], active) = (active, active & taken);
                } else {
                    active = branches[register] & !taken;
                }
                if active == 0 {
                    code = code.as_slice()[length.into()..].iter();
                }
            }
            Operation::EndIf => {
                Arithmetic::Select.apply(operands);
                active = branches[register] & !batch.refused;
            }
        }
        if *may_overflow {
            active = batch.require(
                active,
                lanes_where::<LANES>(|lane| operands[0][lane].is_finite()),
                Fault::NonFinite,
            );
        }
    }
    active
}

#[inline(always)]
fn read<const LANES: usize>(
    batch: &mut Batch<LANES>,
    reading: Reading,
    mut mask: Mask,
    column: &mut [f32; LANES],
) -> Mask {
    match reading {
        Reading::Tag(party, _, bit) => {
            let state = batch.state;
            mask = batch.require_party(party, mask);
            for (value, word) in
                column.iter_mut().zip(batch.parties(party).tag_words(state, bit, mask))
            {
                *value = (word & bit.mask != 0).into();
            }
            return mask;
        }
        Reading::Attribute(party, attribute) => {
            let found = batch.read(party, attribute, mask, column);
            let lacking = batch.require_party(party, mask & !found);
            mask = found | batch.require(lacking, 0, Fault::missing_attribute(attribute));
        }
        Reading::Param(param) | Reading::Area(param) => {
            mask = batch.read_param(param, mask, column)
        }
        Reading::Instances(party, tally, family) => {
            mask = read_tallies(batch, (party, tally, family), mask, column)
        }
        Reading::Distance => mask = read_distances(batch, mask, column),
        Reading::Damage => *column = batch.damage,
        Reading::Penetration => *column = batch.penetration,
    }
    column.iter_mut().for_each(|value| *value = unsigned_zero(*value));
    mask
}

#[inline(never)]
fn read_tallies<const LANES: usize>(
    batch: &mut Batch<LANES>,
    (party, tally, family): (Around, Tally, Family),
    mask: Mask,
    column: &mut [f32; LANES],
) -> Mask {
    let (state, mask) = (batch.state, batch.require_party(party, mask));
    each_lane::<LANES>(mask, |lane| {
        let source = batch.source.entities[lane];
        column[lane] = state.tally(batch.parties(party).entity(lane), tally, family, source);
    });
    mask
}

#[inline(never)]
fn read_distances<const LANES: usize>(
    batch: &mut Batch<LANES>,
    mask: Mask,
    column: &mut [f32; LANES],
) -> Mask {
    let (state, mask) = (batch.state, batch.require_party(Around::Source, mask));
    batch.run(mask, |batch, lane| {
        let source = batch.source.entity(lane);
        let goal = match batch.target.entities[lane] {
            Some(target) => state.last_position(target),
            None => Some(
                state.point_of(Some(source), batch.context(lane)).ok_or(Fault::TargetRequired)?,
            ),
        };
        let (from, to) = state.last_position(source).zip(goal).ok_or(Fault::MissingPosition)?;
        column[lane] = length(offset(from, to));
        Ok(())
    })
}

#[inline(always)]
fn roll<const LANES: usize>(
    batch: &mut Batch<LANES>,
    mask: Mask,
    mut roll: impl FnMut(usize, &mut Dice),
) {
    each_lane::<LANES>(
        mask,
        #[inline(always)]
        |lane| {
            let mut dice = batch.dice[lane];
            roll(lane, &mut dice);
            batch.dice[lane].count = dice.count;
        },
    );
}
