//! Reading what a replica [may show](crate::state::shown).
#![allow(missing_docs)]

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use maniple_archetypes::prefetch;
use maniple_core::formula::motion::canonical;
use maniple_core::time::NEVER;
use maniple_core::{AttributeId, Definitions, Entity, NameSlot};

use super::entity_ref::EntityRef;
use crate::state::effects::Instance;
use crate::state::flights::{Flights, Status};
use crate::state::rows::NOBODY;
use crate::state::shown::{
    Measures, ShownAim, ShownEffect, ShownFlight, ShownGlide, ShownParam, ShownRun, ShownStatus,
    ShownTenure, ShownTimer, ShownZone,
};
use crate::state::timers::TimerKey;
use crate::state::view::View;

/// A quick hash, for noticing a change. It is not stored or sent, and stands up to no attack.
pub(super) struct Digest(pub u64);

impl Hasher for Digest {
    #[inline(always)]
    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> u64::BITS) as u64;
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_ne_bytes(word));
        }
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// A number that changes when one of `items` does.
#[inline]
pub fn digest_of(items: impl IntoIterator<Item: Hash>) -> u64 {
    let mut digest = Digest(0);
    items.into_iter().for_each(|item| item.hash(&mut digest));
    digest.0
}

#[doc(hidden)]
impl<'a> EntityRef<'a> {
    #[inline]
    pub fn shown_status(self) -> ShownStatus {
        ShownStatus {
            is_doomed: self.is_awaiting_destruction(),
            is_corpse: self.is_corpse(),
            is_dead: self.is_dead(),
        }
    }

    /// The value and the base of each attribute, in order of id.
    #[inline]
    pub fn shown_attributes(self) -> impl Iterator<Item = (AttributeId, [f32; 2])> + 'a {
        self.attributes().map(move |(id, value)| (id, [value, self.base(id).unwrap_or(value)]))
    }

    #[inline]
    pub fn shown_effects(self) -> impl Iterator<Item = ShownEffect> + 'a {
        let instances = self.state.effects.instances.iter(self.entity.index());
        instances.map(move |(node, instance)| self.state.shown_effect(node, instance))
    }

    #[inline]
    pub fn shown_timers(self) -> impl Iterator<Item = ShownTimer> + 'a {
        // A length lingers once an ability has started the group again.
        let counts = move |timer: &ShownTimer| match *timer {
            ShownTimer::GroupLength { group, .. } => {
                self.timer(TimerKey::Group(group)).is_some_and(|timer| timer.starter().is_none())
            }
            _ => true,
        };
        self.timers().filter_map(ShownTimer::of).filter(counts)
    }

    /// The parameters of the grants that do not have their template's.
    #[inline]
    pub fn shown_params(self) -> impl Iterator<Item = ShownParam> + 'a {
        self.state.shown_params(self.entity.index())
    }

    #[inline]
    pub fn shown_run(self) -> Option<ShownRun> {
        self.state.shown_run(self.entity.index())
    }

    #[inline]
    pub fn shown_tenure(self) -> ShownTenure {
        self.state.shown_tenure(self.entity.index())
    }

    #[inline]
    pub fn shown_glide(self) -> Option<ShownGlide> {
        self.state.glides.get(&self.entity).map(|glide| ShownGlide { to: glide.to, end: glide.end })
    }

    /// Where its cast is aimed, and where it is being moved to.
    #[inline]
    pub fn shown_points(self) -> [Option<[f32; 3]>; 2] {
        [self.shown_run().and_then(|run| run.point), self.shown_glide().map(|glide| glide.to)]
    }

    /// The other entities that it names in what it shows.
    #[inline]
    pub fn shown_references(self) -> impl Iterator<Item = Entity> + 'a {
        let sources = self.shown_effects().map(|effect| effect.source);
        sources.chain([self.shown_run().and_then(|run| run.target), self.owner()]).flatten()
    }
}

#[doc(hidden)]
impl View {
    pub fn shared_definitions(&self) -> &Arc<Definitions> {
        &self.definitions
    }

