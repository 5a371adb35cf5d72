//! Differences between two outcomes of the same seeds, and whether luck explains them.
//!
//! If a change does nothing, each seed's difference is as likely to have the other sign. The exact
//! test counts the ways to deal out the signs that give a sum as far from 0 as the one that was seen.
//! For wins that is McNemar's exact test. An interval leaves out 0 only if this test allows it.

use serde::{Deserialize, Serialize};

use super::statistics::{CHANCE, Mean, Moments, STEPS, Z};

/// The most differences other than 0 that get the exact test. Past it the interval is close enough.
const MOST_TESTED: usize = 500;
/// The steps in which the test adds sizes. Above `MOST_TESTED² / 4`, equal sizes lose nothing by it.
const LEVELS: usize = 1 << 16;

/// The differences in a measure, one for each run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Differences {
    moments: Moments,
    /// Those other than 0, until there are too many to test.
    kept: Vec<f64>,
}

impl Differences {
    pub(super) fn add(&mut self, difference: f64) {
        self.moments.add(difference);
        if difference != 0.0 && self.kept.len() <= MOST_TESTED {
            self.kept.push(difference);
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.moments.merge(&other.moments);
        self.kept.extend(&other.kept);
        self.kept.truncate(MOST_TESTED + 1);
    }

    /// The mean, whose interval leaves out 0 only if the exact test does.
    pub(super) fn mean(&self) -> Mean {
        let is_luck = || {
            self.kept.len() <= MOST_TESTED
                && self.chance() >= CHANCE
                && p_value(&self.kept) >= CHANCE
        };
        tested(self.moments.mean(), is_luck)
    }

    /// Whether any difference is other than 0.
    pub(super) fn has_any(&self) -> bool {
        !self.kept.is_empty()
    }

    /// No less than the exact test's p-value, and quick: that value if all signs agree, or else Hoeffding's
    /// bound on it.
    pub(super) fn chance(&self) -> f64 {
        let above = self.kept.iter().filter(|&&difference| difference > 0.0).count();
        if self.kept.len() <= MOST_TESTED && [0, self.kept.len()].contains(&above) {
            return sign_test(self.kept.len() as u64, 0);
        }
        // The squares were rounded as they were summed.
        let (sum, squares) = self.moments.sums();
        let squares = squares + self.moments.count as f64 / STEPS;
        (2.0 * (-sum * sum / (2.0 * squares)).exp()).min(1.0)
    }
}

/// The difference between two rates, from the runs that only one of them counts.
///
/// The interval is Bonett and Price's, which adds one such run to each side, so that it has a width
/// even if all runs agree.
pub(super) fn rate_difference(gained: u64, lost: u64, runs: u64) -> Mean {
    let (net, changed) = (gained as f64 - lost as f64, gained as f64 + lost as f64);
    let padded = runs as f64 + 2.0;
    let centre = net / padded;
    let half = Z * (((changed + 2.0) / padded - centre * centre) / padded).sqrt();
    let (low, high) = ((centre - half).max(-1.0), (centre + half).min(1.0));
    let mean = Mean { mean: net / runs.max(1) as f64, low, high };
    tested(mean, || sign_test(gained, lost) >= CHANCE)
}

/// The chance that tosses of a coin split at least as unevenly as these two counts.
pub(super) fn sign_test(first: u64, second: u64) -> f64 {
    let (lesser, all) = (first.min(second), first + second);
    // From the lesser count down, each count's chance as a multiple of that one's; and so for those above.
    let tail = |ratios: &mut dyn Iterator<Item = f64>| -> f64 {
        let terms = ratios.scan(1.0, |term, ratio| {
            *term *= ratio;
            Some(*term)
        });
        terms.take_while(|term| (1e-18..1e200).contains(term)).sum()
    };
    let below = 1.0 + tail(&mut (1..=lesser).rev().map(|own| own as f64 / (all - own + 1) as f64));
    let above = tail(&mut (lesser..all).map(|own| (all - own) as f64 / (own + 1) as f64));
    (2.0 * below / (below + above)).min(1.0)
}

/// Stretches the interval to 0 if luck explains the differences.
fn tested(mean: Mean, is_luck: impl FnOnce() -> bool) -> Mean {
    if !mean.is_clear() || !is_luck() {
        return mean;
    }
    Mean { low: mean.low.min(0.0), high: mean.high.max(0.0), ..mean }
}

/// The chance that random signs give a sum at least as far from 0. Rounding can only raise it.
fn p_value(differences: &[f64]) -> f64 {
    // The threads' order must not reach a sum of floats.
    let mut differences = differences.to_vec();
    differences.sort_by(f64::total_cmp);
    let side = |sign: f64| differences.iter().map(|own| (own * sign).max(0.0)).sum::<f64>();
    let lesser_side = side(1.0).min(side(-1.0)).abs();
    // For each sum up to the lesser side's, the chance that the sizes with one sign come to it.
    let mut chances = vec![0.0; LEVELS + 1];
    chances[0] = 1.0;
    for difference in &differences {
        // With no lesser side this saturates, and no size fits.
        let size = (difference.abs() / lesser_side * LEVELS as f64) as usize;
        for sum in (0..=LEVELS).rev() {
            let with_it = sum.checked_sub(size).map_or(0.0, |rest| chances[rest]);
            chances[sum] = (chances[sum] + with_it) / 2.0;
        }
    }
    (2.0 * chances.iter().sum::<f64>()).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_p_value_is_the_share_of_signs_that_are_as_extreme() {
        assert_eq!(p_value(&[4.0, 1.5, 9.0]), 2.0 / 8.0);
        // Of the subsets of 1 to 6, five sum to 3 or less: none, 1, 2, 3, and 1 with 2.
        assert_eq!(p_value(&[1.0, 2.0, -3.0, 4.0, 5.0, 6.0]), 2.0 * 5.0 / 64.0);
        assert_eq!(p_value(&[2.0, -2.0]), 1.0);
    }

    #[test]
    fn the_sign_test_is_twice_the_binomial_tail() {
        assert_eq!([sign_test(6, 0), sign_test(0, 0), sign_test(3, 3)], [2.0 / 64.0, 1.0, 1.0]);
        assert!((sign_test(1, 9) - 22.0 / 1024.0).abs() < 1e-12);
        // 1.96 standard deviations of a million tosses are 980.
        assert!((sign_test(500_980, 499_020) - 0.05).abs() < 2e-4);
        assert!(sign_test(1_000_000, 0) < 1e-100);
    }

    #[test]
    fn a_change_in_wins_is_clear_only_past_the_binomial_tables_bound() {
        // The most losses that a two-sided sign test at 5% allows among so many changed runs.
        for (changed, most) in [(6, 0), (9, 1), (12, 2), (20, 5), (46, 15)] {
            let low = |lost| rate_difference(changed - lost, lost, 100).low;
            assert!(low(most) > 0.0 && low(most + 1) <= 0.0, "{changed}");
        }
        assert_eq!(rate_difference(0, 5, 5).high, 0.0);
    }

    #[test]
    fn a_mean_difference_has_students_interval() {
        let mut differences = Differences::default();
        [7.0, 7.0, 7.0, 13.0, 13.0, 13.0].into_iter().for_each(|own| differences.add(own));
        // The variance is 54 / 5, and the table has 2.5706 for five degrees of freedom.
        let half = 2.5706 * (54.0_f64 / 5.0 / 6.0).sqrt();
        let Mean { mean, low, high } = differences.mean();
        assert!(mean == 10.0 && (high - 10.0 - half).abs() < 1e-3, "{high}");
        assert!((10.0 - low - half).abs() < 1e-3, "{low}");
    }
}
