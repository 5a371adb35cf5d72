//! Battles between two kinds of unit, cut from a larger one.

use std::collections::BTreeSet;
use std::sync::Arc;

use maniple_core::TemplateId;

use super::duel_size::{DuelError, DuelSize};
use super::plan::{Army, Orders, Plan, Squad};
use super::recipe::Recipe;
use super::setup::Battle;
use super::summons;
use crate::FileError;

impl Battle {
    /// The templates that the armies list, each once, in the order of the file.
    pub fn kinds(&self) -> Vec<TemplateId> {
        self.first_squads().into_iter().map(|squad| squad.template).collect()
    }

    /// A battle of one kind of unit against another. `size` is the units on each side, or a budget.
    /// Each keeps the orders of the first group that has it. They take the formations and the army-wide
    /// attributes of the first two teams, and all start at once. With more units than the limit on
    /// entities, a fight fails to start with `entity_capacity`.
    ///
    /// # Errors
    /// A name is not that of one of the battle's kinds, or the budget cannot size a side.
    pub fn duel(&self, names: [&str; 2], size: impl Into<DuelSize>) -> Result<Self, DuelError> {
        Ok(self.cut(self.plan.duellists(names, size.into())?))
    }

    /// The duel of the squads at these places, each with its count.
    pub(crate) fn cut(&self, kinds: [(usize, usize); 2]) -> Self {
        self.between(kinds.map(|(squad, count)| (&self.plan.squads[squad], count)), self.sides())
    }

    /// The battle that `recipe` is of.
    pub(crate) fn from_recipe(recipe: &Recipe) -> Result<Self, FileError> {
        let (document, options) = recipe.ingredients()?;
        let whole = Self::from_document(&document, &options)?;
        Ok(recipe.cuts.iter().fold(whole, |battle, &kinds| battle.cut(kinds)))
    }

    pub(crate) fn first_squads(&self) -> Vec<&Squad> {
        let mut seen = BTreeSet::new();
        self.plan
            .squads
            .iter()
            .filter(|squad| !squad.is_summoned && seen.insert(squad.template))
            .collect()
    }

    /// The first squad, and the first of its enemies.
    pub(crate) fn sides(&self) -> [&Squad; 2] {
        let (armies, first) = (&self.plan.armies, &self.plan.squads[0]);
        let enemy = self.plan.squads.iter().find(|squad| armies[squad.army].team != 0);
        [first, enemy.unwrap_or(first)]
    }

    /// Each of `kinds` comes with its count.
    pub(crate) fn between(&self, kinds: [(&Squad, usize); 2], sides: [&Squad; 2]) -> Self {
        let whole = &*self.plan;
        let definitions = whole.ruleset.definitions();
        let mut plan = Plan {
            ruleset: whole.ruleset.clone(),
            armies: Vec::new(),
            orders: Vec::new(),
            squads: Vec::new(),
            units: kinds[0].1.saturating_add(kinds[1].1),
            expectations: Arc::new(Ok(Vec::new())),
            replaced: whole.replaced.clone(),
            rosters: whole.rosters.clone(),
            ..*whole
        };
        for (army, ((kind, count), side)) in kinds.into_iter().zip(sides).enumerate() {
            let mut name = definitions.name(kind.template).to_owned();
            if army == 1 && kinds[0].0.template == kind.template {
                name += " (second)";
            }
            let summons = whole.squads.iter().filter(|squad| squad.is_summoned);
            let mut summons = Vec::from_iter(
                summons.filter(|squad| squad.army == kind.army).map(|squad| (squad, 0)),
            );
            if !summons.is_empty() {
                let own = summons::kinds(definitions, [kind.template].into_iter());
                summons.retain(|(squad, _)| own.contains(&squad.template));
            }
            for (kind, count) in [(kind, count)].into_iter().chain(summons) {
                let orders = plan.orders.len();
                plan.orders.push(Orders { places: count, ..duel_orders(whole, kind, side) });
                plan.squads.push(Squad { army, orders, count, first_place: 0, ..kind.clone() });
            }
            plan.armies.push(Army {
                name,
                team: army,
                breaking_losses: count,
                vital_units: 0,
                fights_to_the_last: true,
                wins_on_time: false,
                front: whole.armies[kind.army].front,
                attributes: whole.armies[side.army].attributes.clone(),
            });
        }
        let mut recipe = self.recipe.clone();
        recipe.cuts.push(kinds.map(|(kind, count)| {
            (
                whole.squads.element_offset(kind).expect("a duel is of the battle's own squads"),
                count,
            )
        }));
        Self { plan: Arc::new(plan), tactics: self.tactics.clone(), recipe }
    }
}

/// The orders of `kind`, with the formation and the army-wide attributes of `side`.
fn duel_orders(whole: &Plan, kind: &Squad, side: &Squad) -> Orders {
    let mut orders = Orders {
        formation: whole.orders[side.orders].formation,
        arrival_nanoseconds: 0,
        vital: false,
        ..whole.orders[kind.orders].clone()
    };
    orders.attributes.retain(|set| !whole.armies[kind.army].attributes.contains(set));
    for &(attribute, value) in &whole.armies[side.army].attributes {
        let is_set = orders.attributes.iter().any(|set| set.0 == attribute);
        if !is_set && whole.start_value(kind.template, attribute).is_some() {
            orders.attributes.push((attribute, value));
        }
    }
    orders
}
