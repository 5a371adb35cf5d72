//! bevy_ecs pushed further than most users would take it: one fat component for damage, rayon over
//! whole columns, prefetching, and no change detection.

mod damage;
mod projectiles;
mod pulses;

use bevy_ecs::prelude::*;

use super::bevy::{self, Columns, Host};
use crate::scenario::Scenario;
use crate::simulation::Simulation;
use crate::workload::Workload;

/// Rows in one rayon job.
const CHUNK: usize = 8192;

pub fn build(scenario: &Scenario) -> Option<Box<dyn Simulation>> {
    match scenario.workload {
        Workload::Damage => Some(Host::<damage::Fat>::boxed(scenario, damage::apply_hits::<false>)),
        Workload::DamageReactive => {
            Some(Host::<damage::Fat>::boxed(scenario, damage::apply_hits::<true>))
        }
        // These touch one attribute of a unit, for which a narrow column beats a fat component.
        Workload::PulsesSparse | Workload::PulsesMixed | Workload::PulsesDense => {
            let systems = (bevy::pulses::apply, pulses::find_due, pulses::pulse, pulses::renew);
            Some(Host::<Columns>::boxed(scenario, systems.chain()))
        }
        Workload::Projectiles => {
            let systems = (bevy::projectiles::launch, projectiles::fly, bevy::projectiles::land);
            Some(Host::<Columns>::boxed(scenario, systems.chain()))
        }
        Workload::Idle | Workload::Abilities => None,
    }
}
