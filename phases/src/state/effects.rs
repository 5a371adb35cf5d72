//! Effect instances, and the timeline that wakes them.
//!
//! Fetching an instance at random costs more than the rest of a pulse. So a timeline entry holds all
//! that a regular pulse needs, and *coasts* from one period to the next without touching its
//! instance. The instance's `next` and `pulses` then lag, and [`Instance::settle`] catches them up by
//! arithmetic. Whoever changes or removes an instance marks it *disturbed*, which makes its entry
//! look at it again. A refresh only ever moves deadlines later, so the entry is never too late.
//! Entries that coast alike are kept together, in [cohorts](super::cohorts).
//!
//! An instance with a deadline has exactly one entry, and its node is freed only by the holder of
//! that entry. Until then a removed instance is *abandoned*: in no list, with no stacks.

use std::collections::BTreeMap;

use maniple_archetypes::{Aligned, Growth, Lists, add_with, prefetch};
use maniple_core::formula::rare;
use maniple_core::rules::{EffectRule, Held};
use maniple_core::time::NEVER;
use maniple_core::{EffectId, Entity, InstanceId, VersionIndex};

use super::bits::Bits;
use super::captures::Block;
use super::cohorts::Cohorts;
use super::crowds::Crowd;
use super::due::{Due, Member, Pulse, Schedule};
use super::timeline::Timeline;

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
    pub effect: VersionIndex<EffectId>,
    pub stacks: u16,
}

impl Instance {
    pub const EXPIRING: u32 = u32::MAX;
    pub const MOST_BACKLOG: u32 = u32::MAX - 1;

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
    fn earn(&mut self, period: Option<u64>, now: u64) -> u64 {
        let (Some(period), Some(overdue)) = (period, now.min(self.end).checked_sub(self.next))
        else {
            return 0;
        };
        let earned = if overdue < period { 1 } else { overdue / period + 1 };
        self.next += earned * period;
        earned
    }

    /// Earns the pulses up to `now`, and takes up to `most` of all that it is owed.
    #[inline(always)]
    pub fn take_pulses(&mut self, period: Option<u64>, now: u64, most: u64) {
        let owed = self.earn(period, now).saturating_add(self.backlog.into());
        let count = owed.min(most);
        self.pulses += count;
        self.backlog = (owed - count).min(Self::MOST_BACKLOG.into()) as u32;
    }

    /// Counts the pulses that the instance's entry captured up to `now` while it coasted.
    #[inline]
    pub fn settle(&mut self, rule: &EffectRule, now: u64) {
        self.pulses += self.earn(rule.persistence.period, now);
    }
}

/// A list of this length gets a [`Crowd`], and keeps it until it is half as long.
const CROWDED: u8 = 64;

#[derive(Debug, Default)]
pub(crate) struct Effects {
    pub clock: u64,
    /// Each entity's instances, in handle order.
    pub instances: Lists<Instance>,
    /// By entity index, the length of that list, or `CROWDED`.
    lengths: Aligned<u8>,
    /// By entity index.
    crowds: BTreeMap<u32, Crowd>,
    pub timeline: Timeline<Due>,
    pub cohorts: Cohorts,
    /// New entries that coast. The scheduler looks for cohorts among them.
    pub arrivals: Vec<Due>,
    /// By node.
    pub disturbed: Bits,
    /// By node: the expiring instances whose place a new one has taken. It is empty between phases.
    pub superseded: Bits,
    pub count: usize,
    abandoned: usize,
}

maniple_archetypes::clone_in_place!(Effects {
    clock,
    instances,
    lengths,
    crowds,
    timeline,
    cohorts,
    arrivals,
    disturbed,
    superseded,
    count,
    abandoned,
});

impl Effects {
    /// How many instances the entity in slot `index` has, or `CROWDED`.
    #[inline(always)]
    fn length(&self, index: u32) -> u8 {
        self.lengths.get(index as usize).copied().unwrap_or(0)
    }

    /// Whether the entity in slot `index` has fewer instances than `limit`.
    #[inline(always)]
    pub fn has_room(&self, index: u32, limit: u32) -> bool {
        match self.length(index) {
            CROWDED => rare(self.crowds[&index].len()) < limit as usize,
            length => u32::from(length) < limit,
        }
    }

    /// Makes `instance` the last of its entity's, and returns its node.
    #[inline(always)]
    pub fn add(&mut self, index: u32, instance: Instance) -> u32 {
        let node = self.instances.allocate(instance);
        self.lengths.lengthen(index as usize + 1, 0);
        self.link(index, self.instances.last(index), node);
        self.count += 1;
        node
    }

    #[inline(always)]
    pub fn link(&mut self, index: u32, previous: Option<u32>, node: u32) {
        self.instances.link(index, previous, node);
        self.lengths[index as usize] += 1;
        if self.lengths[index as usize] >= CROWDED {
            self.join_crowd(index, node);
        }
    }

    #[cold]
    fn join_crowd(&mut self, index: u32, node: u32) {
        let crowd = self.crowds.entry(index).or_default();
        let is_new = crowd.len() == 0;
        let mut insert =
            |(node, &Instance { id, effect, source, .. })| crowd.insert(node, id, effect, source);
        match is_new {
            true => self.instances.iter(index).for_each(insert),
            false => insert((node, &self.instances[node])),
        }
        self.lengths[index as usize] = CROWDED;
    }

    /// Returns the node that came before it.
    #[inline(always)]
    pub fn unlink(&mut self, index: u32, node: u32) -> Option<u32> {
        if self.lengths[index as usize] == CROWDED {
            return self.leave_crowd(index, node);
        }
        self.lengths[index as usize] -= 1;
        self.instances.unlink(index, None, node)
    }

