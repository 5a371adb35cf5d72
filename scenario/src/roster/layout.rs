//! What each column of a roster is for, and how a row becomes an entry.

use maniple_core::Definitions;

use super::armies::{self, Allegiance};
use super::cell::{Cell, whole_count};
use super::computed::{Computed, Refusal};
use super::content::{Content, Purpose};
use super::error::{Place, RosterError};
use super::findings::{Findings, Omission};
use super::grid::{Kind, Row};
use super::number::{DecimalMark, Readings};
use super::sheet::{Sheet, Wanted, key};
use super::table::RosterTable;

/// One row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub place: Place,
    pub name: String,
    /// Its index among the battle's armies.
    pub army: Option<usize>,
    pub count: Option<u64>,
    /// In the order of [`Layout::columns`].
    pub values: Vec<Content>,
}

/// A heading, and its index in the rows of the sheet.
type Column<'a> = (&'a str, usize);

pub(crate) struct Layout<'a> {
    pub table: &'a RosterTable,
    /// Those of a template, and then those that computed columns read and write.
    pub columns: Vec<(Purpose<'a>, &'a str)>,
    /// For each of `columns`, the key of its heading, and its index in the sheet unless it is computed.
    sources: Vec<(String, Option<usize>)>,
    names: Vec<Column<'a>>,
    army: Option<Column<'a>>,
    /// `None` also if the count is computed.
    count: Option<Column<'a>>,
    computed: Vec<Computed<'a>>,
    pub(super) wanted: Wanted<'a>,
}

