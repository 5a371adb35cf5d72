//! The world's handle, and who may use it when.

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_char;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use maniple::scenario::{Document, Format, Ruleset};
use maniple::{Fault, FixedStep, Reactor, View};

use crate::boundary::{Status, guard, null, put, text};
use crate::own::Own;

/// What a call from the thread that is already inside the world may do.
#[derive(Clone, Copy)]
pub enum Access {
    /// No callback is running.
    Nothing,
    /// An observer or a policy is running.
    Read(*const View),
    /// A listener that reacts is running.
    React(*mut Reactor<'static>),
}

/// One simulation. One thread at a time can be inside it: a call from another gives
/// MANIPLE_ERROR_WORLD_BUSY.
pub struct ManipleWorld {
    /// The thread that is inside, or 0. Only that one touches `access` and `own`.
    thread: AtomicUsize,
    access: Cell<Access>,
    own: UnsafeCell<Own>,
    step: FixedStep,
}

/// As much of a world as a call may have.
pub enum Held<'a> {
    /// Outside any callback.
    Whole(&'a mut Own),
    /// In an observer or a policy.
    Read(&'a View),
    /// In a listener that reacts.
    React(&'a mut Reactor<'static>),
}

/// Evaluates `$body` with the world or the reactor in `$held` as `$engine`.
#[macro_export]
macro_rules! changing {
    ($held:expr, |$engine:ident| $body:expr) => {
        match $held {
            $crate::adapter::Held::Whole($crate::adapter::Own { world: $engine, .. }) => $body,
            $crate::adapter::Held::React($engine) => $body,
            $crate::adapter::Held::Read(_) => Err(::maniple::Fault::WorldBusy.into()),
        }
    };
}

/// Runs its function when it is dropped, so also in a panic.
struct Afterwards<F: FnMut()>(F);

impl<F: FnMut()> Drop for Afterwards<F> {
    fn drop(&mut self) {
        self.0();
    }
}

fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

// SAFETY: `thread` admits one thread at a time, and `access` holds pointers only while that one is inside.
unsafe impl Send for ManipleWorld {}
// SAFETY: as above.
unsafe impl Sync for ManipleWorld {}

impl ManipleWorld {
    /// An empty world with these rules.
    pub fn new(rules: &Ruleset) -> Self {
        Self {
            thread: AtomicUsize::new(0),
            access: Cell::new(Access::Nothing),
            own: UnsafeCell::new(Own::new(rules.world())),
            step: rules.fixed_step(),
        }
    }

    /// The length of the next tick of `view` at the `rate` of the definitions.
    pub fn tick_length(&self, view: &View) -> Duration {
        self.step.delta(view.ticks())
    }

    /// Lets calls from the callback `host` in.
    ///
    /// # Safety
    /// This thread is inside the world, and does not use what `access` points to until `host` returns.
    pub unsafe fn lend<T>(&self, access: Access, host: impl FnOnce() -> T) -> T {
        let before = self.access.replace(access);
        let _restore = Afterwards(|| self.access.set(before));
        host()
    }

    /// Runs `body` with as much of the world as this thread may have now.
    #[inline]
    pub fn enter<T, E: From<Fault>>(
        &self,
        body: impl FnOnce(Held) -> Result<T, E>,
    ) -> Result<T, E> {
        match self.thread.compare_exchange(0, this_thread(), Ordering::Acquire, Ordering::Relaxed) {
            Ok(_) => {
                let _leave = Afterwards(|| self.thread.store(0, Ordering::Release));
                // SAFETY: no other call is inside.
                body(Held::Whole(unsafe { &mut *self.own.get() }))
            }
            // SAFETY: the callback that lent these is on this thread's stack, and waits for this call.
            Err(thread) if thread == this_thread() => match self.access.get() {
                Access::Read(view) => body(Held::Read(unsafe { &*view })),
                Access::React(reactor) => unsafe {
                    self.lend(Access::Nothing, || body(Held::React(&mut *reactor)))
                },
                Access::Nothing => Err(Fault::WorldBusy.into()),
            },
            Err(_) => Err(Fault::WorldBusy.into()),
        }
    }
}

impl<'a> Held<'a> {
    /// The world, for reading.
    pub fn view(self) -> &'a View {
        match self {
            Self::Whole(own) => &own.world,
            Self::Read(view) => view,
            Self::React(reactor) => reactor,
        }
    }

    /// The world, for what no callback may do.
    pub fn whole(self) -> Result<&'a mut Own, Fault> {
        if let Self::Whole(own) = self { Ok(own) } else { Err(Fault::WorldBusy) }
    }
}

