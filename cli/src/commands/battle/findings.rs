//! What a study found, whatever form it is then given.

use maniple::scenario::{Comparison, Gate, Matrix, MatrixComparison, Setting, StudyResult, Sweep};
use serde_json::{Value, json};

use super::source::{Change, Source};

/// The second version of a battle.
#[derive(Clone)]
pub struct After {
    pub source: Source,
    /// How it differs from the first, in words.
    pub changes: Vec<String>,
}

pub enum Findings {
    Runs(Box<StudyResult>),
    Matrix(Box<Matrix>),
    /// Of `--sweep` or `--solve`.
    Sweep(Sweep),
    Comparison(Box<Comparison>, After),
    MatrixComparison(Box<MatrixComparison>, After),
    Gate(Gate),
}

impl Findings {
    pub(super) fn headline(&self) -> &str {
        match self {
            Self::Runs(found) => &found.headline,
            Self::Matrix(found) => &found.headline,
            Self::Sweep(found) => &found.headline,
            Self::Comparison(found, _) => &found.headline,
            Self::MatrixComparison(found, _) => &found.headline,
            Self::Gate(found) => &found.headline,
        }
    }

    pub fn json(&self) -> Value {
        match self {
            Self::Runs(found) => json!(found),
            Self::Matrix(found) => {
                let mut results = json!(found);
                if let Some(rating) = &found.rating {
                    results["correlation"] =
                        json!({ "attribute": rating.attribute, "spearman": rating.spearman });
                }
                results
            }
            Self::Sweep(found) => json!(found),
            Self::Comparison(found, _) => json!(found),
            Self::MatrixComparison(found, _) => json!(found),
            Self::Gate(found) => json!(found),
        }
    }
}

pub(super) fn at_value(source: &Source, key: &str, value: f64) -> Source {
    source.clone().with(&Change::Value(Setting::new(key, value)))
}
