//! The pass that every projectile shares: its lifetime runs, and a homing one moves.
//!
//! It goes in batches, with each number of a batch in an array of its own, so that the square roots
//! and divisions run eight at a time.

use maniple_archetypes::{Positions, prefetch, with_widest_vectors};
use maniple_core::FlightResult;
use maniple_core::formula::motion::{home, seconds};
use maniple_core::rules::Rules;

use crate::state::departed::Departed;
use crate::state::flights::{Body, Status};
use crate::state::rows::NOBODY;

/// No more loads than this can be under way at once.
const BATCH: usize = 16;

/// What a flight reads.
type Surroundings<'a> = (&'a Positions, &'a Departed, &'a Rules);

/// Where the target last was, for a flight with an area, which flies on to there.
pub(super) fn last_goal(body: &Body, departed: &Departed, rules: &Rules) -> Option<[f32; 3]> {
    departed.get(body.target).filter(|_| rules.of(body.projectile).bursts(rules))?.position()
}

#[derive(Default)]
struct Batch {
    position: [[f32; BATCH]; 3],
    goal: [[f32; BATCH]; 3],
    step: [f32; BATCH],
    radius: [f32; BATCH],
    homes: [bool; BATCH],
    hits: [bool; BATCH],
}

impl Batch {
    /// Runs a body's lifetime, and takes its numbers if it is to home.
    #[inline(always)]
    fn gather(
        &mut self,
        lane: usize,
        body: &mut Body,
        (positions, departed, rules): Surroundings,
        (delta, whole): (u64, f32),
    ) -> bool {
        if body.status != Status::Flying {
            return false;
        }
        let rule = rules.of(body.projectile);
        let time = if body.lifetime > delta { whole } else { run_out(body) };
        body.lifetime = body.lifetime.saturating_sub(delta);
        if !rule.homes_plainly {
            return false;
        }
        let Some(goal) = positions.get(body.target) else {
            home_on_remains(body, departed, rules, time);
            return false;
        };
        for (axis, (position, goal)) in body.position.into_iter().zip(goal).enumerate() {
            (self.position[axis][lane], self.goal[axis][lane]) = (position, goal);
        }
        (self.step[lane], self.radius[lane]) = (rule.speed.constant * time, rule.radius.constant);
        true
    }

    #[inline(always)]
    fn home(&mut self) {
        for lane in 0..BATCH {
            let point = |axes: &[[f32; BATCH]; 3]| [axes[0][lane], axes[1][lane], axes[2][lane]];
            let (hit, [x, y, z]) =
                home(point(&self.position), point(&self.goal), self.step[lane], self.radius[lane]);
            (
                self.hits[lane],
                self.position[0][lane],
                self.position[1][lane],
                self.position[2][lane],
            ) = (hit, x, y, z);
        }
    }
}

/// Flies for `time` seconds toward a target that has gone.
#[cold]
#[inline(never)]
fn home_on_remains(body: &mut Body, departed: &Departed, rules: &Rules, time: f32) {
    // One that is aimed at a point has moved with the shots.
    if body.target == NOBODY {
        return;
    }
    let Some(goal) = last_goal(body, departed, rules) else {
        return body.status = Status::Finished(FlightResult::TargetLost);
    };
    let rule = rules.of(body.projectile);
    let has_arrived;
    (has_arrived, body.position) =
        home(body.position, goal, rule.speed.constant * time, rule.radius.constant);
    if has_arrived {
        body.status = Status::Finished(FlightResult::Hit);
    }
}

/// Lets a flight expire, unless it goes on to hit or to lose its target. Returns the seconds that it has left.
#[cold]
#[inline(never)]
fn run_out(body: &mut Body) -> f32 {
    body.status = Status::Finished(FlightResult::Expired);
    seconds(body.lifetime)
}

/// Flies `bodies` for `delta` nanoseconds, and calls `finished` with the place of each that has ended.
pub(super) fn fly(
    bodies: &mut [Body],
    surroundings @ (positions, ..): Surroundings,
    delta: u64,
    mut finished: impl FnMut(usize, &Body),
) {
    let (delta, mut batch) = ((delta, seconds(delta)), Batch::default());
    for first in (0..bodies.len()).step_by(BATCH) {
        let count = BATCH.min(bodies.len() - first);
        let (own, later) = bodies[first..].split_at_mut(count);
        for (lane, body) in (0..BATCH).zip(&mut *own) {
            prefetch(later, lane + 3 * BATCH);
            later.get(lane).into_iter().for_each(|later| positions.prefetch(later.target.index()));
            batch.homes[lane] = batch.gather(lane, body, surroundings, delta);
        }
        with_widest_vectors(
            #[inline(always)]
            || batch.home(),
        );
        for (lane, body) in (0..BATCH).zip(own) {
            if batch.homes[lane] {
                body.position =
                    [batch.position[0][lane], batch.position[1][lane], batch.position[2][lane]];
                if batch.hits[lane] {
                    body.status = Status::Finished(FlightResult::Hit);
                }
            }
            if let Status::Finished(_) = body.status {
                finished(first + lane, body);
            }
        }
    }
}
