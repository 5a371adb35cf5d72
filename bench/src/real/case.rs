//! The cases, and the checksum that each must reach.

use std::fmt;

use maniple::HostError;

use super::battle::Fights;
use super::hits::{Hits, Spelling};
use super::monsters::Muster;
use super::nearest::Search;
use super::srd_loop::SrdLoop;
use super::steering::{Flock, Grain, VecFlock};
use super::{Setup, Trial};

/// A line for each result: its name, its size, and its checksum after the first round.
const CHECKSUMS: &str = include_str!("../../workloads/checksums.txt");

/// One piece of work on one implementation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// The SRD battle, with its rules as data.
    Srd,
    /// Its rules written by hand on `bevy_ecs`.
    #[cfg(feature = "peers")]
    SrdBevy,
    /// Its rules written by hand as a plain loop.
    SrdLoop,
    /// The battle of `maniple demo`.
    Demo,
    /// Queued hits in one spelling.
    Hit(Spelling),
    /// A steering pass with a call for each chunk.
    Steering,
    /// A steering pass with a call for each entity.
    SteeringByEntity,
    /// The same arithmetic on a `Vec`.
    SteeringVec,
    /// Every unit attacks its nearest enemy.
    Nearest(Search),
}

impl Case {
    /// Builds the case and warms it up.
    pub fn build(self, setup: &Setup) -> Result<Box<dyn Trial>, HostError> {
        Ok(match self {
            Self::Srd => Box::new(Fights::srd(setup)?),
            #[cfg(feature = "peers")]
            Self::SrdBevy => Box::new(crate::peers::bevy::srd::Srd::new(Muster::new(setup)?)),
            Self::SrdLoop => Box::new(SrdLoop::new(Muster::new(setup)?)),
            Self::Demo => Box::new(Fights::demo(setup)?),
            Self::Hit(spelling) => Box::new(Hits::new(spelling, setup)?),
            Self::Steering => Box::new(Flock::new(Grain::Chunk, setup)?),
            Self::SteeringByEntity => Box::new(Flock::new(Grain::Entity, setup)?),
            Self::SteeringVec => Box::new(VecFlock::new(setup)?),
            Self::Nearest(search) => Box::new(search.fights(setup)?),
        })
    }

    /// Fails unless `checksum` is the known one after a first round. A roster from a file has none.
    pub fn verify(self, setup: &Setup, checksum: u64) -> Result<(), HostError> {
        let result = self.result();
        if setup.roster.is_some() && result.starts_with("srd") {
            return Ok(());
        }
        let line = format!("{result} {} {checksum:016x}", setup.size.name());
        match CHECKSUMS.lines().any(|known| known == line) {
            true => Ok(()),
            false => Err(format!("{self} gave `{line}`, which checksums.txt lacks").into()),
        }
    }

    /// The name of its result. Cases that share one must reach the same checksum.
    pub(super) fn result(self) -> String {
        match self {
            #[cfg(feature = "peers")]
            Self::SrdBevy => Self::SrdLoop.result(),
            Self::SteeringByEntity | Self::SteeringVec => Self::Steering.result(),
            Self::Nearest(search) => search.with_sight().to_string(),
            _ => self.to_string(),
        }
    }

    /// What one operation is.
    pub fn operation(self) -> &'static str {
        match self {
            #[cfg(feature = "peers")]
            Self::SrdBevy => "attack",
            Self::Srd | Self::SrdLoop => "attack",
            Self::Demo | Self::Hit(_) => "hit",
            Self::Steering | Self::SteeringByEntity | Self::SteeringVec => "unit",
            Self::Nearest(_) => "search",
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Srd => formatter.write_str("srd"),
            #[cfg(feature = "peers")]
            Self::SrdBevy => formatter.write_str("srd_bevy"),
            Self::SrdLoop => formatter.write_str("srd_loop"),
            Self::Demo => formatter.write_str("demo"),
            Self::Hit(spelling) => write!(formatter, "hit_{}", spelling.name()),
            Self::Steering => formatter.write_str("steering"),
            Self::SteeringByEntity => formatter.write_str("steering_by_entity"),
            Self::SteeringVec => formatter.write_str("steering_vec"),
            Self::Nearest(search) => search.fmt(formatter),
        }
    }
}
