//! Figures and tables as a terminal shows them. Brackets hold 95% intervals.

use std::io::{self, Write};

use maniple::scenario::{Mean, Rate, StudyResult, percent};

use crate::wording::{grouped, printable};

pub(super) type Row = Vec<String>;

macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use row;

/// A margin, or a change in a share.
pub(super) fn signed(share: f64, decimals: usize) -> String {
    format!("{}{}", if share > 1e-9 { "+" } else { "" }, percent(share, decimals))
}

fn with_interval([own, low, high]: [String; 3]) -> String {
    format!("{own} [{}, {}]", low.trim_end_matches('%'), high.trim_end_matches('%'))
}

pub(super) fn rate(rate: &Rate) -> String {
    with_interval([rate.rate, rate.low, rate.high].map(|share| percent(share, 1)))
}

pub(super) fn margin(mean: &Mean) -> String {
    with_interval([mean.mean, mean.low, mean.high].map(|share| signed(share, 1)))
}

pub(super) fn mean(mean: &Mean) -> String {
    with_interval([mean.mean, mean.low, mean.high].map(|figure| format!("{figure:.2}")))
}

pub(super) fn change(mean: &Mean) -> String {
    with_interval([mean.mean, mean.low, mean.high].map(|figure| format!("{figure:+.2}")))
}

/// The units of each army, as in `5 : 22`.
pub(super) fn sizes(study: &StudyResult) -> String {
    Vec::from_iter(study.armies.iter().map(|army| grouped(army.units as u64))).join(" : ")
}

/// Writes nothing if there is only a header. The first `words` columns are aligned to the left.
pub(super) fn table(
    output: &mut impl Write,
    words: usize,
    header: Row,
    rows: impl IntoIterator<Item = Row>,
) -> io::Result<()> {
    let rows: Vec<_> = [header].into_iter().chain(rows).collect();
    if rows.len() == 1 {
        return Ok(());
    }
    let width = |column| {
        rows.iter().filter_map(|row| Some(row.get::<usize>(column)?.chars().count())).max()
    };
    let widths: Vec<_> = (0..).map_while(width).collect();
    writeln!(output)?;
    for row in &rows {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column < words { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        writeln!(output, "{}", printable(cells.collect::<Vec<_>>().join("  ").trim_end()))?;
    }
    Ok(())
}