impl<'a> Layout<'a> {
    pub(crate) fn new(
        table: &'a RosterTable,
        definitions: &Definitions,
    ) -> Result<Self, Refusal<'a>> {
        let computed = Computed::in_order(&table.computed, definitions)?;
        let formula = |heading: &str| computed.iter().find(|own| key(own.heading) == key(heading));
        let mut columns = table.columns();
        let lists = columns.iter().filter(|(purpose, _)| purpose.is_list()).map(|list| list.1);
        let words = table.name_column.all().iter().chain(&table.army_column).map(String::as_str);
        if let Some(column) = words.chain(lists).find_map(formula) {
            return Err((column.heading, "a formula gives a number, not a name".to_owned()));
        }
        for column in &computed {
            let headings = column.reads().chain([column.heading]);
            columns.extend(headings.map(|heading| (Purpose::Operand, heading)));
        }
        let mut wanted = Wanted::default();
        let mut in_sheet =
            |heading: &'a str| formula(heading).is_none().then(|| (heading, wanted.add(heading)));
        let names = table.name_column.all().iter().filter_map(|own| in_sheet(own)).collect();
        let army = table.army_column.as_deref().and_then(&mut in_sheet);
        let count = table.count_column.as_deref().and_then(&mut in_sheet);
        let sources = (columns.iter())
            .map(|&(_, heading)| (key(heading), in_sheet(heading).map(|(_, index)| index)))
            .collect();
        Ok(Self { table, columns, sources, names, army, count, computed, wanted })
    }

    /// An error in a row's name.
    pub(crate) fn in_name(&self, place: Place, problem: String) -> RosterError {
        RosterError::in_column(place, &self.table.name_column.all().join("` and `"), problem)
    }

    /// The units among the sheet's rows, down to the first bad one.
    pub(super) fn entries(
        &self,
        sheet: &Sheet,
        armies: &[&str],
        definitions: &Definitions,
        findings: &mut Findings,
    ) -> Vec<Entry> {
        let mark = self.table.decimal.or_else(|| self.decimal_mark(sheet));
        let mut entries = Vec::new();
        for row in &sheet.rows {
            if findings.is_before_error(row.place) {
                let entry = self.entry(row, mark, armies, definitions, findings);
                entries.extend(findings.check(entry).flatten());
            }
        }
        entries
    }

    /// `None` for a row that is left out.
    fn entry(
        &self,
        row: &Row,
        mark: Option<DecimalMark>,
        armies: &[&str],
        definitions: &Definitions,
        findings: &mut Findings,
    ) -> Result<Option<Entry>, RosterError> {
        let place = row.place;
        let cell =
            |(column, index): Column<'a>| Cell { place, column, field: &row.fields[index], mark };
        let mut leave_out = |omission, name: &str| {
            findings.leave_out(omission, place, name);
            Ok(None)
        };
        let words = self.names.iter().map(|&name| &*row.fields[name.1].text);
        let label = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        let sums = ["total", "totals", "grandtotal", "subtotal", "sum"];
        if sums.contains(&key(&label).trim_end_matches(':')) {
            return leave_out(Omission::Sums, &label);
        }
        // Such as the units of measure under the headings.
        if label.is_empty() && !row.has_number() {
            return leave_out(Omission::Remark, row.filled().next().map_or("", |own| &own.text));
        }
        let army = match self.army.map(cell) {
            None => None,
            Some(cell) => match armies::allegiance(cell, armies, &self.table.other_armies)? {
                Allegiance::Army(army) => Some(army),
                Allegiance::Listed => return Ok(None),
                Allegiance::Unknown => return leave_out(Omission::OtherArmy, &cell.field.text),
            },
        };
        let mut parts =
            self.names.iter().map(|&name| cell(name).words()).collect::<Result<Vec<_>, _>>()?;
        parts.retain(|part| !part.is_empty());
        if parts.is_empty() {
            return Err(self.in_name(place, "the cell is empty".to_owned()));
        }
        let count = self.count.map(|column| cell(column).count()).transpose()?;
        let values = (self.columns.iter().zip(&self.sources))
            .map(|(&(purpose, heading), (_, index))| match *index {
                Some(index) => cell((heading, index)).content(purpose, definitions),
                None => Ok(Content::Empty),
            })
            .collect::<Result<Vec<_>, _>>()?;
        let is_bare = values.iter().all(|value| *value == Content::Empty) && count.is_none();
        if is_bare && self.sources.iter().any(|(_, index)| index.is_some()) {
            return leave_out(Omission::Remark, &label);
        }
        let mut entry = Entry { place, name: parts.join(" "), army, count, values };
        self.compute(&mut entry, None, definitions)?;
        Ok(Some(entry))
    }

    /// Works out the computed columns: all, or those that follow from the column whose key is
    /// `changed`. An empty cell counts as 0, but a formula that reads only empty cells is empty.
    pub(crate) fn compute(
        &self,
        entry: &mut Entry,
        changed: Option<&str>,
        definitions: &Definitions,
    ) -> Result<(), RosterError> {
        let mut changed = changed.map(|key| vec![key.to_owned()]);
        for column in &self.computed {
            let own = key(column.heading);
            if let Some(changed) = &mut changed {
                if !column.reads().any(|read| changed.contains(&key(read))) {
                    continue;
                }
                changed.push(own.clone());
            }
            let place = entry.place;
            let refuse = |problem| RosterError::in_column(place, column.heading, problem);
            let number = |heading: &str| {
                let wanted = key(heading);
                self.sources.iter().zip(&entry.values).find_map(|((key, _), value)| match value {
                    Content::Number(number) if *key == wanted => Some(*number),
                    _ => None,
                })
            };
            let is_count =
                self.table.count_column.as_deref().is_some_and(|count| key(count) == own);
            let is_empty = column.reads().map(|read| number(read).is_none()).min() == Some(true);
            if is_empty && !is_count {
                continue;
            }
            let value =
                column.value(|read| number(read).unwrap_or(0.0), definitions).map_err(refuse)?;
            if is_count {
                let problem = || refuse(format!("{value} is not a count of units"));
                entry.count = Some(whole_count(value.into()).ok_or_else(problem)?);
            }
            for (index, _) in self.sources.iter().enumerate().filter(|(_, source)| source.0 == own)
            {
                entry.values[index] = match self.columns[index].0 {
                    Purpose::Dice { .. } => Content::Dice([0.0, 1.0, value]),
                    _ => Content::Number(value),
                };
            }
        }
        Ok(())
    }

    /// The mark that the file's other numbers prove. With no proof, commas between cells mean that no
    /// spreadsheet used them as the mark.
    fn decimal_mark(&self, sheet: &Sheet) -> Option<DecimalMark> {
        let columns = self.columns.iter().zip(&self.sources);
        let numeric =
            columns.filter_map(|((purpose, _), source)| source.1.filter(|_| purpose.is_numeric()));
        let numeric: Vec<_> = numeric.chain(self.count.map(|(_, index)| index)).collect();
        let cells = || {
            let fields =
                sheet.rows.iter().flat_map(|row| numeric.iter().map(|&at| &row.fields[at]));
            fields.filter(|field| field.kind == Kind::Text).map(|field| &field.text)
        };
        let mut proofs = cells().filter_map(|cell| Readings::of(cell).proves());
        match proofs.next() {
            Some(first) => proofs.all(|mark| mark == first).then_some(first),
            None => (sheet.separator == Some(b',') && !cells().any(|cell| cell.contains(',')))
                .then_some(DecimalMark::Point),
        }
    }
}
