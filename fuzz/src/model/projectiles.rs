//! Launches, homing flight and impacts.

use super::{
    Simulation,
    damage::Strike,
    declared,
    event::Event,
    fault::{Fault, Outcome, require},
    numbers::{difference, fraction, length, number_or},
    transaction::Transaction,
    world::Handle,
};
use crate::scenario::{Name, Projectile};

#[derive(Clone)]
pub struct Flight {
    id: u64,
    projectile: Name,
    source: Handle,
    target: Handle,
    position: [f32; 3],
    lifetime_left: u64,
    strike: Option<Strike>,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
enum Finish {
    Hit,
    TargetLost,
    Expired,
}

impl Flight {
    fn event(&self, kind: &'static str) -> Event {
        Event::about(self.target, kind)
            .with("source", self.source)
            .with("projectile", &self.projectile)
            .with("id", self.id)
    }

    fn fly(
        &mut self,
        definition: &Projectile,
        goal: Option<[f32; 3]>,
        delta: u64,
    ) -> Option<Finish> {
        let Some(goal) = goal else { return Some(Finish::TargetLost) };
        let flown = delta.min(self.lifetime_left);
        self.lifetime_left -= flown;
        let step = definition.speed as f32 * (flown as f64 / 1e9) as f32;
        let offset = difference(goal, self.position);
        let distance = length(offset);
        if distance <= step + number_or(definition.radius, 0.0) {
            return Some(Finish::Hit);
        }
        for (coordinate, offset) in self.position.iter_mut().zip(offset) {
            *coordinate += offset * (step / distance);
        }
        (self.lifetime_left == 0).then_some(Finish::Expired)
    }
}

impl Transaction<'_> {
    pub fn launch(
        &mut self,
        name: &Name,
        source: Option<Handle>,
        target: Handle,
        crit_roll: f32,
    ) -> Outcome {
        let definition = &self.rules.projectiles[name];
        let goal = self.world.target(target)?.position;
        let source = source.ok_or(Fault::SourceRequired)?;
        let start = self.world.source(source)?.position;
        fraction(crit_roll)?;
        let (position, _) = start.zip(goal).ok_or(Fault::MissingPosition)?;
        let strike = definition
            .damage
            .as_ref()
            .map(|hit| self.capture_strike(hit, hit.amount as f32, Some(source), crit_roll));
        let strike = strike.transpose()?;
        let capacity = self.rules.limits.projectiles.unwrap_or(4_194_304);
        require(self.world.flights.len() < capacity, Fault::ProjectileCapacity)?;
        let flight = Flight {
            id: self.world.projectile_ids.take(),
            projectile: declared(&self.rules.projectiles, name),
            source,
            target,
            position,
            lifetime_left: definition.lifetime.nanoseconds(),
            strike,
        };
        self.events.push(flight.event("projectile_launched"));
        self.world.flights.push(flight);
        Ok(())
    }
}

impl Simulation<'_> {
    pub fn advance_projectiles(&mut self, delta: u64) {
        let mut finished = Vec::new();
        for mut flight in std::mem::take(&mut self.world.flights) {
            let goal = self.world.get(flight.target).and_then(|entity| entity.position);
            if let Some(finish) =
                flight.fly(&self.rules.projectiles[&flight.projectile], goal, delta)
            {
                finished.push((flight.clone(), finish));
            }
            // A finished flight keeps its place under the limit until its own commit.
            self.world.flights.push(flight);
        }
        finished.sort_by_key(|(flight, _)| (flight.target, flight.id));
        for (flight, finish) in finished {
            self.finish_flight(&flight, finish);
        }
    }

    fn finish_flight(&mut self, flight: &Flight, mut finish: Finish) {
        self.world.flights.retain(|other| other.id != flight.id);
        if finish == Finish::Hit && self.world.get(flight.target).is_none() {
            finish = Finish::TargetLost;
        }
        self.publish(flight.event("projectile_finished").with("result", finish));
        if finish == Finish::Hit
            && let Some(strike) = &flight.strike
            && let Err(fault) =
                self.transact(|transaction| transaction.damage(flight.target, strike))
        {
            self.publish(flight.event("impact_failed").with("result", fault));
        }
    }
}
