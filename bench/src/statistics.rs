//! Summaries of timings.

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}

/// The least value that `percent` of the values do not exceed.
pub fn percentile(mut values: Vec<f64>, percent: usize) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get((values.len() * percent).div_ceil(100).checked_sub(1)?).copied()
}

/// The share of the work that Amdahl's law calls serial, given the time on two threads over that on one.
pub fn serial_share(two_over_one: f64) -> f64 {
    (2.0 * two_over_one - 1.0).clamp(0.0, 1.0)
}

/// Amdahl's law: how many times as fast `threads` would be as one.
pub fn speedup(serial_share: f64, threads: u32) -> f64 {
    1.0 / (serial_share + (1.0 - serial_share) / f64::from(threads))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_99th_percentile_of_200_leaves_out_the_worst_two() {
        let values: Vec<_> = (1..=200).rev().map(f64::from).collect();
        assert_eq!(percentile(values.clone(), 99), Some(198.0));
        assert_eq!(percentile(values.clone(), 100), Some(200.0));
        assert_eq!(median(values), Some(100.5));
    }

    #[test]
    fn work_that_is_half_serial_takes_three_quarters_of_the_time_on_two_threads() {
        assert_eq!(serial_share(0.75), 0.5);
        assert_eq!(speedup(0.5, 4), 1.6);
    }
}
