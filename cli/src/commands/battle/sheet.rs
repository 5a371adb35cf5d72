//! Findings as CSV: a grid for a matrix, and one figure in each row for the rest.

use std::io;

use maniple::scenario::{
    EvenPoint, Gate, Matrix, MatrixComparison, Mean, Rate, StudyResult, Sweep, TemplateStudy,
};
use serde_json::json;

use super::columns::Row;
use super::findings::Findings;
use crate::output::Kind;
use crate::wording::printable;

pub(super) const KIND: Kind = Kind { option: "--csv", name: "a sheet of results", recognizes };

const FIGURE_HEADINGS: [&str; 7] = ["case", "army", "name", "measure", "value", "low", "high"];
const GRID_HEADINGS: [&str; 3] = ["rank", "name", "score"];
/// Without it, Excel reads a file in the system's code page.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// The signs that start a formula, and their full-width forms.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// What a matrix's grid says of each row against each column.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Cells {
    #[default]
    Wins,
    Margin,
    TimeOuts,
}

fn recognizes(head: &[u8]) -> bool {
    let head = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head);
    let line = |headings: &[&str]| format!("\"{}\"", headings.join("\",\""));
    [line(&FIGURE_HEADINGS), line(&GRID_HEADINGS)]
        .iter()
        .any(|own| head.starts_with(own.as_bytes()))
}

/// A spreadsheet runs a cell that starts as a formula does, unless an apostrophe comes first.
///
/// One that splits at another separator does not see a name's quotes, so a cell can start after any
/// separator in the name. No tab is left in a printable name.
fn text(name: &str) -> String {
    let guarded = |part: &str| {
        let start = part.trim_start_matches(|sign: char| sign.is_whitespace() || sign == '"');
        if start.starts_with(FORMULA_SIGNS) { format!("'{part}") } else { part.to_owned() }
    };
    printable(name).split_inclusive([',', ';']).map(guarded).collect()
}

/// Six decimals hide the rounding of the sums, which would show a mean of 26.08 as 26.0799999999.
fn rounded(figure: f64) -> String {
    ((figure * 1e6).round() / 1e6 + 0.0).to_string()
}

pub(super) fn bytes(findings: &Findings, cells: Cells) -> io::Result<Vec<u8>> {
    let mut sheet =
        Sheet { case: String::new(), rows: vec![FIGURE_HEADINGS.map(String::from).into()] };
    match findings {
        Findings::Runs(result) => sheet.study("", result),
        Findings::Matrix(matrix) => sheet.rows = grid(matrix, cells),
        Findings::MatrixComparison(found, _) => sheet.matrices(found),
        Findings::Gate(gate) => sheet.gate(gate),
        Findings::Sweep(found) => {
            found
                .points
                .iter()
                .for_each(|point| sheet.study(&point.value.to_string(), &point.study));
            sheet.even_point(found);
        }
        Findings::Comparison(comparison, _) => {
            sheet.study("before", &comparison.before);
            sheet.study("after", &comparison.after);
            sheet.case = "change".to_owned();
            sheet.mean(["", "", "seconds"], &comparison.seconds);
            for army in &comparison.armies {
                sheet.mean([&army.name, "", "win_rate"], &army.wins);
                sheet.mean([&army.name, "", "margin"], &army.margin);
                sheet.mean([&army.name, "", "survivors"], &army.survivors);
            }
        }
    }
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder.quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    sheet.rows.iter().try_for_each(|row| writer.write_record(row))?;
    let bytes = writer.into_inner().map_err(csv::IntoInnerError::into_error)?;
    // ASCII is the same in every code page, and some scripts would take the mark for part of a heading.
    Ok(if bytes.is_ascii() { bytes } else { [BYTE_ORDER_MARK, &bytes].concat() })
}

fn grid(matrix: &Matrix, cells: Cells) -> Vec<Row> {
    const FIRST: usize = GRID_HEADINGS.len();
    let names = matrix.ranking.iter().map(|kind| text(&kind.name));
    let header: Row = GRID_HEADINGS.map(String::from).into_iter().chain(names).collect();
    let mut rows = vec![header];
    for (place, kind) in matrix.ranking.iter().enumerate() {
        let mut row = vec![(place + 1).to_string(), text(&kind.name), rounded(kind.score)];
        row.resize(FIRST + matrix.ranking.len(), String::new());
        rows.push(row);
    }
    for pair in &matrix.matchups {
        let [first, second] = match cells {
            Cells::Wins => [pair.wins.rate, pair.losses.rate],
            Cells::Margin => [pair.margin.mean, -pair.margin.mean],
            Cells::TimeOuts => [pair.time_outs as f64 / matrix.runs as f64; 2],
        };
        rows[1 + pair.first][FIRST + pair.second] = rounded(first);
        rows[1 + pair.second][FIRST + pair.first] = rounded(second);
    }
    rows
}

struct Sheet {
    case: String,
    rows: Vec<Row>,
}

impl Sheet {
    fn row(&mut self, labels: [&str; 3], figures: [String; 3]) {
        self.rows
            .push([self.case.clone()].into_iter().chain(labels.map(text)).chain(figures).collect());
    }

