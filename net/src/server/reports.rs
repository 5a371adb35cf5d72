//! Hits and kills, from the world's log to each client that saw their victim.

use std::collections::VecDeque;

use maniple_core::Entity;
use maniple_phases::{LoggedHit, View};

use super::outbox::{Cargo, Outbox};
use super::scene::Scene;
use super::secrets::Secrets;
use crate::events::{HitEvent, KillEvent};
use crate::settings::Visibility;
use crate::wire::audience::Audience;
use crate::wire::events::{MOST_BATCHES, begin_batch, end_batch, write_hit, write_kill};
use crate::wire::update::Head;

/// A batch ends with the event that takes it past this, so that it leaves no large gap in a packet.
const BATCH_BYTES: usize = 200;
/// A batch that has not arrived after this many updates is of no more use for presentation.
const MOST_AGE_UPDATES: u32 = 256;
/// How many reports ahead the next is prefetched.
const AHEAD: usize = 8;

/// An event with all that any client may be told of it.
#[derive(Debug)]
pub(super) enum Report {
    /// With who may see the health and the shield.
    Hit(HitEvent, [Visibility; 2]),
    Kill(KillEvent),
}

impl Report {
    #[inline]
    pub fn of_hit(
        hit: &LoggedHit,
        position: Option<[f32; 3]>,
        world: &View,
        secrets: &Secrets,
    ) -> Self {
        let (definition, damage) = (hit.definition(), &world.definitions().rules().damage);
        let is_held = damage.held_slot(definition.to_bits()).is_some();
        let pools = is_held.then(|| damage.rule(definition.to_bits())).map(|rule| {
            let shield = rule.shield.map(|shield| secrets.attribute(shield));
            [secrets.attribute(rule.health), shield.unwrap_or_default()]
        });
        let event = HitEvent {
            target: hit.target(),
            source: hit.source(),
            definition: Some(definition),
            damage_type: hit.damage_type(),
            ability: hit.ability(),
            effect: hit.effect(),
            health_damage: Some(hit.health_damage()),
            shield_damage: Some(hit.shield_damage()),
            position,
            critical: hit.critical(),
            killed: hit.killed(),
        };
        Self::Hit(event, pools.unwrap_or([Visibility::Server; 2]))
    }

    /// Its victim, and its source and the owner of that.
    #[inline]
    pub fn parties(&self) -> (Entity, [Option<Entity>; 2]) {
        match self {
            Self::Hit(hit, _) => (hit.target, [hit.source, None]),
            Self::Kill(kill) => (kill.entity, [kill.source, kill.owner]),
        }
    }

    /// Writes it for a client that may or may not have `seen` those two.
    #[inline]
    fn write(&self, item: &mut Vec<u8>, scene: &Scene, seen: [bool; 2]) {
        let (victim, others) = self.parties();
        let [source, owner] = [0, 1].map(|place| others[place].filter(|_| seen[place]));
        match self {
            Self::Kill(kill) => write_kill(item, &KillEvent { source, owner, ..*kill }),
            Self::Hit(hit, [health, shield]) => {
                let is_owner = scene.viewer.owns(victim);
                let health_damage = hit.health_damage.filter(|_| health.allows(is_owner));
                let shield_damage = hit.shield_damage.filter(|_| shield.allows(is_owner));
                let position = hit.position.filter(|&at| scene.sees_point(Some(victim), at));
                let hit = HitEvent { source, health_damage, shield_damage, position, ..*hit };
                write_hit(item, &hit, scene.book)
            }
        }
    }
}

#[derive(Debug)]
struct Batch {
    update: u32,
    /// It is empty once it has arrived.
    item: Vec<u8>,
    is_due: bool,
}

/// One client's events.
#[derive(Debug, Default)]
pub(super) struct Batches {
    /// The places of this update's reports that are for the client, and whether it saw each one's source
    /// and the owner of that.
    pub news: Vec<(u32, [bool; 2])>,
    /// The number of the first in `waiting`.
    first: u64,
    waiting: VecDeque<Batch>,
    spare: Vec<Vec<u8>>,
}

impl Batches {
    /// Makes batches of the news, and drops the old ones that there is no room for.
    pub fn gather(&mut self, reports: &[Report], scene: &Scene) {
        let update = scene.update;
        let mut news = std::mem::take(&mut self.news);
        let prefetch = |turn: usize| {
            if let Some(&(place, _)) = news.get(turn) {
                maniple_archetypes::prefetch_whole(reports, place as usize);
                maniple_archetypes::prefetch(reports, place as usize + 1);
            }
        };
        (0..AHEAD).for_each(prefetch);
        let mut rest = (AHEAD..).zip(&news).peekable();
        while rest.peek().is_some() {
            let mut item = self.spare.pop().unwrap_or_default();
            begin_batch(&mut item, self.first + self.waiting.len() as u64);
            while let Some((later, &(place, seen))) = rest.next_if(|_| item.len() < BATCH_BYTES) {
                prefetch(later);
                reports[place as usize].write(&mut item, scene, seen);
            }
            end_batch(&mut item);
            self.waiting.push_back(Batch { update, item, is_due: true });
            self.trim(update);
        }
        self.trim(update);
        news.clear();
        self.news = news;
    }

    fn trim(&mut self, update: u32) {
        while let Some(oldest) = self.waiting.front()
            && (oldest.item.is_empty()
                || update - oldest.update > MOST_AGE_UPDATES
                || self.waiting.len() > MOST_BATCHES)
        {
            self.first += 1;
            self.spare.extend(self.waiting.pop_front().map(|batch| batch.item));
            self.spare.last_mut().into_iter().for_each(Vec::clear);
        }
    }

    /// Sends the batches that are due, oldest first, until the update has used `limit` bytes.
    pub fn send(&mut self, outbox: &mut Outbox, limit: usize) {
        for (number, batch) in
            (self.first..).zip(&mut self.waiting).filter(|(_, batch)| batch.is_due)
        {
            if outbox.used() >= limit
                || !outbox.put(Head::Events, &batch.item, Cargo::Batch { number })
            {
                return;
            }
            batch.is_due = false;
        }
    }

    pub fn settle(&mut self, number: u64, has_arrived: bool) {
        let place = number.checked_sub(self.first);
        match place.and_then(|place| self.waiting.get_mut(place as usize)) {
            Some(batch) if has_arrived => batch.item.clear(),
            Some(batch) => batch.is_due = true,
            None => {}
        }
    }
}
