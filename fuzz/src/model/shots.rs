//! Straight and ballistic flight, tested against every entity.

use super::{
    areas::Team,
    numbers::{difference, length},
    world::{Handle, World},
};
use crate::scenario::{Motion, Projectile};

#[derive(Clone)]
pub struct Shot {
    source: Handle,
    start: [f32; 3],
    velocity: [f32; 3],
    age: u64,
    team: Option<Team>,
    pierce: usize,
    struck: Vec<Handle>,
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
    /// `None` for a homing projectile.
    pub fn aim(
        definition: &Projectile,
        source: Handle,
        [from, to]: [[f32; 3]; 2],
        speed: f32,
        pierce: usize,
        team: Option<Team>,
    ) -> Option<Self> {
        let motion = definition.motion.filter(|motion| *motion != Motion::Homing)?;
        let offset = difference(to, from);
        let distance = length(offset);
        let speed = speed.min(1e28);
        let pace = (speed / distance).min(f32::MAX);
        let mut velocity = offset.map(|part| if distance == 0.0 { 0.0 } else { part * pace });
        if motion == Motion::Ballistic {
            let lift = gravity(definition).map(|pull| pull * ((distance / speed) * 0.5));
            velocity = difference(velocity, lift);
        }
        Some(Self { source, start: from, velocity, age: 0, team, pierce, struck: Vec::new() })
    }

    /// Moves `position`, and returns the bodies struck, each with whether the shot stops in it.
    pub fn sweep(
        &mut self,
        definition: &Projectile,
        world: &World,
        position: &mut [f32; 3],
        radius: f32,
        nanoseconds: u64,
    ) -> Vec<(Handle, bool)> {
        self.age += nanoseconds;
        let (from, seconds) = (*position, (self.age as f64 / 1e9) as f32);
        for (axis, pull) in gravity(definition).into_iter().enumerate() {
            position[axis] =
                self.start[axis] + (self.velocity[axis] + pull * (seconds * 0.5)) * seconds;
        }
        let Projectile { requires, requires_any, blocks, .. } = definition;
        let radius = f64::from(radius);
        let mut contacts = Vec::new();
        for handle in world.handles() {
            let entity = &world[handle];
            if handle != self.source
                && !self.struck.contains(&handle)
                && entity.check_tags(requires, requires_any, blocks).is_ok()
                && entity.fits(self.team.as_ref())
                && let Some(body) = entity.position
                && let Some(along) = contact(from, *position, body, radius)
            {
                contacts.push((along, handle));
            }
        }
        contacts.sort_by(|a, b| a.partial_cmp(b).expect("no contact is at nan"));
        let most = self.pierce + 1;
        contacts.truncate(most - self.struck.len());
        let strike = |(_, body)| {
            self.struck.push(body);
            (body, self.struck.len() == most)
        };
        contacts.into_iter().map(strike).collect()
    }
}
