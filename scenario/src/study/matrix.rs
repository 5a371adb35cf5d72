//! Every kind of unit against every other.

use std::cmp::Reverse;
use std::ops::Range;

use super::differences::sign_test;
use super::farm::Work;
use super::headline::WORTH_NAMING;
use super::pairs::{Entrants, Record, pairs};
use super::patterns::Grid;
use super::runs::{Study, StudyError};
use super::spread;
use super::standings::{Matchup, Matrix, Standing};
use super::statistics::{CHANCE, Rate};
use super::words::{counted, list, percent};
use crate::{Battle, DuelSize};

impl Study {
    /// Fights a [duel](Battle::duel) of this `size` between each two of the battle's
    /// [kinds](Battle::kinds), once for each run. Every fight has a seed of its own, and the two change
    /// sides from run to run. Time and memory grow as the square of the kinds.
    ///
    /// # Errors
    /// As for [`run`](Self::run). Or the battle has fewer than 2 kinds, or more than 1,024.
    /// Or a budget cannot size a side.
    pub fn matrix(&self, battle: &Battle, size: impl Into<DuelSize>) -> Result<Matrix, StudyError> {
        let size = size.into();
        let entrants = Entrants::new(self, battle, size)?;
        let work = || Some(Work::Matrix(battle.recipe()?, size));
        let all = 0..pairs(entrants.kinds.len()).count() as u64;
        let records = self.share(work, all, |all| self.fight_pairs(&entrants, all), Vec::extend)?;
        Ok(self.tabulate(&entrants, &records))
    }

    /// Fights the pairs at `places` of the matrix.
    pub(super) fn fight_pairs(
        &self,
        entrants: &Entrants,
        places: Range<u64>,
    ) -> Result<Vec<([usize; 2], Record)>, StudyError> {
        let pairs: Vec<_> = pairs(entrants.kinds.len()).collect();
        spread::map(&pairs, places, |place, &pair| {
            let (duels, mut record) = (entrants.duels(pair), Record::default());
            (0..self.runs).try_for_each(|run| record.fight(self, &duels, place, run).map(drop))?;
            Ok((pair, record))
        })
    }

    /// `records` has each pair of the entrants once.
    pub(super) fn tabulate(&self, entrants: &Entrants, records: &[([usize; 2], Record)]) -> Matrix {
        let (ranking, places) = self.rank(entrants, records);
        let matchups = records.iter().map(|(pair, record)| {
            let [first, second] = pair.map(|kind| places[kind]);
            let [wins, losses, draws, time_outs] = record.counts;
            let is_stalemate = 2 * time_outs >= self.runs;
            let is_clear = !is_stalemate && sign_test(wins, losses) < CHANCE;
            Matchup {
                first,
                second,
                wins: Rate::new(wins, self.runs),
                losses: Rate::new(losses, self.runs),
                draws,
                time_outs,
                margin: record.margin.share(-1.0),
                is_stalemate,
                winner: is_clear.then_some(if wins > losses { first } else { second }),
            }
        });
        let matchups: Vec<_> = matchups.collect();
        let (count, budget) = match entrants.size {
            DuelSize::Count(count) => (count.max(1), None),
            DuelSize::Budget(budget) => (0, Some(budget)),
        };
        let (grid, plan) = (Grid::new(&ranking, &matchups), entrants.battle.plan());
        let matrix = Matrix {
            headline: headline(&ranking, budget),
            measure: plan.measure(),
            runs: self.runs,
            seed: self.seed(),
            count,
            budget,
            dominated: grid.dominated(budget.is_some()),
            cycles: grid.cycles(),
            ranking,
            matchups,
            rating: None,
        };
        plan.cost.into_iter().fold(matrix, |matrix, cost| matrix.rated_by(entrants.battle, cost))
    }

    /// The ranking, and each kind's place in it.
    fn rank(
        &self,
        entrants: &Entrants,
        records: &[([usize; 2], Record)],
    ) -> (Vec<Standing>, Vec<usize>) {
        let kinds = entrants.kinds.len();
        let mut totals = vec![Record::default(); kinds];
        for &([first, second], ref record) in records {
            totals[first].merge(record);
            totals[second].merge(&record.reversed());
        }
        let mut order: Vec<_> = (0..kinds).collect();
        order.sort_by_key(|&kind| Reverse(totals[kind].half_points()));
        let (fights, mut places) = (self.runs * (kinds as u64 - 1), vec![0; kinds]);
        order.iter().enumerate().for_each(|(place, &kind)| places[kind] = place);
        let ranking = order.into_iter().map(|kind| {
            let ((squad, count), total) = (entrants.kinds[kind], &totals[kind]);
            Standing {
                name: entrants.name(kind).to_owned(),
                count,
                cost: squad.cost,
                score: total.half_points() as f64 / (2 * fights) as f64,
                wins: Rate::new(total.counts[0], fights),
                margin: total.margin.share(-1.0),
                time_outs: total.counts[3],
            }
        });
        (ranking.collect(), places)
    }
}

fn headline(ranking: &[Standing], budget: Option<f64>) -> String {
    let best: Vec<_> = ranking.iter().filter(|kind| kind.score == ranking[0].score).collect();
    let (names, kinds) =
        (list(best.iter().map(|kind| &kind.name)), counted(ranking.len() as u64, "kind"));
    let mut headline = match best.len() {
        _ if ranking.iter().all(|kind| kind.wins.count == 0) => {
            format!("None of {kinds} won a duel")
        }
        1 => format!("{names} ranks first of {kinds}"),
        all if all == ranking.len() => format!("All {kinds} have the same score"),
        _ => format!("{names} share the first place of {kinds}"),
    };
    headline.extend(budget.map(|_| " at equal cost"));
    let time_outs = ranking.iter().map(|kind| kind.time_outs as f64 / kind.wins.trials as f64);
    let time_outs = time_outs.sum::<f64>() / ranking.len() as f64;
    if time_outs >= WORTH_NAMING {
        headline += &format!("; time ran out in {} of the duels", percent(time_outs, 0));
    }
    headline
}
