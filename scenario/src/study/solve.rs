//! Searches for the value of a key at which a fight is even.

use super::bisection::{Lead, Root, Search};
use super::differences::sign_test;
use super::result::{ArmyStudy, StudyResult};
use super::runs::{Study, StudyError};
use super::statistics::CHANCE;
use super::sweep::{EvenPoint, Sweep, SweepPoint, leaders, sizes_differ};
use super::words::{counted, list};
use crate::Battle;

/// The first team's lead in wins over the best of the others. Where nobody wins, it is its margin.
fn lead(study: &StudyResult) -> Lead {
    let others = study.armies.iter().filter(|army| army.team != 0);
    let (own, best) = (&study.armies[0], others.map(|army| army.wins.count).max().unwrap_or(0));
    match (own.wins.count, best) {
        (0, 0) => {
            let is_clear = own.margin.is_clear() && sign_test(study.runs, 0) < CHANCE;
            Lead { size: own.margin.mean, is_clear, is_close: !is_clear }
        }
        (wins, best) => {
            let size = (wins as f64 - best as f64) / study.runs as f64;
            let is_clear = sign_test(wins, best) < CHANCE;
            // A margin can show that a small gap in wins is no luck.
            let is_backed = own.margin.is_clear() && own.margin.mean * size > 0.0;
            let is_close = !is_clear && !is_backed && study.is_small_gap(wins.abs_diff(best));
            Lead { size, is_clear, is_close }
        }
    }
}

/// The headline for a lead that changes sides between two neighbouring values.
fn leap(key: &str, [low, high]: [&SweepPoint; 2]) -> String {
    let mut headline = format!(
        "No value of {key} is even, as the lead leaps between {} and {}: {}",
        low.value,
        high.value,
        leaders(low, high)
    );
    if [low, high].iter().any(|point| !lead(&point.study).is_clear) {
        headline += &format!("; {} are too few to be sure", counted(low.study.runs, "run"));
    }
    let armies = low.study.armies.iter().zip(&high.study.armies);
    let steps = armies.filter(|(old, new)| old.units != new.units).map(|(old, new)| {
        format!("{} goes from {} to {}", old.name, counted(old.units as u64, "unit"), new.units)
    });
    match list(steps) {
        steps if steps.is_empty() => headline,
        steps => format!("{headline}; {steps} there, so try larger armies"),
    }
}

/// The headline for an even value, but for the size of the armies.
fn solved(key: &str, point: &SweepPoint, interval: [Option<f64>; 2], range: [f64; 2]) -> String {
    let interval = match interval {
        [Some(low), Some(high)] => format!("95% interval {low} to {high}"),
        [None, _] => format!("the interval reaches below {}; widen the range", range[0]),
        [_, None] => format!("the interval reaches above {}; widen the range", range[1]),
    };
    let rest = point.study.undecided(u64::MAX);
    format!("The fight is even with {key} at {} ({interval}){rest}", point.value)
}

/// Where the key sets the numbers of units, another budget can give another answer.
fn for_this_size(study: &StudyResult) -> String {
    let size =
        |army: &ArmyStudy| format!("{} for {}", counted(army.units as u64, "unit"), army.name);
    format!("; that is with {}, so try another size too", list(study.armies.iter().map(size)))
}

impl Study {
    /// Searches `range` for the value at which the first team wins as often as the best of the others.
    /// `load` gives the battle for a value, and `key` names it in the results. If `load` refuses a
    /// fraction, as for a count, only whole values are tried. It takes about a dozen studies.
    ///
    /// The answer is [`EvenPoint::Solved`] at a value whose fights were close, or [`EvenPoint::Between`] if
    /// the lead leaps from one side to the other. If one side leads at both ends, it is that of a [sweep](Self::sweep) of the two.
    ///
    /// # Errors
    /// The first of `load`, or as for [`run`](Self::run). Or the range does not rise, or there are fewer
    /// than six runs, in which no lead is clear.
    pub fn solve<E: From<StudyError>>(
        &self,
        key: &str,
        range: [f64; 2],
        load: impl Fn(f64) -> Result<Battle, E>,
    ) -> Result<Sweep, E> {
        if !(range[0] < range[1] && (range[1] - range[0]).is_finite()) {
            return Err(self.refused("the range to solve in must rise").into());
        }
        if sign_test(self.runs, 0) >= CHANCE {
            return Err(self.refused("to solve takes at least 6 runs of each value").into());
        }
        range.iter().try_for_each(|&end| load(end).map(drop))?;
        let is_whole = range.iter().all(|end| end.fract() == 0.0) && load(range[0] + 0.5).is_err();
        let mut points = Vec::new();
        let probe = |value: f64| -> Result<_, E> {
            let place = points.partition_point(|point: &SweepPoint| point.value < value);
            if points.get(place).is_none_or(|point| point.value != value) {
                points.insert(place, SweepPoint { value, study: self.run(&load(value)?)? });
            }
            Ok(lead(&points[place].study))
        };
        let root = Search { range, is_whole, probe, tried: Vec::new() }.run()?;
        let place = |value: f64| points.partition_point(|point| point.value < value);
        let (nearest, even, headline) = match root {
            None => return Ok(Sweep::new(key, points)),
            Some(Root::Leap { low, high }) => {
                let ends = [place(low), place(high)];
                let [before, after] = ends.map(|end| lead(&points[end].study).size.abs());
                let headline = leap(key, ends.map(|end| &points[end]));
                (ends[usize::from(after < before)], EvenPoint::Between { low, high }, headline)
            }
            Some(Root::Even { value, low, high }) => {
                let point = &points[place(value)];
                let mut headline = solved(key, point, [low, high], range);
                if sizes_differ(&points) {
                    headline += &for_this_size(&point.study);
                }
                (place(value), EvenPoint::Solved { value, low, high }, headline)
            }
        };
        Ok(Sweep { headline, key: key.to_owned(), even, nearest, points })
    }
}
