//! Launching projectiles, and the host's reports about them.

use std::sync::Arc;

use maniple_archetypes::Large;
use maniple_core::formula::motion::aim;
use maniple_core::formula::{all_finite, unsigned_zero};
use maniple_core::rules::Held;
use maniple_core::{
    EffectId, Entity, EventData, EventKind, Fault, Flight, FlightId, FlightResult, ProjectileId,
};

use super::hit::deal_hit;
use super::journal::Write;
use super::transaction::Transaction;
use crate::plan::effect::{Application, Delivery, Payload};
use crate::plan::launch::{LaunchPlan, plan_launch};
use crate::plan::piece::PlanRef;
use crate::plan::plans::with_words;
use crate::read::hit::Hit;
use crate::requests::damage::NO_VERSION;
use crate::requests::projectiles::ReportImpact;
use crate::state::captures::CapturedHit;
use crate::state::flights::{Body, Cargo, Origin, Status};
use crate::state::rows::require;
use crate::state::view::View;

pub(crate) fn launch(
    tx: &mut Transaction,
    projectile: ProjectileId,
    target: Entity,
    application: &Application,
    effect: Option<EffectId>,
) -> Result<FlightId, Fault> {
    let rule = tx.rules.of(projectile);
    let payload = Payload::new(tx.rules, rule.captured, &rule.damage);
    with_words(payload.words(), |words| {
        let (plan, rolls) = plan_launch(tx.state, rule, &payload, target, application, words);
        tx.spend_rolls(rolls);
        let (LaunchPlan { source, position, goal, lifetime }, state) = (plan?, &mut *tx.state);
        require(
            state.flights.count() < tx.rules.limits.projectiles as usize,
            Fault::ProjectileCapacity,
        )?;
        let (values, hit) = payload.unpack(words, application);
        let (id, index) =
            (FlightId::issue(&mut state.counters.flights), state.flights.bodies.len());
        let (projectile, effect) =
            (projectile.held(), effect.map_or(NO_VERSION, EffectId::to_bits));
        state.flights.bodies.add(Body {
            position,
            target,
            lifetime,
            projectile,
            status: Status::Flying,
        });
        state.flights.origins.add(Origin {
            id,
            source,
            captured: state.captures.store(values, hit, None),
            effect,
        });
        if rule.has_cargo() {
            let [speed, _] = rule.speed_and_radius(values);
            let velocity = rule
                .shot
                .as_ref()
                .map_or([0.0; 3], |shot| aim(position, goal, speed, shot.gravity));
            let Application { crit_roll, ability, context, .. } = *application;
            state.flights.cargo.push(Cargo {
                id,
                start: position,
                velocity,
                age: 0,
                pierced: Vec::new(),
                crit_roll,
                ability,
                context: context.cloned(),
            });
        }
        tx.journal.writes.push(Write::Launched);
        tx.emit(EventKind::ProjectileLaunched, |state| {
            EventData::ProjectileLaunched(state.flights.describe(state.definitions.rules(), index))
        });
        Ok(id)
    })
}

/// Deals a flight's hit, if it has one, and asks for its effects.
#[inline]
pub(crate) fn strike(
    tx: &mut Transaction,
    flight: &Flight,
    hit: Option<&Hit>,
    ahead: PlanRef,
) -> Result<(), Fault> {
    hit.map(|hit| deal_hit(tx, hit, ahead, None)).transpose()?;
    deliver_cargo(tx, flight, Delivery::Strike);
    Ok(())
}

/// Asks for a flight's effects.
#[inline]
pub(crate) fn deliver_cargo(tx: &mut Transaction, flight: &Flight, delivery: Delivery) {
    let effects = &tx.rules.of(flight.projectile).effects;
    if !effects.is_empty() {
        let cargo =
            tx.state.flights.cargo_of(flight.id).expect("a projectile with effects has cargo");
        let (crit_roll, ability, context) = (cargo.crit_roll, cargo.ability, cargo.context.clone());
        let application = Application {
            source: Some(flight.source),
            crit_roll,
            context: context.as_ref(),
            ability,
            delivery,
        };
        tx.ask_for_all(effects, flight.target, &application, delivery);
    }
}

pub(crate) fn report_impact(state: &mut View, report: &ReportImpact) -> Result<(), Fault> {
    let index = state.flights.find(report.flight).ok_or(Fault::NotFound)?;
    state.target_row(report.target)?;
    let (body, origin) = (&mut state.flights.bodies[index], &mut state.flights.origins[index]);
    if let Some(impact) = &report.impact {
        require(all_finite(impact.point) && all_finite(impact.normal), Fault::NonFinite)?;
        body.position = impact.point.map(unsigned_zero);
        if let Some(mut hit) = state.captures.hit(origin.captured, None).map(CapturedHit::from) {
            let values = state.captures.values(origin.captured).to_vec();
            state.captures.release(origin.captured);
            Arc::make_mut(hit.context.get_or_insert_default()).impact = Some(impact.clone());
            origin.captured = state.captures.store(&values, Some(hit.as_ref()), None);
        }
    }
    (body.target, body.status) = (report.target, Status::Finished(FlightResult::Hit));
    Ok(())
}

pub(crate) fn cancel_flight(state: &mut View, flight: FlightId) -> Result<(), Fault> {
    let index = state.flights.find(flight).ok_or(Fault::NotFound)?;
    state.flights.bodies[index].status = Status::Finished(FlightResult::Cancelled);
    Ok(())
}
