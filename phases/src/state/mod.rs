//! The state of a world, as flat columns and pools. No gameplay rule lives here.

mod actors;
pub(crate) mod captures;
pub(crate) mod cohorts;
mod depletion;
pub(crate) mod due_list;
pub(crate) mod effects;
pub(crate) mod flights;
mod host_data;
pub(crate) mod lifecycles;
mod owners;
pub(crate) mod queues;
pub(crate) mod timeline;
pub(crate) mod timers;

use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_archetypes::{Positions, Storage, TableId, TagSets};
use maniple_core::{Context, Definitions, NameSlot, Phase};

pub use host_data::{Column, Resource};
pub(crate) use host_data::{HostData, write_words};

/// How many ids of each kind were issued.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counters {
    pub instances: u64,
    pub lifecycles: u64,
    pub flights: u64,
    pub deaths: u64,
}

/// A world's state, to read. [`World`](crate::World) and [`Reactor`](crate::Reactor) dereference to
/// it, and observers, policies and passes are given one.
pub struct View {
    pub(crate) definitions: Arc<Definitions>,
    pub(crate) storage: Storage,
    /// By template id, once it has been spawned.
    pub(crate) template_tables: Vec<Option<TableId>>,
    pub(crate) positions: Positions,
    pub(crate) tags: TagSets,
    pub(crate) actors: actors::Actors,
    pub(crate) host_data: HostData,
    pub(crate) effects: effects::Effects,
    pub(crate) owners: owners::Owners,
    pub(crate) captures: captures::Captures,
    pub(crate) flights: flights::Flights,
    pub(crate) timers: timers::Timers,
    pub(crate) lifecycles: lifecycles::Lifecycles,
    pub(crate) queues: queues::Queues,
    /// By entity index: whether the entity waits in the death queue.
    pub(crate) doomed: Bits,
    /// By instance node: whether the instance is suspended.
    pub(crate) suspended: Bits,
    /// By entity index and ability, the parameters of each grant that differ from its template's.
    pub(crate) grant_params: BTreeMap<(u32, NameSlot), Option<Arc<Context>>>,
    pub(crate) depletion: depletion::Depletion,
    pub(crate) seed: u64,
    /// By entity index: how many rolls it has made.
    pub(crate) rolls: Vec<u64>,
    pub(crate) counters: Counters,
    pub(crate) tick: u64,
    pub(crate) phase: Option<Phase>,
    /// What each `DenialId` stands for. It only grows, and no rule reads it.
    pub(crate) denials: Vec<(Arc<str>, Arc<str>)>,
}

maniple_archetypes::clone_in_place!(View {
    definitions,
    storage,
    template_tables,
    positions,
    tags,
    actors,
    host_data,
    effects,
    owners,
    captures,
    flights,
    timers,
    lifecycles,
    queues,
    doomed,
    suspended,
    grant_params,
    depletion,
    seed,
    rolls,
    counters,
    tick,
    phase,
    denials,
});

impl View {
    pub(crate) fn new(definitions: Arc<Definitions>) -> Self {
        Self {
            definitions,
            storage: Storage::default(),
            template_tables: Vec::new(),
            positions: Positions::default(),
            tags: TagSets::default(),
            actors: Default::default(),
            host_data: HostData::default(),
            effects: Default::default(),
            owners: Default::default(),
            captures: Default::default(),
            flights: Default::default(),
            timers: Default::default(),
            lifecycles: Default::default(),
            queues: Default::default(),
            doomed: Bits::default(),
            suspended: Bits::default(),
            grant_params: BTreeMap::new(),
            depletion: Default::default(),
            seed: 0,
            rolls: Vec::new(),
            counters: Counters::default(),
            tick: 0,
            phase: None,
            denials: Vec::new(),
        }
    }

    pub(crate) fn shrink(&mut self) {
        self.storage.shrink();
        self.positions.shrink();
        self.tags.shrink();
        self.effects.shrink();
        self.owners = Default::default();
        self.captures.shrink();
        self.flights.shrink();
        self.timers.shrink();
        self.lifecycles.shrink();
        self.queues.shrink();
    }
}

/// A set of small numbers that grows as it must.
#[derive(Debug, Default)]
pub(crate) struct Bits {
    words: Vec<u32>,
    count: u32,
}

maniple_archetypes::clone_in_place!(Bits { words, count });

impl Bits {
    #[inline(always)]
    pub fn contains(&self, number: u32) -> bool {
        let word = self.words.get((number / u32::BITS) as usize);
        word.is_some_and(|word| word >> (number % u32::BITS) & 1 != 0)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline(always)]
    pub fn prefetch(&self, number: u32) {
        maniple_archetypes::prefetch(&self.words, (number / u32::BITS) as usize);
    }

    #[inline(always)]
    pub fn insert(&mut self, number: u32) {
        if (number / u32::BITS) as usize >= self.words.len() {
            self.grow(number);
        }
        let word = &mut self.words[(number / u32::BITS) as usize];
        self.count += !*word >> (number % u32::BITS) & 1;
        *word |= 1 << (number % u32::BITS);
    }

    #[inline]
    pub fn set(&mut self, number: u32, member: bool) {
        if member { self.insert(number) } else { self.remove(number) }
    }

    #[cold]
    fn grow(&mut self, number: u32) {
        self.words.resize(((number / u32::BITS) as usize + 1).next_multiple_of(32), 0);
    }

    #[inline]
    pub fn remove(&mut self, number: u32) {
        if !self.is_empty()
            && let Some(word) = self.words.get_mut((number / u32::BITS) as usize)
        {
            self.count -= *word >> (number % u32::BITS) & 1;
            *word &= !(1 << (number % u32::BITS));
        }
    }
}
