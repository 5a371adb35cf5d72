//! The floors: loops on one thread that know their workload and can run nothing else.

mod damage;
mod idle;
mod pulses;

use crate::scenario::Scenario;
use crate::simulation::Simulation;
use crate::workload::Workload;

pub fn build(scenario: &Scenario) -> Option<Box<dyn Simulation>> {
    match scenario.workload {
        Workload::Damage => Some(Box::new(damage::Floor::new(scenario))),
        Workload::PulsesSparse | Workload::PulsesDense => {
            Some(Box::new(pulses::Floor::new(scenario)))
        }
        Workload::Idle => Some(Box::new(idle::Floor::new(scenario))),
        _ => None,
    }
}
