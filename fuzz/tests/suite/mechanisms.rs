//! Each optional key really decides something in generated scenarios.

use maniple_fuzz::{
    generate::{Family, MOST_FOLLOW_UPS},
    model,
    scenario::Scenario,
};
use toml::Value;

use crate::seeds;

/// The path of each key. `*` is any name or place, and `KEY=VALUE` takes only that value.
const KEYS: &str = "
    limits.follow_ups  steps.*.type  steps.*.value=77
    damage.*.kills_on_any_write  damage.*.requires_any  damage.*.stages.*.by  damage.*.stages.*.when
    damage.*.stages.*.type  damage.*.stages.*.against  damage.*.stages.*.constant
    damage.*.stages.*.op=subtract  damage.*.stages.*.op=ratio  damage.*.stages.*.op=absorb
    damage.*.stages.*.op=floor  damage.*.stages.*.op=host
    effects.*.when  effects.*.requires_any  effects.*.damage.crit_roll  effects.*.damage.type
    effects.*.suspended_by  effects.*.immune_to  effects.*.triggers
    effects.*.modifiers.*.live  effects.*.modifiers.*.group
    effects.*.stacking.extend  effects.*.stacking.expiry  effects.*.stacking.overflow
    effects.*.stacking.at_limit=remove
    effects.*.area.radius  effects.*.area.angle  effects.*.area.size  effects.*.area.nearest
    effects.*.area.around  effects.*.area.team  effects.*.area.relation  effects.*.area.blocks
    effects.*.area.requires_any  effects.*.area.include_source
    projectiles.*.motion  projectiles.*.gravity  projectiles.*.pierce  projectiles.*.effects
    projectiles.*.team  projectiles.*.blocks  projectiles.*.damage.crit_roll
    abilities.*.optional_effects  abilities.*.interrupted_by  abilities.*.requires_any
    abilities.*.target_requires_any
    templates.*.params  templates.*.effects  templates.*.extends
    templates.*.triggers.*.whose  templates.*.triggers.*.name  templates.*.triggers.*.type
    templates.*.triggers.*.when  templates.*.triggers.*.to  templates.*.triggers.*.credit
    templates.*.triggers.*.chain  templates.*.triggers.*.on=damage_applied
    templates.*.triggers.*.on=entity_killed  templates.*.triggers.*.on=effect_executed
    templates.*.triggers.*.on=effect_applied  templates.*.triggers.*.on=effect_removed
    templates.*.triggers.*.on=attribute_changed  templates.*.triggers.*.on=tag_changed
    templates.*.triggers.*.on=ability_committed";

/// The keys about death, which skirmishes reach.
const DEATH_KEYS: &str = "
    damage.*.life  damage.*.kills_on_any_write  damage.*.on_death=corpse  damage.*.reject_dead
    templates.*.on_death  effects.*.revives  effects.*.remove_tags  effects.*.outlasts_death
    effects.*.area.include_dead  projectiles.*.include_dead  effects.bomb.triggers.*.name";

/// The keys that spells reach.
const SPELL_KEYS: &str = "
    limits.entities  attributes.*.keeps_percentage  templates.*.radius
    steps.*.cooldown  steps.*.shared_cooldown  steps.*.charges
    effects.*.params  effects.*.shared_cooldown  effects.*.interrupts  effects.*.activates
    effects.*.target_effects  effects.*.source_effects  effects.*.destroys
    effects.*.damage.type_from  effects.*.damage.type_by
    effects.*.dispels.*.own  effects.*.dispels.*.count  effects.*.dispels.*.stacks
    effects.*.dispels.*.oldest_first
    effects.*.ability_changes.*.ability  effects.*.ability_changes.*.class
    effects.*.ability_changes.*.like_cast  effects.*.ability_changes.*.group
    effects.*.ability_changes.*.op  effects.*.ability_changes.*.cooldown
    effects.*.ability_changes.*.charges  effects.*.ability_changes.*.params
    effects.*.move.distance  effects.*.move.duration  effects.*.move.by_host  effects.*.move.mutual
    effects.*.spawn.count  effects.*.spawn.at  effects.*.spawn.offsets  effects.*.spawn.lifetime
    effects.*.spawn.attributes  effects.*.spawn.effects  effects.*.spawn.owned
    effects.*.area.when  effects.*.area.order  effects.*.area.limit  effects.*.area.jumps
    effects.*.area.exclude_target
    effects.mark1.on_start  effects.mark1.on_end  effects.mark1.strength
    effects.zone4.on_start  effects.zone4.on_end  effects.zone4.strength
    effects.*.stacking.stacks  effects.*.stacking.expiry=each  effects.*.partial_pulse
    effects.*.stages  effects.*.priority  effects.*.stages.*.shared_cooldown
    effects.*.stages.*.spends_stack  effects.*.stages.*.effects  effects.*.stages.*.type
    effects.*.active_when  effects.*.lasts_while  effects.*.abilities  effects.*.live
    effects.*.modifiers.*.live
    projectiles.*.origin  projectiles.*.offset  projectiles.*.fan  projectiles.*.fan.up
    projectiles.*.burst  projectiles.*.chain  projectiles.*.chain.when
    abilities.*.aim=either  abilities.*.min_range  abilities.*.when  abilities.*.holds
    abilities.*.while_busy  abilities.*.classes  abilities.*.channel.when";

