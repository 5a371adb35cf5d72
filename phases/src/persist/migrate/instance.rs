//! How an endless instance takes its effect's new numbers.
//!
//! A formula that is as it was keeps what it sampled, so an item keeps its rolls and its parameters.
//! Any other is sampled now. Its dice are not spent.

use maniple_core::archive::Kind;
use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::code::Formula;
use maniple_core::formula::damage::NO_ROLL;
use maniple_core::rules::{EffectRule, HitRule, Rules, Step};
use maniple_core::time::NEVER;
use maniple_core::{AbilityId, Context, DamageId, EffectId, Entity};

use super::Migrator;
use crate::codec::error::Loaded;
use crate::persist::entity::{RareInstance, SavedEntity, SavedInstance};
use crate::plan::source::capture_values;
use crate::read::batch::Batch;
use crate::read::formulas::evaluate;
use crate::state::captures::{Aura, CapturedHit};
use crate::state::view::View;

/// Why an instance cannot follow.
enum Obstacle {
    /// Its new version is not endless, or needs what is not there.
    Unfit,
    NoWitness,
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
        let (all, mut has_changed) = (std::mem::take(&mut saved.effects), false);
        let count = all.len();
        for mut instance in all {
            // To be credited to an ability that is gone is no reason to end.
            let aura = instance.rare.iter_mut().flat_map(|rare| &mut rare.aura);
            let credits = aura.map(|aura| &mut aura.ability);
            for credit in credits.chain(instance.hit.iter_mut().map(|hit| &mut hit.ability)) {
                credit.take_if(|own: &mut AbilityId| {
                    self.edits.is_lost(Kind::Ability, own.to_bits())
                });
            }
            match self.successor_of(&instance).map(|new| self.follow(entity, saved, &instance, new))
            {
                None => {}
                Some(Ok(followed)) => {
                    (instance, has_changed) = (followed, true);
                    self.done.effects += 1;
                }
                Some(Err(Obstacle::Unfit)) => self.done.effects_left += 1,
                Some(Err(Obstacle::NoWitness)) => {
                    self.needs_witness = true;
                    continue;
                }
            }
            if self.spares(&instance)? {
                saved.effects.push(instance);
            }
        }
        Ok(has_changed || saved.effects.len() < count)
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
        if persistence.duration != NEVER || rule.program.steps.iter().any(lacks) {
            return Err(Obstacle::Unfit);
        }
        let mut values = self.values(entity, old, rule, handed.context.as_deref())?;
        let hit = rule.damage.as_ref().map(|authored| self.hit(old, authored, &values, &handed));
        let hit = hit.transpose()?;
        let next_pulse = match persistence.period_of(&values) {
            Some(period) => old.next_pulse.min(self.now + period),
            None => NEVER,
        };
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

    /// All that `rule` samples, each at its index.
    fn values(
        &self,
        entity: Entity,
        old: &SavedInstance,
        rule: &EffectRule,
        context: Option<&Context>,
    ) -> Result<Vec<f32>, Obstacle> {
        let mut kept = self.kept_samples(old);
        // A hit's own critical roll comes after the captured values.
        let mut values = vec![0.0; usize::from(rule.captured) + 1];
        for step in &rule.program.steps {
            let (Step::Sample(formula, index) | Step::TrySample(formula, index)) = step else {
                continue;
            };
            let may_fail = matches!(step, Step::TrySample(..));
            let is_same = |&(own, value): &(&Formula, f32)| {
                own.code == formula.code && (may_fail || value.is_finite())
            };
            values[usize::from(*index)] = match kept.iter().position(is_same) {
                Some(place) => kept.remove(place).1,
                None => {
                    let witness = self.witness.ok_or(Obstacle::NoWitness)?;
                    let sampled = sample(witness, formula, [old.source, Some(entity)], context);
                    sampled.or(may_fail.then_some(f32::INFINITY)).ok_or(Obstacle::Unfit)?
                }
            };
        }
        Ok(values)
    }

    /// What an instance sampled that still stands, each with its formula.
    fn kept_samples(&self, old: &SavedInstance) -> Vec<(&Formula, f32)> {
        let rules: &Rules = self.definitions.rules();
        let rule = rules.effects.held_slot(old.effect.to_bits()).map(|_| rules.of(old.effect));
        let edit = self.edits.successor(Kind::Effect, old.effect);
        let has_new_tables = edit.is_some_and(|(_, edit)| edit.has_new_tables);
        let readings = old.rare.iter().flat_map(|rare| &rare.readings);
        let crit_roll = old.hit.iter().map(|hit| &hit.crit_roll);
        let values = Vec::from_iter(old.magnitudes.iter().chain(readings).chain(crit_roll));
        let formulas = rule.into_iter().flat_map(|rule| rule.program.formulas());
        formulas
            .filter(|(formula, _)| !has_new_tables || formula.tables().next().is_none())
            .filter_map(|(formula, index)| Some((formula, **values.get(usize::from(index))?)))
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
