//! Turns the rows of a battle's rosters into templates.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use maniple_core::{Definitions, TemplateDefinition, TemplateId, compare_names};

use super::options::{BattleOptions, PendingValue};
use super::orders::Scope;
use super::plan::Army;
use super::{cells, row};
use crate::roster::{Content, Entry, Place, RosterError, RosterTable, RowOrigin};
use crate::{Document, FileError, FileProblem, document};

pub(super) struct Roster {
    pub name: String,
    pub path: PathBuf,
    pub text: Arc<str>,
    /// By their values, so that neither a name nor the order of the spreadsheet reaches a result.
    pub rows: Vec<RosterRow>,
}

pub(super) struct RosterRow {
    pub template: TemplateId,
    pub army: Option<usize>,
    pub count: Option<u64>,
    place: Place,
}

impl Roster {
    /// Each row's template, and where the row is.
    pub(super) fn origins(&self) -> impl Iterator<Item = (TemplateId, RowOrigin)> {
        let file: Arc<str> = self.path.display().to_string().into();
        self.rows.iter().map(move |row| {
            (
                row.template,
                RowOrigin { file: file.clone(), text: self.text.clone(), place: row.place },
            )
        })
    }
}

pub(super) fn read(
    document: &Document,
    (name, table): (&String, &RosterTable),
    armies: &[Army],
    options: &BattleOptions,
    pending: &mut Vec<PendingValue>,
    definitions: &mut Definitions,
) -> Result<Roster, FileError> {
    let scope = Scope::new(document, definitions).at("rosters").at(name);
    let base = row::base_template(&scope, table)?;
    let folder = Path::new(document.name()).parent().unwrap_or(Path::new(""));
    let path = options.roster.clone().unwrap_or_else(|| folder.join(&table.file));
    let file = path.display().to_string();
    let given = options.roster_texts.get(name).map(|text| text.clone().into_bytes());
    let bytes =
        given.map_or_else(|| read_bytes(&path), Ok).map_err(|problem| match options.roster {
            Some(_) => FileError::new(&file, problem),
            None => scope.at("file").invalid(format!("{file}: {problem}")),
        })?;
    let text = document::as_text(&file, &bytes)?;
    let rows = (table.read(text))
        .and_then(|entries| define_rows(entries, table, &base, armies, pending, definitions))
        .map_err(|error| error.in_file(&file, text))?;
    Ok(Roster { name: name.clone(), path, text: text.into(), rows })
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, FileProblem> {
    document::read_bytes(File::open(path).map_err(|error| FileProblem::unreadable(&error))?)
}

fn define_rows(
    mut entries: Vec<Entry>,
    table: &RosterTable,
    base: &TemplateDefinition,
    armies: &[Army],
    pending: &mut Vec<PendingValue>,
    definitions: &mut Definitions,
) -> Result<Vec<RosterRow>, RosterError> {
    pending.retain_mut(|value| !cells::set(&mut entries, table, value));
    entries.sort_by(|left, right| compare_names(&left.name, &right.name));
    // One unit can serve in several armies, with a row for each.
    let mut kinds: Vec<_> =
        entries.chunk_by(|left, right| left.name.eq_ignore_ascii_case(&right.name)).collect();
    // The names now order only the kinds that are alike in all else.
    kinds.sort_by_cached_key(|namesakes| {
        let postings = namesakes.iter().map(|entry| (army(entry, table, armies).ok(), entry.count));
        let values = namesakes[0].values.iter().map(Content::sort_key);
        (Vec::from_iter(values), BTreeSet::from_iter(postings))
    });
    let mut rows = Vec::new();
    for namesakes in kinds {
        let first = &namesakes[0];
        let in_name = |entry: &Entry, problem: String| {
            RosterError::in_column(entry.place, &table.name_column, problem)
        };
        let mut template = row::template(first, table, base, definitions)?;
        pending.retain_mut(|value| !row::set_value(&mut template, &first.name, value));
        let template =
            (definitions.define(&first.name, template)).map_err(|error| match error.path() {
                [_, _, _, attribute] => {
                    RosterError::new(first.place, format!("`{attribute}`: {}", error.problem()))
                }
                [_, _, key, ..] => {
                    RosterError::new(first.place, format!("`{key}`: {}", error.problem()))
                }
                _ => in_name(first, error.problem().to_string()),
            })?;
        let mut rows_by_army = BTreeMap::new();
        for entry in namesakes {
            let army = army(entry, table, armies)?;
            let name = &entry.name;
            if let Some(row) = rows_by_army.insert(army, entry.place.row) {
                return Err(in_name(entry, format!("`{name}` is also in row {row}")));
            }
            if entry.values != first.values {
                let row = first.place.row;
                let problem = format!("`{name}` has other values in row {row}; rename one of them");
                return Err(in_name(entry, problem));
            }
            rows.push(RosterRow { template, army, count: entry.count, place: entry.place });
        }
    }
    Ok(rows)
}

fn army(entry: &Entry, table: &RosterTable, armies: &[Army]) -> Result<Option<usize>, RosterError> {
    let (Some(name), Some(column)) = (&entry.army, &table.army_column) else { return Ok(None) };
    let lower = name.to_lowercase();
    let place = armies.iter().position(|army| army.name.to_lowercase() == lower);
    place.map(Some).ok_or_else(|| {
        let known: Vec<_> = armies.iter().map(|army| &*army.name).collect();
        let problem = FileProblem::unknown("army", name, &known);
        RosterError::in_column(entry.place, column, problem.to_string())
    })
}
