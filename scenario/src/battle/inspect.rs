//! Refuses a plan that could give no true result, as when its attacks could never land.

use std::collections::BTreeSet;

use maniple_core::rules::SourceValue;
use maniple_core::{Around, AttributeId, Queue, TemplateId};

use super::aim::Aim;
use super::plan::{Attack, MOST_HITS, Pace, Plan, Squad, start_value};
use super::scope::Scope;
use super::starts;
use super::value::Value;
use crate::FileError;

/// `groups` has the place in the file of each of the plan's orders.
pub(super) fn check(plan: &Plan, battle: &Scope, groups: &[Scope]) -> Result<(), FileError> {
    let definitions = battle.definitions;
    let tick_nanoseconds = plan.ruleset.fixed_step().delta(0).as_nanos() as f64;
    let (mut attacks, mut of_enemies) = (BTreeSet::new(), BTreeSet::new());
    let (mut hits_each_tick, mut armed, mut measures) = (0.0, false, false);
    for squad in &plan.squads {
        let (scope, orders) = (&groups[squad.orders], &plan.orders[squad.orders]);
        needs(plan, scope, squad.template, [plan.health], "the battle counts as health")?;
        let set = orders.attributes.iter().map(|&(attribute, _)| attribute);
        needs(plan, scope, squad.template, set, "`attributes` sets")?;
        let times = squad.abilities.iter().filter_map(|choice| choice.times.attribute());
        needs(plan, scope, squad.template, times, "`times` reads")?;
        for (key, value) in orders.values() {
            let purpose = match key {
                "amount" => "its attack reads".to_owned(),
                _ => format!("its order `{key}` reads"),
            };
            needs(plan, scope, squad.template, value.attributes(Around::Source), &purpose)?;
            measures |= value.reads_distance();
            let team = plan.armies[squad.army].team;
            of_enemies
                .extend(value.attributes(Around::Target).map(|attribute| (attribute, team, key)));
        }
        let mut aims =
            squad.abilities.iter().filter_map(|choice| choice.aim).chain([orders.target]);
        measures |= orders.has_reach()
            || !matches!(orders.sight, Value::Constant(f32::INFINITY))
            || aims.any(Aim::is_nearest);
        armed |= orders.attack.is_some() || !squad.abilities.is_empty();
        let Some(attack) = &orders.attack else { continue };
        let reads = definitions.rules().of(attack.definition).source_reads();
        let reads = reads.chain(attack.hits.attribute());
        needs(plan, scope, squad.template, reads, "its attack reads")?;
        attacks.insert((attack.definition, plan.armies[squad.army].team));
        let hits = f64::from(first_hits(scope, plan, squad, attack)?) * squad.count as f64;
        if let Pace::Fixed(turn) = orders.pace {
            hits_each_tick += hits * tick_nanoseconds / turn as f64;
        }
    }
    battle.at("armies").require(armed, "no unit has an `attack` or an ability")?;
    let is_nowhere = |squad: &&Squad| !definitions.rules().of(squad.template).position;
    if measures && let Some(squad) = plan.squads.iter().find(is_nowhere) {
        let name = definitions.name(squad.template);
        let reason = format!("distance counts in this battle, so `{name}` needs `position = true`");
        return Err(groups[squad.orders].invalid(reason));
    }

    for (attribute, team, key) in of_enemies {
        for squad in plan.squads.iter().filter(|squad| plan.armies[squad.army].team != team) {
            needs(
                plan,
                &groups[squad.orders],
                squad.template,
                [attribute],
                &format!("an enemy's `{key}` reads"),
            )?;
        }
    }
    let attacks: Vec<_> = attacks.into_iter().collect();
    for users in attacks.chunk_by(|left, right| left.0 == right.0) {
        let rule = definitions.rules().of(users[0].0);
        let purpose = format!("`{}` needs of its target", definitions.name(users[0].0));
        let is_enemy =
            |squad: &&Squad| users.iter().any(|&(_, team)| team != plan.armies[squad.army].team);
        for squad in plan.squads.iter().filter(is_enemy) {
            let reads = rule.writes().chain(rule.defence);
            needs(plan, &groups[squad.orders], squad.template, reads, &purpose)?;
        }
    }

    let budget = definitions.limits().queue(Queue::Damage);
    let budget = budget.per_tick.min(budget.pending);
    if hits_each_tick > f64::from(budget) {
        return Err(battle.at("armies").invalid(format!(
            "the attacks come to about {hits_each_tick:.0} hits in each tick, and the limit is \
             {budget}; raise `rate`, or `per_tick` and `pending` in [limits.damage]"
        )));
    }
    match starts::dead_army(plan) {
        Some((army, reason)) => Err(battle.at("armies").at(army).at("units").invalid(reason)),
        None => Ok(()),
    }
}

fn needs(
    plan: &Plan,
    scope: &Scope,
    template: TemplateId,
    attributes: impl IntoIterator<Item = AttributeId>,
    purpose: &str,
) -> Result<(), FileError> {
    let mut attributes = attributes.into_iter();
    match attributes
        .find(|&attribute| start_value(scope.definitions, template, attribute).is_none())
    {
        None => Ok(()),
        Some(attribute) => Err(scope.invalid(plan.lack(template, attribute, purpose))),
    }
}

/// The hits in one attack as the battle starts.
fn first_hits(
    scope: &Scope,
    plan: &Plan,
    squad: &Squad,
    attack: &Attack,
) -> Result<u32, FileError> {
    let hits = match attack.hits {
        SourceValue::Constant(hits) => hits,
        SourceValue::Attribute(attribute) => {
            let set = plan.orders[squad.orders].attributes.iter().find(|set| set.0 == attribute);
            let set = set.map(|&(_, value)| value);
            set.or_else(|| plan.start_value(squad.template, attribute)).unwrap_or(0.0)
        }
    };
    if hits as u32 > MOST_HITS {
        let name = scope.definitions.name(squad.template);
        let reason = format!("`{name}` has {hits} hits in an attack, and the limit is {MOST_HITS}");
        return Err(scope.invalid(reason));
    }
    Ok(hits as u32)
}
