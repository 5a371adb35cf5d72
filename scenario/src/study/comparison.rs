//! Two versions of a battle, fought on the same seeds.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::differences::{Differences, rate_difference, sign_test};
use super::farm::Work;
use super::headline::WORTH_NAMING;
use super::result::StudyResult;
use super::runs::{Study, StudyError};
use super::spread;
use super::statistics::{CHANCE, Mean};
use super::tally::Tally;
use super::words::{counted, list, percent, signed};
use crate::Battle;

/// What a change did. Each difference is after less before, taken run by run, so luck that the two
/// fights of a seed share does not widen its interval.
///
/// An interval leaves out 0 only if an exact test at 5% does too, which takes six runs that differ.
/// Past 500 runs that differ, the interval alone decides.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// What the change did and whether it is real, in a sentence.
    pub headline: String,
    /// Whether it moved a win rate or a margin by more than luck explains. Luck passes for real in
    /// about one comparison of twenty, however many armies there are.
    pub is_real: bool,
    /// The first battle's results.
    pub before: StudyResult,
    /// The second battle's results.
    pub after: StudyResult,
    /// The armies, in the first battle's order.
    pub armies: Vec<ArmyChange>,
    /// The difference in a fight's length, in seconds of game time.
    pub seconds: Mean,
}

/// What a change did to one army.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ArmyChange {
    /// Its name.
    pub name: String,
    /// The difference in its win rate, within -1 to 1.
    pub wins: Mean,
    /// The difference in its margin.
    pub margin: Mean,
    /// The difference in its survivors.
    pub survivors: Mean,
    /// The seeds that it wins only after the change.
    pub gained: u64,
    /// The seeds that it won only before.
    pub lost: u64,
}

/// What a change did to one side's wins and margin, run by run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Shift {
    pub gained: u64,
    pub lost: u64,
    pub margin: Differences,
}

