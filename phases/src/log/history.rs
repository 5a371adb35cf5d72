//! Tells the events of a frame that is played again from those that are new.

use std::collections::{BTreeMap, HashMap};

use maniple_core::{Entity, Event, EventData, EventKind};

/// The events of a game's latest frames, so that a rollback shows nothing twice.
///
/// It belongs to the presentation, and must not be rolled back.
#[derive(Clone, Debug)]
pub struct EventHistory {
    frames: BTreeMap<u64, Vec<Event>>,
    depth: u64,
}

/// How one playing of a frame differs from the one before. Each list is in the order of publication.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameEvents {
    /// What the frame had not published before: all its events, if it was played for the first time.
    pub new: Vec<Event>,
    /// What it had published, and now does not.
    pub undone: Vec<Event>,
}

impl EventHistory {
    /// A history for a game that plays at most its last `depth` frames again.
    pub fn new(depth: u64) -> Self {
        Self { frames: BTreeMap::new(), depth }
    }

    /// Takes all the `events` of one playing of `frame`, and compares them with those of the last.
    ///
    /// Two events count as the same if they agree in kind, entities and definition. So a hit that now
    /// deals another amount is not new. Of a frame that lies further back than the depth, nothing is.
    pub fn record(&mut self, frame: u64, events: impl IntoIterator<Item = Event>) -> FrameEvents {
        let latest = self.frames.last_key_value().map_or(frame, |(&last, _)| last.max(frame));
        let oldest = latest.saturating_sub(self.depth);
        if frame < oldest {
            return FrameEvents::default();
        }
        while let Some(first) = self.frames.first_entry().filter(|first| *first.key() < oldest) {
            first.remove();
        }
        let (events, kept) = (Vec::from_iter(events), self.frames.entry(frame).or_default());
        let changes = FrameEvents { new: surplus(&events, kept), undone: surplus(kept, &events) };
        *kept = events;
        changes
    }
}

/// Those of `events` that are left once each of `others` has taken the first of its like.
fn surplus(events: &[Event], others: &[Event]) -> Vec<Event> {
    let mut counts = HashMap::<_, usize, maniple_core::LookupHasher>::default();
    others.iter().for_each(|event| *counts.entry(identity(event)).or_default() += 1);
    let is_left = |event: &&Event| {
        let count = counts.get_mut(&identity(event)).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_none()
    };
    events.iter().filter(is_left).cloned().collect()
}

/// An event's kind, entity, source and definition. It has no amount and no counted id, because one
/// more input shifts those for all that follows.
fn identity(event: &Event) -> (EventKind, Option<Entity>, Option<Entity>, u32) {
    use EventData::*;
    let (source, definition) = match &event.data {
        EntitySpawned(event) => (None, event.template.to_bits()),
        AttributeChanged(event) => (None, event.attribute.to_bits()),
        TagChanged(event) => (None, event.tag.to_bits()),
        EffectExecuted(event) => (event.source, event.effect.to_bits()),
        EffectApplied(event) => (event.source, event.effect.to_bits()),
        EffectFailed(event) => (event.source, event.effect.to_bits()),
        EffectStacked(event) => (None, event.effect.to_bits()),
        EffectPulsed(event) => (None, event.effect.to_bits()),
        EffectRemoved(event) => (None, event.effect.to_bits()),
        EffectSuspended(event) | EffectResumed(event) => (None, event.effect.to_bits()),
        ProjectileLaunched(flight)
        | ProjectilePierced(flight)
        | ProjectileFinished(maniple_core::ProjectileFinished { flight, .. })
        | ImpactFailed(maniple_core::ImpactFailed { flight, .. }) => {
            (Some(flight.source), flight.projectile.to_bits())
        }
        EffectLanded(event) => (None, event.effect.to_bits()),
        ZoneOpened(zone) | ZoneClosed(zone) => (None, zone.effect.to_bits()),
        MoveStarted(event) => (event.source, event.effect.to_bits()),
        DamageApplied(hit) => (hit.source, hit.definition.to_bits()),
        AbilityGranted(event) | AbilityRevoked(event) => (None, event.ability.to_bits()),
        AbilityStarted(run) | AbilityActivated(run) => (None, run.ability.to_bits()),
        AbilityCommitted(lifecycle) => (None, lifecycle.ability.to_bits()),
        AbilityPulsed(event) => (None, event.run.ability.to_bits()),
        AbilityEnded(event) => (None, event.run.ability.to_bits()),
        AbilityFailed(event) => (None, event.ability.to_bits()),
        // An entity dies once, whoever kills it.
        _ => (None, 0),
    };
    (event.kind(), event.data.entity(), source, definition)
}
