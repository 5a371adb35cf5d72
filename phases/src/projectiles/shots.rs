//! Straight and ballistic projectiles: a read-only pass finds what each one's segment strikes.

use maniple_core::Entity;
use maniple_core::FlightResult;
use maniple_core::formula::motion::{advance, seconds, sweep};
use maniple_core::formula::{all_finite, max, min};
use maniple_core::rules::Rules;
use rayon::prelude::*;

use crate::View;
use crate::engine::{Engine, Parts};
use crate::state::flights::{Cargo, Status};
use crate::view::with_margin;

const PIECE: usize = 256;
const LEAST_PARALLEL: usize = 1024;

struct Move {
    cargo: usize,
    place: u32,
    position: [f32; 3],
    velocity: [f32; 3],
    /// How many bodies it strikes, and whether the last one stops it.
    strikes: (usize, bool),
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
    let (shot, from) = (rule.shot.as_ref()?, body.position);
    let (to, velocity) = advance(
        from,
        cargo.velocity,
        shot.gravity.unwrap_or_default(),
        seconds(delta.min(body.lifetime)),
    );
    let first = strikes.len();
    if all_finite(from) && all_finite(to) {
        let (reach, values) = (with_margin(rule.radius), state.captures.values(origin.captured));
        let low = std::array::from_fn(|axis| (min(from[axis], to[axis]) - reach).next_down());
        let high = std::array::from_fn(|axis| (max(from[axis], to[axis]) + reach).next_up());
        state.positions.search([low, high], |(entity, position)| {
            let is_new = || entity != origin.source && !cargo.pierced.contains(&entity);
            let along = sweep([from, to], position, rule.radius);
            strikes.extend(
                along
                    .filter(|_| is_new() && state.passes(&shot.filter, values, entity))
                    .zip(Some(entity)),
            );
        });
    }
    strikes[first..]
        .sort_unstable_by(|left, right| left.0.total_cmp(&right.0).then(left.1.cmp(&right.1)));
    let most = (shot.pierce as usize + 1).saturating_sub(cargo.pierced.len()).max(1);
    strikes.truncate(first + most);
    let count = strikes.len() - first;
    Some(Move {
        cargo: number,
        place: place as u32,
        position: to,
        velocity,
        strikes: (count, count == most),
    })
}

impl Engine<'_> {
    /// Moves every shot. Its lifetime is left to the pass that all projectiles share.
    pub(super) fn move_shots(&mut self, delta: u64, shots: &mut Shots) {
        let (Parts { state, parallelism, .. }, rules) = (&mut *self.parts, self.rules);
        let (cargo, size) = (&state.flights.cargo, parallelism.piece(PIECE));
        shots.strikes.clear();
        shots
            .pieces
            .resize_with(shots.pieces.len().max(cargo.len().div_ceil(size)), Piece::default);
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
            for Move { cargo, place, position, velocity, strikes: (count, stops) } in
                moves.drain(..)
            {
                let (body, cargo) =
                    (&mut state.flights.bodies[place as usize], &mut state.flights.cargo[cargo]);
                (body.position, cargo.velocity) = (position, velocity);
                for entity in struck.by_ref().take(count) {
                    shots.strikes.push((place, entity));
                    if stops {
                        body.position = state.positions.get(entity).unwrap_or(position);
                        body.status = Status::Finished(FlightResult::Hit);
                    } else {
                        cargo.pierced.push(entity);
                    }
                }
            }
        }
    }
}
