//! Reads a battle file into a plan. Every count is checked here, before a unit takes any memory.

use std::time::Duration;

use maniple_core::{AbilityId, TemplateDefinition, TemplateId};

use super::file::{Aim, ArmyTable, BattleTable, GroupTable};
use super::orders::Scope;
use super::plan::{Choice, Orders, Plan, Squad};
use super::rosters::{self, Roster};
use super::{BattleOptions, inspect};
use crate::{Document, FileError, FileProblem, Ruleset};

const MOST_ARMIES: usize = 256;
const MOST_GROUPS: usize = 4096;
const MOST_SQUADS: usize = 1 << 18;

pub(super) fn read(document: &Document, options: &BattleOptions) -> Result<Plan, FileError> {
    let mut root = document.root();
    let table: BattleTable = root.required("battle")?;
    let mut ruleset = Ruleset::read(&mut root)?;
    let armies = check_outline(&Scope::new(document, ruleset.definitions()), &table, options)?;
    let definitions = ruleset.definitions_mut();
    let rosters = (table.rosters.iter())
        .map(|roster| rosters::read(document, roster, &armies, options, definitions))
        .collect::<Result<Vec<_>, _>>()?;

    let scope = Scope::new(document, ruleset.definitions());
    let plan = Plan {
        ruleset: ruleset.clone(),
        health: scope.at("health").id(&table.health)?,
        seed: table.seed,
        tick_limit: table.tick_limit,
        armies,
        orders: Vec::new(),
        squads: Vec::new(),
        units: 0,
    };
    let mut muster = Muster { plan, rosters, options, groups: Vec::new() };
    for (army, table) in table.armies.iter().enumerate() {
        muster.add_army(&scope.at("armies").at(army), army, table)?;
    }
    inspect::check(&muster.plan, &scope, &muster.groups)?;
    Ok(muster.plan)
}

/// Checks what no army's units bear on, and gives the armies' names.
fn check_outline(
    scope: &Scope,
    table: &BattleTable,
    options: &BattleOptions,
) -> Result<Vec<String>, FileError> {
    let scale = options.scale.unwrap_or(1.0);
    scope.require(scale > 0.0 && scale.is_finite(), "the scale must be a number above 0")?;
    if options.roster.is_some() && table.rosters.len() != 1 {
        let count = table.rosters.len();
        return Err(scope.at("rosters").invalid(format!(
            "another roster file was given, which needs a battle with one roster; this has {count}"
        )));
    }
    scope.at("tick_limit").require(table.tick_limit > 0, "must be above 0")?;
    let scope = scope.at("armies");
    scope.require(table.armies.len() >= 2, "a battle needs at least two armies")?;
    if table.armies.len() > MOST_ARMIES {
        return Err(scope.error(FileProblem::too_many("armies", MOST_ARMIES as u64)));
    }
    if table.armies.iter().map(|army| army.units.len()).sum::<usize>() > MOST_GROUPS {
        return Err(scope.error(FileProblem::too_many("groups of units", MOST_GROUPS as u64)));
    }
    let mut names: Vec<String> = Vec::new();
    for (place, army) in table.armies.iter().enumerate() {
        let (scope, name) = (scope.at(place).at("name"), army.name.trim());
        scope.require((1..=256).contains(&name.len()), "must have from 1 to 256 bytes")?;
        let taken = names.iter().any(|other| other.to_lowercase() == name.to_lowercase());
        scope.require(!taken, "another army has this name")?;
        names.push(name.to_owned());
    }
    Ok(names)
}

struct Muster<'a> {
    plan: Plan,
    rosters: Vec<Roster>,
    options: &'a BattleOptions,
    /// Where each of the plan's orders was written.
    groups: Vec<Scope<'a>>,
}

impl<'a> Muster<'a> {
    fn add_army(
        &mut self,
        scope: &Scope<'a>,
        army: usize,
        table: &ArmyTable,
    ) -> Result<(), FileError> {
        let tick = self.plan.ruleset.fixed_step().delta(0);
        let turn = table.turn.clone().unwrap_or(Duration::from_secs(1).into());
        let defaults = Orders {
            attributes: scope.at("attributes").attributes(&table.attributes)?,
            formation: scope.at("formation").formation(&table.formation.unwrap_or_default())?,
            turn_nanoseconds: scope.at("turn").turn(&turn, tick)?,
            attack: table
                .attack
                .as_ref()
                .map(|attack| scope.at("attack").attack(attack))
                .transpose()?,
        };
        let list = |scope: &Scope, entries: &Option<Vec<_>>| {
            entries.as_ref().map(|entries| scope.at("abilities").abilities(entries)).transpose()
        };
        let army_list = list(scope, &table.abilities)?;
        let (first_of_army, units_before) = (self.plan.squads.len(), self.plan.units);
        for (place, group) in table.units.iter().enumerate() {
            let scope = scope.at("units").at(place);
            let (own_list, first) = (list(&scope, &group.abilities)?, self.plan.squads.len());
            for (template, count) in self.members(&scope, army, group)? {
                let priorities = own_list.as_deref().or(army_list.as_deref());
                self.add_squad(&scope, army, template, count, priorities)?;
            }
            check_granted(&scope, own_list.as_deref(), &self.plan.squads[first..])?;
            self.plan.orders.push(overridden(&scope, defaults.clone(), group, tick)?);
            self.groups.push(scope);
        }
        scope.at("units").require(self.plan.units > units_before, "the army has no units")?;
        check_granted(scope, army_list.as_deref(), &self.plan.squads[first_of_army..])
    }

