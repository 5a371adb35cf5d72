//! The path of all queued and due work: plan a block ahead, then commit it in order.
//!
//! A plan is a pure function of the state, so a large block is planned in the pool, a piece on each
//! thread at a time. The commit is serial. It uses a plan only while nothing that the plan read has been
//! written, which the state's marks tell, and otherwise makes it again at its turn. So the result is
//! always that of running the jobs one by one, whatever the size of a block.

use std::collections::VecDeque;
use std::ops::Range;

use maniple_archetypes::FloatMode;
use maniple_core::EventKind;
use rayon::prelude::*;

use super::engine::Engine;
use crate::plan::parallelism::Parallelism;
use crate::plan::piece::{Piece, Plans};
use crate::plan::plans::PlanContext;

/// On one thread, what a piece's plans load is still in the cache for their commit.
const SERIAL_PIECE: usize = 512;
const PARALLEL_PIECE: usize = 1024;
const LEAST_PARALLEL: usize = 4096;
/// Fewer jobs than this are quicker to plan at their turns.
const LEAST_AHEAD: usize = 4;

/// What the jobs of a run are, with the number of pieces in a parallel block of them.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    /// They are so quick that to wake the pool more often would cost more than it saves.
    Hits = 32,
    /// Effects or activations. A block's plans, and what they load, about fill the caches of two cores.
    Effects = 8,
}

/// What the planning of one piece is given.
pub(crate) struct Planning<'a> {
    pub context: PlanContext<'a>,

    /// The piece's jobs, counted from the first of all.
    pub jobs: Range<usize>,
    /// How many of all have been committed.
    done: usize,
}

impl<'a> Planning<'a> {
    /// The piece's part of a queue that loses each job at its turn, and whose jobs lie in one slice.
    #[inline]
    pub fn part_of<T>(&self, queue: &'a VecDeque<T>) -> &'a [T] {
        &queue.as_slices().0[self.jobs.start - self.done..self.jobs.end - self.done]
    }

    /// How many jobs wait before the piece's first.
    #[inline]
    pub fn waiting_before(&self) -> usize {
        self.jobs.start - self.done
    }
}

impl Engine<'_> {
    /// Whether `count` jobs are enough to plan ahead.
    #[inline]
    pub(crate) fn plans_ahead(&self, count: usize) -> bool {
        count >= LEAST_AHEAD || self.parts.parallelism == Parallelism::Eager
    }

    /// How many jobs would best be given to [`run_in_blocks`](Self::run_in_blocks) at a time, if there
    /// are `count` in all.
    pub(crate) fn block_size(&self, work: Work, count: usize) -> usize {
        let parallelism = self.parts.parallelism;
        match parallelism.spreads(count, LEAST_PARALLEL) {
            true => parallelism.piece(PARALLEL_PIECE) * parallelism.piece(work as usize),
            false => parallelism.piece(SERIAL_PIECE),
        }
    }

    /// Runs `count` jobs. `commit` is given the jobs of each piece in turn, with their plans.
    #[inline]
    pub(crate) fn run_in_blocks(
        &mut self,
        work: Work,
        count: usize,
        plan: impl Fn(Planning, &mut Piece) + Sync,
        mut commit: impl FnMut(&mut Self, Range<usize>, &Plans),
    ) {
        if !self.plans_ahead(count) {
            return commit(self, 0..count, Plans::NONE);
        }
        let (mut pieces, mut done) = (self.parts.scratch.pieces.pop().unwrap_or_default(), 0);
        while done < count {
            let (end, size) = self.plan_block(work, done..count, &mut pieces, &plan);
            let planned = &pieces[..(end - done).div_ceil(size)];
            self.parts.scratch.counts.ahead +=
                planned.iter().map(|piece| piece.plans.jobs as u64).sum::<u64>();
            self.parts
                .state
                .marks
                .open_block(planned.iter().map(|piece| piece.plans.reads).collect());
            for (start, piece) in (done..end).step_by(size).zip(planned) {
                piece.plans.hints.load_first(&self.parts.state);
                commit(self, start..end.min(start + size), &piece.plans);
            }
            self.parts.state.marks.close_block();
            done = end;
        }
        self.parts.scratch.pieces.push(pieces);
    }

    /// Plans the first of the jobs that are `left`. Returns where they end, and the size of a piece.
    fn plan_block(
        &self,
        work: Work,
        left: Range<usize>,
        pieces: &mut Vec<Piece>,
        plan: &(dyn Fn(Planning, &mut Piece) + Sync),
    ) -> (usize, usize) {
        let (data, parallelism) = (&*self.parts, self.parts.parallelism);
        let context = PlanContext {
            state: &data.state,
            rules: self.rules,
            policies: &data.host.policies.planned,
        };
        // Blocks of equal size leave no remainder that is too small for the pool.
        let blocks = left.len().div_ceil(self.block_size(work, left.len()));
        let (end, workers) = (
            left.start + left.len().div_ceil(blocks),
            parallelism.workers(left.len(), LEAST_PARALLEL),
        );
        let size = parallelism.piece(if workers.is_some() { PARALLEL_PIECE } else { SERIAL_PIECE });
        let count = (end - left.start).div_ceil(size);
        pieces.resize_with(pieces.len().max(count), Piece::default);
        let least = if parallelism == Parallelism::Eager { 1 } else { LEAST_AHEAD };
        let places_hits = data.state.positions.count() > 0
            && data
                .publisher
                .wanted()
                .intersects([EventKind::DamageApplied, EventKind::RequestCompleted]);
        let plan = |(number, piece): (usize, &mut Piece)| {
            let _mode = FloatMode::standard();
            let start = left.start + number * size;
            piece.clear(least);
            plan(Planning { context, jobs: start..end.min(start + size), done: left.start }, piece);
            piece.plans.hints.needs.hit_position =
                places_hits && !piece.plans.hits.places().is_empty();
        };
        let pieces = &mut pieces[..count];
        match workers {
            Some(workers) => {
                workers.run(|| pieces.par_iter_mut().enumerate().with_max_len(1).for_each(plan))
            }
            None => pieces.iter_mut().enumerate().for_each(plan),
        }
        (end, size)
    }
}
