//! Values that replace cells of a roster. Their keys are a row's name, a dot and a heading.

use maniple_core::likely_spelling;

use super::options::PendingValue;
use crate::document::after_name;
use crate::roster::{Content, Entry, Purpose, RosterTable, heading_key};

/// Writes `pending` into each row that it names, and says if there was one. If its key is close to
/// a cell's, it is given a better reason for not being found.
pub(super) fn set(entries: &mut [Entry], table: &RosterTable, pending: &mut PendingValue) -> bool {
    let (key, value) = (pending.key, pending.value);
    let columns = table.columns();
    let headings: Vec<_> = (columns.iter().filter(|(purpose, _)| !purpose.is_list()))
        .map(|&(_, heading)| heading)
        .chain(table.count_column.as_deref())
        .collect();
    let mut is_set = false;
    for entry in entries.iter_mut() {
        let Some(wanted) = after_name(key, &entry.name).map(heading_key) else { continue };
        if !headings.iter().any(|heading| heading_key(heading) == wanted) {
            let mut known = headings.clone();
            known.dedup();
            let known = known.join("`, `");
            pending.reason =
                Some(format!("the columns of numbers that the battle reads are `{known}`"));
            continue;
        }
        if table.count_column.as_deref().map(heading_key).as_ref() == Some(&wanted) {
            if value < 0.0 || value.fract() != 0.0 {
                pending.reason = Some(format!("{value} is not a count of units"));
                return false;
            }
            entry.count = Some(value as u64);
        }
        for (&(purpose, heading), content) in columns.iter().zip(&mut entry.values) {
            match purpose {
                _ if heading_key(heading) != wanted || purpose.is_list() => {}
                Purpose::Dice { .. } => *content = Content::Dice([0.0, 1.0, value as f32]),
                _ => *content = Content::Number(value as f32),
            }
        }
        is_set = true;
    }
    let row = key.rsplit_once('.').map_or(key, |(row, _)| row);
    if !is_set
        && pending.reason.is_none()
        && let Some(close) = likely_spelling(row, entries.iter().map(|entry| &*entry.name))
    {
        pending.reason = Some(format!("the roster has no row `{row}`; did you mean `{close}`?"));
    }
    is_set
}
