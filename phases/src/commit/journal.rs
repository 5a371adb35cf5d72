//! What a transaction has done so far: the writes to undo if it fails, and what to publish if not.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::sync::Arc;

use maniple_archetypes::{Address, TagCount};
use maniple_core::rules::Stir;
use maniple_core::{
    AbilityId, AttributeChanged, AttributeId, Context, DamageId, EffectId, Entity, Event,
    InstanceId, NameSlot, StageOutcome, TagChanged, TagId,
};

use super::occurrence::Occurrence;
use crate::plan::effect::Delivery;
use crate::read::selector::{Selected, Selector};
use crate::read::triggers::TriggerHolder;
use crate::state::effects::Instance;
use crate::state::glides::Glide;
use crate::state::timers::{Timer, TimerKey};

/// One write, with what it takes to undo it. Steps that come after the last possible fault leave none.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Write {
    Tag {
        entity: Entity,
        tag: TagId,
        old: TagCount,
    },
    Timer {
        entity: Entity,
        key: TimerKey,
        old: Option<Timer>,
    },
    TimerRestarted {
        node: u32,
        old: u64,
    },
    InstanceCreated {
        index: u32,
        node: u32,
    },
    /// The old instance is the last of the journal's `restacked`.
    InstanceRestacked {
        node: u32,
    },
    InstanceRemoved {
        index: u32,
        node: u32,
        previous: Option<u32>,
    },
    Remainder {
        index: u32,
        attribute: AttributeId,
        old: f64,
    },
    Superseded {
        node: u32,
        was_suspended: bool,
    },
    Stacks {
        node: u32,
        old: u16,
    },
    /// It is the last of the journal's `rare`.
    Rare,
    Launched,
    Audited,
    Doomed {
        index: u32,
        already: bool,
    },
}

/// The writes that are too large for a [`Write`].
pub(crate) enum RareWrite {
    Captured { index: u32, node: u32, place: u16, old: f32 },
    Moved { entity: Entity, position: [f32; 3], glide: Option<Glide> },
    Params { entity: Entity, ability: NameSlot, old: Option<Arc<Context>> },
    ZoneOpened(InstanceId),
}

/// What is left for the end of a transaction, because it cannot be undone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Chore {
    Interrupt,
    /// The instances that follow the entity must be looked at.
    Review(Stir),
}

/// An application that a transaction asks for, and that runs after it as a transaction of its own.
pub(crate) struct FollowUp {
    pub effect: NameSlot,
    pub target: Entity,
    pub source: Option<Entity>,
    pub crit_roll: f32,
    pub ability: Option<AbilityId>,
    pub context: Option<Arc<Context>>,
    pub errand: Errand,
    /// What led to it. It is given as the follow-up joins the queue.
    pub chain: Chain,
}

/// Why a follow-up was asked for.
pub(crate) enum Errand {
    Deliver(Delivery),
    /// An area selected its target, and passes over one that is dead by its turn.
    Living,
    Trigger(Firing),
    /// An instance has ended with its bearer.
    Mourn(Delivery),
    /// It applies no effect. Its target is `NOBODY`, and its effect is the [deed](deed_of) of the one that asked.
    Deed(Box<Deed>),
}

pub(crate) enum Deed {
    /// An area that a death set off selects.
    Select {
        effect: EffectId,
        target: Entity,
        /// The zone that pulses.
        zone: Option<InstanceId>,
        region: Selector,
        values: Vec<f32>,
    },
    Spawn {
        effect: EffectId,
        position: [f32; 3],
        attributes: Vec<(AttributeId, f32)>,
        lifetime: u64,
        owner: Option<Entity>,
    },
    Activate {
        ability: NameSlot,
        target: Option<Entity>,
    },
}

/// Names have 15 bits. In a chain, the deeds of an effect count as another effect.
pub(crate) fn deed_of(effect: NameSlot) -> NameSlot {
    NameSlot(effect.0 ^ 1 << 15)
}

/// The follow-ups that led to one, as the last links of three lists in the queue.
#[derive(Clone, Copy, Default)]
pub(crate) struct Chain {
    /// Those of triggers that do not chain, but for deaths.
    pub guards: Option<NonZeroU32>,
    /// Those of such triggers on deaths.
    pub deaths: Option<NonZeroU32>,
    /// All since the last death, until they loop.
    pub path: Option<NonZeroU32>,
    pub loops: bool,
}

