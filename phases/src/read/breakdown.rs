//! Why an attribute has its value.

use maniple_archetypes::FloatMode;
use maniple_core::{AttributeId, EffectHandle, EffectId, Entity, ModifierOp};

use super::attributes::ModifierStanding;
use super::entity_ref::EntityRef;

/// All that goes into one attribute's value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AttributeBreakdown {
    /// Which attribute.
    pub attribute: AttributeId,
    /// Its value without modifiers.
    pub base: f32,
    /// The modifiers on it, in the order in which they are folded.
    pub modifiers: Vec<ModifierState>,
    /// The lower bound.
    pub min: Option<f32>,
    /// The upper bound at this moment.
    pub max: Option<f32>,
    /// What [`EntityRef::attribute`] gives.
    pub value: f32,
}

/// One modifier of one effect instance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModifierState {
    /// The instance.
    pub handle: EffectHandle,
    /// Its definition.
    pub effect: EffectId,
    /// The source of its latest application, which may no longer exist.
    pub source: Option<Entity>,
    /// Its stacks.
    pub stacks: u32,
    /// How the magnitude is used.
    pub op: ModifierOp,
    /// The magnitude for one stack, unless the instance is suspended or the formula failed. A replica
    /// lacks what an instance sampled.
    pub magnitude: Option<f32>,
    /// Whether it is part of the value.
    pub standing: ModifierStanding,
}

impl EntityRef<'_> {
    /// The base, modifiers and bounds behind an attribute's value, if it has the attribute.
    pub fn breakdown(self, attribute: AttributeId) -> Option<AttributeBreakdown> {
        let _mode = FloatMode::standard();
        let (value, rules) = (self.attribute(attribute)?, self.rules());
        let mut modifiers = Vec::new();
        self.state.weigh_modifiers(
            rules,
            self.entity,
            attribute,
            |instance, modifier, magnitude, standing| {
                modifiers.push(ModifierState {
                    handle: EffectHandle::new(self.entity, instance.id),
                    effect: rules.id(instance.effect),
                    source: instance.source,
                    stacks: instance.stacks.into(),
                    op: modifier.op,
                    magnitude: magnitude.filter(|magnitude| !magnitude.is_nan()),
                    standing,
                })
            },
        );
        let counts = |modifier: &ModifierState| modifier.standing == ModifierStanding::Counts;
        let overrides = |modifier: &_| counts(modifier) && modifier.op == ModifierOp::Override;
        if let Some(last) = modifiers.iter().rposition(overrides) {
            for (place, modifier) in modifiers.iter_mut().enumerate() {
                if place != last && counts(modifier) {
                    modifier.standing = ModifierStanding::Overridden;
                }
            }
        }
        let bounds = self.state.bounds(self.row, &rules.attributes[attribute.index()]);
        let [min, max] = [bounds.min, bounds.max].map(|bound| bound.is_finite().then_some(bound));
        let base = self.base(attribute).unwrap_or(value);
        Some(AttributeBreakdown { attribute, base, modifiers, min, max, value })
    }
}
