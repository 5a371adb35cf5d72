//! Renames within a stored definition.
//!
//! JSON does not say which of its strings are names, or of which kind. The compiler does: it gives
//! the kind of each unknown name and the path to it, and only that value is rewritten.

use serde_json::Value;

use super::{Kind, Migration, parse};
use crate::definition_error::Checked;
use crate::formula::code::Tally;
use crate::rules::is_in_word;
use crate::{DefinitionError, DefinitionProblem, Definitions};

/// The kind and the name that `error` calls unknown.
pub fn unknown_name(error: &DefinitionError) -> Option<(Kind, &str)> {
    let DefinitionProblem::UnknownName { kind, name, .. } = error.problem() else { return None };
    Some((Kind::from_name(kind)?, name))
}

/// `text`, a definition of `kind`, with today's names as far as it then compiles. `trial` is a copy
/// of today's definitions, to which nothing is added that has an id.
///
/// # Errors
/// It is no JSON.
pub fn with_new_names(
    trial: &mut Definitions,
    migration: &Migration,
    kind: Kind,
    text: &str,
) -> Checked<String> {
    let (mut tree, mut text): (Value, _) = (parse(text)?, text.to_owned());
    // Each round leaves one old name fewer.
    while let Err(error) = trial.rules_mut().try_text(kind, &text)
        && let Some((kind, old)) = unknown_name(&error)
        && let Some(new) = migration.resolve(kind, old).filter(|new| !new.eq_ignore_ascii_case(old))
        && (Rename { kind, old, new }).along(error.path(), &mut tree)
    {
        text = tree.to_string();
    }
    Ok(text)
}

#[derive(Clone, Copy)]
struct Rename<'a> {
    kind: Kind,
    old: &'a str,
    new: &'a str,
}

impl Rename<'_> {
    /// Renames at the end of `path`, or as far along it as `tree` goes. Returns whether it did.
    fn along(self, path: &[String], tree: &mut Value) -> bool {
        let Some((key, rest)) = path.split_first() else { return self.within(tree) };
        let child = match &mut *tree {
            Value::Array(items) => key.parse().ok().and_then(|place: usize| items.get_mut(place)),
            other => other.get_mut(key),
        };
        let Some(child) = child else { return self.within(tree) };
        if self.along(rest, child) {
            return true;
        }
        // The key itself is the name, as among a template's attributes.
        let table = tree.as_object_mut().filter(|_| key == self.old);
        table.is_some_and(|table| {
            let value = table.remove(key).unwrap_or_default();
            table.insert(self.new.to_owned(), value);
            true
        })
    }

    fn within(self, tree: &mut Value) -> bool {
        match tree {
            Value::String(text) => {
                let renamed = match text.eq_ignore_ascii_case(self.old) {
                    true => self.new.to_owned(),
                    false => self.in_formula(text),
                };
                std::mem::replace(text, renamed) != *text
            }
            Value::Array(items) => items.iter_mut().fold(false, |any, one| self.within(one) | any),
            Value::Object(table) => {
                table.values_mut().fold(false, |any, one| self.within(one) | any)
            }
            _ => false,
        }
    }

    fn in_formula(self, formula: &str) -> String {
        let (lower, old) = (formula.to_ascii_lowercase(), self.old.to_ascii_lowercase());
        let (mut renamed, mut copied) = (String::new(), 0);
        for (start, _) in lower.match_indices(&old) {
            let (before, after) = (&lower[..start], &lower[start + old.len()..]);
            let quotes = usize::from(before.ends_with('\'') && after.starts_with('\''));
            let before = before[..start - quotes].trim_end();
            let is_asked = |questions: &[&str]| {
                let call = before.strip_suffix('(').map(str::trim_end);
                let question = call.and_then(|call| call.rsplit_once('.'));
                question.is_some_and(|(_, question)| questions.contains(&question))
            };
            let is_read = match self.kind {
                Kind::Attribute => {
                    let is_call = after[quotes..].trim_start().starts_with('(');
                    (before.ends_with("source.") || before.ends_with("target.")) && !is_call
                }
                Kind::Tag => is_asked(&["has", Tally::Count.name()]),
                Kind::Effect => {
                    is_asked(&Tally::ALL.map(Tally::name)) && !is_asked(&[Tally::Count.name()])
                }
                _ => false,
            };
            if is_read && !after.starts_with(is_in_word) {
                let quote = if quotes == 0 && self.new.chars().all(is_in_word) { "" } else { "'" };
                renamed +=
                    &format!("{}{quote}{}{quote}", &formula[copied..start - quotes], self.new);
                copied = start + old.len() + quotes;
            }
        }
        renamed + &formula[copied..]
    }
}
