//! What happens when host code fails.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use maniple_archetypes::FloatMode;
use maniple_core::{Fault, HostError};

/// How the message of a panic begins.
pub(crate) const PANIC: &str = "panic: ";

/// The message of the first error or panic in host code. After it no more host code runs, and the
/// world refuses every change until it is restored.
#[derive(Default)]
pub(crate) struct Failure(pub Option<Arc<str>>);

impl Failure {
    #[inline(always)]
    pub fn check(&self) -> Result<(), Fault> {
        if self.0.is_some() { Err(Fault::HostFailed) } else { Ok(()) }
    }

    /// Runs host code, unless some has already failed.
    #[inline(always)]
    pub fn guard<T>(&mut self, code: impl FnOnce() -> Result<T, HostError>) -> Result<T, Fault> {
        self.check()?;
        contain(code).map_err(|message| self.record(message))
    }

    #[cold]
    pub fn record(&mut self, message: Arc<str>) -> Fault {
        self.0.get_or_insert(message);
        Fault::HostFailed
    }
}

/// Turns an error or a panic into its message, and undoes any change to the floating-point mode.
#[inline(always)]
pub(crate) fn contain<T>(code: impl FnOnce() -> Result<T, HostError>) -> Result<T, Arc<str>> {
    let ending = catch_unwind(AssertUnwindSafe(code));
    FloatMode::reset();
    match ending {
        Ok(result) => result.map_err(|error| error.to_string().into()),
        Err(panic) => Err(panic_message(&*panic)),
    }
}

#[cold]
fn panic_message(panic: &(dyn Any + Send)) -> Arc<str> {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    format!("{PANIC}{}", text.unwrap_or("no message")).into()
}
