//! The rules of `srd.toml` written in Rust, for the bevy peer and the plain loop.
//!
//! Those two fight the same fight. Their rolls differ from Maniple's, so only the counts of attacks
//! are alike.

#[cfg(feature = "peers")]
use bevy_ecs::component::Component;
use maniple::HostError;

use super::Setup;
use super::roster::{self, SrdSize};
use crate::digest::Hash;
use crate::random::scramble;

const TYPES: [&str; 13] = [
    "acid",
    "bludgeoning",
    "cold",
    "fire",
    "force",
    "lightning",
    "necrotic",
    "piercing",
    "poison",
    "psychic",
    "radiant",
    "slashing",
    "thunder",
];

#[derive(Clone, Copy)]
#[cfg_attr(feature = "peers", derive(Component))]
pub struct Health(pub f32);

#[derive(Clone, Copy)]
#[cfg_attr(feature = "peers", derive(Component))]
pub struct ArmorClass(f32);

/// Each has a bit for each of [`TYPES`].
#[derive(Clone, Copy)]
#[cfg_attr(feature = "peers", derive(Component))]
pub struct Defences {
    resists: u16,
    immune: u16,
    vulnerable: u16,
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "peers", derive(Component))]
pub struct Weapon {
    pub attacks: u16,
    deals: u16,
    bonus: f32,
    count: u16,
    sides: u16,
    extra: f32,
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "peers", derive(Component))]
pub struct Dice(u64);

#[derive(Clone, Copy)]
#[cfg_attr(feature = "peers", derive(Component))]
pub struct Side(pub usize);

pub type Monster = (Health, ArmorClass, Defences, Weapon, Dice, Side);

impl Dice {
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        ((scramble(self.0) >> 32) * bound) >> 32
    }
}

/// The damage of one attack, unless it misses.
#[inline]
pub fn strike(
    weapon: &Weapon,
    dice: &mut Dice,
    armor: &ArmorClass,
    defences: &Defences,
) -> Option<f32> {
    let need = (armor.0 - weapon.bonus).clamp(2.0, 20.0);
    if ((dice.below(20) + 1) as f32) < need {
        return None;
    }
    let count = weapon.count * (1 + u16::from(dice.below(21 - need as u64) == 0));
    let rolled: u64 = (0..count).map(|_| dice.below(weapon.sides.into()) + 1).sum();
    let mut damage = (weapon.extra + rolled as f32).max(0.0);
    if weapon.deals & defences.immune != 0 {
        damage = 0.0;
    }
    if weapon.deals & defences.resists != 0 {
        damage -= (damage / 2.0).ceil();
    }
    if weapon.deals & defences.vulnerable != 0 {
        damage *= 2.0;
    }
    Some(damage)
}

/// The checksum of a fight. `standing` has the health of each survivor, in the order of deployment.
pub fn checksum(attacks: u64, hits: u64, standing: impl Iterator<Item = f32>) -> u64 {
    let mut hash = Hash::default();
    hash.add(&[attacks, hits]);
    standing.for_each(|health| hash.add(&[health.to_bits().into()]));
    hash.0
}

/// Both armies, shuffled, and the most ticks that they fight for.
pub struct Muster {
    pub monsters: Vec<Monster>,
    pub ticks: u32,
}

impl Muster {
    pub fn new(setup: &Setup) -> Result<Self, HostError> {
        let (text, SrdSize { copies, ticks }) = (roster::text(setup)?, SrdSize::of(setup.size));
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let headings = reader.headers()?.clone();
        let kinds = reader.records().map(|row| read(&headings, &row?));
        let kinds = kinds.collect::<Result<Vec<_>, _>>()?;
        let deploy = |(unit, &(health, armor, defences, weapon, ..)): (usize, &Monster)| {
            (
                health,
                armor,
                defences,
                weapon,
                Dice(unit as u64 * 7919),
                Side(unit / kinds.len() % 2),
            )
        };
        let mut monsters: Vec<_> =
            kinds.iter().cycle().take(kinds.len() * 2 * copies).enumerate().map(deploy).collect();
        let mut dice = Dice(1);
        for last in (1..monsters.len()).rev() {
            monsters.swap(last, dice.below(last as u64 + 1) as usize);
        }
        Ok(Self { monsters, ticks })
    }
}

fn read(headings: &csv::StringRecord, row: &csv::StringRecord) -> Result<Monster, HostError> {
    let cell = |heading: &str| {
        let found = headings.iter().zip(row).find(|&(own, _)| own == heading);
        found.map(|(_, cell)| cell).ok_or_else(|| format!("the roster has no column `{heading}`"))
    };
    let number = |heading| cell(heading).map(|cell| cell.parse().unwrap_or(0.0_f32));
    let mask = |heading| {
        let bit = |cell: &str, bit: usize| u16::from(cell.contains(TYPES[bit])) << bit;
        cell(heading).map(|cell| (0..TYPES.len()).map(|number| bit(cell, number)).sum())
    };
    let dice = cell("Damage Dice")?;
    let (count, rest) = dice.split_once('d').unwrap_or(("0", dice));
    let (sides, extra) = match (count, rest.find(['+', '-'])) {
        ("0", _) => ("1", rest),
        (_, Some(sign)) => rest.split_at(sign),
        _ => (rest, "0"),
    };
    let weapon = Weapon {
        attacks: number("Attacks")? as u16,
        deals: mask("Damage Type")?,
        bonus: number("Attack Bonus")?,
        count: count.parse()?,
        sides: sides.parse()?,
        extra: extra.parse().unwrap_or(0.0),
    };
    let defences = Defences {
        resists: mask("Resistances")?,
        immune: mask("Immunities")?,
        vulnerable: mask("Vulnerabilities")?,
    };
    let (health, armor) = (Health(number("Hit Points")?), ArmorClass(number("Armor Class")?));
    Ok((health, armor, defences, weapon, Dice(0), Side(0)))
}
