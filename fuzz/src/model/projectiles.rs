//! Flight and impacts.

use std::rc::Rc;

use super::{
    Simulation,
    effects::Delivery,
    event::Event,
    fault::Outcome,
    follow_ups::Errand,
    numbers::{difference, finite_point, length, seconds},
    rules::Rules,
    samples::Captured,
    shots::{Contact, Shot, bursts},
    transaction::Transaction,
    world::{GROUND, Handle, World},
};
use crate::scenario::{Effect, Name};

#[derive(Clone)]
pub struct Flight {
    pub id: u64,
    pub projectile: Name,
    pub captured: Captured,
    pub target: Handle,
    pub position: [f32; 3],
    pub lifetime_left: u64,
    pub speed: f32,
    pub radius: f32,
    pub shot: Option<Shot>,
    pub landing: Landing,
    /// The earlier targets of its chain.
    pub visited: Vec<Handle>,
}

/// Where a flight comes down as its time runs out.
#[derive(Clone, Copy)]
pub enum Landing {
    Nowhere,
    WhereItIs,
    At([f32; 3]),
}

/// What a tick's flight has come to.
enum Progress {
    /// What is in its way, in order. A homing one meets only its target.
    Met(Vec<Contact>),
    TargetLost,
}

impl Flight {
    /// The source stands in for the ground.
    pub fn event(&self, entity: Handle, kind: &'static str) -> Event {
        Event::about(entity.entity().or(self.captured.context.source), kind)
            .with("source", self.captured.context.source)
            .with("projectile", &self.projectile)
            .with("id", self.id)
    }

    fn fly(&mut self, rules: &Rules, world: &World, delta: u64) -> Progress {
        let definition = &rules.projectiles[&self.projectile];
        let flown = delta.min(self.lifetime_left);
        self.lifetime_left -= flown;
        if let Some(shot) = &mut self.shot {
            shot.advance(definition, flown);
            self.position = shot.position();
            return Progress::Met(shot.search(rules, definition, world, self.radius));
        }
        if world.get(self.target).is_none() && !bursts(rules, definition) {
            return Progress::TargetLost;
        }
        let goal = world.last_seen(self.target).position.expect("it had one at the launch");
        let arrives = self.home(goal, seconds(flown));
        Progress::Met(Vec::from_iter(arrives.then_some(Contact { body: self.target, stops: true })))
    }

    /// Returns whether it arrives.
    fn home(&mut self, goal: [f32; 3], seconds: f32) -> bool {
        let step = self.speed * seconds;
        let offset = difference(goal, self.position);
        let distance = length(offset);
        if distance <= step + self.radius {
            self.position = goal;
            return true;
        }
        for (coordinate, offset) in self.position.iter_mut().zip(offset) {
            *coordinate += offset * (step / distance);
        }
        false
    }
}

impl Transaction<'_> {
    fn impact(&mut self, flight: &Flight, body: Handle) -> Outcome {
        let definition = &self.rules.projectiles[&flight.projectile];
        if let Some(hit) = &definition.damage {
            self.damage(body, &flight.captured.strike(hit, 1.0))?;
        }
        let errand = Errand::Deliver(Delivery::Impact);
        self.ask_for(&definition.effects, body, &flight.captured.context, &errand);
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
                    self.burst(&flight, body);
                    return self.go_on(&flight);
                }
                _ => {
                    self.finish(&flight, body, "hit");
                    self.strike(&flight, body);
                    return self.go_on(&flight);
                }
            }
        }
        match flight.landing {
            _ if flight.lifetime_left > 0 => {}
            Landing::Nowhere => self.finish(&flight, flight.target, "expired"),
            Landing::WhereItIs => self.come_down(&flight, flight.position),
            Landing::At(goal) => self.come_down(&flight, goal),
        }
    }

    fn come_down(&mut self, flight: &Flight, point: [f32; 3]) {
        self.world.flights.retain(|other| other.id != flight.id);
        let finished = flight.event(flight.target, "projectile_finished").with("result", "landed");
        self.publish(finished.with_point(point));
        let (rules, context) = (self.rules, flight.captured.context.with_point(point));
        let effects = rules.projectiles[&flight.projectile].effects.iter();
        let landing =
            effects.filter(|effect| rules.loaded_effect(effect).is_some_and(Effect::lands));
        // A point that is not finite gets nothing.
        _ = self.transact(|transaction| {
            transaction.ask_for(landing, GROUND, &context, &Errand::WHOLE);
            finite_point(point).map(drop)
        });
    }

    fn go_on(&mut self, flight: &Flight) {
        if let Some(chain) = &self.rules.projectiles[&flight.projectile].chain
            && let Err(fault) = self.transact(|transaction| transaction.jump(flight, chain))
        {
            self.publish(flight.event(flight.target, "impact_failed").with("result", fault));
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
            transaction.ask_for_bursts(effects, body, &flight.captured.context);
            Ok(())
        });
        outcome.expect("asking cannot fail");
    }
}