    fn figure(&mut self, labels: [&str; 3], value: impl ToString) {
        self.row(labels, [value.to_string(), String::new(), String::new()]);
    }

    fn rate(&mut self, labels: [&str; 3], rate: &Rate) {
        self.row(labels, [rate.rate, rate.low, rate.high].map(rounded));
    }

    fn mean(&mut self, labels: [&str; 3], mean: &Mean) {
        self.row(labels, [mean.mean, mean.low, mean.high].map(rounded));
    }

    /// The case is the verdict.
    fn gate(&mut self, gate: &Gate) {
        for check in &gate.checks {
            self.case = json!(check.verdict).as_str().unwrap_or_default().to_owned();
            self.mean([&check.army, &check.expected, check.measure], &check.value);
        }
    }

    fn even_point(&mut self, found: &Sweep) {
        let figures = match found.even {
            EvenPoint::Solved { value, low, high } => [Some(value), low, high],
            EvenPoint::Between { low, high } => [None, Some(low), Some(high)],
            EvenPoint::At { value } => [Some(value), None, None],
            _ => return,
        };
        // A sweep's cases stay numbers, so that a spreadsheet can chart them.
        self.case = found.points[found.nearest].value.to_string();
        let figures = figures.map(|figure| figure.map(|own| own.to_string()).unwrap_or_default());
        self.row(["", &found.key, "even_at"], figures);
    }

    /// The army is a kind of unit, and the name its enemy.
    fn matrices(&mut self, found: &MatrixComparison) {
        for (case, matrix) in [("before", &found.before), ("after", &found.after)] {
            self.case = case.to_owned();
            for kind in &matrix.ranking {
                self.figure([&kind.name, "", "score"], rounded(kind.score));
                self.mean([&kind.name, "", "margin"], &kind.margin);
            }
            for pair in &matrix.matchups {
                let [first, second] =
                    [pair.first, pair.second].map(|kind| &matrix.ranking[kind].name);
                self.rate([first, second, "win_rate"], &pair.wins);
                self.rate([second, first, "win_rate"], &pair.losses);
                self.mean([first, second, "margin"], &pair.margin);
            }
        }
        self.case = "change".to_owned();
        for change in &found.changes {
            self.mean([&change.name, &change.against, "win_rate"], &change.wins);
            self.mean([&change.name, &change.against, "margin"], &change.margin);
        }
    }

    fn kind(&mut self, army: &str, kind: &TemplateStudy) {
        let (labels, own) = (|measure| [army, &*kind.name, measure], &kind.deeds);
        self.mean(labels("survivors"), &kind.survivors);
        // An ability can have a unit's name, so these measures differ from an ability's.
        for (measure, value) in [
            ("unit_dealt", own.dealt),
            ("unit_taken", own.taken),
            ("unit_healing", own.healing),
            ("unit_healed", own.healed),
            ("unit_kills", own.kills as f64),
            ("unit_deaths", own.deaths as f64),
        ] {
            self.figure(labels(measure), rounded(value));
        }
        own.time_of_death
            .into_iter()
            .for_each(|seconds| self.figure(labels("time_of_death"), rounded(seconds)));
    }

    fn study(&mut self, case: &str, result: &StudyResult) {
        self.case = case.to_owned();
        self.figure(["", "", "runs"], result.runs);
        self.rate(["", "", "draw_rate"], &result.draws);
        self.rate(["", "", "time_out_rate"], &result.time_outs);
        let time = &result.duration;
        self.mean(["", "", "seconds"], &time.mean);
        let seconds = [time.min, time.p5, time.p25, time.p50, time.p75, time.p95, time.max];
        for (name, value) in ["min", "p5", "p25", "p50", "p75", "p95", "max"].iter().zip(seconds) {
            self.figure(["", "", &format!("seconds_{name}")], rounded(value));
        }
        for army in &result.armies {
            self.rate([&army.name, "", "win_rate"], &army.wins);
            self.mean([&army.name, "", "margin"], &army.margin);
            self.mean([&army.name, "", "left"], &army.left);
            self.mean([&army.name, "", "survivors"], &army.survivors);
            army.templates.iter().for_each(|kind| self.kind(&army.name, kind));
        }
        for row in &result.damage {
            let labels = |measure| [&*row.army, &*row.name, measure];
            for (measure, count) in [("uses", row.uses), ("hits", row.hits), ("kills", row.kills)] {
                self.figure(labels(measure), count);
            }
            row.hit_rate.iter().for_each(|rate| self.rate(labels("hit_rate"), rate));
            self.mean(labels("mean_hit"), &row.mean_hit);
            self.figure(labels("dealt"), rounded(row.dealt));
            self.figure(labels("mitigated"), rounded(row.mitigated));
            self.figure(labels("overkill"), rounded(row.overkill));
        }
        for row in &result.refusals {
            self.figure([&row.army, &row.name, &format!("refused_{}", row.reason)], row.count);
            self.figure(
                [&row.army, &row.name, &format!("passed_over_{}", row.reason)],
                row.passed_over,
            );
        }
        for row in &result.unused_abilities {
            self.figure([&row.army, &row.ability, "uses"], 0);
        }
    }
}
