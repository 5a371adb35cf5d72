//! Valid scenarios out of any bytes.
//!
//! The first byte chooses a [`Family`]. A mixed scenario then draws a `Mood`, which switches whole
//! features on or off. Uniform noise would rarely give a run with no reactions, or one in which
//! nearly every request is a hit, and those are the runs that take an engine's bulk paths.
//!
//! A third of the scenarios of each family then get the host's calls between their steps.
//!
//! Every loop has a fixed bound, and a scenario whose follow-ups multiply is pruned. So the work of
//! a run does not grow with the input.

mod abilities;
mod batches;
mod boundaries;
mod calls;
mod crowds;
mod damage;
mod deep_effects;
mod dice;
mod draft;
mod edits;
mod effects;
mod entities;
mod formulas;
mod mechanisms;
mod pacing;
mod piles;
mod pruning;
mod reactions;
mod repeats;
mod script;
mod skirmishes;
mod spells;
mod stages;
mod steps;
mod triggers;
mod values;

use arbitrary::{Arbitrary, Unstructured};

use crate::scenario::{Effect, Limits, Name, QueueLimits, Scenario, Table};
use dice::Dice;
use mechanisms::Mechanisms;
pub use pruning::MOST_FOLLOW_UPS;
use pruning::{SPELL_FOLLOW_UPS, USUAL_FOLLOW_UPS, pruned, shortened};

/// More bytes than any scenario uses.
const SEED_BYTES: usize = 16 * 1024;

/// A kind of scenario, with a generator of its own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Family {
    /// Any definitions and any steps.
    Mixed,
    /// Amounts, counts and times that are exactly at a limit, or next to it.
    Boundaries,
    /// Long runs of like requests, pulses, impacts and follow-ups, which listeners disturb.
    Batches,
    /// A few frail entities that kill, revive and outlive each other.
    Skirmishes,
    /// Entities with up to hundreds of effect instances.
    Piles,
    /// Points, zones, chains, moves, summons, shields, conditions and changes to abilities.
    Spells,
}

impl Family {
    /// Seeds, and first bytes, take these in turn for eight of every sixteen. The rest are spells.
    const TURNS: [Self; 8] = [
        Self::Mixed,
        Self::Boundaries,
        Self::Skirmishes,
        Self::Batches,
        Self::Mixed,
        Self::Piles,
        Self::Skirmishes,
        Self::Batches,
    ];

    /// The family that [`from_seed`] gives a seed.
    pub fn of(seed: u64) -> Self {
        Self::TURNS.get((seed % 16) as usize).copied().unwrap_or(Self::Spells)
    }

    /// This family's scenario for a seed, whichever family [`from_seed`] gives that seed.
    pub fn scenario(self, seed: u64) -> Scenario {
        self.generate(&mut Unstructured::new(&noise(seed)[1..]))
    }

    fn generate(self, bytes: &mut Unstructured<'_>) -> Scenario {
        let dice = Dice::new(bytes);
        match self {
            Self::Mixed => pruned(mixed(&dice), USUAL_FOLLOW_UPS),
            Self::Boundaries => boundaries::scenario(&dice),
            Self::Batches => pruned(batches::scenario(&dice), MOST_FOLLOW_UPS),
            Self::Skirmishes => pruned(skirmishes::scenario(&dice), USUAL_FOLLOW_UPS),
            Self::Spells => shortened(spells::scenario(&dice), SPELL_FOLLOW_UPS),
            Self::Piles => pruned(piles::scenario(&dice), USUAL_FOLLOW_UPS),
        }
    }
}

/// Makes a valid scenario. Bytes that run out count as zeros, which make the plainest choices.
pub fn scenario(bytes: &mut Unstructured<'_>) -> Scenario {
    let turn = u64::from(bytes.arbitrary::<u8>().unwrap_or(0));
    let scenario = Family::of(turn).generate(bytes);
    if !has_calls(turn) {
        return scenario;
    }
    let most = if Family::of(turn) == Family::Spells { SPELL_FOLLOW_UPS } else { MOST_FOLLOW_UPS };
    shortened(calls::with_calls(&Dice::new(bytes), &scenario), most)
}

/// Whether [`from_seed`] gives a seed the host's calls. About a third of each family have them.
pub fn has_calls(seed: u64) -> bool {
    seed as u8 / 16 % 3 == 1
}

fn mixed<'a>(dice: &'a Dice<'a>) -> Scenario {
    let mut generator = Generator::new(dice, Mood::draw(dice));
    generator.add_settings();
    generator.add_tags();
    generator.add_attributes();
    generator.add_damage();
    generator.add_projectiles();
    generator.add_effects();
    generator.add_abilities();
    generator.add_templates();
    generator.add_mechanisms();
    generator.add_script();
    generator.add_reactions();
    generator.scenario.effects.append(&mut generator.answers);
    generator.scenario
}

/// The scenario of a seed, the same on every machine.
pub fn from_seed(seed: u64) -> Scenario {
    scenario(&mut Unstructured::new(&noise(seed)))
}

