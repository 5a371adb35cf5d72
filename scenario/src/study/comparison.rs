//! Two versions of a battle, fought on the same seeds.

use serde::Serialize;

use super::differences::{Differences, rate_difference};
use super::result::StudyResult;
use super::runs::{Study, StudyError};
use super::spread;
use super::statistics::Mean;
use super::tally::Tally;
use crate::Battle;

/// What a change did. Each difference is after less before, taken run by run, so luck that the two
/// fights of a seed share does not widen its interval.
///
/// An interval leaves out 0 only if an exact test at 5% does too, which takes six runs that differ.
/// Past 500 runs that differ, the interval alone decides.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The first battle's results.
    pub before: StudyResult,
    /// The second battle's results.
    pub after: StudyResult,
    /// The armies whose name both battles have, in the first one's order.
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
    /// The difference in its survivors.
    pub survivors: Mean,
    /// The seeds that it wins only after the change.
    pub gained: u64,
    /// The seeds that it won only before.
    pub lost: u64,
}

#[derive(Clone, Default)]
struct Change {
    gained: u64,
    lost: u64,
    survivors: Differences,
}

struct Total {
    tallies: [Tally; 2],
    changes: Vec<Change>,
    seconds: Differences,
}

impl Total {
    fn merge(&mut self, other: Self) {
        self.tallies.iter_mut().zip(other.tallies).for_each(|(own, other)| own.merge(other));
        for (own, other) in self.changes.iter_mut().zip(&other.changes) {
            own.gained += other.gained;
            own.lost += other.lost;
            own.survivors.merge(&other.survivors);
        }
        self.seconds.merge(&other.seconds);
    }
}

impl Study {
    /// Fights both battles with each run's seed.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn compare(&self, before: &Battle, after: &Battle) -> Result<Comparison, StudyError> {
        let place_after = |name: &str| {
            after.armies().position(|other| other.to_lowercase() == name.to_lowercase())
        };
        let pairs: Vec<_> = (before.armies().enumerate())
            .filter_map(|(place, name)| Some((name, place, place_after(name)?)))
            .collect();
        let empty = || Total {
            tallies: [before, after].map(Tally::new),
            changes: vec![Change::default(); pairs.len()],
            seconds: Differences::default(),
        };
        let fight = |total: &mut Total, run| {
            let stopped = |error| self.stopped(run, error);
            let old = total.tallies[0].fight(before, self, run).map_err(stopped)?;
            let new = total.tallies[1].fight(after, self, run).map_err(stopped)?;
            total.seconds.add(new.duration.as_secs_f64() - old.duration.as_secs_f64());
            for (change, &(_, first, second)) in total.changes.iter_mut().zip(&pairs) {
                let (old, new) = (&old.armies[first], &new.armies[second]);
                change.gained += u64::from(new.won && !old.won);
                change.lost += u64::from(old.won && !new.won);
                change.survivors.add(new.survivors as f64 - old.survivors as f64);
            }
            Ok(())
        };
        let total = spread::fold(self.runs, empty, fight, Total::merge)?;
        let armies = pairs.iter().zip(&total.changes).map(|(&(name, ..), change)| ArmyChange {
            name: name.to_owned(),
            wins: rate_difference(change.gained, change.lost, self.runs),
            survivors: change.survivors.mean(),
            gained: change.gained,
            lost: change.lost,
        });
        Ok(Comparison {
            before: total.tallies[0].result(before, self),
            after: total.tallies[1].result(after, self),
            armies: armies.collect(),
            seconds: total.seconds.mean(),
        })
    }
}
