//! What happened to one unit: its health over time, and the arithmetic of its last hits.

mod approach;
mod arithmetic;
mod number;
mod record;
mod text;
mod workings;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use maniple_core::formula::rolls::Dice;
use maniple_core::{AttributeId, DamageOutcome, Entity, Error, Event, EventData, EventKind};
use maniple_phases::{
    AttributeBreakdown, AuditedAction, EntityRef, PolicyQuery, Verdict, View, World,
};

use approach::Approach;
pub use arithmetic::HitStep;
pub use record::{DrainStory, HitStory, Story};
use workings::Workings;

struct Notes {
    story: Story,
    health: AttributeId,
    /// How many rows of the world's audit have been read.
    audited: u64,
    approaches: VecDeque<Approach>,
}

/// Follows one unit of a world, and changes no result. It slows every hit in that world.
pub struct Watch(Arc<Mutex<Notes>>);

impl Watch {
    /// Starts to follow `unit`, which need not be spawned yet, and keeps its last `hits` hits and drains. It
    /// turns on [`World::set_stage_listing`], and takes one of the world's places for a policy.
    ///
    /// # Errors
    /// The world has no room for a policy, or `unit` is watched already.
    pub fn new(
        world: &mut World,
        unit: Entity,
        health: AttributeId,
        hits: usize,
    ) -> Result<Self, Error> {
        let story = Story {
            unit,
            template: None,
            health: Vec::new(),
            hit_count: 0,
            hits: VecDeque::new(),
            drain_count: 0,
            drains: VecDeque::new(),
            most_kept: hits,
            definitions: Arc::new(world.definitions().clone()),
        };
        let audited = world.audited().0 + world.audited().1.len() as u64;
        let mut notes = Notes { story, health, audited, approaches: VecDeque::new() };
        notes.meet(world);
        let notes = Arc::new(Mutex::new(notes));

        // Only a policy sees a hit's inputs, and the modifiers from before its transaction ends.
        let (for_policy, for_events) = (Arc::clone(&notes), Arc::clone(&notes));
        let policy = move |query: &PolicyQuery<'_>| {
            if query.target() == unit {
                lock(&for_policy).approach(query);
            }
            Verdict::Abstain
        };
        world.register_policy(&format!("watch {}", unit.to_bits()), policy)?;
        world.set_stage_listing(true);
        world.start_audit();
        let kinds =
            [EventKind::EntitySpawned, EventKind::AttributeChanged, EventKind::DamageApplied];
        world.observe(kinds, move |view, event| {
            if event.data.entity() == Some(unit) {
                lock(&for_events).hear(view, event);
            }
        });
        Ok(Self(notes))
    }

    /// What has happened so far.
    pub fn story(&self) -> Story {
        lock(&self.0).story.clone()
    }
}

fn lock(notes: &Mutex<Notes>) -> MutexGuard<'_, Notes> {
    notes.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The roll that a hit was given, or else the one that it is about to make.
fn crit_roll(query: &PolicyQuery) -> f32 {
    let view = query.view();
    let roller = query.source().and_then(|source| view.get(source)).or(view.get(query.target()));
    let next =
        |roller: EntityRef| Dice::new(view.seed(), roller.entity(), roller.rolls()).fraction();
    roller.filter(|_| !query.has_crit_roll()).map_or(query.crit_roll(), next)
}

fn modified_attributes(body: Option<EntityRef>) -> Vec<AttributeBreakdown> {
    let all = body.into_iter().flat_map(|body| {
        body.attributes().filter_map(move |(attribute, _)| body.breakdown(attribute))
    });
    all.filter(|breakdown| !breakdown.modifiers.is_empty()).collect()
}

impl Notes {
    fn meet(&mut self, view: &View) {
        if let Some(body) = view.get(self.story.unit) {
            self.story.template = Some(body.template());
            self.story.health.extend(body.attribute(self.health).map(|left| (view.ticks(), left)));
        }
    }

    fn approach(&mut self, query: &PolicyQuery) {
        let view = query.view();
        // Those of earlier ticks were refused.
        while self.approaches.pop_front_if(|earlier| earlier.key.0 != view.ticks()).is_some() {}
        let attacker = query.source().and_then(|source| view.get(source));
        let shield = view.definitions().rules().of(query.definition()).shield;
        let owner = attacker.and_then(EntityRef::owner);
        self.approaches.push_back(Approach {
            shield: shield.and_then(|own| view.attribute(query.target(), own).ok()).unwrap_or(0.0),
            owner: owner.map(|owner| (owner, view.get(owner).map(EntityRef::template))),
            key: (view.ticks(), query.source(), query.amount(), query.definition()),
            attacker: attacker.map(EntityRef::template),
            roll: crit_roll(query),
            penetration: query.penetration(),
            shield_bypass: query.shield_bypass(),
            modifiers: [attacker, view.get(query.target())].map(modified_attributes),
            workings: Workings::of(query),
        });
    }

    /// Notes the drains of the transactions that have committed since the unit's last event.
    fn read_audit(&mut self, view: &View, tick: u64) {
        let ((earlier, rows), story) = (view.audited(), &mut self.story);
        let unread = rows.iter().skip(self.audited.saturating_sub(earlier) as usize);
        self.audited = earlier + rows.len() as u64;
        for row in unread {
            if let AuditedAction::Changed { attribute, old, new, template } = row.action
                && (row.target, attribute) == (story.unit, self.health)
                && new < old
            {
                story.drain_count += 1;
                story.drains.push_back(DrainStory {
                    tick,
                    effect: row.effect,
                    source: row.source,
                    attacker: template,
                    before: old,
                    after: new,
                    hits_before: story.hit_count,
                });
                if story.drains.len() > story.most_kept {
                    story.drains.pop_front();
                }
            }
        }
    }

    fn hear(&mut self, view: &View, event: &Event) {
        self.read_audit(view, event.tick);
        match &event.data {
            EventData::EntitySpawned(_) => self.meet(view),
            EventData::AttributeChanged(change) if change.attribute == self.health => {
                match &mut self.story.health[..] {
                    [_, .., (tick, left)] if *tick == event.tick => *left = change.new,
                    _ => self.story.health.push((event.tick, change.new)),
                }
            }
            EventData::DamageApplied(outcome) => self.land(view, event.tick, outcome),
            _ => {}
        }
    }

    fn land(&mut self, view: &View, tick: u64, outcome: &DamageOutcome) {
        self.story.hit_count += 1;
        let key = (tick, outcome.source, outcome.requested, outcome.definition);
        let place = self.approaches.iter().position(|approach| approach.key == key);
        let Some(approach) = place.and_then(|place| self.approaches.remove(place)) else { return };
        let steps = arithmetic::steps(view.definitions(), outcome, &approach);
        let Approach {
            attacker,
            owner,
            roll,
            modifiers: [attacker_modifiers, target_modifiers],
            ..
        } = approach;
        let outcome = outcome.clone();
        let (hits, most_kept) = (&mut self.story.hits, self.story.most_kept);
        hits.push_back(HitStory {
            tick,
            attacker,
            owner,
            roll,
            outcome,
            steps,
            attacker_modifiers,
            target_modifiers,
        });
        if hits.len() > most_kept {
            hits.pop_front();
        }
    }
}
