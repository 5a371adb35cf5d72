//! Finds the entities whose [shown](crate::state::shown) state may have changed, by looking at all of it.
//!
//! To note each write instead would tax every world, and one write that forgot to would leave a replica
//! wrong for good. Looking is right after a restore or a load too. It is made cheap by taking one part
//! of the state at a time for many entities, with few branches, so that the cache misses overlap.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use maniple_archetypes::Stride;
use maniple_core::Entity;

use super::shown::Digest;
use crate::state::shown::ShownTenure;
use crate::state::view::View;

/// Tables are padded to a multiple of this many numbers, so that most take the same branches.
const STRIDES_TOGETHER: usize = 8;
/// How many entities ahead a row is prefetched.
const AHEAD: usize = 24;

/// What an entity names that a client may or may not see.
#[derive(Clone, Copy, Debug)]
pub enum Reference {
    /// Another entity.
    Entity(Entity),
    /// A point, which it aims at or is moved to.
    Point,
}

/// What the digests of one state have in common.
#[derive(Debug, Default)]
pub struct Digester {
    strides: Vec<[Stride; STRIDES_TOGETHER]>,
    /// By table, its part of `strides`.
    tables: Vec<Range<usize>>,
}

impl Digester {
    /// The most entities in one call of [`digest`](Self::digest).
    pub const MOST: usize = 256;

    /// Learns where `state` keeps its attributes.
    pub fn prepare(&mut self, state: &View) {
        self.strides.clear();
        self.tables.clear();
        for table in 0..state.storage.table_count() {
            let start = self.strides.len();
            let mut strides = state.storage.number_strides(table as u16).peekable();
            while strides.peek().is_some() {
                self.strides.push(std::array::from_fn(|_| strides.next().unwrap_or(Stride::OWNER)));
            }
            self.tables.push(start..self.strides.len());
        }
    }

    /// Gives the living entity in each slot of `indexes` a digest, which changes when what it shows
    /// does. Calls `refer` with its place and all that it names.
    #[inline]
    pub fn digest(
        &self,
        state: &View,
        indexes: &[u32],
        mut refer: impl FnMut(u8, Reference),
    ) -> [u64; Self::MOST] {
        let mut digests = [const { Digest(0) }; Self::MOST];
        let (tags, timers) = (state.tags.lists(), &state.timers.0);
        indexes.iter().take(AHEAD).for_each(|&index| state.storage.prefetch_row(index));
        for (place, (&index, digest)) in indexes.iter().zip(&mut digests).enumerate() {
            if let Some(&later) = indexes.get(place + AHEAD) {
                state.storage.prefetch_row(later);
            }
            state.lifecycles.prefetch_active(index);
            self.add_row(state, index, digest);
            let flags = [
                state.doomed.contains(index),
                state.corpses.contains(index),
                tags.is_untouched(index),
                timers.is_untouched(index),
            ];
            digest.write_u32(u32::from_ne_bytes(flags.map(u8::from)));
        }
        tags.visit_together(indexes, |place, _, &(tag, count)| {
            digests[usize::from(place)].write_u64(pair(tag.to_bits(), count.total()))
        });
        timers.visit_together(indexes, |place, _, timer| {
            timer.hash(&mut digests[usize::from(place)])
        });
        state.effects.instances.visit_together(indexes, |place, node, instance| {
            let effect = state.shown_effect(node, instance);
            effect.hash(&mut digests[usize::from(place)]);
            effect.source.into_iter().for_each(|source| refer(place, Reference::Entity(source)));
        });
        for ((&index, digest), place) in indexes.iter().zip(&mut digests).zip(0..=u8::MAX) {
            if let Some(run) = state.shown_run(index) {
                run.hash(digest);
                run.target.into_iter().for_each(|target| refer(place, Reference::Entity(target)));
                run.point.into_iter().for_each(|_| refer(place, Reference::Point));
            }
            if !state.tenures.is_empty()
                && let tenure = state.shown_tenure(index)
                && tenure != ShownTenure::default()
            {
                tenure.hash(digest);
                tenure.owner.into_iter().for_each(|owner| refer(place, Reference::Entity(owner)));
            }
            if !state.glides.is_empty()
                && let Some(glide) = state.occupant(index).and_then(|unit| unit.shown_glide())
            {
                glide.hash(digest);
                refer(place, Reference::Point);
            }
            if !state.grant_params.is_empty() {
                for (ability, param) in state.shown_params(index) {
                    (ability.0, param.map(|(param, value)| (param, value.to_bits()))).hash(digest);
                }
            }
        }
        digests.map(|digest| digest.0)
    }

    #[inline(always)]
    fn add_row(&self, state: &View, index: u32, digest: &mut Digest) {
        let slot = state.storage.glance(index).expect("the entity lives");
        let shape = u32::from(slot.table) << u16::BITS | u32::from(slot.template);
        digest.write_u64(pair(slot.entity.serial(), shape));
        let [x, y, z, serial] =
            state.positions.words().get(index as usize).copied().unwrap_or_default();
        digest.write_u64(pair(x, y));
        digest.write_u64(pair(z, serial));
        for strides in &self.strides[self.tables[usize::from(slot.table)].clone()] {
            let word = |stride| state.storage.read(slot.address(stride)).to_bits();
            for &[first, second] in strides.as_chunks().0 {
                digest.write_u64(pair(word(first), word(second)));
            }
        }
    }
}

#[inline(always)]
fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << u32::BITS | u64::from(low)
}
