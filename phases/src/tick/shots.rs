//! Straight and ballistic projectiles: a read-only pass finds what each one's segment strikes. It
//! also moves the homing ones that have a speed or radius of their own.

use maniple_core::formula::all_finite;
use maniple_core::formula::motion::{home, seconds, sweep, travel};
use maniple_core::rules::Rules;
use maniple_core::{Entity, FlightResult};
use rayon::prelude::*;

use crate::read::selector::with_margin;
use crate::run::engine::{Engine, WorldData};
use crate::state::flights::{Cargo, Status};
use crate::state::view::View;

const PIECE: usize = 256;
const LEAST_PARALLEL: usize = 1024;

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
    /// How far along its segment each strike is, in the order of `moves`.
    strikes: Vec<(f64, Entity)>,
}

#[derive(Default)]
pub(super) struct Shots {
    pieces: Vec<Piece>,
    /// The place of the flight and the body, for each strike of this tick, in order.
    pub strikes: Vec<(u32, Entity)>,
}

impl Shots {
    pub fn strikes_of(&self, place: u32) -> &[(u32, Entity)] {
        let later = &self.strikes[self.strikes.partition_point(|strike| strike.0 < place)..];
        &later[..later.partition_point(|strike| strike.0 == place)]
    }
}

fn plan_move(
    state: &View,
    rules: &Rules,
    (number, cargo): (usize, &Cargo),
    delta: u64,
    strikes: &mut Vec<(f64, Entity)>,
) -> Option<Move> {
    let place = state.flights.find(cargo.id)?;
    let (body, origin) = (&state.flights.bodies[place], &state.flights.origins[place]);
    let rule = rules.of(body.projectile());
    if rule.shot.is_none() && !rule.homes_by_samples() {
        return None;
    }
    let (from, values) = (body.position, state.captures.values(origin.captured));
    let ([speed, radius], flown) = (rule.speed_and_radius(values), delta.min(body.lifetime));
    let (place, age) = (place as u32, cargo.age + flown);
    let Some(shot) = &rule.shot else {
        let homed = state
            .positions
            .get(body.target)
            .map(|goal| home(from, goal, speed * seconds(flown), radius));
        let (ending, position) = homed
            .map_or((Some(FlightResult::TargetLost), from), |(hit, end)| {
                (hit.then_some(FlightResult::Hit), end)
            });
        return Some(Move { cargo: number, place, position, age, strikes: 0, ending });
    };
    let to = travel(cargo.start, cargo.velocity, shot.gravity.unwrap_or_default(), seconds(age));
    let first = strikes.len();
    if all_finite(from) && all_finite(to) {
        state.positions.search_along([from, to], with_margin(radius), |(entity, position)| {
            let is_new = || entity != origin.source && !cargo.pierced.contains(&entity);
            let along = sweep([from, to], position, radius);
            strikes.extend(
                along
                    .filter(|_| {
                        is_new()
                            && state
                                .get(entity)
                                .is_some_and(|unit| unit.passes(&shot.filter, values))
                    })
                    .zip(Some(entity)),
            );
        });
    }
    strikes[first..]
        .sort_unstable_by(|left, right| left.0.total_cmp(&right.0).then(left.1.cmp(&right.1)));
    let mut last = None;
    strikes.extract_if(first.., |strike| last.replace(strike.1) == Some(strike.1)).for_each(drop);
    let most = (shot.pierce_of(values) + 1).saturating_sub(cargo.pierced.len()).max(1);
    strikes.truncate(first + most);
    let count = strikes.len() - first;
    let ending = (count == most).then_some(FlightResult::Hit);
    Some(Move { cargo: number, place, position: to, age, strikes: count, ending })
}

/// Moves every shot. Its lifetime is left to the pass that all projectiles share.
pub(super) fn move_shots(engine: &mut Engine, delta: u64, shots: &mut Shots) {
    let (WorldData { state, parallelism, .. }, rules) = (&mut *engine.parts, engine.rules);
    let (cargo, size) = (&state.flights.cargo, parallelism.piece(PIECE));
    shots.strikes.clear();
    shots.pieces.resize_with(shots.pieces.len().max(cargo.len().div_ceil(size)), Piece::default);
    let pieces = &mut shots.pieces[..cargo.len().div_ceil(size)];
    let plan = |(number, Piece { moves, strikes }): (usize, &mut Piece)| {
        let own = (number * size..).zip(&cargo[number * size..]).take(size);
        moves.extend(own.filter_map(|cargo| plan_move(state, rules, cargo, delta, strikes)));
    };
    match !cargo.is_empty() && parallelism.spreads(cargo.len(), LEAST_PARALLEL) {
        true => pieces.par_iter_mut().enumerate().for_each(plan),
        false => pieces.iter_mut().enumerate().for_each(plan),
    }

    for Piece { moves, strikes } in pieces {
        let mut struck = strikes.drain(..).map(|(_, entity)| entity);
        for Move { cargo, place, position, age, strikes: count, ending } in moves.drain(..) {
            let (body, cargo) =
                (&mut state.flights.bodies[place as usize], &mut state.flights.cargo[cargo]);
            (body.position, cargo.age) = (position, age);
            body.status = ending.map_or(body.status, Status::Finished);
            for entity in struck.by_ref().take(count) {
                shots.strikes.push((place, entity));
                if ending.is_some() {
                    body.position = state.positions.get(entity).unwrap_or(position);
                } else {
                    cargo.pierced.push(entity);
                }
            }
        }
    }
}
