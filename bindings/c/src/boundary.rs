//! Errors, panics and pointers at the boundary.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use maniple::scenario::FileError;
use maniple::{DefinitionError, Entity, Error, Fault, SaveError};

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
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of this thread's last error, or "". It is valid until the thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn maniple_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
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
    _ = LAST_ERROR
        .try_with(|last| last.replace(CString::new(message.replace('\0', "")).unwrap_or_default()));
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

pub(crate) fn check_reserved(reserved: usize) -> Status {
    if reserved == 0 { Ok(()) } else { Err(bad("reserved")) }
}

/// The handle in `bits`. One with no serial, such as 0, is a handle that no entity ever has.
#[inline]
pub fn entity(bits: u64) -> Entity {
    Entity::from_bits(bits).unwrap_or(const { Entity::from_parts(u32::MAX, 1).unwrap() })
}

/// 0 is none.
#[inline]
pub fn optional(bits: u64) -> Option<Entity> {
    (bits != 0).then(|| entity(bits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("a bug")), MANIPLE_ERROR_PANIC);
        assert_eq!(unsafe { CStr::from_ptr(maniple_last_error()) }, c"the library panicked");
    }
}
