//! The recipes in `examples/abilities`, and other abilities that games are known for. Each value is worked
//! out from the rule, and each test also saves and loads before every step.

mod defences;
mod ground;
mod instances;
mod others;
mod page;
mod play;
mod rules;
mod script;
mod shots;
mod summons;
