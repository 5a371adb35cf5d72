//! Hits commit in the order of their messages, so this system cannot be split between threads.

use bevy_ecs::prelude::*;
use bevy_ecs::query::ReadOnlyQueryData;

use super::{Events, Request, Requests};
use crate::inputs::Hit;
use crate::peers::components::{
    Armor, CritChance, CritMultiplier, Health, Power, Shield, Tags, Team, attack, vitals,
};
use crate::rules::{self, Attack, Blow, Fault, Wound};

/// Fetches the team only in the workload that has a team policy and a kill reactor.
pub trait Allegiance: ReadOnlyQueryData + 'static {
    const IS_REACTIVE: bool;
    fn are_allies(source: Self::Item<'_, '_>, target: Self::Item<'_, '_>) -> bool;
}

impl Allegiance for () {
    const IS_REACTIVE: bool = false;

    fn are_allies((): (), (): ()) -> bool {
        false
    }
}

impl Allegiance for &'static Team {
    const IS_REACTIVE: bool = true;

    fn are_allies(source: &Team, target: &Team) -> bool {
        source.0 == target.0
    }
}

pub type Attacker = (&'static Power, &'static CritChance, &'static CritMultiplier);
pub type Victim = (&'static mut Health, &'static mut Shield, &'static mut Tags);

#[inline(always)]
pub fn strike(
    blow: &Blow,
    attack: Attack,
    armor: &Armor,
    (mut health, mut shield, mut tags): (Mut<Health>, Mut<Shield>, Mut<Tags>),
) -> Result<Wound, Fault> {
    let mut target = vitals(&health, &shield, &tags);
    let wound = rules::strike(blow, attack, armor.0, &mut target)?;
    health.0 = target.health;
    shield.0 = target.shield;
    if wound.killed {
        tags.0 = target.tags;
    }
    Ok(wound)
}

pub fn apply_hits<A: Allegiance>(
    mut requests: Requests<Hit<Entity>>,
    mut sources: Query<(&mut Power, &CritChance, &CritMultiplier, A)>,
    mut targets: Query<(Victim, &Armor, A)>,
    mut events: ResMut<Events>,
) {
    let log = &mut events.0;
    requests.drain().for_each(|Request(hit)| {
        let mut apply = || {
            let (victim, armor, target_team) =
                targets.get_mut(hit.target).map_err(|_| Fault::StaleTarget)?;
            let (mut power, chance, multiplier, source_team) =
                sources.get_mut(hit.source).map_err(|_| Fault::StaleSource)?;
            if hit.source == hit.target {
                return Err(Fault::SelfDamage);
            }
            if A::are_allies(source_team, target_team) {
                return Err(Fault::PolicyDenied);
            }
            let wound = strike(&hit.blow, attack(&power, chance, multiplier), armor, victim)?;
            // An observer would run after the system, too late for the hits that follow.
            if A::IS_REACTIVE && wound.killed {
                power.0 = rules::rewarded(power.0);
            }
            Ok(wound)
        };
        log.complete_hit(hit.source, hit.target, apply());
    });
}
