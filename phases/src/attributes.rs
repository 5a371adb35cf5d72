//! Bases, bounds and modifiers.

use std::collections::BTreeMap;

use maniple_archetypes::{Address, Row};
use maniple_core::formula::attribute::{Bounds, ModifierTotals, change, strength};
use maniple_core::formula::{finite, rare};
use maniple_core::rules::{AttributeRule, ModifierRule, Rules};
use maniple_core::{
    AttributeChanged, AttributeId, AttributeOutcome, ChangeOp, Entity, EventKind, Fault,
};

use crate::ahead::Ahead;
use crate::engine::Engine;
use crate::magnitudes::Scope;
use crate::request::Execute;
use crate::state::effects::Instance;
use crate::transaction::Transaction;
use crate::{Request, View};

/// Sets, adds to or multiplies an attribute's base, within its bounds. This is no damage: it
/// bypasses shields, and health that it takes to 0 is no death unless a damage definition has
/// `kills_on_any_write`.
///
/// Faults: `stale_target`, `non_finite` (the value), `missing_attribute`, `non_finite` (the result).
#[derive(Clone, Debug, PartialEq)]
pub struct ChangeAttribute {
    pub(crate) target: Entity,
    pub(crate) attribute: AttributeId,
    pub(crate) op: ChangeOp,
    pub(crate) value: f32,
}

impl ChangeAttribute {
    /// A change with these values.
    pub fn new(target: Entity, attribute: AttributeId, op: ChangeOp, value: f32) -> Self {
        Self { target, attribute, op, value }
    }
}

impl Request for ChangeAttribute {
    type Output = AttributeOutcome;
}

queued_in!(ChangeAttribute, AttributeChange, attribute_change);

impl Execute<AttributeOutcome> for ChangeAttribute {
    fn execute(&self, engine: &mut Engine) -> Result<AttributeOutcome, Fault> {
        engine.transact(|transaction| {
            transaction.change_attribute(self.target, self.attribute, self.op, self.value)
        })
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [None, Some(self.target)]
    }

    #[inline(always)]
    fn prefetch(&self, state: &View, _: &Rules, ahead: Ahead) {
        match ahead {
            Ahead::Far => state.storage.prefetch_slot(self.target.index()),
            Ahead::Midway => state.storage.prefetch_value(self.target.index(), self.attribute),
            _ => {}
        }
    }
}

/// Whether a modifier is part of its attribute's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModifierStanding {
    /// It is.
    Counts,
    /// Another in its group is stronger, or as strong and earlier.
    Outranked,
    /// An override that counts sets the value.
    Overridden,
    /// A tag has put its instance out of action.
    Suspended,
    /// It is live, and its formula failed.
    Failed,
}

/// Where an entity's value of `attribute` is.
#[inline(always)]
pub(crate) fn locate(row: Row, attribute: AttributeId) -> Result<Address, Fault> {
    row.value(attribute).ok_or_else(|| rare(Fault::missing_attribute(attribute)))
}

impl View {
    #[inline(always)]
    pub(crate) fn read(&self, row: Row, attribute: AttributeId) -> Result<f32, Fault> {
        Ok(self.storage.read(locate(row, attribute)?))
    }

    /// An attribute's bounds on one entity at this moment.
    #[inline(always)]
    pub(crate) fn bounds(&self, row: Row, rule: &AttributeRule) -> Bounds {
        self.under_ceiling(row, rule.bounds, rule.ceiling)
    }

    #[inline(always)]
    pub(crate) fn under_ceiling(
        &self,
        row: Row,
        bounds: Bounds,
        ceiling: Option<AttributeId>,
    ) -> Bounds {
        match ceiling.and_then(|ceiling| row.value(ceiling)) {
            Some(ceiling) => Bounds { max: self.storage.read(ceiling), ..bounds },
            None => bounds,
        }
    }

    /// The value of a modifiable attribute with this `base`. It is always worked out afresh.
    #[inline(always)]
    pub(crate) fn modified(
        &self,
        rules: &Rules,
        entity: Entity,
        attribute: AttributeId,
        base: f32,
    ) -> f32 {
        let rule = &rules.attributes[attribute.index()];
        if !rule.has_groups {
            let mut totals = ModifierTotals::<false>::default();
            self.each_modifier(rules, entity, attribute, |_, instance, modifier, magnitude| {
                if let Ok(magnitude) = magnitude {
                    totals.include(modifier.op, magnitude, instance.stacks);
                }
            });
            if let Ok(total) = finite(totals.total(base)) {
                return rule.bounds.clamp(total);
            }
        }
        rule.bounds.clamp(self.weighed_totals(rules, entity, attribute).total(base))
    }

    #[inline(never)]
    fn weighed_totals(
        &self,
        rules: &Rules,
        entity: Entity,
        attribute: AttributeId,
    ) -> ModifierTotals<true> {
        let mut totals = ModifierTotals::default();
        self.weigh_modifiers(
            rules,
            entity,
            attribute,
            |instance, modifier, magnitude, standing| {
                if let (Some(magnitude), ModifierStanding::Counts) = (magnitude, standing) {
                    totals.include(modifier.op, magnitude, instance.stacks);
                }
            },
        );
        totals
    }

