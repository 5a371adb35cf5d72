//! Changes one value of a parsed file, named by its dotted key.

use maniple_core::likely_spelling;

use super::error::{FileError, FileProblem};
use super::node::{Node, Value};
use super::parsed::Document;

/// What takes the place of a value.
#[derive(Clone, Debug)]
pub(crate) enum Replacement {
    Number(f64),
    Text(String),
}

impl Replacement {
    fn value(&self) -> Value {
        match *self {
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 1e19 => {
                Value::Integer(number as i128)
            }
            Self::Number(number) => Value::Float(number),
            Self::Text(ref text) => Value::Text(text.clone()),
        }
    }
}

impl Document {
    /// Puts `new` in place of the number or text at `key`.
    pub(crate) fn set(&mut self, key: &str, new: &Replacement) -> Result<(), FileError> {
        set(&mut self.root, key, new).map_err(|reason| self.cannot_set(key, &reason))
    }

    pub(crate) fn cannot_set(&self, key: &str, reason: &str) -> FileError {
        FileError::new(self.name(), FileProblem::invalid(format!("cannot set `{key}`: {reason}")))
    }
}

/// What follows `name` and its dot in `key`. Names can hold dots, so a key cannot just be split.
pub(crate) fn after_name<'a>(key: &'a str, name: &str) -> Option<&'a str> {
    let (head, rest) = key.split_at_checked(name.len())?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
    head.eq_ignore_ascii_case(name).then_some(rest)
}

fn set(node: &mut Node, key: &str, new: &Replacement) -> Result<(), String> {
    let mut children: Vec<(Vec<String>, &mut Node)> = match &mut node.value {
        value @ (Value::Integer(_) | Value::Float(_) | Value::Text(_)) if key.is_empty() => {
            *value = new.value();
            return Ok(());
        }
        _ if key.is_empty() => return Err("it is neither a number nor text".to_owned()),
        Value::Table(entries) => {
            entries.iter_mut().map(|(name, child)| (vec![name.clone()], child)).collect()
        }
        Value::List(items) => {
            items.iter_mut().enumerate().map(|(place, item)| (names(place, item), item)).collect()
        }
        _ => Vec::new(),
    };
    let matches = children.iter().enumerate().flat_map(|(place, (names, _))| {
        names.iter().filter_map(move |name| Some((after_name(key, name)?, place)))
    });
    if let Some((rest, place)) = matches.min_by_key(|(rest, _)| rest.len()) {
        return set(children[place].1, rest, new);
    }
    let missing = key.split('.').next().unwrap_or(key);
    let known = children.iter().flat_map(|(names, _)| names).map(String::as_str);
    Err(match likely_spelling(missing, known) {
        Some(close) => format!("the file has no `{missing}` there; did you mean `{close}`?"),
        None => format!("the file has no `{missing}` there"),
    })
}

fn names(place: usize, item: &Node) -> Vec<String> {
    match item.child("name").map(|name| &name.value) {
        Some(Value::Text(name)) => vec![place.to_string(), name.clone()],
        _ => vec![place.to_string()],
    }
}
