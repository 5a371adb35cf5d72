//! Findings as tables for a terminal.

use std::io::{self, Write};

use maniple::scenario::{Comparison, Gate, GateVerdict, StudyResult, Sweep};

use super::columns::{change, margin, mean, rate, row, sizes, table};
use super::findings::Findings;
use super::matrix_tables;
use crate::wording::{grouped, printable};

/// `command` fights the battle once, but for its seed.
pub(super) fn write(output: &mut impl Write, findings: &Findings, command: &str) -> io::Result<()> {
    writeln!(output, "{}.", printable(findings.headline()))?;
    match findings {
        Findings::Runs(found) => runs(output, found, command)?,
        Findings::Comparison(found, _) => comparison(output, found)?,
        Findings::Sweep(found) => sweep(output, found)?,
        Findings::Matrix(found) => matrix_tables::matrix(output, found)?,
        Findings::MatrixComparison(found, _) => return matrix_tables::comparison(output, found),
        Findings::Gate(found) => return gate(output, found),
    }
    writeln!(output, "\nBrackets hold 95% intervals.")
}

fn outcomes(output: &mut impl Write, result: &StudyResult) -> io::Result<()> {
    let has_absent = result.armies.iter().any(|army| army.absent > 0.0);
    let armies = result.armies.iter().map(|army| {
        let (units, survivors) = (grouped(army.units as u64), mean(&army.survivors));
        let mut row = row![army.name, rate(&army.wins), margin(&army.margin), units, survivors];
        row.extend(has_absent.then(|| format!("{:.2}", army.absent)));
        row
    });
    let others = [row!["(draw)", rate(&result.draws)], row!["(time-out)", rate(&result.time_outs)]];
    let mut header =
        row!["Army", "Wins", format!("Margin of {}", result.measure), "Units", "Survivors"];
    header.extend(has_absent.then(|| "Never came".to_owned()));
    table(output, 1, header, armies.chain(others))
}

/// Within each army, from the kind that dealt the most.
fn kinds(output: &mut impl Write, result: &StudyResult) -> io::Result<()> {
    let rows = result.armies.iter().flat_map(|army| {
        let mut kinds: Vec<_> = army.templates.iter().collect();
        kinds.sort_by(|left, right| right.deeds.dealt.total_cmp(&left.deeds.dealt));
        kinds.into_iter().map(|kind| {
            let own = &kind.deeds;
            let sums = [own.dealt, own.taken, own.healing, own.kills as f64];
            let mut row = row![army.name, kind.name, grouped(kind.units as u64)];
            row.push(format!("{:.1}", kind.survivors.mean));
            row.extend(sums.map(|sum| format!("{:.1}", sum / result.runs as f64)));
            row.extend(own.time_of_death.map(|seconds| format!("{seconds:.1} s")));
            row
        })
    });
    let header = row![
        "In each fight",
        "Unit",
        "Units",
        "Survivors",
        "Dealt",
        "Taken",
        "Healing",
        "Kills",
        "Fell at"
    ];
    table(output, 2, header, rows)
}

fn runs(output: &mut impl Write, result: &StudyResult, command: &str) -> io::Result<()> {
    outcomes(output, result)?;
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

    kinds(output, result)?;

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

fn sweep(output: &mut impl Write, found: &Sweep) -> io::Result<()> {
    let (mut header, first) = (row![found.key], &found.points[0].study);
    let has_sizes = found.sizes_differ();
    header.extend(has_sizes.then(|| "Units".to_owned()));
    header.extend(first.armies.iter().map(|army| army.name.clone()));
    header.extend(row![
        format!("Margin of {}", first.armies[0].name),
        "Draws",
        "Time-outs",
        "Median seconds"
    ]);
    let rows = found.points.iter().map(|point| {
        let study = &point.study;
        let wins = study.armies.iter().map(|army| rate(&army.wins));
        let (margin, seconds) =
            (margin(&study.armies[0].margin), format!("{:.1}", study.duration.p50));
        let rest = row![margin, study.draws.count, study.time_outs.count, seconds];
        let sizes = has_sizes.then(|| sizes(study));
        row![point.value].into_iter().chain(sizes).chain(wins).chain(rest).collect()
    });
    table(output, 1, header, rows)
}

fn comparison(output: &mut impl Write, found: &Comparison) -> io::Result<()> {
    let mut rows = Vec::new();
    for (army, old) in found.armies.iter().zip(&found.before.armies) {
        let mut after = found.after.armies.iter();
        let new = after.find(|new| new.name.to_lowercase() == old.name.to_lowercase());
        let new = new.expect("a comparison has matched the armies");
        rows.extend([
            row![army.name, "wins", rate(&old.wins), rate(&new.wins), margin(&army.wins)],
            row!["", "margin", margin(&old.margin), margin(&new.margin), margin(&army.margin)],
            row![
                "",
                "survivors",
                mean(&old.survivors),
                mean(&new.survivors),
                change(&army.survivors)
            ],
        ]);
    }
    let [before, after] = [&found.before, &found.after].map(|result| mean(&result.duration.mean));
    rows.push(row!["(fight)", "seconds", before, after, change(&found.seconds)]);
    table(output, 2, row!["Army", "", "Before", "After", "Change"], rows)
}

fn gate(output: &mut impl Write, found: &Gate) -> io::Result<()> {
    let rows = found.checks.iter().map(|check| {
        let verdict = match check.verdict {
            GateVerdict::Passed => "passed",
            GateVerdict::TooFewRuns => "too few runs",
            _ => "FAILED",
        };
        row![verdict, check.expected, check.found]
    });
    table(output, 3, row!["Verdict", "Expected", "Found, with its 99.9% interval"], rows)
}
