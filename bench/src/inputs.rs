//! The requests of one tick. `H` names an entity: first by unit number, then by a library's own handle.

use crate::rules::Blow;

#[derive(Clone, Copy)]
pub struct Hit<H> {
    pub source: H,
    pub target: H,
    pub blow: Blow,
}

/// Puts a periodic effect on a unit.
#[derive(Clone, Copy)]
pub struct Application<H> {
    pub target: H,
    pub definition: u8,
}

/// An activation or a launch.
#[derive(Clone, Copy)]
pub struct Aim<H> {
    pub source: H,
    pub target: H,
    pub crit_roll: f32,
}

pub struct Inputs<H> {
    pub hits: Vec<Hit<H>>,
    pub applications: Vec<Application<H>>,
    pub activations: Vec<Aim<H>>,
    pub launches: Vec<Aim<H>>,
}

impl<H> Default for Inputs<H> {
    fn default() -> Self {
        Self {
            hits: Vec::new(),
            applications: Vec::new(),
            activations: Vec::new(),
            launches: Vec::new(),
        }
    }
}

impl Inputs<u32> {
    /// Replaces each unit number with its entry in `handles`.
    pub fn resolve<H: Copy>(&self, handles: &[H]) -> Inputs<H> {
        let handle = |unit: u32| handles[unit as usize];
        let hit = |&Hit { source, target, blow }| Hit {
            source: handle(source),
            target: handle(target),
            blow,
        };
        let application = |&Application { target, definition }| Application {
            target: handle(target),
            definition,
        };
        let aim = |&Aim { source, target, crit_roll }| Aim {
            source: handle(source),
            target: handle(target),
            crit_roll,
        };
        Inputs {
            hits: self.hits.iter().map(hit).collect(),
            applications: self.applications.iter().map(application).collect(),
            activations: self.activations.iter().map(aim).collect(),
            launches: self.launches.iter().map(aim).collect(),
        }
    }
}
