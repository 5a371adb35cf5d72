//! Straight and ballistic flight, tested against every entity.

use super::{
    areas::Team,
    numbers::{difference, length, seconds},
    rules::Rules,
    world::{GROUND, Handle, World},
};
use crate::scenario::{Effect, Motion, Projectile};

#[derive(Clone)]
pub struct Shot {
    source: Handle,
    target: Handle,
    start: [f32; 3],
    velocity: [f32; 3],
    age: u64,
    /// Its flight in this tick.
    segment: [[f32; 3]; 2],
    team: Option<Team>,
    pierce: usize,
    pub pierced: Vec<Handle>,
}

/// A body in a shot's way.
#[derive(Clone, Copy)]
pub struct Contact {
    pub body: Handle,
    pub stops: bool,
}

pub fn bursts(rules: &Rules, definition: &Projectile) -> bool {
    definition.effects.iter().any(|effect| rules.loaded_effect(effect).is_some_and(Effect::bursts))
}

fn gravity(definition: &Projectile) -> [f32; 3] {
    definition.gravity.unwrap_or_default().map(|pull| pull as f32)
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] * b[0] + a[1] * b[1]) + a[2] * b[2]
}

/// How far along the segment it comes nearest to `body`, if that is within `radius`.
fn contact(from: [f32; 3], to: [f32; 3], body: [f32; 3], radius: f64) -> Option<f64> {
    let from_start = |point: [f32; 3]| [0, 1, 2].map(|i| f64::from(point[i]) - f64::from(from[i]));
    let (segment, offset) = (from_start(to), from_start(body));
    let squared = dot(segment, segment);
    let along = if squared == 0.0 { 0.0 } else { (dot(offset, segment) / squared).clamp(0.0, 1.0) };
    let miss = [0, 1, 2].map(|i| offset[i] - segment[i] * along);
    let finite = from.iter().chain(&to).all(|coordinate| coordinate.is_finite());
    (finite && dot(miss, miss) <= radius * radius).then_some(along)
}

impl Shot {
    /// `None` for a projectile that homes on an entity.
    pub fn aim(
        definition: &Projectile,
        [source, target]: [Handle; 2],
        [from, to]: [[f32; 3]; 2],
        speed: f32,
        pierce: usize,
        team: Option<Team>,
    ) -> Option<Self> {
        let motion = definition.motion.unwrap_or(Motion::Homing);
        if motion == Motion::Homing && target != GROUND {
            return None;
        }
        let offset = difference(to, from);
        let distance = length(offset);
        let speed = speed.min(1e28);
        let pace = (speed / distance).min(f32::MAX);
        let mut velocity = offset.map(|part| if distance == 0.0 { 0.0 } else { part * pace });
        if motion == Motion::Ballistic {
            let lift = gravity(definition).map(|pull| pull * ((distance / speed) * 0.5));
            velocity = difference(velocity, lift);
        }
        let (segment, pierced) = ([from; 2], Vec::new());
        Some(Self { source, target, start: from, velocity, age: 0, segment, team, pierce, pierced })
    }

    pub fn advance(&mut self, definition: &Projectile, nanoseconds: u64) {
        self.age += nanoseconds;
        let (seconds, pull) = (seconds(self.age), gravity(definition));
        let end = [0, 1, 2].map(|axis| {
            self.start[axis] + (self.velocity[axis] + pull[axis] * (seconds * 0.5)) * seconds
        });
        self.segment = [self.segment[1], end];
    }

    pub fn position(&self) -> [f32; 3] {
        self.segment[1]
    }

    /// Whether it passes over `body` because that is dead or has gone.
    pub fn passes_over(
        &self,
        rules: &Rules,
        definition: &Projectile,
        world: &World,
        body: Handle,
    ) -> bool {
        let takes_dead = || {
            definition.include_dead == Some(true)
                || rules
                    .mortality()
                    .names_death_tag(&[&definition.requires, &definition.requires_any])
                || definition.effects.iter().any(|effect| rules.is_for_dead(effect))
        };
        let bursts_here = body == self.target && bursts(rules, definition);
        !bursts_here && world.get(body).is_none_or(|it| it.is_dead(rules) && !takes_dead())
    }

    /// The bodies on this tick's segment, as far as the one that stops it.
    pub fn search(
        &self,
        rules: &Rules,
        definition: &Projectile,
        world: &World,
        radius: f32,
    ) -> Vec<Contact> {
        if definition.motion.is_none_or(|motion| motion == Motion::Homing) {
            return Vec::new();
        }
        let Projectile { requires, requires_any, blocks, .. } = definition;
        let mut bodies = world.handles();
        bodies.retain(|&body| {
            world[body].check_tags(requires, requires_any, blocks).is_ok()
                && world[body].fits(self.team.as_ref())
        });
        bodies.extend(self.target.entity().filter(|&target| world.get(target).is_none()));
        let ([from, to], mut met) = (self.segment, Vec::new());
        for body in bodies {
            if body != self.source
                && !self.pierced.contains(&body)
                && let Some(position) = world.last_seen(body).position
                && let reach = radius + world.get(body).map_or(0.0, |entity| entity.radius)
                && let Some(along) = contact(from, to, position, reach.into())
                && !self.passes_over(rules, definition, world, body)
            {
                met.push((along, body));
            }
        }
        met.sort_by(|a, b| a.partial_cmp(b).expect("no contact is at nan"));
        let mut contacts = Vec::new();
        for (_, body) in met {
            let is_spent = self.pierced.len() + contacts.len() == self.pierce;
            let stops = is_spent || world.get(body).is_none();
            contacts.push(Contact { body, stops });
            if stops {
                break;
            }
        }
        contacts
    }
}
