//! Holds a matrix's ranking against an attribute that should predict it.

use std::cmp::Reverse;

use maniple_core::AttributeId;

use super::standings::{Matrix, Misfit, Rating};
use super::statistics::rank_correlation;
use super::words::signed;
use crate::Battle;
use crate::battle::as_written;

const MOST_MISFITS: usize = 5;

impl Matrix {
    /// The same matrix, with the [`rating`](Self::rating) of `attribute`.
    #[must_use]
    pub fn rated_by(self, battle: &Battle, attribute: AttributeId) -> Self {
        let name = battle.ruleset().definitions().name(attribute);
        let values = self.values(battle, attribute);
        let [above, below] = match self.budget.is_some() && battle.plan().cost == Some(attribute) {
            true => self.off_even(name),
            false => self.off_rank(name, &values),
        };
        let scores = Vec::from_iter(self.ranking.iter().map(|kind| kind.score));
        let all: Option<Vec<_>> = values.iter().copied().collect();
        let spearman = all.and_then(|all| rank_correlation(&scores, &all));
        let rating = Rating { attribute: name.to_owned(), values, spearman, above, below };
        Self { rating: Some(rating), ..self }
    }

    fn values(&self, battle: &Battle, attribute: AttributeId) -> Vec<Option<f64>> {
        let (plan, definitions) = (battle.plan(), battle.ruleset().definitions());
        let values = self.ranking.iter().map(|kind| match plan.cost == Some(attribute) {
            true => kind.cost,
            false => plan.start_value(definitions.id(&kind.name).ok()?, attribute).map(as_written),
        });
        values.collect()
    }

    /// At equal cost, the kinds whose margin over all their fights is clearly above 0, and clearly below.
    fn off_even(&self, name: &str) -> [Vec<Misfit>; 2] {
        [(1.0, "more"), (-1.0, "less")].map(|(sign, word)| {
            let lead = |kind: usize| sign * self.ranking[kind].margin.mean;
            let is_off = |&kind: &usize| self.ranking[kind].margin.is_clear() && lead(kind) > 0.0;
            let mut kinds: Vec<_> = (0..self.ranking.len()).filter(is_off).collect();
            kinds.sort_by(|&left, &right| lead(right).total_cmp(&lead(left)));
            let misfits = kinds.into_iter().take(MOST_MISFITS).map(|kind| {
                let (own, margin) =
                    (&self.ranking[kind].name, signed(self.ranking[kind].margin.mean));
                let sentence =
                    format!("{own} is worth {word} than its {name}: its mean margin is {margin}");
                Misfit { kind, fights_like: None, sentence }
            });
            misfits.collect()
        })
    }

    /// The kinds that rank furthest above and below the places that their values would give them. Each
    /// must also win clearly more or less than the kind in the nearest of those places.
    fn off_rank(&self, name: &str, values: &[Option<f64>]) -> [Vec<Misfit>; 2] {
        let rated = values.iter().enumerate().filter_map(|(kind, value)| Some((kind, (*value)?)));
        let rated: Vec<_> = rated.collect();
        let mut fair: Vec<_> = rated.iter().map(|&(_, value)| value).collect();
        fair.sort_by(|left, right| right.total_cmp(left));
        let mut sides = [Vec::new(), Vec::new()];
        for (place, &(kind, value)) in rated.iter().enumerate() {
            let first = fair.partition_point(|&other| other > value);
            let due = place.clamp(first, fair.partition_point(|&other| other >= value) - 1);
            let (own, other) = (&self.ranking[kind], &self.ranking[rated[due].0].wins);
            let (side, is_clear) = match place < due {
                true => (0, own.wins.low > other.high),
                false => (1, own.wins.high < other.low),
            };
            let like = fair[place];
            let sentence =
                format!("{} has {name} {value}, and ranks like a unit of {like}", own.name);
            let misfit = Misfit { kind, fights_like: Some(like), sentence };
            sides[side].extend(is_clear.then_some((place.abs_diff(due), misfit)));
        }
        sides.map(|mut side| {
            side.sort_by_key(|&(places, _)| Reverse(places));
            side.into_iter().take(MOST_MISFITS).map(|(_, misfit)| misfit).collect()
        })
    }
}
