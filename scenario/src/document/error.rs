use std::fmt::{self, Display};
use std::io;

use maniple_core::{DefinitionError, likely_spelling};

/// The characters of a line that an excerpt keeps on each side of the fault.
const EXCERPT_REACH: usize = 80;

/// The most characters that a message prints of one path or cause, which can quote the file.
const LONGEST_QUOTE: usize = 600;

/// What is wrong with a file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FileProblem {
    /// The system could not read it.
    #[error("cannot read the file: {reason}")]
    #[non_exhaustive]
    Unreadable {
        /// The kind of failure.
        kind: io::ErrorKind,
        /// The system's words.
        reason: String,
    },
    /// Its extension names no format.
    #[error("the file's name must end in .toml or .json")]
    UnknownFormat,
    /// Its bytes are neither UTF-8, nor UTF-16 after a byte order mark.
    #[error("the file is not UTF-8 text; save it as UTF-8")]
    NotUtf8,
    /// It is not well formed.
    #[error("{reason}")]
    #[non_exhaustive]
    Syntax {
        /// The parser's words.
        reason: String,
    },
    /// A key, or a word from a fixed list, that means nothing in its place.
    #[error("unknown {what} `{name}`; {}", match suggestion {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("expected one of {}", known.join(", ")),
    })]
    #[non_exhaustive]
    Unknown {
        /// What it should have been, such as `key`.
        what: &'static str,
        /// What the file has.
        name: String,
        /// What the place takes.
        known: Vec<String>,
        /// The one of those that has a close spelling.
        suggestion: Option<String>,
    },
    /// A key that cannot be left out was.
    #[error("missing key `{key}`")]
    #[non_exhaustive]
    MissingKey {
        /// The key.
        key: String,
    },
    /// One table has a key twice.
    #[error("`{key}` is given twice; keys match whatever their case")]
    #[non_exhaustive]
    DuplicateKey {
        /// Its second spelling.
        key: String,
    },
    /// A value of the wrong type, or out of its type's range.
    #[error("expected {expected}, found {found}")]
    #[non_exhaustive]
    WrongValue {
        /// What the key takes.
        expected: String,
        /// What the file has.
        found: String,
    },
    /// A value breaks a rule.
    #[error("{reason}")]
    #[non_exhaustive]
    Invalid {
        /// The rule, in words.
        reason: String,
    },
    /// A stated limit was passed.
    #[error("too many {what}: the limit is {limit}")]
    #[non_exhaustive]
    TooMany {
        /// What there are too many of.
        what: &'static str,
        /// The most that there can be.
        limit: u64,
    },
    /// A bad definition, or a name that none declares.
    #[error(transparent)]
    #[non_exhaustive]
    Definition {
        /// The refusal. Its path has moved to [`FileError::path`].
        #[from]
        error: DefinitionError,
    },
}

impl FileProblem {
    pub(crate) fn invalid(reason: impl ToString) -> Self {
        Self::Invalid { reason: reason.to_string() }
    }

    pub(crate) fn too_many(what: &'static str, limit: u64) -> Self {
        Self::TooMany { what, limit }
    }

    pub(crate) fn unreadable(error: &io::Error) -> Self {
        Self::Unreadable { kind: error.kind(), reason: error.to_string() }
    }

    pub(crate) fn unknown(what: &'static str, name: &str, known: &[&str]) -> Self {
        Self::Unknown {
            what,
            name: name.to_owned(),
            known: known.iter().map(|&name| name.to_owned()).collect(),
            suggestion: likely_spelling(name, known.iter().copied()).map(str::to_owned),
        }
    }
}

/// A refused file. It prints as `FILE:LINE: KEY.PATH: cause`, and with `{:#}` the line of the file
/// follows. Control characters from the file never reach the output.
#[derive(Clone, PartialEq)]
pub struct FileError(Box<Details>);

#[derive(Clone, PartialEq)]
struct Details {
    file: String,
    line: Option<usize>,
    /// Part of the line, and how many of its characters come before the fault.
    excerpt: Option<(String, usize)>,
    path: Vec<String>,
    problem: FileProblem,
}

impl FileError {
    /// The file's path, or the name that its text was given.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The line, counted from 1, unless the fault is with the file as a whole.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The keys, and list positions counted from 0, that lead to the value at fault.
    pub fn path(&self) -> &[String] {
        &self.0.path
    }

    /// The cause, with a likely spelling where there is one.
    pub fn problem(&self) -> &FileProblem {
        &self.0.problem
    }

    pub(crate) fn new(file: &str, problem: FileProblem) -> Self {
        let file = file.to_owned();
        Self(Box::new(Details { file, line: None, excerpt: None, path: Vec::new(), problem }))
    }

    pub(crate) fn with_problem(mut self, problem: FileProblem) -> Self {
        self.0.problem = problem;
        self
    }

    pub(crate) fn at_path(mut self, path: Vec<String>) -> Self {
        self.0.path = path;
        self
    }

    /// Takes the line and its excerpt from byte `offset` of `text`.
    pub(crate) fn at_offset(mut self, text: &str, offset: usize) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let head = before.rsplit('\n').next().unwrap_or_default();
        let head = &head[head.char_indices().nth_back(EXCERPT_REACH).map_or(0, |(at, _)| at)..];
        let tail = after.lines().next().unwrap_or_default().chars().take(EXCERPT_REACH);
        let excerpt = head.chars().chain(tail).map(printable).collect();
        self.0.line = Some(before.matches('\n').count() + 1);
        self.0.excerpt = Some((excerpt, head.chars().count()));
        self
    }
}

fn printable(character: char) -> char {
    match character {
        '\t' | '\n' | '\r' => ' ',
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

fn quote(text: &str) -> String {
    let cut = text.chars().nth(LONGEST_QUOTE).map(|_| '…');
    text.chars().take(LONGEST_QUOTE).map(printable).chain(cut).collect()
}

impl Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, line, excerpt, path, problem } = &*self.0;
        formatter.write_str(&quote(file))?;
        if let Some(line) = line {
            write!(formatter, ":{line}")?;
        }
        if !path.is_empty() {
            write!(formatter, ": {}", quote(&path.join(".")))?;
        }
        write!(formatter, ": {}", quote(&problem.to_string()))?;
        if let (true, Some(line), Some((text, column))) = (formatter.alternate(), line, excerpt) {
            let width = line.to_string().len() + 2;
            write!(formatter, "\n{line:width$} | {text}\n{:width$} | {:column$}^", "", "")?;
        }
        Ok(())
    }
}

/// The message, since this is what `unwrap` and a `main` that returns the error print.
impl fmt::Debug for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self:#}")
    }
}

impl std::error::Error for FileError {}
