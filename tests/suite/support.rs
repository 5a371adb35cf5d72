//! A small game, and ways to tell what happened in it.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use maniple::scenario::{Format, parse_definitions};
use maniple::*;

pub const GAME: &str = include_str!("game.toml");
pub const SECOND: Duration = Duration::from_secs(1);

/// A world made from `toml` that logs every event.
pub fn world_of(toml: &str) -> World {
    let mut world = World::new(parse_definitions(toml, Format::Toml).unwrap());
    world.log_events(EventKinds::ALL);
    world
}

/// The game with `N` units, at indexes from 0, and an empty log.
pub fn game<const N: usize>() -> (World, [Entity; N]) {
    game_with("")
}

/// Like [`game`], with more TOML tables.
pub fn game_with<const N: usize>(more: &str) -> (World, [Entity; N]) {
    let mut world = world_of(&format!("{GAME}\n{more}"));
    let units = std::array::from_fn(|_| world.spawn(world.id("unit")).unwrap());
    world.drain_events();
    (world, units)
}

/// Spawns from `template` at `x` on the first axis.
pub fn spawn_at(world: &mut World, template: &str, x: f32) -> Entity {
    world.apply(Spawn::new(world.id(template)).with_position([x, 0.0, 0.0])).unwrap()
}

/// Drains the log, and keeps the hits.
pub fn hits_of(world: &mut World) -> Vec<DamageOutcome> {
    let hit = |event: Event| {
        if let EventData::DamageApplied(hit) = event.data { Some(hit) } else { None }
    };
    world.drain_events().filter_map(hit).collect()
}

/// Saves and loads, and requires the same state.
pub fn reload(world: &mut World) {
    let (save, hash) = (world.save().unwrap(), world.state_hash());
    world.load(&save).unwrap();
    assert_eq!(world.state_hash(), hash);
}

/// Reading and asking by name.
pub trait Named {
    fn id<I: NamedId>(&self, name: &str) -> I;
    fn value(&self, entity: Entity, attribute: &str) -> f32;

    fn hit(&self, definition: &str, target: Entity, amount: f32) -> Damage {
        Damage::new(self.id(definition), target, amount)
    }

    fn effect(&self, effect: &str, target: Entity) -> ApplyEffect {
        ApplyEffect::new(self.id(effect), target)
    }

    fn activation(&self, source: Entity, ability: &str) -> Activate {
        Activate::new(source, self.id(ability))
    }

    fn setting(&self, entity: Entity, attribute: &str, value: f32) -> ChangeAttribute {
        ChangeAttribute::new(entity, self.id(attribute), ChangeOp::Set, value)
    }

    fn tagging(&self, entity: Entity, tag: &str) -> ChangeTag {
        ChangeTag::new(entity, self.id(tag), 1)
    }
}

impl Named for View {
    fn id<I: NamedId>(&self, name: &str) -> I {
        self.definitions().id(name).unwrap()
    }

    fn value(&self, entity: Entity, attribute: &str) -> f32 {
        self.attribute(entity, self.id(attribute)).unwrap()
    }
}

/// The name of the fault in `result`.
#[track_caller]
pub fn fault(result: Result<impl Debug, Error>) -> &'static str {
    result.unwrap_err().fault().name()
}

/// Drains the log. Each event becomes its kind, its entity's index and what tells it from its like.
pub fn story(world: &mut World) -> Vec<String> {
    world.drain_events().map(|event| tell(&event)).collect()
}

/// The part of the [`story`] that is of these kinds.
pub fn story_of(world: &mut World, kinds: impl Into<EventKinds>) -> Vec<String> {
    let kinds = kinds.into();
    let events = world.drain_events().filter(|event| kinds.contains(event.kind()));
    events.map(|event| tell(&event)).collect()
}

pub fn tell(event: &Event) -> String {
    let detail = match &event.data {
        EventData::AttributeChanged(change) => format!(" {}>{}", change.old, change.new),
        EventData::EffectPulsed(pulse) => match pulse.result {
            Ok(()) => format!(" #{}", pulse.number),
            Err(fault) => format!(" #{} {}", pulse.number, fault.name()),
        },
        EventData::EffectRemoved(removal) => format!(" {}", removal.reason),
        EventData::ProjectileFinished(finish) => format!(" {}", finish.result),
        EventData::ImpactFailed(failure) => format!(" {}", failure.fault.name()),
        EventData::AbilityPulsed(pulse) => format!(" #{}", pulse.number),
        EventData::AbilityEnded(end) => format!(" {}", end.reason),
        EventData::AbilityFailed(failure) => format!(" {}", failure.fault.name()),
        EventData::RequestCompleted(Completion { id, result, .. }) => {
            let result = result.as_ref().map_or_else(|fault| fault.name(), |_| "ok");
            return format!("{} {} {result}", id.queue(), id.number());
        }
        _ => String::new(),
    };
    let entity = event.data.entity().map_or(String::new(), |entity| format!(" {}", entity.index()));
    format!("{}{entity}{detail}", event.kind())
}

/// A list that host code fills and the test then takes.
#[derive(Clone)]
pub struct Notes<T>(Arc<Mutex<Vec<T>>>);

impl<T> Notes<T> {
    /// Two handles to one empty list.
    pub fn pair() -> (Self, Self) {
        let list = Arc::default();
        (Self(Arc::clone(&list)), Self(list))
    }

    pub fn push(&self, note: T) {
        self.0.lock().unwrap().push(note);
    }

    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

/// The finalizer of SplitMix64.
pub fn mix(mut word: u64) -> u64 {
    word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// Seeded inputs for property tests.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        (mix(self.0) % bound as u64) as usize
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.below(1 << 24) as f32 / (1 << 24) as f32)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
