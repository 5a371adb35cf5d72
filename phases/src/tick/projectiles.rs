//! The Projectile Impacts phase: every projectile moves in a parallel pass that writes only its own
//! body, and then the finished flights commit in order of target and id.

use std::borrow::Cow;

use maniple_core::{
    EffectId, Entity, EventData, EventKind, Fault, Flight, FlightResult, ImpactFailed,
    ProjectileFinished,
};

use super::homing::fly;
use super::shots::{Passage, Shots, Strike, move_shots, passes_over};
use crate::commit::flights::{deliver_cargo, jump, land, strike};
use crate::plan::effect::Delivery;
use crate::plan::parallelism::for_pieces;
use crate::plan::piece::{Piece, PlanRef};
use crate::plan::plans::PlanContext;
use crate::read::ahead::{Ahead, STEP, each_ahead};
use crate::read::hit::Hit;
use crate::requests::damage::NO_VERSION;
use crate::run::blocks::{Planning, Work};
use crate::run::engine::{Engine, WorldData};
use crate::state::captures::CapturedHit;
use crate::state::flights::{Course, Flights, Origin, Status};
use crate::state::view::View;

/// A projectile samples at most its hit's four numbers, its speed, radius, team and piercing, and two for its fan.
const MOST_LAUNCH_VALUES: usize = 10;
const PIECE: usize = 4096;
const LEAST_PARALLEL: usize = 16_384;

/// A flight's target, its index, and whether it has finished or only pierced. Indexes are in order of
/// id, so this is the order of commits.
type Key = (u64, u32, bool);

#[derive(Default)]
pub(super) struct FlightScratch {
    by_piece: Vec<Vec<Key>>,
    finished: Vec<Key>,
    shots: Shots,
}

#[inline]
pub(super) fn has_flights(state: &View) -> bool {
    state.flights.count() > 0
}

pub(super) fn advance_projectiles(
    engine: &mut Engine,
    scratch: &mut FlightScratch,
    delta: u64,
) -> usize {
    move_shots(engine, delta, &mut scratch.shots);
    let count = engine.parts.state.flights.count();
    move_all(engine, scratch, delta);
    let FlightScratch { finished, shots, .. } = &*scratch;
    let plan = |planning: Planning, piece: &mut Piece| {
        plan_impacts(planning.context, &finished[planning.jobs], piece)
    };
    engine.run_in_blocks(Work::Hits, finished.len(), plan, |engine, jobs, plans| {
        let keys = &finished[jobs];
        for (turn, &(_, index, finishes)) in keys.iter().enumerate() {
            let later = |distance| keys.get(turn + distance);
            each_ahead(
                turn,
                later,
                #[inline(always)]
                |&key, ahead| prefetch_impact(&engine.parts.state, key, ahead),
            );
            plans.hints.load_after(&engine.parts.state, turn);
            commit_flight(
                engine,
                index as usize,
                shots.passage_of(index),
                finishes,
                PlanRef { plans, index: turn },
            );
        }
    });
    engine.parts.state.flights.compact();
    count
}

/// Runs every lifetime, moves the homing flights, and lists those that have something to commit.
fn move_all(
    engine: &mut Engine,
    FlightScratch { by_piece, finished, shots }: &mut FlightScratch,
    delta: u64,
) {
    let (WorldData { state: View { flights, positions, departed, .. }, parallelism, .. }, rules) =
        (&mut *engine.parts, engine.rules);
    let (piece, workers) =
        (parallelism.piece(PIECE), parallelism.workers(flights.count(), LEAST_PARALLEL));
    let pieces = flights.bodies.len().div_ceil(piece);
    by_piece.resize_with(by_piece.len().max(pieces), Vec::new);
    for_pieces(
        workers,
        (&mut flights.bodies, piece),
        (&mut by_piece[..pieces], 1),
        |first, bodies, keys| {
            // Room for all, so that a burst of impacts does not allocate.
            keys[0].reserve(bodies.len());
            fly(bodies, (positions, departed, rules), delta, |index, body| {
                keys[0].push((body.target.to_bits(), (first + index) as u32, true))
            });
        },
    );
    finished.clear();
    by_piece.iter_mut().for_each(|keys| finished.append(keys));
    for passage in &shots.passages {
        let (index, body) = (passage.place, &flights.bodies[passage.place as usize]);
        finished.extend((body.status == Status::Flying).then_some((
            body.target.to_bits(),
            index,
            false,
        )));
    }
    finished.sort_unstable();
}

