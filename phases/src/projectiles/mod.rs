//! Projectiles: launches, the host's reports, flight and impacts.

mod flight;
mod homing;
mod shots;

use std::sync::Arc;

use maniple_archetypes::{Group, Large};
use maniple_core::formula::motion::aim;
use maniple_core::formula::{all_finite, unsigned_zero};
use maniple_core::rules::{ProjectileRule, Rules};
use maniple_core::{
    Context, EffectId, Entity, EventData, EventKind, Fault, Flight, FlightId, FlightResult, Impact,
    Motion, ProjectileId,
};

pub(crate) use flight::Finished;

use crate::ahead::Ahead;
use crate::effects::Application;
use crate::engine::Engine;
use crate::magnitudes::Scope;
use crate::request::Execute;
use crate::state::captures::NO_VERSION;
use crate::state::flights::{Body, Cargo, Origin, Status};
use crate::transaction::{Transaction, Write, require};
use crate::{Request, View};

/// Launches a projectile from the source's position, and captures the source for its damage.
///
/// Faults: `definition_changed`, `stale_target`, `stale_source`, `non_finite`, `out_of_range` (the
/// roll), `missing_position`, those of its magnitudes and the capture, `out_of_range` (a ballistic
/// one's speed is not above 0), `projectile_capacity`.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub(crate) projectile: ProjectileId,
    pub(crate) source: Entity,
    pub(crate) target: Entity,
    pub(crate) crit_roll: f32,
    pub(crate) context: Option<Arc<Context>>,
}

impl Launch {
    /// Launches `projectile` from `source` at `target`.
    #[inline]
    pub fn new(projectile: ProjectileId, source: Entity, target: Entity) -> Self {
        Self { projectile, source, target, crit_roll: 1.0, context: None }
    }
}

roll_and_context!(Launch, crit_roll);

impl Request for Launch {
    type Output = FlightId;
}

impl Execute<FlightId> for Launch {
    fn execute(&self, engine: &mut Engine) -> Result<FlightId, Fault> {
        engine.rules.current(self.projectile)?;
        let state = &engine.parts.state;
        // These four loads are independent, but the checks would wait for each in turn.
        self.prefetch(state, engine.rules, Ahead::Far);
        let application = Application {
            source: Some(self.source),
            crit_roll: self.crit_roll,
            context: self.context.as_ref(),
            ability: None,
        };
        state.target_row(self.target)?;
        application.check(state)?;
        engine.transact(|transaction| {
            transaction.launch(self.projectile, self.target, &application, None)
        })
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [Some(self.source), Some(self.target)]
    }

    #[inline(always)]
    fn prefetch(&self, state: &View, _: &Rules, ahead: Ahead) {
        match ahead {
            Ahead::Far => {
                for party in [self.source, self.target] {
                    state.positions.prefetch(party.index());
                    state.storage.prefetch_slot(party.index());
                }
            }
            Ahead::Midway => state.storage.prefetch_group(self.source.index(), Group::Source),
            Ahead::Near => {}
        }
    }
}

impl Transaction<'_> {
    /// The caller has checked the target and the application.
    pub fn launch(
        &mut self,
        projectile: ProjectileId,
        target: Entity,
        application: &Application,
        effect: Option<EffectId>,
    ) -> Result<FlightId, Fault> {
        let (positions, rule) = (&self.state.positions, self.rules.of(projectile));
        let source = application.source.ok_or(Fault::SourceRequired)?;
        let (position, goal) =
            positions.get(source).zip(positions.get(target)).ok_or(Fault::MissingPosition)?;
        // An effect that launches it may have the journal's space for magnitudes.
        let mut values = std::mem::take(&mut self.journal.launch_magnitudes);
        values.clear();
        let (scope, mut hit) = (application.scope(Some(target)), None);
        if let Some(authored) = &rule.damage {
            let crit_roll = self.sample_hit(authored, application, &scope, &mut values)?;
            hit = Some(self.capture_hit(authored, application, crit_roll)?);
        }
        let mut lifetime = rule.lifetime.least;
        if values.len() < usize::from(rule.captured) || rule.lifetime.sampled.is_some() {
            lifetime = self.sample_flight(rule, &scope, &mut values)?;
        }
        let state = &mut *self.state;
        require(
            state.flights.count() < self.rules.limits.projectiles as usize,
            Fault::ProjectileCapacity,
        )?;
        let (id, place) =
            (FlightId::issue(&mut state.counters.flights), state.flights.bodies.len());
        let (projectile, effect) = (
            projectile.to_bits() as u16,
            effect.map_or(NO_VERSION, |effect| effect.to_bits() as u16),
        );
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
            captured: state.captures.store(&values, hit.as_ref()),
            effect,
        });
        if rule.has_cargo() {
            let [speed, _] = rule.speed_and_radius(&values);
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
        self.journal.launch_magnitudes = values;
        self.journal.writes.push(Write::Launched);
        self.emit(EventKind::ProjectileLaunched, |state| {
            EventData::ProjectileLaunched(state.flights.describe(place))
        });
        Ok(id)
    }

    /// Samples how a projectile flies into `values`, and returns its lifetime.
    #[inline(never)]
    fn sample_flight(
        &mut self,
        rule: &ProjectileRule,
        scope: &Scope,
        values: &mut Vec<f32>,
    ) -> Result<u64, Fault> {
        let of_shot = rule
            .shot
            .iter()
            .flat_map(|shot| shot.filter.team.iter().map(|team| &team.1).chain([&shot.pierce]));
        for magnitude in [&rule.speed, &rule.radius].into_iter().chain(of_shot) {
            self.sample_into(magnitude, scope, values)?;
        }
        let sampled = rule.lifetime.sampled.as_ref();
        let seconds = sampled.map_or(Ok(0.0), |seconds| self.sample(seconds, scope))?;
        let can_aim = rule.motion != Motion::Ballistic || rule.speed.value(values) > 0.0;
        require(can_aim, Fault::OutOfRange).and(Ok(rule.lifetime.nanoseconds(seconds)))
    }
}

