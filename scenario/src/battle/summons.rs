//! The units that an army's effects spawn: which kinds there can be, and how they join it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use maniple_core::{
    AbilityDefinition, ChangeOp, Definition, Definitions, EffectDefinition, EffectId, Entity,
    EntitySpawned, Error, EventData, EventKind, ProjectileDefinition, TemplateDefinition,
    TemplateId,
};
use maniple_phases::{ChangeAttribute, World};
use serde::Serialize;
use serde_json::Value;

use super::field::Field;
use super::plan::Plan;
use crate::references::{REQUESTED, walk};

/// The templates that units of `roots` can summon, and those that these can, in the order of their ids.
pub(super) fn kinds(
    definitions: &Definitions,
    roots: impl Iterator<Item = TemplateId>,
) -> Vec<TemplateId> {
    let rules = definitions.rules();
    if definitions.ids::<EffectId>().into_iter().all(|effect| rules.of(effect).spawn.is_none()) {
        return Vec::new();
    }
    let (mut seen, mut found) = (BTreeSet::new(), BTreeSet::new());
    let roots = roots.map(|root| definitions.name(root));
    let mut open =
        Vec::from_iter(roots.filter_map(|name| tree::<TemplateDefinition>(definitions, name)));
    while let Some(definition) = open.pop() {
        walk("", &definition, &mut |key, name| {
            let tables =
                REQUESTED.iter().filter(|(_, keys)| keys.contains(&key) && key != "extends");
            for &(table, _) in tables.filter(|(table, _)| seen.insert((*table, name.to_owned()))) {
                open.extend(match table {
                    "abilities" => tree::<AbilityDefinition>(definitions, name),
                    "effects" => tree::<EffectDefinition>(definitions, name),
                    "projectiles" => tree::<ProjectileDefinition>(definitions, name),
                    "templates" => {
                        found.extend(definitions.id::<TemplateId>(name));
                        tree::<TemplateDefinition>(definitions, name)
                    }
                    _ => None,
                });
            }
        });
    }
    found.into_iter().collect()
}

fn tree<D: Definition + Serialize>(definitions: &Definitions, name: &str) -> Option<Value> {
    serde_json::to_value(definitions.get::<D>(definitions.id(name).ok()?)?).ok()
}

/// The summons that have yet to join their armies.
pub(super) struct Recruits {
    spawned: Arc<Mutex<Vec<EntitySpawned>>>,
    /// By army and template.
    squads: BTreeMap<(usize, TemplateId), u32>,
    /// The armies of the summons that are no units, since they can summon too.
    bystanders: BTreeMap<Entity, usize>,
}

impl Recruits {
    pub(super) fn new(world: &mut World, plan: &Plan) -> Self {
        let summoned = (0..).zip(&plan.squads).filter(|(_, squad)| squad.is_summoned);
        let squads: BTreeMap<_, _> =
            summoned.map(|(place, squad)| ((squad.army, squad.template), place)).collect();
        let spawned = Arc::<Mutex<Vec<_>>>::default();
        if !squads.is_empty() {
            let spawned = Arc::clone(&spawned);
            world.observe(EventKind::EntitySpawned, move |_, event| match &event.data {
                EventData::EntitySpawned(new) if new.summoner.is_some() => {
                    spawned.lock().unwrap_or_else(PoisonError::into_inner).push(new.clone());
                }
                _ => {}
            });
        }
        Self { spawned, squads, bystanders: BTreeMap::new() }
    }

    /// Adds them to the units that stand, with their first turns at `now`.
    pub(super) fn enlist(
        &mut self,
        field: &mut Field,
        world: &mut World,
        plan: &Plan,
        now: u64,
    ) -> Result<(), Error> {
        if self.squads.is_empty() {
            return Ok(());
        }
        let spawned =
            std::mem::take(&mut *self.spawned.lock().unwrap_or_else(PoisonError::into_inner));
        let (earlier, mut joining) = (field.register.records.len(), Vec::new());
        for new in spawned {
            let Some(army) = new.summoner.and_then(|summoner| self.army_of(summoner, field, plan))
            else {
                continue;
            };
            match self.squads.get(&(army, new.template)) {
                Some(&squad) if field.armies[army].withdrawn.is_none() => {
                    // Whoever had its index is gone, though no roll call has said so yet.
                    field.schedule.remove(new.entity.index());
                    field.register.add(new.entity, squad);
                    joining.push((new.entity, squad));
                }
                _ => _ = self.bystanders.insert(new.entity, army),
            }
        }
        if joining.is_empty() {
            return Ok(());
        }
        field.schedule.begin_wave(joining.len());
        let mut members = field.members();
        for &(unit, place) in &joining {
            let squad = &plan.squads[place as usize];
            if world.contains(unit) {
                field.schedule.add(unit, place, now, &plan.orders[squad.orders].pace);
            }
            field.tolls[place as usize].arrive(world, plan, unit);
            field.armies[squad.army].summons += 1;
            members[squad.army].push(unit);
        }
        field.line_up(plan, members);
        let equipped =
            joining.iter().try_for_each(|&(unit, squad)| equip(world, plan, unit, squad));
        field.suspect_from(world, plan, earlier);
        equipped
    }

    fn army_of(&self, summoner: Entity, field: &Field, plan: &Plan) -> Option<usize> {
        let unit =
            field.register.find(summoner).map(|(_, unit)| plan.squads[unit.squad as usize].army);
        unit.or_else(|| self.bystanders.get(&summoner).copied())
    }
}

/// Gives a summon the start values of its orders, such as a team, where it still has its template's.
fn equip(world: &mut World, plan: &Plan, unit: Entity, squad: u32) -> Result<(), Error> {
    let squad = &plan.squads[squad as usize];
    let starts = &plan.ruleset.definitions().rules().of(squad.template).attributes;
    for &(attribute, value) in &plan.orders[squad.orders].attributes {
        let base = world.get(unit).and_then(|body| body.base(attribute));
        if base.is_some_and(|base| base != value && starts.contains(&(attribute, base))) {
            world.apply(ChangeAttribute::new(unit, attribute, ChangeOp::Set, value))?;
        }
    }
    Ok(())
}
