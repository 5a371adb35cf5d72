//! Builds the world of a scenario: its units, its listeners and what it logs.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use maniple::{
    Activate, ApplyEffect, ChangeAttribute, ChangeOp, Definitions, DenyIfSame, Destroy, Entity,
    Error, EventData, EventKind, EventKinds, HostError, Limits, Queue, QueueLimits, Spawn,
    TemplateId, World,
};

use super::definitions::{Catalog, Kind};
use crate::rules;
use crate::scenario::{Scenario, Unit};
use crate::workload::Workload;

/// Above the 2,000,000 hits in a tick of the largest workload.
const HITS_CAPACITY: u32 = 1 << 21;

/// The world, and the handle of every unit and ghost by number.
pub fn world(scenario: &Scenario) -> Result<(World, Catalog, Vec<Entity>), HostError> {
    let workload = scenario.workload;
    let hits = QueueLimits::new(HITS_CAPACITY, HITS_CAPACITY);
    let limits = Limits::default().with_queue(Queue::Damage, hits);
    let mut definitions = Definitions::with_limits(limits)?;
    let catalog = Catalog::define(&mut definitions, scenario)?;
    let mut templates = BTreeMap::new();
    for kind in scenario.units.iter().map(Kind::of) {
        if let Entry::Vacant(entry) = templates.entry(kind) {
            entry.insert(kind.define(&mut definitions, workload)?);
        }
    }

    let mut world = World::new(definitions);
    let ghosts = &scenario.units[..scenario.ghosts];
    let handles = (scenario.units.iter().chain(ghosts))
        .map(|unit| world.apply(spawn(unit, templates[&Kind::of(unit)], &catalog, workload)))
        .collect::<Result<Vec<_>, _>>()?;
    for &ghost in &handles[scenario.units.len()..] {
        world.apply(Destroy::new(ghost))?;
    }
    if workload == Workload::Idle {
        for &unit in &handles {
            world.apply(Activate::new(unit, catalog.rest))?;
        }
    }
    if workload == Workload::DamageReactive {
        reward_kills_of_enemies(&mut world, &catalog)?;
    }
    if !catalog.effects.is_empty() {
        renew_effects(&mut world);
    }
    world.log_events(logged(workload));
    Ok((world, catalog, handles))
}

fn spawn(unit: &Unit, template: TemplateId, catalog: &Catalog, workload: Workload) -> Spawn {
    let spawn = Spawn::new(template)
        .with_attribute(catalog.health, unit.vitals.health)
        .with_attribute(catalog.shield, unit.vitals.shield)
        .with_attribute(catalog.armor, unit.armor)
        .with_attribute(catalog.power, unit.attack.power)
        .with_attribute(catalog.crit_chance, unit.attack.crit_chance)
        .with_attribute(catalog.crit_multiplier, unit.attack.crit_multiplier);
    match workload {
        Workload::DamageReactive => spawn.with_attribute(catalog.team, f32::from(unit.team)),
        Workload::Abilities => spawn.with_attribute(catalog.mana, unit.mana),
        Workload::Projectiles => spawn.with_position(unit.position),
        _ => spawn,
    }
}

fn reward_kills_of_enemies(world: &mut World, catalog: &Catalog) -> Result<(), Error> {
    let power = catalog.power;
    world.react(EventKind::EntityKilled, move |reactor, event| {
        if let EventData::EntityKilled(kill) = &event.data
            && let Some(killer) = kill.source
        {
            reactor.apply(ChangeAttribute::new(
                killer,
                power,
                ChangeOp::Add,
                rules::KILL_REWARD,
            ))?;
        }
        Ok(())
    });
    world.register_policy("teams", DenyIfSame::new(catalog.team, "ally"))
}

fn renew_effects(world: &mut World) {
    world.react(EventKind::EffectRemoved, |reactor, event| {
        if let EventData::EffectRemoved(removed) = &event.data {
            reactor.apply(ApplyEffect::new(removed.effect, removed.handle.entity()))?;
        }
        Ok(())
    });
}

/// The kinds that the peers record too.
fn logged(workload: Workload) -> EventKinds {
    match workload {
        Workload::Damage | Workload::DamageReactive | Workload::Abilities => {
            EventKind::DamageApplied | EventKind::RequestCompleted
        }
        Workload::PulsesSparse | Workload::PulsesMixed | Workload::PulsesDense | Workload::Idle => {
            EventKind::EffectPulsed.into()
        }
        Workload::Projectiles => EventKind::ProjectileFinished | EventKind::DamageApplied,
    }
}