#[inline]
pub(crate) unsafe fn enter(world: *const ManipleWorld, body: impl FnOnce(Held) -> Status) -> i32 {
    guard(|| unsafe { world.as_ref() }.ok_or_else(|| null("world"))?.enter(body))
}

pub(crate) unsafe fn read(world: *const ManipleWorld, body: impl FnOnce(&View) -> Status) -> i32 {
    unsafe { enter(world, |held| body(held.view())) }
}

pub(crate) unsafe fn whole(
    world: *const ManipleWorld,
    body: impl FnOnce(&mut Own) -> Status,
) -> i32 {
    unsafe { enter(world, |held| body(held.whole()?)) }
}

fn boxed(rules: &Ruleset) -> *mut ManipleWorld {
    Box::into_raw(Box::new(ManipleWorld::new(rules)))
}

/// Makes a world with the definitions and policies in a TOML or JSON file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_world_from_file(
    path: *const c_char,
    world: *mut *mut ManipleWorld,
) -> i32 {
    guard(|| unsafe { put(world, "world", || Ok(boxed(&Ruleset::load(text(path, "path")?)?))) })
}

/// The same from text, which is TOML unless `json` is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_world_from_text(
    definitions: *const c_char,
    json: bool,
    world: *mut *mut ManipleWorld,
) -> i32 {
    guard(|| unsafe {
        put(world, "world", || {
            let document = Document::parse(
                "definitions",
                text(definitions, "definitions")?,
                if json { Format::Json } else { Format::Toml },
            )?;
            Ok(boxed(&Ruleset::from_document(&document)?))
        })
    })
}

/// Frees a world, unless it is busy. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_world_free(world: *mut ManipleWorld) -> i32 {
    if world.is_null() {
        return crate::MANIPLE_OK;
    }
    match unsafe { whole(world, |_| Ok(())) } {
        crate::MANIPLE_OK => guard(|| {
            drop(unsafe { Box::from_raw(world) });
            Ok(())
        }),
        status => status,
    }
}

/// Sets whether large passes may use a pool of threads, as they do at first. Results are the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_set_parallel(world: *mut ManipleWorld, parallel: bool) -> i32 {
    unsafe {
        whole(world, |own| {
            own.set_parallel(parallel);
            Ok(())
        })
    }
}

/// The `rate` of the definitions, in ticks a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_rate(world: *const ManipleWorld, rate: *mut u32) -> i32 {
    unsafe { read(world, |_| put(rate, "rate", || Ok((*world).step.rate()))) }
}

/// The length of the next tick at that rate. Lengths differ by up to a nanosecond, so that they add up to
/// whole seconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_tick_length(
    world: *const ManipleWorld,
    nanoseconds: *mut u64,
) -> i32 {
    unsafe {
        read(world, |view| {
            put(nanoseconds, "nanoseconds", || Ok((*world).tick_length(view).as_nanos() as u64))
        })
    }
}

/// Advances the world through its eleven phases.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_tick(world: *mut ManipleWorld, nanoseconds: u64) -> i32 {
    unsafe { whole(world, |own| Ok(own.tick(Duration::from_nanos(nanoseconds))?)) }
}
