use std::sync::Arc;

use maniple_archetypes::FloatMode;
use rayon::prelude::*;
use rayon::{Scope, ThreadPool};

/// Which threads run a world's calculation passes. The choice never changes a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parallelism {
    /// Large passes run in the caller's rayon pool, or else in rayon's global one. Small passes stay
    /// on the calling thread.
    #[default]
    Pool,
    /// Everything runs on the calling thread, and no pool is ever started.
    Serial,
    /// Every pass goes to the pool, in pieces of a few items. It is slow. Use it in tests, to show
    /// with a small world that results do not depend on threads.
    Eager,
    /// As `Pool`, but in a pool that the host keeps. Host code still runs on the calling thread.
    #[doc(hidden)]
    Lent(Lender),
}

/// Gives the host's pool for the length of one pass, or `None` to keep the pass on the calling thread.
#[derive(Clone, Copy, Debug)]
pub struct Lender(pub fn() -> Option<Arc<ThreadPool>>);

impl PartialEq for Lender {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::fn_addr_eq(self.0, other.0)
    }
}

impl Eq for Lender {}

/// The pool that shares one pass: a lent one, or else rayon's current one.
pub struct Workers(Option<Arc<ThreadPool>>);

impl Workers {
    /// Runs `work`, whose parallel iterators use this pool.
    #[inline]
    pub fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match &self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Runs `work` on this thread, and what it spawns in the pool.
    pub(crate) fn scope<'s, R>(&self, work: impl FnOnce(&Scope<'s>) -> R) -> R {
        match &self.0 {
            Some(pool) => pool.in_place_scope(work),
            None => rayon::in_place_scope(work),
        }
    }
}

impl Parallelism {
    /// The pool for a pass over `count` items, if that is worth waking it for, as `least` would be.
    #[inline]
    pub(crate) fn workers(self, count: usize, least: usize) -> Option<Workers> {
        match self {
            Self::Eager => Some(Workers(None)),
            _ if count < least => None,
            Self::Serial => None,
            Self::Pool => (rayon::current_num_threads() > 1).then_some(Workers(None)),
            Self::Lent(Lender(lend)) => lend().map(|pool| Workers(Some(pool))),
        }
    }

    /// Whether such a pass goes to the pool.
    #[inline]
    pub(crate) fn spreads(self, count: usize, least: usize) -> bool {
        self.workers(count, least).is_some()
    }

    /// How many items to take at a time, where `usual` is the tuned number.
    #[inline]
    pub(crate) fn piece(self, usual: usize) -> usize {
        if self == Self::Eager { 1 + usual.ilog2() as usize / 3 } else { usual }
    }
}

/// Calls `work` with the first place and the items of each piece, and that piece's own `outputs`.
pub(crate) fn for_pieces<A: Send, B: Send>(
    workers: Option<Workers>,
    (items, piece): (&mut [A], usize),
    (outputs, outputs_each): (&mut [B], usize),
    work: impl Fn(usize, &mut [A], &mut [B]) + Sync,
) {
    let work = |(number, (items, outputs))| work(number * piece, items, outputs);
    if let Some(workers) = workers {
        let pieces = items.par_chunks_mut(piece).zip(outputs.par_chunks_mut(outputs_each));
        workers.run(|| {
            pieces.enumerate().for_each(|piece| {
                let _mode = FloatMode::standard();
                work(piece)
            })
        });
    } else {
        items.chunks_mut(piece).zip(outputs.chunks_mut(outputs_each)).enumerate().for_each(work);
    }
}