/// Tells the engine that the host's physics saw a projectile strike an entity, which need not be its
/// target. The flight ends with a hit in the next Projectile Impacts phase.
///
/// Faults: `not_found` (the flight has ended, or is about to), `stale_target`, `non_finite`.
#[derive(Clone, Debug, PartialEq)]
pub struct ReportImpact {
    pub(crate) flight: FlightId,
    pub(crate) target: Entity,
    pub(crate) impact: Option<Impact>,
}

impl ReportImpact {
    /// Reports that `flight` struck `target`.
    pub fn new(flight: FlightId, target: Entity) -> Self {
        Self { flight, target, impact: None }
    }

    /// Sets where it struck. The hit's context gets it, and the projectile is put at its point.
    #[must_use]
    pub fn with_impact(self, impact: Impact) -> Self {
        Self { impact: Some(impact), ..self }
    }
}

impl Request for ReportImpact {
    type Output = ();
}

impl Execute<()> for ReportImpact {
    fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
        let state = &mut engine.parts.state;
        let place = state.flights.find(self.flight).ok_or(Fault::NotFound)?;
        state.target_row(self.target)?;
        let (body, origin) = (&mut state.flights.bodies[place], &mut state.flights.origins[place]);
        if let Some(impact) = &self.impact {
            require(all_finite(impact.point) && all_finite(impact.normal), Fault::NonFinite)?;
            body.position = impact.point.map(unsigned_zero);
            if let Some(mut hit) = state.captures.hit(origin.captured, None) {
                let values = state.captures.values(origin.captured).to_vec();
                state.captures.release(origin.captured);
                Arc::make_mut(hit.context.get_or_insert_default()).impact = Some(impact.clone());
                origin.captured = state.captures.store(&values, Some(&hit));
            }
        }
        (body.target, body.status) = (self.target, Status::Finished(FlightResult::Hit));
        Ok(())
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, Some(self.target)]
    }
}

/// Ends a flight without a hit, in the next Projectile Impacts phase.
///
/// Fault: `not_found` if the flight has ended, or is about to.
#[derive(Clone, Debug, PartialEq)]
pub struct CancelFlight {
    pub(crate) flight: FlightId,
}

impl CancelFlight {
    /// Cancels `flight`.
    pub fn new(flight: FlightId) -> Self {
        Self { flight }
    }
}

impl Request for CancelFlight {
    type Output = ();
}

impl Execute<()> for CancelFlight {
    fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
        let flights = &mut engine.parts.state.flights;
        let place = flights.find(self.flight).ok_or(Fault::NotFound)?;
        flights.bodies[place].status = Status::Finished(FlightResult::Cancelled);
        Ok(())
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, None]
    }
}

impl View {
    /// How many projectiles there are whose end is not yet published.
    pub fn flight_count(&self) -> usize {
        self.flights.count()
    }

    /// Those projectiles, in order of id.
    pub fn flights(&self) -> impl Iterator<Item = Flight> {
        let present =
            self.flights.bodies.iter().enumerate().filter(|(_, body)| body.status != Status::Gone);
        present.map(|(place, _)| self.flights.describe(place))
    }

    /// One projectile, if it is still flying.
    pub fn flight(&self, id: FlightId) -> Option<Flight> {
        self.flights.find(id).map(|place| self.flights.describe(place))
    }
}
