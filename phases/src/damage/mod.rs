//! Damage: the request, its checks and formula, policies, death, and the bulk path for the queue.

mod bulk;
mod columns;
mod death;
mod plan;
mod policy;
mod rule;
mod stages;
mod strike;

use std::collections::VecDeque;
use std::sync::Arc;

use maniple_core::formula::damage::Inputs;
use maniple_core::rules::Rules;
use maniple_core::{
    Cause, Context, DamageId, DamageOutcome, Entity, Fault, Queue, RequestId, TagId,
};

pub(crate) use columns::{HitColumns, LoneHit};
pub(crate) use plan::HitPlan;
pub(crate) use policy::Policies;
pub use policy::{DenyIfSame, Policy, PolicyQuery, Verdict};
pub(crate) use stages::StageFunctions;
pub use stages::StageQuery;
pub(crate) use strike::Strike;

use crate::engine::Engine;
use crate::request::{Enqueue, Execute};
use crate::state::captures::NO_VERSION;
use crate::state::queues::Queues;
use crate::transaction::require;
use crate::{CapturedSource, Queueable, Request, View};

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
    pub(crate) context: Option<Arc<Context>>,
    pub(crate) captured: Option<Arc<CapturedSource>>,
    pub(crate) damage_type: Option<TagId>,
}

/// A hit without its attachments, as small as the queue can hold it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BareHit {
    pub target: Entity,
    pub source: Option<Entity>,
    pub inputs: Inputs,
    pub definition: u16,
    /// Whether the queue holds attachments for it.
    pub has_attachments: bool,
}

impl BareHit {
    #[inline(always)]
    pub fn new(
        definition: DamageId,
        target: Entity,
        source: Option<Entity>,
        inputs: Inputs,
    ) -> Self {
        let definition = u16::try_from(definition.to_bits()).unwrap_or(NO_VERSION);
        Self { target, source, inputs, definition, has_attachments: false }
    }

    #[inline(always)]
    pub fn definition(&self) -> DamageId {
        DamageId::from_bits(self.definition.into())
    }
}

/// What few hits have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attachments {
    pub context: Option<Arc<Context>>,
    pub captured: Option<Arc<CapturedSource>>,
    pub damage_type: Option<TagId>,
}

impl Damage {
    /// A hit of `amount` with no source, penetration or bypass, which is never critical.
    #[inline]
    pub fn new(definition: DamageId, target: Entity, amount: f32) -> Self {
        let inputs = Inputs { amount, penetration: 0.0, crit_roll: 1.0, shield_bypass: 0.0 };
        Self {
            hit: BareHit::new(definition, target, None, inputs),
            context: None,
            captured: None,
            damage_type: None,
        }
    }

    /// Sets who deals the hit. It must exist when the hit runs.
    #[must_use]
    #[inline]
    pub fn with_source(mut self, source: Entity) -> Self {
        (self.hit.source, self.captured) = (Some(source), None);
        self
    }

    /// Deals the hit in the name of a source that was captured for this definition, and need not
    /// exist any more. One that was captured for another fails with `definition_changed`.
    #[must_use]
    pub fn with_captured_source(mut self, source: impl Into<Arc<CapturedSource>>) -> Self {
        let source = source.into();
        (self.hit.source, self.captured) = (source.entity, Some(source));
        self
    }

    /// Sets the tag that is the hit's damage type, for the definition's stages and for triggers.
    #[must_use]
    pub fn with_damage_type(mut self, damage_type: TagId) -> Self {
        self.damage_type = Some(damage_type);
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

    /// `screened` says that the policies have already let this hit pass.
    fn run(&self, engine: &mut Engine, screened: bool) -> Result<DamageOutcome, Fault> {
        let (context, captured) = (self.context.as_ref(), self.captured.as_deref());
        let mut hit = self.hit;
        let rule = engine.rules.current(hit.definition())?;
        require(
            self.damage_type.is_none_or(|tag| engine.rules.tags.contains(tag)),
            Fault::UnknownId,
        )?;
        match captured {
            Some(captured) if captured.definition != hit.definition() => {
                return Err(Fault::DefinitionChanged);
            }
            Some(_) => {}
            None => hit.source = engine.parts.state.resolve_source(hit.source, context),
        }
        let strike = Strike {
            rule,
            hit,
            captured,
            context,
            damage_type: self.damage_type,
            cause: Cause::default(),
        };
        engine.transact(|transaction| {
            transaction.strike(&strike, screened, |state, struck| struck.outcome(state, &strike))
        })
    }
}

roll_and_context!(Damage, hit.inputs.crit_roll);

impl Request for Damage {
    type Output = DamageOutcome;
}

impl Execute<DamageOutcome> for Damage {
    fn execute(&self, engine: &mut Engine) -> Result<DamageOutcome, Fault> {
        self.run(engine, false)
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [self.hit.source, Some(self.hit.target)]
    }
}

impl Queueable for Damage {}

impl Damage {
    /// The hit as the queue holds it, with its attachments put in their own.
    #[inline(always)]
    pub(crate) fn detach(self, attachments: &mut VecDeque<Attachments>) -> BareHit {
        let Self { hit, context, captured, damage_type } = self;
        let has_attachments = context.is_some() || captured.is_some() || damage_type.is_some();
        if has_attachments {
            attachments.push_back(Attachments { context, captured, damage_type });
        }
        BareHit { has_attachments, ..hit }
    }
}

impl Enqueue for Damage {
    #[inline(always)]
    fn enqueue(self, state: &mut View, rules: &Rules) -> Result<RequestId, Fault> {
        let Queues { damage, damage_attachments, .. } = &mut state.queues;
        require(damage.room(Queue::Damage, &rules.limits) > 0, Fault::QueueFull)?;
        damage.push(Queue::Damage, &rules.limits, self.detach(damage_attachments))
    }

    #[inline(always)]
    fn enqueue_whole<I: Iterator<Item = Self>>(
        requests: I,
        state: &mut View,
        rules: &Rules,
    ) -> Result<(RequestId, usize), I> {
        let Queues { damage, damage_attachments, .. } = &mut state.queues;
        let detach = |request: Self| request.detach(damage_attachments);
        damage.push_whole((Queue::Damage, &rules.limits), requests, detach)
    }
}
