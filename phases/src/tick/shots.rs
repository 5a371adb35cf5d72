//! Straight and ballistic projectiles: a read-only pass finds what each one's segment strikes. It
//! also moves the homing ones that have a speed or radius of their own, or are aimed at a point.

use std::ops::Range;

use maniple_archetypes::FloatMode;
use maniple_core::formula::all_finite;
use maniple_core::formula::motion::{home, seconds, sweep, travel};
use maniple_core::rules::Rules;
use maniple_core::{Entity, FlightResult};
use rayon::prelude::*;

use super::homing::last_goal;
use crate::read::selector::with_margin;
use crate::run::engine::{Engine, WorldData};
use crate::state::flights::{Cargo, Status};
use crate::state::rows::NOBODY;
use crate::state::view::View;

const PIECE: usize = 256;
const LEAST_PARALLEL: usize = 1024;

/// How far along its segment a shot meets a body.
pub(super) type Strike = (f64, Entity);

struct Move {
    cargo: usize,
    place: u32,
    position: [f32; 3],
    age: u64,
    /// How many bodies it strikes.
    strikes: usize,
    /// A hit is in the last of them, or else in the target.
    ending: Option<FlightResult>,
}

#[derive(Default)]
struct Piece {
    moves: Vec<Move>,
    /// In the order of `moves`.
    strikes: Vec<Strike>,
}

/// This tick's flight of a shot that strikes something.
pub(super) struct Passage {
    pub place: u32,
    cargo: usize,
    segment: [[f32; 3]; 2],
    /// What is left of its lifetime at the end.
    lifetime: u64,
    strikes: Range<usize>,
}

#[derive(Default)]
pub(super) struct Shots {
    pieces: Vec<Piece>,
    /// In order of place.
    pub passages: Vec<Passage>,
    strikes: Vec<Strike>,
}

impl Shots {
    #[inline]
    pub fn passage_of(&self, place: u32) -> Option<(&Passage, &[Strike])> {
        let passage = &self.passages
            [self.passages.binary_search_by_key(&place, |passage| passage.place).ok()?];
        Some((passage, &self.strikes[passage.strikes.clone()]))
    }
}

impl Passage {
    pub fn note_pierced(&self, state: &mut View, body: Entity) {
        state.flights.cargo[self.cargo].pierced.push(body);
    }

    /// Finds its strikes again, after one of them has died or gone. Returns how the flight now ends.
    pub fn search_again(
        &self,
        state: &mut View,
        rules: &Rules,
        strikes: &mut Vec<Strike>,
    ) -> Option<FlightResult> {
        let (place, cargo) = (self.place as usize, &state.flights.cargo[self.cargo]);
        strikes.clear();
        let stops = find_strikes(state, rules, (place, cargo), self.segment, strikes);
        let stop =
            strikes.last().filter(|_| stops).and_then(|strike| state.last_position(strike.1));
        let body = &mut state.flights.bodies[place];
        (body.position, body.lifetime) = (stop.unwrap_or(self.segment[1]), self.lifetime);
        if stops {
            Some(FlightResult::Hit)
        } else {
            (self.lifetime == 0).then_some(FlightResult::Expired)
        }
    }
}

/// Whether the shot at `place` passes over `body` because that is dead or has gone. One with an area
/// still stops where its target is.
pub(super) fn passes_over(state: &View, rules: &Rules, place: usize, body: Entity) -> bool {
    let flight = &state.flights.bodies[place];
    let rule = rules.of(flight.projectile);
    let takes_dead = || {
        rule.shot.as_ref().is_some_and(|shot| rules.takes_dead(&shot.filter))
            || rule.effects.iter().any(|&effect| rules.is_for_dead(effect))
    };
    state.get(body).is_none_or(|unit| unit.is_dead() && !takes_dead())
        && !(body == flight.target && rule.bursts(rules))
}

