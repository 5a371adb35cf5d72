//! The Projectile Impacts phase: every projectile moves in a parallel pass that writes only its own
//! body, and then the finished flights commit in order of target and id.

use maniple_archetypes::{Group, Positions};
use maniple_core::formula::motion::{home, seconds};
use maniple_core::rules::Rules;
use maniple_core::{
    Cause, EffectId, EventData, EventKind, FlightResult, ImpactFailed, Motion, ProjectileFinished,
};

use crate::View;
use crate::damage::Strike;
use crate::engine::{Engine, Parts};
use crate::parallelism::for_pieces;
use crate::request::{Ahead, each_ahead};
use crate::state::captures::NO_VERSION;
use crate::state::flights::{Body, Status};

const PIECE: usize = 4096;
const LEAST_PARALLEL: usize = 16_384;
const TARGETS_AHEAD: usize = 32;

/// A finished flight's target and place. Places are in order of id, so this is the order of commits.
type Key = (u64, u32);

#[derive(Default)]
pub(crate) struct Finished {
    by_piece: Vec<Vec<Key>>,
    all: Vec<Key>,
}

#[inline(always)]
fn fly(
    body: &mut Body,
    positions: &Positions,
    rules: &Rules,
    (delta, delta_seconds): (u64, f32),
) -> Status {
    let rule = rules.of(body.projectile());
    let time = if body.lifetime >= delta { delta_seconds } else { seconds(body.lifetime) };
    body.lifetime = body.lifetime.saturating_sub(delta);
    if rule.motion == Motion::Homing {
        let Some(goal) = positions.get(body.target) else {
            return Status::Finished(FlightResult::TargetLost);
        };
        match home(body.position, goal, rule.speed * time, rule.radius) {
            Some(position) => body.position = position,
            None => {
                body.position = goal;
                return Status::Finished(FlightResult::Hit);
            }
        }
    }
    if body.lifetime == 0 { Status::Finished(FlightResult::Expired) } else { Status::Flying }
}

fn fly_all(
    first: usize,
    bodies: &mut [Body],
    positions: &Positions,
    rules: &Rules,
    delta: u64,
    finished: &mut Vec<Key>,
) {
    let delta = (delta, seconds(delta));
    bodies.iter().take(TARGETS_AHEAD).for_each(|body| positions.prefetch(body.target.index()));
    for place in 0..bodies.len() {
        if let Some(later) = bodies.get(place + TARGETS_AHEAD) {
            positions.prefetch(later.target.index());
        }
        let body = &mut bodies[place];
        if body.status == Status::Flying {
            body.status = fly(body, positions, rules, delta);
        }
        if let Status::Finished(_) = body.status {
            finished.push((body.target.to_bits(), (first + place) as u32));
        }
    }
}

impl View {
    #[inline(always)]
    fn prefetch_impact(&self, (target, place): Key, ahead: Ahead) {
        let (index, place) = ((target >> 32) as u32, place as usize);
        match ahead {
            Ahead::Far => {
                self.storage.prefetch_slot(index);
                maniple_archetypes::prefetch(&self.flights.bodies, place);
                maniple_archetypes::prefetch(&self.flights.origins, place);
            }
            Ahead::Midway => {
                self.storage.prefetch_group(index, Group::Target);
                self.captures.prefetch(self.flights.origins[place].captured);
            }
            _ => {}
        }
    }
}

impl Engine<'_> {
    #[inline]
    pub(crate) fn has_flights(&self) -> bool {
        self.parts.state.flights.count() > 0
    }

    pub(crate) fn advance_projectiles(&mut self, delta: u64) -> usize {
        let Parts { state: View { flights, positions, .. }, scratch, parallelism, .. } =
            &mut *self.parts;
        let mut finished = std::mem::take(&mut scratch.finished_flights);
        let (count, piece, rules) = (flights.count(), parallelism.piece(PIECE), self.rules);
        let pieces = flights.bodies.len().div_ceil(piece);
        finished.by_piece.resize_with(finished.by_piece.len().max(pieces), Vec::new);
        let spread = parallelism.spreads(count, LEAST_PARALLEL);
        for_pieces(
            spread,
            (&mut flights.bodies, piece),
            (&mut finished.by_piece[..pieces], 1),
            |first, bodies, keys| {
                // Room for all, so that a burst of impacts does not allocate.
                keys[0].reserve(bodies.len());
                fly_all(first, bodies, positions, rules, delta, &mut keys[0]);
            },
        );

        finished.all.clear();
        finished.by_piece.iter_mut().for_each(|keys| finished.all.append(keys));
        finished.all.sort_unstable();
        for (number, &(_, place)) in finished.all.iter().enumerate() {
            let later = |ahead| finished.all.get(number + ahead as usize);
            each_ahead(later, |&key, ahead| self.parts.state.prefetch_impact(key, ahead));
            self.finish_flight(place as usize);
        }
        self.parts.state.flights.compact();
        self.parts.scratch.finished_flights = finished;
        count
    }

    fn finish_flight(&mut self, place: usize) {
        let state = &mut self.parts.state;
        let (flight, origin) = (state.flights.describe(place), state.flights.origins[place]);
        let Status::Finished(mut result) =
            std::mem::replace(&mut state.flights.bodies[place].status, Status::Gone)
        else {
            return;
        };
        state.flights.gone += 1;
        if result == FlightResult::Hit && !state.contains(flight.target) {
            result = FlightResult::TargetLost;
        }
        let captured = state.captures.hit(origin.captured, Some(origin.source));
        state.captures.release(origin.captured);
        self.publish(EventKind::ProjectileFinished, || {
            EventData::ProjectileFinished(ProjectileFinished::internal_new(flight.clone(), result))
        });

        let authored = self
            .rules
            .of(flight.projectile)
            .damage
            .as_ref()
            .filter(|_| result == FlightResult::Hit);
        let Some((authored, captured)) = authored.zip(captured) else { return };
        let mut cause = Cause::default();
        cause.flight = Some(flight.id);
        cause.effect =
            (origin.effect != NO_VERSION).then(|| EffectId::from_bits(origin.effect.into()));
        let strike = Strike::captured(
            self.rules,
            (authored, authored.amount.base),
            &captured,
            flight.target,
            cause,
        );
        if let Err(fault) =
            self.transact(|transaction| transaction.strike(&strike, false).map(drop))
        {
            self.publish(EventKind::ImpactFailed, || {
                EventData::ImpactFailed(ImpactFailed::internal_new(flight, fault))
            });
        }
    }
}
