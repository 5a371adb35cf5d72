//! Pulses and completions, in the smaller forms that the log keeps them in.

use maniple_core::archive::FORGOTTEN;
use maniple_core::{
    AttributeOutcome, Completion, EffectHandle, EffectId, EffectPulsed, Entity, EventData, Fault,
    InstanceId, LifecycleId, Outcome, RequestId, TagOutcome,
};

/// A pulse, as the log keeps it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoggedPulse {
    entity: Entity,
    id: InstanceId,
    /// How many pulses came before it if it is regular, and otherwise whether it ran.
    earlier: u32,
    /// The effect's id, and `IRREGULAR`.
    effect: u32,
}

/// No id has this bit.
const IRREGULAR: u32 = !FORGOTTEN;

impl LoggedPulse {
    #[inline]
    pub(crate) fn regular(handle: EffectHandle, effect: EffectId, earlier: u32) -> Self {
        Self { entity: handle.entity(), id: handle.id(), earlier, effect: effect.to_bits() }
    }

    #[inline]
    pub(super) fn of(pulse: &EffectPulsed) -> Self {
        let (earlier, ran) = (u32::try_from(pulse.number.wrapping_sub(1)), pulse.result.is_ok());
        let regular = Self::regular(pulse.handle, pulse.effect, earlier.unwrap_or(0));
        match ran && earlier.is_ok() {
            true => regular,
            false => Self { earlier: ran.into(), effect: regular.effect | IRREGULAR, ..regular },
        }
    }

    /// Whether it ran, and `earlier` gives its number. If not, the log also has its whole event.
    #[inline]
    pub(super) fn is_regular(&self) -> bool {
        self.effect & IRREGULAR == 0
    }

    /// The instance and its entity.
    #[inline]
    pub fn handle(&self) -> EffectHandle {
        EffectHandle::new(self.entity, self.id)
    }

    /// The effect definition.
    #[inline]
    pub fn effect(&self) -> EffectId {
        EffectId::from_bits(self.effect & !IRREGULAR)
    }

    /// Whether its body ran: not if it was blocked, suspended or refused.
    #[inline]
    pub fn ran(&self) -> bool {
        self.is_regular() || self.earlier != 0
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
pub(crate) enum BriefOutcome {
    Done,
    Attribute(AttributeOutcome),
    Tag(TagOutcome),
    Lifecycle(LifecycleId),
}

impl BriefOutcome {
    /// It hands back an outcome that is too large.
    #[inline(always)]
    #[expect(clippy::result_large_err, reason = "it is inlined, and the caller logs it whole")]
    pub fn of(outcome: Outcome) -> Result<Self, Outcome> {
        match outcome {
            Outcome::Done => Ok(Self::Done),
            Outcome::Attribute(outcome) => Ok(Self::Attribute(outcome)),
            Outcome::Tag(outcome) => Ok(Self::Tag(outcome)),
            Outcome::Lifecycle(id) => Ok(Self::Lifecycle(id)),
            large => Err(large),
        }
    }
}

impl Brief {
    #[inline(always)]
    pub fn new(parties: [Option<Entity>; 2], result: Result<BriefOutcome, Fault>) -> Self {
        Self { parties, result }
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
