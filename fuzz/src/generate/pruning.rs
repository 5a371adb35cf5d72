//! Keeping a run short. Areas and triggers multiply each other, and no limit cuts work with no loop.

use crate::model;
use crate::scenario::{Magnitude, Scenario};

/// No generated scenario asks for more follow-ups through its areas and triggers. A batch needs as many.
pub const MOST_FOLLOW_UPS: usize = 2500;
pub const SPELL_FOLLOW_UPS: usize = 1250;
pub const USUAL_FOLLOW_UPS: usize = 600;

/// The mildest first.
const CUTS: [fn(&mut Scenario); 4] = [
    |scenario| {
        let areas = scenario.effects.values_mut().flat_map(|effect| &mut effect.area);
        areas.for_each(|area| area.nearest = Some(Magnitude::Constant(3.0)));
    },
    |scenario| scenario.effects.values_mut().for_each(|effect| effect.triggers.clear()),
    |scenario| scenario.templates.values_mut().for_each(|template| template.triggers.clear()),
    |scenario| scenario.effects.values_mut().for_each(|effect| effect.area = None),
];

pub fn pruned(mut scenario: Scenario, follow_ups: usize) -> Scenario {
    for cut in CUTS {
        if !can_multiply(&scenario) || model::run_within(&scenario, follow_ups).is_some() {
            break;
        }
        cut(&mut scenario);
    }
    scenario
}

/// For a scenario whose effects are too closely knit to cut.
pub fn shortened(mut scenario: Scenario, follow_ups: usize) -> Scenario {
    while model::run_within(&scenario, follow_ups).is_none() {
        scenario.steps.truncate(scenario.steps.len() * 2 / 3);
    }
    scenario
}

fn can_multiply(Scenario { effects, templates, .. }: &Scenario) -> bool {
    effects.values().any(|effect| effect.area.is_some() || !effect.triggers.is_empty())
        || templates.values().any(|template| !template.triggers.is_empty())
}
