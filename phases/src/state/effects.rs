//! Effect instances, and the timeline that wakes them.
//!
//! Fetching an instance at random costs more than the rest of a pulse. So a timeline entry holds all
//! that a regular pulse needs, and *coasts* from one period to the next without touching its
//! instance. The instance's `next` and `pulses` then lag, and [`Instance::settle`] catches them up by
//! arithmetic. Whoever changes or removes an instance marks it *disturbed*, which makes its entry
//! look at it again. A refresh only ever moves deadlines later, so the entry is never too late.
//!
//! An instance with a deadline has exactly one entry, and its node is freed only by the holder of
//! that entry. Until then a removed instance is *abandoned*: in no list, with no stacks.

use maniple_archetypes::{Lists, add_with};
use maniple_core::rules::{EffectRule, Rules};
use maniple_core::time::NEVER;
use maniple_core::{EffectId, Entity, InstanceId};

use super::Bits;
use super::captures::Block;
use super::due_list::DueList;
use super::timeline::{Timed, Timeline};

#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub(crate) struct Instance {
    pub id: InstanceId,
    pub end: u64,
    /// When the next pulse is earned, or `NEVER` without a period.
    pub next: u64,
    /// How many pulses were captured.
    pub pulses: u64,
    pub source: Option<Entity>,
    /// Pulses that were earned and wait for the catch-up budget, or `EXPIRING`. It stops at
    /// `MOST_BACKLOG`, which takes months to drain.
    pub backlog: u32,
    pub captured: Block,
    pub effect: u16,
    pub stacks: u16,
}

impl Instance {
    pub const EXPIRING: u32 = u32::MAX;
    pub const MOST_BACKLOG: u32 = u32::MAX - 1;

    #[inline(always)]
    pub fn effect(&self) -> EffectId {
        EffectId::from_bits(self.effect.into())
    }

    #[inline(always)]
    pub fn is_expiring(&self) -> bool {
        self.backlog == Self::EXPIRING
    }

    #[inline(always)]
    pub fn is_abandoned(&self) -> bool {
        self.stacks == 0
    }

    #[inline(always)]
    pub fn pulse(&self) -> Pulse {
        let is_plain = self.stacks == 1 && { self.captured } == Block::EMPTY;
        if is_plain { Pulse::Plain } else { Pulse::Varied }
    }

    /// Moves `next` past `now`, and returns how many pulses that earns.
    #[inline]
    pub fn earn(&mut self, period: Option<u64>, now: u64) -> u64 {
        let (Some(period), Some(overdue)) = (period, now.min(self.end).checked_sub(self.next))
        else {
            return 0;
        };
        let earned = if overdue < period { 1 } else { overdue / period + 1 };
        self.next += earned * period;
        earned
    }

    /// Counts the pulses that the instance's entry captured up to `now` while it coasted.
    #[inline]
    pub fn settle(&mut self, rule: &EffectRule, now: u64) {
        self.pulses += self.earn(rule.persistence.period, now);
    }
}

/// What an entry's pulse needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pulse {
    /// Its instance has one stack and captured nothing, so the definition says all.
    Plain,
    Varied,
    /// It is due only to expire or to be reclaimed.
    None,
}

/// An instance's entry in the timeline.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Due {
    pub deadline: u64,
    pub id: InstanceId,
    pub index: u32,
    pub node: u32,
    /// How many pulses were captured before this deadline, if `coast` is above 0.
    pub pulses: u32,
    pub effect: u16,
    /// How many more deadlines are a pulse that another follows.
    pub coast: u8,
    /// It holds unless the instance is disturbed.
    pub pulse: Pulse,
}

impl Timed for Due {
    #[inline(always)]
    fn deadline(&self) -> u64 {
        self.deadline
    }

    #[inline(always)]
    fn index(&self) -> u32 {
        self.index
    }

    #[inline(always)]
    fn id(&self) -> u64 {
        self.id.get()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Effects {
    pub clock: u64,
    /// Each entity's instances, in handle order.
    pub instances: Lists<Instance>,
    pub timeline: Timeline<Due>,
    /// Takes new entries while the scheduler has the timeline.
    pub arrivals: Option<Vec<Due>>,
    /// By node.
    pub disturbed: Bits,
    pub count: usize,
    abandoned: usize,
}

maniple_archetypes::clone_in_place!(Effects {
    clock,
    instances,
    timeline,
    arrivals,
    disturbed,
    count,
    abandoned,
});

impl Effects {
    /// Gives a settled instance its entry, if it has a deadline.
    #[inline(always)]
    pub fn schedule(&mut self, index: u32, node: u32, rule: &EffectRule) {
        let instance @ Instance { id, end, next, pulses, backlog, effect, .. } =
            self.instances[node];
        let deadline = if backlog > 0 { self.clock } else { next.min(end) };
        self.disturbed.remove(node);
        if deadline == NEVER {
            return;
        }
        let coast = match rule.persistence.period {
            Some(period) if backlog == 0 && pulses < 1 << 31 => end.saturating_sub(next) / period,
            _ => 0,
        };
        let (coast, pulse) = (coast.min(u8::MAX.into()) as u8, instance.pulse());
        let entry =
            || Due { deadline, id, index, node, pulses: pulses as u32, effect, coast, pulse };
        match &mut self.arrivals {
            Some(arrivals) => add_with(arrivals, entry),
            None => self.timeline.push_with(deadline, entry),
        }
    }

    #[inline(never)]
    pub fn schedule_new(&mut self, index: u32, node: u32, rules: &Rules) {
        self.schedule(index, node, rules.of(self.instances[node].effect()));
    }

    /// Ends an instance that has left its list.
    #[inline]
    pub fn abandon(&mut self, node: u32) {
        let instance = &mut self.instances[node];
        self.count -= 1;
        if instance.next.min(instance.end) == NEVER {
            return self.instances.free(node);
        }
        instance.stacks = 0;
        self.disturbed.insert(node);
        self.abandoned += 1;
    }

    /// Frees an abandoned instance's node, for the holder of its entry.
    #[inline]
    pub fn reclaim(&mut self, node: u32) {
        self.instances.free(node);
        self.disturbed.remove(node);
        self.abandoned -= 1;
    }

    #[inline]
    pub fn needs_sweep(&self) -> bool {
        self.abandoned > self.count + 64
    }

    /// Reclaims all abandoned instances, so that removing long effects cannot pile them up.
    pub fn sweep(&mut self, spare: &mut DueList<Due>) {
        let Self { timeline, instances, disturbed, abandoned, .. } = self;
        timeline.retain(spare, |due| {
            let keep = !instances[due.node].is_abandoned();
            if !keep {
                instances.free(due.node);
                disturbed.remove(due.node);
                *abandoned -= 1;
            }
            keep
        });
    }

    pub fn shrink(&mut self) {
        self.instances.shrink();
        self.timeline.shrink();
    }
}
