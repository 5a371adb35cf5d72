//! The matrices of two versions of a battle, fought on the same seeds.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::comparison::Shift;
use super::differences::{rate_difference, sign_test};
use super::farm::Work;
use super::pairs::{Entrants, Outcome, Record, pairs};
use super::runs::{Study, StudyError};
use super::spread;
use super::standings::Matrix;
use super::statistics::{CHANCE, Mean};
use super::words::{counted, list, percent, signed};
use crate::{Battle, DuelSize};

/// What a change did to a matrix. Kinds are matched by name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MatrixComparison {
    /// What the change did, in a sentence.
    pub headline: String,
    /// The first battle's matrix.
    pub before: Matrix,
    /// The second battle's.
    pub after: Matrix,
    /// The matchups that moved by more than luck explains, from the largest change in margin. Of many
    /// pairs some would pass a test by luck, so about one in twenty of those listed here is such a one.
    pub changes: Vec<MatchupChange>,
    /// The kinds that only the second battle has.
    pub added: Vec<String>,
    /// The kinds that only the first has.
    pub removed: Vec<String>,
}

/// What a change did to the duel of two kinds, as the one that gained sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatchupChange {
    /// The kind whose margin rose.
    pub name: String,
    /// Its enemy.
    pub against: String,
    /// Its win rate before and after.
    pub win_rates: [f64; 2],
    /// Its mean margin before and after.
    pub margins: [f64; 2],
    /// The difference in its win rate.
    pub wins: Mean,
    /// The difference in its margin.
    pub margin: Mean,
    /// The same in words.
    pub sentence: String,
}

/// One pair in the versions that have it, by its kinds' places in each.
#[derive(Serialize, Deserialize)]
pub(super) struct Versions {
    records: [Option<([usize; 2], Record)>; 2],
    /// If any of its fights differs: how likely luck is to do as much, and the change.
    change: Option<(f64, MatchupChange)>,
}

impl Study {
    /// Fights the [matrix](Self::matrix) of both battles. A pair that both have gets the same seeds.
    ///
    /// # Errors
    /// As for that. Or the battles share fewer than two kinds, or only one has costs.
    pub fn compare_matrices(
        &self,
        before: &Battle,
        after: &Battle,
        size: impl Into<DuelSize>,
    ) -> Result<MatrixComparison, StudyError> {
        let size = size.into();
        self.check_measures(before, after)?;
        let both = [Entrants::new(self, before, size)?, Entrants::new(self, after, size)?];
        let kinds = match_kinds(&both);
        if kinds.iter().filter(|places| places.iter().all(Option::is_some)).count() < 2 {
            return Err(self.refused("cannot compare the matrices: they share no pair of kinds"));
        }
        let work = || Some(Work::MatrixComparison([before.recipe()?, after.recipe()?], size));
        let all = 0..pairs(kinds.len()).count() as u64;
        let fought =
            self.share(work, all, |all| self.fight_pairs_of_both(&both, all), Vec::extend)?;

        let (mut records, mut changes) = ([Vec::new(), Vec::new()], Vec::new());
        for Versions { records: [old, new], change } in fought {
            records[0].extend(old);
            records[1].extend(new);
            changes.extend(change);
        }
        let only_in = |version: usize| -> Vec<_> {
            let own = kinds.iter().filter(|places| places[1 - version].is_none());
            own.filter_map(|places| Some(both[version].name(places[version]?).to_owned())).collect()
        };
        let differing = changes.len();
        let found = MatrixComparison {
            headline: String::new(),
            before: self.tabulate(&both[0], &records[0]),
            after: self.tabulate(&both[1], &records[1]),
            changes: discoveries(changes),
            added: only_in(1),
            removed: only_in(0),
        };
        Ok(MatrixComparison { headline: found.write_headline(differing), ..found })
    }

    /// Fights the pairs at `places` among those that either battle has.
    pub(super) fn fight_pairs_of_both(
        &self,
        both: &[Entrants; 2],
        places: Range<u64>,
    ) -> Result<Vec<Versions>, StudyError> {
        // The first battle's pairs come first, so that its matrix is the same as by itself.
        let (kinds, old) = (match_kinds(both), both[0].kinds.len());
        let new = pairs(kinds.len()).filter(|&[_, second]| second >= old);
        let all: Vec<_> = pairs(old).chain(new).map(|pair| pair.map(|kind| kinds[kind])).collect();
        spread::map(&all, places, |place, &pair| self.fight_versions(both, place, pair))
    }

