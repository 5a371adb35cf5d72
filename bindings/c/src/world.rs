//! The world's handle, and who may use it when.

use std::cell::{Cell, UnsafeCell};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use maniple::net::Client;
use maniple::scenario::Ruleset;
use maniple::{Context, Event, Fault, FixedStep, Reactor, View, World};

use crate::boundary::{Status, guard, null};
use crate::events::context_of;
use crate::own::Own;

/// What a call from the thread that is already inside the world may do.
#[derive(Clone, Copy)]
pub enum Access {
    /// No callback is running.
    Nothing,
    /// A callback that can only read is running.
    Read(*const View),
    /// A listener that reacts is running.
    React(*mut Reactor<'static>),
}

/// What the running callback was called for.
#[derive(Clone, Copy)]
pub(crate) enum Subject {
    /// An event.
    Event(*const Event),
    /// A hit or an effect with this context. Outside a callback there is none.
    Context(Option<*const Context>),
}

enum Inside {
    World(Box<Own>),
    Replica(Box<Client>),
    /// The world as a pass sees it.
    Lent(*const View),
}

/// One simulation. One thread at a time can be inside it: a call from another gives
/// MANIPLE_ERROR_WORLD_BUSY.
pub struct ManipleWorld {
    /// The thread that is inside, or 0. Only that one touches the next three.
    thread: AtomicUsize,
    access: Cell<Access>,
    subject: Cell<Subject>,
    inside: UnsafeCell<Inside>,
    pub(crate) step: FixedStep,
}

/// As much of a world as a call may have.
pub enum Held<'a> {
    /// Outside any callback.
    Whole(&'a mut Own),
    /// In a callback that can only read.
    Read(&'a View),
    /// In a listener that reacts.
    React(&'a mut Reactor<'static>),
    /// A client's replica.
    Replica(&'a mut Client),
}

/// Evaluates `$body` with the world or the reactor in `$held` as `$engine`.
#[macro_export]
macro_rules! changing {
    ($held:expr, |$engine:ident| $body:expr) => {
        match $held {
            $crate::adapter::Held::Whole($crate::adapter::Own { world: $engine, .. }) => $body,
            $crate::adapter::Held::React($engine) => $body,
            _ => Err(::maniple::Fault::WorldBusy.into()),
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
        Self::of(rules.world(), rules.fixed_step())
    }

    /// Guards `world`, whose ticks have the lengths of `step`.
    pub fn of(world: World, step: FixedStep) -> Self {
        Self::around(Inside::World(Box::new(Own::new(world))), step)
    }

    /// Guards a client, whose replica can then be read as a world is.
    pub fn of_client(client: Client, step: FixedStep) -> Self {
        Self::around(Inside::Replica(Box::new(client)), step)
    }

    /// Lends `view` to `host`, as a world that can only be read.
    pub fn reading<T>(view: &View, step: FixedStep, host: impl FnOnce(&Self) -> T) -> T {
        host(&Self::around(Inside::Lent(view), step))
    }

    fn around(inside: Inside, step: FixedStep) -> Self {
        Self {
            thread: AtomicUsize::new(0),
            access: Cell::new(Access::Nothing),
            subject: Cell::new(Subject::Context(None)),
            inside: UnsafeCell::new(inside),
            step,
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

    /// Lets the callback `host` ask about `subject`.
    ///
    /// # Safety
    /// This thread is inside the world, and `subject` outlives the call.
    pub(crate) unsafe fn about<T>(&self, subject: Subject, host: impl FnOnce() -> T) -> T {
        let before = self.subject.replace(subject);
        let _restore = Afterwards(|| self.subject.set(before));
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
                // SAFETY: no other call is inside, and a lent view outlives its guard.
                body(match unsafe { &mut *self.inside.get() } {
                    Inside::World(own) => Held::Whole(own),
                    Inside::Replica(client) => Held::Replica(client),
                    Inside::Lent(view) => Held::Read(unsafe { &**view }),
                })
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
            Self::Replica(client) => client.view(),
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

/// Runs `body` with the event that the running callback was given, and the context behind it.
pub(crate) unsafe fn current(
    world: *const ManipleWorld,
    body: impl FnOnce(Option<&Event>, Option<&Context>) -> Status,
) -> i32 {
    // SAFETY: this thread is inside, and a subject outlives its callback.
    unsafe {
        enter(world, |_| match (*world).subject.get() {
            Subject::Event(event) => body(Some(&*event), context_of(&*event)),
            Subject::Context(context) => body(None, context.map(|context| &*context)),
        })
    }
}
