//! The four damage definitions and the damage formula.

use std::hint::select_unpredictable;

use super::{Fault, MAX_HEALTH, MAX_POWER, clamp, max, min};

/// Tags as bits, which is how a game with a few known tags would hold them.
pub mod tag {
    pub const SOLDIER: u8 = 1;
    pub const WARDED: u8 = 2;
    pub const PHASED: u8 = 4;
    pub const DEAD: u8 = 8;
    /// The parent of `WARDED` and `PHASED`, which blocks every hit.
    pub const IMMUNE: u8 = WARDED | PHASED;
}

#[derive(Clone, Copy)]
pub enum Mitigation {
    None,
    Flat,
    Percent,
    ArmorRatio,
}

pub struct DamageRule {
    pub power_scale: f32,
    pub mitigation: Mitigation,
    pub mitigation_scale: f32,
    pub minimum: f32,
}

/// A hit that leaves less than this part of itself leaves nothing, and a cost that lacks less is paid.
pub const CRUMB: f32 = 1e-4;

pub const ARMOR_CONSTANT: f32 = 100.0;

pub static DAMAGE_RULES: [DamageRule; 4] = [
    DamageRule {
        power_scale: 0.5,
        mitigation: Mitigation::None,
        mitigation_scale: 1.0,
        minimum: 0.0,
    },
    DamageRule {
        power_scale: 1.0,
        mitigation: Mitigation::Flat,
        mitigation_scale: 0.25,
        minimum: 1.0,
    },
    DamageRule {
        power_scale: 0.75,
        mitigation: Mitigation::Percent,
        mitigation_scale: 0.006,
        minimum: 0.0,
    },
    DamageRule {
        power_scale: 1.25,
        mitigation: Mitigation::ArmorRatio,
        mitigation_scale: 1.0,
        minimum: 2.0,
    },
];

/// What the kill reactor adds to the killer's power.
pub const KILL_REWARD: f32 = 1.5;

/// The numbers that a request brings to the formula.
#[derive(Clone, Copy)]
pub struct Blow {
    pub definition: u8,
    pub amount: f32,
    pub penetration: f32,
    pub crit_roll: f32,
    pub shield_bypass: f32,
}

/// The numbers that the source brings.
#[derive(Clone, Copy)]
pub struct Attack {
    pub power: f32,
    pub crit_chance: f32,
    pub crit_multiplier: f32,
}

/// The part of a target that a hit changes.
#[derive(Clone, Copy)]
pub struct Vitals {
    pub health: f32,
    pub shield: f32,
    pub tags: u8,
}

#[derive(Clone, Copy)]
pub struct Wound {
    pub definition: u8,
    pub critical: bool,
    pub killed: bool,
    pub final_damage: f32,
    pub shield_damage: f32,
    pub health_damage: f32,
}

/// The checks on the target's tags and health, then the formula. A refused hit changes nothing.
#[inline(always)]
pub fn strike(
    blow: &Blow,
    attack: Attack,
    armor: f32,
    target: &mut Vitals,
) -> Result<Wound, Fault> {
    let Vitals { health, shield, tags } = *target;
    if tags & tag::IMMUNE != 0 {
        return Err(Fault::BlockedTag);
    }
    if tags & tag::DEAD != 0 || health <= 0.0 {
        return Err(Fault::TargetDead);
    }
    let rule = &DAMAGE_RULES[usize::from(blow.definition) % DAMAGE_RULES.len()];
    let raw = max(0.0, blow.amount + attack.power * rule.power_scale);
    let critical = blow.crit_roll < clamp(attack.crit_chance, 0.0, 1.0);
    let pre = raw * select_unpredictable(critical, max(1.0, attack.crit_multiplier), 1.0);
    let resisted = armor * rule.mitigation_scale - blow.penetration;
    // Definitions come in random order, so working out all four is cheaper than a branch.
    let mitigated = [
        pre,
        max(0.0, pre - max(0.0, resisted)),
        pre * (1.0 - clamp(resisted, 0.0, 1.0)),
        (pre * ARMOR_CONSTANT) / (ARMOR_CONSTANT + max(0.0, resisted)),
    ][rule.mitigation as usize];
    let final_damage = if pre > 0.0 { max(mitigated, rule.minimum) } else { 0.0 };
    let absorbed = min(max(0.0, shield), final_damage - final_damage * blow.shield_bypass);
    target.shield = max(0.0, shield - absorbed);
    let (taken, left) = (final_damage - absorbed, health - (final_damage - absorbed));
    target.health = select_unpredictable(left < taken * CRUMB, 0.0, min(left, MAX_HEALTH));
    let killed = target.health <= 0.0;
    target.tags |= u8::from(killed) * tag::DEAD;
    Ok(Wound {
        definition: blow.definition,
        critical,
        killed,
        final_damage,
        shield_damage: shield - target.shield,
        health_damage: health - target.health,
    })
}

#[inline]
pub fn rewarded(power: f32) -> f32 {
    clamp(power + KILL_REWARD, 0.0, MAX_POWER)
}

#[cfg(test)]
mod tests {
    use maniple::{
        AttributeDefinition, Damage, DamageDefinition, Definitions, TemplateDefinition, World,
    };

    use super::*;

    /// It happens about once in a million hits, which the tests of whole workloads do not reach.
    #[test]
    fn the_peers_agree_with_the_engine_on_a_hit_that_leaves_a_crumb() {
        for (health, kills) in [(20.001, true), (20.003, false)] {
            let mut rules = Definitions::new();
            rules.define("health", AttributeDefinition::new().with_min(0.0)).unwrap();
            let sword = rules.define("sword", DamageDefinition::new("health")).unwrap();
            let unit = rules
                .define("unit", TemplateDefinition::new().with_attribute("health", health))
                .unwrap();
            let mut world = World::new(rules);
            let target = world.spawn(unit).unwrap();
            let ours = world.apply(Damage::new(sword, target, 20.0)).unwrap();

            let blow = Blow {
                definition: 0,
                amount: 20.0,
                penetration: 0.0,
                crit_roll: 1.0,
                shield_bypass: 0.0,
            };
            let attack = Attack { power: 0.0, crit_chance: 0.0, crit_multiplier: 1.0 };
            let theirs = strike(&blow, attack, 0.0, &mut Vitals { health, shield: 0.0, tags: 0 })
                .ok()
                .unwrap();
            assert_eq!((theirs.killed, theirs.health_damage), (ours.killed, ours.health_damage));
            assert_eq!(ours.killed, kills);
        }
    }
}