impl Shift {
    /// Each of `old` and `new` is whether the side won, and its margin.
    pub(super) fn add(&mut self, old: (bool, f64), new: (bool, f64)) {
        self.gained += u64::from(new.0 && !old.0);
        self.lost += u64::from(old.0 && !new.0);
        self.margin.add(new.1 - old.1);
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Change {
    shift: Shift,
    survivors: Differences,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Total {
    tallies: [Tally; 2],
    changes: Vec<Change>,
    seconds: Differences,
}

impl Total {
    fn merge(&mut self, other: Self) {
        self.tallies.iter_mut().zip(other.tallies).for_each(|(own, other)| own.merge(other));
        for (own, other) in self.changes.iter_mut().zip(&other.changes) {
            own.shift.gained += other.shift.gained;
            own.shift.lost += other.shift.lost;
            own.shift.margin.merge(&other.shift.margin);
            own.survivors.merge(&other.survivors);
        }
        self.seconds.merge(&other.seconds);
    }
}

impl Study {
    /// Fights both battles with each run's seed.
    ///
    /// # Errors
    /// As for [`run`](Self::run). Or the battles' armies differ in their names, or only one has costs.
    pub fn compare(&self, before: &Battle, after: &Battle) -> Result<Comparison, StudyError> {
        let places = match_armies(before, after).map_err(|reason| self.refused(reason))?;
        self.check_measures(before, after)?;
        let work = || Some(Work::Comparison([before.recipe()?, after.recipe()?]));
        let here = |runs| self.fight_both([before, after], runs);
        let total = self.share(work, 0..self.runs, here, Total::merge)?;
        let armies = before.armies().zip(&total.changes).map(|(name, change)| {
            let Shift { gained, lost, ref margin } = change.shift;
            ArmyChange {
                name: name.to_owned(),
                wins: rate_difference(gained, lost, self.runs),
                margin: margin.mean(),
                survivors: change.survivors.mean(),
                gained,
                lost,
            }
        });
        let mut found = Comparison {
            headline: String::new(),
            is_real: false,
            before: total.tallies[0].result(before, self),
            after: total.tallies[1].result(after, self),
            armies: armies.collect(),
            seconds: total.seconds.mean(),
        };
        (found.is_real, found.headline) = found.judge(&total, &places);
        Ok(found)
    }

    pub(super) fn fight_both(
        &self,
        [before, after]: [&Battle; 2],
        runs: Range<u64>,
    ) -> Result<Total, StudyError> {
        let places = match_armies(before, after).map_err(|reason| self.refused(reason))?;
        let empty = || Total {
            tallies: [before, after].map(Tally::new),
            changes: vec![Change::default(); places.len()],
            seconds: Differences::default(),
        };
        let fight = |total: &mut Total, run| {
            let stopped = |error| self.stopped(run, error);
            let old = total.tallies[0].fight(before, self, run).map_err(stopped)?;
            let new = total.tallies[1].fight(after, self, run).map_err(stopped)?;
            total.seconds.add(new.duration.as_secs_f64() - old.duration.as_secs_f64());
            for ((change, old), &place) in total.changes.iter_mut().zip(&old.armies).zip(&places) {
                let new = &new.armies[place];
                change.shift.add((old.won, old.margin), (new.won, new.margin));
                change.survivors.add(new.survivors as f64 - old.survivors as f64);
            }
            Ok(())
        };
        spread::fold(runs, empty, fight, Total::merge)
    }

    /// A margin of cost less one of health would mean nothing.
    pub(super) fn check_measures(&self, before: &Battle, after: &Battle) -> Result<(), StudyError> {
        match [before, after].map(|battle| battle.plan().measure()) {
            [old, new] if old == new => Ok(()),
            [old, new] => Err(self.refused(format!(
                "cannot compare the battles: the first has margins of {old}, and the second of \
                 {new}; give both a `cost`, or neither"
            ))),
        }
    }
}

/// For each army of `before`, its place in `after`.
fn match_armies(before: &Battle, after: &Battle) -> Result<Vec<usize>, String> {
    let places = |from: &Battle, to: &Battle, which: &str| -> Result<Vec<_>, String> {
        let place = |name: &str| {
            let place = to.armies().position(|other| other.to_lowercase() == name.to_lowercase());
            place.ok_or_else(|| {
                let known = list(to.armies().map(|name| format!("`{name}`")));
                format!(
                    "cannot compare the battles: the {which} has no army `{name}`, only {known}; \
                     give the armies the same names in both"
                )
            })
        };
        from.armies().map(place).collect()
    };
    let found = places(before, after, "second")?;
    places(after, before, "first").and(Ok(found))
}

impl Comparison {
    /// Whether the change is real, and the headline.
    fn judge(&self, total: &Total, places: &[usize]) -> (bool, String) {
        // Two teams are one test, since what one gains the other loses.
        let tests = (self.before.teams().len() - 1) as f64;
        let shift = |army: usize| &total.changes[army].shift;
        let best = |is_real: &dyn Fn(usize) -> bool, gain: fn(&ArmyChange) -> &Mean| {
            let armies = self.armies.iter().enumerate().rev();
            let clear = armies.filter(|&(army, change)| gain(change).is_clear() && is_real(army));
            let best = clear.max_by(|left, right| gain(left.1).mean.total_cmp(&gain(right.1).mean));
            best.map(|(army, own)| {
                (&own.name, [&self.before.armies[army], &self.after.armies[places[army]]])
            })
        };
        let moves_wins = |army| sign_test(shift(army).gained, shift(army).lost) * tests < CHANCE;
        // The margin is a second look at the same fights, so it must pass a harder test.
        let moves_margin = |army| shift(army).margin.chance() * tests < CHANCE / 5.0;
        let runs = counted(self.before.runs, "run");
        let (is_real, start) = if let Some((name, both)) = best(&moves_wins, |own| &own.wins) {
            let [old, new] = both.map(|army| percent(army.wins.rate, 0));
            (true, format!("The change is real: {name} went from {old} to {new} of the wins"))
        } else if let Some((name, both)) = best(&moves_margin, |own| &own.margin) {
            let [old, new] = both.map(|army| signed(army.margin.mean));
            let moved = format!("the margin of {name} went from {old} to {new}");
            (true, format!("The change is real: {moved}, with no clear change in who wins"))
        } else if total.changes.iter().all(Change::is_none) && !total.seconds.has_any() {
            (false, format!("The change made no difference in {runs}"))
        } else {
            (
                false,
                format!("No clear change in wins or margin: in {runs}, what differs may be luck"),
            )
        };
        let time_outs = [&self.before, &self.after].map(|study| study.time_outs.rate);
        if time_outs.iter().all(|&rate| rate < WORTH_NAMING) {
            return (is_real, start);
        }
        let [old, new] = time_outs.map(|rate| percent(rate, 0));
        (is_real, format!("{start}; time ran out in {old} of the runs before, and {new} after"))
    }
}

impl Change {
    fn is_none(&self) -> bool {
        let Shift { gained, lost, margin } = &self.shift;
        gained + lost == 0 && !margin.has_any() && !self.survivors.has_any()
    }
}
