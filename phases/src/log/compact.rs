//! Pulses and completions, in the smaller forms that the log keeps them in.

use maniple_core::{
    AttributeOutcome, Completion, EffectHandle, EffectId, EffectPulsed, Entity, EventData, Fault,
    InstanceId, LifecycleId, Outcome, RequestId, TagOutcome,
};

/// A pulse, as the log keeps it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoggedPulse {
    entity: Entity,
    id: InstanceId,
    /// How many pulses came before it, if it is regular.
    earlier: u32,
    effect: u16,
    ran: bool,
    /// Whether it ran, and `earlier` gives its number. If not, the log also has its whole event.
    pub(super) is_regular: bool,
}

impl LoggedPulse {
    #[inline]
    pub(crate) fn regular(handle: EffectHandle, effect: u16, earlier: u32) -> Self {
        Self {
            entity: handle.entity(),
            id: handle.id(),
            earlier,
            effect,
            ran: true,
            is_regular: true,
        }
    }

    #[inline]
    pub(super) fn of(pulse: &EffectPulsed) -> Self {
        let (earlier, ran) = (u32::try_from(pulse.number.wrapping_sub(1)), pulse.result.is_ok());
        let regular =
            Self::regular(pulse.handle, pulse.effect.to_bits() as u16, earlier.unwrap_or(0));
        Self { ran, is_regular: ran && earlier.is_ok(), ..regular }
    }

    /// The instance and its entity.
    #[inline]
    pub fn handle(&self) -> EffectHandle {
        EffectHandle::new(self.entity, self.id)
    }

    /// The effect definition.
    #[inline]
    pub fn effect(&self) -> EffectId {
        EffectId::from_bits(self.effect.into())
    }

    /// Whether its body ran: not if it was blocked, suspended or refused.
    #[inline]
    pub fn ran(&self) -> bool {
        self.ran
    }

    #[inline]
    pub(super) fn event(&self) -> EffectPulsed {
        EffectPulsed::internal_new(
            self.handle(),
            self.effect(),
            u64::from(self.earlier) + 1,
            Ok(()),
        )
    }
}

/// The completion of its stamp's request, in a fraction of the space that a hit's needs.
#[derive(Clone, Debug)]
pub(crate) struct Brief {
    pub(super) parties: [Option<Entity>; 2],
    result: Result<BriefOutcome, Fault>,
}

#[derive(Clone, Debug)]
enum BriefOutcome {
    Done,
    Attribute(AttributeOutcome),
    Tag(TagOutcome),
    Lifecycle(LifecycleId),
}

impl Brief {
    /// `None` if the outcome is too large.
    #[inline(always)]
    pub fn new(parties: [Option<Entity>; 2], result: &Result<Outcome, Fault>) -> Option<Self> {
        let result = match result {
            Err(fault) => Err(*fault),
            Ok(Outcome::Done) => Ok(BriefOutcome::Done),
            Ok(Outcome::Attribute(outcome)) => Ok(BriefOutcome::Attribute(outcome.clone())),
            Ok(Outcome::Tag(outcome)) => Ok(BriefOutcome::Tag(outcome.clone())),
            Ok(Outcome::Lifecycle(id)) => Ok(BriefOutcome::Lifecycle(*id)),
            Ok(_) => return None,
        };
        Some(Self { parties, result })
    }

    #[inline]
    pub fn fault(&self) -> Option<Fault> {
        self.result.as_ref().err().copied()
    }

    #[inline]
    pub fn event(&self, id: RequestId) -> EventData {
        let result = self.result.clone().map(|outcome| match outcome {
            BriefOutcome::Done => Outcome::Done,
            BriefOutcome::Attribute(outcome) => outcome.into(),
            BriefOutcome::Tag(outcome) => outcome.into(),
            BriefOutcome::Lifecycle(id) => id.into(),
        });
        let [source, target] = self.parties;
        EventData::RequestCompleted(Completion::internal_new(id, source, target, result))
    }
}
