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
}

/// It also returns the rolls that it made, whatever its result.
#[inline]
pub(crate) fn plan_launch(
    state: &View,
    rule: &ProjectileRule,
    payload: &Payload,
    target: Entity,
    application: &Application,
    words: &mut [u32],
) -> (Result<LaunchPlan, Fault>, Rolls) {
    let mut batch = Batch::new(state);
    application.hold(&mut batch, Some(target), rule.reads);
    let plan = plan_in(&mut batch, rule, payload, (application.source, target), words);
    (plan, batch.take_rolls(0, rule.reads.rolls()))
}

#[inline(always)]
fn plan_in(
    batch: &mut Batch<1>,
    rule: &ProjectileRule,
    payload: &Payload,
    (source, target): (Option<Entity>, Entity),
    words: &mut [u32],
) -> Result<LaunchPlan, Fault> {
    let (state, mut values, mut seconds) =
        (batch.state, Values::new(words, payload.words()), [0.0]);
    check_requests(batch, 1);
    batch.refusals[0].any()?;
    let source = source.ok_or(Fault::SourceRequired)?;
    let (position, goal) = state
        .last_position(source)
        .zip(state.positions.get(target))
        .ok_or(Fault::MissingPosition)?;
    let mut mask = run_program(batch, &rule.hit_program, 1, &mut values);
    mask = payload.capture(batch, mask, &mut SourceColumns::new(), &mut values);
    mask = run_program(batch, &rule.flight_program, mask, &mut values);
    if let Some(lifetime) = &rule.lifetime.sampled {
        sample(batch, lifetime, mask, &mut seconds);
    }
    batch.refusals[0].any()?;
    require(
        rule.motion != Motion::Ballistic || rule.speed.value(values.of(0)) > 0.0,
        Fault::OutOfRange,
    )?;
    Ok(LaunchPlan { source, position, goal, lifetime: rule.lifetime.nanoseconds(seconds[0]) })
}
