//! The one transaction type. Its steps write straight to the state, so later steps see earlier ones,
//! and leave an undo log. Events wait in the journal until the commit.

use std::collections::VecDeque;

use maniple_archetypes::{Address, Row, TagCount, add_with};
use maniple_core::formula::rare;
use maniple_core::rules::Rules;
use maniple_core::{
    AttributeChanged, AttributeId, Entity, Event, EventData, EventKind, EventKinds, Fault,
    TagChanged, TagId,
};

use crate::follow_ups::FollowUp;
use crate::host::Host;
use crate::publish::{Publisher, Stamp};
use crate::state::Counters;
use crate::state::effects::Instance;
use crate::state::timers::{Timer, TimerKey};
use crate::touched::Touched;
use crate::{Selected, View};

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
    Rolled {
        index: u32,
        old: u64,
    },
    Launched,
    Doomed {
        index: u32,
        already: bool,
    },
}

#[derive(Default)]
pub(crate) struct Journal {
    pub writes: Vec<Write>,
    /// The numbers that were replaced. No other write depends on them, so they are undone apart.
    pub words: Vec<(Address, f32)>,
    /// How many events went straight to the log.
    pub logged: u32,
    pub restacked: Vec<Instance>,
    /// Whether an instance may have been written, which leaves work for the commit.
    pub defers: bool,
    /// In the order in which each first changed, and only if a listener, the log or a bound cares.
    pub attributes: Vec<AttributeChanged>,
    pub tags: Vec<TagChanged>,
    /// Only the kinds that are wanted.
    pub events: Vec<Event>,
    pub killed: Vec<Entity>,
    /// Working space for an effect's magnitudes.
    pub magnitudes: Vec<f32>,
    pub launch_magnitudes: Vec<f32>,
    /// Working space for an area.
    pub selected: Vec<Selected>,
    pub follow_ups: Vec<FollowUp>,
    /// Whether this is a follow-up in a line that has dropped one.
    pub is_cut: bool,
    /// The changes whose dependents are still to be recomputed.
    pub followed: VecDeque<(Entity, AttributeId)>,
    /// The source of the last effect body that ran.
    pub author: Option<Entity>,
}

pub(crate) struct Transaction<'a> {
    pub rules: &'a Rules,
    pub state: &'a mut View,
    pub host: &'a mut Host,
    pub publisher: &'a mut Publisher,
    /// The kinds of event that are logged, listened to or triggered on.
    pub wanted: EventKinds,
    pub touched: &'a mut Touched,
    pub journal: &'a mut Journal,
}

impl View {
    #[inline(always)]
    pub(crate) fn target_row(&self, target: Entity) -> Result<Row<'_>, Fault> {
        self.storage.row(target).ok_or_else(|| rare(Fault::StaleTarget))
    }

    #[inline(always)]
    pub(crate) fn source_row(&self, source: Entity) -> Result<Row<'_>, Fault> {
        self.storage.row(source).ok_or_else(|| rare(Fault::StaleSource))
    }
}

/// `fault`, unless `condition` holds.
#[inline(always)]
pub(crate) fn require(condition: bool, fault: Fault) -> Result<(), Fault> {
    if condition { Ok(()) } else { Err(rare(fault)) }
}

