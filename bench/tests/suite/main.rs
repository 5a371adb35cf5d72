//! The benchmarks do the work that they claim to, at sizes that a debug build can run.

mod drills;
mod game;
mod programs;
mod real;
mod workloads;
