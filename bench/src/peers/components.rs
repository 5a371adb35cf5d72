//! A component for each attribute, for bevy and hecs alike.

use bevy_ecs::prelude::Component;

use crate::rules::{Attack, Vitals};
use crate::scenario::Unit;

#[derive(Component)]
pub struct Health(pub f32);

#[derive(Component)]
pub struct Shield(pub f32);

#[derive(Component)]
pub struct Armor(pub f32);

#[derive(Component)]
pub struct Power(pub f32);

#[derive(Component)]
pub struct CritChance(pub f32);

#[derive(Component)]
pub struct CritMultiplier(pub f32);

#[derive(Component)]
pub struct Tags(pub u8);

#[derive(Component)]
pub struct Team(pub u8);

#[derive(Component)]
pub struct Position(pub [f32; 3]);

#[derive(Component)]
pub struct Speed(#[expect(dead_code, reason = "it only makes another archetype")] pub f32);

#[derive(Component)]
pub struct Morale(#[expect(dead_code, reason = "it only makes another archetype")] pub f32);

/// When an effect next needs attention. It is apart from the effect so that a scan reads only this.
#[derive(Component)]
pub struct Wake(pub u64);

pub type UnitBundle =
    (Health, Shield, Armor, Power, CritChance, CritMultiplier, Tags, Team, Position);

pub fn unit_bundle(unit: &Unit) -> UnitBundle {
    (
        Health(unit.vitals.health),
        Shield(unit.vitals.shield),
        Armor(unit.armor),
        Power(unit.attack.power),
        CritChance(unit.attack.crit_chance),
        CritMultiplier(unit.attack.crit_multiplier),
        Tags(unit.vitals.tags),
        Team(unit.team),
        Position(unit.position),
    )
}

#[inline]
pub fn attack(power: &Power, chance: &CritChance, multiplier: &CritMultiplier) -> Attack {
    Attack { power: power.0, crit_chance: chance.0, crit_multiplier: multiplier.0 }
}

#[inline]
pub fn vitals(health: &Health, shield: &Shield, tags: &Tags) -> Vitals {
    Vitals { health: health.0, shield: shield.0, tags: tags.0 }
}
