//! Shares numbered jobs among the pool's threads.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

/// Does each of `jobs` with one total for each thread, and merges those. The result must not
/// depend on which total a job went to.
///
/// Jobs are handed out in order and none is abandoned, so the error is always the lowest job's.
pub(super) fn fold<Total: Send, Failure: Send>(
    jobs: Range<u64>,
    empty: impl Fn() -> Total + Sync,
    work: impl Fn(&mut Total, u64) -> Result<(), Failure> + Sync,
    merge: impl Fn(&mut Total, Total),
) -> Result<Total, Failure> {
    let next = AtomicU64::new(jobs.start);
    let worker = |_| {
        let mut total = empty();
        loop {
            let job = next.fetch_add(1, Ordering::Relaxed);
            if job >= jobs.end {
                return Ok(total);
            }
            if let Err(failure) = work(&mut total, job) {
                next.fetch_max(jobs.end, Ordering::Relaxed);
                return Err((job, failure));
            }
        }
    };
    let workers =
        jobs.end.saturating_sub(jobs.start).min(rayon::current_num_threads() as u64) as usize;
    let mut parts: Vec<_> = (0..workers).into_par_iter().with_max_len(1).map(worker).collect();
    parts.sort_by_key(|part| part.as_ref().err().map(|&(job, _)| job));
    let mut total = empty();
    for part in parts {
        merge(&mut total, part.map_err(|(_, failure)| failure)?);
    }
    Ok(total)
}

/// What `work` makes of each of `jobs` that has one of `places`, and of that place, in their order.
pub(super) fn map<Job: Sync, Done: Send, Failure: Send>(
    jobs: &[Job],
    places: Range<u64>,
    work: impl Fn(u64, &Job) -> Result<Done, Failure> + Sync,
) -> Result<Vec<Done>, Failure> {
    let add = |done: &mut Vec<_>, place: u64| {
        done.push((place, work(place, &jobs[place as usize])?));
        Ok(())
    };
    let mut done =
        fold(places.start..places.end.min(jobs.len() as u64), Vec::new, add, Vec::extend)?;
    done.sort_unstable_by_key(|&(place, _)| place);
    Ok(done.into_iter().map(|(_, done)| done).collect())
}
