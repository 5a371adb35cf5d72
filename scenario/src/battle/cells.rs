//! Values that replace cells of a roster. Their keys are a row's name, a dot and a heading.

use std::collections::BTreeSet;

use maniple_core::{Definitions, TemplateDefinition, likely_spelling};

use super::cost::as_written;
use super::options::PendingValue;
use super::row::inherited;
use crate::document::{Edit, Replacement, Unit, after_name};
use crate::roster::{Content, Entry, Layout, Purpose, heading_key, read_dice};

/// Writes `pending` into each row that it names, and says if there was one. If its key is close to
/// a cell's, it is given a better reason for not being found.
pub(super) fn set(
    entries: &mut [Entry],
    layout: &Layout,
    base: &TemplateDefinition,
    definitions: &Definitions,
    pending: &mut PendingValue,
) -> bool {
    let (key, edit) = (pending.key, pending.edit);
    let (table, columns) = (layout.table, &layout.columns);
    let headings: Vec<_> = (columns.iter().filter(|(purpose, _)| takes(*purpose, edit)))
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
        let written = write(entry, layout, base, &wanted, edit).and_then(|()| {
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

/// Whether `edit` can be meant for such a column. One of tags under a parent can hold flags.
fn takes(purpose: Purpose, edit: &Edit) -> bool {
    !purpose.is_list()
        || (matches!(purpose, Purpose::Tags { parent: Some(_) }) && edit.flag().is_some())
}

/// `wanted` is the key of the cell's heading.
fn write(
    entry: &mut Entry,
    layout: &Layout,
    base: &TemplateDefinition,
    wanted: &str,
    edit: &Edit,
) -> Result<(), String> {
    if layout.table.count_column.as_deref().is_some_and(|heading| heading_key(heading) == wanted) {
        let count = edit.count(entry.count.map(|count| count as f64))?;
        if count < 0.0 || count.fract() != 0.0 {
            return Err(format!("{count} is not a count of units"));
        }
        entry.count = Some(count as u64);
    }
    for ((purpose, heading), content) in layout.columns.iter().copied().zip(&mut entry.values) {
        if heading_key(heading) != wanted || !takes(purpose, edit) {
            continue;
        }
        *content = match (purpose, &*content) {
            (Purpose::Dice { .. }, old) => Content::Dice(dice(old, edit)?),
            (Purpose::Tags { .. }, Content::List(_)) => {
                return Err("it is a list of tags, and no flag".to_owned());
            }
            (Purpose::Tags { .. }, old) => {
                edit.note(old);
                Content::Flag(edit.flag() == Some(true))
            }
            (_, &Content::Number(old)) => {
                Content::Number(edit.number(Some(as_written(old)))? as f32)
            }
            _ => Content::Number(edit.number(inherited(base, purpose).map(as_written))? as f32),
        };
    }
    Ok(())
}

fn dice(old: &Content, edit: &Edit) -> Result<[f32; 3], String> {
    edit.note(old);
    match (&edit.setting.value, old) {
        (Replacement::Text(text), _) => {
            read_dice(text).ok_or_else(|| format!("`{text}` is not dice, such as `2d6+4`"))
        }
        (Replacement::Relative(_, Unit::Percent), &Content::Dice([count, ..])) if count != 0.0 => {
            Err("dice have no share; add to their bonus, as with `+=2`".to_owned())
        }
        (Replacement::Relative(..), &Content::Dice([count, sides, bonus])) => {
            Ok([count, sides, edit.number(Some(as_written(bonus)))? as f32])
        }
        _ => Ok([0.0, 1.0, edit.number(None)? as f32]),
    }
}
