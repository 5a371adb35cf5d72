//! Writes to health that are no hits, and so know nothing of death.

use std::collections::BTreeMap;

use maniple_core::{
    AbilityDefinition, AttributeDefinition, Change, ChangeOp, DamageDefinition, DeathPolicy,
    Definitions, EffectDefinition, Magnitude, Operand, ProjectileDefinition, TemplateDefinition,
};

use super::finding::{Finding, each};

/// The sign that a magnitude is likely to have. What it reads is taken to be positive.
fn sign(magnitude: &Magnitude) -> f32 {
    match &magnitude.of {
        None => magnitude.base,
        Some(Operand::Formula(text)) => {
            if text.trim_start_matches([' ', '(', '0']).starts_with('-') { -1.0 } else { 1.0 }
        }
        Some(_) => magnitude.scale,
    }
}

/// Whether one of `queries` is `tag` or an ancestor of it.
fn matches(queries: &[String], tag: &str) -> bool {
    let ancestors = tag.match_indices('.').map(|(end, _)| &tag[..end]);
    ancestors.chain([tag]).any(|name| queries.iter().any(|query| query.eq_ignore_ascii_case(name)))
}

/// The first damage definition that `keep` accepts, for each health attribute in lower case.
fn by_health(
    definitions: &Definitions,
    keep: impl Fn(&DamageDefinition) -> bool,
) -> BTreeMap<String, (&str, &DamageDefinition)> {
    let mut found = BTreeMap::new();
    for (name, damage) in each::<DamageDefinition>(definitions).filter(|(_, damage)| keep(damage)) {
        found.entry(damage.health.to_ascii_lowercase()).or_insert((name, damage));
    }
    found
}

fn changes(
    definitions: &Definitions,
) -> impl Iterator<Item = (&str, &EffectDefinition, String, &Change)> {
    each::<EffectDefinition>(definitions).flat_map(|(name, effect)| {
        let changes = effect.changes.iter().enumerate();
        changes.map(move |(place, change)| (name, effect, place.to_string(), change))
    })
}

/// For each effect in lower case, the blocking tags of each thing that applies it.
fn guards(definitions: &Definitions) -> BTreeMap<String, Vec<&[String]>> {
    let mut uses: Vec<(&[String], &[String])> = Vec::new();
    let mut triggers = Vec::new();
    for (_, ability) in each::<AbilityDefinition>(definitions) {
        uses.push((&ability.self_effects, &ability.blocks));
        uses.push((&ability.target_effects, &ability.target_blocks));
        uses.push((&ability.optional_effects, &ability.target_blocks));
        if let Some(channel) = &ability.channel {
            uses.push((&channel.self_effects, &channel.blocks));
            uses.push((&channel.target_effects, &[]));
        }
    }
    for (_, effect) in each::<EffectDefinition>(definitions) {
        uses.extend(effect.area.iter().map(|area| (&*area.effects, &*area.blocks)));
        triggers.extend(&effect.triggers);
    }
    for (_, projectile) in each::<ProjectileDefinition>(definitions) {
        uses.push((&projectile.effects, &projectile.blocks));
    }
    triggers.extend(each::<TemplateDefinition>(definitions).flat_map(|(_, own)| &own.triggers));
    uses.extend(triggers.iter().map(|trigger| (std::slice::from_ref(&trigger.effect), &[][..])));
    let mut guards = BTreeMap::<_, Vec<_>>::new();
    for (effects, blocks) in uses {
        for effect in effects {
            guards.entry(effect.to_ascii_lowercase()).or_default().push(blocks);
        }
    }
    guards
}

pub(super) fn revivals(definitions: &Definitions) -> Vec<Finding> {
    let leaves_corpses = by_health(definitions, |damage| damage.on_death != DeathPolicy::Destroy);
    let guards = guards(definitions);
    let findings = changes(definitions).filter_map(|(name, effect, place, change)| {
        let (killer, damage) = leaves_corpses.get(&change.attribute.to_ascii_lowercase())?;
        let heals = change.op != ChangeOp::Multiply && sign(&change.magnitude) > 0.0;
        // A target can die between an application and a pulse.
        let pulses = effect.duration.is_some();
        let key = if pulses { "pulse_blocks" } else { "blocks" };
        let is_safe = |tag: &String| {
            let is_meant = matches(&effect.requires, tag) || matches(&effect.remove_tags, tag);
            let users = guards.get(&name.to_ascii_lowercase());
            let is_guarded = match pulses {
                true => matches(&effect.pulse_blocks, tag) || matches(&effect.suspended_by, tag),
                false => {
                    matches(&effect.blocks, tag)
                        || users.is_some_and(|all| all.iter().all(|blocks| matches(blocks, tag)))
                }
            };
            is_meant || is_guarded
        };
        let has_condition = !pulses && effect.when.is_some();
        if !heals || has_condition || damage.death_tag.as_ref().is_some_and(is_safe) {
            return None;
        }
        let advice = match &damage.death_tag {
            Some(tag) => format!("add `{key} = [\"{tag}\"]` to this effect"),
            None => format!(
                "give `{killer}` a `death_tag` and list it in this effect's `{key}`, \
                 or set `on_death = \"destroy\"`"
            ),
        };
        let message = format!("this heal can revive those whom `{killer}` has killed");
        Some(Finding::new(&["effects", name, "changes", &place], message, advice))
    });
    findings.collect()
}

pub(super) fn drains(definitions: &Definitions) -> Vec<Finding> {
    let mut exposed = by_health(definitions, |_| true);
    let watched = by_health(definitions, |damage| damage.kills_on_any_write);
    exposed.retain(|health, _| {
        let attribute =
            definitions.id(health).ok().and_then(|id| definitions.get::<AttributeDefinition>(id));
        let stays_above_zero = attribute.is_some_and(|own| own.min.is_some_and(|min| min > 0.0));
        !watched.contains_key(health) && !stays_above_zero
    });
    let finding = |path: &[&str], attribute: &str| {
        let (damage, _) = exposed.get(&attribute.to_ascii_lowercase())?;
        Some(Finding::new(
            path,
            format!("this can take `{attribute}` to 0 with no death: no kill, tag or destruction"),
            format!("deal it as `damage`, or set `kills_on_any_write = true` in `{damage}`"),
        ))
    };
    let mut findings = Vec::new();
    for (name, _, place, change) in changes(definitions) {
        let sign = sign(&change.magnitude);
        if sign < 0.0 || (sign == 0.0 && change.op != ChangeOp::Add) {
            findings.extend(finding(&["effects", name, "changes", &place], &change.attribute));
        }
    }
    for (name, ability) in each::<AbilityDefinition>(definitions) {
        for (place, cost) in ability.costs.iter().enumerate() {
            let path = ["abilities", name, "costs", &place.to_string()];
            findings.extend(finding(&path, &cost.attribute).filter(|_| sign(&cost.amount) > 0.0));
        }
    }
    findings
}
