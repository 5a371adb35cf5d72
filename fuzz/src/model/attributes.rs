//! Bases and bounds.

use super::{
    fault::{Fault, Outcome},
    numbers::{finite, number_or, without_negative_zero},
    transaction::{Transaction, note_change},
    world::{Entity, Handle},
};
use crate::scenario::{ChangeOp, Name, NumberOrAttribute, Scenario, Table};

#[derive(Clone, Copy)]
pub struct AttributeState {
    pub base: f32,
    pub value: f32,
}

/// The attribute that `name` must stay under, if its `max` is one.
fn bounding_attribute<'a>(rules: &'a Scenario, name: &Name) -> Option<&'a Name> {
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

    pub fn clamp(&self, rules: &Scenario, name: &Name, value: f32) -> f32 {
        let definition = &rules.attributes[name];
        let max = match &definition.max {
            None => f32::INFINITY,
            Some(NumberOrAttribute::Number(max)) => *max as f32,
            Some(NumberOrAttribute::Attribute(bound)) => self.attributes[bound].value,
        };
        without_negative_zero(value.min(max).max(number_or(definition.min, f32::NEG_INFINITY)))
    }
}

impl Transaction<'_> {
    pub fn change_attribute(
        &mut self,
        target: Handle,
        name: &Name,
        op: ChangeOp,
        operand: f32,
    ) -> Outcome {
        let entity = self.world.target(target)?;
        finite(operand)?;
        let base = entity.attributes.get(name).ok_or(Fault::MissingAttribute)?.base;
        let result = match op {
            ChangeOp::Set => operand,
            ChangeOp::Add => base + operand,
            ChangeOp::Multiply => base * operand,
        };
        self.write_base(target, name, finite(result)?);
        Ok(())
    }

    pub fn write_base(&mut self, target: Handle, name: &Name, base: f32) {
        let entity = &mut self.world[target];
        let base = entity.clamp(self.rules, name, base);
        entity.attributes.entry(name.clone()).and_modify(|state| state.base = base);
        self.recompute(target, name);
    }

    pub fn recompute(&mut self, target: Handle, name: &Name) {
        let modified = self.modified(target, name);
        let entity = &mut self.world[target];
        let value = entity.clamp(self.rules, name, modified);
        if value != entity.attributes[name].value {
            entity.attributes.entry(name.clone()).and_modify(|state| state.value = value);
            note_change(&mut self.changed_attributes, target, name);
            note_change(&mut self.unfollowed_changes, target, name);
        }
    }

    /// A bound has no bounding attribute, so one pass is enough.
    pub fn clamp_bounded_attributes(&mut self) {
        for (target, changed) in self.changed_attributes.clone() {
            for (name, state) in self.world[target].attributes.clone() {
                if bounding_attribute(self.rules, &name) == Some(&changed) {
                    self.write_base(target, &name, state.base);
                }
            }
        }
    }
}
