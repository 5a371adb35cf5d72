//! The rules of docs/multiplayer.md. The generated tests are in `fuzz/`.

mod aims;
mod authority;
mod events;
mod handshake;
mod hud;
mod packets;
mod patches;
mod prediction;
mod replicas;
mod secrets;
mod support;
