//! What the commit of a piece will need, so that it can load that ahead of each job's turn.

use maniple_archetypes::{Address, Group, prefetch, prefetch_to_write};
use maniple_core::Around;
use maniple_core::rules::{AreaRule, EffectRule};

use super::batches::JobKey;
use crate::read::ahead::{Ahead, BURST};
use crate::state::view::View;

const FAR: usize = 10;
const MIDWAY: usize = 6;
const NEAR: usize = 2;

/// The words that the commit of one job writes, as far as its plan knows.
#[derive(Clone, Copy, Default)]
pub(crate) struct Written {
    /// Health and the shield, which may be in the next cache line.
    pub pools: [Address; 2],
    pub cost: Address,
    pub change: Address,
}

/// What the commit of any job in a piece reads, beside its plan.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    pub rolls: bool,
    /// The source's slot, timers and lifecycle, and a cost.
    pub caster: bool,
    /// The target's slot, and an attribute that is changed.
    pub target: bool,
    pub instances: bool,
    /// The target's list of tags.
    pub tags: bool,
    /// Both slots, and the source's own pools, which a trigger often heals or hits.
    pub triggers: bool,
    /// Both positions and slots, and the source's values, for a launch or an area.
    pub positions: bool,
    /// The target's position, for the event of a hit.
    pub hit_position: bool,
    /// The greatest constant radius of an area around a target, for the spatial index.
    pub reach: f32,
}

impl Needs {
    pub const NONE: Self = Self {
        rolls: false,
        caster: false,
        target: false,
        instances: false,
        tags: false,
        triggers: false,
        positions: false,
        hit_position: false,
        reach: 0.0,
    };

    #[inline]
    fn beyond_health(self) -> bool {
        let Self { rolls, caster, target, instances, triggers, positions, hit_position, .. } = self;
        rolls | caster | target | instances | triggers | positions | hit_position
    }

    pub fn add_effect(&mut self, rule: &EffectRule) {
        self.rolls |= rule.reads.rolls();
        self.target |= rule.touches_target;
        self.instances |= rule.is_persistent() || !rule.cancels.is_empty();
        self.tags |= rule.writes_tags();
        self.positions |= rule.projectile.is_some() || rule.area.is_some();
        if let Some(AreaRule { around: Around::Target, radius: Some(radius), .. }) = &rule.area {
            self.reach = self.reach.max(radius.constant);
        }
    }

    /// Starts to load what can be found without another load.
    #[inline(always)]
    fn load_far(self, state: &View, jobs: &[JobKey]) {
        let (targets, sources) = parties(jobs);
        if self.rolls && !state.rolls.is_empty() {
            sources.clone().for_each(|source| prefetch_to_write(&state.rolls, source as usize));
        }
        if self.caster | self.triggers | self.positions {
            sources.clone().for_each(|source| state.storage.prefetch_slot(source));
        }
        if self.target | self.triggers | self.positions {
            targets.clone().for_each(|target| state.storage.prefetch_slot(target));
        }
        for source in sources.clone().filter(|_| self.caster) {
            state.timers.0.prefetch_head(source);
            state.lifecycles.prefetch_number(source);
        }
        if self.instances {
            targets.clone().for_each(|target| state.prefetch_instances(target, Ahead::Far));
            // Instances leave many marks.
            targets.clone().chain(sources.clone()).for_each(|index| state.marks.prefetch(index));
        }
        if self.tags {
            targets.clone().for_each(|target| state.tags.prefetch_head(target));
        }
        if self.positions | self.hit_position {
            targets.for_each(|target| state.positions.prefetch(target));
        }
        if self.positions {
            sources.for_each(|source| state.positions.prefetch(source));
        }
    }