    /// The entity that lives in slot `index`.
    #[inline]
    pub fn occupant(&self, index: u32) -> Option<EntityRef<'_>> {
        self.storage.occupant(index).map(|(entity, row)| EntityRef { state: self, entity, row })
    }

    /// One past the highest index that was ever used.
    pub fn slot_count(&self) -> u32 {
        self.storage.slot_count()
    }

    /// By entity index, the bits of a position and then its owner's serial, or 0 for none.
    pub fn position_words(&self) -> &[[u32; 4]] {
        self.positions.words()
    }

    /// The projectiles, in order of id.
    #[inline]
    pub fn shown_flights(&self) -> impl Iterator<Item = ShownFlight> {
        const AHEAD: usize = 32;
        let Flights { bodies, origins, .. } = &self.flights;
        let flights = bodies.iter().zip(origins).enumerate().map(|(place, flight)| {
            prefetch(bodies, place + AHEAD);
            prefetch(origins, place + AHEAD);
            flight
        });
        flights.filter(|(body, _)| body.status != Status::Gone).map(|(body, origin)| ShownFlight {
            id: origin.id,
            projectile: self.definitions.rules().id(body.projectile),
            source: Some(origin.source).filter(|&source| source != NOBODY),
            aim: match body.target {
                NOBODY => ShownAim::Point(self.flights.goal_of(origin.id)),
                target => ShownAim::Entity(Some(target)),
            },
            position: canonical(body.position),
        })
    }

    /// The zones, in order of id.
    pub fn shown_zones(&self) -> impl Iterator<Item = ShownZone> {
        let own = self.zones.by_id.values().map(|zone| {
            let rule = self.definitions.rules().of(zone.effect);
            let radius = rule.area.as_ref().and_then(|area| area.radius.as_ref());
            ShownZone {
                id: zone.id,
                effect: zone.effect,
                source: zone.source,
                point: zone.point,
                radius: radius.map(|radius| radius.value(&zone.values).max(0.0)),
                end: zone.end,
                length: rule.persistence.duration_of(&zone.values),
            }
        });
        own.chain(self.told().into_iter().flat_map(|told| &told.zones).copied())
    }

    /// Starts to load what the entity in slot `index` shows. Each `step` from 0 to 2 needs what the
    /// one before it loaded.
    #[inline]
    pub fn prefetch_shown(&self, index: u32, step: usize) {
        let (instances, timers) = (&self.effects.instances, &self.timers.0);
        if let Some(depth) = step.checked_sub(1) {
            instances.prefetch_depth(index, depth);
            timers.prefetch_depth(index, depth);
            self.tags.lists().prefetch_depth(index, depth);
        } else {
            self.storage.prefetch_slot(index);
            self.positions.prefetch(index);
            instances.prefetch_head(index);
            timers.prefetch_head(index);
            self.tags.prefetch_head(index);
        }
    }

    #[inline(always)]
    pub(super) fn measures(&self, node: u32, instance: &Instance) -> Measures {
        if let Some(told) = self.told() {
            return told.measures[node as usize];
        }
        let persistence = &self.definitions.rules().of(instance.effect).persistence;
        let is_sampled = persistence.sampled_duration.is_some() || persistence.shield.is_some();
        let values = if is_sampled { self.captures.values(instance.captured) } else { &[] };
        Measures { length: persistence.duration_of(values), shield: persistence.shield_of(values) }
    }

    #[inline(always)]
    pub(super) fn shown_effect(&self, node: u32, instance: &Instance) -> ShownEffect {
        let Instance { id, effect, source, stacks, end, .. } = *instance;
        let (effect, is_suspended) =
            (self.definitions.rules().id(effect), self.suspended.contains(node));
        let measures = self.measures(node, instance);
        ShownEffect { id, effect, source, stacks, end, is_suspended, measures }
    }

    #[inline]
    pub(super) fn shown_params(&self, index: u32) -> impl Iterator<Item = ShownParam> {
        let grants = self.grant_params.range((index, NameSlot(0))..=(index, NameSlot(u16::MAX)));
        grants.flat_map(|(&(_, ability), context)| {
            let params = context.iter().flat_map(|context| &context.params).copied().map(Some);
            [None].into_iter().chain(params).map(move |param| (ability, param))
        })
    }

    #[inline]
    pub(super) fn shown_tenure(&self, index: u32) -> ShownTenure {
        self.tenures.get(&index).map_or_else(ShownTenure::default, |tenure| ShownTenure {
            owner: tenure.owner,
            end: Some(tenure.end).filter(|&end| end != NEVER),
        })
    }

    #[inline(always)]
    pub(super) fn shown_run(&self, index: u32) -> Option<ShownRun> {
        let run = self.lifecycles.active(index)?;
        let (_, deadline, length) =
            run.stage(self.definitions.rules().of(run.ability), self.lifecycles.clock);
        Some(ShownRun {
            id: run.id,
            ability: run.ability,
            target: run.target,
            point: run.context.as_ref().and_then(|context| context.point),
            deadline,
            length,
            pulses: run.pulses.get(),
        })
    }
}
