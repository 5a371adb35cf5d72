//! All of a world's state.

use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_archetypes::{Aligned, Growth, Positions, Storage, TableId, TagSets};
use maniple_core::{Context, Definitions, Entity, NameSlot, Phase};

use super::actors::Actors;
use super::agenda::Agenda;
use super::audit::Audit;
use super::bits::Bits;
use super::captures::Captures;
use super::denials::Denials;
use super::departed::Departed;
use super::dependants::Dependants;
use super::depletion::Depletion;
use super::effects::Effects;
use super::flights::Flights;
use super::glides::Glide;
use super::host_data::HostData;
use super::lifecycles::Lifecycles;
use super::marks::Marks;
use super::owners::Owners;
use super::queues::Queues;
use super::remainders::Remainders;
use super::shown::Told;
use super::summons::Tenure;
use super::timers::Timers;
use super::zones::Zones;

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
    /// By the index of a template, once it has been spawned.
    pub(crate) template_tables: Vec<Option<TableId>>,
    pub(crate) positions: Positions,
    pub(crate) tags: TagSets,
    pub(crate) actors: Actors,
    pub(crate) host_data: HostData,
    pub(crate) effects: Effects,
    pub(crate) owners: Owners,
    pub(crate) captures: Captures,
    pub(crate) flights: Flights,
    pub(crate) timers: Timers,
    pub(crate) lifecycles: Lifecycles,
    pub(crate) queues: Queues,
    /// By entity index: whether the entity waits in the death queue.
    pub(crate) doomed: Bits,
    /// By entity index: whether its last death was under the policy `corpse`.
    pub(crate) corpses: Bits,
    pub(crate) departed: Departed,
    pub(crate) remainders: Remainders,
    /// By instance node: whether the instance is suspended.
    pub(crate) suspended: Bits,
    /// By entity index and ability, the parameters of each grant that differ from its template's.
    pub(crate) grant_params: BTreeMap<(u32, NameSlot), Option<Arc<Context>>>,
    pub(crate) zones: Zones,
    /// By entity index.
    pub(crate) tenures: BTreeMap<u32, Tenure>,
    pub(crate) glides: BTreeMap<Entity, Glide>,
    pub(crate) agenda: Agenda,
    pub(crate) dependants: Dependants,
    pub(crate) depletion: Depletion,
    pub(crate) audit: Audit,
    pub(crate) marks: Marks,
    pub(crate) seed: u64,
    /// By entity index: how many rolls it has made.
    pub(crate) rolls: Aligned<u64>,
    /// How many rolls the world has made for requests that had no party.
    pub(crate) own_rolls: u64,
    pub(crate) counters: Counters,
    pub(crate) tick: u64,
    pub(crate) phase: Option<Phase>,
    /// What each `DenialId` stands for. No rule reads it.
    pub(crate) denials: Denials,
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
    corpses,
    departed,
    remainders,
    suspended,
    grant_params,
    zones,
    tenures,
    glides,
    agenda,
    dependants,
    marks,
    depletion,
    audit,
    seed,
    rolls,
    own_rolls,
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
            corpses: Bits::default(),
            departed: Departed::default(),
            remainders: Remainders::default(),
            suspended: Bits::default(),
            grant_params: BTreeMap::new(),
            zones: Zones::default(),
            tenures: BTreeMap::new(),
            glides: BTreeMap::new(),
            agenda: Agenda::default(),
            dependants: Dependants::default(),
            depletion: Default::default(),
            audit: Audit::default(),
            marks: Marks::default(),
            seed: 0,
            rolls: Aligned::default(),
            own_rolls: 0,
            counters: Counters::default(),
            tick: 0,
            phase: None,
            denials: Denials::default(),
        }
    }

    /// `None` unless it is a replica.
    #[inline(always)]
    pub(crate) fn told(&self) -> Option<&Told> {
        self.captures.told.as_deref()
    }

    /// Makes room for more of the like.
    pub(crate) fn expect(&mut self, growth: &mut Growth) {
        self.storage.expect(growth);
        self.positions.expect(growth);
        self.effects.expect(growth);
        self.captures.expect(growth);
        self.timers.0.expect(growth);
        growth.of_aligned(&mut self.rolls);
    }

    pub(crate) fn shrink(&mut self) {
        self.storage.shrink();
        self.positions.shrink();
        self.tags.shrink();
        self.effects.shrink();
        self.owners = Default::default();
        self.marks = Marks::default();
        self.captures.shrink();
        self.flights.shrink();
        self.timers.shrink();
        self.lifecycles.shrink();
        self.queues.shrink();
        self.remainders.0.shrink();
    }
}
