//! A damage definition's own formula, stage by stage.

use std::sync::Arc;

use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::{finite, max, min, unsigned_zero};
use maniple_core::rules::{StageAction, StageRule};
use maniple_core::{ChangeOp, Fault, StageOutcome};

use super::rule::Places;
use super::strike::Struck;
use super::{PolicyQuery, Strike};
use crate::magnitudes::Scope;
use crate::transaction::Transaction;

type Function = Box<dyn Fn(&StageQuery<'_>) -> f32 + Send + Sync>;

/// What a host's stage function is given.
#[non_exhaustive]
pub struct StageQuery<'a> {
    /// The hit, its parties and the world.
    pub hit: PolicyQuery<'a>,
    /// The damage so far.
    pub damage: f32,
    /// What the stage's operand came to.
    pub by: f32,
}

#[derive(Default)]
pub(crate) struct StageFunctions {
    pub by_name: Vec<(String, Function)>,
    /// Whether outcomes list their stages.
    pub listed: bool,
}

impl StageFunctions {
    pub fn place(&self, name: &str) -> Option<usize> {
        self.by_name.iter().position(|(other, _)| other.eq_ignore_ascii_case(name))
    }
}

impl Transaction<'_> {
    #[inline(never)]
    pub(super) fn run_stages(
        &mut self,
        strike: &Strike,
        places: &Places,
        struck: &mut Struck,
    ) -> Result<(), Fault> {
        let (target, inputs) = (strike.hit.target, strike.hit.inputs);
        let mut damage = struck.assessment.pre_mitigation;
        let (mut has_force, mut absorbed, mut pools) = (damage > 0.0, 0.0, [0.0; 2]);
        let mut listing = self.host.stages.listed.then(Vec::new);
        for (place, stage) in (0..).zip(&strike.rule.stages) {
            let context = strike.context.map(|context| &**context);
            let scope = Scope {
                source: strike.hit.source,
                target: Some(target),
                context,
                stage: Some((strike, damage)),
            };
            if !self.is_for(stage, strike) || !self.holds(&stage.when, &scope)? {
                continue;
            }
            let by = self.sample(&stage.by, &scope)?;
            let after = match &stage.action {
                StageAction::Scale => damage * max(by, 0.0),
                StageAction::Subtract => max(finite(damage - by)?, 0.0),
                StageAction::Ratio(constant) => {
                    finite(damage * constant)? / finite(constant + max(by, 0.0))?
                }
                StageAction::Floor if has_force => max(damage, by),
                StageAction::Floor => damage,
                StageAction::Host(name) => max(self.ask_host(name, strike, damage, by)?, 0.0),
                StageAction::Absorb(pool) => {
                    let held = self.state.read(self.state.target_row(target)?, *pool)?;
                    let taken = min(
                        max(held, 0.0),
                        (damage - damage * inputs.shield_bypass) * Bounds::FRACTION.clamp(by),
                    );
                    let left = self.change_attribute(target, *pool, ChangeOp::Add, -taken)?.new;
                    (absorbed, pools) =
                        (absorbed + taken, [finite(pools[0] + held)?, finite(pools[1] + left)?]);
                    has_force = damage - taken > 0.0;
                    damage - taken
                }
            };
            let after = unsigned_zero(finite(after)?);
            listing.iter_mut().for_each(|listing| {
                listing.push(StageOutcome::internal_new(place, stage.op, by, damage, after))
            });
            damage = after;
        }
        struck.assessment.final_damage = finite(absorbed + damage)?;
        finite(pools[0] - pools[1])?;
        struck.landing = self.land(strike, places, damage)?;
        [struck.landing.shield_before, struck.landing.shield_after] = pools;
        struck.stages = listing.map(Arc::new);
        Ok(())
    }

    /// Whether the hit's type and the target's tags call for a stage.
    fn is_for(&self, stage: &StageRule, strike: &Strike) -> bool {
        let has_type = |query| {
            strike
                .damage_type
                .is_some_and(|damage_type| self.rules.tags.matches(query, damage_type))
        };
        let has_tag = |tag| self.state.get(strike.hit.target).is_some_and(|unit| unit.has_tag(tag));
        let is_against = |pairs: &Vec<_>| {
            pairs
                .iter()
                .any(|&(damage_type, tag)| Some(damage_type) == strike.damage_type && has_tag(tag))
        };
        stage.damage_type.is_none_or(has_type) && stage.against.as_ref().is_none_or(is_against)
    }

    fn ask_host(
        &mut self,
        name: &str,
        strike: &Strike,
        damage: f32,
        by: f32,
    ) -> Result<f32, Fault> {
        let host = &mut *self.host;
        let (_, function) =
            &host.stages.by_name[host.stages.place(name).ok_or(Fault::NoStageFunction)?];
        let query = StageQuery { hit: PolicyQuery { state: self.state, strike }, damage, by };
        let answer = host.failure.guard(|| Ok(function(&query)))?;
        host.recorder.staged(answer);
        finite(answer)
    }
}
