//! Tools that test the engine from outside. Only [`differential`], [`netplay`] and [`readers`] call it.
//!
//! [`generate`] makes a [`scenario`] out of bytes, [`model`] says what trace it must give, and
//! [`trace::compare`] finds where another trace departs from that. [`invariants`] judges a trace
//! without the model, so it also catches a mistake that the model and the engine share.
//!
//! ```
//! use maniple_fuzz::{generate, invariants, model};
//!
//! let scenario = generate::from_seed(7);
//! let trace = model::run(&scenario);
//! invariants::check(&trace, &scenario)?;
//! # Ok::<(), invariants::Violation>(())
//! ```

pub mod differential;
pub mod generate;
pub mod invariants;
pub mod model;
pub mod netplay;
pub mod readers;
pub mod scenario;
pub mod trace;
