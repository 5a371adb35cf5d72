//! Every kind of unit against every other.

use maniple_core::{AttributeId, Error};
use serde::Serialize;

use super::runs::{Study, StudyError};
use super::spread;
use super::statistics::{Rate, rank_correlation};
use crate::battle::Squad;
use crate::{Battle, Ending};

/// The results of a round robin among the kinds of unit of a battle.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Matrix {
    /// The fights of each pair.
    pub runs: u64,
    /// The seed that theirs follow from.
    pub seed: u64,
    /// The units on each side.
    pub count: u32,
    /// The kinds, from the best score to the worst, and in the file's order among equals.
    pub ranking: Vec<Standing>,
    /// Each pair once, in the file's order.
    pub matchups: Vec<Matchup>,
}

/// How one kind fared against all the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// The template's name.
    pub name: String,
    /// Its share of the points. A fight with no winner is half a point for each.
    pub score: f64,
    /// The fights that it won.
    pub wins: Rate,
}

/// The fights of two kinds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Matchup {
    /// The first kind's place in [`Matrix::ranking`].
    pub first: usize,
    /// The second kind's.
    pub second: usize,
    /// The fights that the first won.
    pub wins: Rate,
    /// The fights that the second won.
    pub losses: Rate,
    /// The fights in which both were beaten.
    pub draws: u64,
    /// The fights that reached the time limit.
    pub time_outs: u64,
}

impl Matrix {
    /// Spearman's correlation between the scores and the templates' start values of `attribute`, with
    /// ties at their mean rank. It is `None` if a template lacks it, or if either is the same for all.
    pub fn rank_correlation(&self, battle: &Battle, attribute: AttributeId) -> Option<f64> {
        let definitions = battle.ruleset().definitions();
        let values = self.ranking.iter().map(|kind| {
            let template: maniple_core::TemplateId = definitions.id(&kind.name).ok()?;
            let values = &definitions.rules().of(template).attributes;
            values.iter().find(|(own, _)| *own == attribute).map(|&(_, value)| f64::from(value))
        });
        let scores: Vec<_> = self.ranking.iter().map(|kind| kind.score).collect();
        rank_correlation(&scores, &values.collect::<Option<Vec<_>>>()?)
    }
}

impl Study {
    /// Fights a [duel](Battle::duel) of `count` a side between each two of the battle's
    /// [kinds](Battle::kinds), once for each run. Every fight has a seed of its own, and the two change
    /// sides from run to run. Time and memory grow as the square of the kinds.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn matrix(&self, battle: &Battle, count: u32) -> Result<Matrix, StudyError> {
        let (kinds, sides) = (battle.first_squads(), battle.sides());
        let pairs: Vec<_> = (0..kinds.len())
            .flat_map(|first| (first + 1..kinds.len()).map(move |second| [first, second]))
            .collect();
        let fight = |done: &mut Vec<(u64, [u64; 4])>, pair: u64| {
            let [first, second] = pairs[pair as usize].map(|kind| kinds[kind]);
            let duels =
                [[first, second], [second, first]].map(|kinds| battle.between(kinds, sides, count));
            let mut counts = [0; 4];
            for run in 0..self.runs {
                let (side, run) =
                    ((run % 2) as usize, pair.wrapping_mul(self.runs).wrapping_add(run));
                let outcome = self.outcome(&duels[side], side, run);
                counts[outcome.map_err(|error| self.stopped(run, error))?] += 1;
            }
            done.push((pair, counts));
            Ok(())
        };
        let mut done = spread::fold(pairs.len() as u64, Vec::new, fight, Vec::extend)?;
        done.sort_unstable();
        let fought: Vec<_> =
            pairs.into_iter().zip(done.into_iter().map(|(_, counts)| counts)).collect();
        let (ranking, places) = self.rank(battle, &kinds, &fought);
        let matchups =
            fought.into_iter().map(|([first, second], [wins, losses, draws, time_outs])| Matchup {
                first: places[first],
                second: places[second],
                wins: Rate::new(wins, self.runs),
                losses: Rate::new(losses, self.runs),
                draws,
                time_outs,
            });
        Ok(Matrix {
            runs: self.runs,
            seed: self.seed(),
            count: count.max(1),
            ranking,
            matchups: matchups.collect(),
        })
    }

    /// 0 if the army at `side` won and 1 if it lost, or 2 for a draw and 3 for a time-out.
    fn outcome(&self, duel: &Battle, side: usize, run: u64) -> Result<usize, Error> {
        let mut fight = self.start(duel, run)?;
        while fight.step()?.is_some() {}
        Ok(match fight.ending() {
            Some(Ending::Victory { army }) => usize::from(army != side),
            Some(Ending::Draw) => 2,
            _ => 3,
        })
    }

    /// The ranking, and each kind's place in it.
    fn rank(
        &self,
        battle: &Battle,
        kinds: &[&Squad],
        fought: &[([usize; 2], [u64; 4])],
    ) -> (Vec<Standing>, Vec<usize>) {
        let (mut wins, mut half_points) = (vec![0; kinds.len()], vec![0; kinds.len()]);
        for (pair, counts) in fought {
            for (side, &kind) in pair.iter().enumerate() {
                wins[kind] += counts[side];
                half_points[kind] += 2 * counts[side] + counts[2] + counts[3];
            }
        }
        let mut order: Vec<_> = (0..kinds.len()).collect();
        order.sort_by_key(|&kind| std::cmp::Reverse(half_points[kind]));
        let (fights, mut places) = (self.runs * (kinds.len() as u64 - 1), vec![0; kinds.len()]);
        order.iter().enumerate().for_each(|(place, &kind)| places[kind] = place);
        let ranking = order.into_iter().map(|kind| Standing {
            name: battle.ruleset().definitions().name(kinds[kind].template).to_owned(),
            score: half_points[kind] as f64 / (2 * fights.max(1)) as f64,
            wins: Rate::new(wins[kind], fights),
        });
        (ranking.collect(), places)
    }
}
