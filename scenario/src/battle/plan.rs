//! A battle as the driver runs it: checked, with ids in place of names.

use std::path::PathBuf;

use maniple_core::rules::SourceValue;
use maniple_core::{
    AbilityId, AttributeId, DamageId, Definitions, EffectId, EventKinds, Fault, TagId, TemplateId,
    time,
};
use maniple_phases::{EntityRef, Spawn};

use super::aim::Aim;
use super::expectation::Expectation;
use super::formation::Formation;
use super::value::Value;
use crate::caps::CapWatch;
use crate::{FileError, Ruleset};

/// The most hits in one attack, and uses of an ability in one turn.
pub(super) const MOST_HITS: u32 = 256;

pub(super) const SECOND: u64 = 1_000_000_000;

/// Past the end of any fight, and far from overflowing.
const LONGEST_TURN: u64 = 1 << 62;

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
    pub rosters: std::sync::Arc<[RosterContents]>,
}

/// A roster's name, and the path and the bytes of its file.
pub(crate) type RosterContents = (String, PathBuf, std::sync::Arc<[u8]>);

impl Plan {
    /// What makes a unit of `squad`, but for its position.
    pub(super) fn spawn(&self, squad: &Squad) -> Spawn {
        let set = |spawn: Spawn, &(attribute, value)| spawn.with_attribute(attribute, value);
        self.orders[squad.orders].attributes.iter().fold(Spawn::new(squad.template), set)
    }
}

/// What a template gives its units of `attribute`.
pub(super) fn start_value(
    definitions: &Definitions,
    template: TemplateId,
    attribute: AttributeId,
) -> Option<f32> {
    let values = &definitions.rules().of(template).attributes;
    values.iter().find(|(own, _)| *own == attribute).map(|&(_, value)| value)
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
    /// Whether its summons fight on when all its own units have fallen.
    pub fights_to_the_last: bool,
    pub wins_on_time: bool,
    /// How many of its units can be in melee at once.
    pub front: u32,
    /// What the army itself sets on its units.
    pub attributes: Vec<(AttributeId, f32)>,
}

impl Army {
    pub(super) fn is_beaten(&self, losses: usize, vital_losses: usize, summons: usize) -> bool {
        (losses >= self.breaking_losses && (summons == 0 || !self.fights_to_the_last))
            || (self.vital_units > 0 && vital_losses == self.vital_units)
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
    /// Whether it stands for the summons of its template, whose `count` is 0.
    pub is_summoned: bool,
    /// Among its group, the lower stands further forward.
    pub rank: f32,
    /// Its first unit's place in its formation.
    pub first_place: usize,
    /// Those that the template is granted, by priority.
    pub abilities: Vec<Choice>,
    /// Whether a cooldown or a cast can end between its turns, for it to act then.
    pub acts_between_turns: bool,
    /// Whether a turn is more than abilities and an attack on anyone.
    pub measures: bool,
    /// Whether it backs away from enemies that come too near.
    pub backs_off: bool,
    /// How many random enemies a turn is expected to pick. It changes only speed.
    pub usual_picks: u8,
}

impl Squad {
    /// Works out what follows from its abilities and its orders.
    pub(super) fn prepare(&mut self, ruleset: &Ruleset, orders: &Orders) {
        let rules = ruleset.definitions().rules();
        let has_dead_zone =
            |choice: &Choice| choice.aimed && rules.of(choice.ability).min_range.is_some();
        self.backs_off = orders.speed.is_some()
            && (orders.keep_distance.is_some()
                || (orders.attack.is_none() && self.abilities.iter().any(has_dead_zone)));
        self.measures = orders.has_reach() || orders.target != Aim::Enemy || orders.is_choosy();

        let is_random = |aim| aim == Aim::Enemy && orders.speed.is_none() && !orders.is_choosy();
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
    pub rank: Option<Value>,
    pub pace: Pace,
    /// Whether the file gives `turn`.
    pub gives_turn: bool,
    pub arrival_nanoseconds: u64,
    pub attack: Option<Attack>,
    pub target: Aim,
    pub prefer: Option<Value>,
    pub taunts: Vec<EffectId>,
    pub max_attackers: Option<Value>,
    pub speed: Option<Value>,
    pub reach: Option<Value>,
    pub sight: Value,
    pub hold: Option<Value>,
    pub keep_distance: Option<Value>,
    pub vital: bool,
}

/// The time between a unit's turns.
#[derive(Clone, Debug)]
pub(crate) enum Pace {
    /// In nanoseconds.
    Fixed(u64),
    /// In seconds, as each turn comes.
    Own(Value),
}

impl Orders {
    /// Whether distance decides whom it can attack.
    #[inline]
    pub(super) fn has_reach(&self) -> bool {
        self.reach.is_some() || self.speed.is_some()
    }