#[inline]
fn prefetch_impact(state: &View, (target, index, _): Key, ahead: Ahead) {
    match ahead {
        Ahead::Far => {
            state.storage.prefetch_slot((target >> 32) as u32);
            prefetch_flight(state, index);
        }
        Ahead::Midway => state.captures.prefetch(state.flights.origins[index as usize].captured),
        Ahead::Near => {}
    }
}

#[inline]
fn prefetch_flight(state: &View, index: u32) {
    maniple_archetypes::prefetch(&state.flights.bodies, index as usize);
    maniple_archetypes::prefetch(&state.flights.origins, index as usize);
}

/// Plans the hit of each flight that ends in one on its own target. A shot's is on whatever it struck,
/// and is left to its turn.
fn plan_impacts(context: PlanContext, keys: &[Key], piece: &mut Piece) {
    let PlanContext { state, rules, .. } = context;
    let prefetch = |job: usize| {
        keys.get(job + 4 * STEP).into_iter().for_each(|later| prefetch_flight(state, later.1));
        if let Some(later) = keys.get(job + 2 * STEP) {
            state.captures.prefetch(state.flights.origins[later.1 as usize].captured);
        }
    };
    keys.iter().take(4 * STEP).for_each(|first| prefetch_flight(state, first.1));
    piece.plan_hits(
        context,
        keys.len(),
        #[inline(always)]
        |job| {
            prefetch(job);
            let body = &state.flights.bodies[keys[job].1 as usize];
            let rule = rules.of(body.projectile);
            let authored = rule.damage.as_ref().filter(|_| {
                rule.shot.is_none() && body.status == Status::Finished(FlightResult::Hit)
            })?;
            let Origin { captured, source, .. } = state.flights.origins[keys[job].1 as usize];
            Some(Hit::authored(
                rules,
                authored,
                state.captures.values(captured),
                state.captures.hit(captured, Some(source))?,
                body.target,
            ))
        },
    );
}

/// Commits a shot's strikes and, if it `finishes`, the end of any flight.
#[inline]
fn commit_flight(
    engine: &mut Engine,
    index: usize,
    passage: Option<(&Passage, &[Strike])>,
    finishes: bool,
    plan: PlanRef,
) {
    let View { flights, captures, .. } = &engine.parts.state;
    let mut ending = match flights.bodies[index].status {
        Status::Finished(result) if finishes => Some(result),
        _ => None,
    };
    let rule = engine.rules.of(flights.bodies[index].projectile);
    let (block, mut words) = (flights.origins[index].captured, [0; MOST_LAUNCH_VALUES]);
    let values: &[f32] = match rule.captured {
        0 => &[],
        count => captures.copy_values(block, &mut words[..count.into()]),
    };
    let stop = passage
        .and_then(|(passage, strikes)| pierce(engine, passage, strikes, values, &mut ending));
    let Some(mut result) = ending else { return };
    let (hit, state) = (captured_hit(&engine.parts.state, index), &mut engine.parts.state);
    if result == FlightResult::Expired {
        result = come_down(&mut state.flights, index);
    }
    let mut flight = state.flights.describe(engine.rules, index);
    flight.target = stop.unwrap_or(flight.target);
    state.flights.bodies[index].status = Status::Gone;
    state.flights.gone += 1;
    state.captures.release(block);
    let has_arrived = result == FlightResult::Hit;
    if has_arrived && !state.contains(flight.target) {
        result = FlightResult::TargetLost;
    }
    engine.publish(EventKind::ProjectileFinished, || {
        EventData::ProjectileFinished(ProjectileFinished::internal_new(flight.clone(), result))
    });
    if result == FlightResult::Hit {
        run_strike(engine, &flight, index, values, hit.as_ref(), plan);
    } else if has_arrived {
        burst(engine, &flight);
    } else if result == FlightResult::Landed {
        _ = engine.transact(|tx| {
            land(tx, &flight);
            Ok(())
        });
    }
    if has_arrived && rule.chain.is_some() {
        let effect = effect_behind(&engine.parts.state, index);
        if let Err(fault) = engine.transact(|tx| jump(tx, &flight, effect)) {
            publish_refusal(engine, &flight, fault);
        }
    }
}

