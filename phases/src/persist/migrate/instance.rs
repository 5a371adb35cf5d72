//! How an endless instance takes its effect's new numbers.
//!
//! A formula that is as it was keeps what it sampled, so an item keeps its rolls and its parameters.
//! Any other is sampled now. Its dice are not spent.

use maniple_core::archive::Kind;
use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::code::Formula;
use maniple_core::formula::damage::NO_ROLL;
use maniple_core::rules::{EffectRule, HitRule, Program, Step};
use maniple_core::time::NEVER;
use maniple_core::{Context, DamageId, EffectId, Entity};

use super::Migrator;
use crate::codec::error::Loaded;
use crate::persist::entity::SavedEntity;
use crate::persist::instances::{RareInstance, SavedInstance};
use crate::plan::source::capture_values;
use crate::read::batch::Batch;
use crate::read::formulas::evaluate;
use crate::state::captures::{Aura, CapturedHit};
use crate::state::view::View;

/// Why an instance cannot follow.
pub(super) enum Obstacle {
    /// Its new version is not endless, or needs what is not there.
    Unfit,
    NoWitness,
}

struct Sample<'a> {
    formula: &'a Formula,
    value: f32,
    /// A shield's value is what is left of it, so it cannot stand for another with the same formula.
    is_shield: bool,
}

fn is_shield(rule: &EffectRule, index: u16) -> bool {
    rule.persistence.shield.as_ref().is_some_and(|shield| shield.captured_at == index)
}

/// What an instance or a zone of this effect samples.
fn program_of(rule: &EffectRule) -> &Program {
    rule.ground_program.as_ref().unwrap_or(&rule.program)
}

/// What the application behind an instance handed on, as far as the instance has kept it.
fn handed_on(instance: &SavedInstance) -> Aura {
    let aura = instance.rare.as_ref().and_then(|rare| rare.aura.clone());
    aura.unwrap_or_else(|| {
        let hit = instance.hit.as_ref();
        Aura {
            crit_roll: hit.map_or(NO_ROLL, |hit| hit.crit_roll),
            ability: hit.and_then(|hit| hit.ability),
            context: hit.and_then(|hit| hit.context.clone()),
            is_posthumous: false,
        }
    })
}

