//! The engine's errors as the exceptions of `maniple.errors`.

use maniple::net::NetError;
use maniple::scenario::{FileError, FileProblem, StudyError};
use maniple::{DefinitionError, Fault, PatchError, SaveError};
use maniple_c::adapter::{Failure, refusal};
use maniple_cli::Failure as Stopped;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

use crate::records::variant;

/// An exception, in a type that the engine's errors can convert to.
pub struct Raised(pub PyErr);

pub type Result<T = ()> = std::result::Result<T, Raised>;

/// Calls `maker` in `maniple.errors`.
fn raise(maker: &str, arguments: impl for<'py> PyCallArgs<'py>) -> Raised {
    Python::attach(|py| {
        let made = py.import("maniple.errors").and_then(|own| own.call_method1(maker, arguments));
        Raised(made.map_or_else(|error| error, PyErr::from_value))
    })
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<maniple::Error> for Raised {
    fn from(error: maniple::Error) -> Self {
        let fault = error.fault();
        raise("_refusal", (error.to_string(), fault.name(), fault.code()))
    }
}

impl From<Fault> for Raised {
    fn from(fault: Fault) -> Self {
        maniple::Error::from(fault).into()
    }
}

impl From<StudyError> for Raised {
    fn from(stopped: StudyError) -> Self {
        if stopped.is_refusal() {
            return invalid(stopped);
        }
        let fault = stopped.error.fault();
        raise("_refusal", (stopped.to_string(), fault.name(), fault.code()))
    }
}

impl From<Stopped> for Raised {
    fn from(stopped: Stopped) -> Self {
        // Python's arguments have the names of the command's options.
        let message = stopped.to_string();
        let message = message.trim_start_matches("--").to_owned();
        match stopped {
            Stopped::File(error) => error.into(),
            Stopped::Fight(error) => error.into(),
            Stopped::Study(error) => error.into(),
            Stopped::Output(_) | Stopped::Unwritable(_) | Stopped::Late(_) => {
                Self(PyOSError::new_err(message))
            }
            _ => invalid(message),
        }
    }
}

impl From<Failure> for Raised {
    fn from(failure: Failure) -> Self {
        invalid(failure.message)
    }
}

impl From<DefinitionError> for Raised {
    fn from(error: DefinitionError) -> Self {
        raise("UnknownName", (error.to_string(),))
    }
}

impl From<FileError> for Raised {
    fn from(error: FileError) -> Self {
        match error.problem() {
            FileProblem::Unreadable { kind, .. } => {
                Self(std::io::Error::new(*kind, error.to_string()).into())
            }
            _ => {
                raise("DefinitionError", (error.to_string(), error.file().to_owned(), error.line()))
            }
        }
    }
}

impl From<SaveError> for Raised {
    fn from(error: SaveError) -> Self {
        match error {
            SaveError::Refused(error) => error.into(),
            SaveError::Io { error: ref cause, .. } => {
                Self(std::io::Error::new(cause.kind(), error.to_string()).into())
            }
            other => raise("SaveError", (other.to_string(),)),
        }
    }
}

impl From<PatchError> for Raised {
    fn from(error: PatchError) -> Self {
        match error {
            PatchError::Refused(error) => error.into(),
            other => raise("PatchError", (other.to_string(),)),
        }
    }
}

impl From<NetError> for Raised {
    fn from(error: NetError) -> Self {
        raise("NetError", (error.to_string(), variant(&error)))
    }
}

/// The refusal that a listener or the receiver passes on by raising `error`. Any other exception is its own.
pub fn refusal_in(py: Python, error: PyErr) -> PyResult<Fault> {
    let refused = py.import("maniple.errors")?.getattr("Refused")?;
    let code = || error.value(py).getattr("code").ok()?.extract().ok();
    let fault = error.is_instance(py, &refused).then(code).flatten().and_then(refusal);
    fault.ok_or(error)
}

pub fn invalid(message: impl ToString) -> Raised {
    Raised(PyValueError::new_err(message.to_string()))
}

pub fn unknown(what: &str, name: &str, known: impl Iterator<Item = &'static str>) -> Raised {
    let known = known.collect::<Vec<_>>().join(", ");
    raise("UnknownName", (format!("there is no {what} `{name}`; expected one of {known}"),))
}
