//! A file and its tree of values.

use std::fs::File;
use std::path::Path;

use encoding_rs::UTF_8;
use maniple_archetypes::FloatMode;

use super::bytes::{self, as_text, read_bytes};
use super::error::{FileError, FileProblem};
use super::node::{Node, Value};
use super::{json, toml};

/// The syntax of a file. Both have the same keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// TOML 1.1.
    Toml,
    /// JSON. An optional key may be `null`.
    Json,
}

impl Format {
    /// The format that the extension of `path` names, whatever its case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "toml" => Some(Self::Toml),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

/// A file whose syntax has been checked, and nothing else yet.
#[derive(Clone, Debug)]
pub struct Document {
    name: String,
    text: String,
    format: Format,
    pub(super) root: Node,
}

impl Document {
    /// The most bytes in a file: 64 MiB.
    pub const MOST_BYTES: usize = bytes::MOST_BYTES;

    /// Reads a `.toml` or `.json` file.
    ///
    /// # Errors
    /// It has another extension, cannot be read, passes a limit, or is not Unicode or not well formed.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let fail = |problem| FileError::new(&name, problem);
        let file = File::open(path).map_err(|error| fail(FileProblem::unreadable(&error)))?;
        let format = Format::of(path).ok_or_else(|| fail(FileProblem::UnknownFormat))?;
        Self::parse(&name, &as_text(&name, &read_bytes(file).map_err(fail)?, UTF_8)?, format)
    }

    /// Parses `text`. Errors call it `name`.
    ///
    /// # Errors
    /// It passes a limit or is not well formed.
    pub fn parse(name: &str, text: &str, format: Format) -> Result<Self, FileError> {
        let _mode = FloatMode::standard();
        bytes::check_size(text.len()).map_err(|problem| FileError::new(name, problem))?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let fail = |offset, problem| FileError::new(name, problem).at_offset(text, offset);
        let root = match format {
            Format::Toml => toml::parse(text),
            Format::Json => json::parse(text),
        }
        .map_err(|(offset, problem)| fail(offset, with_lookalike(problem, text, offset)))?;
        if !matches!(root.value, Value::Table(_)) {
            return Err(fail(root.offset, root.value.is_not("a table of keys")));
        }
        Ok(Self { name: name.to_owned(), text: text.to_owned(), format, root })
    }

    /// What errors call the file: its path, if it was loaded.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that was parsed.
    #[doc(hidden)]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The syntax of that text.
    #[doc(hidden)]
    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether the top level has `key`, whatever its ASCII case. This tells kinds of file apart.
    #[doc(hidden)]
    pub fn has_key(&self, key: &str) -> bool {
        self.root.entries().any(|(own, _)| own.eq_ignore_ascii_case(key))
    }

    /// An error at the keys and list positions `path`, or as far along them as the file goes.
    pub(crate) fn error(
        &self,
        path: &[impl AsRef<str>],
        problem: impl Into<FileProblem>,
    ) -> FileError {
        let mut path: Vec<_> = path.iter().map(|key| key.as_ref().to_owned()).collect();
        let problem = match problem.into() {
            FileProblem::Definition { error } => {
                path.extend_from_slice(error.path());
                FileProblem::Definition { error: error.problem().clone().into() }
            }
            other => other,
        };
        let nodes = path.iter().scan(&self.root, |node, key| {
            *node = node.child(key)?;
            Some(*node)
        });
        let error = FileError::new(&self.name, problem);
        match nodes.last() {
            Some(node) => error.at_offset(&self.text, node.offset),
            None => error,
        }
        .at_path(path)
    }
}

/// Text that was pasted from a page or typed in a word processor has signs that only look right. One
/// in the line of a syntax error is its likely cause.
fn with_lookalike(problem: FileProblem, text: &str, offset: usize) -> FileProblem {
    let FileProblem::Syntax { reason } = &problem else { return problem };
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |end| end + 1);
    let cure =
        text[start..].lines().next().unwrap_or_default().chars().find_map(|sign| match sign {
            '\u{a0}' | '\u{202f}' | '\u{3000}' | '\u{200b}' => {
                Some("a special space; type a plain one")
            }
            '“' | '”' | '„' | '‘' | '’' => Some("a curly quote; type a straight one"),
            '\u{2212}' | '\u{2013}' => Some("a dash; type `-` for a minus"),
            _ => None,
        });
    match cure {
        Some(cure) => FileProblem::Syntax { reason: format!("{reason}; the line has {cure}") },
        None => problem,
    }
}
