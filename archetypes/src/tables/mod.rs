//! Entity slots, and a table of columns for each archetype.

mod layout;
mod row;
mod storage;

pub use layout::{Address, CHUNK_ROWS, Group, Signature, Stride};
pub use row::{Glance, Row, TableId};
pub use storage::Storage;
