//! Bases and bounds.

use super::{
    fault::{Fault, Outcome},
    numbers::{LARGE, finite, is_crumb, number_or, without_negative_zero},
    reviews::Stir,
    transaction::{Transaction, note_change},
    world::{Entity, Handle},
};
use crate::scenario::{ChangeOp, Name, NumberOrAttribute, Scenario, Table};

#[derive(Clone, Copy)]
pub struct AttributeState {
    pub base: Base,
    pub value: f32,
}

/// The `f32` that rules read, and what a large base has beyond it.
#[derive(Clone, Copy)]
pub struct Base {
    pub nearest: f32,
    pub remainder: f64,
}

impl Base {
    pub fn exactly(nearest: f32) -> Self {
        Self { nearest, remainder: 0.0 }
    }

    /// Before the bounds.
    fn changed(self, op: ChangeOp, operand: f32) -> Outcome<Self> {
        let (whole, wide) = (f64::from(self.nearest), f64::from(operand));
        let (plain, whole, rest) = match op {
            ChangeOp::Set => return Ok(Self::exactly(operand)),
            ChangeOp::Add => (self.nearest + operand, whole, self.remainder + wide),
            ChangeOp::Multiply => (self.nearest * operand, whole * wide, self.remainder * wide),
        };
        if finite(plain)?.abs() < LARGE && self.nearest.abs() < LARGE {
            return Ok(Self::exactly(plain));
        }
        let nearest = finite((whole + rest) as f32)?;
        let remainder = (whole - f64::from(nearest)) + rest;
        Ok(if nearest.abs() < LARGE { Self::exactly(nearest) } else { Self { nearest, remainder } })
    }
}

/// What a write did to a base.
#[derive(Clone, Copy, Default)]
pub struct Written {
    pub old: f32,
    pub new: f32,
    /// It counts the remainders.
    pub lost: f32,
}

/// The attribute that `name` must stay under, if its `max` is one.
pub fn bounding_attribute<'a>(rules: &'a Scenario, name: &Name) -> Option<&'a Name> {
    match &rules.attributes[name].max {
        Some(NumberOrAttribute::Attribute(bound)) => Some(bound),
        _ => None,
    }
}

/// The order of a spawn's or a restore's writes: constant bounds first, each group by name.
pub fn in_write_order<'a>(rules: &Scenario, values: &'a Table<f32>) -> Vec<(&'a Name, f32)> {
    let mut ordered: Vec<_> = values.iter().map(|(name, value)| (name, *value)).collect();
    ordered.sort_by_key(|&(name, _)| (bounding_attribute(rules, name).is_some(), name));
    ordered
}

impl Entity {
    pub fn value(&self, name: &Name) -> Outcome<f32> {
        self.attributes.get(name).map(|state| state.value).ok_or(Fault::MissingAttribute)
    }

    fn bounds(&self, rules: &Scenario, name: &Name) -> (f32, f32) {
        let definition = &rules.attributes[name];
        let max = match &definition.max {
            None => f32::INFINITY,
            Some(NumberOrAttribute::Number(max)) => *max as f32,
            Some(NumberOrAttribute::Attribute(bound)) => self.attributes[bound].value,
        };
        (number_or(definition.min, f32::NEG_INFINITY), max)
    }

    pub fn clamp(&self, rules: &Scenario, name: &Name, value: f32) -> f32 {
        let (min, max) = self.bounds(rules, name);
        without_negative_zero(value.min(max).max(min))
    }
}

impl Transaction<'_> {
    /// Any write but that of a hit to its `health`.
    pub fn change_attribute(
        &mut self,
        target: Handle,
        name: &Name,
        op: ChangeOp,
        operand: f32,
    ) -> Outcome {
        self.world.target(target)?;
        let written = self.write_base(target, name, op, finite(operand)?)?;
        self.note_drain(target, name, written);
        Ok(())
    }

    pub fn write_base(
        &mut self,
        target: Handle,
        name: &Name,
        op: ChangeOp,
        operand: f32,
    ) -> Outcome<Written> {
        let entity = &mut self.world[target];
        let old = entity.attributes.get(name).ok_or(Fault::MissingAttribute)?.base;
        let (mut new, (min, max)) = (old.changed(op, operand)?, entity.bounds(self.rules, name));
        let exact = (new.nearest, new.remainder);
        if exact > (max, 0.0) || exact < (min, 0.0) {
            new.remainder = 0.0;
        }
        new.nearest = entity.clamp(self.rules, name, new.nearest);
        let is_subtraction_from_life = op == ChangeOp::Add && entity.lives.contains(name);
        if is_subtraction_from_life
            && min <= 0.0
            && new.nearest > 0.0
            && is_crumb(new.nearest, -operand)
        {
            new = Base::exactly(0.0);
        }
        entity.attributes.entry(name.clone()).and_modify(|state| state.base = new);
        self.recompute(target, name);
        let lost =
            f64::from(old.nearest) - f64::from(new.nearest) + (old.remainder - new.remainder);
        Ok(Written { old: old.nearest, new: new.nearest, lost: lost as f32 })
    }

    pub fn recompute(&mut self, target: Handle, name: &Name) {
        let modified = self.modified(target, name);
        let entity = &mut self.world[target];
        let value = entity.clamp(self.rules, name, modified);
        let old = entity.attributes[name].value;
        if value != old {
            entity.attributes.entry(name.clone()).and_modify(|state| state.value = value);
            note_change(&mut self.changed_attributes, target, name);
            note_change(&mut self.unfollowed_changes, target, name);
            self.stir(target, Stir::Attribute(name.clone()));
            self.keep_percentages(target, name, [old, value]);
        }
    }

    fn keep_percentages(&mut self, target: Handle, maximum: &Name, [old, new]: [f32; 2]) {
        for (name, state) in self.world[target].attributes.clone() {
            let keeps = self.rules.attributes[&name].keeps_percentage == Some(true);
            if keeps && old > 0.0 && bounding_attribute(self.rules, &name) == Some(maximum) {
                let scaled = f64::from(state.value) * f64::from(new.max(0.0)) / f64::from(old);
                self.attempt(|it| it.change_attribute(target, &name, ChangeOp::Set, scaled as f32));
            }
        }
    }

    /// A bound has no bounding attribute, so one pass is enough.
    pub fn clamp_bounded_attributes(&mut self) {
        for (target, changed) in self.changed_attributes.clone() {
            for name in self.world[target].attributes.clone().into_keys() {
                if bounding_attribute(self.rules, &name) == Some(&changed) {
                    self.change_attribute(target, &name, ChangeOp::Add, 0.0)
                        .expect("adding nothing cannot fail");
                }
            }
        }
    }
}
