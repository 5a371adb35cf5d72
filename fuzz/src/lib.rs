//! Tools that test the engine from outside. They share no code with it.
//!
//! [`model`] says what trace a [`scenario`] must give, and [`trace::compare`] finds where another
//! trace departs from it.

pub mod model;
pub mod scenario;
pub mod trace;