/// Two scenarios that differ only in the lengths of their ticks, and whose instances nothing touches.
pub fn pacings(seed: u64) -> [Scenario; 2] {
    pacing::scenarios(&Dice::new(&mut Unstructured::new(&noise(seed)[1..])))
}

/// The bytes that [`from_seed`] reads.
pub fn noise(seed: u64) -> Vec<u8> {
    let choices = words(seed).flat_map(u64::to_le_bytes).take(SEED_BYTES);
    [seed as u8].into_iter().chain(choices).collect()
}

/// SplitMix64.
pub(crate) fn words(mut state: u64) -> impl Iterator<Item = u64> {
    std::iter::repeat_with(move || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    })
}

impl<'a> Arbitrary<'a> for Scenario {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(scenario(bytes))
    }
}

/// What most of the script does.
#[derive(Clone, Copy, Default, PartialEq)]
enum Theme {
    #[default]
    Everything,
    /// A long run of periodic effects that coincide, are refreshed and are removed.
    Pulses,
    /// Dozens of queued hits on a few entities, some of which die midway.
    Bursts,
    Abilities,
    /// About a hundred entities that act at once.
    Crowds,
}

#[derive(Clone, Copy, Default)]
struct Mood {
    theme: Theme,
    uses: Mechanisms,
    tight_limits: bool,
    /// Attributes leave their usual roles: one definition's shield is another's power or armor.
    tangled: bool,
    /// More than 32 tags are queried.
    many_tags: bool,
    /// Values near the end of `f32`, and deltas of days.
    huge: bool,
    /// Periods under a millisecond.
    fine_periods: bool,
    /// Steps with stale names, missing keys and bad numbers; templates with missing parts.
    careless: bool,
    /// References that differ in case from their declarations.
    mixed_case: bool,
    /// Abilities whose last effect fails, so that all before it are undone.
    undoing: bool,
}

impl Mood {
    fn draw(dice: &Dice) -> Self {
        use Theme::{Abilities, Bursts, Crowds, Everything, Pulses};
        Self {
            theme: match dice.chance(7) {
                true => Crowds,
                false => dice.pick(&[Everything, Everything, Pulses, Bursts, Abilities]),
            },
            uses: Mechanisms::draw(dice),
            tight_limits: dice.chance(25),
            tangled: dice.chance(35),
            many_tags: dice.chance(12),
            huge: dice.chance(20),
            fine_periods: dice.chance(12),
            careless: dice.chance(35),
            mixed_case: dice.chance(15),
            undoing: dice.chance(25),
        }
    }
}

/// Adds one part of the scenario at a time. A part refers only to those added before it.
struct Generator<'a> {
    dice: &'a Dice<'a>,
    mood: Mood,
    scenario: Scenario,
    memory: steps::Memory,
    /// Effects that only triggers can apply, kept out of the script's sight.
    answers: Table<Effect>,
}

impl<'a> Generator<'a> {
    fn new(dice: &'a Dice<'a>, mood: Mood) -> Self {
        let (scenario, memory, answers) = Default::default();
        Self { dice, mood, scenario, memory, answers }
    }

    fn add_settings(&mut self) {
        let dice = self.dice;
        self.scenario.version = dice.maybe(50, || 1);
        self.scenario.rate = dice.maybe(70, || dice.pick(&[10, 20, 7, 30, 60, 144, 3]));
        let tight = if self.mood.tight_limits { 50 } else { 0 };
        let queue = || {
            dice.maybe(tight, || QueueLimits {
                per_tick: dice.maybe(70, || dice.pick(&[1, 2, 3, 10])),
                pending: dice.maybe(60, || dice.pick(&[1, 2, 4, 8, 30, 0])),
            })
        };
        self.scenario.limits = Limits {
            catch_up: dice.maybe(50, || dice.pick(&[1, 2, 3, 5])),
            effects_per_entity: dice.maybe(tight, || dice.pick(&[1, 2, 3, 4, 6, 0])),
            projectiles: dice.maybe(tight, || dice.pick(&[1, 2, 3, 0])),
            entities: None,
            follow_ups: None,
            state_restore: queue(),
            attribute_restore: queue(),
            attribute_change: queue(),
            tag_change: queue(),
            instant_effect: queue(),
            persistent_effect: queue(),
            damage: queue(),
            death: queue()
                .or_else(|| dice.maybe(8, || QueueLimits { per_tick: None, pending: Some(1) })),
            ability: queue(),
        };
    }

    /// One way to write a name.
    fn refer(&self, name: impl AsRef<str>) -> Name {
        let name = name.as_ref();
        if self.mood.mixed_case && self.dice.chance(40) {
            name.to_ascii_uppercase().into()
        } else {
            name.into()
        }
    }

    fn key_of<T>(&self, table: &Table<T>) -> Name {
        self.refer(self.dice.pick(&table.keys().collect::<Vec<_>>()))
    }

    /// True now and then, in a careless mood only.
    fn slips(&self, percent: u8) -> bool {
        self.mood.careless && self.dice.chance(percent)
    }
}
