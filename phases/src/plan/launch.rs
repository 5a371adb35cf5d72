//! The plan of a launch: where it starts, and all that it samples and captures.

use maniple_core::rules::{MagnitudeRule, ProjectileRule};
use maniple_core::{Entity, Fault, Motion, ReadSet};

use super::effect::{Application, Payload, check_request};
use super::plans::{Values, run_program};
use crate::read::formulas::sample;
use crate::read::lanes::{Batch, Rolls};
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

pub(crate) fn plan_launch(
    state: &View,
    rule: &ProjectileRule,
    payload: &Payload,
    target: Entity,
    application: &Application,
    words: &mut [u32],
) -> Result<LaunchPlan, Fault> {
    let mut lane = application.lane(state, Some(target));
    check_request(&lane)?;
    let source = application.source.ok_or(Fault::SourceRequired)?;
    let (position, goal) = state
        .positions
        .get(source)
        .zip(state.positions.get(target))
        .ok_or(Fault::MissingPosition)?;
    let lifetime = rule.lifetime.sampled.as_ref();
    let reads = rule.hit_program.reads
        | rule.flight_program.reads
        | lifetime.map_or(ReadSet::NONE, MagnitudeRule::reads);
    let (mut batch, mut values) =
        (Batch::single(state, &mut lane, reads), Values::new(words, payload.words()));
    let mut mask = run_program(&mut batch, &rule.hit_program, 1, &mut values);
    mask = payload.capture(&mut batch, mask, &mut values);
    mask = run_program(&mut batch, &rule.flight_program, mask, &mut values);
    let (_, [seconds]) =
        lifetime.map_or((mask, [0.0]), |seconds| sample(&mut batch, seconds, mask));
    lane.fault.map_or(Ok(()), Err)?;
    require(
        rule.motion != Motion::Ballistic || rule.speed.value(values.of(0)) > 0.0,
        Fault::OutOfRange,
    )?;
    Ok(LaunchPlan {
        source,
        position,
        goal,
        lifetime: rule.lifetime.nanoseconds(seconds),
        rolls: lane.take_rolls(),
    })
}
