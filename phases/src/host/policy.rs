//! The host's rules about who may damage whom.

use std::any::Any;
use std::sync::Arc;

use arrayvec::ArrayVec;
use maniple_core::formula::damage::NO_ROLL;
use maniple_core::{
    ActorId, AttributeId, Cause, Context, DamageId, DenialId, Entity, Fault, TagId,
};

use super::failure::Failure;
use super::recorder::Recorder;
use crate::read::hit::Hit;
use crate::state::rows::require;
use crate::state::view::View;

pub(crate) const MOST_POLICIES: usize = 16;

/// A rule of the host's that can forbid a hit, such as one against friendly fire.
///
/// Policies are asked once for each hit, on the calling thread and in order of registration: after
/// its handles and numbers are checked, and before tags or attributes are read. The first denial
/// ends the hit. The answer must depend on the query alone, or replays will diverge.
///
/// A closure that takes a query and returns a verdict is a policy.
pub trait Policy: Send + Sync + 'static {
    /// Judges one hit.
    fn evaluate(&self, query: &PolicyQuery<'_>) -> Verdict<'_>;

    /// The attributes that it usually reads, which the engine then loads ahead. It is only a hint.
    fn reads(&self) -> &[AttributeId] {
        &[]
    }
}

impl<F: Fn(&PolicyQuery<'_>) -> Verdict<'static> + Send + Sync + 'static> Policy for F {
    fn evaluate(&self, query: &PolicyQuery<'_>) -> Verdict<'_> {
        self(query)
    }
}

/// A policy's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict<'a> {
    /// It approves. Later policies and the definition's own rules can still refuse the hit.
    Allow,
    /// It has no opinion.
    Abstain,
    /// It forbids the hit, for this reason. The world [remembers](View::denial) the latest reasons.
    Deny(&'a str),
}

/// The hit that a policy is asked about.
pub struct PolicyQuery<'a> {
    pub(super) state: &'a View,
    pub(super) hit: &'a Hit<'a>,
    /// The target, if it is an actor with no entity.
    pub(super) actor: Option<ActorId>,
}

impl PolicyQuery<'_> {
    /// The world, with the earlier writes of the transaction that the hit is part of.
    #[inline]
    pub fn view(&self) -> &View {
        self.state
    }

    /// The damage definition.
    #[inline]
    pub fn definition(&self) -> DamageId {
        self.hit.definition
    }

    /// The amount that was asked for.
    pub fn amount(&self) -> f32 {
        self.hit.inputs.amount
    }

    /// The critical roll that the hit was given, or else 1. The world rolls only for a hit that passes.
    pub fn crit_roll(&self) -> f32 {
        self.hit.inputs.crit_roll.min(1.0)
    }

    /// Whether the hit was given a critical roll.
    pub fn has_crit_roll(&self) -> bool {
        self.hit.inputs.crit_roll != NO_ROLL
    }

    /// How much of the target's mitigation is ignored.
    pub fn penetration(&self) -> f32 {
        self.hit.inputs.penetration
    }

    /// The fraction that passes the shield.
    pub fn shield_bypass(&self) -> f32 {
        self.hit.inputs.shield_bypass
    }

    /// The tag that is the hit's damage type.
    pub fn damage_type(&self) -> Option<TagId> {
        self.hit.damage_type
    }

    /// Who would be hit. For an actor that has no entity, it is a handle that none has.
    #[inline]
    pub fn target(&self) -> Entity {
        self.hit.target
    }

    /// Who deals the hit. A captured source may no longer exist.
    #[inline]
    pub fn source(&self) -> Option<Entity> {
        self.hit.source
    }

    /// The actor that is the target, or is bound to it.
    pub fn target_actor(&self) -> Option<ActorId> {
        self.actor.or_else(|| self.state.actors.actor(self.target()))
    }

    /// The context's source actor, or else the actor that is bound to the source.
    pub fn source_actor(&self) -> Option<ActorId> {
        self.hit.source_actor(self.state)
    }

    /// The value of one of the target's attributes.
    #[inline]
    pub fn target_attribute(&self, attribute: AttributeId) -> Option<f32> {
        self.state.get(self.target())?.attribute(attribute)
    }

    /// The value of one of the source's attributes: the one that a captured source carries, or else
    /// the live one, or else the last that it had.
    #[inline]
    pub fn source_attribute(&self, attribute: AttributeId) -> Option<f32> {
        self.hit.source_attribute(self.state, attribute)
    }

    /// What the host attached to the request.
    pub fn context(&self) -> Option<&Context> {
        self.hit.context.map(|context| &**context)
    }

    /// The ability, effect or projectile behind the hit.
    pub fn cause(&self) -> Cause {
        self.hit.cause()
    }
}

