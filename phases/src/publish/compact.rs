//! The most frequent events, in the smaller forms that the log keeps them in.

use std::ops::Range;

use maniple_core::rules::Rules;
use maniple_core::*;

use crate::damage::HitColumns;

/// A pulse that succeeded, in half the space of its event.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoggedPulse {
    pub entity: Entity,
    pub id: InstanceId,
    /// How many pulses came before it.
    pub earlier: u32,
    pub effect: u16,
}

impl LoggedPulse {
    #[inline]
    pub(super) fn event(self) -> EventData {
        let (handle, effect) = (EffectHandle::new(self.entity, self.id), self.effect.into());
        let (effect, number) = (EffectId::from_bits(effect), u64::from(self.earlier) + 1);
        EventData::EffectPulsed(EffectPulsed::internal_new(handle, effect, number, Ok(())))
    }
}

/// The completion of its stamp's request, in a fraction of the space that a hit's needs.
#[derive(Clone, Debug)]
pub(super) struct Brief {
    parties: [Option<Entity>; 2],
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

/// Consecutive queued hits whose events are in the hit columns.
#[derive(Clone, Debug, Default)]
pub(super) struct HitRun {
    pub tick: u64,
    pub first_request: u64,
    pub places: Range<usize>,
    /// The kinds that were logged then.
    pub kinds: EventKinds,
}

#[derive(Default)]
pub(super) struct RunReader {
    run: HitRun,
    /// Whether the first hit's `damage_applied` has had its turn.
    applied: bool,
}

impl RunReader {
    pub fn new(run: HitRun) -> Self {
        Self { run, applied: false }
    }

    #[inline]
    pub fn next(&mut self, hits: &HitColumns, rules: &Rules) -> Option<Event> {
        while !self.run.places.is_empty() {
            let (place, id) =
                (self.run.places.start, RequestId::new(Queue::Damage, self.run.first_request));
            self.applied = !self.applied;
            let data = if self.applied {
                let wanted = self.run.kinds.contains(EventKind::DamageApplied);
                wanted
                    .then(|| hits.outcome(place, rules).ok())
                    .flatten()
                    .map(EventData::DamageApplied)
            } else {
                self.run.places.start += 1;
                self.run.first_request += 1;
                let wanted = self.run.kinds.contains(EventKind::RequestCompleted);
                wanted.then(|| EventData::RequestCompleted(hits.completion(place, id, rules)))
            };
            if let Some(data) = data {
                return Some(Event::internal_new(
                    self.run.tick,
                    Some(Phase::Damage),
                    Some(id),
                    data,
                ));
            }
        }
        None
    }
}
