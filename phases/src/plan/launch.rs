//! The plan of a launch: where it starts, and all that it samples and captures.

use maniple_core::rules::ProjectileRule;
use maniple_core::{Entity, Fault, Motion};

use super::effect::{Application, Payload, check_requests};
use super::plans::{Values, run_program};
use super::source::SourceColumns;
use crate::read::batch::{Batch, Rolls};
use crate::read::formulas::sample;
use crate::state::rows::require;
use crate::state::view::View;

pub(crate) struct LaunchPlan {
    pub source: Entity,
    pub position: [f32; 3],
    /// The target's position.
    pub goal: [f32; 3],
    pub lifetime: u64,
    pub rolls: Rolls,
}

#[inline]
pub(crate) fn plan_launch(
    state: &View,
    rule: &ProjectileRule,
    payload: &Payload,
    target: Entity,
    application: &Application,
    words: &mut [u32],
) -> Result<LaunchPlan, Fault> {
    let (mut batch, mut values, mut seconds) =
        (Batch::new(state), Values::new(words, payload.words()), [0.0]);
    application.hold(&mut batch, Some(target), rule.reads);
    check_requests(&mut batch, 1);
    batch.refusals[0].any()?;
    let source = application.source.ok_or(Fault::SourceRequired)?;
    let (position, goal) = state
        .positions
        .get(source)
        .zip(state.positions.get(target))
        .ok_or(Fault::MissingPosition)?;
    let mut mask = run_program(&mut batch, &rule.hit_program, 1, &mut values);
    mask = payload.capture(&mut batch, mask, &mut SourceColumns::new(), &mut values);
    mask = run_program(&mut batch, &rule.flight_program, mask, &mut values);
    if let Some(lifetime) = &rule.lifetime.sampled {
        sample(&mut batch, lifetime, mask, &mut seconds);
    }
    batch.refusals[0].any()?;
    require(
        rule.motion != Motion::Ballistic || rule.speed.value(values.of(0)) > 0.0,
        Fault::OutOfRange,
    )?;
    Ok(LaunchPlan {
        source,
        position,
        goal,
        lifetime: rule.lifetime.nanoseconds(seconds[0]),
        rolls: batch.take_rolls(0, rule.reads),
    })
}
