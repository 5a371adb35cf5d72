//! Scenarios, battles and rosters.
//!
//! An input is the text of a file. If it holds a zero byte, what follows is a battle's roster.

use std::fs;
use std::io::Cursor;

use maniple::scenario::{Battle, BattleOptions, Document, Format, RunOptions, Runner, Scenario};
use serde_json::Value;

use super::Reading;
use crate::generate;

/// A run stops once its trace is this long.
const TRACE_BYTES: usize = 64 * 1024;
const MOST_UNITS: usize = 2000;
const BATTLE_TICKS: usize = 8;

/// A valid input: a battle, a battle with a roster, or the start of a generated scenario.
pub fn sample(seed: u64) -> Vec<u8> {
    let mut scenario = generate::from_seed(seed).without_calls();
    scenario.steps.truncate(30);
    let toml = || scenario.to_toml().expect("TOML holds any scenario");
    let text = match seed % 5 {
        0 => include_str!("../../../examples/battles/ambush.toml").to_owned(),
        1 => concat!(
            include_str!("../../../examples/battles/border.toml"),
            "\0",
            include_str!("../../../examples/battles/border.csv")
        )
        .to_owned(),
        2 => scenario.to_json().unwrap_or_else(|_| toml()),
        _ => toml(),
    };
    text.into_bytes()
}

/// Reads `input`, and runs the start of it if it is valid.
pub fn read(input: &[u8]) -> Reading {
    let mut parts = input.splitn(2, |&byte| byte == 0);
    let text = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let format = if text.starts_with('{') { Format::Json } else { Format::Toml };
    let document = Document::parse("input", &text, format)?;
    if document.has_key("battle") {
        let battle = read_battle(&document, &text, parts.next())?;
        if battle.units() <= MOST_UNITS && is_brief(&text, format, &["catch_up"]) {
            let mut fight = battle.start(battle.seed())?;
            (0..BATTLE_TICKS).try_for_each(|_| fight.step().map(drop))?;
            fight.result();
        }
    } else {
        let scenario = Scenario::from_document(&document)?;
        if is_brief(&text, format, &["catch_up", "count"]) {
            let output = Cursor::new(vec![0; TRACE_BYTES].into_boxed_slice());
            // The only error is a full output.
            _ = Runner::new(&scenario, RunOptions::new(), output).run();
        }
    }
    Ok(())
}

/// A path in the input is never opened: the option replaces it.
fn read_battle(
    document: &Document,
    text: &str,
    roster: Option<&[u8]>,
) -> Result<Battle, Box<dyn std::error::Error>> {
    let may_name_a_file = text.to_ascii_lowercase().contains("rosters") || text.contains('\\');
    if !may_name_a_file {
        return Ok(Battle::from_document(document, &BattleOptions::new())?);
    }
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    fs::write(&file, roster.unwrap_or_default()).expect("room for a roster");
    Ok(Battle::from_document(document, &BattleOptions::new().with_roster(file.path()))?)
}

/// Whether all numbers under `keys` are small. A valid file may ask for days of work.
fn is_brief(text: &str, format: Format, keys: &[&str]) -> bool {
    fn is_small(value: &Value, keys: &[&str]) -> bool {
        match value {
            Value::Array(items) => items.iter().all(|item| is_small(item, keys)),
            Value::Object(fields) => fields.iter().all(|(key, value)| {
                match keys.contains(&key.to_ascii_lowercase().as_str()) {
                    true => value.as_f64().is_some_and(|number| number <= 200.0),
                    false => is_small(value, keys),
                }
            }),
            _ => true,
        }
    }
    let value = match format {
        Format::Json => serde_json::from_str(text).ok(),
        _ => toml::from_str(text).ok(),
    };
    value.is_some_and(|value| is_small(&value, keys))
}
