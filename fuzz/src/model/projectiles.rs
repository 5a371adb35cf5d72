//! Launches, flight and impacts.

use std::rc::Rc;

use super::{
    Simulation,
    damage::Strike,
    declared,
    effects::{Context, Delivery},
    event::Event,
    fault::{Fault, Outcome, require},
    follow_ups::Errand,
    numbers::{difference, length},
    shots::{Contact, Shot, has_area},
    transaction::Transaction,
    world::{Handle, World},
};
use crate::scenario::{Motion, Name, Scenario};

#[derive(Clone)]
pub struct Flight {
    id: u64,
    projectile: Name,
    context: Context,
    target: Handle,
    /// A shot keeps its own.
    position: [f32; 3],
    lifetime_left: u64,
    speed: f32,
    radius: f32,
    strike: Option<Strike>,
    shot: Option<Shot>,
}

/// What a tick's flight has come to.
enum Progress {
    /// What is in its way, in order. A homing one meets only its target.
    Met(Vec<Contact>),
    TargetLost,
}

impl Flight {
    fn event(&self, entity: Handle, kind: &'static str) -> Event {
        Event::about(entity, kind)
            .with("source", self.context.source)
            .with("projectile", &self.projectile)
            .with("id", self.id)
    }

    fn fly(&mut self, rules: &Scenario, world: &World, delta: u64) -> Progress {
        let definition = &rules.projectiles[&self.projectile];
        let flown = delta.min(self.lifetime_left);
        self.lifetime_left -= flown;
        if let Some(shot) = &mut self.shot {
            shot.advance(definition, flown);
            return Progress::Met(shot.search(rules, definition, world, self.radius));
        }
        if world.get(self.target).is_none() && !has_area(rules, definition) {
            return Progress::TargetLost;
        }
        let goal = world.last_seen(self.target).position.expect("it had one at the launch");
        let arrives = self.home(goal, (flown as f64 / 1e9) as f32);
        Progress::Met(Vec::from_iter(arrives.then_some(Contact { body: self.target, stops: true })))
    }

    /// Returns whether it arrives.
    fn home(&mut self, goal: [f32; 3], seconds: f32) -> bool {
        let step = self.speed * seconds;
        let offset = difference(goal, self.position);
        let distance = length(offset);
        if distance <= step + self.radius {
            return true;
        }
        for (coordinate, offset) in self.position.iter_mut().zip(offset) {
            *coordinate += offset * (step / distance);
        }
        false
    }
}

impl Transaction<'_> {
    pub fn launch(&mut self, name: &Name, target: Handle, context: &Context) -> Outcome {
        let definition = &self.rules.projectiles[name];
        let goal = self.world[target].position;
        let source = context.source.ok_or(Fault::SourceRequired)?;
        let start = self.world.last_seen(source).position;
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
            shot: Shot::aim(
                definition,
                [source, target],
                [position, goal],
                speed,
                pierce as usize,
                team,
            ),
        };
        self.events.push(flight.event(target, "projectile_launched"));
        self.world.flights.push(flight.into());
        Ok(())
    }

    fn impact(&mut self, flight: &Flight, body: Handle) -> Outcome {
        if let Some(strike) = &flight.strike {
            self.damage(body, strike)?;
        }
        let effects = &self.rules.projectiles[&flight.projectile].effects;
        self.ask_for(effects, body, &flight.context, &Errand::Deliver(Delivery::Impact));
        Ok(())
    }
}

impl Simulation<'_> {
    pub fn advance_projectiles(&mut self, delta: u64) {
        let mut due = Vec::new();
        for flight in std::mem::take(&mut self.world.flights) {
            let mut flight = Rc::unwrap_or_clone(flight);
            let progress = flight.fly(self.rules, &self.world, delta);
            due.push((flight.clone(), progress));
            // A finished flight keeps its place under the limit until its own commit.
            self.world.flights.push(flight.into());
        }
        due.sort_by_key(|(flight, _)| (flight.target, flight.id));
        for (flight, progress) in due {
            match progress {
                Progress::Met(contacts) => self.commit_contacts(flight, contacts),
                Progress::TargetLost => self.finish(&flight, flight.target, "target_lost"),
            }
        }
    }

    fn commit_contacts(&mut self, mut flight: Flight, mut contacts: Vec<Contact>) {
        let definition = &self.rules.projectiles[&flight.projectile];
        while !contacts.is_empty() {
            let Contact { body, stops } = contacts.remove(0);
            let has_gone = self.world.get(body).is_none();
            match &mut flight.shot {
                Some(shot)
                    if shot.passes_over(self.rules, definition, &self.world, body)
                        || (has_gone && !stops) =>
                {
                    contacts = shot.search(self.rules, definition, &self.world, flight.radius);
                }
                Some(shot) if !stops => {
                    shot.pierced.push(body);
                    let stored = self.world.flights.iter_mut().find(|it| it.id == flight.id);
                    *stored.expect("it is still flying") = flight.clone().into();
                    self.publish(flight.event(body, "projectile_pierced"));
                    self.strike(&flight, body);
                }
                _ if has_gone => {
                    self.finish(&flight, body, "target_lost");
                    return self.burst(&flight, body);
                }
                _ => {
                    self.finish(&flight, body, "hit");
                    return self.strike(&flight, body);
                }
            }
        }
        if flight.lifetime_left == 0 {
            self.finish(&flight, flight.target, "expired");
        }
    }

    fn finish(&mut self, flight: &Flight, entity: Handle, result: &str) {
        self.world.flights.retain(|other| other.id != flight.id);
        self.publish(flight.event(entity, "projectile_finished").with("result", result));
    }

    fn strike(&mut self, flight: &Flight, body: Handle) {
        if let Err(fault) = self.transact(|transaction| transaction.impact(flight, body)) {
            self.publish(flight.event(body, "impact_failed").with("result", fault));
            self.burst(flight, body);
        }
    }

    /// Lands the areas of a flight whose hit does not land.
    fn burst(&mut self, flight: &Flight, body: Handle) {
        let effects = &self.rules.projectiles[&flight.projectile].effects;
        let outcome = self.transact(|transaction| {
            transaction.ask_for_areas(effects, body, &flight.context);
            Ok(())
        });
        outcome.expect("asking cannot fail");
    }
}