/// A trigger that has matched.
pub(crate) struct Firing {
    pub holder: TriggerHolder,
    /// Its index in the holder's list.
    pub index: u16,
    pub chain: bool,
    pub owner: Entity,
    pub other: Option<Entity>,
    pub values: [f32; 7],
    /// Who died, if its event is a death.
    pub victim: Option<Entity>,
    /// In a spawn: the start values that a maximum has cut.
    pub held_back: Option<HeldBack>,
}

pub(crate) type HeldBack = Arc<Vec<(AttributeId, f32)>>;

/// A death in this transaction.
#[derive(Clone, Copy)]
pub(crate) struct Kill {
    pub entity: Entity,
    pub definition: DamageId,
    /// A hit declares its kill at once. Any other write's waits for the end.
    pub is_declared: bool,
}

#[derive(Default)]
pub(crate) struct Journal {
    pub writes: Vec<Write>,
    /// The numbers that were replaced. No other write depends on them, so they are undone apart.
    pub words: Vec<(Address, f32)>,
    /// How many events went straight to the log and were dropped, and how many were kept.
    pub logged: [u32; 2],
    pub restacked: Vec<Instance>,
    pub rare: Vec<RareWrite>,
    pub chores: Vec<(Entity, Chore)>,
    /// Whether an instance may have been written, or a rare write made, which leaves work for the end.
    pub has_instances: bool,
    /// In the order in which each first changed, and only if a listener, the log or a rule cares.
    pub attributes: Vec<AttributeChanged>,
    pub tags: Vec<TagChanged>,
    /// The events that wait to be published.
    pub events: Vec<Event>,
    /// The events, other than changes, that some trigger is on.
    pub occurrences: Vec<Occurrence>,
    pub killed: Vec<Kill>,
    /// The effects with triggers that those deaths ended, which still answer this transaction's events.
    pub ended_by_death: Vec<(Entity, EffectId)>,
    pub held_back: Option<HeldBack>,
    /// Whether this is a restore, which kills no one.
    pub is_restore: bool,
    /// Whether this is a trigger on a spawn, to which the newborn is not dead whatever its life.
    pub is_birth: bool,
    /// Whether a death has set this off, so that its area waits to select.
    pub is_mourning: bool,
    /// What the stages of the last hit did, if they are listed.
    pub stages: Vec<StageOutcome>,
    /// Working space for an area.
    pub selected: Vec<Selected>,
    /// Working space for some of an entity's instances.
    pub nodes: Vec<u32>,
    pub follow_ups: Vec<FollowUp>,
    /// Whether this is a follow-up in a loop, and another has been dropped.
    pub is_cut: bool,
    /// Whether a plan of its request has been made again.
    pub is_replanned: bool,
    /// The changes whose dependents are still to be recomputed.
    pub followed: VecDeque<(Entity, AttributeId)>,
    /// The source of the last effect body that ran.
    pub author: Option<Entity>,
}

impl Journal {
    #[inline]
    pub fn has_changes(&self) -> bool {
        !(self.attributes.is_empty() && self.tags.is_empty())
    }

    #[inline]
    pub fn has_killed(&self, entity: Entity) -> bool {
        self.killed.iter().any(|kill| kill.entity == entity)
    }

    pub fn add_rare(&mut self, write: RareWrite) {
        self.has_instances = true;
        self.writes.push(Write::Rare);
        self.rare.push(write);
    }

    /// Whether a committed transaction has left anything to publish or to follow it.
    #[inline]
    pub fn has_output(&self) -> bool {
        self.attributes.len() | self.tags.len() | self.events.len() | self.follow_ups.len() != 0
    }

    /// Forgets all but the output.
    #[inline]
    pub fn close(&mut self) {
        self.writes.clear();
        self.words.clear();
        self.killed.clear();
        self.ended_by_death.clear();
        (self.logged, self.author) = ([0; 2], None);
        (self.has_instances, self.is_replanned, self.is_restore) = (false, false, false);
    }
}