    /// Starts to load what [`load_far`](Self::load_far) leads to.
    #[inline(always)]
    fn load_midway(self, state: &View, jobs: &[JobKey]) {
        let (targets, sources) = parties(jobs);
        if self.caster {
            sources.clone().for_each(|source| state.timers.0.prefetch_depth(source, 0));
        }
        if self.instances {
            targets.clone().for_each(|target| state.prefetch_instances(target, Ahead::Midway));
        }
        if self.tags {
            targets.clone().for_each(|target| state.tags.prefetch_last(target));
        }
        if self.triggers {
            sources.clone().for_each(|source| state.storage.prefetch_group(source, Group::Target));
        }
        if self.positions {
            sources.for_each(|source| state.storage.prefetch_group(source, Group::Source));
        }
        if self.reach > 0.0 {
            targets.for_each(|target| state.positions.prefetch_cells(target, self.reach));
        }
    }

    /// Starts to load what [`load_midway`](Self::load_midway) leads to.
    #[inline(always)]
    fn load_near(self, state: &View, jobs: &[JobKey]) {
        let (targets, _) = parties(jobs);
        if self.instances {
            targets.clone().for_each(|target| state.prefetch_instances(target, Ahead::Near));
        }
        if self.reach > 0.0 {
            targets.for_each(|target| state.positions.prefetch_neighbours(target, self.reach));
        }
    }

    /// Takes one step of loading for a request that has no plan, and so must also read its parties.
    #[inline]
    pub fn load_unplanned(self, state: &View, parties @ [target, source]: [u32; 2], ahead: Ahead) {
        let job = &[JobKey { parties, ..JobKey::NONE }];
        match ahead {
            Ahead::Far => {
                self.load_far(state, job);
                parties.into_iter().for_each(|index| state.storage.prefetch_slot(index));
            }
            Ahead::Midway => {
                self.load_midway(state, job);
                state.storage.prefetch_group(target, Group::Target);
                state.storage.prefetch_group(source, Group::Source);
            }
            Ahead::Near => self.load_near(state, job),
        }
    }
}

/// The indexes of the targets and of the sources.
#[inline]
fn parties(
    jobs: &[JobKey],
) -> (impl Iterator<Item = u32> + Clone, impl Iterator<Item = u32> + Clone) {
    (jobs.iter().map(|job| job.parties[0]), jobs.iter().map(|job| job.parties[1]))
}

#[derive(Default)]
pub(crate) struct Hints {
    pub needs: Needs,
    /// By job.
    pub keys: Vec<JobKey>,
    pub written: Vec<Written>,
}

impl Hints {
    pub const NONE: Self = Self { needs: Needs::NONE, keys: Vec::new(), written: Vec::new() };

    /// Starts to load for the jobs that follow this one.
    #[inline(always)]
    pub fn load_after(&self, state: &View, job: usize) {
        if job.is_multiple_of(BURST) && job + NEAR < self.keys.len() {
            self.load_burst(state, job);
        }
    }

    #[inline(never)]
    fn load_burst(&self, state: &View, job: usize) {
        let Self { needs, keys, written } = self;
        prefetch(written, job + 3 * FAR);
        let far = burst_of(written, job + FAR);
        far.iter()
            .flat_map(|written| written.pools)
            .for_each(|pool| state.storage.prefetch_word(pool));
        if !needs.beyond_health() {
            return;
        }
        prefetch(keys, job + 3 * FAR);
        if needs.caster {
            far.iter().for_each(|written| state.storage.prefetch_word(written.cost));
        }
        if needs.target {
            far.iter().for_each(|written| state.storage.prefetch_word(written.change));
        }
        needs.load_far(state, burst_of(keys, job + FAR));
        needs.load_midway(state, burst_of(keys, job + MIDWAY));
        needs.load_near(state, burst_of(keys, job + NEAR));
    }

    /// Starts to load for the first jobs, which no job comes far enough before.
    pub fn load_first(&self, state: &View) {
        let count = self.keys.len().min(FAR);
        for &Written { pools: [health, _], cost, change } in &self.written[..count] {
            [health, cost, change].into_iter().for_each(|word| state.storage.prefetch_word(word));
        }
        self.needs.load_far(state, &self.keys[..count]);
    }
}

#[inline]
fn burst_of<T>(items: &[T], first: usize) -> &[T] {
    items.get(first..).and_then(<[T]>::first_chunk::<BURST>).map_or(&[], |burst| burst)
}
