//! A hit that is about to land, whatever dealt it.

use std::sync::Arc;

use maniple_core::formula::damage::{Inputs, SourceValues};
use maniple_core::rules::{DamageRule, HitRule, Rules};
use maniple_core::{ActorId, AttributeId, Cause, Context, DamageId, Entity, Fault, TagId};

use crate::requests::damage::{Attachments, BareHit};
use crate::state::captures::CapturedHitRef;
use crate::state::rows::require;
use crate::state::view::View;

#[derive(Clone)]
pub(crate) struct Hit<'a> {
    pub definition: DamageId,
    pub rule: &'a DamageRule,
    pub target: Entity,
    pub source: Option<Entity>,
    pub inputs: Inputs,
    pub damage_type: Option<TagId>,
    /// What was captured of the source, which then need not exist: its values, and what it carries.
    pub captured: Option<(SourceValues, &'a [f32])>,
    pub context: Option<&'a Arc<Context>>,
    pub cause: Cause,
}

impl<'a> Hit<'a> {
    /// The hit of a [`Damage`](crate::Damage) request, after the checks that need no entity.
    #[inline(always)]
    pub fn requested(
        state: &View,
        rules: &'a Rules,
        hit: &BareHit,
        attachments: Option<&'a Attachments>,
    ) -> Result<Self, Fault> {
        let (definition, BareHit { target, source, inputs, .. }) = (hit.definition(), *hit);
        let (rule, cause) = (rules.current(definition)?, Cause::default());
        let mut hit = Self {
            definition,
            rule,
            target,
            source,
            inputs,
            damage_type: None,
            captured: None,
            context: None,
            cause,
        };
        if let Some(Attachments { context, captured, damage_type }) = attachments {
            require(damage_type.is_none_or(|tag| rules.tags.contains(tag)), Fault::UnknownId)?;
            (hit.context, hit.damage_type) = (context.as_ref(), *damage_type);
            match captured {
                Some(captured) => {
                    require(captured.definition == definition, Fault::DefinitionChanged)?;
                    hit.captured = Some((captured.values, &captured.carried));
                }
                None => hit.source = state.resolve_source(source, hit.context),
            }
        }
        Ok(hit)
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
        let [amount, penetration, shield_bypass] = authored.numbers(magnitudes);
        let mut cause = Cause::default();
        cause.ability = ability;
        Self {
            definition,
            rule: rules.of(definition),
            target,
            source,
            inputs: Inputs { amount, penetration, crit_roll, shield_bypass },
            damage_type: authored.damage_type,
            captured: Some((values, carried)),
            context,
            cause,
        }
    }

    #[inline]
    pub fn with_stacks(mut self, stacks: u16) -> Self {
        self.inputs.amount *= f32::from(stacks);
        self
    }

    /// The indexes of the target and the source, or twice the target's.
    #[inline]
    pub fn indexes(&self) -> [u32; 2] {
        indexes(self.source, self.target)
    }

    /// The value of one of the source's attributes: the one that was captured, or else the live one.
    #[inline]
    pub fn source_attribute(&self, state: &View, attribute: AttributeId) -> Option<f32> {
        let carried = self.captured.and_then(|(_, carried)| {
            let index = self.rule.carry.iter().position(|&carried| carried == attribute)?;
            carried.get(index).copied().filter(|value| value.is_finite())
        });
        carried.or_else(|| state.get(self.source?)?.attribute(attribute))
    }

    /// The context's source actor, or else the actor that is bound to the source.
    #[inline]
    pub fn source_actor(&self, state: &View) -> Option<ActorId> {
        let named = self.context.and_then(|context| context.source_actor);
        named.or_else(|| state.actors.actor(self.source?))
    }

    /// The cause, with the context's ability if none of the engine's is behind the hit.
    #[inline]
    pub fn full_cause(&self) -> Cause {
        let mut cause = self.cause.clone();
        cause.ability = cause.ability.or(self.context.and_then(|context| context.ability));
        cause
    }
}

/// The slots whose marks can end a plan between these parties.
#[inline]
pub(crate) fn indexes(other: Option<Entity>, party: Entity) -> [u32; 2] {
    [party.index(), other.unwrap_or(party).index()]
}
