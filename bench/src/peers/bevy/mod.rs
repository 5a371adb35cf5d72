//! bevy_ecs as a competent user writes it: a component for each attribute, messages for requests, an
//! entity for each effect and projectile, `par_iter` for scans, and a sort wherever order matters,
//! which for pulses is parallel.

mod abilities;
mod damage;
mod host;
pub mod projectiles;
pub mod pulses;
mod scan;
pub mod srd;

use bevy_ecs::prelude::*;

use self::abilities::{Cooldown, Mana};
pub use self::host::{Clock, Events, Host, Layout, Request, Requests};
use super::components::{self, Armor, Health, Power, Shield, Tags, Team};
use crate::digest::UnitState;
use crate::rules::Vitals;
use crate::scenario::{Scenario, Unit};
use crate::simulation::Simulation;
use crate::workload::Workload;

pub fn build(scenario: &Scenario) -> Box<dyn Simulation> {
    match scenario.workload {
        Workload::Damage => Host::<Columns>::boxed(scenario, damage::apply_hits::<()>),
        Workload::DamageReactive => Host::<Columns>::boxed(scenario, damage::apply_hits::<&Team>),
        Workload::PulsesSparse | Workload::PulsesMixed | Workload::PulsesDense | Workload::Idle => {
            Host::<Columns>::boxed(
                scenario,
                (pulses::apply, pulses::find_due, pulses::pulse, pulses::expire).chain(),
            )
        }
        Workload::Abilities => Host::<Columns>::boxed(
            scenario,
            (abilities::expire_debuffs, abilities::finish_casts, abilities::activate)
                .chain_ignore_deferred(),
        ),
        Workload::Projectiles => Host::<Columns>::boxed(
            scenario,
            (projectiles::launch, projectiles::fly, projectiles::land).chain(),
        ),
    }
}

/// A component for each attribute.
pub struct Columns;

impl Layout for Columns {
    fn insert(entity: &mut EntityWorldMut, unit: &Unit, scenario: &Scenario) {
        entity.insert((
            components::unit_bundle(unit),
            abilities::bundle(unit, scenario.first_cooldown_ns()),
        ));
    }

    fn revive(entity: &mut EntityWorldMut, full: Vitals) {
        entity.insert((Health(full.health), Shield(full.shield), Tags(full.tags)));
    }

    fn state(entity: EntityRef, now_ns: u64) -> UnitState {
        let (health, shield, tags, armor, power, mana, cooldown) =
            entity.components::<(&Health, &Shield, &Tags, &Armor, &Power, &Mana, &Cooldown)>();
        UnitState {
            mana: mana.0,
            cooldown_left_ns: cooldown.ready_ns.saturating_sub(now_ns),
            ..UnitState::new(components::vitals(health, shield, tags), armor.0, power.0)
        }
    }
}
