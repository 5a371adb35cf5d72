//! A hit that is about to land, whatever dealt it.

use std::sync::Arc;

use maniple_core::formula::damage::{Inputs, SourceValues};
use maniple_core::rules::{DamageRule, HitRule, Rolling, Rules};
use maniple_core::{
    AbilityId, ActorId, AttributeId, Cause, Context, DamageId, EffectId, Entity, Fault, FlightId,
    InstanceId, TagId,
};

use crate::requests::damage::{Attachments, BareHit};
use crate::state::captures::CapturedHitRef;
use crate::state::rows::require;
use crate::state::view::View;

#[derive(Clone, Copy)]
pub(crate) struct Hit<'a> {
    pub rule: &'a DamageRule,
    pub definition: DamageId,
    pub target: Entity,
    pub source: Option<Entity>,
    pub inputs: Inputs,
    pub damage_type: Option<TagId>,
    /// What was captured of the source, which then need not exist: its values, and what it carries.
    pub captured: Option<(&'a SourceValues, &'a [f32])>,
    pub context: Option<&'a Arc<Context>>,
    /// The parts of its [`Cause`].
    pub ability: Option<AbilityId>,
    pub effect: Option<EffectId>,
    pub instance: Option<InstanceId>,
    pub flight: Option<FlightId>,
}

// A hit is built where it is used, so that what that place does not read folds away.
impl<'a> Hit<'a> {
    /// The hit of a [`Damage`](crate::Damage) request, after the checks that need no entity.
    #[inline(always)]
    pub fn requested(
        state: &View,
        rules: &'a Rules,
        hit: &BareHit,
        attachments: Option<&'a Attachments>,
    ) -> Result<Self, Fault> {
        let BareHit { target, mut source, inputs, definition } = *hit;
        let rule = rules.current(definition)?;
        let (mut context, mut damage_type, mut captured) = (None, None, None);
        if let Some(attachments) = attachments {
            (context, damage_type) = (attachments.context.as_ref(), attachments.damage_type);
            require(damage_type.is_none_or(|tag| rules.tags.contains(tag)), Fault::UnknownId)?;
            match &attachments.captured {
                Some(own) => {
                    require(own.definition == definition, Fault::DefinitionChanged)?;
                    captured = Some((&own.values, &own.carried[..]));
                }
                None => source = state.resolve_source(source, context),
            }
        }
        Ok(Self {
            rule,
            definition,
            target,
            source,
            inputs,
            damage_type,
            captured,
            context,
            ability: None,
            effect: None,
            instance: None,
            flight: None,
        })
    }

    /// The hit of an effect or a projectile that sampled these `magnitudes`.
    #[inline(always)]
    pub fn authored(
        rules: &'a Rules,
        authored: &HitRule,
        magnitudes: &[f32],
        captured: CapturedHitRef<'a>,
        target: Entity,
    ) -> Self {
        let CapturedHitRef { definition, source, crit_roll, values, carried, ability, context } =
            captured;
        Self {
            rule: rules.of(definition),
            definition,
            target,
            source,
            inputs: authored.inputs(magnitudes, crit_roll),
            damage_type: authored.type_of(magnitudes),
            captured: Some((values, carried)),
            context,
            ability,
            effect: None,
            instance: None,
            flight: None,
        }
    }

    #[inline(always)]
    pub fn rolling(&self) -> Rolling {
        self.rule.rolling(self.inputs.crit_roll)
    }

    #[inline(always)]
    pub fn with_weight(mut self, weight: f32) -> Self {
        self.inputs.amount *= weight;
        self
    }

    /// The value of one of the source's attributes: the one that was captured, or else the live one, or
    /// else the one that it left.
    #[inline]
    pub fn source_attribute(&self, state: &View, attribute: AttributeId) -> Option<f32> {
        let carried = self.captured.and_then(|(_, carried)| {
            let index = self.rule.carry.iter().position(|&carried| carried == attribute)?;
            carried.get(index).copied().filter(|value| value.is_finite())
        });
        carried.or_else(|| match state.get(self.source?) {
            Some(source) => source.attribute(attribute),
            None => state.remains(self.source?)?.attribute(attribute),
        })
    }

    /// The context's source actor, or else the actor that is bound to the source.
    #[inline]
    pub fn source_actor(&self, state: &View) -> Option<ActorId> {
        let named = self.context.and_then(|context| context.source_actor);
        named.or_else(|| state.actors.actor(self.source?))
    }

    /// The engine's ability behind the hit, or else the one that its context names.
    #[inline]
    pub fn credited_ability(&self) -> Option<AbilityId> {
        self.ability.or_else(|| self.context?.ability)
    }

    #[inline]
    pub fn cause(&self) -> Cause {
        let mut cause = Cause::default();
        (cause.ability, cause.effect, cause.instance, cause.flight) =
            (self.credited_ability(), self.effect, self.instance, self.flight);
        cause
    }
}

/// The slots whose marks can end a plan between these parties: `party`'s, and then `other`'s or else
/// the same again.
#[inline]
pub(crate) fn indexes(other: Option<Entity>, party: Entity) -> [u32; 2] {
    [party.index(), other.unwrap_or(party).index()]
}
