//! Values that replace cells of a roster. Their keys are a row's name, a dot and a heading.

use std::collections::BTreeSet;

use maniple_core::{Definitions, likely_spelling};

use super::options::PendingValue;
use crate::document::{Replacement, after_name};
use crate::roster::{Content, Entry, Layout, Purpose, heading_key, read_dice};

/// Writes `pending` into each row that it names, and says if there was one. If its key is close to
/// a cell's, it is given a better reason for not being found.
pub(super) fn set(
    entries: &mut [Entry],
    layout: &Layout,
    definitions: &Definitions,
    pending: &mut PendingValue,
) -> bool {
    let (key, value) = (pending.key, pending.value);
    let (table, columns) = (layout.table, &layout.columns);
    let headings: Vec<_> = (columns.iter().filter(|(purpose, _)| !purpose.is_list()))
        .map(|&(_, heading)| heading)
        .chain(table.count_column.as_deref())
        .collect();
    let mut is_set = false;
    for entry in entries.iter_mut() {
        let Some(wanted) = after_name(key, &entry.name).map(heading_key) else { continue };
        if !headings.iter().any(|heading| heading_key(heading) == wanted) {
            let (mut known, mut seen) = (headings.clone(), BTreeSet::new());
            known.retain(|heading| seen.insert(heading_key(heading)));
            let known = known.join("`, `");
            pending.reason =
                Some(format!("the columns of numbers that the battle reads are `{known}`"));
            continue;
        }
        let written = write(entry, layout, &wanted, value).and_then(|()| {
            layout.compute(entry, Some(&wanted), definitions).map_err(|error| error.to_string())
        });
        if let Err(reason) = written {
            pending.reason = Some(reason);
            return false;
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

/// `wanted` is the key of the cell's heading.
fn write(
    entry: &mut Entry,
    layout: &Layout,
    wanted: &str,
    value: &Replacement,
) -> Result<(), String> {
    let number = || match value {
        Replacement::Number(number) => Ok(*number),
        Replacement::Text(text) => Err(format!("`{text}` is not a number")),
    };
    if layout.table.count_column.as_deref().is_some_and(|heading| heading_key(heading) == wanted) {
        let count = number()?;
        if count < 0.0 || count.fract() != 0.0 {
            return Err(format!("{count} is not a count of units"));
        }
        entry.count = Some(count as u64);
    }
    for ((purpose, heading), content) in layout.columns.iter().copied().zip(&mut entry.values) {
        *content = match (purpose, value) {
            _ if heading_key(heading) != wanted || purpose.is_list() => continue,
            (Purpose::Dice { .. }, Replacement::Text(text)) => Content::Dice(
                read_dice(text).ok_or_else(|| format!("`{text}` is not dice, such as `2d6+4`"))?,
            ),
            (Purpose::Dice { .. }, _) => Content::Dice([0.0, 1.0, number()? as f32]),
            _ => Content::Number(number()? as f32),
        };
    }
    Ok(())
}
