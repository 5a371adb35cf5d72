//! Output that is too long for memory, and so is written while the work goes on.

use std::fs::File;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};

use super::destination::{Destination, Output};
use super::error::{Cause, OutputError};
use super::file::Draft;

/// An output that has begun. A file keeps its old contents until [`finish`](Self::finish).
pub struct Spool {
    output: Output,
    /// Where a file's contents gather.
    scratch: Option<File>,
    failure: Receiver<io::Error>,
}

impl Spool {
    /// Also gives the writer. That never fails, so the work goes on for the sake of its other results.
    pub fn new(output: Output) -> Result<(Self, impl Write + Send), OutputError> {
        let open = || -> Result<(_, Box<dyn Write + Send>), Cause> {
            Ok(match &output.destination {
                Destination::Stream(stream) => (None, stream.open()?),
                Destination::File(path, kind) => {
                    let scratch = Draft::new(path, kind)?.scratch()?;
                    (Some(scratch.try_clone()?), Box::new(scratch))
                }
            })
        };
        let (scratch, writer) = open().map_err(|cause| output.error(cause))?;
        let (sender, failure) = mpsc::channel();
        Ok((Self { output, scratch, failure }, Tolerant { writer, failure: sender }))
    }

    /// Ends the output, whose writer must have been flushed.
    pub fn finish(self) -> Result<(), OutputError> {
        match self.failure.try_recv().map(Cause::from) {
            Ok(cause) if cause.is_harmless() => Ok(()),
            Ok(cause) => Err(self.output.error(cause)),
            Err(_) => self.scratch.map_or(Ok(()), |scratch| self.output.deliver(scratch)),
        }
    }
}

/// Reports its first error to the spool, and drops all that comes after it.
struct Tolerant {
    writer: Box<dyn Write + Send>,
    failure: Sender<io::Error>,
}

impl Tolerant {
    fn attempt(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if let Err(error) = action(&mut self.writer) {
            self.writer = Box::new(io::sink());
            // With the spool gone, the command has failed for another reason.
            _ = self.failure.send(error);
        }
    }
}

impl Write for Tolerant {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|writer| writer.write_all(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|writer| writer.flush());
        Ok(())
    }
}
