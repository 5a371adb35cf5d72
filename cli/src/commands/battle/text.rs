use std::cmp::Reverse;
use std::io::{self, Write};
use std::time::Duration;

use maniple::scenario::{ArmyResult, BattleResult, Ending};

use super::single::Timing;
use crate::wording::{grouped, printable};

/// How many of an army's templates are listed. `--json` has them all.
const MOST_LISTED: usize = 6;

pub(super) fn write_report(
    output: &mut impl Write,
    result: &BattleResult,
    timing: &Timing,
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
    writeln!(output, "{headline} after {ticks} ticks ({seconds:.1} s of game time)\n")?;

    write_row(output, "Army", "Units", "Survivors")?;
    for army in &result.armies {
        write_army(output, army)?;
    }

    writeln!(output)?;
    write_row(output, "Phase", "Operations", "Time")?;
    for total in &timing.phases {
        let name = total.phase.to_string();
        write_row(output, &name, &grouped(total.operations), &milliseconds(total.time))?;
    }
    write_row(output, "(turns and roll call)", "", &milliseconds(timing.driver()))?;
    write_row(output, "(deployment)", "", &milliseconds(timing.deployment))?;

    let (hits, rate) = (grouped(result.hits), grouped(timing.each_second(result.hits)));
    let (time, threads) = (milliseconds(timing.fight), timing.threads);
    let plural = if threads == 1 { "" } else { "s" };
    writeln!(output, "\n{hits} hits in {time} on {threads} thread{plural}: {rate} hits a second")?;
    writeln!(output, "Seed {}, state hash {:016x}", result.seed, result.state_hash)
}

fn write_army(output: &mut impl Write, army: &ArmyResult) -> io::Result<()> {
    let mut write = |name: String, units: usize, survivors: usize| {
        write_row(output, &name, &grouped(units as u64), &grouped(survivors as u64))
    };
    write(printable(&army.name), army.units, army.survivors)?;
    let mut templates: Vec<_> = army.templates.iter().collect();
    templates.sort_by_key(|kind| Reverse((kind.survivors, kind.units)));
    let listed = if templates.len() > MOST_LISTED { MOST_LISTED - 1 } else { templates.len() };
    let (listed, others) = templates.split_at(listed);
    for kind in listed {
        write(format!("  {}", printable(&kind.name)), kind.units, kind.survivors)?;
    }
    if !others.is_empty() {
        let units = others.iter().map(|kind| kind.units).sum();
        let survivors = others.iter().map(|kind| kind.survivors).sum();
        write(format!("  ({} others)", others.len()), units, survivors)?;
    }
    Ok(())
}

fn write_row(output: &mut impl Write, name: &str, first: &str, second: &str) -> io::Result<()> {
    writeln!(output, "{name:<30} {first:>12} {second:>12}")
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}
