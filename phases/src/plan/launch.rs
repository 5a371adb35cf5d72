//! The plan of a launch: where it starts, and all that it samples and captures.

use maniple_core::formula::all_finite;
use maniple_core::formula::motion::shifted;
use maniple_core::rules::ProjectileRule;
use maniple_core::{Context, Entity, Fault, Motion, Place};

use super::effect::{Application, Payload, check_requests};
use super::plans::{Values, run_program};
use super::source::SourceColumns;
use crate::read::batch::{Batch, Rolls};
use crate::read::formulas::sample;
use crate::state::rows::{NOBODY, require};
use crate::state::view::View;

pub(crate) struct LaunchPlan {
    pub source: Entity,
    pub position: [f32; 3],
    /// The target's position, or the point.
    pub goal: [f32; 3],
    pub lifetime: u64,
}

/// It starts at `start`, if that is given. It also returns the rolls that it made, whatever its result.
#[inline]
pub(crate) fn plan_launch(
    state: &View,
    rule: &ProjectileRule,
    payload: &Payload,
    (start, target): (Option<[f32; 3]>, Entity),
    application: &Application,
    words: &mut [u32],
) -> (Result<LaunchPlan, Fault>, Rolls) {
    let mut batch = Batch::new(state);
    application.hold(&mut batch, (target != NOBODY).then_some(target), rule.reads);
    let plan = plan_in(&mut batch, rule, payload, (start, application.source, target), words);
    (plan, batch.take_rolls(0, rule.reads.rolls()))
}

#[inline(always)]
fn plan_in(
    batch: &mut Batch<1>,
    rule: &ProjectileRule,
    payload: &Payload,
    (start, source, target): (Option<[f32; 3]>, Option<Entity>, Entity),
    words: &mut [u32],
) -> Result<LaunchPlan, Fault> {
    let (state, mut values, mut seconds) =
        (batch.state, Values::new(words, payload.words()), [0.0]);
    check_requests(batch, 1);
    batch.refusals[0].any()?;
    let source = source.ok_or(Fault::SourceRequired)?;
    let is_plain = rule.origin == Place::Source && rule.offset.is_none() && start.is_none();
    let (position, goal) = match state.last_position(source).zip(state.positions.get(target)) {
        Some(ends) if is_plain => ends,
        _ => find_ends(state, rule, (start, source, target), batch.context(0))?,
    };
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

#[cold]
fn find_ends(
    state: &View,
    rule: &ProjectileRule,
    (start, source, target): (Option<[f32; 3]>, Entity, Entity),
    context: Option<&Context>,
) -> Result<([f32; 3], [f32; 3]), Fault> {
    let goal = match target {
        NOBODY => {
            require(
                context.is_some_and(|context| context.point.or(context.direction).is_some()),
                Fault::StaleTarget,
            )?;
            state.point_of(Some(source), context)
        }
        _ => state.positions.get(target),
    };
    let origin = || {
        state
            .place(rule.origin, (Some(source), target), context)
            .ok()
            .map(|origin| shifted(origin, rule.offset.unwrap_or_default()))
    };
    let ends = start.or_else(origin).zip(goal).ok_or(Fault::MissingPosition)?;
    require(all_finite(ends.0) && all_finite(ends.1), Fault::NonFinite).and(Ok(ends))
}
