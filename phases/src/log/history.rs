//! Tells the events of a frame that is played again from those that are new.

use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;

use maniple_core::{Entity, Event, EventData, EventKind, LookupHasher, TemplateId};

/// The events of a game's latest frames, so that a rollback shows nothing twice.
///
/// It belongs to the presentation, and must not be rolled back.
#[derive(Clone, Debug)]
pub struct EventHistory {
    frames: BTreeMap<u64, Vec<(Identity, Event)>>,
    /// Those whose handles can differ when a kept frame is played again, as the latest playing spawned them.
    newborns: HashMap<Entity, Birth, LookupHasher>,
    depth: u64,
}

/// What tells a spawn from others, in any playing of its frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Birth {
    frame: u64,
    template: TemplateId,
    /// A hash of who its summoner is, if it has one.
    summoner: u64,
    /// How many such came before it.
    rank: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Who {
    Handle(Entity),
    Newborn(Birth),
}

/// An event's kind, entity, source and definition. It has no amount and no counted id, because one
/// more input shifts those for all that follows.
type Identity = (EventKind, [Option<Who>; 2], u32);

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
        Self { frames: BTreeMap::new(), newborns: HashMap::default(), depth }
    }

    /// Takes all the `events` of one playing of `frame`, and compares them with those of the last.
    ///
    /// Two events count as the same if they agree in kind, entities and definition. So a hit that now
    /// deals another amount is not new. Of a frame that lies further back than the depth, nothing is.
    ///
    /// A late input can change the handles of entities that are spawned after it. If `events` include
    /// `entity_spawned`, such an entity is known by its spawn instead.
    pub fn record(&mut self, frame: u64, events: impl IntoIterator<Item = Event>) -> FrameEvents {
        let latest = self.frames.last_key_value().map_or(frame, |(&last, _)| last.max(frame));
        let oldest = latest.saturating_sub(self.depth);
        if frame < oldest {
            return FrameEvents::default();
        }
        while let Some(first) = self.frames.first_entry().filter(|first| *first.key() < oldest) {
            first.remove();
        }
        let is_recent = |birth: &Birth| birth.frame.saturating_add(self.depth) >= oldest;
        self.newborns.retain(|_, birth| birth.frame < frame && is_recent(birth));
        let mut ranks = HashMap::<_, usize, LookupHasher>::default();
        let identify = |event: Event| {
            if let EventData::EntitySpawned(spawn) = &event.data {
                let summoner = spawn.summoner.map(|summoner| self.who(summoner, frame));
                let (template, summoner) =
                    (spawn.template, self.newborns.hasher().hash_one(summoner));
                let count = ranks.entry((template, summoner)).or_default();
                let rank = std::mem::replace(count, *count + 1);
                self.newborns.insert(spawn.entity, Birth { frame, template, summoner, rank });
            }
            let (source, definition) = cause_of(&event);
            let parties = [event.data.entity(), source].map(|party| Some(self.who(party?, frame)));
            ((event.kind(), parties, definition), event)
        };
        let events = Vec::from_iter(events.into_iter().map(identify));
        let kept = self.frames.entry(frame).or_default();
        let changes = FrameEvents { new: surplus(&events, kept), undone: surplus(kept, &events) };
        *kept = events;
        changes
    }

    /// Who `entity` is in every playing of `frame`.
    fn who(&self, entity: Entity, frame: u64) -> Who {
        match self.newborns.get(&entity) {
            Some(&birth) if frame - birth.frame <= self.depth => Who::Newborn(birth),
            _ => Who::Handle(entity),
        }
    }
}

/// Those of `events` that are left once each of `others` has taken the first of its like.
fn surplus(events: &[(Identity, Event)], others: &[(Identity, Event)]) -> Vec<Event> {
    let mut counts = HashMap::<_, usize, LookupHasher>::default();
    others.iter().for_each(|(identity, _)| *counts.entry(identity).or_default() += 1);
    let is_left = |(identity, _): &&(Identity, Event)| {
        let count = counts.get_mut(identity).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_none()
    };
    events.iter().filter(is_left).map(|(_, event)| event.clone()).collect()
}

/// An event's source and definition.
fn cause_of(event: &Event) -> (Option<Entity>, u32) {
    use EventData::*;
    match &event.data {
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
    }
}
