//! Rates, means and percentiles. Every sum is an integer, so the order of the runs cannot show in it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The standard deviations that hold 95% of a normal distribution.
pub(super) const Z: f64 = 1.959_963_984_540_054;
/// The most that luck may explain of a finding, to match those intervals.
pub(super) const CHANCE: f64 = 0.05;
/// The steps in 1 of a summed value or square.
pub(super) const STEPS: f64 = (1_u64 << 32) as f64;

/// A share of some trials, with its 95% Wilson interval.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rate {
    /// The trials in which it happened.
    pub count: u64,
    /// All trials.
    pub trials: u64,
    /// The share, within 0 to 1. It is 0 if there were no trials.
    pub rate: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Rate {
    pub(super) fn new(count: u64, trials: u64) -> Self {
        Self::within(count, trials, Z)
    }

    /// With an interval of `z` standard deviations.
    pub(super) fn within(count: u64, trials: u64, z: f64) -> Self {
        let (hits, all) = (count as f64, trials.max(1) as f64);
        let half = z * (hits * (all - hits) / all + z * z / 4.0).sqrt();
        let end = |side: f64| (hits + z * z / 2.0 + side * half) / (all + z * z);
        let low = if count == 0 { 0.0 } else { end(-1.0) };
        let high = if count == trials { 1.0 } else { end(1.0) };
        Self { count, trials, rate: hits / all, low, high }
    }
}

/// A mean, with Student's 95% interval. That of one sample has no width.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mean {
    /// The mean. It is 0 if there were no samples.
    pub mean: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Mean {
    /// Whether its interval leaves out 0.
    pub fn is_clear(&self) -> bool {
        self.low > 0.0 || self.high < 0.0
    }

    pub(super) fn negated(&self) -> Self {
        Self { mean: 0.0 - self.mean, low: 0.0 - self.high, high: 0.0 - self.low }
    }
}

/// A sum of numbers that are not negative. It stops at 2^96, which keeps it associative.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sum(u128);

impl Sum {
    #[inline]
    pub(super) fn of(value: f64) -> Self {
        let steps = value * STEPS + 0.5;
        // The narrow conversion is one instruction, and the wide one a call.
        Self(if steps < 1e18 { u128::from(steps as u64) } else { steps as u128 })
    }

    pub(super) fn add(&mut self, value: f64) {
        self.merge(Self::of(value));
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.0 = self.0.saturating_add(other.0);
    }

    pub(super) fn value(self) -> f64 {
        self.0 as f64 / STEPS
    }
}

/// What a [`Mean`] needs of its samples, which may have either sign.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Moments {
    pub count: u64,
    above: Sum,
    below: Sum,
    squares: Sum,
}

impl Moments {
    pub(super) fn add(&mut self, value: f64) {
        self.count += 1;
        if value < 0.0 { &mut self.below } else { &mut self.above }.add(value.abs());
        self.squares.add(value * value);
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.above.merge(other.above);
        self.below.merge(other.below);
        self.squares.merge(other.squares);
    }

    /// The same samples, each with the other sign.
    pub(super) fn negated(self) -> Self {
        Self { above: self.below, below: self.above, ..self }
    }

    /// The sum of the samples, and that of their squares.
    pub(super) fn sums(&self) -> (f64, f64) {
        (self.above.value() - self.below.value(), self.squares.value())
    }

    /// The mean of samples that cannot pass `least` or 1. Its interval does not either.
    pub(super) fn share(&self, least: f64) -> Mean {
        let Mean { mean, low, high } = self.mean();
        Mean { mean, low: low.max(least), high: high.min(1.0) }
    }

    pub(super) fn mean(&self) -> Mean {
        let standard_errors = student_quantile(self.count.saturating_sub(1));
        let (count, sum) = (self.count as f64, self.sums().0);
        let mean = sum / count.max(1.0);
        let variance = (self.squares.value() - sum * mean).max(0.0) / (count - 1.0).max(1.0);
        let half = standard_errors * (variance / count.max(1.0)).sqrt();
        Mean { mean, low: mean - half, high: mean + half }
    }
}

/// The standard errors that hold 95% of Student's distribution: a table, then Fisher's series.
fn student_quantile(freedom: u64) -> f64 {
    const FIRST: [f64; 5] = [0.0, 12.706_205, 4.302_653, 3.182_446, 2.776_445];
    const SERIES: [f64; 5] = [Z, 2.372_271, 2.822_499, 2.555_850, 1.589_534];
    match freedom {
        0..5 => FIRST[freedom as usize],
        _ => SERIES.iter().rev().fold(0.0, |sum, term| sum / freedom as f64 + term),
    }
}

/// The least value that `percent` of the samples do not pass, from each value's count.
pub(super) fn percentile(counts: &BTreeMap<u64, u64>, percent: u64) -> u64 {
    let rank = (counts.values().sum::<u64>() * percent).div_ceil(100);
    let mut seen = 0;
    let reached = counts.iter().find(|&(_, count)| {
        seen += count;
        seen >= rank
    });
    reached.map_or(0, |(&value, _)| value)
}

/// Twice the distance of each value's mean rank from the middle one.
fn centred(values: &[f64]) -> Vec<f64> {
    let side = |own: f64, other: f64| f64::from(i8::from(own > other) - i8::from(own < other));
    values.iter().map(|&own| values.iter().map(|&other| side(own, other)).sum()).collect()
}

/// Spearman's correlation, or `None` if either list has one value throughout.
pub(super) fn rank_correlation(left: &[f64], right: &[f64]) -> Option<f64> {
    let dot =
        |left: &[f64], right: &[f64]| -> f64 { left.iter().zip(right).map(|(a, b)| a * b).sum() };
    let (left, right) = (centred(left), centred(right));
    let scale = (dot(&left, &left) * dot(&right, &right)).sqrt();
    (scale > 0.0).then(|| dot(&left, &right) / scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tied_values_share_their_mean_rank() {
        assert_eq!(rank_correlation(&[1.0, 5.0, 90.0], &[3.0, 2.0, 1.0]), Some(-1.0));
        // Ranks 1, 2, 3 against 1.5, 1.5, 3.
        let tied = rank_correlation(&[1.0, 2.0, 3.0], &[7.0, 7.0, 8.0]).unwrap();
        assert!((tied - 0.75_f64.sqrt()).abs() < 1e-12);
        assert_eq!(rank_correlation(&[1.0, 2.0], &[7.0, 7.0]), None);
    }

    #[test]
    fn wilson_intervals_are_those_of_newcombes_paper() {
        for (count, trials, low, high) in
            [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0.0, 0.1611)]
        {
            let rate = Rate::new(count, trials);
            assert!((rate.low - low).abs() < 5e-5 && (rate.high - high).abs() < 5e-5, "{rate:?}");
        }
    }

    #[test]
    fn the_interval_of_a_mean_of_two_samples_is_not_too_narrow() {
        let mut moments = Moments::default();
        [-1.0, 3.0].into_iter().for_each(|value| moments.add(value));
        // The variance is 8, so the standard error is 2. The table has 12.706 for one degree of freedom.
        let Mean { mean, low, high } = moments.mean();
        assert!(mean == 1.0 && (high - 26.412).abs() < 1e-3 && (low + 24.412).abs() < 1e-3);
    }

    #[test]
    fn a_percentile_is_the_nearest_rank() {
        let counts = BTreeMap::from([(10, 1), (20, 1), (30, 2)]);
        let found = [0, 25, 26, 50, 51, 100].map(|percent| percentile(&counts, percent));
        assert_eq!(found, [10, 10, 20, 20, 30, 30]);
    }
}
