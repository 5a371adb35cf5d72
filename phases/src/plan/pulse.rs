//! The dice of one pulse.

use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::code::Formula;
use maniple_core::rules::Reroll;
use maniple_core::{Entity, Fault, ReadSet};

use super::plans::with_words;
use crate::read::batch::{Batch, Rolls};
use crate::read::formulas::{NOT_CAPTURED, evaluate};
use crate::state::view::View;

/// Replaces those of an instance's `values` that roll, and its hit's own critical roll. One that needs
/// a value which the application lacked stays as that rolled it.
#[inline(never)]
pub(crate) fn roll_again(
    state: &View,
    reroll: &Reroll,
    (source, target): (Option<Entity>, Entity),
    values: &mut [f32],
    crit_roll: Option<&mut f32>,
) -> (Result<(), Fault>, Rolls) {
    with_words(values.len(), |captured| {
        captured.copy_from_slice(bytemuck::cast_slice(values));
        let mut batch = Batch::new(state);
        batch.hold(source, Some(target), None, ReadSet::DICE);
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
