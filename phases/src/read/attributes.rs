//! The value that modifiers give an attribute.

use std::collections::BTreeMap;

use maniple_core::formula::attribute::{ModifierTotals, strength};
use maniple_core::formula::finite;
use maniple_core::rules::{ModifierRule, Rules};
use maniple_core::{AttributeId, EffectId, Entity, VersionIndex};

use super::formulas::sample_one;
use crate::state::effects::Instance;
use crate::state::view::View;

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

impl View {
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
    pub(super) fn weigh_modifiers(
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
        let modifiers = |effect: VersionIndex<EffectId>| &rules.of(effect).persistence.modifiers;
        let is_wanted =
            |effect| modifiers(effect).iter().any(|modifier| modifier.attribute == attribute);
        self.effects.each(
            entity.index(),
            is_wanted,
            #[inline(always)]
            |node, instance| {
                for modifier in modifiers(instance.effect) {
                    if modifier.attribute != attribute {
                        continue;
                    }
                    let magnitude = if self.suspended.contains(node) {
                        Err(ModifierStanding::Suspended)
                    } else if modifier.live {
                        let (sampled, _) =
                            sample_one(self, &modifier.magnitude, [None, Some(entity)], None);
                        sampled.or(Err(ModifierStanding::Failed))
                    } else {
                        Ok(modifier.magnitude.value(self.captures.values(instance.captured)))
                    };
                    visit(place, instance, modifier, magnitude);
                    place += 1;
                }
            },
        );
    }
}
