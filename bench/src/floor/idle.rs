//! With nothing due, a tick moves the clock and compares it with the earliest deadline.

use crate::digest::{Digest, UnitState};
use crate::inputs::Inputs;
use crate::rules::{IDLE_EFFECTS, Vitals};
use crate::scenario::{Scenario, Unit};
use crate::simulation::Simulation;

pub struct Floor {
    units: Vec<Unit>,
    now_ns: u64,
    cooldown_ready_ns: u64,
    earliest_deadline_ns: u64,
}

impl Floor {
    pub fn new(scenario: &Scenario) -> Self {
        let ready_ns = scenario.first_cooldown_ns();
        Self {
            units: scenario.units.clone(),
            now_ns: 0,
            cooldown_ready_ns: ready_ns,
            earliest_deadline_ns: ready_ns,
        }
    }
}

impl Simulation for Floor {
    fn prepare(&mut self, inputs: &Inputs<u32>) {
        for application in &inputs.applications {
            let first_pulse_ns =
                self.now_ns + IDLE_EFFECTS[usize::from(application.definition)].period_ns;
            self.earliest_deadline_ns = self.earliest_deadline_ns.min(first_pulse_ns);
        }
    }

    fn tick(&mut self, delta_ns: u64) {
        self.now_ns += delta_ns;
        assert!(self.now_ns < self.earliest_deadline_ns, "the run is too long to stay idle");
    }

    fn drain(&mut self, _digest: &mut Digest) {}

    fn revive(&mut self, _unit: u32, _full: Vitals) {
        unreachable!("only damage kills");
    }

    fn state(&self, unit: u32) -> UnitState {
        UnitState {
            cooldown_left_ns: self.cooldown_ready_ns - self.now_ns,
            ..self.units[unit as usize].state()
        }
    }
}
