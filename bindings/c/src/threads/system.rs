//! Threads of the operating system.

pub(super) use platform::{Thread, join, spawn};

/// `std::thread::spawn` gives the calling thread a destructor to run in this library, and glibc then
/// keeps the library loaded for as long as that thread lives.
#[cfg(unix)]
mod platform {
    use std::ffi::c_void;
    use std::io;
    use std::mem::MaybeUninit;

    use rayon::ThreadBuilder;

    /// As much as Rust gives a thread. Some systems' defaults are far smaller.
    const STACK_BYTES: usize = 2 << 20;

    pub struct Thread(libc::pthread_t);

    // SAFETY: any thread may join another.
    unsafe impl Send for Thread {}

    extern "C" fn run(worker: *mut c_void) -> *mut c_void {
        // SAFETY: `spawn` has given up this box.
        unsafe { Box::from_raw(worker.cast::<ThreadBuilder>()) }.run();
        std::ptr::null_mut()
    }

    fn check(code: i32) -> io::Result<()> {
        if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
    }

    pub fn spawn(worker: ThreadBuilder) -> io::Result<Thread> {
        let (mut settings, mut thread) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        // SAFETY: each value is read only after the call that fills it has succeeded, and the box
        // goes either to the new thread or back to this one.
        unsafe {
            check(libc::pthread_attr_init(settings.as_mut_ptr()))?;
            libc::pthread_attr_setstacksize(settings.as_mut_ptr(), STACK_BYTES);
            let worker = Box::into_raw(Box::new(worker));
            let code =
                libc::pthread_create(thread.as_mut_ptr(), settings.as_ptr(), run, worker.cast());
            libc::pthread_attr_destroy(settings.as_mut_ptr());
            check(code).inspect_err(|_| drop(Box::from_raw(worker)))?;
            Ok(Thread(thread.assume_init()))
        }
    }

    pub fn join(thread: Thread) {
        // SAFETY: the thread is this process's, and is joined once.
        unsafe { libc::pthread_join(thread.0, std::ptr::null_mut()) };
    }
}

#[cfg(not(unix))]
mod platform {
    pub type Thread = std::thread::JoinHandle<()>;

    pub fn spawn(worker: rayon::ThreadBuilder) -> std::io::Result<Thread> {
        std::thread::Builder::new().spawn(|| worker.run())
    }

    pub fn join(thread: Thread) {
        // Rayon aborts if a worker panics, so there is no panic to pass on.
        _ = thread.join();
    }
}
