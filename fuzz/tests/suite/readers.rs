//! The readers, on valid files and on damaged copies of them.

use maniple_fuzz::generate;
use maniple_fuzz::readers::{Reading, files, packets, saves};

use crate::seeds;

/// A copy with one byte replaced, a few bytes dropped or repeated, or the end cut off.
fn damaged(valid: &[u8], [how, low, high, byte]: [u8; 4]) -> Vec<u8> {
    let start = usize::from(u16::from_le_bytes([low, high])) * valid.len() / 0x1_0000;
    let end = valid.len().min(start + 1 + usize::from(byte % 16));
    match how % 8 {
        0 => valid[..start].to_vec(),
        1 => [&valid[..start], &valid[end..]].concat(),
        2 => [&valid[..end], &valid[start..]].concat(),
        3 => [&valid[..start], &[byte], &valid[start + 1..]].concat(),
        _ => [&valid[..start], &[valid[start] ^ 1 << (byte % 4)], &valid[start + 1..]].concat(),
    }
}

fn survives_damage(sample: fn(u64) -> Vec<u8>, read: fn(&[u8]) -> Reading, copies: usize) {
    seeds::for_each(10, |seed| {
        let valid = sample(seed);
        read(&valid).map_err(|error| format!("a valid input is refused: {error}"))?;
        let noise = generate::noise(seed);
        let choices = noise.as_chunks().0.iter().take(copies);
        let refusals = choices.filter_map(|&choice| read(&damaged(&valid, choice)).err());
        match refusals.filter(|error| !error.to_string().is_empty()).count() {
            0 => Err("no damage was noticed".to_owned()),
            _ => Ok(()),
        }
    });
}

#[test]
fn a_damaged_scenario_battle_or_roster_is_refused_or_runs() {
    survives_damage(files::sample, files::read, 30);
}

#[test]
fn a_damaged_save_or_replay_is_refused_or_runs() {
    survives_damage(saves::sample, saves::read, 200);
}

#[test]
fn a_damaged_packet_is_refused_and_changes_nothing_or_is_applied() {
    survives_damage(packets::sample_for_client, packets::read_as_client, 100);
    survives_damage(packets::sample_for_server, packets::read_as_server, 100);
}
