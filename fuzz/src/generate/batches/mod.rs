//! Long runs of like work, and changes to the world in the middle of them.
//!
//! An engine may work out a run of requests, pulses, impacts or follow-ups before it commits the
//! first. These scenarios show whether it notices each change that such a plan depends on. So their
//! requests mostly succeed, their formulas pass on any change in what they read, and their
//! disturbances are few or all of one kind: a change that is noticed could hide one that is not.

mod ambushes;
mod definitions;
mod disturbances;
mod episodes;
mod formulas;
mod requests;

use std::collections::BTreeMap;

use serde_json::json;

use super::{Generator, Mood, dice::Dice, draft::Draft};
use crate::scenario::Scenario;

/// How many damage definitions, instant effects, lasting effects and abilities there are to mix.
const VARIANTS: usize = 3;

pub fn scenario<'a>(dice: &'a Dice<'a>) -> Scenario {
    let mut mixed = Generator::new(dice, Mood::default());
    mixed.add_tags();
    mixed.add_tables();
    let draft = Draft::new(json!({ "tags": mixed.scenario.tags, "tables": mixed.scenario.tables }));
    let mut batches = Batches {
        dice,
        mixed,
        draft,
        tags: Tags::draw(dice),
        reads_pools: dice.chance(30),
        has_host_code: dice.chance(25),
        declares_lives: dice.chance(40),
        is_disturbed: dice.chance(80),
        cast: Cast::default(),
        request_counts: BTreeMap::new(),
        instance_count: 0,
    };
    batches.has_host_code &= batches.is_disturbed;
    batches.add_definitions();
    batches.add_episodes();
    if !batches.is_disturbed {
        batches.add_ambushes();
    }
    batches.draft.finish()
}

struct Batches<'a> {
    dice: &'a Dice<'a>,
    /// It writes formulas of any shape.
    mixed: Generator<'a>,
    draft: Draft,
    tags: Tags,
    /// Whether formulas read health and mana, which nearly every commit changes.
    reads_pools: bool,
    has_host_code: bool,
    /// Whether every pool that is hit is life, so that some members have several.
    declares_lives: bool,
    /// Whether there are reactions. Triggers, and the requests themselves, disturb a run anyway.
    /// Without reactions, nothing else keeps hits from committing in runs, and [`ambushes`] follow.
    is_disturbed: bool,
    cast: Cast,
    /// The last id in each queue, but for what reactions add.
    request_counts: BTreeMap<&'static str, usize>,
    /// A guess at the last effect handle.
    instance_count: usize,
}

/// The entities of the current episode. One can be in both lists.
#[derive(Default)]
struct Cast {
    sources: Vec<String>,
    targets: Vec<String>,
}

/// Rules read all of these tags, so the few that matter fall anywhere in a set of several words.
struct Tags {
    all: Vec<String>,
    required: String,
    blocked: String,
    /// Formulas read these.
    counted: [String; 2],
    /// Everyone holds these, and they must not be taken for any of the others.
    decoys: [String; 3],
}

impl Tags {
    fn draw(dice: &Dice) -> Self {
        let count = dice.pick(&[7, 7, 50, 70, 140]);
        let all: Vec<String> = (0..count).map(|number| format!("Flag{number:03}")).collect();
        let mut unused = all.clone();
        let mut take = || unused.remove(dice.below(unused.len()));
        Self {
            required: take(),
            blocked: take(),
            counted: [take(), take()],
            decoys: [take(), take(), take()],
            all,
        }
    }
}