    #[cold]
    fn leave_crowd(&mut self, index: u32, node: u32) -> Option<u32> {
        let crowd = self.crowds.get_mut(&index).expect("a crowded list has its index");
        let previous = crowd.remove(self.instances[node].id);
        if crowd.len() < usize::from(CROWDED / 2) {
            self.lengths[index as usize] = crowd.len() as u8;
            self.crowds.remove(&index);
        }
        self.instances.unlink(index, previous, node)
    }

    #[inline(always)]
    fn crowd(&self, index: u32) -> Option<&Crowd> {
        if self.crowds.is_empty() { None } else { rare(self.crowds.get(&index)) }
    }

    /// The node of one that has expired can be reused before the phase ends.
    #[inline]
    pub fn is_superseded(&self, node: u32) -> bool {
        self.superseded.contains(node) && self.instances[node].is_expiring()
    }

    /// The node of the instance `id`, if the entity in slot `index` has it.
    pub fn find(&self, index: u32, id: InstanceId) -> Option<u32> {
        match self.crowd(index) {
            Some(crowd) => crowd.node_of(id),
            None => self
                .instances
                .iter(index)
                .find(|(_, instance)| { instance.id } == id)
                .map(|(node, _)| node),
        }
    }

    /// Visits an entity's instances of one effect: all, or those from one source.
    #[inline(always)]
    pub fn each_of(
        &self,
        index: u32,
        effect: impl Held<Id = EffectId>,
        source: Option<Option<Entity>>,
        mut visit: impl FnMut(u32, &Instance),
    ) {
        let effect = effect.held();
        if let Some(crowd) = self.crowd(index) {
            return crowd.nodes(effect, source).for_each(|node| visit(node, &self.instances[node]));
        }
        for (node, instance) in self.instances.iter(index) {
            if instance.effect == effect
                && source.is_none_or(|source| source == { instance.source })
            {
                visit(node, instance);
            }
        }
    }

    /// Visits an entity's instances in handle order. It may leave out those whose effect is not `wanted`.
    #[inline(always)]
    pub fn each(
        &self,
        index: u32,
        wanted: impl Fn(VersionIndex<EffectId>) -> bool,
        mut visit: impl FnMut(u32, &Instance),
    ) {
        if let Some(nodes) = self.crowd(index).and_then(|crowd| self.pick(crowd, &wanted)) {
            // In a call that is not inlined, what `visit` adds up would have to live in memory.
            for &node in &rare(nodes) {
                visit(node, &self.instances[node]);
            }
            return;
        }
        for (node, instance) in self.instances.iter(index) {
            visit(node, instance);
        }
    }

    /// The nodes of the `wanted` effects in handle order, unless a walk over all is as quick.
    #[cold]
    fn pick(
        &self,
        crowd: &Crowd,
        wanted: &dyn Fn(VersionIndex<EffectId>) -> bool,
    ) -> Option<Vec<u32>> {
        let effects = crowd.effects().filter(|&effect| wanted(effect));
        let most = crowd.len() / 32;
        let mut nodes =
            Vec::from_iter(effects.flat_map(|effect| crowd.nodes(effect, None)).take(most + 1));
        nodes.sort_unstable_by_key(|&node| self.instances[node].id);
        (nodes.len() <= most).then_some(nodes)
    }

    /// Empties an entity's list, and returns its first node. The caller must abandon them all.
    #[inline(always)]
    pub fn detach(&mut self, index: u32) -> Option<u32> {
        let first = self.instances.detach(index)?;
        if std::mem::take(&mut self.lengths[index as usize]) == CROWDED {
            rare(self.crowds.remove(&index));
        }
        Some(first)
    }

    #[inline(always)]
    pub fn prefetch_head(&self, index: u32) {
        self.instances.prefetch_head(index);
        prefetch(&self.lengths, index as usize);
    }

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
        let (coast, pulse) = (coast.min((Schedule::EXPIRES - 1).into()) as u8, instance.pulse());
        let entry = || Due {
            member: Member { id, index, node },
            schedule: Schedule { deadline, pulses: pulses as u32, effect, pulse, coast },
        };
        match coast {
            0 => self.timeline.push_with(deadline, entry),
            _ => add_with(&mut self.arrivals, entry),
        }
    }

    /// Ends an instance that has no entry, or whose entry the caller holds.
    #[inline(always)]
    pub fn discard(&mut self, index: u32, node: u32) {
        self.unlink(index, node);
        self.instances.free(node);
        self.disturbed.remove(node);
        self.count -= 1;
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
    pub fn sweep(&mut self, spare: &mut Vec<Due>) {
        let Self { timeline, cohorts, arrivals, instances, disturbed, abandoned, .. } = self;
        spare.append(arrivals);
        cohorts.thin_all(spare, |node| disturbed.contains(node));
        timeline.retain(spare, |&Due { member: Member { node, .. }, .. }| {
            let keep = !instances[node].is_abandoned();
            if !keep {
                instances.free(node);
                disturbed.remove(node);
                *abandoned -= 1;
            }
            keep
        });
    }

    /// Makes room for more of the like.
    pub fn expect(&mut self, growth: &mut Growth) {
        self.instances.expect(growth);
        growth.of_aligned(&mut self.lengths);
        self.timeline.expect(growth);
        let arrivals = self.arrivals.len();
        growth.of_vec(&mut self.arrivals, arrivals);
    }

    pub fn shrink(&mut self) {
        self.instances.shrink();
        self.lengths.shrink_to_fit();
        self.timeline.shrink();
        self.cohorts.shrink();
        self.arrivals.shrink_to_fit();
    }
}
