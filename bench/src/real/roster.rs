//! The monsters of the SRD battle: a file's, or made-up ones.

use std::fmt::Write;

use maniple::HostError;

use super::{Setup, Size};
use crate::random::Random;

const HEADINGS: &str = "Name,Challenge,Hit Points,Armor Class,Attacks,Attack Bonus,Damage Dice,\
                        Damage Type,Resistances,Immunities,Vulnerabilities\n";
const ROWS: usize = 334;
const WEAPONS: [&str; 4] = ["piercing", "piercing", "bludgeoning", "slashing"];
const ANY_WEAPON: &str = "bludgeoning|piercing|slashing";
const ELEMENTS: [&str; 8] =
    ["poison", "poison", "fire", "fire", "cold", "lightning", "acid", "necrotic"];

/// The extent of the SRD battle at one size.
pub(super) struct SrdSize {
    /// How many of each monster a side has.
    pub copies: usize,
    pub ticks: u32,
}

impl SrdSize {
    pub fn of(size: Size) -> Self {
        let (copies, ticks) = size.pick((2, 8), (30, 3000), (300, 3000));
        Self { copies, ticks }
    }
}

/// The roster as CSV.
pub(super) fn text(setup: &Setup) -> Result<String, HostError> {
    let Some(path) = &setup.roster else { return Ok(made_up()) };
    std::fs::read_to_string(path)
        .map_err(|error| format!("cannot read {}: {error}", path.display()).into())
}

/// Many weak monsters and a few strong ones. Some are immune to every weapon, so the battle ends
/// as the real one does: in a long stalemate among few.
fn made_up() -> String {
    let (mut random, mut text) = (Random::new(0x5bd), HEADINGS.to_owned());
    for number in 0..ROWS {
        let rank = random.fraction() * random.fraction();
        let mut ranked = |least: f32, span: f32, spread: usize| {
            (least + span * rank) as u32 + random.below(spread)
        };
        let (challenge, health) = (ranked(0.0, 20.0, 1), ranked(1.0, 300.0, 12));
        let (armor, attacks, bonus) =
            (ranked(10.0, 10.0, 5), ranked(1.0, 2.5, 2), ranked(2.0, 12.0, 3));
        let (count, sides, extra) =
            (ranked(1.0, 2.5, 2), 2 * ranked(2.0, 3.0, 2), ranked(1.0, 8.0, 2));
        let mut draw = |choices: &[(f32, &[&'static str])]| {
            let chosen = choices.iter().find(|(chance, _)| random.chance(*chance));
            chosen.map_or("", |(_, names)| names[random.below(names.len()) as usize])
        };
        let deals = draw(&[(0.03, &ELEMENTS), (1.0, &WEAPONS)]);
        let resists = draw(&[(0.16, &[ANY_WEAPON]), (0.06, &ELEMENTS)]);
        let immune = draw(&[(0.08, &[ANY_WEAPON]), (0.36, &ELEMENTS)]);
        let vulnerable = draw(&[(0.015, &WEAPONS), (0.03, &ELEMENTS)]);
        writeln!(
            text,
            "Monster {number},{challenge},{health},{armor},{attacks},{bonus},\
             {count}d{sides}+{extra},{deals},{resists},{immune},{vulnerable}"
        )
        .expect("a string takes any text");
    }
    text
}
