//! Sorts a piece of jobs into batches.
//!
//! A batch has one definition, so that its lanes run the same code. And a roller's n-th job goes in
//! the n-th wave, after its last has been planned, so that its rolls follow on.
//!
//! Both tables are lossy. A lost group only splits a batch, and a lost roller only has a plan made
//! again. That of rollers needs no clearing, because each entry is checked against what it leads to.

use std::hint::select_unpredictable;

use maniple_archetypes::{Group, prefetch};
use maniple_core::formula::damage::NO_ROLL;

use crate::read::batch::Batch;
use crate::read::lanes::each_lane;

const GROUP_TABLE: usize = 256;
const USUAL_GROUPS: usize = 32;
const ROLLER_TABLE: usize = 4096;
const NOBODY: u16 = u16::MAX;
/// How many jobs ahead slots are loaded.
const SLOTS_AHEAD: usize = 32;

/// What decides a job's batch.
#[derive(Clone, Copy)]
pub(crate) struct JobKey {
    /// The number of its definition, and of any variety of that.
    pub definition: u32,
    /// The indexes of its target and its source. The source is its likely roller.
    pub parties: [u32; 2],
}

impl JobKey {
    /// For a job of `definition` that was given this critical roll. Those with none go in batches of
    /// their own, so that the others need no dice.
    #[inline(always)]
    pub fn new(definition: u32, crit_roll: f32, parties: [u32; 2]) -> Self {
        Self { definition: definition * 2 + u32::from(crit_roll == NO_ROLL), parties }
    }

    /// The definition behind a key's, and a roll that stands for those of its jobs.
    #[inline]
    pub fn split(variety: u32) -> (u32, f32) {
        (variety / 2, if variety % 2 == 1 { NO_ROLL } else { 1.0 })
    }

    /// For a job that is left to its turn.
    pub const NONE: Self = Self { definition: u32::MAX, parties: [0; 2] };
}

/// The jobs of one definition in one wave.
#[derive(Clone, Copy)]
struct JobGroup {
    definition: u32,
    wave: u16,
    number: u16,
    count: u16,
    rolls: bool,
}

impl JobGroup {
    /// No job is in this wave.
    const CLOSED: Self = Self { definition: 0, wave: NOBODY, number: 0, count: 0, rolls: false };

    /// Its place in the table of open groups.
    #[inline(always)]
    fn slot(definition: u32, wave: u16) -> usize {
        (definition as usize + 37 * usize::from(wave)) % GROUP_TABLE
    }
}

#[derive(Clone, Copy, Default)]
struct Job {
    group: u16,
    /// How many of its group come before it.
    rank: u16,
    wave: u16,
    /// The roller's job before it.
    previous: u16,
}

/// Working space.
#[derive(Default)]
pub(crate) struct Batcher {
    jobs: Vec<Job>,
    /// By job that rolls, its roller's count after it.
    counts: Vec<u64>,
    groups: Vec<JobGroup>,
    /// By group, where its first job goes in `order`.
    places: Vec<u16>,
    order: Vec<u16>,
    /// The groups that are being counted. All are closed between pieces.
    open: Vec<JobGroup>,
    by_roller: Vec<u16>,
}

/// Hands in the count of the group in a slot of the table, if it has one.
#[inline]
fn close(open: &mut JobGroup, groups: &mut [JobGroup]) {
    if open.wave != NOBODY {
        groups[usize::from(open.number)].count = open.count;
        *open = JobGroup::CLOSED;
    }
}

/// Gives a slot to a new group.
#[cold]
fn reopen(
    open: &mut JobGroup,
    groups: &mut Vec<JobGroup>,
    definition: u32,
    wave: u16,
    rolls: bool,
) {
    close(open, groups);
    *open = JobGroup { definition, wave, number: groups.len() as u16, count: 0, rolls };
    groups.push(*open);
}

