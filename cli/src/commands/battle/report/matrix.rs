//! What the page shows of a matchup matrix.

use std::cmp::Reverse;

use maniple::scenario::{Battle, Matrix, Rate, Study};
use serde_json::{Value, json};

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
    let kinds = matrix.ranking.len();
    // Whole percentages keep a large grid small.
    let mut wins = vec![vec![0; kinds]; kinds];
    let percent = |rate: &Rate| (rate.rate * 100.0).round() as u8;
    let (mut margins, mut stalemates) = (vec![vec![0; kinds]; kinds], Vec::new());
    for pair in &matrix.matchups {
        wins[pair.first][pair.second] = percent(&pair.wins);
        wins[pair.second][pair.first] = percent(&pair.losses);
        let margin = (pair.margin.mean * 100.0).round() as i8;
        (margins[pair.first][pair.second], margins[pair.second][pair.first]) = (margin, -margin);
        stalemates.extend(pair.is_stalemate.then_some([pair.first, pair.second]));
    }
    let words: Vec<_> = matrix.ranking.iter().map(|kind| shell_word(&kind.name)).collect();
    Ok(json!({
        "runs": matrix.runs, "count": matrix.count, "ranking": matrix.ranking, "wins": wins,
        "command": source.command(), "words": words, "correlation": matrix.rating,
        "measure": matrix.measure, "budget": matrix.budget, "margins": margins,
        "stalemates": stalemates, "dominated": matrix.dominated, "cycles": matrix.cycles,
        "upsets": upsets(source, battle, study, matrix)?,
    }))
}

/// The wins over the most places of the ranking, one for each winner, with a fight that shows it.
fn upsets(
    source: &Source,
    battle: &Battle,
    study: &Study,
    matrix: &Matrix,
) -> Result<Vec<Value>, Failure> {
    let mut pairs: Vec<_> = (0..).zip(&matrix.matchups).collect();
    pairs.sort_by_key(|(_, pair)| Reverse(pair.first.abs_diff(pair.second)));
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
            let Ok(duel) = battle.sized_duel(names, source.size()) else { break };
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
