//! Sorts a piece of jobs into batches.
//!
//! A batch has one definition, so that its lanes run the same code. And a roller's n-th job goes in
//! the n-th wave, after its last has been planned, so that its rolls follow on.
//!
//! Both tables are lossy. A lost group only splits a batch, and a lost roller only has a plan made
//! again. Neither needs clearing, because each entry is checked against what it leads to.

use arrayvec::ArrayVec;
use maniple_archetypes::Group;

use crate::read::lanes::{Batch, Lane, Mask, WIDE};
use crate::state::view::View;

const GROUP_TABLE: usize = 256;
const ROLLER_TABLE: usize = 4096;
const NOBODY: u16 = u16::MAX;

/// What decides a job's batch.
pub(crate) struct BatchKey {
    pub definition: u32,
    /// The index of its likely roller, if it may roll.
    pub roller: Option<u32>,
}

#[derive(Clone, Copy)]
struct Job {
    roller: Option<u32>,
    group: u16,
    wave: u16,
    /// The roller's job before it.
    previous: u16,
    /// The roller's count, once it is planned.
    rolls: u64,
}

#[derive(Clone, Copy)]
struct JobGroup {
    wave: u16,
    definition: u32,
    number: u16,
}

/// Working space.
#[derive(Default)]
pub(crate) struct Batcher {
    jobs: Vec<Job>,
    groups: Vec<JobGroup>,
    /// By group, the count of its jobs and then their end in `order`.
    ends: Vec<u16>,
    order: Vec<u16>,
    by_key: Vec<u16>,
    by_roller: Vec<u16>,
}

impl Batcher {
    /// Calls `plan` with the definition, the lanes and the jobs of each batch. A job with no key is in
    /// none. `prefetch` starts to load what `lane` needs for a job.
    #[inline]
    pub fn plan_batches<'a>(
        &mut self,
        state: &'a View,
        keys: impl Iterator<Item = Option<BatchKey>>,
        prefetch: impl Fn(usize),
        lane: impl Fn(usize) -> Lane<'a>,
        mut plan: impl FnMut(u32, &mut Batch<'a, '_, WIDE>, &[u16]),
    ) {
        self.jobs.clear();
        self.groups.clear();
        self.ends.clear();
        self.by_key.resize(GROUP_TABLE, NOBODY);
        keys.for_each(|key| self.add(key));
        self.sort();
        let Self { jobs, groups, ends, order, .. } = self;
        let load = |job: u16, jobs: &[Job]| {
            prefetch(job.into());
            if let Some(roller) = jobs[usize::from(job)].roller {
                maniple_archetypes::prefetch(&state.rolls, roller as usize);
            }
        };
        order.iter().take(WIDE / 2).for_each(|&job| load(job, jobs));
        let (mut lanes, mut done) = (ArrayVec::<Lane, WIDE>::new(), 0);
        for group in &*groups {
            for members in order[done..ends[usize::from(group.number)].into()].chunks(WIDE) {
                lanes.clear();
                for &job in members {
                    if let Some(&later) = order.get(done + WIDE / 2) {
                        load(later, jobs);
                    }
                    done += 1;
                    lanes.push(lane(job.into()));
                    let (job, lane) =
                        (usize::from(job), lanes.last_mut().expect("it was just added"));
                    if jobs[job].roller.is_some() {
                        lane.start_rolling(
                            state,
                            jobs.get(usize::from(jobs[job].previous)).map(|last| last.rolls),
                        );
                        jobs[job].rolls = lane.dice.count;
                    }
                }
                plan(
                    group.definition,
                    &mut Batch { state, lanes: &mut lanes, carry: &[] },
                    members,
                );
                // A job that is refused gives its rolls back.
                for (&job, lane) in
                    members.iter().zip(&lanes).filter(|(_, lane)| lane.fault.is_none())
                {
                    jobs[usize::from(job)].rolls = lane.dice.count;
                }
            }
        }
    }

    #[inline]
    fn add(&mut self, key: Option<BatchKey>) {
        let mut job = Job { roller: None, group: NOBODY, wave: 0, previous: NOBODY, rolls: 0 };
        if let Some(BatchKey { definition, roller }) = key {
            job.roller = roller;
            if let Some(index) = roller {
                if self.by_roller.is_empty() {
                    self.by_roller.resize(ROLLER_TABLE, NOBODY);
                }
                let last = std::mem::replace(
                    &mut self.by_roller[index as usize % ROLLER_TABLE],
                    self.jobs.len() as u16,
                );
                if let Some(previous) =
                    self.jobs.get(usize::from(last)).filter(|last| last.roller == roller)
                {
                    (job.previous, job.wave) = (last, previous.wave + 1);
                }
            }
            let number =
                &mut self.by_key[(definition as usize + 37 * usize::from(job.wave)) % GROUP_TABLE];
            let is_own =
                |group: &JobGroup| (group.definition, group.wave) == (definition, job.wave);
            if !self.groups.get(usize::from(*number)).is_some_and(is_own) {
                *number = self.groups.len() as u16;
                self.groups.push(JobGroup { wave: job.wave, definition, number: *number });
                self.ends.push(0);
            }
            job.group = *number;
            self.ends[usize::from(job.group)] += 1;
        }
        self.jobs.push(job);
    }

    /// Puts the groups in order of wave, and lists their jobs.
    fn sort(&mut self) {
        assert!(self.jobs.len() < NOBODY.into(), "a piece is small");
        self.groups.sort_unstable_by_key(|group| (group.wave, group.number));
        let mut total = 0;
        for group in &self.groups {
            total += std::mem::replace(&mut self.ends[usize::from(group.number)], total);
        }
        self.order.resize(total.into(), 0);
        for (number, job) in self.jobs.iter().enumerate() {
            if let Some(end) = self.ends.get_mut(usize::from(job.group)) {
                self.order[usize::from(*end)] = number as u16;
                *end += 1;
            }
        }
    }
}

/// The mask of all lanes of a batch.
#[inline]
pub(crate) fn all_lanes(batch: &Batch<WIDE>) -> Mask {
    Mask::MAX >> (WIDE - batch.lanes.len())
}

/// Starts to load the values that a hit between a lane's parties reads.
#[inline]
pub(crate) fn prefetch_rows(state: &View, lane: &Lane) {
    lane.source.row.into_iter().for_each(|row| state.storage.prefetch_row(row, Group::Source));
    lane.target.row.into_iter().for_each(|row| state.storage.prefetch_row(row, Group::Target));
}
