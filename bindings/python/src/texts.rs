//! The text of a file, which Python keeps for its pickles.

use std::path::PathBuf;

use maniple::scenario::{Document, Format};
use pyo3::prelude::*;

use crate::errors::Result;

/// What errors call a file, its text, and whether that is JSON.
pub type Text = (String, String, bool);

pub fn parse((name, text, json): &Text) -> Result<Document> {
    Ok(Document::parse(name, text, if *json { Format::Json } else { Format::Toml })?)
}

pub fn text_of(document: &Document) -> Text {
    (document.name().to_owned(), document.text().to_owned(), document.format() == Format::Json)
}

#[pyfunction]
pub fn read_document(path: PathBuf) -> Result<Text> {
    Ok(text_of(&Document::load(&path)?))
}
