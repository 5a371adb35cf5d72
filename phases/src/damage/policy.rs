//! The host's rules about who may damage whom.

use std::any::Any;
use std::sync::Arc;

use arrayvec::ArrayVec;
use maniple_core::rules::{DamageRule, Rules};
use maniple_core::{
    ActorId, AttributeId, Cause, Context, DamageId, DenialId, Entity, Fault, TagId,
};

use super::Strike;
use crate::View;
use crate::host::Failure;
use crate::transaction::require;

const MOST_POLICIES: usize = 16;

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
    /// It forbids the hit, for this reason. The world remembers each distinct reason, so use a few
    /// fixed ones.
    Deny(&'a str),
}

/// The hit that a policy is asked about.
pub struct PolicyQuery<'a> {
    pub(super) state: &'a View,
    pub(super) strike: &'a Strike<'a>,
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
        self.strike.hit.definition()
    }

    /// The amount that was asked for.
    pub fn amount(&self) -> f32 {
        self.strike.hit.inputs.amount
    }

    /// The roll that the critical chance is compared with.
    pub fn crit_roll(&self) -> f32 {
        self.strike.hit.inputs.crit_roll
    }

    /// How much of the target's mitigation is ignored.
    pub fn penetration(&self) -> f32 {
        self.strike.hit.inputs.penetration
    }

    /// The fraction that passes the shield.
    pub fn shield_bypass(&self) -> f32 {
        self.strike.hit.inputs.shield_bypass
    }

    /// The tag that is the hit's damage type.
    pub fn damage_type(&self) -> Option<TagId> {
        self.strike.damage_type
    }

    /// Who would be hit.
    #[inline]
    pub fn target(&self) -> Entity {
        self.strike.hit.target
    }

    /// Who deals the hit. A captured source may no longer exist.
    #[inline]
    pub fn source(&self) -> Option<Entity> {
        self.strike.hit.source
    }

    /// The actor that is bound to the target.
    pub fn target_actor(&self) -> Option<ActorId> {
        self.state.actors.actor(self.target())
    }

    /// The context's source actor, or else the actor that is bound to the source.
    pub fn source_actor(&self) -> Option<ActorId> {
        self.context()
            .and_then(|context| context.source_actor)
            .or_else(|| self.state.actors.actor(self.source()?))
    }

    /// The value of one of the target's attributes.
    #[inline]
    pub fn target_attribute(&self, attribute: AttributeId) -> Option<f32> {
        self.state.get(self.target())?.attribute(attribute)
    }

    /// The value of one of the source's attributes: the one that a captured source carries, or else
    /// the live one.
    #[inline]
    pub fn source_attribute(&self, attribute: AttributeId) -> Option<f32> {
        let carried = self.strike.carried(attribute);
        carried.or_else(|| self.state.get(self.source()?)?.attribute(attribute))
    }

    /// What the host attached to the request.
    pub fn context(&self) -> Option<&Context> {
        self.strike.context.map(|context| &**context)
    }

    /// The ability, effect or projectile behind the hit.
    pub fn cause(&self) -> Cause {
        self.strike.full_cause()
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
}

impl Policy for DenyIfSame {
    fn evaluate(&self, query: &PolicyQuery<'_>) -> Verdict<'_> {
        match query.source_attribute(self.attribute) {
            ours @ Some(_) if ours == query.target_attribute(self.attribute) => {
                Verdict::Deny(&self.reason)
            }
            _ => Verdict::Abstain,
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
}

/// A [`DenyIfSame`], as the calculation pass applies it.
pub(super) struct Comparison {
    pub attribute: AttributeId,
    /// `None` until its first denial has put its words in the table.
    pub fault: Option<Fault>,
}

pub(super) type Comparisons = ArrayVec<Comparison, MOST_POLICIES>;

#[derive(Default)]
pub(crate) struct Policies {
    list: ArrayVec<Registered, MOST_POLICIES>,
    /// Some of the attributes that they read.
    pub reads: ArrayVec<AttributeId, 4>,
    pub recorder: crate::persist::Recorder,
}

pub(super) struct Denial<'a> {
    policy: &'a Arc<str>,
    reason: &'a str,
}

impl Denial<'_> {
    fn known(&self, denials: &[(Arc<str>, Arc<str>)]) -> Option<Fault> {
        let place = denials
            .iter()
            .position(|(policy, reason)| policy == self.policy && **reason == *self.reason)?;
        Some(Fault::policy_denied(DenialId::from_bits(place as u32)))
    }

    /// Faults are plain values, so the words go in a table.
    pub fn into_fault(self, denials: &mut Vec<(Arc<str>, Arc<str>)>) -> Fault {
        self.known(denials).unwrap_or_else(|| {
            denials.push((self.policy.clone(), self.reason.into()));
            Fault::policy_denied(DenialId::from_bits(denials.len() as u32 - 1))
        })
    }
}

impl Policies {
    fn place(&self, id: &str) -> Option<usize> {
        self.list.iter().position(|other| other.id.eq_ignore_ascii_case(id))
    }

    pub fn register(&mut self, id: &str, policy: impl Policy) -> Result<(), Fault> {
        require(self.place(id).is_none(), Fault::DuplicatePolicy)?;
        let built_in = (&policy as &dyn Any).downcast_ref().cloned();
        let registered = Registered { id: id.into(), policy: Box::new(policy), built_in };
        self.list.try_push(registered).or(Err(Fault::TooManyPolicies))?;
        self.gather_reads();
        Ok(())
    }

    pub fn unregister(&mut self, id: &str) -> Result<(), Fault> {
        self.list.remove(self.place(id).ok_or(Fault::PolicyNotRegistered)?);
        self.gather_reads();
        Ok(())
    }

    fn gather_reads(&mut self) {
        let reads = self.list.iter().flat_map(|registered| registered.policy.reads());
        self.reads = reads.copied().take(self.reads.capacity()).collect();
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// All the policies, if no one could tell that they judge a hit ahead of its turn: each is built in
    /// and compares what no hit writes, and no replay is noting their verdicts.
    pub(super) fn comparisons(&self, state: &View, rules: &Rules) -> Option<Comparisons> {
        let comparison = |Registered { id, built_in, .. }: &Registered| {
            let &DenyIfSame { attribute, ref reason } = built_in.as_ref()?;
            let mut written = rules.damage.rules().flat_map(DamageRule::writes);
            let fault = Denial { policy: id, reason }.known(&state.denials);
            (!self.recorder.is_on() && !written.any(|pool| pool == attribute))
                .then_some(Comparison { attribute, fault })
        };
        self.list.iter().map(comparison).collect()
    }

    /// Asks each policy in turn, up to the first denial.
    #[inline(always)]
    pub(super) fn screen(
        &self,
        state: &View,
        strike: &Strike,
        failure: &mut Failure,
    ) -> Result<Option<Denial<'_>>, Fault> {
        for Registered { id, policy, .. } in &self.list {
            if let Verdict::Deny(reason) =
                failure.guard(|| Ok(policy.evaluate(&PolicyQuery { state, strike })))?
            {
                self.recorder.judged(false);
                return Ok(Some(Denial { policy: id, reason }));
            }
        }
        if !self.is_empty() {
            self.recorder.judged(true);
        }
        Ok(None)
    }
}
