//! Searches for the value of a key at which a fight is even.

use super::bisection::{Lead, Root, Search};
use super::differences::sign_test;
use super::result::StudyResult;
use super::runs::{Study, StudyError};
use super::statistics::CHANCE;
use super::sweep::{EvenPoint, Sweep, SweepPoint, between};
use crate::Battle;

/// The first team's lead in wins over the best of the others. Where nobody wins, it is its margin.
fn lead(study: &StudyResult) -> Lead {
    let others = study.armies.iter().filter(|army| army.team != 0);
    let (own, best) = (&study.armies[0], others.map(|army| army.wins.count).max().unwrap_or(0));
    match (own.wins.count, best) {
        (0, 0) => Lead {
            size: own.margin.mean,
            is_clear: own.margin.is_clear() && sign_test(study.runs, 0) < CHANCE,
        },
        (own, best) => Lead {
            size: (own as f64 - best as f64) / study.runs as f64,
            is_clear: sign_test(own, best) < CHANCE,
        },
    }
}

impl Study {
    /// Searches `range` for the value at which the first team wins as often as the best of the others.
    /// `load` gives the battle for a value, and `key` names it in the results. If `load` refuses a
    /// fraction, as for a count, only whole values are tried. It takes about a dozen studies.
    ///
    /// The answer is [`EvenPoint::Solved`], or [`EvenPoint::Between`] if the lead leaps from one side to
    /// the other. If one side leads at both ends, it is that of a [sweep](Self::sweep) of the two.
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
        let mut probe = |value: f64| -> Result<_, E> {
            let place = points.partition_point(|point: &SweepPoint| point.value < value);
            if points.get(place).is_none_or(|point| point.value != value) {
                points.insert(place, SweepPoint { value, study: self.run(&load(value)?)? });
            }
            Ok(lead(&points[place].study))
        };
        let root = Search { range, is_whole, probe: &mut probe, tried: Vec::new() }.run()?;
        let Some(Root { value, low, high, is_leap }) = root else {
            return Ok(Sweep::new(key, points));
        };
        if !is_leap {
            probe(value)?;
        }
        let place = |value: f64| points.partition_point(|point| point.value < value);
        let (nearest, (even, headline)) = match low.zip(high).filter(|_| is_leap) {
            Some((low, high)) => (
                place(value).min(place(high)),
                between(key, &points[place(low)], &points[place(high)]),
            ),
            None => {
                let interval = match (low, high) {
                    (Some(low), Some(high)) => format!("95% interval {low} to {high}"),
                    (None, _) => {
                        format!("the interval reaches below {}; widen the range", range[0])
                    }
                    (_, None) => {
                        format!("the interval reaches above {}; widen the range", range[1])
                    }
                };
                let rest = points[place(value)].study.undecided(u64::MAX);
                let headline =
                    format!("The fight is even with {key} at {value} ({interval}){rest}");
                (place(value), (EvenPoint::Solved { value, low, high }, headline))
            }
        };
        Ok(Sweep { headline, key: key.to_owned(), even, nearest, points })
    }
}
