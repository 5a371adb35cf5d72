//! Turns the rows of a battle's rosters into templates.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use maniple_core::{Definitions, TemplateDefinition, TemplateId, compare_names};

use super::options::{BattleOptions, PendingValue};
use super::plan::{Army, RosterContents};
use super::scope::Scope;
use super::{cells, row};
use crate::roster::{
    Content, Entry, Findings, Layout, Omission, Place, RosterError, RosterFile, RosterTable,
    RowOrigin, Source,
};
use crate::{Document, FileError, FileProblem, document};

pub(super) struct Roster {
    pub name: String,
    path: PathBuf,
    bytes: Arc<[u8]>,
    source: Arc<Source>,
    /// By their values, so that neither a name nor the order of the spreadsheet reaches a result.
    pub rows: Vec<RosterRow>,
    /// What was left out, each with its advice.
    pub notes: Vec<(FileError, &'static str)>,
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
        let origin = |row: &RosterRow| RowOrigin { source: self.source.clone(), place: row.place };
        self.rows.iter().map(move |row| (row.template, origin(row)))
    }

    pub(super) fn contents(&self) -> RosterContents {
        (self.name.clone(), self.path.clone(), self.bytes.clone())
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
    scope.at("name_column").require(!table.name_column.all().is_empty(), "the list is empty")?;
    let layout = Layout::new(table, definitions)
        .map_err(|(heading, problem)| scope.at("computed").at(heading).invalid(problem))?;
    let encoding =
        table.encoding.as_ref().map_or(Some(UTF_8), |own| Encoding::for_label(own.as_bytes()));
    let encoding = encoding.ok_or_else(|| {
        scope.at("encoding").invalid("expected an encoding, such as `windows-1252` or `shift_jis`")
    })?;
    let (path, bytes) = contents(&scope, document, (name, table), options)?;
    let file = path.display().to_string();

    let mut findings = Findings::default();
    let opened = RosterFile::open(&file, &bytes, encoding, &layout, &mut findings)?;
    let armies: Vec<_> = armies.iter().map(|army| &*army.name).collect();
    let mut entries = opened.entries(&layout, &armies, definitions, &mut findings);
    pending.retain_mut(|value| !cells::set(&mut entries, &layout, &base, definitions, value));
    let rows = define_rows(entries, &layout, &base, pending, definitions, &mut findings);
    let source = Arc::new(opened.source);
    let notes = findings.finish().map_err(|error| source.error(&error))?;
    if rows.is_empty() {
        let cause = notes.first().map_or(String::new(), |(note, _)| format!("; {note}"));
        let problem = format!("no row is a unit of this battle{cause}");
        return Err(FileError::new(&file, FileProblem::invalid(problem)));
    }
    let notes = notes.iter().map(|(note, advice)| (source.error(note), *advice)).collect();
    Ok(Roster { name: name.clone(), path, bytes, source, rows, notes })
}

/// Why an army is empty, with what the rosters left out, where its rows may be.
pub(super) fn no_units(rosters: &[Roster]) -> String {
    let note = rosters.iter().flat_map(|roster| &roster.notes).next();
    let cause = note.map_or(String::new(), |(note, _)| format!("; {note}"));
    format!("the army has no units{cause}")
}

/// The path and the bytes of a roster's file.
fn contents(
    scope: &Scope,
    document: &Document,
    (name, table): (&String, &RosterTable),
    options: &BattleOptions,
) -> Result<(PathBuf, Arc<[u8]>), FileError> {
    let in_file = |path: &Path, problem| FileError::new(&path.display().to_string(), problem);
    if let Some((path, bytes)) = options.roster_contents.get(name) {
        document::check_size(bytes.len()).map_err(|problem| in_file(path, problem))?;
        return Ok((path.clone(), bytes.clone()));
    }
    let folder = Path::new(document.name()).parent().unwrap_or(Path::new(""));
    let path = options.roster.clone().or_else(|| Some(folder.join(table.file.as_ref()?)));
    let path = path.ok_or_else(|| scope.invalid("the roster needs a `file`"))?;
    let opened = File::open(&path).map_err(|error| FileProblem::unreadable(&error));
    let bytes = opened.and_then(document::read_bytes).map_err(|problem| match options.roster {
        Some(_) => in_file(&path, problem),
        None => scope.at("file").invalid(format!("{}: {problem}", path.display())),
    })?;
    Ok((path, bytes.into()))
}

fn define_rows(
    mut entries: Vec<Entry>,
    layout: &Layout,
    base: &TemplateDefinition,
    pending: &mut Vec<PendingValue>,
    definitions: &mut Definitions,
    findings: &mut Findings,
) -> Vec<RosterRow> {
    entries.sort_by(|left, right| compare_names(&left.name, &right.name));
    let mut kinds: Vec<_> = (entries
        .chunk_by(|left, right| left.name.eq_ignore_ascii_case(&right.name)))
    .map(|namesakes| one_for_each_army(namesakes, layout, findings))
    .collect();
    // The names now order only the kinds that are alike in all else.
    kinds.sort_by_cached_key(|namesakes| {
        let postings = namesakes.iter().map(|entry| (entry.army, entry.count));
        let values = namesakes[0].values.iter().map(Content::sort_key);
        (Vec::from_iter(values), BTreeSet::from_iter(postings))
    });
    let mut rows = Vec::new();
    for namesakes in kinds {
        if !findings.is_before_error(namesakes[0].place) {
            continue;
        }
        let defined = define(namesakes[0], layout, base, pending, definitions);
        let Some(template) = findings.check(defined) else { continue };
        rows.extend(namesakes.iter().map(|&&Entry { army, count, place, .. }| RosterRow {
            template,
            army,
            count,
            place,
        }));
    }
    rows
}

/// One unit can serve in several armies, with a row for each. A row that repeats another adds nothing.
fn one_for_each_army<'a>(
    namesakes: &'a [Entry],
    layout: &Layout,
    findings: &mut Findings,
) -> Vec<&'a Entry> {
    let (first, mut by_army, mut kept) = (&namesakes[0], BTreeMap::new(), Vec::new());
    for entry in namesakes {
        let (name, earlier) = (&entry.name, *by_army.entry(entry.army).or_insert(entry));
        if entry.values != first.values {
            let problem = format!(
                "`{name}` has other values in row {}; rename one of them, or make `name_column` a \
                 list of columns that tell them apart",
                first.place.row
            );
            findings.refuse(layout.in_name(entry.place, problem));
        } else if entry.count != earlier.count {
            let problem =
                format!("`{name}` is also in row {}, with another count", earlier.place.row);
            findings.refuse(layout.in_name(entry.place, problem));
        } else if earlier.place == entry.place {
            kept.push(entry);
        } else if entry.count.is_some() {
            findings.leave_out(Omission::Repeat, entry.place, name);
        }
    }
    kept
}

fn define(
    entry: &Entry,
    layout: &Layout,
    base: &TemplateDefinition,
    pending: &mut Vec<PendingValue>,
    definitions: &mut Definitions,
) -> Result<TemplateId, RosterError> {
    let mut template = row::template(entry, layout, base, definitions)?;
    pending.retain_mut(|value| !row::set_value(&mut template, &entry.name, value));
    definitions.define(&entry.name, template).map_err(|error| match error.path() {
        [_, _, _, key] | [_, _, key, ..] => {
            RosterError::new(entry.place, format!("`{key}`: {}", error.problem()))
        }
        _ => layout.in_name(entry.place, error.problem().to_string()),
    })
}
