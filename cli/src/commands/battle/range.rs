//! The arguments of `--sweep` and `--solve`.

use maniple::scenario::Sweep;

use super::source::number;

/// One key of a battle, and the values to try for it, from the lowest to the highest.
#[derive(Clone, Debug)]
pub(super) struct Range {
    pub key: String,
    pub values: Vec<f64>,
}

/// The key, the two ends, and the step if there is one.
fn parts(text: &str) -> Option<(String, f64, f64, Option<f64>)> {
    let (key, range) = text.rsplit_once('=')?;
    let (from, rest) = range.split_once("..")?;
    let (to, step) = match rest.split_once(':') {
        Some((to, step)) => (to, Some(number(step)?)),
        None => (rest, None),
    };
    Some((key.trim().to_owned(), number(from)?, number(to)?, step))
}

impl Range {
    /// Reads `KEY=FROM..TO:STEP`.
    pub(super) fn parse_steps(text: &str) -> Result<Self, &'static str> {
        let (key, from, to, step) =
            parts(text).ok_or("expected KEY=FROM..TO:STEP, such as rate=10..50:20")?;
        let values = Sweep::values(from, to, step);
        Ok(Self {
            key,
            values: values.ok_or("the range must rise, in at most 1000 steps above 0")?,
        })
    }

    /// Reads `KEY=FROM..TO`.
    pub(super) fn parse_ends(text: &str) -> Result<Self, &'static str> {
        match parts(text) {
            Some((key, from, to, None)) if from < to => Ok(Self { key, values: vec![from, to] }),
            _ => Err("expected KEY=FROM..TO with a range that rises, such as Knight.Cost=50..400"),
        }
    }
}
