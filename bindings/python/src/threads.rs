//! The library's threads, and long work on them that Ctrl-C can stop.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use maniple::Fault;
use maniple_c::{MANIPLE_OK, adapter, maniple_set_threads};
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::errors::{Result, invalid};

const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

#[pyfunction]
pub fn set_threads(py: Python, count: usize) -> Result {
    match py.detach(|| maniple_set_threads(count)) {
        MANIPLE_OK => Ok(()),
        _ => Err(maniple::Error::about(Fault::WorldBusy, "a call is using the threads").into()),
    }
}

/// Runs `work` on `threads` that last for this call, or with 0 on the library's own. Meanwhile this
/// thread runs Python's signal handlers. If one raises, `stop` must make the work end soon.
pub fn interruptibly<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce() -> T + Send,
    stop: impl FnOnce() + Send,
) -> Result<T> {
    let pool = match threads {
        0 => adapter::pool()?,
        _ => ThreadPoolBuilder::new().num_threads(threads).build().map_err(invalid)?.into(),
    };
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
