//! What the page shows of a matchup matrix.

use std::cmp::Reverse;

use maniple::TemplateDefinition;
use maniple::scenario::{Battle, Matrix, Rate, Study};
use serde_json::{Value, json};

use crate::commands::battle::findings::Correlation;
use crate::commands::battle::source::Source;
use crate::failure::Failure;
use crate::wording::shell_word;

const MOST_UPSETS: usize = 8;

pub(super) fn data(
    source: &Source,
    battle: &Battle,
    study: &Study,
    matrix: &Matrix,
    correlation: Option<&Correlation>,
) -> Result<Value, Failure> {
    let kinds = matrix.ranking.len();
    // Whole percentages keep a large grid small.
    let mut wins = vec![vec![0; kinds]; kinds];
    let percent = |rate: &Rate| (rate.rate * 100.0).round() as u8;
    for pair in &matrix.matchups {
        wins[pair.first][pair.second] = percent(&pair.wins);
        wins[pair.second][pair.first] = percent(&pair.losses);
    }
    let correlation = correlation.map(|Correlation { attribute, spearman }| {
        let values = matrix.ranking.iter().map(|kind| start_value(battle, &kind.name, attribute));
        json!({ "attribute": attribute, "spearman": spearman, "values": values.collect::<Vec<_>>() })
    });
    let words: Vec<_> = matrix.ranking.iter().map(|kind| shell_word(&kind.name)).collect();
    Ok(json!({
        "runs": matrix.runs, "count": matrix.count, "ranking": matrix.ranking, "wins": wins,
        "command": source.command(), "words": words, "correlation": correlation,
        "upsets": upsets(source, battle, study, matrix)?,
    }))
}

fn start_value(battle: &Battle, kind: &str, attribute: &str) -> Option<f32> {
    let definitions = battle.ruleset().definitions();
    let values = &definitions.get::<TemplateDefinition>(definitions.id(kind).ok()?)?.attributes;
    values.iter().find(|(name, _)| name.eq_ignore_ascii_case(attribute)).map(|(_, &value)| value)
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
            let Ok(Some(duel)) = battle.duel(names, matrix.count) else { break };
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
