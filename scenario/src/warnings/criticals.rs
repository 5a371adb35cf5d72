//! A hit that is given no roll has a roll of 1, which is below no chance.

use std::collections::BTreeSet;

use maniple_core::{
    DamageDefinition, Definitions, EffectDefinition, NumberOrAttribute, TemplateDefinition,
};
use serde_json::Value;

use super::finding::{Finding, each, walk};
use crate::Document;

const ADVICE: &str = "add `crit_roll = \"random()\"` to the hit";

pub(super) fn find(definitions: &Definitions, document: &Document, tree: &Value) -> Vec<Finding> {
    let with_chance: BTreeSet<_> = each::<DamageDefinition>(definitions)
        .filter(|(_, damage)| damage.crit_chance != NumberOrAttribute::Number(0.0))
        .map(|(name, _)| name)
        .collect();
    // A battle rolls for each attack and ability.
    let mut rolls = document.has_key("battle");
    walk("", tree, &mut |_, text| rolls |= text.eq_ignore_ascii_case("crit_roll"));
    if !rolls {
        let advice = format!("{ADVICE}, or give each request a `crit_roll`");
        let message = "nothing in this file rolls for it, and a hit with no roll is never critical";
        let finding = |name| Finding::new(&["damage", name, "crit_chance"], message, &advice);
        return with_chance.into_iter().map(finding).collect();
    }

    let mut triggered = BTreeSet::new();
    for (_, template) in each::<TemplateDefinition>(definitions) {
        let effects = template.triggers.iter().map(|trigger| &trigger.effect);
        triggered.extend(effects.chain(&template.effects).map(|name| name.to_ascii_lowercase()));
    }
    for (_, effect) in each::<EffectDefinition>(definitions) {
        triggered.extend(effect.triggers.iter().map(|own| own.effect.to_ascii_lowercase()));
    }
    let findings = each::<EffectDefinition>(definitions).filter_map(|(name, effect)| {
        let hit = effect.damage.as_ref().filter(|hit| hit.crit_roll.is_none())?;
        let damage = definitions.id::<maniple_core::DamageId>(&hit.definition).ok()?;
        let damage = definitions.name(damage);
        (with_chance.contains(damage) && triggered.contains(&name.to_ascii_lowercase())).then(
            || {
                let message = format!(
                    "a trigger brings no roll, so the critical chance of `{damage}` is lost"
                );
                Finding::new(&["effects", name, "damage"], message, ADVICE)
            },
        )
    });
    findings.collect()
}
