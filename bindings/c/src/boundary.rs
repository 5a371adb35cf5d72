//! Errors, panics and pointers at the boundary.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use maniple::net::{NetError, Refusal};
use maniple::scenario::FileError;
use maniple::{DefinitionError, Entity, Error, Fault, PatchError, SaveError};

use crate::messages::leave_error;
use crate::numbers::*;

/// An error as it crosses the boundary.
pub struct Failure {
    /// A MANIPLE_ERROR_ number.
    pub code: i32,
    /// What it says.
    pub message: String,
}

/// A result at the boundary.
pub type Status<T = ()> = Result<T, Failure>;

pub(crate) fn failure(code: i32, message: impl Display) -> Failure {
    Failure { code, message: message.to_string() }
}

macro_rules! failures {
    ($($type:ty: |$error:ident| $code:expr,)+) => {$(
        impl From<$type> for Failure {
            fn from($error: $type) -> Self {
                failure($code, $error)
            }
        }
    )+};
}

failures! {
    Fault: |fault| fault.code().into(),
    Error: |error| error.fault().code().into(),
    FileError: |error| MANIPLE_ERROR_DEFINITION,
    DefinitionError: |error| MANIPLE_ERROR_DEFINITION,
    SaveError: |error| if let SaveError::Refused(error) = &error { error.fault().code().into() } else { MANIPLE_ERROR_SAVE },
    PatchError: |error| if let PatchError::Refused(error) = &error { error.fault().code().into() } else { MANIPLE_ERROR_PATCH },
    NetError: |error| net_status(&error),
}

fn net_status(error: &NetError) -> i32 {
    match error {
        NetError::Stale => MANIPLE_ERROR_STALE_PACKET,
        NetError::Refused(Refusal::Release { .. }) => MANIPLE_ERROR_OTHER_RELEASE,
        NetError::Refused(Refusal::Rules { .. }) => MANIPLE_ERROR_OTHER_RULES,
        NetError::Refused(_) => MANIPLE_ERROR_SESSION_ENDED,
        NetError::NoRoom(_) => MANIPLE_ERROR_NO_ROOM,
        NetError::UnknownClient => MANIPLE_ERROR_UNKNOWN_CLIENT,
        NetError::TooManyClients => MANIPLE_ERROR_TOO_MANY_CLIENTS,
        NetError::NotPlaying => MANIPLE_ERROR_NOT_PLAYING,
        NetError::NotOwned => MANIPLE_ERROR_NOT_OWNED,
        NetError::TooManyRequests => MANIPLE_ERROR_TOO_MANY_REQUESTS,
        NetError::Invalid(_) => MANIPLE_ERROR_ARGUMENT,
        _ => MANIPLE_ERROR_BAD_PACKET,
    }
}

/// Runs the body of a function, and turns its failure or panic into a status.
#[inline]
pub(crate) fn guard(body: impl FnOnce() -> Status) -> i32 {
    let panicked = |_| Err(failure(MANIPLE_ERROR_PANIC, "the library panicked"));
    let Err(Failure { code, message }) =
        catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(panicked)
    else {
        return MANIPLE_OK;
    };
    leave_error(message);
    code
}

/// The refusal that a listener passes on by giving this status. The other errors are its own, as are
/// those for a call that no listener may make.
pub fn refusal(status: i32) -> Option<Fault> {
    use Fault::{HostFailed, Ignored, NotQueueable, WorldBusy};
    let fault = Fault::from_code(status.try_into().ok()?)?;
    (![HostFailed, WorldBusy, Ignored, NotQueueable].contains(&fault)).then_some(fault)
}

pub(crate) fn null(name: &str) -> Failure {
    failure(MANIPLE_ERROR_NULL, format_args!("`{name}` is null"))
}

pub(crate) fn bad(name: &str) -> Failure {
    failure(MANIPLE_ERROR_ARGUMENT, format_args!("`{name}` is not valid"))
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Status<&'a str> {
    if pointer.is_null() {
        Err(null(name))
    } else {
        unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| bad(name))
    }
}

