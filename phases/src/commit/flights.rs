//! Launching projectiles, and the host's reports about them.

use std::sync::Arc;

use maniple_archetypes::Large;
use maniple_core::formula::motion::{aim, length, offset, shifted, turn_in_fan, turned};
use maniple_core::formula::{all_finite, unsigned_zero};
use maniple_core::rules::{ChainRule, Held, ProjectileRule, Rules};
use maniple_core::time::from_sample;
use maniple_core::{
    Burst, Context, EffectId, Entity, EventData, EventKind, Fault, Flight, FlightId, FlightResult,
    Motion, ProjectileId,
};

use super::areas::{jumps_of, next_in_chain, search_for};
use super::hit::deal_hit;
use super::journal::{Errand, Write};
use super::transaction::Transaction;
use crate::plan::area::area_selector;
use crate::plan::effect::{Application, Delivery, Payload};
use crate::plan::launch::{LaunchPlan, plan_launch};
use crate::plan::piece::PlanRef;
use crate::plan::plans::{sample_program, with_words};
use crate::read::hit::Hit;
use crate::requests::damage::NO_VERSION;
use crate::requests::projectiles::ReportImpact;
use crate::state::captures::CapturedHit;
use crate::state::flights::{Body, Cargo, Course, Origin, Status};
use crate::state::rows::{NOBODY, require};
use crate::state::view::View;

/// The target `NOBODY` is the application's point. It returns the first flight.
#[inline]
pub(crate) fn launch(
    tx: &mut Transaction,
    projectile: ProjectileId,
    target: Entity,
    application: &Application,
    effect: Option<EffectId>,
) -> Result<FlightId, Fault> {
    match tx.rules.of(projectile).chain {
        None => launch_from(tx, projectile, (None, target), application, effect),
        Some(_) => launch_leg(tx, projectile, (None, target), (application, effect), Vec::new()),
    }
}

/// Launches a chain's flight to `target`, after those that it has `visited`.
#[inline(never)]
fn launch_leg(
    tx: &mut Transaction,
    projectile: ProjectileId,
    ends: (Option<[f32; 3]>, Entity),
    (application, effect): (&Application, Option<EffectId>),
    visited: Vec<Entity>,
) -> Result<FlightId, Fault> {
    let hop = tx.rules.area_params().map(|[.., hop]| (hop, visited.len() as f32));
    let context = Arc::new(Context::extended(application.context(), hop));
    let id = launch_from(
        tx,
        projectile,
        ends,
        &Application { context: Some(&context), ..*application },
        effect,
    )?;
    tx.state.flights.cargo.last_mut().expect("a chain has cargo").pierced = visited;
    Ok(id)
}

/// Sends a chain on from where `flight` has ended, if it has a jump left and finds someone.
#[inline(never)]
pub(crate) fn jump(
    tx: &mut Transaction,
    flight: &Flight,
    effect: Option<EffectId>,
) -> Result<(), Fault> {
    let (rule, mut cargo) = (
        tx.rules.of(flight.projectile),
        tx.state.flights.cargo_of(flight.id).expect("a chain has cargo").clone(),
    );
    let ChainRule { area, sampled, program } = rule.chain.as_ref().expect("it is a chain");
    let (mut visited, parties) =
        (std::mem::take(&mut cargo.pierced), (Some(flight.source), flight.target));
    let application = cargo_application(&cargo, flight, Delivery::FollowUp);
    visited.push(flight.target);
    let next = with_words((*sampled).into(), |words| {
        let (result, rolls) = sample_program(
            tx.state,
            program,
            (parties.0, Some(parties.1)),
            application.context(),
            words,
        );
        tx.spend_rolls(rolls);
        let values = result.and(Ok(bytemuck::cast_slice(words)))?;
        if visited.len() > jumps_of(area, values) {
            return Ok(None);
        }
        let mut here = Context::new();
        here.point = Some(flight.position);
        let region = area_selector(tx.state, area, (parties.0, NOBODY), Some(&here), values)?;
        Ok(next_in_chain(
            tx,
            &search_for(tx.rules, (area, &rule.effects), values, &application),
            region,
            &visited,
        ))
    })?;
    if let Some(next) = next {
        launch_leg(
            tx,
            flight.projectile,
            (Some(flight.position), next.entity),
            (&application, effect),
            visited,
        )?;
    }
    Ok(())
}

