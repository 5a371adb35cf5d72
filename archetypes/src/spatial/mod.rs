//! Positions, and the index that searches them.

mod axis;
mod band;
mod grid;
mod point;
mod positions;
mod segment;

pub use positions::Positions;