    /// A reach of 0, as sheets give for melee, is the usual one of those who walk.
    #[inline]
    pub(super) fn reach(&self, unit: EntityRef, caps: &CapWatch) -> f32 {
        match self.reach.as_ref().map(|reach| reach.of(unit, caps)) {
            Some(reach) if reach > 0.0 => reach,
            _ if self.has_reach() => 1.0,
            _ => f32::INFINITY,
        }
    }

    /// Whether its opponent is settled before the turns, one unit after another.
    #[inline]
    pub(super) fn is_choosy(&self) -> bool {
        self.prefer.is_some() || self.max_attackers.is_some() || !self.taunts.is_empty()
    }

    /// Each value, with its key.
    pub(super) fn values(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        let pace = if let Pace::Own(value) = &self.pace { Some(value) } else { None };
        let values = [
            ("turn", pace),
            ("amount", self.attack.as_ref().map(|attack| &attack.amount)),
            ("rank", self.rank.as_ref()),
            ("prefer", self.prefer.as_ref()),
            ("max_attackers", self.max_attackers.as_ref()),
            ("speed", self.speed.as_ref()),
            ("reach", self.reach.as_ref()),
            ("sight", Some(&self.sight)),
            ("hold", self.hold.as_ref()),
            ("keep_distance", self.keep_distance.as_ref()),
        ];
        values.into_iter().filter_map(|(key, value)| Some((key, value?)))
    }
}

impl Plan {
    /// The length of the turn that `unit` begins, in nanoseconds. One under a tick stops the fight.
    pub(super) fn turn_of(&self, orders: &Orders, unit: EntityRef, caps: &CapWatch) -> u64 {
        let seconds = match &orders.pace {
            Pace::Fixed(nanoseconds) => return *nanoseconds,
            Pace::Own(seconds) => seconds.of(unit, caps),
        };
        let (length, tick) =
            (time::from_sample(seconds, 0), self.ruleset.fixed_step().delta(0).as_nanos() as u64);
        if length < tick {
            let name = self.ruleset.definitions().name(unit.template());
            let origin = match orders.pace {
                Pace::Own(Value::Attribute(own)) => {
                    format!("its `{}` of ", self.ruleset.definitions().name(own))
                }
                _ => String::new(),
            };
            let other = if length > 0 { ", or the file's `rate`" } else { "" };
            let advice = format!(
                "the `turn` of `{name}` is {origin}{seconds} s, which is shorter than one tick; raise it{other}"
            );
            caps.note(Fault::OutOfRange, &advice);
        }
        length.clamp(tick, LONGEST_TURN)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Attack {
    pub definition: DamageId,
    pub amount: Value,
    pub hits: SourceValue,
    pub penetration: f32,
    pub shield_bypass: f32,
    pub blocks: Vec<TagId>,
    pub windup_nanoseconds: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub ability: AbilityId,
    /// An ability that needs no target gets none, so that the target's death cannot spoil it.
    pub aimed: bool,
    /// `None` for the group's own target.
    pub aim: Option<Aim>,
    /// Where it is aimed, in place of at a unit.
    pub point: Option<[f32; 3]>,
    /// The least that its cast and its channel take.
    pub busy_nanoseconds: u64,
    pub times: SourceValue,
}