impl Batcher {
    /// Sorts the jobs of `keys`. `rolls` says whether a definition may roll.
    #[inline(never)]
    pub fn sort(&mut self, keys: &[JobKey], rolls: &dyn Fn(u32) -> bool) {
        let Self { jobs, counts, groups, places, order, open, by_roller } = self;
        assert!((1..usize::from(NOBODY / 2)).contains(&keys.len()), "a piece is small");
        let (first, count) = (keys[0].definition, keys.len() as u16);
        let may_roll = |definition| definition != JobKey::NONE.definition && rolls(definition);
        groups.clear();
        // A piece that is usually of one definition must not allocate in the tick in which it is not.
        if jobs.len() < keys.len() {
            jobs.resize(keys.len().next_power_of_two(), Job::default());
            counts.resize(jobs.len(), 0);
            order.resize(jobs.len(), 0);
            groups.reserve(USUAL_GROUPS);
            places.reserve(USUAL_GROUPS);
            open.resize(GROUP_TABLE, JobGroup::CLOSED);
            by_roller.resize(ROLLER_TABLE, NOBODY);
        }
        if keys.iter().all(|key| key.definition == first) && !may_roll(first) {
            groups.push(JobGroup { definition: first, wave: 0, count, ..JobGroup::CLOSED });
            return order.iter_mut().zip(0..count).for_each(|(place, job)| *place = job);
        }

        let (jobs, open, by_roller) =
            (&mut jobs[..keys.len()], &mut open[..GROUP_TABLE], &mut by_roller[..ROLLER_TABLE]);
        let mut slot_of = |open: &mut [JobGroup], definition: u32, wave: u16| {
            let slot = JobGroup::slot(definition, wave);
            if (open[slot].definition, open[slot].wave) != (definition, wave) {
                reopen(&mut open[slot], groups, definition, wave, may_roll(definition));
            }
            slot
        };
        for (number, &JobKey { definition, parties: [_, roller] }) in keys.iter().enumerate() {
            let (mut slot, mut wave, mut previous) = (slot_of(open, definition, 0), 0, NOBODY);
            if open[slot].rolls {
                let last = std::mem::replace(
                    &mut by_roller[roller as usize % ROLLER_TABLE],
                    number as u16,
                );
                // No CPU can predict this.
                let earlier = usize::from(last).min(number);
                let follows = (earlier < number) & (keys[earlier].parties[1] == roller);
                (previous, wave) = select_unpredictable(
                    follows,
                    (last, jobs[earlier].wave.wrapping_add(1)),
                    (NOBODY, 0),
                );
                slot = slot_of(open, definition, wave);
            }
            let JobGroup { number: group, count, .. } = &mut open[slot];
            jobs[number] = Job { group: *group, rank: *count, wave, previous };
            *count += 1;
        }
        for number in 0..groups.len() {
            close(
                &mut open[JobGroup::slot(groups[number].definition, groups[number].wave)],
                groups,
            );
        }
        places.resize(groups.len(), 0);
        groups.sort_unstable_by_key(|group| (group.wave, group.number));
        let mut total = 0;
        for group in &*groups {
            places[usize::from(group.number)] = total;
            total += group.count;
        }
        let (order, places) = (&mut order[..], &places[..]);
        for (number, job) in (0..count).zip(&*jobs) {
            order[usize::from(places[usize::from(job.group)] + job.rank)] = number;
        }
    }

    /// Calls `set` for each job of a batch with its lane, and then `plan` with the batch's definition
    /// and its jobs. A group of under `least` jobs is left to its turns. `columns` is the caller's.
    #[inline(always)]
    pub fn plan<'a, const LANES: usize, Columns>(
        &mut self,
        keys: &[JobKey],
        batch: &mut Batch<'a, LANES>,
        columns: &mut Columns,
        least: usize,
        set: impl Fn(&mut Batch<'a, LANES>, &mut Columns, usize, usize),
        mut plan: impl FnMut(&mut Batch<'a, LANES>, &mut Columns, u32, &[u16]),
    ) {
        let (Self { jobs, counts, groups, order, .. }, state) = (self, batch.state);
        let mut rest = &order[..keys.len()];
        let rolls = groups.iter().any(|group| group.rolls);
        let load = |job: u16| {
            let [target, source] = keys[usize::from(job)].parties;
            state.storage.prefetch_slot(target);
            state.storage.prefetch_slot(source);
            if rolls {
                prefetch(&state.rolls, source as usize);
            }
        };
        rest.iter().take(SLOTS_AHEAD).for_each(|&job| load(job));
        for group in &*groups {
            let (from_group, count) = (rest, usize::from(group.count));
            rest = &rest[count..];
            if group.definition == JobKey::NONE.definition || count < least {
                continue;
            }
            for (first, members) in (0..).step_by(LANES).zip(from_group[..count].chunks(LANES)) {
                let later = from_group.get(first + SLOTS_AHEAD..).unwrap_or_default();
                batch.clear();
                for (lane, &job) in (0..LANES).zip(members) {
                    later.get(lane).into_iter().for_each(|&later| load(later));
                    set(batch, columns, lane, job.into());
                }
                begin(batch, group.rolls.then_some((jobs, counts)), members);
                plan(batch, columns, group.definition, members);

                each_lane::<LANES>(if group.rolls { batch.all } else { 0 }, |lane| {
                    counts[usize::from(members[lane])] = batch.dice[lane].count;
                });
            }
        }
    }
}

/// Ends the setting of a batch, starts to load its values, and readies its dice if it has `jobs` that roll.
#[inline(never)]
fn begin<const LANES: usize>(
    batch: &mut Batch<LANES>,
    jobs: Option<(&[Job], &mut [u64])>,
    members: &[u16],
) {
    batch.seal(members.len());
    batch.target.prefetch(&batch.state.storage, Group::Target);
    batch.source.prefetch(&batch.state.storage, Group::Source);

    let Some((jobs, counts)) = jobs else { return };
    for (lane, &job) in (0..LANES).zip(members) {
        let previous = jobs[usize::from(job)].previous;
        batch.start_rolling(lane, counts.get(usize::from(previous)).copied());
        counts[usize::from(job)] = batch.dice[lane].count;
    }
}
