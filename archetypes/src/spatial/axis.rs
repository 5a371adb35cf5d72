//! One axis of the grid: which cell a coordinate is in.

use maniple_core::formula::{max, min};

const BUCKETS_FOR_A_LINE: usize = 8;

/// Cells whose lines follow the quantiles of a sample. A search needs only one promise from it: a larger
/// coordinate is never in an earlier cell.
#[derive(Debug, Default)]
pub(crate) struct Axis {
    /// The lower ends of all cells but the first.
    lines: Vec<f32>,
    /// For each of many buckets of equal width, and one more, how many lines are in earlier buckets.
    lines_before: Vec<u32>,
    origin: f32,
    buckets_in_a_unit: f32,
    last_bucket: f32,
}

impl Axis {
    /// Makes at most `cells` cells that share a sorted sample evenly.
    pub fn divide(&mut self, sample: &[f32], cells: usize) {
        let cells = cells.min(sample.len());
        self.lines.clear();
        self.lines.extend((1..cells).map(|line| sample[line * sample.len() / cells]));
        self.lines.dedup();
        let buckets = self.lines.len() * BUCKETS_FOR_A_LINE + 1;
        let [first, last] =
            [self.lines.first(), self.lines.last()].map(|line| line.copied().unwrap_or(0.0));
        (self.origin, self.last_bucket) = (first, (buckets - 1) as f32);
        self.buckets_in_a_unit =
            (buckets as f32 / (last - first)).clamp(f32::MIN_POSITIVE, f32::MAX);
        self.lines_before.clear();
        self.lines_before.resize(buckets + 1, 0);
        for place in 0..self.lines.len() {
            let bucket = self.bucket(self.lines[place]);
            self.lines_before[bucket + 1] += 1;
        }
        (1..=buckets).for_each(|bucket| self.lines_before[bucket] += self.lines_before[bucket - 1]);
    }

    #[inline(always)]
    pub fn cells(&self) -> usize {
        self.lines.len() + 1
    }

    #[inline(always)]
    fn bucket(&self, coordinate: f32) -> usize {
        // Adding 2²³ leaves a whole number in the low bits, which is quicker than a cast that saturates.
        const WHOLE: f32 = 8_388_608.0;
        let bucket = max((coordinate - self.origin) * self.buckets_in_a_unit, 0.0);
        ((min(bucket, self.last_bucket) + WHOLE).to_bits() - WHOLE.to_bits()) as usize
    }

    /// A few lines in one bucket all count as its upper end, so most coordinates need no comparison.
    #[inline(always)]
    pub fn cell(&self, coordinate: f32) -> usize {
        if self.lines.is_empty() {
            return 0;
        }
        let bucket = self.bucket(coordinate);
        let [first, end] = [bucket, bucket + 1].map(|bucket| self.lines_before[bucket] as usize);
        if end - first < 4 {
            return first;
        }
        first + self.lines[first..end].partition_point(|&line| line <= coordinate)
    }
}