/// Takes out a key, or puts a neutral value in its place if it is required. Returns how often.
fn neutralize(value: &mut Value, path: &[&str]) -> usize {
    match (value, path) {
        (Value::Array(items), ["*", rest @ ..]) => {
            items.iter_mut().map(|it| neutralize(it, rest)).sum()
        }
        (Value::Table(table), ["*", rest @ ..]) => {
            table.iter_mut().map(|(_, it)| neutralize(it, rest)).sum()
        }
        (Value::Table(table), [last]) => {
            let Some((key, wanted)) = last.split_once('=') else {
                return usize::from(table.remove(*last).is_some());
            };
            let value =
                table.get_mut(key).filter(|value| value.to_string().trim_matches('"') == wanted);
            let Some(value) = value else { return 0 };
            *value = match key {
                "op" => "scale".into(),
                "at_limit" => "refresh".into(),
                "on" => "nothing".into(),
                "aim" => "point".into(),
                "expiry" => "all".into(),
                "on_death" => "keep".into(),
                _ => 0.into(),
            };
            1
        }
        (Value::Table(table), [key, rest @ ..]) => {
            table.get_mut(*key).map_or(0, |it| neutralize(it, rest))
        }
        _ => 0,
    }
}

#[test]
fn every_optional_key_changes_some_trace() {
    assert_keys_matter(Family::Mixed, KEYS);
}

#[test]
fn every_key_about_death_changes_some_trace() {
    assert_keys_matter(Family::Skirmishes, DEATH_KEYS);
}

#[test]
fn every_key_of_spells_changes_some_trace() {
    assert_keys_matter(Family::Spells, SPELL_KEYS);
}

/// With `FUZZ_CASES` and `--nocapture` it prints in how many of those scenarios each key matters.
fn assert_keys_matter(family: Family, keys: &str) {
    let cases = seeds::setting("FUZZ_CASES");
    let mut counts: Vec<(&str, u64)> = keys.split_whitespace().map(|key| (key, 0)).collect();
    for scenario in (0..cases.unwrap_or(600)).map(|seed| family.scenario(seed)) {
        let document = Value::try_from(&scenario).unwrap();
        let mut copy = document.clone();
        let trace = std::cell::LazyCell::new(|| model::run(&scenario));
        for (key, count) in counts.iter_mut().filter(|(_, count)| cases.is_some() || *count == 0) {
            if neutralize(&mut copy, &key.split('.').collect::<Vec<_>>()) > 0 {
                let changed = std::mem::replace(&mut copy, document.clone());
                let changed: Scenario = changed.try_into().unwrap();
                // The few long runs would take most of the time, and the short ones are enough.
                if cases.is_some() || trace.len() < 800 {
                    let changed = model::run_within(&changed, MOST_FOLLOW_UPS);
                    *count += u64::from(changed.as_ref() != Some(&trace));
                }
            }
        }
        if cases.is_none() && counts.iter().all(|&(_, count)| count > 0) {
            return;
        }
    }
    println!("{counts:?}");
    counts.retain(|&(_, count)| count == 0);
    assert!(counts.is_empty(), "these decide nothing: {counts:?}");
}

#[test]
fn about_a_third_of_scenarios_use_no_optional_key() {
    let plain = crate::generated::RUNS.iter().filter(|(scenario, _)| scenario.tables.is_empty());
    assert!((80..130).contains(&plain.count()));
}
