//! Launches, flight and impacts.

use super::{
    Simulation,
    damage::Strike,
    declared,
    effects::Context,
    event::Event,
    fault::{Fault, Outcome, require},
    numbers::{difference, fraction, length},
    shots::Shot,
    transaction::Transaction,
    world::{Handle, World},
};
use crate::scenario::{Motion, Name, Projectile};

#[derive(Clone)]
pub struct Flight {
    id: u64,
    projectile: Name,
    context: Context,
    target: Handle,
    position: [f32; 3],
    lifetime_left: u64,
    speed: f32,
    radius: f32,
    strike: Option<Strike>,
    shot: Option<Shot>,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
enum Incident {
    Pierced,
    Hit,
    TargetLost,
    Expired,
}

impl Flight {
    fn event(&self, entity: Handle, kind: &'static str) -> Event {
        Event::about(entity, kind)
            .with("source", self.context.source)
            .with("projectile", &self.projectile)
            .with("id", self.id)
    }

    /// What befalls it in one tick, and at whom.
    fn fly(
        &mut self,
        definition: &Projectile,
        world: &World,
        delta: u64,
    ) -> Vec<(Handle, Incident)> {
        let flown = delta.min(self.lifetime_left);
        self.lifetime_left -= flown;
        let seconds = (flown as f64 / 1e9) as f32;
        let mut incidents: Vec<_> = match &mut self.shot {
            Some(shot) => {
                let strikes = shot.sweep(definition, world, &mut self.position, self.radius, flown);
                let incident = |stops| if stops { Incident::Hit } else { Incident::Pierced };
                strikes.into_iter().map(|(body, stops)| (body, incident(stops))).collect()
            }
            None => self.home(world, seconds).map(|it| (self.target, it)).into_iter().collect(),
        };
        if self.lifetime_left == 0 && incidents.iter().all(|&(_, it)| it == Incident::Pierced) {
            incidents.push((self.target, Incident::Expired));
        }
        incidents
    }

    fn home(&mut self, world: &World, seconds: f32) -> Option<Incident> {
        let Some(goal) = world.get(self.target).and_then(|entity| entity.position) else {
            return Some(Incident::TargetLost);
        };
        let step = self.speed * seconds;
        let offset = difference(goal, self.position);
        let distance = length(offset);
        if distance <= step + self.radius {
            return Some(Incident::Hit);
        }
        for (coordinate, offset) in self.position.iter_mut().zip(offset) {
            *coordinate += offset * (step / distance);
        }
        None
    }
}

impl Transaction<'_> {
    pub fn launch(&mut self, name: &Name, target: Handle, context: &Context) -> Outcome {
        let definition = &self.rules.projectiles[name];
        let goal = self.world.target(target)?.position;
        let source = context.source.ok_or(Fault::SourceRequired)?;
        let start = self.world.source(source)?.position;
        fraction(context.crit_roll)?;
        let (position, goal) = start.zip(goal).ok_or(Fault::MissingPosition)?;
        let strike = definition.damage.as_ref().map(|hit| {
            let strike = self.sample_hit(hit, target, context)?;
            self.capture_source(strike)
        });
        let strike = strike.transpose()?;
        let scope = context.scope(target);
        let speed = self.sample(&definition.speed, scope)?.max(0.0);
        let radius = self.sample_or_zero(definition.radius.as_ref(), scope)?.max(0.0);
        let team = self.read_team(definition.team.as_ref(), definition.relation, Some(source))?;
        let pierce = self.sample_or_zero(definition.pierce.as_ref(), scope)?.clamp(0.0, 1024.0);
        let lifetime_left = self.sample_time(Some(&definition.lifetime), 1, scope)?;
        require(speed > 0.0 || definition.motion != Some(Motion::Ballistic), Fault::OutOfRange)?;
        let capacity = self.rules.limits.projectiles.unwrap_or(4_194_304);
        require(self.world.flights.len() < capacity, Fault::ProjectileCapacity)?;
        let flight = Flight {
            id: self.world.projectile_ids.take(),
            projectile: declared(&self.rules.projectiles, name),
            context: context.clone(),
            target,
            position,
            lifetime_left,
            speed,
            radius,
            strike,
            shot: Shot::aim(definition, source, [position, goal], speed, pierce as usize, team),
        };
        self.events.push(flight.event(target, "projectile_launched"));
        self.world.flights.push(flight);
        Ok(())
    }

    fn impact(&mut self, flight: &Flight, body: Handle) -> Outcome {
        if let Some(strike) = &flight.strike {
            self.damage(body, strike)?;
        }
        self.ask_for(&self.rules.projectiles[&flight.projectile].effects, body, &flight.context);
        Ok(())
    }
}

impl Simulation<'_> {
    pub fn advance_projectiles(&mut self, delta: u64) {
        let mut due = Vec::new();
        for mut flight in std::mem::take(&mut self.world.flights) {
            let incidents =
                flight.fly(&self.rules.projectiles[&flight.projectile], &self.world, delta);
            due.extend(incidents.into_iter().map(|incident| (flight.clone(), incident)));
            // A finished flight keeps its place under the limit until its own commit.
            self.world.flights.push(flight);
        }
        due.sort_by_key(|(flight, _)| (flight.target, flight.id));
        for (flight, (entity, incident)) in due {
            self.commit_incident(&flight, entity, incident);
        }
    }

    fn commit_incident(&mut self, flight: &Flight, entity: Handle, mut incident: Incident) {
        match (incident, self.world.get(entity)) {
            (Incident::Pierced, None) => return,
            (Incident::Hit, None) => incident = Incident::TargetLost,
            _ => {}
        }
        if incident == Incident::Pierced {
            self.publish(flight.event(entity, "projectile_pierced"));
        } else {
            self.world.flights.retain(|other| other.id != flight.id);
            self.publish(flight.event(entity, "projectile_finished").with("result", incident));
        }
        if matches!(incident, Incident::Pierced | Incident::Hit)
            && let Err(fault) = self.transact(|transaction| transaction.impact(flight, entity))
        {
            self.publish(flight.event(entity, "impact_failed").with("result", fault));
        }
    }
}
