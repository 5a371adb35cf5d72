//! What the source documents refuse during play, and Rust refuses to compile.
//!
//! The first block compiles. Each of the others differs from one of its lines only in what is
//! forbidden, so that is why it fails.
//!
//! ```
//! # use maniple::*;
//! fn allowed(world: &mut World, query: &Query, hit: Damage) {
//!     _ = world.calculate(query, |unit, _| _ = unit.view().len());
//!     _ = world.register_policy("id", |query: &PolicyQuery| { _ = query.view().len(); Verdict::Allow });
//!     _ = world.react(EventKinds::ALL, |world, _| Ok(_ = world.len()));
//!     _ = world.apply(&hit);
//!     _ = world.unregister_policy("id");
//!     _ = world.tick(Default::default());
//! }
//! ```
//!
//! A pass cannot make a direct call.
//!
//! ```compile_fail
//! # use maniple::*;
//! fn forbidden(world: &mut World, query: &Query, hit: Damage) {
//!     _ = world.calculate(query, |unit, _| _ = unit.view().apply(&hit));
//! }
//! ```
//!
//! A policy cannot deal damage.
//!
//! ```compile_fail
//! # use maniple::*;
//! fn forbidden(world: &mut World, hit: Damage) {
//!     _ = world.register_policy("id", move |query: &PolicyQuery| { _ = query.view().apply(&hit); Verdict::Allow });
//! }
//! ```
//!
//! A policy cannot change the list of policies.
//!
//! ```compile_fail
//! # use maniple::*;
//! fn forbidden(world: &mut World) {
//!     _ = world.register_policy("id", |query: &PolicyQuery| { _ = query.view().unregister_policy("id"); Verdict::Allow });
//! }
//! ```
//!
//! A reactor cannot tick.
//!
//! ```compile_fail
//! # use maniple::*;
//! fn forbidden(world: &mut World) {
//!     _ = world.react(EventKinds::ALL, |world, _| Ok(_ = world.tick(Default::default())));
//! }
//! ```
