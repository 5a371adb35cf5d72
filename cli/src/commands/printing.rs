use std::io;

use crate::failure::Failure;
use crate::output::Output;

/// Prints the results of some work as one output, so that they are kept if standard output fails.
pub(super) fn print(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<(), Failure> {
    let mut text = Vec::new();
    write(&mut text)?;
    Ok(Output::standard().write(text)?)
}