/// An empty array may be null.
pub(crate) unsafe fn items<'a, T>(pointer: *const T, count: usize, name: &str) -> Status<&'a [T]> {
    check_array(pointer, count, size_of::<T>(), name)?;
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(pointer, count) } })
}

pub(crate) fn check_array<T>(pointer: *const T, count: usize, stride: usize, name: &str) -> Status {
    if pointer.is_null() && count > 0 {
        return Err(null(name));
    }
    let fits = count.checked_mul(stride).is_some_and(|bytes| bytes <= isize::MAX as usize);
    if fits && pointer.is_aligned() && stride.is_multiple_of(align_of::<T>()) {
        Ok(())
    } else {
        Err(bad(name))
    }
}

/// Writes a result, which is only made if there is somewhere to put it.
pub(crate) unsafe fn put<T>(
    pointer: *mut T,
    name: &str,
    make: impl FnOnce() -> Status<T>,
) -> Status {
    check_array(pointer, 1, size_of::<T>(), name)?;
    make().map(|value| unsafe { pointer.write(value) })
}

/// Writes a result that the caller need not ask for.
pub(crate) unsafe fn offer<T>(pointer: *mut T, name: &str, value: T) -> Status {
    if pointer.is_null() { Ok(()) } else { unsafe { put(pointer, name, || Ok(value)) } }
}

/// Tells the caller where `own` is, and how long.
pub(crate) unsafe fn lend_bytes(own: &[u8], bytes: *mut *const u8, count: *mut usize) -> Status {
    unsafe { put(count, "count", || put(bytes, "bytes", || Ok(own.as_ptr())).and(Ok(own.len()))) }
}

/// What a handle points to.
pub(crate) unsafe fn handle<'a, T>(pointer: *const T, name: &str) -> Status<&'a T> {
    unsafe { pointer.as_ref() }.ok_or_else(|| null(name))
}

/// Makes a handle, and writes it to `pointer`.
pub(crate) unsafe fn put_new<T>(
    pointer: *mut *mut T,
    name: &str,
    make: impl FnOnce() -> Status<T>,
) -> Status {
    unsafe { put(pointer, name, || Ok(Box::into_raw(Box::new(make()?)))) }
}

pub(crate) unsafe fn free<T>(pointer: *mut T) {
    guard(|| {
        drop((!pointer.is_null()).then(|| unsafe { Box::from_raw(pointer) }));
        Ok(())
    });
}

/// Locks a handle that one thread at a time can be inside.
pub(crate) fn lock<T>(handle: &Mutex<T>) -> Status<MutexGuard<'_, T>> {
    match handle.try_lock() {
        Ok(inside) => Ok(inside),
        Err(TryLockError::WouldBlock) => Err(Fault::WorldBusy.into()),
        Err(TryLockError::Poisoned(_)) => {
            Err(failure(MANIPLE_ERROR_PANIC, "the library panicked earlier"))
        }
    }
}

pub(crate) fn check_reserved(reserved: usize) -> Status {
    if reserved == 0 { Ok(()) } else { Err(bad("reserved")) }
}

/// The handle in `bits`. One with no serial, such as 0, is a handle that no entity ever has.
#[inline]
pub fn entity(bits: u64) -> Entity {
    Entity::from_bits(bits).unwrap_or(Entity::NOBODY)
}

/// 0 is none.
#[inline]
pub fn optional(bits: u64) -> Option<Entity> {
    (bits != 0).then(|| entity(bits))
}

/// An entity as C has it. The handle that the engine gives for no one is 0 too.
#[inline]
pub(crate) fn bits(entity: impl Into<Option<Entity>>) -> u64 {
    entity.into().filter(|&entity| entity != Entity::NOBODY).map_or(0, Entity::to_bits)
}

/// A time as C has it, with `None` as for ever. The engine's times are below 292 years, so they fit.
pub(crate) fn nanoseconds(time: impl Into<Option<Duration>>) -> u64 {
    time.into().map_or(u64::MAX, |time| time.as_nanos() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maniple_last_error;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("a bug")), MANIPLE_ERROR_PANIC);
        assert_eq!(unsafe { CStr::from_ptr(maniple_last_error()) }, c"the library panicked");
    }
}
