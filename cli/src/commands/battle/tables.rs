//! Findings as tables for a terminal. Brackets hold 95% intervals.

use std::io::{self, Write};

use maniple::scenario::{Comparison, Matrix, Mean, Rate, StudyResult};

use super::findings::{Correlation, Findings, most_even};
use crate::wording::{grouped, printable};

/// The most kinds whose matchups fit beside their ranking.
const MOST_IN_A_GRID: usize = 12;

type Row = Vec<String>;

macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}

fn rate(rate: &Rate) -> String {
    format!("{:.1}% [{:.1}, {:.1}]", rate.rate * 100.0, rate.low * 100.0, rate.high * 100.0)
}

fn mean(mean: &Mean) -> String {
    format!("{:.2} [{:.2}, {:.2}]", mean.mean, mean.low, mean.high)
}

fn change(mean: &Mean, scale: f64) -> String {
    format!("{:+.2} [{:+.2}, {:+.2}]", mean.mean * scale, mean.low * scale, mean.high * scale)
}

/// Writes nothing if there is only a header. The first `words` columns are aligned to the left.
fn table(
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

/// `command` fights the battle once, but for its seed.
pub(super) fn write(output: &mut impl Write, findings: &Findings, command: &str) -> io::Result<()> {
    writeln!(output, "Brackets hold 95% intervals.")?;
    match findings {
        Findings::Runs(result) => runs(output, result, command),
        Findings::Comparison(found, _) => comparison(output, found),
        Findings::Sweep(key, points) => sweep(output, key, points),
        Findings::Matrix(found, correlation) => {
            matrix(output, found)?;
            let Some(Correlation { attribute, spearman }) = correlation else { return Ok(()) };
            let none = || "none, as a kind lacks it or all are equal".to_owned();
            let spearman = spearman.map_or_else(none, |value| format!("{value:.3}"));
            writeln!(output, "\nRank correlation with {}: {spearman}", printable(attribute))
        }
    }
}

fn runs(output: &mut impl Write, result: &StudyResult, command: &str) -> io::Result<()> {
    let armies = result.armies.iter().map(|army| {
        row![army.name, rate(&army.wins), grouped(army.units as u64), mean(&army.survivors)]
    });
    let others = [row!["(draw)", rate(&result.draws)], row!["(time-out)", rate(&result.time_outs)]];
    table(output, 1, row!["Army", "Wins", "Units", "Survivors"], armies.chain(others))?;

    let time = &result.duration;
    let mut seconds = row!["Seconds", mean(&time.mean)];
    let percentiles = [time.min, time.p5, time.p25, time.p50, time.p75, time.p95, time.max];
    seconds.extend(percentiles.map(|value| format!("{value:.1}")));
    table(
        output,
        1,
        row!["Duration", "Mean", "Min", "5%", "25%", "50%", "75%", "95%", "Max"],
        [seconds],
    )?;

    let each = |total: f64| format!("{:.1}", total / result.runs as f64);
    let damage = result.damage.iter().map(|row| {
        let hit_rate = row.hit_rate.as_ref().map(rate).unwrap_or_default();
        let hit = if row.hits > 0 { mean(&row.mean_hit) } else { String::new() };
        let [uses, dealt, mitigated, overkill] =
            [row.uses as f64, row.dealt, row.mitigated, row.overkill].map(each);
        row![row.army, row.name, uses, hit_rate, hit, dealt, mitigated, overkill]
    });
    let header = row![
        "In each fight",
        "Ability",
        "Uses",
        "Hit rate",
        "Mean hit",
        "Dealt",
        "Mitigated",
        "Overkill"
    ];
    table(output, 2, header, damage)?;

    let refusals = (result.refusals.iter()).map(|row| {
        row![row.army, row.name, row.reason, grouped(row.count), grouped(row.passed_over)]
    });
    table(
        output,
        3,
        row!["In all fights", "Ability", "Reason", "Refused", "Passed over"],
        refusals,
    )?;
    let unused = result.unused_abilities.iter().map(|row| row![row.army, row.ability]);
    table(output, 2, row!["Never used by", "Ability"], unused)?;

    let outliers = result.outliers.iter().map(|run| {
        let of = run.army.as_ref().map(|army| format!(" of {army}")).unwrap_or_default();
        row![run.kind.replace('_', " ") + &of, format!("{command} --seed {}", run.seed)]
    });
    table(output, 2, row!["Outlier", "Fight it again"], outliers)
}

fn sweep(output: &mut impl Write, key: &str, points: &[(f64, StudyResult)]) -> io::Result<()> {
    let mut header = row![key];
    let armies = points.iter().take(1).flat_map(|(_, result)| &result.armies);
    header.extend(armies.map(|army| army.name.clone()).chain(row![
        "Draws",
        "Time-outs",
        "Median seconds"
    ]));
    let rows = points.iter().map(|(value, result)| {
        let wins = result.armies.iter().map(|army| rate(&army.wins));
        let rest =
            row![result.draws.count, result.time_outs.count, format!("{:.1}", result.duration.p50)];
        row![value].into_iter().chain(wins).chain(rest).collect()
    });
    table(output, 1, header, rows)?;
    match most_even(points) {
        None => Ok(()),
        Some((value, study)) if study.is_even() => {
            writeln!(output, "\nThe wins are most even at {value}.")
        }
        Some(_) => writeln!(output, "\nNone of these values makes the wins even."),
    }
}

fn comparison(output: &mut impl Write, found: &Comparison) -> io::Result<()> {
    let mut rows = Vec::new();
    for army in &found.armies {
        let name = army.name.to_lowercase();
        let [before, after] = [&found.before, &found.after]
            .map(|result| result.armies.iter().find(|other| other.name.to_lowercase() == name));
        let Some((old, new)) = before.zip(after) else { continue };
        rows.push(row![
            army.name,
            "wins",
            rate(&old.wins),
            rate(&new.wins),
            change(&army.wins, 100.0)
        ]);
        rows.push(row![
            "",
            "survivors",
            mean(&old.survivors),
            mean(&new.survivors),
            change(&army.survivors, 1.0)
        ]);
    }
    let [before, after] = [&found.before, &found.after].map(|result| mean(&result.duration.mean));
    rows.push(row!["(fight)", "seconds", before, after, change(&found.seconds, 1.0)]);
    table(output, 2, row!["Army", "", "Before", "After", "Change"], rows)?;
    writeln!(output, "\nA change whose interval reaches 0 may be luck.")
}

fn matrix(output: &mut impl Write, found: &Matrix) -> io::Result<()> {
    let mut header = row!["Rank", "Unit", "Score", "Wins"];
    let mut rows: Vec<_> = (found.ranking.iter().enumerate())
        .map(|(place, kind)| {
            row![place + 1, kind.name, format!("{:.3}", kind.score), rate(&kind.wins)]
        })
        .collect();
    if rows.len() <= MOST_IN_A_GRID {
        let first = header.len();
        header.extend((1..=rows.len()).map(|rank| format!("vs {rank}")));
        rows.iter_mut().for_each(|row| row.resize(header.len(), "-".to_owned()));
        for pair in &found.matchups {
            rows[pair.first][first + pair.second] = format!("{:.0}%", pair.wins.rate * 100.0);
            rows[pair.second][first + pair.first] = format!("{:.0}%", pair.losses.rate * 100.0);
        }
    }
    table(output, 2, header, rows)
}
