use std::io::{self, Write};

use maniple::scenario::Warning;

use crate::failure::Failure;
use crate::output::Output;

/// Prints `check`'s warnings on standard error. The work goes on if that is closed.
pub(super) fn warn(warnings: &[Warning]) {
    for warning in warnings {
        let label = if warning.is_note() { "note" } else { "warning" };
        _ = writeln!(io::stderr(), "{label}: {warning:#}");
    }
}

/// Prints the results of some work as one output, so that they are kept if standard output fails.
pub(super) fn print(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<(), Failure> {
    let mut text = Vec::new();
    write(&mut text)?;
    Ok(Output::standard().write(text)?)
}
