//! What happens when host code fails.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use maniple_archetypes::FloatMode;
use maniple_core::{Error, Fault, HostError};

use super::recorder::Recorder;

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

    /// Runs host code, unless some has already failed. A failure goes on the tape.
    #[inline(always)]
    pub fn guard<T>(
        &mut self,
        recorder: &Recorder,
        code: impl FnOnce() -> Result<T, HostError>,
    ) -> Result<T, Fault> {
        self.check()?;
        contain(code).map_err(|message| {
            recorder.failed(&message);
            self.record(message)
        })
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

/// Tells a refusal of the engine's, which host code has only passed on, from the host's own error.
#[inline(always)]
pub(crate) fn sort_out_refusal<T>(
    result: Result<T, HostError>,
) -> Result<Result<T, Fault>, HostError> {
    result.map(Ok).or_else(|error| refusal_in(error).map(Err))
}

#[cold]
fn refusal_in(error: HostError) -> Result<Fault, HostError> {
    let fault = error.downcast_ref().map(Error::fault).or(error.downcast_ref().copied());
    fault.filter(|&fault| fault != Fault::HostFailed).ok_or(error)
}

#[cold]
fn panic_message(panic: &(dyn Any + Send)) -> Arc<str> {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    format!("{PANIC}{}", text.unwrap_or("no message")).into()
}
