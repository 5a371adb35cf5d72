//! What one pulse samples.

use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::code::Formula;
use maniple_core::rules::{EffectRule, Program, Reroll};
use maniple_core::{Entity, Fault, ReadSet};

use super::effect::{Application, Payload};
use super::plans::{Values, run_program, with_words};
use super::source::SourceColumns;
use crate::read::batch::{Batch, Rolls};
use crate::read::formulas::{NOT_CAPTURED, evaluate};
use crate::state::captures::CapturedHit;
use crate::state::view::View;

/// Replaces those of an instance's `values` that roll, and its hit's own critical roll. One that needs
/// a value which the application lacked stays as that rolled it.
#[inline(never)]
pub(crate) fn roll_again(
    state: &View,
    reroll: &Reroll,
    (source, target): (Option<Entity>, Option<Entity>),
    values: &mut [f32],
    crit_roll: Option<&mut f32>,
) -> (Result<(), Fault>, Rolls) {
    with_words(values.len(), |captured| {
        captured.copy_from_slice(bytemuck::cast_slice(values));
        let mut batch = Batch::new(state);
        batch.hold(source, target, None, ReadSet::DICE);
        batch.captured = bytemuck::cast_slice(captured);
        let mut roll = |formula: &Formula, bounds: Bounds, value: &mut f32| {
            let mut rolled = [0.0];
            evaluate(&mut batch, formula, 1, &mut rolled);
            match batch.refusals[0].any() {
                Ok(()) => *value = bounds.clamp(rolled[0]),
                Err(NOT_CAPTURED) => batch.pardon(1),
                Err(fault) => return Err(fault),
            }
            Ok(())
        };
        let result = (reroll.formulas.iter())
            .try_for_each(|(formula, index)| {
                roll(formula, Bounds::NONE, &mut values[usize::from(*index)])
            })
            .and_then(|()| {
                let own = reroll.crit_roll.as_ref().zip(crit_roll);
                own.map_or(Ok(()), |(formula, value)| roll(formula, Bounds::FRACTION, value))
            });
        (result, batch.take_rolls(0, true))
    })
}

/// Replaces the `values` of a live instance's body, and its hit, with what they now come to.
#[inline(never)]
pub(crate) fn sample_afresh(
    state: &View,
    (rule, program): (&EffectRule, &Program),
    (application, target): (&Application, Entity),
    values: &mut [f32],
    hit: &mut Option<CapturedHit>,
) -> (Result<(), Fault>, Rolls) {
    let payload = Payload::of_effect(state.definitions.rules(), rule);
    with_words(payload.words(), |words| {
        words[..values.len()].copy_from_slice(bytemuck::cast_slice(values));
        let (mut batch, mut fresh) = (Batch::new(state), Values::new(words, payload.words()));
        application.hold(&mut batch, Some(target), program.reads);
        let mask = run_program(&mut batch, program, 1, &mut fresh);
        payload.capture(&mut batch, mask, &mut SourceColumns::new(), &mut fresh);
        let result = batch.refusals[0].any().map(|()| {
            let (fresh, captured) = payload.unpack(words, application);
            values.copy_from_slice(fresh);
            *hit = captured.map(CapturedHit::from);
        });
        (result, batch.take_rolls(0, program.reads.rolls()))
    })
}
