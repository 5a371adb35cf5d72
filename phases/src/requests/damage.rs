//! The request for a hit.

use std::sync::Arc;

use maniple_core::formula::damage::{Inputs, NO_ROLL, SourceValues};
use maniple_core::rules::MOST_CARRIED;
use maniple_core::{Context, DamageId, Entity, TagId};

use super::builders::roll_and_context;
use super::remains::Remains;

/// No definition has this version number.
pub(crate) const NO_VERSION: u32 = u32::MAX;

/// One hit: shield, health and the death tag change together or not at all.
///
/// It publishes its attribute and tag changes, `damage_applied`, and for a kill `entity_killed` and
/// perhaps `deactivation_requested`.
///
/// Faults: `definition_changed`, `stale_target`, `stale_source`, `non_finite`, `out_of_range` (the roll
/// or the bypass), `self_damage`, `policy_denied`, `missing_tag`, `blocked_tag`, `target_dead`,
/// `missing_attribute` (health, shield), `source_required`, `missing_attribute` (the source's,
/// mitigation), `non_finite` (a result), `tag_capacity`, `tag_overflow`.
#[derive(Clone, Debug, PartialEq)]
pub struct Damage {
    pub(crate) hit: BareHit,
    pub(crate) attachments: Attachments,
}

impl Damage {
    /// A hit of `amount` with no source, penetration or bypass. The world rolls its critical.
    #[inline]
    pub fn new(definition: DamageId, target: Entity, amount: f32) -> Self {
        let inputs = Inputs { amount, penetration: 0.0, crit_roll: NO_ROLL, shield_bypass: 0.0 };
        Self {
            hit: BareHit::new(definition, target, None, inputs),
            attachments: Attachments::default(),
        }
    }

    /// Sets who deals the hit. It must exist when the hit runs.
    #[must_use]
    #[inline]
    pub fn with_source(mut self, source: Entity) -> Self {
        (self.hit.source, self.attachments.captured) = (Some(source), None);
        self
    }

    /// Deals the hit in the name of a source that was captured for this definition, and need not
    /// exist any more. One that was captured for another fails with `definition_changed`.
    #[must_use]
    pub fn with_captured_source(mut self, source: impl Into<Arc<CapturedSource>>) -> Self {
        let source = source.into();
        (self.hit.source, self.attachments.captured) = (source.entity, Some(source));
        self
    }

    /// Sets the tag that is the hit's damage type, for the definition's stages and for triggers.
    #[must_use]
    pub fn with_damage_type(mut self, damage_type: TagId) -> Self {
        self.attachments.damage_type = Some(damage_type);
        self
    }

    /// Sets how much mitigation is ignored: points, or a fraction for percent mitigation.
    #[must_use]
    #[inline]
    pub fn with_penetration(mut self, penetration: f32) -> Self {
        self.hit.inputs.penetration = penetration;
        self
    }

    /// Sets the fraction, from 0 to 1, that passes the shield.
    #[must_use]
    #[inline]
    pub fn with_shield_bypass(mut self, fraction: f32) -> Self {
        self.hit.inputs.shield_bypass = fraction;
        self
    }
}

roll_and_context!(Damage, hit.inputs.crit_roll, attachments.context);

/// A hit without its attachments, as small as the queue can hold it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BareHit {
    pub target: Entity,
    pub source: Option<Entity>,
    pub inputs: Inputs,
    pub definition: DamageId,
}

impl BareHit {
    #[inline(always)]
    pub fn new(
        definition: DamageId,
        target: Entity,
        source: Option<Entity>,
        inputs: Inputs,
    ) -> Self {
        Self { target, source, inputs, definition }
    }
}

/// What few hits have.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Attachments {
    pub context: Option<Arc<Context>>,
    pub captured: Option<Arc<CapturedSource>>,
    pub damage_type: Option<TagId>,
}

/// A hit that has at most a type, and so nothing to drop.
#[derive(Clone, Copy)]
pub struct LightHit {
    hit: BareHit,
    damage_type: Option<TagId>,
}

impl LightHit {
    #[inline]
    pub(crate) fn of(&Damage { hit, ref attachments }: &Damage) -> Option<Self> {
        let Attachments { context: None, captured: None, damage_type } = *attachments else {
            return None;
        };
        Some(Self { hit, damage_type })
    }

    #[inline]
    pub(crate) fn request(&self) -> Damage {
        Damage {
            hit: self.hit,
            attachments: Attachments { damage_type: self.damage_type, ..Attachments::default() },
        }
    }
}

/// A source as it was at one moment, so that damage can be dealt in its name after it has gone.
///
/// [`View::capture_source`](crate::View::capture_source) makes one for one damage definition.
#[derive(Clone, Debug, PartialEq)]
pub struct CapturedSource {
    pub(crate) definition: DamageId,
    pub(crate) entity: Option<Entity>,
    pub(crate) values: SourceValues,
    /// The values of the definition's `carry` attributes. Infinity stands for one that was missing.
    pub(crate) carried: [f32; MOST_CARRIED],
    /// All of it, if the host holds this. The world cannot know how long to keep its own copy.
    pub(crate) remains: Option<Arc<Remains>>,
}

impl CapturedSource {
    pub(crate) const NOT_CARRIED: f32 = f32::INFINITY;

    /// Who was captured.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }

    /// The value of its power attribute, or 0 if the definition has none.
    pub fn power(&self) -> f32 {
        self.values.power
    }

    /// Its critical chance.
    pub fn crit_chance(&self) -> f32 {
        self.values.crit_chance
    }

    /// Its critical multiplier.
    pub fn crit_multiplier(&self) -> f32 {
        self.values.crit_multiplier
    }
}
