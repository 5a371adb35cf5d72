//! The seeded units and inputs of a workload, which every implementation gets alike.

use std::str::FromStr;

use crate::digest::UnitState;
use crate::inputs::{Aim, Application, Hit, Inputs};
use crate::random::Random;
use crate::rules::{self, Attack, Blow, Mitigation, PeriodicRule, Vitals, tag};
use crate::workload::Workload;

const UNITS: usize = 500_000;
const HITS_PER_TICK: usize = 200_000;
const EFFECTS: usize = 1_000_000;
const ACTIVATIONS_PER_TICK: usize = 100_000;
const PROJECTILES: usize = 200_000;

const TEAMS: usize = 8;
const STALE_SHARE: f32 = 0.005;
const IMMUNE_SHARE: f32 = 0.03;

/// A factor on every count in a workload.
#[derive(Clone, Copy, Debug)]
pub struct Scale(f64);

impl Scale {
    fn of(self, count: usize) -> usize {
        (count as f64 * self.0).round() as usize
    }
}

impl FromStr for Scale {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let factor = text.parse().ok().filter(|factor| (0.001..=10.0).contains(factor));
        factor.map(Self).ok_or("expected a number from 0.001 to 10")
    }
}

/// A unit as it starts.
#[derive(Clone, Copy)]
pub struct Unit {
    /// Two extra attributes, which no rule reads, make four archetypes.
    pub has_speed: bool,
    pub has_morale: bool,
    pub vitals: Vitals,
    pub attack: Attack,
    pub armor: f32,
    pub team: u8,
    pub mana: f32,
    pub casts: bool,
    pub position: [f32; 3],
}

impl Unit {
    fn new(workload: Workload, random: &mut Random) -> Self {
        let full = full_vitals(workload);
        // Units start anywhere in their life, so that kills come at a steady rate from the first tick.
        let life = 1.0 - random.fraction();
        let immunity = if random.chance(0.5) { tag::WARDED } else { tag::PHASED };
        let mana =
            if random.chance(0.01) { random.between(0.0, 50.0) } else { random.between(5e4, 1e5) };
        Self {
            has_speed: random.chance(0.5),
            has_morale: random.chance(0.5),
            vitals: Vitals {
                health: full.health * life,
                shield: full.shield * (life * 2.0 - 1.0).max(0.0),
                tags: full.tags | if random.chance(IMMUNE_SHARE) { immunity } else { 0 },
            },
            attack: Attack {
                power: random.between(5.0, 30.0),
                crit_chance: random.between(0.0, 0.4),
                crit_multiplier: random.between(1.5, 2.5),
            },
            armor: random.between(0.0, 100.0),
            team: random.below(TEAMS) as u8,
            mana: if workload == Workload::Abilities { mana } else { 0.0 },
            casts: random.below(3) == 0,
            position: [
                random.between(0.0, rules::FIELD_SIZE),
                random.between(0.0, rules::FIELD_SIZE),
                random.between(0.0, 10.0),
            ],
        }
    }

    /// The state of this unit if nothing happens to it.
    pub fn state(&self) -> UnitState {
        UnitState { mana: self.mana, ..UnitState::new(self.vitals, self.armor, self.attack.power) }
    }
}

/// A hit takes about 33, so a unit lasts 100 hits where kills are the point and 500 elsewhere.
fn full_vitals(workload: Workload) -> Vitals {
    let total = if workload == Workload::DamageReactive { 3000.0 } else { 15_000.0 };
    Vitals { health: total * 0.75, shield: total * 0.25, tags: tag::SOLDIER }
}

/// A workload at one scale.
pub struct Scenario {
    pub workload: Workload,
    /// In spawn order, which is also the order of their handles. A unit's number is its place here.
    pub units: Vec<Unit>,
    /// How many more entities are spawned, numbered and then destroyed, to leave stale handles.
    pub ghosts: usize,
    /// Whether abilities leave their debuff. Only Maniple heeds it, to weigh cooldowns and casts alone.
    pub debuffs: bool,
    scale: Scale,
    /// The order in which units take turns to use their ability.
    turns: Vec<u32>,
}

