//! Findings as CSV: a grid for a matrix, and one figure in each row for the rest.

use std::io;

use maniple::scenario::{Matrix, Mean, Rate, StudyResult};

use super::findings::Findings;
use crate::wording::printable;

type Row = Vec<String>;

/// A spreadsheet runs a cell that starts as a formula does, unless an apostrophe comes first.
fn text(name: &str) -> String {
    let name = printable(name);
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name }
}

/// Six decimals hide the rounding of the sums, which would show a mean of 26.08 as 26.0799999999.
fn rounded(figure: f64) -> String {
    ((figure * 1e6).round() / 1e6 + 0.0).to_string()
}

pub(super) fn bytes(findings: &Findings) -> io::Result<Vec<u8>> {
    let header = ["case", "army", "name", "measure", "value", "low", "high"];
    let mut sheet = Sheet { case: String::new(), rows: vec![header.map(String::from).into()] };
    match findings {
        Findings::Runs(result) => sheet.study("", result),
        Findings::Matrix(matrix, _) => sheet.rows = grid(matrix),
        Findings::Sweep(_, points) => {
            points.iter().for_each(|(value, result)| sheet.study(&value.to_string(), result));
        }
        Findings::Comparison(comparison, _) => {
            sheet.study("before", &comparison.before);
            sheet.study("after", &comparison.after);
            sheet.case = "change".to_owned();
            sheet.mean(["", "", "seconds"], &comparison.seconds);
            for army in &comparison.armies {
                sheet.mean([&army.name, "", "win_rate"], &army.wins);
                sheet.mean([&army.name, "", "survivors"], &army.survivors);
            }
        }
    }
    // A spreadsheet that splits at semicolons then still finds no formula inside a name.
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder.quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    sheet.rows.iter().try_for_each(|row| writer.write_record(row))?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// Each kind's win rate against each other kind.
fn grid(matrix: &Matrix) -> Vec<Row> {
    const FIRST: usize = 3;
    let names = matrix.ranking.iter().map(|kind| text(&kind.name));
    let header: Row =
        ["rank", "name", "score"].map(String::from).into_iter().chain(names).collect();
    let mut rows = vec![header];
    for (place, kind) in matrix.ranking.iter().enumerate() {
        let mut row = vec![(place + 1).to_string(), text(&kind.name), rounded(kind.score)];
        row.resize(FIRST + matrix.ranking.len(), String::new());
        rows.push(row);
    }
    for pair in &matrix.matchups {
        rows[1 + pair.first][FIRST + pair.second] = rounded(pair.wins.rate);
        rows[1 + pair.second][FIRST + pair.first] = rounded(pair.losses.rate);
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
            self.mean([&army.name, "", "survivors"], &army.survivors);
            for kind in &army.templates {
                self.mean([&army.name, &kind.name, "survivors"], &kind.survivors);
            }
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