/// It starts at `start`, if that is given.
fn launch_from(
    tx: &mut Transaction,
    projectile: ProjectileId,
    (start, target): (Option<[f32; 3]>, Entity),
    application: &Application,
    effect: Option<EffectId>,
) -> Result<FlightId, Fault> {
    let rule = tx.rules.of(projectile);
    let payload = Payload::new(tx.rules, rule.captured, &rule.damage);
    with_words(payload.words(), |words| {
        let (plan, rolls) =
            plan_launch(tx.state, rule, &payload, (start, target), application, words);
        tx.spend_rolls(rolls);
        let (plan, (values, hit)) = (plan?, payload.unpack(words, application));
        let add = |tx: &mut Transaction, plan: &LaunchPlan| {
            let state = &mut *tx.state;
            require(
                state.flights.count() < tx.rules.limits.projectiles as usize,
                Fault::ProjectileCapacity,
            )?;
            let (id, index) =
                (FlightId::issue(&mut state.counters.flights), state.flights.bodies.len());
            let LaunchPlan { source, position, mut lifetime, .. } = *plan;
            if rule.has_cargo() || target == NOBODY {
                let is_at_point = target == NOBODY;
                state.flights.cargo.push(load_cargo(
                    tx.rules,
                    (id, rule),
                    (plan, is_at_point),
                    values,
                    application,
                    &mut lifetime,
                ));
            }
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
            tx.journal.writes.push(Write::Launched);
            tx.emit(EventKind::ProjectileLaunched, |state| {
                EventData::ProjectileLaunched(
                    state.flights.describe(state.definitions.rules(), index),
                )
            });
            Ok(id)
        };
        let Some(fan) = rule.shot.as_ref().and_then(|shot| shot.fan.as_ref()) else {
            return add(tx, &plan);
        };
        let ((count, angle), mut first) = (fan.shape(values), None);
        for place in 0..count {
            let goal = match turn_in_fan(place, count, angle) {
                0.0 => plan.goal,
                turn => {
                    shifted(plan.position, turned(offset(plan.position, plan.goal), fan.up, turn))
                }
            };
            require(all_finite(goal), Fault::NonFinite)?;
            first.get_or_insert(add(tx, &LaunchPlan { goal, ..plan })?);
        }
        Ok(first.expect("a fan has a shot"))
    })
}

/// It cuts the `lifetime` of a flight that ends where it is aimed.
#[inline]
fn load_cargo(
    rules: &Rules,
    (id, rule): (FlightId, &ProjectileRule),
    (&LaunchPlan { position, goal, .. }, is_at_point): (&LaunchPlan, bool),
    values: &[f32],
    &Application { crit_roll, ability, context, .. }: &Application,
    lifetime: &mut u64,
) -> Cargo {
    let ([speed, _], shot) = (rule.speed_and_radius(values), rule.shot.as_ref());
    let burst = match rule.motion {
        Motion::Host => None,
        _ if !is_at_point => shot.and_then(|shot| shot.burst),
        Motion::Homing => Some(Burst::Arrival),
        _ => shot.and_then(|shot| shot.burst).or(rule
            .effects
            .iter()
            .any(|&effect| rules.lands(effect))
            .then_some(Burst::Arrival)),
    };
    let lands = burst.is_some_and(|burst| burst != Burst::Never);
    let course = (lands || is_at_point).then(|| {
        let distance = length(offset(position, goal));
        let seconds = if distance == 0.0 { 0.0 } else { distance / speed };
        let time = (burst == Some(Burst::Arrival) && seconds.is_finite())
            .then(|| from_sample(seconds, 1))
            .filter(|time| time <= lifetime);
        *lifetime = time.unwrap_or(*lifetime);
        Course { goal, lands, arrives: time.is_some() }
    });
    let flies_straight = shot.is_some() || is_at_point && rule.motion == Motion::Homing;
    let velocity = if flies_straight {
        aim(position, goal, speed, shot.and_then(|shot| shot.gravity))
    } else {
        [0.0; 3]
    };
    Cargo {
        id,
        start: position,
        velocity,
        age: 0,
        pierced: Vec::new(),
        crit_roll,
        ability,
        context: context.cloned(),
        course,
    }
}

#[inline]
fn cargo_application<'a>(
    &Cargo { crit_roll, ability, ref context, .. }: &'a Cargo,
    flight: &Flight,
    delivery: Delivery,
) -> Application<'a> {
    Application {
        source: Some(flight.source),
        crit_roll,
        context: context.as_ref(),
        ability,
        delivery,
    }
}

/// Asks for those of a flight's effects that land on the ground, where it is.
pub(crate) fn land(tx: &mut Transaction, flight: &Flight) {
    let Some(cargo) = tx.state.flights.cargo_of(flight.id).filter(|_| all_finite(flight.position))
    else {
        return;
    };
    let (mut cargo, rules) = (cargo.clone(), tx.rules);
    let context = Arc::make_mut(cargo.context.get_or_insert_default());
    (context.point, context.direction) = (Some(flight.position), None);
    for &effect in rules.of(flight.projectile).effects.iter().filter(|&&effect| rules.lands(effect))
    {
        tx.ask_for(
            effect,
            NOBODY,
            &cargo_application(&cargo, flight, Delivery::FollowUp),
            Errand::Deliver(Delivery::FollowUp),
        );
    }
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
    let is_on_ground = report.target == NOBODY && report.impact.is_some();
    require(is_on_ground || state.contains(report.target), Fault::StaleTarget)?;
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
    (body.target, body.status) = match is_on_ground {
        true => (body.target, Status::Finished(FlightResult::Landed)),
        false => (report.target, Status::Finished(FlightResult::Hit)),
    };
    Ok(())
}

pub(crate) fn cancel_flight(state: &mut View, flight: FlightId) -> Result<(), Fault> {
    let index = state.flights.find(flight).ok_or(Fault::NotFound)?;
    state.flights.bodies[index].status = Status::Finished(FlightResult::Cancelled);
    Ok(())
}