    /// The templates of a group, and how many of each.
    fn members(
        &self,
        scope: &Scope,
        army: usize,
        group: &GroupTable,
    ) -> Result<Vec<(TemplateId, u64)>, FileError> {
        let counted = |template, count: Option<u64>| match group.count.or(count) {
            Some(count) => Ok((template, self.options.scaled(count))),
            None => Err(scope.error(FileProblem::MissingKey { key: "count".to_owned() })),
        };
        match (&group.template, &group.roster) {
            (Some(name), None) => Ok(vec![counted(scope.at("template").id(name)?, None)?]),
            (None, Some(name)) => {
                let found =
                    self.rosters.iter().find(|roster| roster.name.eq_ignore_ascii_case(name));
                let roster = found.ok_or_else(|| {
                    let known: Vec<_> = self.rosters.iter().map(|roster| &*roster.name).collect();
                    match known.as_slice() {
                        [] => scope
                            .at("roster")
                            .invalid(format!("there is no [battle.rosters.{name}]")),
                        _ => scope.at("roster").error(FileProblem::unknown("roster", name, &known)),
                    }
                })?;
                let rows = roster.rows.iter().filter(|row| row.army.is_none_or(|own| own == army));
                rows.map(|row| counted(row.template, row.count)).collect()
            }
            _ => Err(scope.invalid("give either `template` or `roster`")),
        }
    }

    fn add_squad(
        &mut self,
        scope: &Scope,
        army: usize,
        template: TemplateId,
        count: u64,
        priorities: Option<&[Choice]>,
    ) -> Result<(), FileError> {
        let limit = u64::from(scope.definitions.limits().entities);
        if count > limit - self.plan.units as u64 {
            return Err(scope.at("count").error(FileProblem::too_many("units in a battle", limit)));
        }
        if self.plan.squads.len() == MOST_SQUADS {
            let what = "kinds of unit, counted in each group";
            return Err(scope.error(FileProblem::too_many(what, MOST_SQUADS as u64)));
        }
        let granted = granted(scope, template)?;
        let abilities = match priorities {
            None => granted.into_iter().map(|id| scope.choice(id, Aim::Enemy)).collect(),
            Some(list) => {
                list.iter().copied().filter(|choice| granted.contains(&choice.ability)).collect()
            }
        };
        let (orders, count) = (self.plan.orders.len(), count as usize);
        self.plan.units += count;
        self.plan.squads.push(Squad { army, orders, template, count, abilities });
        Ok(())
    }
}

/// The army's orders, with what the group says in their place.
fn overridden(
    scope: &Scope,
    mut orders: Orders,
    group: &GroupTable,
    tick: Duration,
) -> Result<Orders, FileError> {
    let own = scope.at("attributes").attributes(&group.attributes)?;
    orders.attributes.retain(|(attribute, _)| own.iter().all(|(other, _)| other != attribute));
    orders.attributes.extend(own);
    if let Some(formation) = &group.formation {
        orders.formation = scope.at("formation").formation(formation)?;
    }
    if let Some(turn) = &group.turn {
        orders.turn_nanoseconds = scope.at("turn").turn(turn, tick)?;
    }
    if let Some(attack) = &group.attack {
        orders.attack = Some(scope.at("attack").attack(attack)?);
    }
    Ok(orders)
}

/// A template's abilities, in the order in which it lists them.
fn granted(scope: &Scope, template: TemplateId) -> Result<Vec<AbilityId>, FileError> {
    let template = scope.definitions.get::<TemplateDefinition>(template);
    template.iter().flat_map(|template| &template.abilities).map(|name| scope.id(name)).collect()
}

/// A listed ability that nobody uses is most likely missing from a template.
fn check_granted(
    scope: &Scope,
    list: Option<&[Choice]>,
    squads: &[Squad],
) -> Result<(), FileError> {
    for (place, listed) in list.unwrap_or_default().iter().enumerate() {
        let mut used = squads.iter().flat_map(|squad| &squad.abilities);
        if !squads.is_empty() && !used.any(|choice| choice.ability == listed.ability) {
            let name = scope.definitions.name(listed.ability);
            let reason = format!("no unit here has `{name}`; add it to a template's `abilities`");
            return Err(scope.at("abilities").at(place).invalid(reason));
        }
    }
    Ok(())
}