/// How a flight whose lifetime is over ends. One that arrives is put exactly where it was aimed.
#[inline(never)]
fn come_down(flights: &mut Flights, index: usize) -> FlightResult {
    let course = flights.cargo_of(flights.origins[index].id).and_then(|cargo| cargo.course);
    let Some(Course { goal, arrives, .. }) = course.filter(|course| course.lands) else {
        return FlightResult::Expired;
    };
    if arrives {
        flights.bodies[index].position = goal;
    }
    FlightResult::Landed
}

#[inline]
fn effect_behind(state: &View, index: usize) -> Option<EffectId> {
    let effect = state.flights.origins[index].effect;
    (effect != NO_VERSION).then(|| EffectId::from_bits(effect))
}

#[inline]
fn publish_refusal(engine: &mut Engine, flight: &Flight, fault: Fault) {
    engine.publish(EventKind::ImpactFailed, || {
        EventData::ImpactFailed(ImpactFailed::internal_new(flight.clone(), fault))
    });
}

/// Commits the strikes that a shot passes through, and returns the body that stops it. If one has died
/// or gone by its turn, the rest are found again, and that can change its `ending`.
#[inline(never)]
fn pierce(
    engine: &mut Engine,
    passage: &Passage,
    strikes: &[Strike],
    values: &[f32],
    ending: &mut Option<FlightResult>,
) -> Option<Entity> {
    let (index, mut strikes, mut turn) = (passage.place as usize, Cow::Borrowed(strikes), 0);
    while let Some(&(_, body)) = strikes.get(turn) {
        let state = &mut engine.parts.state;
        let stops = *ending == Some(FlightResult::Hit) && turn + 1 == strikes.len();
        // A target that has gone cannot be pierced.
        if passes_over(state, engine.rules, index, body) || !stops && !state.contains(body) {
            let had_ended = ending.is_some();
            (*ending, turn) = (passage.search_again(state, engine.rules, strikes.to_mut()), 0);
            // One that was still flying may since have been cancelled, or have had an impact reported.
            if had_ended || ending.is_some() {
                state.flights.bodies[index].status =
                    ending.map_or(Status::Flying, Status::Finished);
            }
            continue;
        }
        turn += 1;
        if stops {
            return Some(body);
        }
        passage.note_pierced(state, body);
        let (mut flight, hit) =
            (state.flights.describe(engine.rules, index), captured_hit(state, index));
        flight.target = body;
        engine
            .publish(EventKind::ProjectilePierced, || EventData::ProjectilePierced(flight.clone()));
        run_strike(engine, &flight, index, values, hit.as_ref(), PlanRef::NONE);
    }
    None
}

/// A copy, because a listener runs before the hit lands.
#[inline(always)]
fn captured_hit(state: &View, index: usize) -> Option<CapturedHit> {
    let Origin { captured, source, .. } = state.flights.origins[index];
    state.captures.hit(captured, Some(source)).map(CapturedHit::from)
}

#[inline]
fn run_strike(
    engine: &mut Engine,
    flight: &Flight,
    index: usize,
    values: &[f32],
    captured: Option<&CapturedHit>,
    plan: PlanRef,
) {
    let (rules, effect) = (engine.rules, effect_behind(&engine.parts.state, index));
    let hit =
        rules.of(flight.projectile).damage.as_ref().zip(captured).map(|(authored, captured)| {
            let mut hit = Hit::authored(rules, authored, values, captured.as_ref(), flight.target);
            hit.flight = Some(flight.id);
            hit.effect = effect;
            hit
        });
    if let Err(fault) = engine.transact(|tx| strike(tx, flight, hit.as_ref(), plan)) {
        publish_refusal(engine, flight, fault);
        burst(engine, flight);
    }
}

/// Lands the areas of a flight whose hit does not land.
#[inline]
fn burst(engine: &mut Engine, flight: &Flight) {
    if !engine.rules.of(flight.projectile).effects.is_empty() {
        _ = engine.transact(|tx| {
            deliver_cargo(tx, flight, Delivery::Burst);
            Ok(())
        });
    }
}
