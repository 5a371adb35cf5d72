use std::fmt;
use std::sync::Arc;

use crate::Fault;

/// An error from host code, such as a reactor. One that is an [`Error`] or a [`Fault`] is a refusal
/// that was passed on, and does not stop the world.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;

/// A refused call: a [`Fault`] to match on, and a message that names what is at fault.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    fault: Fault,
    subject: Option<Arc<str>>,
}

impl Error {
    #[doc(hidden)]
    pub fn about(fault: Fault, subject: impl Into<Arc<str>>) -> Self {
        Self { fault, subject: Some(subject.into()) }
    }

    /// What went wrong.
    pub fn fault(&self) -> Fault {
        self.fault
    }

    /// The name of the attribute, tag or parameter at fault, a policy's id and reason, the message of
    /// the host code that failed, or other words on the cause.
    pub fn subject(&self) -> Option<&str> {
        self.subject.as_deref()
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self { fault, subject: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.subject {
            Some(subject) => write!(formatter, "{}: {subject}", self.fault),
            None => self.fault.fmt(formatter),
        }
    }
}

/// The message, since this is what `unwrap` and a `main` that returns the error print.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self} ({})", self.fault.name())
    }
}

impl std::error::Error for Error {}
