//! A hit's formula, put in words around the numbers that the engine reported.

use maniple_core::formula::damage::{Constants, Curve, Inputs, SourceValues, assess};
use maniple_core::rules::Round;
use maniple_core::{
    DamageDefinition, DamageOutcome, DamageStage, Definitions, EffectDefinition, Magnitude,
    Mitigation, Operand, StageOp, StageOutcome,
};

use super::approach::Approach;
use super::number::number;

/// A longer `when` of a stage would bury the sum.
const LONGEST_CONDITION: usize = 80;

/// One line of a hit's formula.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitStep {
    /// `when`, `amount`, `power`, `critical`, `mitigation`, `minimum`, `shield`, `health`, or a stage's
    /// `op`.
    pub name: &'static str,
    /// The sum, for people. Its wording may change in any release.
    pub arithmetic: String,
    /// The damage after it. For `when` it is 1, and for `health` the health that is left.
    pub result: f32,
    /// What its formula read and rolled, as far as that is known: `2d6 rolled 3 + 5`. For people too.
    pub inputs: Vec<String>,
}

pub(super) fn steps(
    definitions: &Definitions,
    hit: &DamageOutcome,
    approach: &Approach,
) -> Vec<HitStep> {
    let Some(rule) = definitions.get::<DamageDefinition>(hit.definition) else { return Vec::new() };
    let mut steps = Vec::new();
    let mut worked = |name, arithmetic, result, inputs: &[String]| {
        steps.push(HitStep { name, arithmetic, result, inputs: inputs.to_vec() });
    };
    let workings = &approach.workings;

    let effect = hit.cause.effect.and_then(|id| definitions.get::<EffectDefinition>(id));
    let authored =
        effect.filter(|_| hit.cause.flight.is_none()).and_then(|own| own.damage.as_ref());
    if let Some(when) = effect.and_then(|own| formula(own.when.as_ref()?)) {
        worked("when", when, 1.0, &workings.when);
    }
    let amount = authored.and_then(|own| formula(&own.amount)).unwrap_or_default();
    worked("amount", amount, hit.requested, &workings.amount);
    let powered = (hit.requested + hit.power).max(0.0);
    if let Some(power) = &rule.power {
        let sum = format!("{} + {} from {power}", number(hit.requested), number(hit.power));
        worked("power", sum, powered, &[]);
    }
    if hit.crit_chance > 0.0 {
        let (roll, chance) = (number(approach.roll), number(hit.crit_chance));
        let sum = match hit.critical {
            true => {
                let factor = number(hit.crit_multiplier);
                format!("roll {roll} is below {chance}: {} * {factor}", number(powered))
            }
            false => format!("roll {roll} is not below {chance}"),
        };
        worked("critical", sum, hit.pre_mitigation, &[]);
    }

    let listed = hit.stages.as_deref().map_or(&[][..], Vec::as_slice);
    let (own, wards) = listed.split_at(listed.partition_point(|stage| stage.effect.is_none()));
    let mut left = hit.pre_mitigation;
    for stage in own {
        if let Some(authored) = rule.stages.get(stage.place as usize) {
            let tags = workings.stages.get(stage.place as usize).map_or(&[][..], Vec::as_slice);
            worked(stage.op.name(), stage_sum(authored, stage), stage.after, tags);
        }
        left = stage.after;
    }
    let mut step = |name, arithmetic, result| worked(name, arithmetic, result, &[]);
    if rule.stages.is_empty() {
        if let Some((sum, mitigated)) = mitigation(rule, hit, approach.penetration) {
            step("mitigation", sum, mitigated);
            left = mitigated;
        }
        if hit.pre_mitigation > 0.0 && rule.minimum > left {
            step("minimum", format!("at least {}", number(rule.minimum)), rule.minimum);
            left = rule.minimum;
        }
    }
    // The definition's shield comes after the first round of the instances' stages.
    let (early, late) = wards.split_at(wards.partition_point(|stage| is_early(definitions, stage)));
    for stage in early {
        step(stage.op.name(), ward_sum(definitions, stage), stage.after);
        left = stage.after;
    }
    let passed = late.first().map_or(hit.health_damage + hit.overkill, |stage| stage.before);
    if let Some(shield) = rule.shield.as_ref().filter(|_| approach.shield > 0.0) {
        let [all, taken, held] = [left, (left - passed).max(0.0), approach.shield].map(number);
        let mut sum = format!("{all} - {taken}, of {held} {shield}");
        if approach.shield_bypass > 0.0 {
            sum += &format!(", which {} of the hit passes", number(approach.shield_bypass));
        }
        step("shield", sum, passed);
        left = passed;
    }
    for stage in late {
        step(stage.op.name(), ward_sum(definitions, stage), stage.after);
        left = stage.after;
    }
    let mut sum = format!("{} - {}", number(hit.health_before), number(left));
    if hit.overkill > 0.0 {
        sum += &format!(", with {} overkill", number(hit.overkill));
    }
    step("health", sum, hit.health_after);
    steps
}

