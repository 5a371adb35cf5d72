//! The casts and channels that are under way.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use maniple_archetypes::{Aligned, Slab, prefetch};
use maniple_core::rules::{AbilityRule, ChannelRule};
use maniple_core::{
    AbilityId, AbilityRun, Context, Entity, Lifecycle, LifecycleId, LifecycleStage,
};

use super::timed::Timed;
use super::timeline::Timeline;

const IDLE: u32 = u32::MAX;

/// How many channel pulses have run, or `None` until the commit. It is small, so that a run fits in 64 bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PulseCount(Option<NonZeroU64>);

impl PulseCount {
    #[inline(always)]
    pub fn new(pulses: Option<u64>) -> Self {
        Self(pulses.map(|pulses| NonZeroU64::MIN.saturating_add(pulses)))
    }

    #[inline(always)]
    pub fn get(self) -> Option<u64> {
        self.0.map(|next| next.get() - 1)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub id: LifecycleId,
    pub ability: AbilityId,
    pub target: Option<Entity>,
    /// When the cast is due, which is also when the channel starts.
    pub start: u64,
    pub pulses: PulseCount,
    /// What the channel's duration and period came to, if they are sampled.
    pub sampled: [f32; 2],
    /// The same for the cast.
    pub sampled_cast: f32,
    pub crit_roll: f32,
    pub context: Option<Arc<Context>>,
}

impl Run {
    #[inline(always)]
    pub fn identity(&self, source: Entity) -> AbilityRun {
        AbilityRun::internal_new(source, self.ability, self.id)
    }

    /// Where it stands, when that is over, and the whole length of that.
    #[inline]
    pub fn stage(&self, rule: &AbilityRule, now: u64) -> (LifecycleStage, u64, u64) {
        match (self.pulses.get(), &rule.channel) {
            (None, _) => {
                (LifecycleStage::Casting, self.start, rule.cast_time.nanoseconds(self.sampled_cast))
            }
            (Some(_), Some(channel)) => (
                LifecycleStage::Channelling,
                self.end(channel),
                channel.duration.nanoseconds(self.sampled[0]),
            ),
            (Some(_), None) => (LifecycleStage::Completed, now, 0),
        }
    }

    pub fn describe(&self, entity: Entity, rule: &AbilityRule, now: u64) -> Lifecycle {
        self.describe_at(entity, self.stage(rule, now), now)
    }

    /// Describes it as being at this [`stage`](Self::stage).
    #[inline]
    pub fn describe_at(
        &self,
        entity: Entity,
        (stage, deadline, length): (LifecycleStage, u64, u64),
        now: u64,
    ) -> Lifecycle {
        let (time_left, pulses) =
            (Duration::from_nanos(deadline.saturating_sub(now)), self.pulses.get().unwrap_or(0));
        let Self { id, ability, target, crit_roll, .. } = *self;
        Lifecycle::internal_new(
            id,
            entity,
            ability,
            target,
            stage,
            time_left,
            Duration::from_nanos(length).max(time_left),
            pulses,
            crit_roll.min(1.0),
            self.context.clone(),
        )
    }

    pub fn end(&self, channel: &ChannelRule) -> u64 {
        self.start.saturating_add(channel.duration.nanoseconds(self.sampled[0]))
    }

    /// When the next pulse is earned, if the channel lasts that long.
    pub fn next_pulse(&self, channel: &ChannelRule) -> Option<u64> {
        let offset =
            (self.pulses.get()? + 1).checked_mul(channel.period.nanoseconds(self.sampled[1]))?;
        (offset <= channel.duration.nanoseconds(self.sampled[0]))
            .then(|| self.start.saturating_add(offset))
    }

    /// When the run next has work.
    pub fn deadline(&self, rule: &AbilityRule) -> u64 {
        match (&rule.channel, self.pulses.get()) {
            (Some(channel), Some(_)) => self.next_pulse(channel).unwrap_or(self.end(channel)),
            _ => self.start,
        }
    }
}

/// A run's entry in the timeline. It stays there if the run ends early.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wake {
    pub deadline: u64,
    pub id: LifecycleId,
    pub entity: Entity,
}

impl Timed for Wake {
    #[inline(always)]
    fn deadline(&self) -> u64 {
        self.deadline
    }

    #[inline(always)]
    fn index(&self) -> u32 {
        self.entity.index()
    }

    #[inline(always)]
    fn id(&self) -> u64 {
        self.id.get()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Lifecycles {
    pub clock: u64,
    by_entity: Aligned<u32>,
    runs: Slab<Run>,
    pub timeline: Timeline<Wake>,
}

maniple_archetypes::clone_in_place!(Lifecycles { clock, by_entity, runs, timeline });

impl Lifecycles {
    #[inline(always)]
    fn number(&self, index: u32) -> u32 {
        self.by_entity.get(index as usize).copied().unwrap_or(IDLE)
    }

    #[inline]
    pub fn active(&self, index: u32) -> Option<&Run> {
        self.runs.get(self.number(index))
    }

    #[inline]
    pub fn active_mut(&mut self, index: u32) -> Option<&mut Run> {
        self.runs.get_mut(self.number(index))
    }

    /// Every run, after its entity's index.
    pub fn all(&self) -> impl Iterator<Item = (u32, &Run)> {
        let numbers = self.by_entity.iter().zip(0..);
        numbers.filter_map(|(&number, index)| Some((index, self.runs.get(number)?)))
    }

    /// Gives an idle entity a run.
    #[inline(always)]
    pub fn begin(&mut self, entity: Entity, run: Run, rule: &AbilityRule) {
        let index = entity.index() as usize;
        self.by_entity.lengthen(index + 1, IDLE);
        let (deadline, id) = (run.deadline(rule), run.id);
        self.timeline.push_with(deadline, || Wake { deadline, id, entity });
        self.by_entity[index] = self.runs.insert(run);
    }

    /// Gives an idle entity of a replica a run, which nothing wakes.
    pub fn show(&mut self, index: u32, run: Run) {
        self.by_entity.lengthen(index as usize + 1, IDLE);
        self.by_entity[index as usize] = self.runs.insert(run);
    }

    #[inline]
    pub fn end(&mut self, index: u32) -> Option<Run> {
        let number = std::mem::replace(self.by_entity.get_mut(index as usize)?, IDLE);
        self.runs.remove(number)
    }

    #[inline]
    pub fn needs_sweep(&self) -> bool {
        self.timeline.count() > 2 * self.runs.count() + 64
    }

    /// Drops the entries of runs that ended early.
    pub fn sweep(&mut self, spare: &mut Vec<Wake>) {
        let mut timeline = std::mem::take(&mut self.timeline);
        timeline.retain(spare, |wake| {
            self.active(wake.entity.index()).is_some_and(|run| run.id == wake.id)
        });
        self.timeline = timeline;
    }

    #[inline(always)]
    pub fn prefetch_number(&self, index: u32) {
        prefetch(&self.by_entity, index as usize);
    }

    #[inline(always)]
    pub fn prefetch_run(&self, index: u32) {
        self.runs.prefetch(self.number(index));
    }

    /// The same, for an entity that is most likely idle.
    #[inline(always)]
    pub fn prefetch_active(&self, index: u32) {
        if self.number(index) != IDLE {
            self.prefetch_run(index);
        }
    }

    pub fn shrink(&mut self) {
        self.by_entity.shrink_to_fit();
        self.runs.shrink();
        self.timeline.shrink();
    }
}
