//! What the page shows of a matchup matrix.

use std::cmp::Reverse;

use maniple::scenario::{Battle, Matchup, Matrix, Study};
use serde_json::{Value, json};

use super::packed::pack;
use crate::commands::battle::matrix_tables::rank;
use crate::commands::battle::source::Source;
use crate::failure::Failure;
use crate::wording::shell_word;

const MOST_UPSETS: usize = 8;

pub(super) fn data(
    source: &Source,
    battle: &Battle,
    study: &Study,
    matrix: &Matrix,
) -> Result<Value, Failure> {
    let words: Vec<_> = matrix.ranking.iter().map(|kind| shell_word(&kind.name)).collect();
    Ok(json!({
        "runs": matrix.runs, "ranking": matrix.ranking, "pairs": pairs(matrix),
        "command": source.command(), "words": words, "correlation": matrix.rating,
        "measure": matrix.measure, "budget": matrix.budget,
        "dominated": matrix.dominated, "cycles": matrix.cycles,
        "upsets": upsets(source, battle, study, matrix)?,
    }))
}

/// Five figures for each pair, seen from the kind that ranks higher: its wins and losses, the
/// time-outs, its margin in ten-thousandths, and 1 for a stalemate. The pairs go by the other kind first.
fn pairs(matrix: &Matrix) -> String {
    let mut pairs: Vec<_> = matrix.matchups.iter().collect();
    pairs.sort_by_key(|pair| (pair.first.max(pair.second), pair.first.min(pair.second)));
    pack(pairs.into_iter().flat_map(|pair| {
        let (wins, losses, margin) = match pair.first < pair.second {
            true => (pair.wins.count, pair.losses.count, pair.margin.mean),
            false => (pair.losses.count, pair.wins.count, -pair.margin.mean),
        };
        let margin = ten_thousandths(margin);
        [wins as i64, losses as i64, pair.time_outs as i64, margin, pair.is_stalemate.into()]
    }))
}

/// It is cut and not rounded, since the page rounds it: 33.46% must not become 33.5% and then 34%.
fn ten_thousandths(share: f64) -> i64 {
    ((share + 1e-9_f64.copysign(share)) * 1e4) as i64
}

/// The wins over the most places of the ranking, one for each winner, with a fight that shows it.
fn upsets(
    source: &Source,
    battle: &Battle,
    study: &Study,
    matrix: &Matrix,
) -> Result<Vec<Value>, Failure> {
    let mut pairs: Vec<_> = (0..).zip(&matrix.matchups).collect();
    let rank = |kind: usize| rank(matrix, &matrix.ranking[kind]);
    let places = |pair: &Matchup| rank(pair.first).abs_diff(rank(pair.second));
    pairs.retain(|(_, pair)| places(pair) > 0);
    pairs.sort_by_cached_key(|(_, pair)| Reverse(places(pair)));
    let (mut upsets, mut winners) = (Vec::new(), Vec::new());
    for (place, pair) in pairs {
        let (winner, loser, wins) = match pair.first > pair.second {
            true => (pair.first, pair.second, &pair.wins),
            false => (pair.second, pair.first, &pair.losses),
        };
        if wins.count == 0 || winners.contains(&winner) || upsets.len() == MOST_UPSETS {
            continue;
        }
        winners.push(winner);
        for run in 0..matrix.runs {
            let mut sides = [pair.first, pair.second];
            sides.rotate_left((run % 2) as usize);
            let names = sides.map(|kind| &*matrix.ranking[kind].name);
            let Ok(duel) = battle.duel(names, source.size()) else { break };
            let seed = study.seed_of(place * matrix.runs + run);
            if duel.start(seed)?.finish()?.armies[usize::from(sides[1] == winner)].won {
                let command =
                    format!("{} --seed {seed}", source.clone().with_duel(names).command());
                upsets.push(json!({ "winner": winner, "loser": loser, "wins": wins.count, "command": command }));
                break;
            }
        }
    }
    Ok(upsets)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_margin_is_not_rounded_twice() {
        let margins = [0.33499, -0.33499, 0.575, 0.99999, -1.0, 0.0];
        assert_eq!(margins.map(ten_thousandths), [3349, -3349, 5750, 9999, -10_000, 0]);
    }
}
