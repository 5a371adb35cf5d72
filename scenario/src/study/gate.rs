//! Tests the expectations of a battle file.
//!
//! A gate is run on every change, and looks again each time it doubles its runs. So its intervals are
//! far wider than a study's: at 95%, a fight on the edge of its band would fail one time in forty.

use serde::Serialize;

use super::runs::{Study, StudyError};
use super::statistics::{Mean, Moments, Rate};
use super::tally::Tally;
use super::words::{counted, percent, signed};
use crate::Battle;
use crate::battle::{Claim, Expectation};

/// The standard deviations that hold 99.9% of a normal distribution.
const Z: f64 = 3.290_526_731_491_926;

/// What a [`Gate`] says of an expectation, or of all. The later is the worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GateVerdict {
    /// The whole interval is inside the band.
    Passed,
    /// The interval has an end of the band in it.
    TooFewRuns,
    /// The whole interval is outside the band.
    Failed,
}

/// How a battle met the expectations in its file.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gate {
    /// The verdict, in a sentence.
    pub headline: String,
    /// The worst of the checks' verdicts.
    pub verdict: GateVerdict,
    /// One for each `winner`, `win_rate` and `margin`, in the file's order.
    pub checks: Vec<GateCheck>,
}

/// One thing that was expected.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GateCheck {
    /// What was expected, in words.
    pub expected: String,
    /// Whether it holds.
    pub verdict: GateVerdict,
    /// What was found, in words.
    pub found: String,
    /// The army that it is about.
    pub army: String,
    /// `win_rate` or `margin`.
    pub measure: &'static str,
    /// The least and the most that were expected.
    pub band: [f64; 2],
    /// What was found, with its 99.9% interval.
    pub value: Mean,
    /// The fights that were fought for it.
    pub runs: u64,
}

impl Study {
    /// Tests each of the battle's expectations with the study's runs. While one is undecided, it doubles
    /// them, up to `most_runs`.
    ///
    /// # Errors
    /// As for [`run`](Self::run). Or the battle has no expectations, or a bad one.
    pub fn gate(&self, battle: &Battle, most_runs: u64) -> Result<Gate, StudyError> {
        let expectations =
            (*battle.plan().expectations).as_ref().map_err(|error| self.refused(error))?;
        let mut checks = Vec::new();
        for expectation in expectations {
            checks.extend(self.test(battle, expectation, most_runs)?);
        }
        let verdict = checks.iter().map(|check| check.verdict).max();
        let verdict = verdict.ok_or_else(|| {
            self.refused("the battle expects nothing; add a [[battle.expect]] table")
        })?;
        let all = counted(checks.len() as u64, "expectation");
        let worst: Vec<_> = checks.iter().filter(|check| check.verdict == verdict).collect();
        let (count, GateCheck { expected, found, .. }) = (worst.len(), worst[0]);
        let headline = match verdict {
            GateVerdict::Passed => format!("{count} of {all} passed"),
            GateVerdict::TooFewRuns => {
                format!("Too few runs to decide {count} of {all}: for \"{expected}\", {found}")
            }
            GateVerdict::Failed => format!("{count} of {all} failed: for \"{expected}\", {found}"),
        };
        Ok(Gate { headline, verdict, checks })
    }

    fn test(
        &self,
        whole: &Battle,
        expectation: &Expectation,
        most_runs: u64,
    ) -> Result<Vec<GateCheck>, StudyError> {
        let duel = expectation.duel.map(|kinds| whole.cut(kinds));
        let battle = duel.as_ref().unwrap_or(whole);
        let (mut tally, mut runs) = (self.tally(battle, 0..self.runs)?, self.runs);
        loop {
            let check = |claim| check(battle, &expectation.setting, claim, &tally, runs);
            let checks: Vec<_> = expectation.claims.iter().map(check).collect();
            let more = runs.saturating_mul(2).min(most_runs);
            if more <= runs || checks.iter().all(|check| check.verdict != GateVerdict::TooFewRuns) {
                return Ok(checks);
            }
            tally.merge(self.tally(battle, runs..more)?);
            runs = more;
        }
    }
}

fn check(battle: &Battle, setting: &str, claim: &Claim, tally: &Tally, runs: u64) -> GateCheck {
    let (Claim::Winner { army } | Claim::WinRate { army, .. } | Claim::Margin { army, .. }) =
        *claim;
    let ((wins, margins), name) = (tally.fortunes(army), &battle.plan().armies[army].name);
    let Rate { rate, low, high, .. } = Rate::within(wins, runs, Z);
    let (wins, whole) = (Mean { mean: rate, low, high }, |share| percent(share, 0));
    let (measure, band, value, expected) = match *claim {
        Claim::Winner { .. } => ("win_rate", [0.5, 1.0], wins, "wins most fights".to_owned()),
        Claim::WinRate { band, .. } => {
            ("win_rate", band, wins, format!("wins {} to {}", written(band[0]), written(band[1])))
        }
        Claim::Margin { band, .. } => {
            let expected = format!("has a margin of {} to {}", written(band[0]), written(band[1]));
            ("margin", band, margin(margins), expected)
        }
    };
    let verdict = match (value.low, value.high) {
        (low, high) if high < band[0] || low > band[1] => GateVerdict::Failed,
        (low, high) if low >= band[0] && high <= band[1] => GateVerdict::Passed,
        _ => GateVerdict::TooFewRuns,
    };
    let figures = [value.mean, value.low, value.high];
    let (verb, [mean, low, high]) = match measure {
        "margin" => ("its margin was", figures.map(signed)),
        _ => ("it won", figures.map(whole)),
    };
    GateCheck {
        expected: format!("{name} {expected}{setting}"),
        verdict,
        found: format!("{verb} {mean} ({low} to {high}) in {}", counted(runs, "run")),
        army: name.clone(),
        measure,
        band,
        value,
        runs,
    }
}

/// An end of a band, with the digits that the file gave it.
fn written(share: f64) -> String {
    format!("{}%", (share * 1e8).round() / 1e6)
}

/// Agresti and Coull's interval, which adds fights at both extremes. Without them, a few runs that
/// agree would rule out the rare fight that goes the other way.
fn margin(margins: &Moments) -> Mean {
    let ((sum, squares), padded) = (margins.sums(), margins.count as f64 + Z * Z);
    let (mean, centre) = (margins.mean().mean, sum / padded);
    let half = Z * (((squares + Z * Z) / padded - centre * centre) / padded).sqrt();
    Mean { mean, low: (centre - half).clamp(-1.0, mean), high: (centre + half).clamp(mean, 1.0) }
}
