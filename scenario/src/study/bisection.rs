//! Finds where a noisy lead passes through 0.
//!
//! Halving closes in on a change of sign. Near it the signs are mostly luck, so the answer is an
//! interval: from the last value at which one side is clearly ahead to the first at which the other is.
//! The true point lies outside only if a test at 5% erred, and on the far side of it. The estimate is
//! where a line through the values in that interval meets 0.
//!
//! A few runs that nearly all go one way may be luck, and yet are not even. So the answer is always a
//! value whose own fights were close. If the lead changes sides with no such value, it leaps.

use super::sweep::tidy;

/// By how much the first team is ahead at a value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lead {
    pub size: f64,
    /// Whether luck cannot explain it.
    pub is_clear: bool,
    /// Whether it is small enough to call even, which a clear one never is.
    pub is_close: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Root {
    /// A value that was tried, and the ends of its interval, if a clear lead was found on that side.
    Even { value: f64, low: Option<f64>, high: Option<f64> },
    /// The lead changes sides from one of these values to the other, with none between them to try.
    Leap { low: f64, high: f64 },
}

pub(super) struct Search<Probe> {
    pub range: [f64; 2],
    pub is_whole: bool,
    pub probe: Probe,
    /// By value.
    pub tried: Vec<(f64, Lead)>,
}

impl<E, Probe: FnMut(f64) -> Result<Lead, E>> Search<Probe> {
    /// `None` if one side leads at both ends, or neither clearly does at either.
    pub(super) fn run(&mut self) -> Result<Option<Root>, E> {
        let [from, to] = [self.try_value(self.range[0])?, self.try_value(self.range[1])?];
        let is_one_sided = from.is_clear && to.is_clear && from.size * to.size > 0.0;
        if is_one_sided || !from.is_clear && !to.is_clear {
            return Ok(None);
        }
        // The sign of the lead below the root.
        let sign = if from.is_clear { from.size.signum() } else { -to.size.signum() };
        loop {
            let is_side = |lead: &Lead, sign: f64| lead.is_clear && lead.size * sign > 0.0;
            let first = self.tried.iter().position(|(_, lead)| !is_side(lead, sign));
            let last = self.tried.iter().rposition(|(_, lead)| !is_side(lead, -sign));
            let (first, last) = first.zip(last).expect("neither side is clear at both ends");
            let at = |place: Option<usize>| Some(self.tried.get(place?)?.0);
            let (low, high) = (at(first.checked_sub(1)), at(Some(last + 1)));
            let width = high.unwrap_or(self.range[1]) - low.unwrap_or(self.range[0]);
            // The gaps at the interval's ends, which are one gap until a value is too close to call.
            let gaps = [low.zip(at(Some(first))), at(Some(last)).zip(high)].into_iter().flatten();
            let mut open = gaps.filter(|(left, right)| right - left > width / 6.0);
            match open.find_map(|(left, right)| self.halfway(left, right)) {
                Some(value) => _ = self.try_value(value)?,
                None => {
                    let within =
                        &self.tried[first.saturating_sub(1)..self.tried.len().min(last + 2)];
                    return self.settle(self.rounded(crossing(within)), low, high);
                }
            }
        }
    }

    /// The close value between `low` and `high` that is nearest to `estimate`. With none, it halves a
    /// change of sign until it finds one or a leap.
    fn settle(
        &mut self,
        estimate: f64,
        low: Option<f64>,
        high: Option<f64>,
    ) -> Result<Option<Root>, E> {
        if self.tried.iter().all(|&(value, _)| value != estimate) {
            self.try_value(estimate)?;
        }
        let interval = low.unwrap_or(self.range[0])..=high.unwrap_or(self.range[1]);
        loop {
            let within = Vec::from_iter(self.tried.iter().filter(|own| interval.contains(&own.0)));
            let close = within.iter().filter(|own| own.1.is_close).map(|own| own.0);
            let distance = |value: &f64| (value - estimate).abs();
            if let Some(value) =
                close.min_by(|left, right| distance(left).total_cmp(&distance(right)))
            {
                return Ok(Some(Root::Even { value, low, high }));
            }
            let change = within.windows(2).find(|pair| pair[0].1.size * pair[1].1.size < 0.0);
            let Some(&[&(low, _), &(high, _)]) = change else { return Ok(None) };
            match self.halfway(low, high) {
                Some(value) => _ = self.try_value(value)?,
                None => return Ok(Some(Root::Leap { low, high })),
            }
        }
    }

