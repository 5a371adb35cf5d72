//! A row's times as ratios, in text and in JSON.

use std::fmt;

use serde_json::json;

use super::Case;
use super::row::Reference;
use crate::statistics::median;

/// The times of a row on one pool, in nanoseconds for one operation in each round.
#[derive(Clone, Debug)]
pub struct RowTimes {
    pub(super) subject: Case,
    pub(super) threads: usize,
    pub(super) checksum: u64,
    pub(super) times: Vec<f64>,
    pub(super) on_one_thread: Option<Vec<f64>>,
    pub(super) references: Vec<(Reference, Vec<f64>)>,
}

impl RowTimes {
    /// The median of each round's time over the same round of `others`.
    fn over(&self, others: &[f64]) -> Option<f64> {
        median(self.times.iter().zip(others).map(|(own, other)| own / other).collect())
    }

    fn time_over(&self, wanted: Reference) -> Option<f64> {
        let (_, times) = self.references.iter().find(|(reference, _)| *reference == wanted)?;
        Some(self.over(times)? * wanted.factor())
    }

    fn speed_over_one_thread(&self) -> Option<f64> {
        self.over(self.on_one_thread.as_ref()?).map(f64::recip)
    }

    /// One line with the fields of `compare --json`, and the ratios that only these rows have.
    pub fn json(&self) -> String {
        json!({
            "workload": self.subject.to_string(),
            "threads": self.threads,
            "ns_per_op": median(self.times.clone()),
            "vs_bevy": self.time_over(Reference::Bevy).map(f64::recip),
            "vs_floor": self.time_over(Reference::Floor),
            "checksum": format!("{:016x}", self.checksum),
            "vs_plain": self.time_over(Reference::PlainHit),
            "growth": self.time_over(Reference::Fewer),
            "vs_one_thread": self.speed_over_one_thread(),
            "vs_baseline": self.time_over(Reference::Baseline).map(f64::recip),
        })
        .to_string()
    }
}

impl fmt::Display for RowTimes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, threads, checksum, .. } = *self;
        let middle = |times: &[f64]| median(times.to_vec()).unwrap_or(f64::NAN);
        let (name, plural) = (subject.to_string(), if threads == 1 { " " } else { "s" });
        let (time, operation) = (middle(&self.times), subject.operation());
        write!(formatter, "{name:<22} {threads} thread{plural} {checksum:016x}")?;
        write!(formatter, " {time:>9.1} ns/{operation:<6}")?;
        for (reference, times) in &self.references {
            let ratio = self.time_over(*reference).unwrap_or(f64::NAN);
            let (ratio, meaning) = match reference {
                Reference::Bevy => (ratio, "the time of bevy"),
                Reference::Floor => (ratio, "the time of a plain loop"),
                Reference::PlainHit => (ratio, "the time of a plain hit"),
                Reference::Fewer => (ratio, "the time of a tenth of the units"),
                Reference::Baseline => (ratio.recip(), "the speed of the baseline"),
            };
            write!(formatter, "  {ratio:.2}x {meaning} ({:.1} ns)", middle(times))?;
        }
        match self.speed_over_one_thread() {
            Some(ratio) => write!(formatter, "  {ratio:.2}x the speed of one thread"),
            None => Ok(()),
        }
    }
}
