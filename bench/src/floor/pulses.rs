//! One sorted list of effects for each tick of the period.
//!
//! An effect that is applied again has the target and the phase of the one that expired. So it takes
//! that one's place, and only has to move behind its neighbours on the same target.

use crate::digest::{Digest, UnitState};
use crate::inputs::{Application, Inputs};
use crate::log::Pulse;
use crate::rules::{PeriodicRule, UNIFORM_EFFECTS, Vitals, pulsed};
use crate::scenario::{Scenario, Unit};
use crate::simulation::Simulation;

const RULE: &PeriodicRule = &UNIFORM_EFFECTS[0];
const LAST_PULSE: u32 = (RULE.duration_ns / RULE.period_ns) as u32;

/// An effect, and also the event of its latest pulse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Effect {
    target: u32,
    handle: u64,
    number: u32,
}

pub struct Floor {
    units: Vec<Unit>,
    health: Vec<f32>,
    phases: Vec<Vec<Effect>>,
    ticks: usize,
    last_handle: u64,
    prepared: Vec<Application<u32>>,
    expired: Vec<u32>,
    log: Vec<Effect>,
}

impl Floor {
    pub fn new(scenario: &Scenario) -> Self {
        Self {
            units: scenario.units.clone(),
            health: scenario.units.iter().map(|unit| unit.vitals.health).collect(),
            phases: vec![Vec::new(); scenario.workload.ticks_per_second() as usize],
            ticks: 0,
            last_handle: 0,
            prepared: Vec::new(),
            expired: Vec::new(),
            log: Vec::new(),
        }
    }

    /// Runs only in the warm-up.
    fn seed(&mut self) {
        let period = self.phases.len();
        let effects = &mut self.phases[(self.ticks + period - 1) % period];
        for application in &self.prepared {
            self.last_handle += 1;
            effects.push(Effect {
                target: application.target,
                handle: self.last_handle,
                number: 0,
            });
        }
        effects.sort();
        self.expired.resize(self.expired.len().max(effects.len()), 0);
    }
}

impl Simulation for Floor {
    fn prepare(&mut self, inputs: &Inputs<u32>) {
        self.prepared.clone_from(&inputs.applications);
    }

    fn tick(&mut self, _delta_ns: u64) {
        if !self.prepared.is_empty() {
            self.seed();
        }
        let phase = self.ticks % self.phases.len();
        self.ticks += 1;
        let (effects, health, expired) =
            (&mut self.phases[phase][..], &mut self.health[..], &mut self.expired[..]);
        let mut expired_count = 0;
        self.log.extend(effects.iter_mut().enumerate().map(|(place, effect)| {
            let health = &mut health[effect.target as usize];
            *health = pulsed(*health, RULE);
            let pulse = Effect { number: effect.number + 1, ..*effect };
            effect.number = pulse.number;
            // A tenth expire, at random, so a branch here would often be mispredicted.
            expired[expired_count] = place as u32;
            expired_count += usize::from(pulse.number == LAST_PULSE);
            pulse
        }));
        // Going backward leaves the places that are still to come where they are.
        for (rank, &place) in expired[..expired_count].iter().enumerate().rev() {
            let mut place = place as usize;
            let renewed =
                Effect { handle: self.last_handle + rank as u64 + 1, number: 0, ..effects[place] };
            while let Some(&next) = effects.get(place + 1).filter(|&&next| next < renewed) {
                effects[place] = next;
                place += 1;
            }
            effects[place] = renewed;
        }
        self.last_handle += expired_count as u64;
    }

    fn drain(&mut self, digest: &mut Digest) {
        for Effect { target, handle, number } in self.log.drain(..) {
            digest.pulse(Pulse { target, handle, number, definition: 0 });
        }
    }

    fn revive(&mut self, _unit: u32, _full: Vitals) {
        unreachable!("only damage kills");
    }

    fn state(&self, unit: u32) -> UnitState {
        UnitState { health: self.health[unit as usize], ..self.units[unit as usize].state() }
    }
}
