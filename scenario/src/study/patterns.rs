//! Finds the dominated kinds and the cycles of counters in a matrix.

use std::collections::{BTreeSet, VecDeque};

use super::standings::{Cycle, Dominated, Matchup, Standing};
use super::statistics::{Mean, Rate};
use super::words::joined;

/// A margin so much higher is a niche even if it may be luck, or few runs would pass for dominance.
const NICHE: f64 = 0.1;

/// The matchups by the places of their kinds in the ranking.
pub(super) struct Grid<'a> {
    ranking: &'a [Standing],
    /// By row and column. A kind has no matchup with itself.
    cells: Vec<Option<&'a Matchup>>,
}

impl<'a> Grid<'a> {
    pub(super) fn new(ranking: &'a [Standing], matchups: &'a [Matchup]) -> Self {
        let mut cells = vec![None; ranking.len() * ranking.len()];
        for pair in matchups {
            cells[pair.first * ranking.len() + pair.second] = Some(pair);
            cells[pair.second * ranking.len() + pair.first] = Some(pair);
        }
        Self { ranking, cells }
    }

    fn beats(&self, kind: usize, other: usize) -> bool {
        self.cells[kind * self.ranking.len() + other].is_some_and(|pair| pair.winner == Some(kind))
    }

    /// The wins and the margin of `kind` against `other`.
    fn against(&self, kind: usize, other: usize) -> Option<(&Rate, Mean)> {
        let pair = self.cells[kind * self.ranking.len() + other]?;
        Some(match pair.first == kind {
            true => (&pair.wins, pair.margin.clone()),
            false => (&pair.losses, pair.margin.negated()),
        })
    }

    /// Whether there is a third kind against which `kind` does clearly or much better than `rival`.
    fn has_a_niche(&self, kind: usize, rival: usize) -> bool {
        (0..self.ranking.len()).any(|third| {
            let both = self.against(kind, third).zip(self.against(rival, third));
            both.is_some_and(|((wins, margin), (rival_wins, rival_margin))| {
                wins.low > rival_wins.high
                    || margin.low > rival_margin.high
                    || margin.mean > rival_margin.mean + NICHE
            })
        })
    }

    /// Under a budget, the duels have already allowed for cost.
    pub(super) fn dominated(&self, has_budget: bool) -> Vec<Dominated> {
        let found = (0..self.ranking.len()).rev().filter_map(|kind| {
            let own = &self.ranking[kind];
            let by = (0..kind).rev().find(|&rival| {
                (has_budget || self.ranking[rival].cost <= own.cost)
                    && self.beats(rival, kind)
                    && !self.has_a_niche(kind, rival)
            })?;
            let terms = if has_budget { " on the same budget" } else { "" };
            let sentence = format!("{} is dominated by {}{terms}", own.name, self.ranking[by].name);
            Some(Dominated { kind, by, sentence })
        });
        found.collect()
    }

    pub(super) fn cycles(&self) -> Vec<Cycle> {
        let kinds = 0..self.ranking.len();
        let prey = |kind| kinds.clone().filter(|&other| self.beats(kind, other)).collect();
        let prey: Vec<Vec<_>> = kinds.clone().map(prey).collect();
        let found: BTreeSet<_> =
            kinds.filter_map(|kind| self.shortest_cycle(kind, &prey)).collect();
        let cycles = found.into_iter().map(|kinds| {
            let name = |step: usize| &self.ranking[kinds[step % kinds.len()]].name;
            let steps =
                (0..kinds.len()).map(|step| format!("{} beats {}", name(step), name(step + 1)));
            Cycle { sentence: joined(steps), kinds }
        });
        cycles.collect()
    }

    /// A search by breadth. The cycle starts from its best kind, so that it has one form.
    fn shortest_cycle(&self, start: usize, prey: &[Vec<usize>]) -> Option<Vec<usize>> {
        let (mut hunters, mut open) = (vec![None; prey.len()], VecDeque::from([start]));
        while let Some(kind) = open.pop_front() {
            for &next in &prey[kind] {
                if hunters[next].is_some() {
                    continue;
                }
                hunters[next] = Some(kind);
                if self.beats(next, start) {
                    let mut cycle =
                        Vec::from_iter(std::iter::successors(Some(next), |&own| hunters[own]));
                    cycle.reverse();
                    let best = (0..cycle.len()).min_by_key(|&step| cycle[step])?;
                    cycle.rotate_left(best);
                    return Some(cycle);
                }
                open.push_back(next);
            }
        }
        None
    }
}
