//! Matrices as tables for a terminal.

use std::io::{self, Write};

use maniple::scenario::{Matchup, Matrix, MatrixComparison, Standing, percent};

use super::columns::{Row, margin, rate, row, signed, table};
use crate::wording::{grouped, printable};

/// The most kinds whose matchups fit in a grid.
const MOST_IN_A_GRID: usize = 12;
/// The most findings of one sort. `--json` has them all.
const MOST_LISTED: usize = 10;

pub(super) fn matrix(output: &mut impl Write, found: &Matrix) -> io::Result<()> {
    ranking(output, found)?;
    if found.ranking.len() <= MOST_IN_A_GRID {
        grid(output, found)?;
    }
    let stalemates = found.matchups.iter().filter(|pair| pair.is_stalemate).map(|pair| {
        let [first, second] = [pair.first, pair.second].map(|kind| &found.ranking[kind].name);
        format!("{first} against {second}: time ran out in {} of {}", pair.time_outs, found.runs)
    });
    list(output, "Counter cycles", found.cycles.iter().map(|cycle| cycle.sentence.clone()))?;
    list(output, "Dominated", found.dominated.iter().map(|kind| kind.sentence.clone()))?;
    list(output, "Stalemates", stalemates)?;
    let Some(rating) = &found.rating else { return Ok(()) };
    let attribute = printable(&rating.attribute);
    for (side, misfits) in [("Above", &rating.above), ("Below", &rating.below)] {
        let sentences = misfits.iter().map(|misfit| misfit.sentence.clone());
        list(output, &format!("{side} their {attribute}"), sentences)?;
    }
    let none = || "none, as a kind lacks it or all are equal".to_owned();
    let spearman = rating.spearman.map_or_else(none, |value| format!("{value:.3}"));
    writeln!(output, "\nRank correlation with {attribute}: {spearman}")
}

/// Kinds with the same score share a rank.
pub(super) fn rank(found: &Matrix, kind: &Standing) -> usize {
    found.ranking.partition_point(|other| other.score > kind.score) + 1
}

fn ranking(output: &mut impl Write, found: &Matrix) -> io::Result<()> {
    let mut header = row!["Rank", "Unit", "Score", "Wins", format!("Margin of {}", found.measure)];
    header.extend(found.ranking[0].cost.map(|_| "Cost".to_owned()));
    header.extend(found.budget.map(|_| "Units".to_owned()));
    let rows = found.ranking.iter().map(|kind| {
        let (score, wins) = (percent(kind.score, 1), rate(&kind.wins));
        let mut row = row![rank(found, kind), kind.name, score, wins, margin(&kind.margin)];
        row.extend(kind.cost.map(|cost| cost.to_string()));
        row.extend(found.budget.map(|_| grouped(kind.count as u64)));
        row
    });
    table(output, 2, header, rows)
}

fn grid(output: &mut impl Write, found: &Matrix) -> io::Result<()> {
    let names = found.ranking.iter().map(|kind| kind.name.clone());
    let header: Row = row!["Wins (margin)"].into_iter().chain(names.clone()).collect();
    let mut rows: Vec<_> = names.map(|name| row![name]).collect();
    rows.iter_mut().for_each(|row| row.resize(header.len(), "-".to_owned()));
    for &Matchup { first, second, ref wins, ref losses, ref margin, is_stalemate, .. } in
        &found.matchups
    {
        for (row, column, wins, sign) in [(first, second, wins, 1.0), (second, first, losses, -1.0)]
        {
            let wins = if is_stalemate { "stalemate".to_owned() } else { percent(wins.rate, 0) };
            rows[row][1 + column] = format!("{wins} ({})", signed(sign * margin.mean, 0));
        }
    }
    table(output, 1, header, rows)
}

/// Writes nothing if there are no `sentences`.
fn list(
    output: &mut impl Write,
    title: &str,
    mut sentences: impl Iterator<Item = String>,
) -> io::Result<()> {
    let mut rows: Vec<_> =
        sentences.by_ref().take(MOST_LISTED).map(|own| row![format!("  {own}.")]).collect();
    if let more @ 1.. = sentences.count() {
        rows.push(row![format!("  And {} more, which --json lists.", grouped(more as u64))]);
    }
    table(output, 1, row![title], rows)
}

pub(super) fn comparison(output: &mut impl Write, found: &MatrixComparison) -> io::Result<()> {
    let (before, after) = (&found.before, &found.after);
    let rows = after.ranking.iter().map(|new| {
        let old =
            before.ranking.iter().find(|old| old.name.to_lowercase() == new.name.to_lowercase());
        let both = |figure: &dyn Fn(&Matrix, &Standing) -> String| {
            format!(
                "{} -> {}",
                old.map_or("new".to_owned(), |old| figure(before, old)),
                figure(after, new)
            )
        };
        row![
            new.name,
            both(&|matrix, kind| rank(matrix, kind).to_string()),
            both(&|_, kind| percent(kind.score, 1)),
            both(&|_, kind| signed(kind.margin.mean, 1)),
        ]
    });
    table(output, 1, row!["Unit", "Rank", "Score", format!("Margin of {}", after.measure)], rows)?;
    list(output, "Real changes", found.changes.iter().map(|change| change.sentence.clone()))?;
    let patterns = |matrix: &Matrix| {
        // Each cycle starts from its best kind, which a change can move.
        let cycles = matrix.cycles.iter().map(|cycle| {
            let mut names: Vec<_> =
                cycle.kinds.iter().map(|&kind| matrix.ranking[kind].name.clone()).collect();
            let first = (0..names.len()).min_by_key(|&step| &names[step]).unwrap_or(0);
            names.rotate_left(first);
            (names, cycle.sentence.clone())
        });
        let dominated = matrix
            .dominated
            .iter()
            .map(|own| (vec![matrix.ranking[own.kind].name.clone()], own.sentence.clone()));
        cycles.chain(dominated).collect::<Vec<_>>()
    };
    let (old, new) = (patterns(before), patterns(after));
    for (title, own, other) in [("Found only before", &old, &new), ("Found only after", &new, &old)]
    {
        let own = own.iter().filter(|(names, _)| other.iter().all(|other| other.0 != *names));
        list(output, title, own.map(|(_, sentence)| sentence.clone()))?;
    }
    Ok(())
}
