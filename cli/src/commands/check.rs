use std::io::{self, Write};
use std::path::PathBuf;

use maniple::scenario::{Document, FileError, Ruleset};

use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Check {
    /// A .toml or .json file
    file: PathBuf,
}

impl Check {
    pub fn run(self) -> Result<(), Failure> {
        let document = Document::load(&self.file)?;
        let summary = summarize(&document)?;
        Ok(writeln!(io::stdout(), "{}: ok: {summary}", document.name())?)
    }
}

/// Checks the file as the kind that its top-level keys show it to be.
fn summarize(document: &Document) -> Result<String, FileError> {
    Ruleset::from_document(document)?;
    Ok("definitions".to_owned())
}