/// Adds what a shot strikes on `segment`, in order, and returns whether the last of them stops it.
fn find_strikes(
    state: &View,
    rules: &Rules,
    (place, cargo): (usize, &Cargo),
    segment: [[f32; 3]; 2],
    strikes: &mut Vec<Strike>,
) -> bool {
    let (body, origin) = (&state.flights.bodies[place], &state.flights.origins[place]);
    let (rule, values) = (rules.of(body.projectile), state.captures.values(origin.captured));
    let (shot, [_, radius]) =
        (rule.shot.as_ref().expect("only a shot strikes"), rule.speed_and_radius(values));
    let first = strikes.len();
    let mut meet = |(entity, position): (Entity, [f32; 3])| {
        let is_struck = |_: &_| {
            entity != origin.source
                && !cargo.pierced.contains(&entity)
                && state.get(entity).is_none_or(|unit| unit.passes(&shot.filter, values))
                && !passes_over(state, rules, place, entity)
        };
        strikes.extend(
            sweep(segment, position, radius + state.body_of(entity))
                .filter(is_struck)
                .zip(Some(entity)),
        );
    };
    if segment.into_iter().all(all_finite) {
        state.positions.search_along(segment, with_margin(radius + rules.widest_body), &mut meet);
        if !rule.effects.is_empty() && !state.contains(body.target) {
            state.last_position(body.target).into_iter().for_each(|last| meet((body.target, last)));
        }
    }
    strikes[first..]
        .sort_unstable_by(|left, right| left.0.total_cmp(&right.0).then(left.1.cmp(&right.1)));
    let mut last = None;
    strikes.extract_if(first.., |strike| last.replace(strike.1) == Some(strike.1)).for_each(drop);
    let mut most = (shot.pierce_of(values) + 1).saturating_sub(cargo.pierced.len()).max(1);
    if let Some(gone) = strikes[first..]
        .iter()
        .position(|strike| strike.1 == body.target && !state.contains(strike.1))
    {
        most = most.min(gone + 1);
    }
    strikes.truncate(first + most);
    strikes.len() == first + most
}

fn plan_move(
    state: &View,
    rules: &Rules,
    (number, cargo): (usize, &Cargo),
    delta: u64,
    strikes: &mut Vec<Strike>,
) -> Option<Move> {
    let place = state.flights.find(cargo.id)?;
    let (body, origin) = (&state.flights.bodies[place], &state.flights.origins[place]);
    let (rule, from, flown) = (rules.of(body.projectile), body.position, delta.min(body.lifetime));
    let (first, age) = (strikes.len(), cargo.age + flown);
    let (ending, position) = match &rule.shot {
        Some(shot) => {
            let to =
                travel(cargo.start, cargo.velocity, shot.gravity.unwrap_or_default(), seconds(age));
            (
                find_strikes(state, rules, (place, cargo), [from, to], strikes)
                    .then_some(FlightResult::Hit),
                to,
            )
        }
        None if body.target == NOBODY => {
            (None, travel(cargo.start, cargo.velocity, [0.0; 3], seconds(age)))
        }
        None if rule.homes_by_samples() => {
            let [speed, radius] = rule.speed_and_radius(state.captures.values(origin.captured));
            let goal = state
                .positions
                .get(body.target)
                .or_else(|| last_goal(body, &state.departed, rules));
            let homed = goal.map(|goal| home(from, goal, speed * seconds(flown), radius));
            homed.map_or((Some(FlightResult::TargetLost), from), |(hit, end)| {
                (hit.then_some(FlightResult::Hit), end)
            })
        }
        None => return None,
    };
    Some(Move {
        cargo: number,
        place: place as u32,
        position,
        age,
        strikes: strikes.len() - first,
        ending,
    })
}

/// Moves every shot. Its lifetime is left to the pass that all projectiles share.
pub(super) fn move_shots(engine: &mut Engine, delta: u64, shots: &mut Shots) {
    let (WorldData { state, parallelism, .. }, rules) = (&mut *engine.parts, engine.rules);
    let (cargo, size) = (&state.flights.cargo, parallelism.piece(PIECE));
    shots.passages.clear();
    shots.strikes.clear();
    shots.pieces.resize_with(shots.pieces.len().max(cargo.len().div_ceil(size)), Piece::default);
    let pieces = &mut shots.pieces[..cargo.len().div_ceil(size)];
    let plan = |(number, Piece { moves, strikes }): (usize, &mut Piece)| {
        let _mode = FloatMode::standard();
        let own = (number * size..).zip(&cargo[number * size..]).take(size);
        moves.extend(own.filter_map(|cargo| plan_move(state, rules, cargo, delta, strikes)));
    };
    match parallelism.workers(cargo.len(), LEAST_PARALLEL).filter(|_| !cargo.is_empty()) {
        Some(workers) => workers.run(|| pieces.par_iter_mut().enumerate().for_each(plan)),
        None => pieces.iter_mut().enumerate().for_each(plan),
    }

    for Piece { moves, strikes } in pieces {
        let mut first = shots.strikes.len();
        shots.strikes.append(strikes);
        for Move { cargo, place, mut position, age, strikes: count, ending } in moves.drain(..) {
            if count > 0 {
                let body = &state.flights.bodies[place as usize];
                let (segment, lifetime) =
                    ([body.position, position], body.lifetime.saturating_sub(delta));
                shots.passages.push(Passage {
                    place,
                    cargo,
                    segment,
                    lifetime,
                    strikes: first..first + count,
                });
                first += count;
                position = ending
                    .and_then(|_| state.last_position(shots.strikes[first - 1].1))
                    .unwrap_or(position);
            }
            let body = &mut state.flights.bodies[place as usize];
            (body.position, state.flights.cargo[cargo].age) = (position, age);
            body.status = ending.map_or(body.status, Status::Finished);
        }
    }
}
