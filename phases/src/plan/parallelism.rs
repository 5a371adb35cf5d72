use maniple_archetypes::FloatMode;
use rayon::prelude::*;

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
}

impl Parallelism {
    /// Whether a pass over `count` items is worth waking the pool for, if `least` would be.
    #[inline]
    pub(crate) fn spreads(self, count: usize, least: usize) -> bool {
        match self {
            Self::Pool => count >= least && rayon::current_num_threads() > 1,
            Self::Serial => false,
            Self::Eager => true,
        }
    }

    /// How many threads to share such a pass among.
    pub(crate) fn threads(self, count: usize, least: usize) -> usize {
        if self.spreads(count, least) { rayon::current_num_threads().max(2) } else { 1 }
    }

    /// How many items to take at a time, where `usual` is the tuned number.
    #[inline]
    pub(crate) fn piece(self, usual: usize) -> usize {
        if self == Self::Eager { 1 + usual.ilog2() as usize / 3 } else { usual }
    }
}

/// Calls `work` with the first place and the items of each piece, and that piece's own `outputs`.
pub(crate) fn for_pieces<A: Send, B: Send>(
    spread: bool,
    (items, piece): (&mut [A], usize),
    (outputs, outputs_each): (&mut [B], usize),
    work: impl Fn(usize, &mut [A], &mut [B]) + Sync,
) {
    let work = |(number, (items, outputs))| work(number * piece, items, outputs);
    if spread {
        items.par_chunks_mut(piece).zip(outputs.par_chunks_mut(outputs_each)).enumerate().for_each(
            |piece| {
                let _mode = FloatMode::standard();
                work(piece)
            },
        );
    } else {
        items.chunks_mut(piece).zip(outputs.chunks_mut(outputs_each)).enumerate().for_each(work);
    }
}
