use std::fmt;

/// What is wrong with a definition or a name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DefinitionProblem {
    /// Nothing of the kind has this name.
    #[error("unknown {kind} `{name}`{}", hints(*other_kind, suggestion.as_deref()))]
    #[non_exhaustive]
    UnknownName {
        /// What was looked for, such as `attribute`.
        kind: &'static str,
        /// The name as it was given.
        name: String,
        /// A declared name with a close spelling.
        suggestion: Option<String>,
        /// Another kind that does have this name, such as `effect`.
        other_kind: Option<&'static str>,
    },
    /// The name is taken. Names match whatever their ASCII case.
    #[error("{kind} `{name}` is already defined")]
    #[non_exhaustive]
    DuplicateName {
        /// What was being defined.
        kind: &'static str,
        /// The name as it was first declared.
        name: String,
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
        limit: usize,
    },
}

fn hints(other_kind: Option<&str>, suggestion: Option<&str>) -> String {
    let other = other_kind.map(|kind| {
        let article = if kind.starts_with(['a', 'e']) { "an" } else { "a" };
        format!(", which is the name of {article} {kind}")
    });
    other.into_iter().chain(suggestion.map(|name| format!("; did you mean `{name}`?"))).collect()
}

impl DefinitionProblem {
    pub(crate) fn unknown(kind: &'static str, name: &str, suggestion: Option<String>) -> Self {
        Self::UnknownName { kind, name: name.to_owned(), suggestion, other_kind: None }
    }

    pub(crate) fn invalid(reason: impl Into<String>) -> Self {
        Self::Invalid { reason: reason.into() }
    }

    pub(crate) fn too_many(what: &'static str, limit: usize) -> Self {
        Self::TooMany { what, limit }
    }
}

/// A refused definition or an unknown name. The definitions are as they were.
#[derive(Clone, PartialEq, Eq)]
pub struct DefinitionError {
    path: Vec<String>,
    problem: Box<DefinitionProblem>,
}

impl DefinitionError {
    /// The keys and list positions that lead to the value at fault, as a file spells them:
    /// `["effects", "burn", "changes", "0", "attribute"]`. Empty for a failed look-up.
    pub fn path(&self) -> &[String] {
        &self.path
    }

    /// What is wrong there.
    pub fn problem(&self) -> &DefinitionProblem {
        &self.problem
    }

    /// If it is about an unknown name, adds the other kind that `kind_of` finds with that name.
    pub(crate) fn with_other_kind(
        mut self,
        kind_of: impl FnOnce(&str) -> Option<&'static str>,
    ) -> Self {
        if let DefinitionProblem::UnknownName { kind, name, other_kind, .. } = &mut *self.problem {
            *other_kind = kind_of(name).filter(|other| other != kind);
        }
        self
    }

    pub(crate) fn within(mut self, key: impl ToString) -> Self {
        self.path.insert(0, key.to_string());
        self
    }
}

impl From<DefinitionProblem> for DefinitionError {
    fn from(problem: DefinitionProblem) -> Self {
        Self { path: Vec::new(), problem: Box::new(problem) }
    }
}

impl fmt::Display for DefinitionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(formatter, "{}: ", self.path.join("."))?;
        }
        self.problem.fmt(formatter)
    }
}

/// The message, since this is what `unwrap` and a `main` that returns the error print.
impl fmt::Debug for DefinitionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}")
    }
}

impl std::error::Error for DefinitionError {}

pub(crate) type Checked<T> = Result<T, DefinitionError>;

/// Places an error under the key whose value was being checked.
pub(crate) trait At {
    fn at(self, key: impl ToString) -> Self;
}

impl<T> At for Checked<T> {
    fn at(self, key: impl ToString) -> Self {
        self.map_err(|error| error.within(key))
    }
}

pub(crate) fn require(holds: bool, reason: &str) -> Checked<()> {
    if holds { Ok(()) } else { Err(DefinitionProblem::invalid(reason).into()) }
}