impl Migrator<'_> {
    /// Returns whether any instance has changed or gone.
    pub(super) fn instances(&mut self, entity: Entity, saved: &mut SavedEntity) -> Loaded<bool> {
        let (all, mut has_changed) = (std::mem::take(&mut *saved.effects), false);
        let count = all.len();
        for mut instance in all {
            if let Some(aura) = instance.rare.as_mut().and_then(|rare| rare.aura.as_mut()) {
                self.forget_credit(&mut aura.ability, &mut aura.context);
            }
            if let Some(hit) = &mut instance.hit {
                self.forget_credit(&mut hit.ability, &mut hit.context);
            }
            if let Some(effect) = self.successor_of(&instance) {
                let followed = self.follow(entity, saved, &instance, effect);
                has_changed |= followed.is_ok();
                if !self.take_followed(&mut instance, followed) {
                    continue;
                }
            }
            if self.spares(&instance)? {
                saved.effects.push(instance);
            }
        }
        Ok(has_changed || saved.effects.len() < count)
    }

    /// Puts what has followed in the place of `own`, or counts why it has not. Returns false if `own`
    /// must wait for the second reading.
    pub(super) fn take_followed<T>(&mut self, own: &mut T, followed: Result<T, Obstacle>) -> bool {
        match followed {
            Ok(followed) => (*own, self.done.effects) = (followed, self.done.effects + 1),
            Err(Obstacle::Unfit) => self.done.effects_left += 1,
            Err(Obstacle::NoWitness) => {
                self.needs_witness = true;
                return false;
            }
        }
        true
    }

    /// The version that an instance is to follow. That is its own if only its damage was edited.
    fn successor_of(&self, instance: &SavedInstance) -> Option<EffectId> {
        let edited = self.edits.successor(Kind::Effect, instance.effect).map(|(new, _)| new);
        let of_hit = |hit: &CapturedHit| self.edits.successor(Kind::Damage, hit.source.definition);
        let is_held =
            self.definitions.rules().effects.held_slot(instance.effect.to_bits()).is_some();
        let own =
            instance.hit.as_ref().and_then(of_hit).filter(|_| is_held).and(Some(instance.effect));
        edited.or(own).filter(|_| instance.end == NEVER)
    }

    fn follow<'a>(
        &self,
        entity: Entity,
        bearer: &SavedEntity,
        old: &SavedInstance,
        effect: EffectId,
    ) -> Result<SavedInstance<'a>, Obstacle> {
        let (rules, handed) = (self.definitions.rules(), handed_on(old));
        let (rule, persistence) = (rules.of(effect), &rules.of(effect).persistence);
        let has = |attribute| bearer.attributes.iter().any(|own| own.attribute == attribute);
        let lacks = |step: &Step| matches!(*step, Step::Require(attribute) if !has(attribute));
        if persistence.duration != NEVER || persistence.zone || rule.program.steps.iter().any(lacks)
        {
            return Err(Obstacle::Unfit);
        }
        let readings = old.rare.iter().flat_map(|rare| &rare.readings);
        let crit_roll = old.hit.iter().map(|hit| &hit.crit_roll);
        let before =
            Vec::from_iter(old.magnitudes.iter().chain(readings).chain(crit_roll).copied());
        let (parties, context) = ([old.source, Some(entity)], handed.context.as_deref());
        let mut values = self.values((old.effect, &before), rule, parties, context)?;
        let hit = rule.damage.as_ref().map(|authored| self.hit(old, authored, &values, &handed));
        let hit = hit.transpose()?;
        let next_pulse = self.next_pulse(old.next_pulse, rule, &values);
        values.truncate(rule.captured.into());
        let readings = values.split_off(rule.magnitude_count());
        let aura = rule.keeps_application.then_some(handed);
        Ok(SavedInstance {
            effect,
            stacks: old.stacks.min(persistence.stacking.as_ref().map_or(1, |own| own.limit)),
            next_pulse,
            backlog: if next_pulse == NEVER { 0 } else { old.backlog },
            magnitudes: values.into(),
            hit,
            rare: Some(RareInstance { readings, aura }),
            ..*old
        })
    }

    /// It comes within one new period.
    pub(super) fn next_pulse(&self, old: u64, rule: &EffectRule, values: &[f32]) -> u64 {
        rule.persistence.period_of(values).map_or(NEVER, |period| old.min(self.now + period))
    }

    /// All that `rule` samples, each at its index. `old` is the version so far, and what that sampled.
    pub(super) fn values(
        &self,
        old: (EffectId, &[f32]),
        rule: &EffectRule,
        parties: [Option<Entity>; 2],
        context: Option<&Context>,
    ) -> Result<Vec<f32>, Obstacle> {
        let mut kept = self.kept_samples(old);
        // A hit's own critical roll comes after the captured values.
        let mut values = vec![0.0; usize::from(rule.captured) + 1];
        for step in &program_of(rule).steps {
            let (Step::Sample(formula, index) | Step::TrySample(formula, index)) = step else {
                continue;
            };
            let may_fail = matches!(step, Step::TrySample(..));
            let is_same = |own: &Sample| {
                own.formula.code == formula.code
                    && own.is_shield == is_shield(rule, *index)
                    && (may_fail || own.value.is_finite())
            };
            values[usize::from(*index)] = match kept.iter().position(is_same) {
                Some(place) => kept.remove(place).value,
                None => {
                    let witness = self.witness.ok_or(Obstacle::NoWitness)?;
                    let sampled = sample(witness, formula, parties, context);
                    sampled.or(may_fail.then_some(f32::INFINITY)).ok_or(Obstacle::Unfit)?
                }
            };
        }
        Ok(values)
    }

    /// Those of the `values` that `effect` sampled which still stand.
    fn kept_samples(&self, (effect, values): (EffectId, &[f32])) -> Vec<Sample<'_>> {
        let rules = self.definitions.rules();
        let Some(rule) = rules.effects.held_slot(effect.to_bits()).map(|_| rules.of(effect)) else {
            return Vec::new();
        };
        let edit = self.edits.successor(Kind::Effect, effect);
        let has_new_tables = edit.is_some_and(|(_, edit)| edit.has_new_tables);
        let formulas = program_of(rule).formulas();
        formulas
            .filter(|(formula, _)| !has_new_tables || formula.tables().next().is_none())
            .filter_map(|(formula, index)| {
                let value = *values.get(usize::from(index))?;
                Some(Sample { formula, value, is_shield: is_shield(rule, index) })
            })
            .collect()
    }

    fn hit(
        &self,
        old: &SavedInstance,
        authored: &HitRule,
        values: &[f32],
        handed: &Aura,
    ) -> Result<CapturedHit, Obstacle> {
        let rules = self.definitions.rules();
        let definition: DamageId = rules.resolve(authored.definition).or(Err(Obstacle::Unfit))?;
        let source = match old.hit.as_ref().filter(|hit| hit.source.definition == definition) {
            Some(hit) => hit.source.clone(),
            None => {
                let witness = self.witness.ok_or(Obstacle::NoWitness)?;
                capture_values(witness, definition, old.source).or(Err(Obstacle::Unfit))?
            }
        };
        let sampled =
            authored.crit_roll.as_ref().map(|roll| Bounds::FRACTION.clamp(roll.value(values)));
        let Aura { crit_roll, ability, context, .. } = handed.clone();
        Ok(CapturedHit { source, crit_roll: sampled.unwrap_or(crit_roll), ability, context })
    }
}

fn sample(
    state: &View,
    formula: &Formula,
    [source, target]: [Option<Entity>; 2],
    context: Option<&Context>,
) -> Option<f32> {
    let (mut batch, mut value) = (Batch::new(state), [0.0]);
    batch.hold(source, target, context, formula.reads);
    batch.outlives_parties = true;
    (evaluate(&mut batch, formula, 1, &mut value) != 0).then_some(value[0])
}
