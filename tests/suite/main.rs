//! The rules of the engine, proved through the public API. Most tests play with `game.toml`.

mod actors;
mod battle;
mod breakdowns;
mod bulk_damage;
mod checkpoints;
mod context;
mod damage;
mod death;
mod events;
mod host_data;
mod host_failures;
mod limits;
mod ordering;
mod policies;
mod projectiles;
mod reading;
mod replacement;
mod replays;
mod saves;
mod schema;
mod snapshots;
mod support;
mod validation;