impl Transaction<'_> {
    /// Whether an event of `kind` goes straight to the log. With no listener to call and nothing to
    /// publish before it, the journal would only be a detour.
    #[inline(always)]
    pub fn logs_at_once(&self, kind: EventKind) -> bool {
        let Publisher { logged, listened, log, .. } = &*self.publisher;
        logged.contains(kind)
            && !(*listened | self.rules.triggered).contains(kind)
            && !self.wanted.intersects(EventKind::AttributeChanged | EventKind::TagChanged)
            && self.journal.events.is_empty()
            && log.has_room()
    }

    /// Adds an event of `kind`, which is only built if it is wanted.
    #[inline(always)]
    pub fn emit(&mut self, kind: EventKind, build: impl FnOnce(&View) -> EventData) {
        if !self.wanted.contains(kind) {
            return;
        }
        let is_logged_at_once = self.logs_at_once(kind);
        let (state, publisher) = (&*self.state, &mut *self.publisher);
        let stamp @ Stamp { tick, phase, request } = publisher.stamp(state);
        if is_logged_at_once {
            publisher.log.push(
                stamp,
                kind,
                #[inline(always)]
                || build(state),
            );
            self.journal.logged += 1;
        } else {
            add_with(
                &mut self.journal.events,
                #[inline(always)]
                || Event::internal_new(tick, phase, request, build(state)),
            );
        }
    }

    /// Ends the transaction, and does what was put off because it could not be undone.
    #[inline(always)]
    pub fn commit(&mut self) {
        if !(self.journal.attributes.is_empty() && self.journal.tags.is_empty()) {
            self.draw_consequences();
        }
        if self.rules.triggered != EventKinds::NONE {
            self.match_triggers();
        }
        self.journal.author = None;
        self.journal.killed.clear();
        if self.journal.defers {
            self.finish_deferred();
        }
        self.journal.writes.clear();
        self.journal.words.clear();
        self.journal.logged = 0;
    }

    #[inline(always)]
    fn finish_deferred(&mut self) {
        self.journal.defers = false;
        let View { effects, captures, .. } = &mut *self.state;
        for write in &self.journal.writes {
            if let Write::InstanceCreated { index, node } = *write {
                effects.schedule_new(index, node, self.rules);
            } else if let Write::InstanceRemoved { node, .. } = *write {
                captures.release(effects.instances[node].captured);
                effects.abandon(node);
            }
        }
        while let Some(old) = self.journal.restacked.pop() {
            captures.release(old.captured);
        }
    }

    /// Puts the state back as it was when it had these `counters`.
    #[cold]
    pub fn roll_back(&mut self, counters: Counters) {
        while let Some(write) = self.journal.writes.pop() {
            self.undo(write);
        }
        while let Some((address, old)) = self.journal.words.pop() {
            self.state.storage.write(address, old);
        }
        (0..std::mem::take(&mut self.journal.logged)).for_each(|_| self.publisher.log.take_back());
        self.state.counters = counters;
        self.journal.attributes.clear();
        self.journal.tags.clear();
        self.journal.events.clear();
        self.journal.follow_ups.clear();
        self.journal.followed.clear();
        self.journal.author = None;
        self.journal.killed.clear();
    }

    fn undo(&mut self, write: Write) {
        let state = &mut *self.state;
        match write {
            Write::Tag { entity, tag, old } => state.store_tag(self.rules, entity, tag, old),
            Write::Timer { entity, key, old } => {
                _ = state.store_timer(self.rules, entity, key, old)
            }
            Write::TimerRestarted { node, old } => state.timers.0[node].deadline = old,
            Write::InstanceCreated { index, node } => {
                state.captures.release(state.effects.instances[node].captured);
                state.effects.discard(index, node);
            }
            Write::InstanceRestacked { node } => {
                if let Some(old) = self.journal.restacked.pop() {
                    let new = std::mem::replace(&mut state.effects.instances[node], old);
                    state.captures.release(new.captured);
                }
            }
            Write::InstanceRemoved { index, node, previous } => {
                state.effects.link(index, previous, node)
            }
            Write::Rolled { index, old } => _ = state.count_rolls(index, old),
            Write::Launched => {
                state.flights.bodies.pop();
                if let Some(origin) = state.flights.origins.pop() {
                    state.captures.release(origin.captured);
                    state.flights.cargo.pop_if(|cargo| cargo.id == origin.id);
                }
            }
            Write::Doomed { index, already } => {
                state.queues.death.pop_back();
                if !already {
                    state.doomed.remove(index);
                }
            }
        }
    }
}