    /// `pair` has each kind's place in each version.
    fn fight_versions(
        &self,
        both: &[Entrants; 2],
        place: u64,
        pair: [[Option<usize>; 2]; 2],
    ) -> Result<Versions, StudyError> {
        let mut versions = [0, 1].map(|version| {
            let pair = [pair[0][version]?, pair[1][version]?];
            Some((pair, both[version].duels(pair), Record::default()))
        });
        // As each of the two kinds sees it.
        let mut shifts = [Shift::default(), Shift::default()];
        for run in 0..self.runs {
            let mut fought = versions
                .iter_mut()
                .flatten()
                .map(|(_, duels, record)| record.fight(self, duels, place, run));
            if let (Some(old), Some(new)) = (fought.next().transpose()?, fought.next().transpose()?)
            {
                for (shift, (win, sign)) in
                    shifts.iter_mut().zip([(Outcome::Win, 1.0), (Outcome::Loss, -1.0)])
                {
                    shift.add((old.0 == win, sign * old.1), (new.0 == win, sign * new.1));
                }
            }
        }
        let records = versions.map(|version| version.map(|(pair, _, record)| (pair, record)));
        let [Some((kinds, old)), Some((_, new))] = &records else {
            return Ok(Versions { records, change: None });
        };
        let side = usize::from(new.margin.sums().0 < old.margin.sums().0);
        let seen =
            [old, new].map(|record| if side == 0 { record.clone() } else { record.reversed() });
        let names = [side, 1 - side].map(|side| both[0].name(kinds[side]));
        let change = self.matchup_change(names, &seen, &shifts[side]);
        Ok(Versions { records, change })
    }

    fn matchup_change(
        &self,
        [name, against]: [&str; 2],
        records: &[Record; 2],
        &Shift { gained, lost, ref margin }: &Shift,
    ) -> Option<(f64, MatchupChange)> {
        if gained + lost == 0 && !margin.has_any() {
            return None;
        }
        let win_rates = records.each_ref().map(|own| own.counts[0] as f64 / self.runs as f64);
        let margins = records.each_ref().map(|own| own.margin.mean().mean);
        let ([old_wins, new_wins], [old, new]) =
            (win_rates.map(|rate| percent(rate, 0)), margins.map(signed));
        let change = MatchupChange {
            name: name.to_owned(),
            against: against.to_owned(),
            win_rates,
            margins,
            wins: rate_difference(gained, lost, self.runs),
            margin: margin.mean(),
            sentence: format!(
                "{name} against {against} went from {old_wins} to {new_wins} of the wins, and from a \
                 margin of {old} to {new}"
            ),
        };
        // Two looks at the same fights double the chance.
        Some((2.0 * sign_test(gained, lost).min(margin.chance()), change))
    }
}

/// Each kind's place in each version: the first's kinds in its order, and then those that are new.
fn match_kinds([before, after]: &[Entrants; 2]) -> Vec<[Option<usize>; 2]> {
    let named = (0..after.kinds.len()).map(|kind| (after.name(kind).to_lowercase(), kind));
    let mut unmatched: BTreeMap<_, _> = named.collect();
    let old = (0..before.kinds.len())
        .map(|kind| [Some(kind), unmatched.remove(&before.name(kind).to_lowercase())]);
    let mut kinds: Vec<_> = old.collect();
    let first_new = kinds.len();
    kinds.extend(unmatched.into_values().map(|kind| [None, Some(kind)]));
    kinds[first_new..].sort_unstable();
    kinds
}

/// The changes that Benjamini and Hochberg's procedure keeps, from each one's chance.
fn discoveries(mut changes: Vec<(f64, MatchupChange)>) -> Vec<MatchupChange> {
    changes.sort_by(|left, right| left.0.total_cmp(&right.0));
    let passes = |&kept: &usize| changes[kept - 1].0 <= CHANCE * kept as f64 / changes.len() as f64;
    let kept = (1..=changes.len()).rev().find(passes).unwrap_or(0);
    let mut kept: Vec<_> = changes.into_iter().take(kept).map(|(_, change)| change).collect();
    kept.sort_by(|left, right| right.margin.mean.total_cmp(&left.margin.mean));
    kept
}

impl MatrixComparison {
    /// `differing` pairs had a fight that went otherwise.
    fn write_headline(&self, differing: usize) -> String {
        let shared = self.before.ranking.len() - self.removed.len();
        let all = counted((shared * (shared - 1) / 2) as u64, "matchup");
        let mut headline = match self.changes.first() {
            Some(most) => {
                format!("The change is real in {} of {all}: {}", self.changes.len(), most.sentence)
            }
            None if differing == 0 => format!("The change made no difference in {all}"),
            None => format!(
                "No clear change in {all}: in {} of each, what differs may be luck",
                counted(self.before.runs, "run")
            ),
        };
        for (names, verb) in [(&self.added, "adds"), (&self.removed, "removes")] {
            headline.extend(names.first().map(|_| format!("; it {verb} {}", list(names))));
        }
        headline
    }
}
