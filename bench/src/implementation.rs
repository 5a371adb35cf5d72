//! The contestants, and which workloads each of them runs.

use std::fmt;

use clap::ValueEnum;

use crate::engine::Engine;
use crate::floor;
#[cfg(feature = "peers")]
use crate::peers;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

/// One way to run a workload. Those on other libraries need the `peers` feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Implementation {
    /// Maniple, through its public API.
    Maniple,
    /// bevy_ecs as a competent user writes it.
    Bevy,
    /// bevy_ecs with its layout, threads and prefetching tuned for the workload.
    TunedBevy,
    /// hecs, with rayon for its scans.
    Hecs,
    /// A loop on one thread that can run nothing but this workload.
    Floor,
}

impl Implementation {
    /// Sets the scenario up, or gives `None` if this implementation does not run it.
    /// Call it in the rayon pool that it will run in: the peers take their thread count from that.
    pub(crate) fn build(self, scenario: &Scenario) -> Option<Box<dyn Simulation>> {
        match self {
            Self::Maniple => Some(Box::new(Engine::new(scenario))),
            Self::Floor => floor::build(scenario),
            #[cfg(feature = "peers")]
            Self::Bevy => Some(peers::bevy::build(scenario)),
            #[cfg(feature = "peers")]
            Self::TunedBevy => peers::tuned::build(scenario),
            #[cfg(feature = "peers")]
            Self::Hecs => peers::hecs::build(scenario),
            #[cfg(not(feature = "peers"))]
            Self::Bevy | Self::TunedBevy | Self::Hecs => None,
        }
    }
}

impl fmt::Display for Implementation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
