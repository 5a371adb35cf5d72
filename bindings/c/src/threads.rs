//! The library's own pool of threads, which starts with the first large pass and can be stopped.
//!
//! Rayon's global pool cannot be stopped, so a library that had used it could not be unloaded, and a
//! forked child would wait for ever for threads that it does not have.

mod system;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use maniple::{Fault, Parallelism};
use maniple_phases::bindings::Lender;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::boundary::{Status, bad, failure, guard};
use crate::numbers::MANIPLE_ERROR_THREADS;

const MOST_THREADS: usize = 1024;

/// Keeps a world's large passes in the library's pool.
pub const IN_OWN_POOL: Parallelism = Parallelism::Lent(Lender(lend));

struct Running {
    /// Each pass that uses it holds a clone.
    pool: Arc<ThreadPool>,
    threads: Vec<system::Thread>,
    process: u32,
}

struct Threads {
    running: Option<Running>,
    /// 0 is rayon's default: one for each core.
    wanted: usize,
    /// Whether the library is being unloaded, so that no pool may start.
    has_ended: bool,
}

static THREADS: Mutex<Threads> = Mutex::new(Threads { running: None, wanted: 0, has_ended: false });

fn threads() -> MutexGuard<'static, Threads> {
    let mut threads = THREADS.lock().unwrap_or_else(PoisonError::into_inner);
    // A forked child has the pool's queues and locks, but none of the threads that may hold them.
    std::mem::forget(threads.running.take_if(|running| running.process != std::process::id()));
    threads
}

impl Threads {
    fn pool(&mut self) -> Status<&Arc<ThreadPool>> {
        let running = match self.running.take() {
            Some(running) => running,
            None if self.has_ended => {
                return Err(failure(MANIPLE_ERROR_THREADS, "the library is being unloaded"));
            }
            None => start(self.wanted)?,
        };
        Ok(&self.running.insert(running).pool)
    }

    fn stop(&mut self) -> Status {
        let idle = self.running.take_if(|running| Arc::strong_count(&running.pool) == 1);
        if let Some(Running { pool, threads, .. }) = idle {
            drop(pool);
            threads.into_iter().for_each(system::join);
        }
        if self.running.is_none() { Ok(()) } else { Err(Fault::WorldBusy.into()) }
    }
}

fn start(count: usize) -> Status<Running> {
    let mut threads = Vec::new();
    let builder = ThreadPoolBuilder::new().num_threads(count);
    match builder.spawn_handler(|worker| system::spawn(worker).map(|own| threads.push(own))).build()
    {
        Ok(pool) => Ok(Running { pool: Arc::new(pool), threads, process: std::process::id() }),
        Err(error) => {
            threads.into_iter().for_each(system::join);
            Err(failure(MANIPLE_ERROR_THREADS, error))
        }
    }
}

/// The library's pool, which this starts if it is stopped. It cannot be stopped while the result is held.
pub fn pool() -> Status<Arc<ThreadPool>> {
    threads().pool().cloned()
}

/// The pool, unless it has one thread or cannot start: then the calling thread does the same work.
pub(crate) fn lend() -> Option<Arc<ThreadPool>> {
    let mut threads = Some(threads()).filter(|threads| threads.wanted != 1)?;
    threads.pool().ok().filter(|pool| pool.current_num_threads() > 1).cloned()
}

/// Ends the library's threads, and waits for them. The next large pass starts them again. Call it before
/// you unload the library. It gives MANIPLE_ERROR_WORLD_BUSY while a call is using them.
#[unsafe(no_mangle)]
pub extern "C" fn maniple_stop_threads() -> i32 {
    guard(|| threads().stop())
}

/// Stops the threads, and sets how many there will be: at most 1,024. With 0, which is the default, there is
/// one for each core, and with 1 all work stays on the calling thread. Results are the same.
#[unsafe(no_mangle)]
pub extern "C" fn maniple_set_threads(count: usize) -> i32 {
    guard(|| {
        if count > MOST_THREADS {
            return Err(bad("count"));
        }
        let mut threads = threads();
        threads.stop().map(|()| threads.wanted = count)
    })
}

/// Rayon's queues share a collector of garbage that lives in a static, which nothing drops. So each
/// unloading of the library would leak it.
#[cfg(target_os = "linux")]
mod unloading {
    use super::THREADS;

    #[used]
    #[unsafe(link_section = ".fini_array")]
    static AT_UNLOAD: extern "C" fn() = free_collector;

    extern "C" fn free_collector() {
        // This also runs as a process exits, when other threads may still be inside the library.
        let Ok(mut threads) = THREADS.try_lock() else { return };
        if threads.running.is_none() {
            threads.has_ended = true;
            // SAFETY: each thread that uses the collector holds a count of its own, and the library
            // will start no other.
            drop(unsafe { std::ptr::read(crossbeam_epoch::default_collector()) });
        }
    }
}
