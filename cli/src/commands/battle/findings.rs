//! What a study found, whatever form it is then given.

use maniple::scenario::{Comparison, Matrix, StudyResult};
use serde_json::{Value, json};

use super::source::{Change, Source};

pub(super) enum Findings {
    Runs(Box<StudyResult>),
    Matrix(Matrix, Option<Correlation>),
    /// With the key that was swept.
    Sweep(String, Vec<(f64, StudyResult)>),
    /// With the changes that make the second battle.
    Comparison(Box<Comparison>, Vec<Change>),
}

/// How a matrix's ranking follows an attribute.
pub(super) struct Correlation {
    pub attribute: String,
    pub spearman: Option<f64>,
}

impl Findings {
    pub(super) fn json(&self) -> Value {
        match self {
            Self::Runs(result) => json!(result),
            Self::Comparison(comparison, _) => json!(comparison),
            Self::Matrix(matrix, correlation) => {
                let mut results = json!(matrix);
                if let Some(Correlation { attribute, spearman }) = correlation {
                    results["correlation"] =
                        json!({ "attribute": attribute, "spearman": spearman });
                }
                results
            }
            Self::Sweep(key, points) => {
                let points =
                    points.iter().map(|(value, study)| json!({ "value": value, "study": study }));
                json!({ "key": key, "points": points.collect::<Vec<_>>() })
            }
        }
    }
}

pub(super) fn at_value(source: &Source, key: &str, value: f64) -> Source {
    source.clone().with(&Change::Value(key.to_owned(), value.to_string()))
}

pub(super) fn after(source: &Source, changes: &[Change]) -> Source {
    changes.iter().fold(source.clone(), Source::with)
}

/// The first point of a sweep at which the armies' wins are closest to each other, if any has a win.
pub(super) fn most_even(points: &[(f64, StudyResult)]) -> Option<&(f64, StudyResult)> {
    fn wins(study: &StudyResult) -> impl Iterator<Item = u64> {
        study.armies.iter().map(|army| army.wins.count)
    }
    let decided = points.iter().filter(|(_, study)| wins(study).any(|count| count > 0));
    decided.min_by_key(|(_, study)| wins(study).max().unwrap_or(0) - wins(study).min().unwrap_or(0))
}
