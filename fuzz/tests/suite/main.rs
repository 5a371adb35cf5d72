//! Generated tests of the engine, and tests of the tools that make and judge them.

mod batches;
mod calls;
mod comparison;
mod conformance;
mod differential;
mod generated;
mod invariants;
mod mechanisms;
mod netplay;
mod patches;
mod reach;
mod readers;
mod restores;
mod seeds;
