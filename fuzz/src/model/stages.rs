//! Damage stages.

use super::{
    damage::Strike,
    fault::{Fault, Outcome, require},
    formula::Formula,
    magnitudes::Scope,
    numbers::{LARGE, finite, number_or},
    transaction::Transaction,
    world::Handle,
};
use crate::scenario::{
    Damage, HOST_STAGE, Name, Party, READING_HOST_STAGE, Stage, StageOp, host_stage,
    reading_host_stage,
};

/// Where a hit's damage went, before health is written.
pub struct Split {
    pub absorbed: f32,
    pub shield_damage: f32,
    pub to_health: f32,
}

impl Split {
    pub fn whole(to_health: f32) -> Self {
        Self { absorbed: 0.0, shield_damage: 0.0, to_health }
    }
}

/// What a stage that only does arithmetic leaves of `damage`.
pub fn adjusted(stage: &Stage, damage: f32, by: f32) -> Outcome<f32> {
    finite(match stage.op {
        StageOp::Scale => damage * by.max(0.0),
        StageOp::Subtract => (damage - by).max(0.0),
        StageOp::Ratio => {
            let constant = number_or(stage.constant, 100.0);
            finite(damage * constant)? / finite(constant + by.max(0.0))?
        }
        _ => damage.max(by),
    })
}

/// `carry`, and the source attributes that the stages read.
pub fn carried_attributes(definition: &Damage) -> Vec<Name> {
    let magnitudes = definition.stages.iter().flat_map(|stage| stage.when.iter().chain(&stage.by));
    let read = magnitudes.flat_map(|magnitude| Formula::of(magnitude).attributes(Party::Source));
    read.chain(definition.carry.clone()).collect()
}

impl Transaction<'_> {
    pub fn run_stages(
        &mut self,
        stages: &[Stage],
        target: Handle,
        strike: &Strike,
        start: f32,
    ) -> Outcome<Split> {
        let (mut damage, mut absorbed, mut pools_before, mut pools_after) = (start, 0.0, 0.0, 0.0);
        let (mut shield_damage, mut spent) = (0.0, start <= 0.0);
        for stage in stages {
            let scope = Scope {
                source: strike.source,
                target: Some(target),
                params: Some(&strike.params),
                carried: strike.captured.as_ref().map(|values| &values.carried),
                hit_damage: damage,
                hit_penetration: strike.penetration,
                ..Scope::default()
            };
            if !self.suits_type(stage, target, strike) || !self.holds(stage.when.as_ref(), scope)? {
                continue;
            }
            let by = stage.by.as_ref().map_or(Ok(1.0), |by| self.sample(by, scope))?;
            damage = finite(match stage.op {
                StageOp::Absorb => {
                    let pool = stage.pool.as_ref().expect("an absorb has a pool");
                    let held = self.world[target].value(pool)?;
                    let offered = (damage - damage * strike.shield_bypass) * by.clamp(0.0, 1.0);
                    let taken = held.max(0.0).min(offered);
                    absorbed += taken;
                    pools_before = finite(pools_before + held)?;
                    let written = self.absorb(target, pool, taken)?;
                    pools_after = finite(pools_after + written.new)?;
                    // The sums of large pools are too coarse to show a hit.
                    shield_damage = match pools_before.abs() < LARGE {
                        true => pools_before - pools_after,
                        false => shield_damage + written.lost,
                    };
                    spent = damage - taken <= 0.0;
                    damage - taken
                }
                StageOp::Host if stage.name == Some(READING_HOST_STAGE.into()) => {
                    let read = |name: &str| self.world[target].value(&name.into()).ok();
                    finite(reading_host_stage(damage, by, read))?.max(0.0)
                }
                StageOp::Host => {
                    require(stage.name == Some(HOST_STAGE.into()), Fault::NoStageFunction)?;
                    finite(host_stage(damage, by))?.max(0.0)
                }
                StageOp::Floor if spent => damage,
                _ => adjusted(stage, damage, by)?,
            })?;
        }
        finite(shield_damage)?;
        finite(absorbed + damage)?;
        Ok(Split { absorbed, shield_damage, to_health: damage })
    }

    pub fn suits_type(&self, stage: &Stage, target: Handle, strike: &Strike) -> bool {
        let Some(dealt) = &strike.damage_type else {
            return stage.damage_type.is_none() && stage.against.is_none();
        };
        let resisted = |family| self.world[target].matches(&format!("{family}.{dealt}").into());
        stage.damage_type.as_ref().is_none_or(|wanted| dealt.is_within(wanted))
            && stage.against.as_ref().is_none_or(resisted)
    }
}
