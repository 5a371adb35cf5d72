//! Runs a scene and hashes all that happens in it. `.ci/platforms` compares the hashes between CPUs.

#[cfg(target_family = "wasm")]
mod exports;

use std::error::Error;

use maniple::scenario::{Battle, BattleOptions, Document, Format, RunOptions, Runner, Scenario};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// Battles shrink by this much, because an emulator runs them too.
const BATTLE_SCALE: f64 = 0.01;

/// For the TOML of a scenario or a battle: a hash of its events, and one of every state on the way.
pub fn digest(text: &str) -> Result<String, Box<dyn Error>> {
    let document = Document::parse("scene", text, Format::Toml)?;
    let mut states = Xxh3::new();
    let events = if document.has_key("battle") {
        let options = BattleOptions::new().with_scale(BATTLE_SCALE);
        let battle = Battle::from_document(&document, &options)?;
        let mut fight = battle.start(battle.seed())?;
        while fight.step()?.is_some() {
            states.update(&fight.view().state_hash().to_le_bytes());
        }
        // A fight counts its hits and keeps no events.
        fight.result().hits
    } else {
        let scenario = Scenario::from_document(&document)?;
        let mut runner = Runner::new(&scenario, RunOptions::new(), Vec::new());
        while runner.step()? {
            states.update(&runner.world().state_hash().to_le_bytes());
        }
        runner.with_output(|trace| xxh3_64(trace))
    };
    Ok(format!("{events:016x} {:016x}", states.digest()))
}
