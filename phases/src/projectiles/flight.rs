//! The Projectile Impacts phase: every projectile moves in a parallel pass that writes only its own
//! body, and then the finished flights commit in order of target and id.

use maniple_archetypes::Group;

use maniple_core::{
    Cause, EffectId, Entity, EventData, EventKind, Flight, FlightResult, ImpactFailed,
    ProjectileFinished,
};

use super::homing::fly;
use super::shots::Shots;
use crate::View;
use crate::ahead::{Ahead, each_ahead};
use crate::damage::Strike;
use crate::effects::Application;
use crate::engine::{Engine, Parts};
use crate::parallelism::for_pieces;
use crate::state::captures::{CapturedHit, NO_VERSION};
use crate::state::flights::{Origin, Status};

const PIECE: usize = 4096;
const LEAST_PARALLEL: usize = 16_384;

/// A flight's target, its place, and whether it has finished or only pierced. Places are in order of
/// id, so this is the order of commits.
type Key = (u64, u32, bool);

type Load = ([f32; 3], CapturedHit);

#[derive(Default)]
pub(crate) struct Finished {
    by_piece: Vec<Vec<Key>>,
    all: Vec<Key>,
    shots: Shots,
}

impl View {
    #[inline(always)]
    fn prefetch_impact(&self, (target, place, _): Key, ahead: Ahead) {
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
        let mut finished = std::mem::take(&mut self.parts.scratch.finished_flights);
        self.move_shots(delta, &mut finished.shots);
        let Parts { state: View { flights, positions, .. }, parallelism, .. } = &mut *self.parts;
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
                fly(bodies, positions, rules, delta, |place, body| {
                    keys[0].push((body.target.to_bits(), (first + place) as u32, true))
                });
            },
        );

        finished.all.clear();
        finished.by_piece.iter_mut().for_each(|keys| finished.all.append(keys));
        for strikes in finished.shots.strikes.chunk_by(|left, right| left.0 == right.0) {
            let (place, body) = (strikes[0].0, &flights.bodies[strikes[0].0 as usize]);
            finished.all.extend((body.status == Status::Flying).then_some((
                body.target.to_bits(),
                place,
                false,
            )));
        }
        finished.all.sort_unstable();
        for (number, &(_, place, finishes)) in finished.all.iter().enumerate() {
            let later = |distance| finished.all.get(number + distance);
            each_ahead(
                number,
                later,
                #[inline(always)]
                |&key, ahead| self.parts.state.prefetch_impact(key, ahead),
            );
            self.commit_flight(place as usize, finished.shots.strikes_of(place), finishes);
        }
        self.parts.state.flights.compact();
        self.parts.scratch.finished_flights = finished;
        count
    }

    /// Commits a shot's strikes and, if it `finishes`, the end of any flight.
    #[inline(always)]
    fn commit_flight(&mut self, place: usize, mut strikes: &[(u32, Entity)], finishes: bool) {
        let mut flight = self.parts.state.flights.describe(place);
        let ending = match self.parts.state.flights.bodies[place].status {
            Status::Finished(result) if finishes => Some(result),
            _ => None,
        };
        let stop = if ending == Some(FlightResult::Hit) { strikes.split_off_last() } else { None };
        let aimed_at = stop.map_or(flight.target, |&(_, body)| body);
        for &(_, body) in strikes {
            if self.parts.state.contains(body) {
                flight.target = body;
                let load = self.load_of(place);
                self.publish(EventKind::ProjectilePierced, || {
                    EventData::ProjectilePierced(flight.clone())
                });
                self.strike_with(&flight, place, load);
            }
        }
        let Some(mut result) = ending else { return };
        flight.target = aimed_at;
        let (load, state) = (self.load_of(place), &mut self.parts.state);
        state.flights.bodies[place].status = Status::Gone;
        state.flights.gone += 1;
        state.captures.release(state.flights.origins[place].captured);
        if result == FlightResult::Hit && !state.contains(flight.target) {
            result = FlightResult::TargetLost;
        }
        self.publish(EventKind::ProjectileFinished, || {
            EventData::ProjectileFinished(ProjectileFinished::internal_new(flight.clone(), result))
        });
        if result == FlightResult::Hit {
            self.strike_with(&flight, place, load);
        }
    }

    /// The numbers of a flight's hit, and what it captured for it.
    #[inline(always)]
    fn load_of(&self, place: usize) -> Option<Load> {
        let View { flights, captures, .. } = &self.parts.state;
        let Origin { captured, source, .. } = flights.origins[place];
        let authored = self.rules.of(flights.bodies[place].projectile()).damage.as_ref()?;
        Some((authored.numbers(captures.values(captured)), captures.hit(captured, Some(source))?))
    }

    #[inline(always)]
    fn strike_with(&mut self, flight: &Flight, place: usize, load: Option<Load>) {
        let (rules, effect) = (self.rules, self.parts.state.flights.origins[place].effect);
        let rule = rules.of(flight.projectile);
        let result = self.transact(|transaction| {
            if let Some((authored, (numbers, captured))) = rule.damage.as_ref().zip(load.as_ref()) {
                let mut cause = Cause::default();
                cause.flight = Some(flight.id);
                cause.effect = (effect != NO_VERSION).then(|| EffectId::from_bits(effect.into()));
                transaction.strike_captured(&Strike::captured(
                    rules,
                    (authored, *numbers),
                    captured,
                    flight.target,
                    cause,
                ))?;
            }
            if !rule.effects.is_empty()
                && let Some(cargo) = transaction.state.flights.cargo_of(flight.id)
            {
                let (crit_roll, ability, context) =
                    (cargo.crit_roll, cargo.ability, cargo.context.clone());
                let application = Application {
                    source: Some(flight.source),
                    crit_roll,
                    context: context.as_ref(),
                    ability,
                };
                transaction.ask_for(&rule.effects, flight.target, &application);
            }
            Ok(())
        });
        if let Err(fault) = result {
            self.publish(EventKind::ImpactFailed, || {
                EventData::ImpactFailed(ImpactFailed::internal_new(flight.clone(), fault))
            });
        }
    }
}
