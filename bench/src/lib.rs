//! Workloads that compare Maniple with general ECS libraries and with loops written by hand.
//!
//! Every implementation of a workload gets the same seeded inputs and follows the same rules bit for
//! bit. A run whose checksums differ is an error, so a time is only ever reported for the same work.

mod allocator;
mod chart;
mod digest;
mod drill;
mod engine;
mod floor;
mod game;
mod harness;
mod implementation;
mod inputs;
mod log;
mod memory;
#[cfg(feature = "peers")]
mod peers;
mod prefetch;
mod random;
mod real;
mod report;
mod rewind;
mod rules;
mod scenario;
mod simulation;
mod spatial;
mod statistics;
mod steady;
mod workload;

pub use allocator::{CountingAllocator, allocations};
pub use chart::Chart;
pub use digest::Tally;
pub use drill::{Drill, Task};
pub use game::{FrameTimes, GameReport, SmallWorld, play, play_small};
pub use game::{NetplayReport, NetplaySetup, netplay};
pub use harness::{CompareError, Comparison, Settings, compare};
pub use implementation::Implementation;
pub use memory::{Footprint, footprint};
pub use real::{Case, Race, Row, RowTimes, Setup, Size, Trial};
pub use report::{exit_code, json_line, table};
pub use rewind::{Rewind, RewindTime};
pub use scenario::Scale;
pub use spatial::{Layout, SearchTime, race};
pub use steady::SteadyTick;
pub use workload::Workload;
