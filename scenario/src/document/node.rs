use maniple_core::compare_names;

use super::error::FileProblem;

/// The most tables and lists around one value.
const DEEPEST: usize = 32;

/// A tree, or the offset and cause of the first fault in its text.
pub(super) type Parsed<T = Node> = Result<T, (usize, FileProblem)>;

#[derive(Clone, Debug)]
pub(super) struct Node {
    /// Where its key begins in the text, or the value itself if it has no key.
    pub offset: usize,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Null,
    Flag(bool),
    /// Wide enough for both `i64` and `u64`.
    Integer(i128),
    Float(f64),
    Text(String),
    /// No key takes one, but the error should name the key.
    Date,
    List(Vec<Node>),
    /// In file order. No two keys are equal but for their case.
    Table(Vec<(String, Node)>),
}

impl Node {
    /// The value under a key, whatever its case, or at a list position.
    pub fn child(&self, key: &str) -> Option<&Node> {
        match &self.value {
            Value::List(items) => items.get(key.parse::<usize>().ok()?),
            Value::Table(entries) => {
                entries.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, node)| node)
            }
            _ => None,
        }
    }

    /// The entries of a table, but those that are `null`.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Node)> {
        let entries = match &self.value {
            Value::Table(entries) => entries.as_slice(),
            _ => &[],
        };
        (entries.iter())
            .filter(|(_, node)| !matches!(node.value, Value::Null))
            .map(|(key, node)| (key.as_str(), node))
    }
}

impl Value {
    pub fn table(mut entries: Vec<(String, Node)>) -> Parsed<Self> {
        entries.sort_by(|left, right| {
            compare_names(&left.0, &right.0).then(left.1.offset.cmp(&right.1.offset))
        });
        if let Some(pair) =
            entries.windows(2).find(|pair| pair[0].0.eq_ignore_ascii_case(&pair[1].0))
        {
            let (key, node) = &pair[1];
            return Err((node.offset, FileProblem::DuplicateKey { key: key.clone() }));
        }
        entries.sort_by_key(|(_, node)| node.offset);
        Ok(Self::Table(entries))
    }

    /// The problem of finding this where `expected` should be.
    pub fn is_not(&self, expected: impl ToString) -> FileProblem {
        let found = match self {
            Self::Null => "null".to_owned(),
            Self::Flag(flag) => flag.to_string(),
            Self::Integer(number) => number.to_string(),
            Self::Float(number) => format!("{number:?}"),
            Self::Text(text) => format!("the text {text:?}"),
            Self::Date => "a date or time".to_owned(),
            Self::List(_) => "a list".to_owned(),
            Self::Table(_) => "a table".to_owned(),
        };
        FileProblem::WrongValue { expected: expected.to_string(), found }
    }
}

pub(super) fn check_depth(depth: usize, offset: usize) -> Parsed<()> {
    if depth > DEEPEST {
        return Err((offset, FileProblem::too_many("levels of nesting", DEEPEST as u64)));
    }
    Ok(())
}
