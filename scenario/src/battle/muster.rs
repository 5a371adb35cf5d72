//! Reads a battle file into a plan. Every count is checked here, before a unit takes any memory.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use maniple_core::{AbilityId, Around, EffectDefinition, TemplateDefinition, TemplateId};
use maniple_phases::World;

use super::cost::Member;
use super::file::{ArmyTable, BattleTable, GroupTable};
use super::options::{self, BattleOptions};
use super::plan::{Choice, Orders, Plan, Squad};
use super::rosters::{self, Roster};
use super::scope::Scope;
use super::value::Formula;
use super::{cost, expect, inspect, orders, outline, pulses, scale, starts, summons, timing};
use crate::{Document, FileError, FileProblem, caps};

const MOST_SQUADS: usize = 1 << 18;

pub(super) fn read(document: &Document, options: &BattleOptions) -> Result<Plan, FileError> {
    let edits = options.edits();
    let (document, mut for_rosters) = options::apply(&edits, document);
    let document = &*document;
    let mut root = document.root();
    let table: BattleTable = root.required("battle")?;
    let mut ruleset = pulses::read_rules(document, &mut root)?;
    let armies = outline::armies(&Scope::new(document, ruleset.definitions()), &table, options)?;
    let definitions = ruleset.definitions_mut();
    let rosters = (table.rosters.iter())
        .map(|roster| {
            rosters::read(document, roster, &armies, options, &mut for_rosters, definitions)
        })
        .collect::<Result<Vec<_>, _>>()?;
    if let Some(value) = for_rosters.pop() {
        return Err(value.into_error(document));
    }
    ruleset.rows = Arc::new(rosters.iter().flat_map(Roster::origins).collect());
    ruleset.notes = rosters.iter().flat_map(|roster| roster.notes.clone()).collect();

    let scope = Scope::new(document, ruleset.definitions());
    let health = scope.at("health").id(&table.health)?;
    let plan = Plan {
        ruleset: ruleset.clone(),
        health,
        cost: table.cost.as_ref().map(|name| scope.at("cost").id(name)).transpose()?,
        lists_falls: World::can_watch_depletion(ruleset.definitions(), health),
        seed: table.seed,
        tick_limit: outline::tick_limit(&scope, &table, &ruleset.fixed_step())?,
        armies,
        orders: Vec::new(),
        squads: Vec::new(),
        units: 0,
        cap_events: caps::telling_events(ruleset.definitions()),
        expectations: Arc::new(Ok(Vec::new())),
        replaced: edits.iter().map(|edit| edit.found.get().cloned().unwrap_or_default()).collect(),
        rosters: rosters.iter().map(Roster::contents).collect(),
    };
    let lent = lent(&scope)?;
    let mut muster =
        Muster { plan, rosters, options, groups: Vec::new(), formulas: BTreeMap::new(), lent };
    for (army, table) in table.armies.iter().enumerate() {
        muster.add_army(&scope.at("armies").at(army), army, table)?;
    }
    muster.add_summons()?;
    if let Some(factor) = options.scale {
        scale::resize(&mut muster.plan, factor);
    }
    inspect::check(&muster.plan, &scope, &muster.groups)?;
    starts::try_orders(&mut muster.plan)
        .map_err(|(squad, reason)| muster.bad_value(squad, reason))?;
    muster.plan.expectations = Arc::new(expect::read(&scope, &table.expect, &muster.plan));
    Ok(muster.plan)
}

struct Muster<'a> {
    plan: Plan,
    rosters: Vec<Roster>,
    options: &'a BattleOptions,
    /// Where each of the plan's orders was written.
    groups: Vec<Scope<'a>>,
    formulas: BTreeMap<String, Arc<Formula>>,
    /// The abilities that an effect can lend.
    lent: BTreeSet<AbilityId>,
}

impl<'a> Muster<'a> {
    /// An error at the row of a roster that gave the squad's orders their values, or else at its group.
    fn bad_value(&self, squad: usize, reason: String) -> FileError {
        let squad = &self.plan.squads[squad];
        let orders = &self.plan.orders[squad.orders];
        let mut reads = orders.values().flat_map(|(_, value)| value.attributes(Around::Source));
        let is_set_by_group = reads.any(|read| orders.attributes.iter().any(|set| set.0 == read));
        match self.plan.ruleset.rows.get(&squad.template).filter(|_| !is_set_by_group) {
            Some(row) => row.error(reason),
            None => self.groups[squad.orders].invalid(reason),
        }
    }

    fn add_army(
        &mut self,
        scope: &Scope<'a>,
        army: usize,
        table: &ArmyTable,
    ) -> Result<(), FileError> {
        let list = |scope: &Scope, entries: &Option<Vec<_>>| {
            entries.as_ref().map(|entries| scope.at("abilities").abilities(entries)).transpose()
        };
        let army_list = list(scope, &table.abilities)?;
        let (first_of_army, units_before) = (self.plan.squads.len(), self.plan.units);
        let (first_orders, mut shared_places) = (self.plan.orders.len(), 0);
        let members = self.priced_members(scope, army, table)?;
        for (place, (group, members)) in table.units.iter().zip(members).enumerate() {
            let (army_scope, scope) = (scope, scope.at("units").at(place));
            let (own_list, first) = (list(&scope, &group.abilities)?, self.plan.squads.len());
            for member in members {
                let priorities = own_list.as_deref().or(army_list.as_deref());
                self.add_squad(&scope, army, member, priorities)?;
            }
            check_granted(&scope, own_list.as_deref(), &self.plan.squads[first..])?;
            let mut orders = orders::read(
                (army_scope, table),
                (&scope, group),
                &mut self.plan.ruleset,
                &mut self.formulas,
            )?;
            let places =
                if shares_formation(group) { &mut shared_places } else { &mut orders.places };
            for squad in &mut self.plan.squads[first..] {
                squad.first_place = *places;
                *places += squad.count;
                self.plan.armies[army].vital_units += if group.vital { squad.count } else { 0 };
            }
            self.add_orders(first, orders, scope);
        }
        for (orders, group) in self.plan.orders[first_orders..].iter_mut().zip(&table.units) {
            orders.places += if shares_formation(group) { shared_places } else { 0 };
        }
        let units = self.plan.units - units_before;
        scope.at("units").require(units > 0, &rosters::no_units(&self.rosters))?;
        // The margin keeps 0.07 of 100 at 7, which the product just passes.
        let losses = (units as f64 * table.breaks_at.unwrap_or(1.0) - 1e-6).ceil();
        self.plan.armies[army].breaking_losses = (losses as usize).max(1);
        check_granted(scope, army_list.as_deref(), &self.plan.squads[first_of_army..])
    }

