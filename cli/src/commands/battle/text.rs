use std::cmp::Reverse;
use std::io::{self, Write};
use std::time::Duration;

use maniple::scenario::{ArmyResult, Deeds, Ending};

use super::columns::signed;
use super::single::Run;
use crate::wording::{grouped, printable};

/// How many of an army's templates are listed. `--json` has them all.
const MOST_LISTED: usize = 24;

pub(super) fn write_report(
    output: &mut impl Write,
    header: &[String],
    Run { result, deeds, timing, .. }: &Run,
) -> io::Result<()> {
    let headline = match (result.winner(), result.ending) {
        (Some(_), _) => {
            let winners = result.armies.iter().filter(|army| army.won);
            format!(
                "Winner: {}",
                winners.map(|army| printable(&army.name)).collect::<Vec<_>>().join(" and ")
            )
        }
        (None, Some(Ending::Draw)) => "Draw: every army is beaten".to_owned(),
        (None, _) => "Time-out: no winner".to_owned(),
    };
    let (ticks, seconds) = (grouped(result.ticks), result.duration.as_secs_f64());
    let leader = result.winner().unwrap_or(&result.armies[0]);
    let (name, margin) = (printable(&leader.name), signed(leader.margin, 0));
    writeln!(output, "{headline} after {ticks} ticks ({seconds:.1} s of game time)")?;
    writeln!(output, "Margin: {margin} of {} for {name}", result.measure)?;
    writeln!(output, "Battle: {}\n", printable(&header.join(", ")))?;

    let headings = ["Units", "Survivors", "Dealt", "Taken", "Kills"];
    write_row(output, "Army", &headings[..if deeds.is_some() { 5 } else { 2 }])?;
    for (place, army) in result.armies.iter().enumerate() {
        write_army(output, army, deeds.as_ref().map(|deeds| &deeds[place][..]))?;
    }

    writeln!(output)?;
    write_row(output, "Phase", &["Operations", "Time"])?;
    for total in &timing.phases {
        let name = total.phase.to_string();
        write_row(output, &name, &[grouped(total.operations), milliseconds(total.time)])?;
    }
    write_row(output, "(turns and roll call)", &["", &milliseconds(timing.driver())])?;
    write_row(output, "(deployment)", &["", &milliseconds(timing.deployment)])?;

    let (hits, rate) = (grouped(result.hits), grouped(timing.each_second(result.hits)));
    let (time, threads) = (milliseconds(timing.fight), timing.threads);
    let plural = if threads == 1 { "" } else { "s" };
    writeln!(output, "\n{hits} hits in {time} on {threads} thread{plural}: {rate} hits a second")?;
    writeln!(output, "Seed {}, state hash {:016x}", result.seed, result.state_hash)
}

fn write_army(
    output: &mut impl Write,
    army: &ArmyResult,
    deeds: Option<&[Deeds]>,
) -> io::Result<()> {
    // One row for the templates at these places.
    let mut write = |name: String, kinds: &[usize]| {
        let sum = |figure: &dyn Fn(usize) -> f64| {
            grouped(kinds.iter().map(|&kind| figure(kind)).sum::<f64>().round() as u64)
        };
        let mut cells = vec![
            sum(&|kind| army.templates[kind].units as f64),
            sum(&|kind| army.templates[kind].survivors as f64),
        ];
        if let Some(deeds) = deeds {
            cells.push(sum(&|kind| deeds[kind].dealt));
            cells.push(sum(&|kind| deeds[kind].taken));
            cells.push(sum(&|kind| deeds[kind].kills as f64));
        }
        write_row(output, &name, &cells)
    };
    let mut kinds: Vec<_> = (0..army.templates.len()).collect();
    write(printable(&army.name), &kinds)?;
    kinds
        .sort_by_key(|&kind| Reverse((army.templates[kind].survivors, army.templates[kind].units)));
    let listed = if kinds.len() > MOST_LISTED { MOST_LISTED - 1 } else { kinds.len() };
    let (listed, others) = kinds.split_at(listed);
    for &kind in listed {
        write(format!("  {}", printable(&army.templates[kind].name)), &[kind])?;
    }
    if !others.is_empty() {
        write(format!("  ({} others)", others.len()), others)?;
    }
    match army.absent {
        0 => Ok(()),
        absent => write_row(output, "  (of these, never came)", &[grouped(absent as u64)]),
    }
}

fn write_row(output: &mut impl Write, name: &str, cells: &[impl AsRef<str>]) -> io::Result<()> {
    let cells: String = cells.iter().map(|cell| format!(" {:>12}", cell.as_ref())).collect();
    writeln!(output, "{name:<30}{cells}")
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}
