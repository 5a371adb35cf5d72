//! The `maniple` command, and what the Python package shares with it.
//!
//! This library is internal and has no stable API.
#![allow(missing_docs)]

mod commands;
mod failure;
mod output;
mod threads;
mod wording;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::Parser;

pub use commands::battle::{
    After, Cells, Changes, Findings, Inquiry, Outputs, Question, RosterContents, Source,
    battle_file, fight_json, load_document,
};
pub use failure::Failure;

/// Runs the command line `arguments`, which start with the command's name, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let status = match commands::Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments.run().map_or_else(Failure::report, |()| 0),
        Err(answer) => {
            _ = answer.print();
            answer.exit_code() as u8
        }
    };
    // Only a Rust program does this as it ends.
    _ = io::stdout().flush();
    status
}