    fn try_value(&mut self, value: f64) -> Result<Lead, E> {
        let lead = (self.probe)(value)?;
        self.tried.insert(self.tried.partition_point(|&(other, _)| other < value), (value, lead));
        Ok(lead)
    }

    fn halfway(&self, left: f64, right: f64) -> Option<f64> {
        Some(self.rounded(left / 2.0 + right / 2.0)).filter(|&value| left < value && value < right)
    }

    /// To three digits, or more in a narrow range.
    fn rounded(&self, value: f64) -> f64 {
        let span = self.range[1] - self.range[0];
        let finest = (value.abs() / 100.0).clamp(span / 1e6, span / 100.0);
        let exponent = format!("{finest:e}").split_once('e').map(|(_, own)| format!("1e{own}"));
        let step: f64 = exponent.and_then(|own| own.parse().ok()).unwrap_or(finest);
        let step = if self.is_whole { 1.0 } else { step };
        tidy((value / step).round() * step, step).clamp(self.range[0], self.range[1])
    }
}

/// Where the line of least squares meets 0, within the points.
fn crossing(points: &[(f64, Lead)]) -> f64 {
    let mean = |part: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|(value, lead)| part(*value, lead.size)).sum::<f64>()
            / points.len() as f64
    };
    let (centre, level) = (mean(&|value, _| value), mean(&|_, size| size));
    let slope = mean(&|value, size| (value - centre) * size)
        / mean(&|value, _| (value - centre) * (value - centre));
    let root = Some(centre - level / slope).filter(|root| root.is_finite()).unwrap_or(centre);
    root.clamp(points[0].0, points[points.len() - 1].0)
}

#[cfg(test)]
mod tests {
    use super::super::differences::sign_test;
    use super::*;
    use crate::battle::mix;

    #[test]
    fn the_interval_holds_the_even_point_nineteen_times_in_twenty() {
        // The chance to win is a half at 137, and rises by a point with each 1.
        let (mut held, mut tries) = (0, 0);
        for seed in 0..400 {
            let probe = |value: f64| -> Result<_, ()> {
                let chance = (0.5 + (value - 137.0) / 100.0).clamp(0.0, 1.0);
                let roll = |run| mix(mix(seed, value.to_bits()), run) as f64 / u64::MAX as f64;
                let wins = (0..100).filter(|&run| roll(run) < chance).count() as u64;
                let is_clear = sign_test(wins, 100 - wins) < 0.05;
                Ok(Lead { size: wins as f64 - 50.0, is_clear, is_close: !is_clear })
            };
            let mut search =
                Search { range: [10.0, 400.0], is_whole: false, probe, tried: Vec::new() };
            let root = search.run().unwrap().unwrap();
            let Root::Even { value, low: Some(low), high: Some(high) } = root else {
                panic!("{root:?}")
            };
            assert!((value - 137.0).abs() < 15.0, "{root:?}");
            held += u32::from((low..=high).contains(&137.0));
            tries += search.tried.len();
        }
        assert!(held >= 380 && tries < 400 * 16, "{held} {tries}");
    }

    #[test]
    fn eight_wins_in_ten_are_never_the_even_point() {
        let search = |range, even: f64| {
            let probe = |value: f64| -> Result<_, ()> {
                let size: f64 = match value {
                    _ if value == even => 0.0,
                    ..140.0 => 1.0,
                    ..=200.0 => 0.6,
                    _ => -1.0,
                };
                Ok(Lead { size, is_clear: size.abs() == 1.0, is_close: size == 0.0 })
            };
            Search { range, is_whole: true, probe, tried: Vec::new() }.run().unwrap()
        };
        assert_eq!(search([50.0, 600.0], 0.0), Some(Root::Leap { low: 200.0, high: 201.0 }));
        assert!(matches!(search([50.0, 600.0], 201.0), Some(Root::Even { value: 201.0, .. })));
        assert_eq!(search([50.0, 190.0], 0.0), None);
    }
}
