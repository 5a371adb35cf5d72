//! A battle as the driver runs it: checked, with ids in place of names.

use std::path::PathBuf;

use maniple_core::rules::SourceValue;
use maniple_core::{AbilityId, AttributeId, DamageId, EventKinds, TagId, TemplateId};
use maniple_phases::Spawn;

use super::aim::Aim;
use super::expectation::Expectation;
use super::formation::Formation;
use crate::{FileError, Ruleset};

/// The most hits in one attack, and uses of an ability in one turn.
pub(super) const MOST_HITS: u32 = 256;

pub(super) const SECOND: u64 = 1_000_000_000;

const MOST_USUAL_PICKS: u8 = 3;

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub ruleset: Ruleset,
    pub health: AttributeId,
    pub cost: Option<AttributeId>,
    pub seed: u64,
    pub tick_limit: u64,
    pub armies: Vec<Army>,
    pub orders: Vec<Orders>,
    pub squads: Vec<Squad>,
    /// The sum of the squads' counts.
    pub units: usize,
    /// The kinds of event in which a cap can show.
    pub cap_events: EventKinds,
    /// Whether a world can list those who fall and rise. If not, each roll call reads every unit.
    pub lists_falls: bool,
    /// A fault in them stops only a gate, so that the file still takes a roster with other units.
    pub expectations: std::sync::Arc<Result<Vec<Expectation>, FileError>>,
    /// What each of the options' settings found at its key.
    pub replaced: std::sync::Arc<[String]>,
    pub roster_files: Vec<PathBuf>,
    /// The name and the CSV of each roster.
    pub roster_contents: Vec<(String, std::sync::Arc<[u8]>)>,
}

impl Plan {
    /// What makes a unit of `squad`, but for its position.
    pub(super) fn spawn(&self, squad: &Squad) -> Spawn {
        let set = |spawn: Spawn, &(attribute, value)| spawn.with_attribute(attribute, value);
        self.orders[squad.orders].attributes.iter().fold(Spawn::new(squad.template), set)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Army {
    pub name: String,
    /// The place of its team's first army.
    pub team: usize,
    /// It is beaten once this many of its units have fallen.
    pub breaking_losses: usize,
    /// It is also beaten once it has lost this many vital units, unless that is 0.
    pub vital_units: usize,
    pub wins_on_time: bool,
    /// What the army itself sets on its units.
    pub attributes: Vec<(AttributeId, f32)>,
}

impl Army {
    pub(super) fn is_beaten(&self, losses: usize, vital_losses: usize) -> bool {
        losses >= self.breaking_losses || (self.vital_units > 0 && vital_losses == self.vital_units)
    }
}

/// The units that one group takes from one template.
#[derive(Clone, Debug)]
pub(crate) struct Squad {
    pub army: usize,
    /// A place in [`Plan::orders`].
    pub orders: usize,
    pub template: TemplateId,
    pub count: usize,
    /// Of one unit, if the battle has costs.
    pub cost: Option<f64>,
    /// Its first unit's place in its formation.
    pub first_place: usize,
    /// Those that the template is granted, by priority.
    pub abilities: Vec<Choice>,
    /// Whether a cooldown or a cast can end between its turns, for it to act then.
    pub acts_between_turns: bool,
    /// How many random enemies a turn is expected to pick. It changes only speed.
    pub usual_picks: u8,
}

impl Squad {
    pub(super) fn expect_picks(&mut self, orders: &Orders) {
        let is_random = |aim| aim == Aim::Enemy && orders.speed.is_none();
        let uses = (self.abilities.iter())
            .filter(|choice| choice.aimed && is_random(choice.aim.unwrap_or(orders.target)))
            .map(|choice| choice.times);
        let hits =
            orders.attack.iter().filter(|_| is_random(orders.target)).map(|attack| attack.hits);
        let picks = uses.chain(hits).map(|count| match count {
            SourceValue::Constant(count) => (count as u8).min(MOST_USUAL_PICKS),
            SourceValue::Attribute(_) => MOST_USUAL_PICKS,
        });
        self.usual_picks = picks.max().unwrap_or(0);
    }
}

/// What the units of one group share.
#[derive(Clone, Debug)]
pub(crate) struct Orders {
    pub attributes: Vec<(AttributeId, f32)>,
    pub formation: Formation,
    /// How many units stand in the formation, with those of other groups that share it.
    pub places: usize,
    pub turn_nanoseconds: u64,
    /// Whether the file gives `turn`.
    pub gives_turn: bool,
    pub arrival_nanoseconds: u64,
    pub attack: Option<Attack>,
    pub target: Aim,
    pub speed: Option<SourceValue>,
    /// Infinite if distance plays no part.
    pub reach: f32,
    /// Whether the file gives `reach`.
    pub gives_reach: bool,
    pub sight: f32,
    pub vital: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Attack {
    pub definition: DamageId,
    pub amount: SourceValue,
    pub hits: SourceValue,
    pub penetration: f32,
    pub shield_bypass: f32,
    pub blocks: Vec<TagId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub ability: AbilityId,
    /// An ability that needs no target gets none, so that the target's death cannot spoil it.
    pub aimed: bool,
    /// `None` for the group's own target.
    pub aim: Option<Aim>,
    pub times: SourceValue,
}
