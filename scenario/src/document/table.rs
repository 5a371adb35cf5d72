use maniple_core::likely_spelling;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;

use super::deserializer::Entries;
use super::error::{FileError, FileProblem};
use super::mismatch::Mismatch;
use super::node::{Node, Value};
use super::parsed::Document;

/// One table of a document, read a key at a time. It remembers which keys were asked for, so that
/// [`finish`](Self::finish) or [`rest`](Self::rest) can refuse the others.
pub(crate) struct Table<'a> {
    document: &'a Document,
    node: &'a Node,
    path: Vec<String>,
    asked: Vec<&'a str>,
}

impl<'a> Table<'a> {
    pub(super) fn new(document: &'a Document, node: &'a Node, path: Vec<String>) -> Self {
        Self { document, node, path, asked: Vec::new() }
    }

    pub fn optional<T: Deserialize<'a>>(&mut self, key: &'a str) -> Result<Option<T>, FileError> {
        let value = self.ask(key).map(T::deserialize).transpose();
        value.map_err(|mismatch| self.refuse(mismatch.within(key)))
    }

    pub fn required<T: Deserialize<'a>>(&mut self, key: &'a str) -> Result<T, FileError> {
        self.optional(key)?.ok_or_else(|| {
            match likely_spelling(key, self.unasked().map(|(key, _)| key)) {
                Some(typo) => self.error(&[typo], FileProblem::unknown("key", typo, &[key])),
                None => self.error(&[], FileProblem::MissingKey { key: key.to_owned() }),
            }
        })
    }

    /// The tables in the list under `key`: none if it is left out.
    pub fn tables(&mut self, key: &'a str) -> Result<Vec<Table<'a>>, FileError> {
        let items = match self.ask(key).map(|node| &node.value) {
            None => &[],
            Some(Value::List(items)) => items.as_slice(),
            Some(other) => {
                let expected = format!("a list of tables, which TOML writes as [[{key}]]");
                return Err(self.error(&[key], other.is_not(expected)));
            }
        };
        let tables = items.iter().enumerate().map(|(place, item)| {
            let path = [self.path.as_slice(), &[key.to_owned(), place.to_string()]].concat();
            match item.value {
                Value::Table(_) => Ok(Self::new(self.document, item, path)),
                _ => Err(self.document.error(&path, item.value.is_not("a table"))),
            }
        });
        tables.collect()
    }

    /// Reads the keys that nobody has asked for as one value, which should deny unknown fields.
    pub fn rest<T: Deserialize<'a>>(&self) -> Result<T, FileError> {
        let entries = MapAccessDeserializer::new(Entries::new(self.unasked()));
        T::deserialize(entries).map_err(|mut mismatch| {
            if let ([key], FileProblem::Unknown { what: "key", known, .. }) =
                (mismatch.path.as_slice(), &mismatch.problem)
            {
                let known = known.iter().map(String::as_str).chain(self.asked.iter().copied());
                mismatch.problem = FileProblem::unknown("key", key, &known.collect::<Vec<_>>());
            }
            self.refuse(mismatch)
        })
    }

    /// Refuses any key that nobody has asked for.
    pub fn finish(&self) -> Result<(), FileError> {
        match self.unasked().next() {
            Some((key, _)) => {
                Err(self.error(&[key], FileProblem::unknown("key", key, &self.asked)))
            }
            None => Ok(()),
        }
    }

    /// An error at `path` below this table. A `DefinitionError` adds its own path to that.
    pub fn error(&self, path: &[&str], problem: impl Into<FileProblem>) -> FileError {
        self.document.error(&self.path_to(path), problem)
    }

    /// The path from the top level to `path` below this table.
    pub fn path_to(&self, path: &[&str]) -> Vec<String> {
        self.path.iter().cloned().chain(path.iter().map(|&key| key.to_owned())).collect()
    }

    fn ask(&mut self, key: &'a str) -> Option<&'a Node> {
        if !self.asked.contains(&key) {
            self.asked.push(key);
        }
        self.node.child(key).filter(|node| !matches!(node.value, Value::Null))
    }

    fn unasked(&self) -> impl Iterator<Item = (&'a str, &'a Node)> {
        let asked = |key: &str| self.asked.iter().any(|asked| asked.eq_ignore_ascii_case(key));
        self.node.entries().filter(move |(key, _)| !asked(key))
    }

    fn refuse(&self, mismatch: Mismatch) -> FileError {
        self.document.error(&[self.path.clone(), mismatch.path].concat(), mismatch.problem)
    }
}

impl Document {
    /// The top level, with no key taken yet.
    pub(crate) fn root(&self) -> Table<'_> {
        Table::new(self, &self.root, Vec::new())
    }
}
