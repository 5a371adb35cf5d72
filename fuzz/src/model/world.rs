//! All the state that a transaction can change.

use std::{
    collections::{BTreeMap, VecDeque},
    rc::Rc,
};

use serde::{Serialize, Serializer};

use super::{
    abilities::Grant,
    attributes::AttributeState,
    effects::Instance,
    fault::{Fault, Outcome},
    lifecycles::Lifecycle,
    moves::Glide,
    projectiles::Flight,
    tags::TagCount,
    zones::Zone,
};
use crate::scenario::{Name, OnDeath, Table, Trigger};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Handle {
    pub index: usize,
    pub serial: u64,
}

/// The target of what is aimed at a point. It comes after every entity, and rolls for the world.
pub const GROUND: Handle = Handle { index: u32::MAX as usize, serial: 1 };

impl Handle {
    /// `None` for the ground.
    pub fn entity(self) -> Option<Self> {
        (self != GROUND).then_some(self)
    }
}

impl Serialize for Handle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}:{}", self.index, self.serial))
    }
}

#[derive(Clone, Default)]
pub struct Entity {
    pub template: Name,
    pub attributes: Table<AttributeState>,
    /// Held tags only.
    pub tags: Table<TagCount>,
    pub tag_capacity: usize,
    pub position: Option<[f32; 3]>,
    pub radius: f32,
    pub glide: Option<Glide>,
    pub owner: Option<Handle>,
    /// When a summon joins the death queue.
    pub end_of_life: Option<u64>,
    /// In handle order.
    pub effects: Vec<Instance>,
    pub abilities: Table<Grant>,
    /// Their cooldowns and charges run on.
    pub revoked: Table<Grant>,
    /// When each group's cooldown ends.
    pub shared_cooldowns: Table<u64>,
    pub lifecycle: Option<Lifecycle>,
    /// Those of its template.
    pub triggers: Rc<[Trigger]>,
    pub on_death: Option<OnDeath>,
    pub lives: Rc<[Name]>,
    /// The start values that their maxima cut.
    pub cut_starts: Rc<[(Name, f32)]>,
    /// Whether its last kill was under the policy `corpse`.
    pub died_as_corpse: bool,
    pub actor: Option<u64>,
    /// The host's two columns.
    pub speed: Option<f32>,
    pub badge: Option<[u16; 3]>,
}

#[derive(Clone, Default)]
pub struct Slot {
    pub serial: u64,
    /// Shared with clones of the world until it is written.
    pub entity: Option<Rc<Entity>>,
}

/// Hands out ids from 1.
#[derive(Clone, Default)]
pub struct Counter(u64);

impl Counter {
    pub fn take(&mut self) -> u64 {
        self.0 += 1;
        self.0
    }
}

#[derive(Clone, Default)]
pub struct World {
    pub slots: Vec<Slot>,
    /// Every entity that has been destroyed, as it last was.
    pub destroyed: Rc<BTreeMap<Handle, Rc<Entity>>>,
    pub flights: Vec<Rc<Flight>>,
    /// In the order of their ids.
    pub zones: Vec<Zone>,
    /// The one queue that is here, because a kill joins it as part of its transaction.
    pub deaths: VecDeque<(u64, Handle)>,
    pub seed: u64,
    /// The host's resource.
    pub wind: f32,
    pub effect_clock: u64,
    pub ability_clock: u64,
    pub effect_handles: Counter,
    pub lifecycle_ids: Counter,
    pub projectile_ids: Counter,
    pub death_ids: Counter,
}

impl World {
    pub fn get(&self, handle: Handle) -> Option<&Entity> {
        self.slots.get(handle.index).filter(|slot| slot.serial == handle.serial)?.entity.as_deref()
    }

    /// An entity as it is or, if it has gone, as it last was.
    pub fn last_seen(&self, handle: Handle) -> &Entity {
        self.get(handle).unwrap_or_else(|| &self.destroyed[&handle])
    }

    /// The handle, unless its entity has gone.
    pub fn living(&self, handle: Option<Handle>) -> Option<Handle> {
        handle.filter(|&handle| self.get(handle).is_some())
    }

    pub fn target(&self, handle: Handle) -> Outcome<&Entity> {
        self.get(handle).ok_or(Fault::StaleTarget)
    }

    pub fn source(&self, handle: Handle) -> Outcome<&Entity> {
        self.get(handle).ok_or(Fault::StaleSource)
    }

    /// The time until a deadline of the effect clock, unless that never comes.
    pub fn time_left(&self, end: u64) -> Option<u64> {
        (end != u64::MAX).then(|| end.saturating_sub(self.effect_clock))
    }

    /// The living entities, in handle order.
    pub fn handles(&self) -> Vec<Handle> {
        let living = self.slots.iter().enumerate().filter(|(_, slot)| slot.entity.is_some());
        living.map(|(index, slot)| Handle { index, serial: slot.serial }).collect()
    }
}

impl std::ops::Index<Handle> for World {
    type Output = Entity;

    fn index(&self, handle: Handle) -> &Entity {
        self.get(handle).expect("the handle was checked")
    }
}

impl std::ops::IndexMut<Handle> for World {
    fn index_mut(&mut self, handle: Handle) -> &mut Entity {
        let slot = &mut self.slots[handle.index];
        slot.entity
            .as_mut()
            .filter(|_| slot.serial == handle.serial)
            .map(Rc::make_mut)
            .expect("the handle was checked")
    }
}