/// A magnitude as it was written, unless it is a constant.
fn formula(magnitude: &Magnitude) -> Option<String> {
    let operand = match magnitude.of.as_ref()? {
        Operand::Formula(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
        Operand::Source(name) => format!("source.{name}"),
        Operand::Target(name) => format!("target.{name}"),
        Operand::Param(name) => format!("param.{name}"),
        _ => return None,
    };
    Some(match (magnitude.base, magnitude.scale) == (0.0, 1.0) {
        true => operand,
        false => format!("{} + {} * {operand}", number(magnitude.base), number(magnitude.scale)),
    })
}

fn mitigation(
    rule: &DamageDefinition,
    hit: &DamageOutcome,
    penetration: f32,
) -> Option<(String, f32)> {
    let (damage, effective) = (number(hit.pre_mitigation), (hit.mitigation - penetration).max(0.0));
    let (by, constant) = (number(effective), number(rule.armor_constant));
    let mut sum = match rule.mitigation {
        Mitigation::Flat => format!("{damage} - {by}"),
        Mitigation::Percent => format!("{damage} * (1 - {})", number(effective.min(1.0))),
        Mitigation::ArmorRatio => format!("{damage} * {constant} / ({constant} + {by})"),
        _ => return None,
    };
    sum += &format!(", from {}", rule.mitigation_attribute.as_ref()?);
    if penetration != 0.0 {
        sum += &format!(" {} less {} penetration", number(hit.mitigation), number(penetration));
    }
    // The outcome has only the damage after the minimum, so the engine's formula runs without one.
    let curve = Curve::new(rule.mitigation, rule.armor_constant);
    let constants = Constants { power_scale: 0.0, curve, mitigation_scale: 1.0, minimum: 0.0 };
    let inputs =
        Inputs { amount: hit.pre_mitigation, penetration, crit_roll: 1.0, shield_bypass: 0.0 };
    let source = SourceValues { power: 0.0, crit_chance: 0.0, crit_multiplier: 1.0 };
    let (assessment, is_finite) = assess(&constants, &inputs, &source, hit.mitigation);
    is_finite.then_some((sum, assessment.final_damage))
}

fn is_early(definitions: &Definitions, stage: &StageOutcome) -> bool {
    let wards = stage.effect.map(|effect| &definitions.rules().of(effect).persistence.wards);
    wards.is_some_and(|wards| wards[stage.place as usize].round == Round::Adjust)
}

/// The sum of a stage that an instance brought.
fn ward_sum(definitions: &Definitions, stage: &StageOutcome) -> String {
    let Some(effect) = stage.effect else { return String::new() };
    let stages = definitions.get::<EffectDefinition>(effect).map(|own| &own.stages);
    let shield = DamageStage::new(StageOp::Absorb, 1.0);
    let authored = stages.and_then(|stages| stages.get(stage.place as usize)).unwrap_or(&shield);
    format!("{}, by {}", stage_sum(authored, stage), definitions.name(effect))
}

fn stage_sum(authored: &DamageStage, stage: &StageOutcome) -> String {
    let (damage, by) = (number(stage.before), number(stage.by));
    let subject = authored.pool.as_deref().or(authored.name.as_deref()).unwrap_or("a shield");
    let constant = number(authored.constant.unwrap_or(100.0));
    let sum = match stage.op {
        StageOp::Scale => format!("{damage} * {by}"),
        StageOp::Subtract => format!("{damage} - {by}"),
        StageOp::Ratio => format!("{damage} * {constant} / ({constant} + {by})"),
        StageOp::Floor => format!("at least {by}"),
        StageOp::Absorb => {
            format!("{damage} - {}, of {subject}", number(stage.before - stage.after))
        }
        _ => format!("{subject}({damage}, {by})"),
    };
    let reasons = [
        authored.by.as_ref().and_then(formula).map(|by| format!("from {by}")),
        authored.damage_type.as_ref().map(|tag| format!("for {tag}")),
        authored.against.as_ref().map(|tag| format!("against {tag}")),
        authored.when.as_ref().and_then(formula).map(|when| match when.len() {
            ..=LONGEST_CONDITION => format!("as {when}"),
            _ => "as its `when` holds".to_owned(),
        }),
    ];
    reasons.into_iter().flatten().fold(sum, |sum, reason| format!("{sum}, {reason}"))
}
