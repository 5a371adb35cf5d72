//! The spatial index: points sorted into cells, with no structure to keep up as they move.
//!
//! A grid is built again from nothing, by one counting sort. Its lines follow the quantiles of a
//! sample on each axis, so that crowds, distant armies and strays all leave a few points in a cell.

use maniple_core::Entity;
use maniple_core::formula::motion::offset;

use crate::axis::Axis;
use crate::{lengthen, prefetch};

const POINTS_IN_A_CELL: usize = 4;
/// If a point usually shares its cell with this many, the grid is drawn finer.
const CROWDED: usize = 24;
const MOST_CELLS_FOR_A_POINT: usize = 4;
const SAMPLE: usize = 4096;
/// How many points a search sifts before it visits those that passed.
const BATCH: usize = 64;

/// An entity and its position.
pub type Point = (Entity, [f32; 3]);

#[derive(Debug, Default)]
pub(crate) struct Grid {
    axes: [Axis; 3],
    /// Where each cell's points begin. Cells that are neighbours on the first axis are next to each other.
    starts: Vec<u32>,
    points: Vec<Point>,
    /// The usual width of a cell.
    pub spacing: f32,
    /// Working space: each point's cell, and some points' coordinates in order.
    cells: Vec<u32>,
    samples: [Vec<f32>; 3],
}

impl Grid {
    pub fn build(&mut self, points: impl Iterator<Item = Point> + Clone) {
        let positions = points.clone().map(|(_, position)| position);
        let count = self.sample(positions.clone());
        self.draw_lines(count / POINTS_IN_A_CELL);
        // Crowds that line up on no axis leave most cells empty.
        let crowding = self.crowding(positions.clone(), count);
        if crowding >= CROWDED {
            let finer = count.saturating_mul(crowding) / (POINTS_IN_A_CELL * POINTS_IN_A_CELL);
            self.draw_lines(finer.min(count * MOST_CELLS_FOR_A_POINT));
        }
        let mut cells = std::mem::take(&mut self.cells);
        cells.clear();
        positions.for_each(|position| cells.push(self.number(self.cell(position)) as u32));
        cells.iter().for_each(|&cell| self.starts[cell as usize + 2] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.points.truncate(count);
        points.clone().take(1).for_each(|filler| lengthen(&mut self.points, count, filler));
        for (point, &cell) in points.zip(&cells) {
            let next = &mut self.starts[cell as usize + 1];
            self.points[*next as usize] = point;
            *next += 1;
        }
        self.cells = cells;
    }

    /// Takes the samples, and returns how many positions there are.
    fn sample(&mut self, positions: impl Iterator<Item = [f32; 3]> + Clone) -> usize {
        let count = positions.clone().count();
        self.samples.iter_mut().for_each(Vec::clear);
        for position in positions.step_by(count / SAMPLE + 1) {
            self.samples.iter_mut().zip(position).for_each(|(sample, part)| sample.push(part));
        }
        count
    }

    /// Makes about `wanted` empty cells.
    fn draw_lines(&mut self, wanted: usize) {
        self.samples.iter_mut().for_each(|sample| sample.sort_unstable_by(f32::total_cmp));
        let extents = self.samples.each_ref().map(|sample| crowded_extent(sample));
        let cells = |spacing: f64| extents.map(|extent| (extent / spacing).max(1.0));
        let mut spacing = extents.into_iter().fold(f64::from(f32::MIN_POSITIVE), f64::max);
        let is_too_coarse = |spacing| cells(spacing).iter().product::<f64>() < wanted as f64;
        while is_too_coarse(spacing) && spacing > f64::from(f32::MIN_POSITIVE) {
            spacing *= 0.875;
        }
        self.spacing = spacing as f32;
        for ((axis, sample), cells) in self.axes.iter_mut().zip(&self.samples).zip(cells(spacing)) {
            axis.divide(sample, cells as usize);
        }
        self.starts.clear();
        lengthen(&mut self.starts, self.axes.iter().map(Axis::cells).product::<usize>() + 2, 0);
    }

    /// About how many others share a point's cell, judged by the pairs in a sample.
    fn crowding(&mut self, positions: impl Iterator<Item = [f32; 3]>, count: usize) -> usize {
        let (stride, mut pairs) = (count / SAMPLE + 1, 0);
        for position in positions.step_by(stride) {
            let cell = self.number(self.cell(position));
            pairs += self.starts[cell] as usize;
            self.starts[cell] += 1;
        }
        self.starts.fill(0);
        (2 * pairs).saturating_mul(stride) / self.samples[0].len().max(1)
    }

    #[inline(always)]
    pub fn cell(&self, [x, y, z]: [f32; 3]) -> [usize; 3] {
        [self.axes[0].cell(x), self.axes[1].cell(y), self.axes[2].cell(z)]
    }

    #[inline(always)]
    fn number(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.axes[1].cells() + y) * self.axes[0].cells() + x
    }

    /// Visits the places of rows of points that include all in the cells from `first` to `last`.
    #[inline(always)]
    fn rows(&self, [first, last]: [[usize; 3]; 2], mut visit: impl FnMut(usize, usize)) {
        for z in first[2]..last[2] + 1 {
            for y in first[1]..last[1] + 1 {
                let start = |x| self.starts[self.number([x, y, z])] as usize;
                visit(start(first[0]), start(last[0] + 1));
            }
        }
    }

    /// Visits the points between the corners that are within `reach` of `centre`, and some others.
    /// Returns whether the corners take in every point.
    #[inline]
    pub fn visit(
        &self,
        [low, high]: [[f32; 3]; 2],
        (centre, reach): ([f32; 3], f32),
        mut visit: impl FnMut(Point),
    ) -> bool {
        let cells = [self.cell(low), self.cell(high)];
        self.rows(cells, |start, _| {
            (0..3).for_each(|line| prefetch(&self.points, start + 3 * line));
        });
        let (mut near, mut count, mut covered) = ([0_u32; 2 * BATCH], 0, 0);
        let mut flush = |near: &[u32]| near.iter().for_each(|&at| visit(self.points[at as usize]));
        self.rows(cells, |mut start, end| {
            while start < end {
                let batch = &self.points[start..end.min(start + BATCH)];
                // No branch, because no CPU can predict which points are near.
                for (place, point) in (start as u32..).zip(batch) {
                    let [x, y, z] = offset(centre, point.1);
                    near[count % (2 * BATCH)] = place;
                    count += usize::from((x * x + y * y) + z * z <= reach * reach);
                }
                (start, covered) = (start + batch.len(), covered + batch.len());
                if count >= BATCH {
                    flush(&near[..std::mem::take(&mut count)]);
                }
            }
        });
        flush(&near[..count]);
        covered == self.points.len()
    }
}

/// How wide a sorted sample would be if it were everywhere as dense as it usually is. The gaps
/// between crowds do not count.
fn crowded_extent(sample: &[f32]) -> f64 {
    let Some(last) = sample.len().checked_sub(1) else { return 0.0 };
    let mut eighths: [f64; 8] = std::array::from_fn(|part| {
        f64::from(sample[(part + 1) * last / 8]) - f64::from(sample[part * last / 8])
    });
    eighths.sort_unstable_by(f64::total_cmp);
    eighths[4] * 8.0
}