    /// Visits each modifier on an attribute, in order, with its magnitude and whether it counts.
    #[inline(always)]
    pub(crate) fn weigh_modifiers(
        &self,
        rules: &Rules,
        entity: Entity,
        attribute: AttributeId,
        mut visit: impl FnMut(&Instance, &ModifierRule, Option<f32>, ModifierStanding),
    ) {
        let mut strongest = BTreeMap::new();
        if rules.attributes[attribute.index()].has_groups {
            self.each_modifier(rules, entity, attribute, |place, instance, modifier, magnitude| {
                if let (Some(group), Ok(magnitude)) = (modifier.group, magnitude) {
                    let strength = strength(modifier.op, magnitude, instance.stacks);
                    let best = strongest.entry(group).or_insert((strength, place));
                    *best = if strength > best.0 { (strength, place) } else { *best };
                }
            });
        }
        self.each_modifier(rules, entity, attribute, |place, instance, modifier, magnitude| {
            let leads = |group| strongest.get(&group).is_some_and(|best| best.1 == place);
            let standing = match magnitude {
                Ok(_) if modifier.group.is_none_or(leads) => ModifierStanding::Counts,
                Ok(_) => ModifierStanding::Outranked,
                Err(standing) => standing,
            };
            visit(instance, modifier, magnitude.ok(), standing);
        });
    }

    /// Visits each modifier on an attribute with its place, and its magnitude or why it has none.
    #[inline(always)]
    fn each_modifier(
        &self,
        rules: &Rules,
        entity: Entity,
        attribute: AttributeId,
        mut visit: impl FnMut(u32, &Instance, &ModifierRule, Result<f32, ModifierStanding>),
    ) {
        let mut place = 0;
        for (node, instance) in self.effects.instances.iter(entity.index()) {
            for modifier in &rules.of(instance.effect()).persistence.modifiers {
                if modifier.attribute != attribute {
                    continue;
                }
                let magnitude = if self.suspended.contains(node) {
                    Err(ModifierStanding::Suspended)
                } else if modifier.live {
                    let scope = Scope { target: Some(entity), ..Scope::default() };
                    self.peek(&modifier.magnitude, &scope).map_err(|_| ModifierStanding::Failed)
                } else {
                    Ok(modifier.magnitude.value(self.captures.values(instance.captured)))
                };
                visit(place, instance, modifier, magnitude);
                place += 1;
            }
        }
    }
}

impl Transaction<'_> {
    /// Changes a base, and returns the value before and after.
    #[inline(always)]
    pub fn change_attribute(
        &mut self,
        entity: Entity,
        attribute: AttributeId,
        op: ChangeOp,
        operand: f32,
    ) -> Result<AttributeOutcome, Fault> {
        let row = self.state.target_row(entity)?;
        finite(operand)?;
        let value_at = locate(row, attribute)?;
        let rule = &self.rules.attributes[attribute.index()];
        let base_at = row.base(attribute).filter(|_| rule.modifiable);
        let base = self.state.storage.read(base_at.unwrap_or(value_at));
        let mut new = change(base, op, operand, self.state.bounds(row, rule))?;
        if let Some(address) = base_at {
            new = self.change_base(entity, attribute, address, new);
        }
        let old = self.write_value(entity, attribute, value_at, new);
        Ok(AttributeOutcome::internal_new(old, new))
    }

    /// Writes the base of a modifiable attribute, and returns the value that follows from it.
    #[inline(never)]
    fn change_base(
        &mut self,
        entity: Entity,
        attribute: AttributeId,
        at: Address,
        base: f32,
    ) -> f32 {
        let old = std::mem::replace(self.state.storage.number_mut(at), base);
        self.journal.words.push((at, old));
        self.state.modified(self.rules, entity, attribute, base)
    }

    /// Works out a modifiable attribute's value again, after its modifiers changed.
    #[inline]
    pub fn recompute(&mut self, entity: Entity, attribute: AttributeId) {
        let row = self.state.storage.row(entity);
        let Some((base_at, value_at)) =
            row.and_then(|row| row.base(attribute).zip(row.value(attribute)))
        else {
            return;
        };
        let value =
            self.state.modified(self.rules, entity, attribute, self.state.storage.read(base_at));
        self.write_value(entity, attribute, value_at, value);
    }

    /// Writes a value that is within its bounds, and returns the old one.
    #[inline(always)]
    pub fn write_value(
        &mut self,
        entity: Entity,
        attribute: AttributeId,
        address: Address,
        new: f32,
    ) -> f32 {
        // A hit leaves shields and health unchanged at random, so a branch on that would often be
        // mispredicted.
        let old = std::mem::replace(self.state.storage.number_mut(address), new);
        self.journal.words.push((address, old));
        self.touched.mark(entity.index());
        self.state.depletion.note_write(entity, attribute, new);
        if self.rules.attributes[attribute.index()].has_consequences
            || self.wanted.contains(EventKind::AttributeChanged)
        {
            self.note_change(AttributeChanged::internal_new(entity, attribute, old, new));
        }
        old
    }

    #[inline(never)]
    fn note_change(&mut self, change: AttributeChanged) {
        if change.old == change.new {
            return;
        }
        let changed = (change.entity, change.attribute);
        if !self.rules.attributes[change.attribute.index()].dependents.is_empty()
            && !self.journal.followed.contains(&changed)
        {
            self.journal.followed.push_back(changed);
        }
        let changes = &mut self.journal.attributes;
        match changes
            .iter_mut()
            .find(|other| (other.entity, other.attribute) == (change.entity, change.attribute))
        {
            Some(earlier) => earlier.new = change.new,
            None => changes.push(change),
        }
    }
}
