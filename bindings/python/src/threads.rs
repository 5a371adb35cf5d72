//! The library's threads, and long work on them that Ctrl-C can stop.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use maniple::Fault;
use maniple_c::{MANIPLE_OK, maniple_set_threads};
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::errors::{Result, invalid};

const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

/// What `set_threads` was last given.
static USUAL_THREADS: AtomicUsize = AtomicUsize::new(0);

#[pyfunction]
pub fn set_threads(py: Python, count: usize) -> Result {
    match py.detach(|| maniple_set_threads(count)) {
        MANIPLE_OK => USUAL_THREADS.store(count, Ordering::Relaxed),
        _ => Err(maniple::Error::about(Fault::WorldBusy, "a call is using the threads"))?,
    }
    Ok(())
}

/// Runs `work` on `threads`, or with 0 on the usual number. They last for this call, since a study that
/// took the library's pool would keep other threads' ticks waiting for hours.
///
/// Meanwhile this thread runs Python's signal handlers. If one raises, `stop` must end the work soon.
pub fn interruptibly<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce() -> T + Send,
    stop: impl FnOnce() + Send,
) -> Result<T> {
    let threads = if threads == 0 { USUAL_THREADS.load(Ordering::Relaxed) } else { threads };
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(invalid)?;
    let mut result = None;
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let ((alive, ended), result) = (mpsc::channel::<()>(), &mut result);
            scope.spawn(move |_| {
                let _alive = alive;
                *result = Some(work());
            });
            let mut signals = Ok(());
            while signals.is_ok()
                && ended.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout)
            {
                signals = Python::attach(|py| py.check_signals());
            }
            signals.inspect_err(|_| stop())
        })
    })?;
    Ok(result.expect("the scope waits for its work"))
}
