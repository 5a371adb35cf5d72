//! Changes one value of a parsed file, named by its dotted key.

use maniple_core::likely_spelling;

use super::error::{FileError, FileProblem};
use super::node::{Node, Value};
use super::parsed::Document;
use super::setting::{Edit, Replacement, Unit, seconds, shifted};

fn number(number: f64) -> Value {
    match number.fract() == 0.0 && number.abs() < 1e19 {
        true => Value::Integer(number as i128),
        false => Value::Float(number),
    }
}

/// What `edit` makes of a number, a flag or text.
fn edited(old: &Value, edit: &Edit) -> Result<Value, String> {
    let (plain, time) = match old {
        Value::Integer(whole) => (Some(*whole as f64), None),
        Value::Float(float) => (Some(*float), None),
        Value::Text(text) => (None, seconds(text)),
        Value::Flag(_) => (None, None),
        _ => return Err("it is no number, flag or text".to_owned()),
    };
    match plain.or(time) {
        Some(number) => edit.note(number),
        None => edit.note(old),
    }
    match (old, edit.flag()) {
        (Value::Flag(_), Some(flag)) => return Ok(Value::Flag(flag)),
        (Value::Integer(_) | Value::Float(_), Some(flag)) => return Ok(number(flag.into())),
        _ => {}
    }
    match (old, &edit.setting.value) {
        (_, &Replacement::Long(long)) => return Ok(Value::Integer(long.into())),
        (&Value::Integer(whole), &Replacement::Relative(amount, Unit::Plain)) => {
            if let Value::Integer(amount) = number(amount) {
                return Ok(Value::Integer(whole + amount));
            }
        }
        _ => {}
    }
    let is_count = edit.setting.key.to_ascii_lowercase().ends_with(".count");
    Ok(match (&edit.setting.value, plain.or(time)) {
        (Replacement::Text(text), _) => Value::Text(text.clone()),
        // It stays text, so that a key which takes no time refuses it.
        (&Replacement::Relative(amount, unit), Some(old))
            if time.is_some() || unit == Unit::Seconds =>
        {
            Value::Text(format!("{}ns", (shifted(old, amount, unit) * 1e9).round()))
        }
        _ => number(if is_count { edit.count(plain) } else { edit.number(plain) }?),
    })
}

impl Document {
    /// Changes the number, flag or text at the edit's key.
    pub(crate) fn set(&mut self, edit: &Edit) -> Result<(), FileError> {
        let key = &edit.setting.key;
        set(&mut self.root, key, edit).map_err(|reason| self.cannot_set(key, &reason))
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

fn set(node: &mut Node, key: &str, edit: &Edit) -> Result<(), String> {
    let mut children: Vec<(Vec<String>, &mut Node)> = match &mut node.value {
        value if key.is_empty() => return edited(value, edit).map(|new| *value = new),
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
        return set(children[place].1, rest, edit);
    }
    let missing = key.split('.').next().unwrap_or(key);
    let known = children.iter().flat_map(|(names, _)| names).map(String::as_str);
    let deeper = children.iter().find(|(_, child)| child.child(missing).is_some());
    let deeper = deeper.and_then(|(names, _)| Some(format!("{}.{missing}", names.last()?)));
    Err(match deeper.as_deref().or_else(|| likely_spelling(missing, known)) {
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