    /// Adds the orders of the squads from `first` on.
    fn add_orders(&mut self, first: usize, orders: Orders, scope: Scope<'a>) {
        for squad in &mut self.plan.squads[first..] {
            squad.prepare(&self.plan.ruleset, &orders);
            squad.acts_between_turns =
                timing::acts_between_turns(&self.plan.ruleset, squad, &orders);
        }
        self.plan.orders.push(orders);
        self.groups.push(scope);
    }

    /// Adds a squad for each kind of unit that an army can summon.
    fn add_summons(&mut self) -> Result<(), FileError> {
        let (listed, mut known) = (self.plan.squads.clone(), BTreeSet::new());
        for group in listed.chunk_by(|left, right| left.orders == right.orders) {
            let (army, roots) = (group[0].army, group.iter().map(|squad| squad.template));
            for template in summons::kinds(self.plan.ruleset.definitions(), roots) {
                if self.plan.start_value(template, self.plan.health).is_none()
                    || !known.insert((army, template))
                {
                    continue;
                }
                let own =
                    listed.iter().find(|squad| (squad.army, squad.template) == (army, template));
                let model = own.unwrap_or(&group[0]).orders;
                let (scope, first) = (self.groups[model].clone(), self.plan.squads.len());
                let member = Member { template, count: 0, cost: None };
                self.add_squad(&scope, army, member, own.map(|own| &own.abilities[..]))?;
                self.plan.squads[first].is_summoned = true;
                let mut orders = Orders { vital: false, ..self.plan.orders[model].clone() };
                orders.attributes.retain(|set| self.plan.start_value(template, set.0).is_some());
                self.add_orders(first, orders, scope);
            }
        }
        Ok(())
    }

    /// The members of each of an army's groups, in the numbers that the budget buys if there is one.
    fn priced_members(
        &self,
        scope: &Scope,
        army: usize,
        table: &ArmyTable,
    ) -> Result<Vec<Vec<Member>>, FileError> {
        let groups = table.units.iter().enumerate().map(|(place, group)| {
            let scope = scope.at("units").at(place);
            let mut set = scope.at("attributes").attributes(&group.attributes)?;
            set.extend(&self.plan.armies[army].attributes);
            let members = self.members(&scope, army, group)?.into_iter();
            members.map(|member| Member::new(&scope, &self.plan, member, &set)).collect()
        });
        let mut groups = groups.collect::<Result<Vec<_>, _>>()?;
        self.options.budget.iter().try_for_each(|&all| cost::spend(scope, &mut groups, all))?;
        Ok(groups)
    }

    /// The templates of a group, and how many of each.
    fn members(
        &self,
        scope: &Scope,
        army: usize,
        group: &GroupTable,
    ) -> Result<Vec<(TemplateId, u64)>, FileError> {
        let counted =
            |template, count: Option<u64>| match group.count.or(count) {
                Some(count) => Ok((template, self.options.scaled(count))),
                None if group.roster.is_some() => Err(scope
                    .invalid("missing key `count`; add it, or give the roster a `count_column`")),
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
        Member { template, count, cost }: Member,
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
            None => granted.into_iter().map(|id| scope.choice(id)).collect(),
            Some(list) => {
                let can_have = |ability| granted.contains(ability) || self.lent.contains(ability);
                list.iter().filter(|choice| can_have(&choice.ability)).copied().collect()
            }
        };
        let (orders, count) = (self.plan.orders.len(), count as usize);
        self.plan.units += count;
        self.plan.squads.push(Squad {
            army,
            orders,
            template,
            count,
            cost,
            is_summoned: false,
            rank: 0.0,
            first_place: 0,
            abilities,
            acts_between_turns: false,
            measures: false,
            backs_off: false,
            usual_picks: 0,
        });
        Ok(())
    }
}

/// A later wave fills the army's box anew.
fn shares_formation(group: &GroupTable) -> bool {
    group.formation.is_none() && group.arrives.is_none()
}

/// A template's abilities, in the order in which it lists them.
fn granted(scope: &Scope, template: TemplateId) -> Result<Vec<AbilityId>, FileError> {
    let template = scope.definitions.get::<TemplateDefinition>(template);
    template.iter().flat_map(|template| &template.abilities).map(|name| scope.id(name)).collect()
}

fn lent(scope: &Scope) -> Result<BTreeSet<AbilityId>, FileError> {
    let effects = scope.definitions.ids().into_iter();
    let effects = effects.filter_map(|effect| scope.definitions.get::<EffectDefinition>(effect));
    effects.flat_map(|effect| &effect.abilities).map(|name| scope.id(name)).collect()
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
