//! Entities are looked up in parallel, then hits commit serially through the references, with prefetch.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32};

use bevy_ecs::prelude::*;
use rayon::prelude::*;

use super::CHUNK;
use crate::digest::UnitState;
use crate::inputs::Hit;
use crate::peers::bevy::{Events, Layout, Request, Requests};
use crate::prefetch::prefetch;
use crate::rules::{Attack, Fault, Vitals, Wound, rewarded, strike};
use crate::scenario::{Scenario, Unit};

const LOOKAHEAD: usize = 16;

/// Lets the serial pass write through the shared references of the parallel one. It compiles to plain moves.
struct Shared(AtomicU32);

impl Shared {
    fn new(value: f32) -> Self {
        Self(AtomicU32::new(value.to_bits()))
    }

    #[inline]
    fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    #[inline]
    fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

#[derive(Component)]
#[repr(align(32))]
pub struct Fat {
    health: Shared,
    shield: Shared,
    power: Shared,
    armor: f32,
    crit_chance: f32,
    crit_multiplier: f32,
    tags: AtomicU8,
    team: u8,
}

impl Fat {
    #[inline]
    fn vitals(&self) -> Vitals {
        Vitals {
            health: self.health.get(),
            shield: self.shield.get(),
            tags: self.tags.load(Relaxed),
        }
    }

    #[inline]
    fn set_vitals(&self, vitals: Vitals) {
        self.health.set(vitals.health);
        self.shield.set(vitals.shield);
        self.tags.store(vitals.tags, Relaxed);
    }
}

impl Layout for Fat {
    fn insert(entity: &mut EntityWorldMut, unit: &Unit, _scenario: &Scenario) {
        entity.insert(Self {
            health: Shared::new(unit.vitals.health),
            shield: Shared::new(unit.vitals.shield),
            power: Shared::new(unit.attack.power),
            armor: unit.armor,
            crit_chance: unit.attack.crit_chance,
            crit_multiplier: unit.attack.crit_multiplier,
            tags: AtomicU8::new(unit.vitals.tags),
            team: unit.team,
        });
    }

    fn revive(entity: &mut EntityWorldMut, full: Vitals) {
        entity.components::<&Self>().set_vitals(full);
    }

    fn state(entity: EntityRef, _now_ns: u64) -> UnitState {
        let unit = entity.components::<&Self>();
        UnitState::new(unit.vitals(), unit.armor, unit.power.get())
    }
}

#[inline(always)]
fn apply<const IS_REACTIVE: bool>(
    hit: &Hit<Entity>,
    [source, target]: [Option<&Fat>; 2],
) -> Result<Wound, Fault> {
    let target = target.ok_or(Fault::StaleTarget)?;
    let source = source.ok_or(Fault::StaleSource)?;
    if hit.source == hit.target {
        return Err(Fault::SelfDamage);
    }
    if IS_REACTIVE && source.team == target.team {
        return Err(Fault::PolicyDenied);
    }
    let attack = Attack {
        power: source.power.get(),
        crit_chance: source.crit_chance,
        crit_multiplier: source.crit_multiplier,
    };
    let mut vitals = target.vitals();
    let wound = strike(&hit.blow, attack, target.armor, &mut vitals)?;
    target.set_vitals(vitals);
    if IS_REACTIVE && wound.killed {
        source.power.set(rewarded(attack.power));
    }
    Ok(wound)
}

pub fn apply_hits<const IS_REACTIVE: bool>(
    mut requests: Requests<Hit<Entity>>,
    units: Query<&Fat>,
    mut events: ResMut<Events>,
) {
    // Messages lend no slice, and rayon needs one.
    let hits: Vec<&Hit<Entity>> =
        requests.iter_current_update_messages().map(|Request(hit)| hit).collect();
    let look_up = |hit: &&Hit<Entity>| [units.get(hit.source).ok(), units.get(hit.target).ok()];
    let parties: Vec<_> = hits.par_iter().with_min_len(CHUNK).map(look_up).collect();
    let log = &mut events.0;
    for (place, (hit, &pair)) in hits.iter().zip(&parties).enumerate() {
        if let Some([Some(source), Some(target)]) = parties.get(place + LOOKAHEAD) {
            prefetch(*source);
            prefetch(*target);
        }
        log.complete_hit(hit.source, hit.target, apply::<IS_REACTIVE>(hit, pair));
    }
    requests.clear();
}
