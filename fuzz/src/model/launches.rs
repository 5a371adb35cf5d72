//! Launches, fans, and the jumps of a chain.

use super::{
    areas::{Region, Search, Team},
    effects::Context,
    fault::{Fault, Outcome, require},
    magnitudes::nanoseconds,
    numbers::{along, cosine_of_half, difference, finite_point, length, sum, vector},
    projectiles::{Flight, Landing},
    samples::{Captured, Numbers, Samples},
    shots::Shot,
    transaction::Transaction,
    world::{GROUND, Handle},
};
use crate::scenario::{Area, Burst, Effect, Fan, Motion, Name, Place, Projectile};

/// `path` turned about `up` by `degrees`, which are within ±180.
fn turned(path @ [x, y, z]: [f32; 3], up: [f32; 3], degrees: f32) -> [f32; 3] {
    let cosine = cosine_of_half(2.0 * degrees.abs());
    let sine = cosine_of_half(2.0 * (90.0 - degrees.abs()).abs()).copysign(degrees);
    let up = along([0.0; 3], up, 1.0);
    let across = [up[1] * z - up[2] * y, up[2] * x - up[0] * z, up[0] * y - up[1] * x];
    let rise = ((up[0] * x + up[1] * y) + up[2] * z) * (1.0 - cosine);
    [0, 1, 2].map(|axis| (path[axis] * cosine + across[axis] * sine) + up[axis] * rise)
}

/// Where each shot of a fan is aimed.
fn fan_out(fan: &Fan, samples: &Samples, [start, goal]: [[f32; 3]; 2]) -> Vec<[f32; 3]> {
    let count = samples.get(&fan.count).clamp(1.0, 1024.0).floor();
    let (angle, up) = (samples.get(&fan.angle).max(0.0), vector(fan.up.unwrap_or([0.0, 0.0, 1.0])));
    let turn = |place: f32| match 360.0 * place / count {
        turn if angle >= 360.0 && turn > 180.0 => turn - 360.0,
        turn if angle >= 360.0 => turn,
        _ if count == 1.0 => 0.0,
        _ => angle * (place / (count - 1.0) - 0.5),
    };
    let aim = |turn| {
        if turn == 0.0 { goal } else { sum(start, turned(difference(goal, start), up, turn)) }
    };
    (0..count as u16).map(|place| aim(turn(place.into()))).collect()
}

impl Transaction<'_> {
    pub fn launch(&mut self, name: &Name, target: Handle, context: &Context) -> Outcome {
        let name = &self.rules.projectiles.pin(name)?;
        let definition = &self.rules.projectiles[name];
        context.source.ok_or(Fault::SourceRequired)?;
        let origin =
            self.world.place(definition.origin.unwrap_or(Place::Source), target, context)?;
        let start = sum(origin, vector(definition.offset.unwrap_or_default()));
        self.launch_from(name, start, target, context, &[])
    }

    /// Sends a chain on from where `flight` has ended.
    pub fn jump(&mut self, flight: &Flight, chain: &Area) -> Outcome {
        let (context, visited) =
            (&flight.captured.context, [&flight.visited[..], &[flight.target]].concat());
        let mut captured = Captured::of(context);
        self.sample_all(Numbers::of_area(chain), flight.target, &mut captured)?;
        let region = Region::around(flight.position, &captured);
        let search =
            Search::new(self.rules, chain, &self.rules.projectiles[&flight.projectile].effects);
        if visited.len() <= region.jumps(chain)
            && let Some(&(_, next)) = self.find(&search, &region, &visited).first()
        {
            return self.launch_from(&flight.projectile, flight.position, next, context, &visited);
        }
        Ok(())
    }

    fn launch_from(
        &mut self,
        name: &Name,
        start: [f32; 3],
        target: Handle,
        context: &Context,
        visited: &[Handle],
    ) -> Outcome {
        let definition = &self.rules.projectiles[name];
        let source = context.source.expect("a launch has a source");
        let goal = self.world.place(Place::Target, target, context)?;
        let (start, goal) = (finite_point(start)?, finite_point(goal)?);
        let hop = definition.chain.as_ref().map(|_| ("hop", visited.len() as f32));
        let captured =
            self.capture_launch(definition, target, &context.with_values("area", hop))?;
        let samples = &captured.samples;
        let speed = samples.get(&definition.speed).max(0.0);
        require(speed > 0.0 || definition.motion != Some(Motion::Ballistic), Fault::OutOfRange)?;
        let pierce = samples.given(&definition.pierce).unwrap_or(0.0).clamp(0.0, 1024.0) as usize;
        let goals =
            definition.fan.as_ref().map_or(vec![goal], |fan| fan_out(fan, samples, [start, goal]));
        for goal in goals {
            finite_point(goal)?;
            let capacity = self.rules.limits.projectiles.unwrap_or(4_194_304);
            require(self.world.flights.len() < capacity, Fault::ProjectileCapacity)?;
            let team = Team::of(&definition.team, definition.relation, samples);
            let mut flight = Flight {
                id: self.world.projectile_ids.take(),
                projectile: name.clone(),
                captured: captured.clone(),
                target,
                position: start,
                lifetime_left: samples.time(&definition.lifetime, 1),
                speed,
                radius: samples.given(&definition.radius).unwrap_or(0.0).max(0.0),
                shot: Shot::aim(definition, [source, target], [start, goal], speed, pierce, team),
                landing: Landing::Nowhere,
                visited: visited.to_vec(),
            };
            self.plan_landing(definition, &mut flight, goal);
            self.events.push(flight.event(target, "projectile_launched"));
            self.world.flights.push(flight.into());
        }
        Ok(())
    }

    fn capture_launch(
        &mut self,
        definition: &Projectile,
        target: Handle,
        context: &Context,
    ) -> Outcome<Captured> {
        let (hit, mut captured) = (definition.damage.as_ref(), Captured::of(context));
        self.sample_all(Numbers::of_whole_hit(hit), target, &mut captured)?;
        self.capture_source(hit, &mut captured)?;
        let numbers = (Numbers::of([&definition.speed]).and(&definition.radius))
            .and(&definition.team)
            .and(&definition.pierce)
            .and(definition.fan.iter().flat_map(|fan| [&fan.count, &fan.angle]))
            .and([&definition.lifetime]);
        self.sample_all(numbers, target, &mut captured).map(|()| captured)
    }

    fn plan_landing(&self, definition: &Projectile, flight: &mut Flight, goal: [f32; 3]) {
        let homes = definition.motion.is_none_or(|motion| motion == Motion::Homing);
        let has_load = definition
            .effects
            .iter()
            .any(|effect| self.rules.loaded_effect(effect).is_some_and(Effect::lands));
        let usual = if flight.target == GROUND && (homes || has_load) {
            Burst::Arrival
        } else {
            Burst::Never
        };
        let distance = length(difference(goal, flight.position));
        let seconds = if distance == 0.0 { 0.0 } else { distance / flight.speed };
        flight.landing = match definition.burst.unwrap_or(usual) {
            Burst::Never => Landing::Nowhere,
            Burst::Arrival
                if seconds.is_finite() && nanoseconds(seconds, 1) <= flight.lifetime_left =>
            {
                flight.lifetime_left = nanoseconds(seconds, 1);
                Landing::At(goal)
            }
            _ => Landing::WhereItIs,
        };
    }
}