/// The policy that denies a hit if its source and target have the same value of one attribute,
/// such as a team.
///
/// It is faster than a policy of your own, while a world has no other kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DenyIfSame {
    attribute: AttributeId,
    reason: String,
}

impl DenyIfSame {
    /// Compares `attribute`, and denies for `reason`.
    pub fn new(attribute: AttributeId, reason: impl Into<String>) -> Self {
        Self { attribute, reason: reason.into() }
    }

    #[inline]
    pub(crate) fn attribute(&self) -> AttributeId {
        self.attribute
    }

    /// Whether it denies a hit between parties that have these values.
    #[inline]
    pub(crate) fn denies(ours: f32, theirs: f32) -> bool {
        ours == theirs
    }
}

impl Policy for DenyIfSame {
    fn evaluate(&self, query: &PolicyQuery<'_>) -> Verdict<'_> {
        let values =
            query.source_attribute(self.attribute).zip(query.target_attribute(self.attribute));
        if values.is_some_and(|(ours, theirs)| Self::denies(ours, theirs)) {
            Verdict::Deny(&self.reason)
        } else {
            Verdict::Abstain
        }
    }

    fn reads(&self) -> &[AttributeId] {
        std::slice::from_ref(&self.attribute)
    }
}

struct Registered {
    id: Arc<str>,
    policy: Box<dyn Policy>,
    /// The same policy, if it is of this type.
    built_in: Option<DenyIfSame>,
    /// A built-in policy's last denial.
    denial: Option<DenialId>,
}

#[derive(Default)]
pub(crate) struct Policies {
    list: ArrayVec<Registered, MOST_POLICIES>,
    /// All of them if all are built in, and otherwise none. A plan can apply these ahead of a hit's
    /// turn, since no one could tell.
    pub planned: Vec<DenyIfSame>,
    /// Some of the attributes that the others read.
    pub reads: ArrayVec<AttributeId, 4>,
}

impl Policies {
    fn position(&self, id: &str) -> Option<usize> {
        self.list.iter().position(|other| other.id.eq_ignore_ascii_case(id))
    }

    pub fn register(&mut self, id: &str, policy: impl Policy) -> Result<(), Fault> {
        require(self.position(id).is_none(), Fault::DuplicatePolicy)?;
        let built_in = (&policy as &dyn Any).downcast_ref().cloned();
        let registered =
            Registered { id: id.into(), policy: Box::new(policy), built_in, denial: None };
        self.list.try_push(registered).or(Err(Fault::TooManyPolicies))?;
        self.link();
        Ok(())
    }

    pub fn unregister(&mut self, id: &str) -> Result<(), Fault> {
        self.list.remove(self.position(id).ok_or(Fault::PolicyNotRegistered)?);
        self.link();
        Ok(())
    }

    fn link(&mut self) {
        let built_in: Option<_> =
            self.list.iter().map(|registered| registered.built_in.clone()).collect();
        self.planned = built_in.unwrap_or_default();
        let reads =
            self.list[self.planned.len()..].iter().flat_map(|registered| registered.policy.reads());
        self.reads = reads.copied().take(self.reads.capacity()).collect();
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Whether plans hold their verdicts, so that none is asked at the commit.
    #[inline]
    pub fn are_planned(&self) -> bool {
        self.planned.len() == self.list.len()
    }

    /// The fault of the built-in policy at `index`.
    #[inline]
    pub(super) fn planned_denial(&mut self, state: &mut View, index: usize) -> Fault {
        let (Registered { id, denial, .. }, denials) = (&mut self.list[index], &mut state.denials);
        denial.take_if(|last| !denials.is_recent(*last));
        let reason = &self.planned[index].reason;
        Fault::policy_denied(*denial.get_or_insert_with(|| denials.remember(id, reason)))
    }

    /// Asks each policy in turn, and returns the first denial.
    #[inline]
    pub(super) fn ask(
        &self,
        state: &mut View,
        hit: &Hit,
        actor: Option<ActorId>,
        failure: &mut Failure,
        recorder: &Recorder,
    ) -> Result<Option<Fault>, Fault> {
        for Registered { id, policy, .. } in &self.list {
            if let Verdict::Deny(reason) = failure
                .guard(recorder, || Ok(policy.evaluate(&PolicyQuery { state, hit, actor })))?
            {
                return Ok(Some(Fault::policy_denied(state.denials.remember(id, reason))));
            }
        }
        Ok(None)
    }
}
