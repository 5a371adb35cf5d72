//! The stages and shields that a target's instances add to a hit on its life.

use std::{cmp::Reverse, collections::BTreeMap, rc::Rc};

use super::{
    damage::Strike,
    fault::Outcome,
    follow_ups::Errand,
    formula::Formula,
    magnitudes::Scope,
    numbers::is_crumb,
    reviews::Stir,
    samples::Key,
    stages::{Split, adjusted},
    transaction::Transaction,
    world::Handle,
};
use crate::scenario::{Damage, Effect, Stage, StageOp};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Round {
    Adjust,
    Absorb,
    Last,
}

/// A hit on its way through the stages of instances.
#[derive(Default)]
pub struct Wards {
    /// Each with its round and its instance, in order.
    stages: Vec<(Round, u64, Stage)>,
    done: usize,
    /// How many stacks each instance has spent.
    spent: BTreeMap<u64, u32>,
    /// What no shield may take.
    pub passing: f32,
    pub absorbed: f32,
    /// What the shields and the pools lost.
    pub lost: f32,
}

impl Wards {
    pub fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }
}

fn round_of(stage: &Stage) -> Round {
    let mut formulas = stage.when.iter().chain(&stage.by).map(Formula::of);
    match stage.op {
        StageOp::Absorb => Round::Absorb,
        _ if formulas.any(|it| it.readings().contains(&Formula::HitDamage)) => Round::Last,
        _ => Round::Adjust,
    }
}

/// Its own, and one for a shield that none of them uses.
fn stages_of(effect: &Effect) -> Vec<Stage> {
    let uses_shield = |stage: &Stage| stage.op == StageOp::Absorb && stage.pool.is_none();
    let lacks_one = effect.shield.is_some() && !effect.stages.iter().any(uses_shield);
    effect.stages.iter().cloned().chain(lacks_one.then(|| Stage::new(StageOp::Absorb))).collect()
}

impl Transaction<'_> {
    pub fn wards(&self, definition: &Damage, target: Handle) -> Wards {
        let (entity, mut ranked) = (&self.world[target], Vec::new());
        for instance in
            entity.active_effects().filter(|_| entity.lives_under(self.rules, definition))
        {
            let effect = &self.rules.effects[&instance.effect];
            let priority = Reverse(effect.priority.unwrap_or(0));
            ranked.extend(
                stages_of(effect)
                    .into_iter()
                    .map(|it| (round_of(&it), priority, instance.handle, it)),
            );
        }
        ranked.sort_by_key(|&(round, priority, ..)| (round, priority));
        let stages = ranked.into_iter().map(|(round, _, handle, stage)| (round, handle, stage));
        Wards { stages: stages.collect(), ..Wards::default() }
    }

    /// Runs those that wait, up to the end of the round `last`.
    pub fn run_wards(
        &mut self,
        wards: &mut Wards,
        last: Round,
        target: Handle,
        strike: &Strike,
        Split { to_health: damage, .. }: &mut Split,
    ) -> Outcome {
        while let Some((round, handle, stage)) = wards.stages.get(wards.done).cloned()
            && round <= last
        {
            wards.done += 1;
            let context = self.world[target].instance(handle).captured.context.clone();
            let scope = Scope {
                source: strike.source,
                other_params: Some(&strike.params),
                hit_damage: *damage,
                hit_penetration: strike.penetration,
                ..context.scope(target)
            };
            let least = if round == Round::Absorb { wards.passing } else { 0.0 };
            let is_ready = *damage > least && self.suits_type(&stage, target, strike);
            let Some((by, wait)) = is_ready.then(|| self.operands(&stage, target, scope)).flatten()
            else {
                continue;
            };
            let before = *damage;
            if round != Round::Absorb {
                *damage = adjusted(&stage, *damage, by)?;
            } else {
                let wanted = (*damage - wards.passing) * by.clamp(0.0, 1.0);
                let (taken, lost) = match &stage.pool {
                    None => self.lower_shield(wards, target, handle, wanted),
                    Some(pool) => {
                        let Ok(held) = self.world[target].value(pool) else { continue };
                        let taken = held.max(0.0).min(wanted);
                        (taken, self.absorb(target, pool, taken)?.lost)
                    }
                };
                *damage -= taken;
                (wards.absorbed, wards.lost) =
                    (wards.absorbed + taken, (wards.lost + lost).min(f32::MAX));
            }
            if let Some(shared) = &stage.shared_cooldown {
                self.world.set_group_wait(target, &shared.group, wait);
            }
            if stage.spends_stack == Some(true) {
                let spent = wards.spent.entry(handle).or_default();
                *spent = spent.saturating_add(1);
            }
            let context = context.with_values("event", [("prevented", before - *damage)]);
            self.ask_for(&stage.effects, target, &context, &Errand::WHOLE);
        }
        Ok(())
    }

    /// Its `by` and its cooldown, unless it is passed over.
    fn operands(&mut self, stage: &Stage, target: Handle, scope: Scope) -> Option<(f32, u64)> {
        let shared = stage.shared_cooldown.as_ref();
        let is_waiting = shared.is_some_and(|it| self.world.group_wait(target, &it.group) > 0);
        if is_waiting || !self.holds(stage.when.as_ref(), scope).ok()? {
            return None;
        }
        let by = stage.by.as_ref().map_or(Ok(1.0), |by| self.sample(by, scope)).ok()?;
        Some((by, self.sample_time(shared.map(|it| &it.duration), 0, scope).ok()?))
    }

    /// Returns what an instance's shield takes, and what it loses.
    fn lower_shield(
        &mut self,
        wards: &mut Wards,
        target: Handle,
        handle: u64,
        wanted: f32,
    ) -> (f32, f32) {
        let instance = self.world[target].instance(handle);
        let effect = &self.rules.effects[&instance.effect];
        let (held, key) =
            (instance.shield(effect), effect.shield.as_ref().expect("it has a shield"));
        let taken = held.min(wanted);
        let left = if is_crumb(held - taken, taken) { 0.0 } else { held - taken };
        Rc::make_mut(&mut instance.captured).samples.set(key.address(), left);
        wards.spent.extend((left <= 0.0).then_some((handle, u32::MAX)));
        self.stir(target, Stir::Instances);
        (taken, taken)
    }

    /// Takes the stacks that a hit has spent.
    pub fn spend_wards(&mut self, wards: Wards, target: Handle) -> Outcome {
        let mut spent = wards.spent.into_iter();
        spent.try_for_each(|(handle, count)| self.take_stacks(target, handle, count, "spent"))
    }
}