impl Scenario {
    /// Generates the units. The same arguments always give the same scenario.
    pub fn new(workload: Workload, scale: Scale) -> Self {
        let mut random = Random::new(u64::MAX);
        let count = scale.of(UNITS);
        let units = (0..count).map(|_| Unit::new(workload, &mut random)).collect();
        let mut turns: Vec<u32> = (0..count as u32).collect();
        random.shuffle(&mut turns);
        let has_hits = matches!(workload, Workload::Damage | Workload::DamageReactive);
        let ghosts = if has_hits { (count as f32 * STALE_SHARE).ceil() as usize } else { 0 };
        Self { workload, units, ghosts, debuffs: true, scale, turns }
    }

    pub fn projectile_count(&self) -> usize {
        self.scale.of(PROJECTILES)
    }

    /// The health and shield that a killed unit comes back with.
    pub fn full_vitals(&self) -> Vitals {
        full_vitals(self.workload)
    }

    pub fn effect_rules(&self) -> &'static [PeriodicRule] {
        match self.workload {
            Workload::PulsesSparse | Workload::PulsesDense => rules::UNIFORM_EFFECTS,
            Workload::PulsesMixed => rules::MIXED_EFFECTS,
            Workload::Idle => rules::IDLE_EFFECTS,
            _ => &[],
        }
    }

    /// The cooldown that every unit starts with.
    pub fn first_cooldown_ns(&self) -> u64 {
        if self.workload == Workload::Idle { rules::IDLE_NS } else { 0 }
    }

    /// The requests of a tick, counted from 0, as it begins with `in_flight` projectiles.
    pub fn inputs(&self, tick: u64, in_flight: usize) -> Inputs<u32> {
        let random = &mut Random::new(tick);
        let mut inputs = Inputs::default();
        match self.workload {
            Workload::Damage | Workload::DamageReactive => {
                inputs.hits = (0..self.scale.of(HITS_PER_TICK)).map(|_| self.hit(random)).collect();
            }
            Workload::PulsesSparse
            | Workload::PulsesMixed
            | Workload::PulsesDense
            | Workload::Idle => {
                let ticks = self.workload.seeding_ticks();
                let seeded_by = |tick: u64| self.scale.of(EFFECTS) as u64 * tick.min(ticks) / ticks;
                inputs.applications = (seeded_by(tick)..seeded_by(tick + 1))
                    .map(|_| self.application(random))
                    .collect();
            }
            Workload::Abilities => {
                let count = self.scale.of(ACTIVATIONS_PER_TICK);
                let first = tick as usize * count;
                inputs.activations =
                    (first..first + count).map(|turn| self.activation(turn, random)).collect();
            }
            Workload::Projectiles => {
                // The limit spreads the first launches out, so that they do not land as one wave.
                let count = (self.projectile_count() - in_flight).min(self.projectile_count() / 25);
                inputs.launches =
                    (0..count).map(|_| self.aim(self.any_unit(random), random)).collect();
            }
        }
        inputs
    }

    fn any_unit(&self, random: &mut Random) -> u32 {
        random.below(self.units.len())
    }

    fn hit(&self, random: &mut Random) -> Hit<u32> {
        let mut party = || {
            let stale = random.chance(STALE_SHARE / 2.0);
            if stale {
                self.units.len() as u32 + random.below(self.ghosts)
            } else {
                self.any_unit(random)
            }
        };
        let (source, target) = (party(), party());
        let definition = random.below(rules::DAMAGE_RULES.len()) as u8;
        let is_share =
            matches!(rules::DAMAGE_RULES[usize::from(definition)].mitigation, Mitigation::Percent);
        let blow = Blow {
            definition,
            amount: random.between(10.0, 30.0),
            penetration: random.between(0.0, if is_share { 0.2 } else { 10.0 }),
            crit_roll: random.fraction(),
            shield_bypass: random.below(5) as f32 * 0.25,
        };
        Hit { source, target, blow }
    }

    fn application(&self, random: &mut Random) -> Application<u32> {
        Application {
            target: self.any_unit(random),
            definition: random.below(self.effect_rules().len()) as u8,
        }
    }

    /// A few units act out of turn, and so may be busy or on cooldown.
    fn activation(&self, turn: usize, random: &mut Random) -> Aim<u32> {
        let source = if random.chance(0.03) {
            self.any_unit(random)
        } else {
            self.turns[turn % self.turns.len()]
        };
        self.aim(source, random)
    }

    fn aim(&self, source: u32, random: &mut Random) -> Aim<u32> {
        Aim { source, target: self.any_unit(random), crit_roll: random.fraction() }
    }
}
