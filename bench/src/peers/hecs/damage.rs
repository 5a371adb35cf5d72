//! Hits commit in the order of the queue, through one view for sources and one for targets.

use hecs::{Entity, World};

use super::System;
use crate::inputs::{Hit, Inputs};
use crate::log::Log;
use crate::peers::components::{
    Armor, CritChance, CritMultiplier, Health, Power, Shield, Tags, Team, attack, vitals,
};
use crate::rules::{self, Attack, Blow, Fault, Wound};

pub type Victim<'a> = (&'a mut Health, &'a mut Shield, &'a mut Tags, &'a Armor);

#[inline(always)]
pub fn strike(
    blow: &Blow,
    attack: Attack,
    (health, shield, tags, armor): Victim,
) -> Result<Wound, Fault> {
    let mut target = vitals(health, shield, tags);
    let wound = rules::strike(blow, attack, armor.0, &mut target)?;
    (health.0, shield.0, tags.0) = (target.health, target.shield, target.tags);
    Ok(wound)
}

#[derive(Default)]
pub struct Hits<const IS_REACTIVE: bool> {
    queue: Vec<Hit<Entity>>,
}

impl<const IS_REACTIVE: bool> System for Hits<IS_REACTIVE> {
    fn run(
        &mut self,
        world: &mut World,
        inputs: &Inputs<Entity>,
        _delta_ns: u64,
        log: &mut Log<Entity>,
    ) {
        self.queue.clear();
        self.queue.extend_from_slice(&inputs.hits);
        let mut sources = world.view::<(&mut Power, &CritChance, &CritMultiplier, &Team)>();
        let mut targets = world.view::<(Victim, &Team)>();
        for hit in &self.queue {
            let mut apply = || {
                let (victim, target_team) =
                    targets.get_mut(hit.target).ok_or(Fault::StaleTarget)?;
                let (power, chance, multiplier, source_team) =
                    sources.get_mut(hit.source).ok_or(Fault::StaleSource)?;
                if hit.source == hit.target {
                    return Err(Fault::SelfDamage);
                }
                if IS_REACTIVE && source_team.0 == target_team.0 {
                    return Err(Fault::PolicyDenied);
                }
                let wound = strike(&hit.blow, attack(power, chance, multiplier), victim)?;
                if IS_REACTIVE && wound.killed {
                    power.0 = rules::rewarded(power.0);
                }
                Ok(wound)
            };
            log.complete_hit(hit.source, hit.target, apply());
        }
    }
}
