//! Positions, and the index that searches them.

mod axis;
mod band;
mod grid;
mod index;
mod point;
mod positions;
mod segment;
mod tree;

pub use positions::Positions;
pub use tree::{Member, PointTree, TreeKey, TreeSearch};
