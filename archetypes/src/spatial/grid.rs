//! The spatial index: points sorted into cells, with no structure to keep up as they move.
//!
//! A grid is built again from nothing, by one counting sort. Its lines follow the quantiles of a
//! sample on each axis, so that crowds, distant armies and strays all leave a few points in a cell.

use arrayvec::ArrayVec;
use maniple_core::Entity;
use maniple_core::formula::motion::offset;
use rayon::prelude::*;

use super::axis::Axis;
use super::band::Band;
use super::point::{Point, Position};
use crate::memory::FloatMode;
use crate::memory::{Aligned, lengthen, prefetch};

const POINTS_IN_A_CELL: usize = 4;
/// If a point usually shares its cell with this many, the grid is drawn finer.
const CROWDED: usize = 12;
const MOST_CELLS_FOR_A_POINT: usize = 2;
const SAMPLE: usize = 4096;
/// How many points a search sifts before it visits those that passed.
const BATCH: usize = 64;
/// A search that reaches further hides its own cache misses.
const MOST_LOADED_CELLS: f32 = 4.0;
/// Each band looks at every slot, so more would gain little.
const MOST_BANDS: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct Grid {
    axes: [Axis; 3],
    /// Where each cell's points begin. Cells that are neighbours on the first axis are next to each other.
    starts: Vec<u32>,
    /// Those past `count` are left over.
    points: Aligned<Point>,
    count: usize,
    /// The usual width of a cell.
    pub spacing: f32,
    /// Working space: each slot's cell, the bands, some points, and their coordinates in order.
    cells: Vec<u32>,
    bands: [Band; MOST_BANDS],
    sample: Vec<[f32; 3]>,
    samples: [Vec<f32>; 3],
}

impl Grid {
    /// `count` of the `slots` are in use. With one thread, the pool is left alone.
    pub fn build(&mut self, slots: &[Position], count: usize, threads: usize) {
        let threads = threads.clamp(1, MOST_BANDS);
        self.take_sample(slots, count, threads);
        self.draw_lines(count / POINTS_IN_A_CELL);
        // Crowds that line up on no axis leave most cells empty.
        let crowding = self.crowding(count);
        if crowding >= CROWDED {
            let finer = count.saturating_mul(2 * crowding) / (POINTS_IN_A_CELL * POINTS_IN_A_CELL);
            self.draw_lines(finer.min(count * MOST_CELLS_FOR_A_POINT));
        }
        let mut cells = std::mem::take(&mut self.cells);
        cells.resize(slots.len(), 0);
        let piece = slots.len() / threads + 1;
        share(cells.chunks_mut(piece).zip(slots.chunks(piece)), |(cells, slots)| {
            self.find_cells(slots, cells)
        });

        // The lines follow quantiles, so bands with as many cells have about as many points.
        let (bands, border) =
            (&mut self.bands[..threads], |band| (self.starts.len() - 1) * band / threads);
        for (number, band) in bands.iter_mut().enumerate() {
            band.cells = border(number)..border(number + 1);
        }
        share(bands.iter_mut(), |band| band.gather(&cells));
        self.points.lengthen(count, (const { Entity::from_parts(0, 1).unwrap() }, [0.0; 3]));
        let (mut ends, mut points) = (&mut self.starts[1..], &mut self.points[..count]);
        let parts = bands.iter_mut().filter_map(|band| {
            let earlier = (count - points.len()) as u32;
            let own =
                (ends.split_off_mut(..band.cells.len())?, points.split_off_mut(..band.count)?);
            Some((band, earlier, own))
        });
        share(parts, |(band, earlier, (ends, points))| band.fill(slots, *earlier, ends, points));
        (self.cells, self.count) = (cells, count);
    }

    fn take_sample(&mut self, slots: &[Position], count: usize, threads: usize) {
        let first_in_use =
            |slots: &[Position]| Some(slots.iter().find(|slot| slot.serial != 0)?.point);
        self.sample.clear();
        self.sample.extend(slots.chunks(count / SAMPLE + 1).filter_map(first_in_use));
        let (stride, mut number) = (self.sample.len().div_ceil(SAMPLE), 0);
        self.sample.retain(|_| {
            number += 1;
            number % stride == 0
        });
        let sort = |(axis, sample): &mut (usize, &mut Vec<f32>)| {
            sample.clear();
            sample.extend(self.sample.iter().map(|point| point[*axis]));
            sample.sort_unstable_by(f32::total_cmp);
        };
        match self.samples.iter_mut().enumerate() {
            axes if threads > 1 => share(axes, sort),
            axes => axes.for_each(|mut axis| sort(&mut axis)),
        }
    }

    /// Free slots get a cell that is in no band.
    #[inline(never)]
    fn find_cells(&self, slots: &[Position], cells: &mut [u32]) {
        for (cell, slot) in cells.iter_mut().zip(slots) {
            *cell =
                if slot.serial == 0 { u32::MAX } else { self.number(self.cell(slot.point)) as u32 };
        }
    }

    /// Makes about `wanted` cells, whose starts are still to be found.
    fn draw_lines(&mut self, wanted: usize) {
        let extents = self.samples.each_ref().map(|sample| crowded_extent(sample));
        let cells = |spacing: f64| extents.map(|extent| (extent / spacing).max(1.0));
        let mut spacing = extents.into_iter().fold(f64::from(f32::MIN_POSITIVE), f64::max);
        let is_too_coarse = |spacing| cells(spacing).iter().product::<f64>() < wanted as f64;
        while is_too_coarse(spacing) && spacing > f64::from(f32::MIN_POSITIVE) {
            spacing *= 0.875;
        }
        self.spacing = spacing as f32;
        // A search takes a row of cells in one piece, so narrow cells cost it nothing and fit it better.
        let [x, y, z] = cells(spacing);
        let cells = [if x > 1.0 { x * 2.0 } else { x }, y, z];
        for ((axis, sample), cells) in self.axes.iter_mut().zip(&self.samples).zip(cells) {
            axis.divide(sample, cells as usize);
        }
        let cells = self.axes.iter().map(Axis::cells).product::<usize>();
        self.starts.truncate(cells + 1);
        lengthen(&mut self.starts, cells + 1, 0);
    }

    /// About how many others share a point's cell, judged by the pairs in a sample.
    fn crowding(&mut self, count: usize) -> usize {
        let (mut cells, mut pairs) = (std::mem::take(&mut self.cells), 0);
        cells.resize(cells.len().max(self.sample.len()), 0);
        for (cell, &point) in cells.iter_mut().zip(&self.sample) {
            *cell = self.number(self.cell(point)) as u32;
            self.starts[*cell as usize] = 0;
        }
        for &cell in &cells[..self.sample.len()] {
            pairs += u64::from(self.starts[cell as usize]);
            self.starts[cell as usize] += 1;
        }
        (self.cells, self.starts[0]) = (cells, 0);
        (2 * pairs * count as u64 / (self.sample.len() as u64).pow(2).max(1)) as usize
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

    /// The first and the last cell that are within `reach` of `centre`, if those are a few.
    #[inline]
    fn few_cells(&self, centre: [f32; 3], reach: f32) -> Option<[[usize; 3]; 2]> {
        (reach < MOST_LOADED_CELLS * self.spacing).then(|| {
            let [x, y, z] = centre;
            [
                self.cell([x - reach, y - reach, z - reach]),
                self.cell([x + reach, y + reach, z + reach]),
            ]
        })
    }

    /// Starts to load where the points around `centre` are.
    pub fn prefetch_cells(&self, centre: [f32; 3], reach: f32) {
        let Some([first, last]) = self.few_cells(centre, reach) else { return };
        for z in first[2]..last[2] + 1 {
            (first[1]..last[1] + 1)
                .for_each(|y| prefetch(&self.starts, self.number([first[0], y, z])));
        }
    }

    /// Starts to load those points.
    pub fn prefetch_points(&self, centre: [f32; 3], reach: f32) {
        self.few_cells(centre, reach).into_iter().for_each(|cells| self.prefetch_rows(cells));
    }

    #[inline]
    fn prefetch_rows(&self, cells: [[usize; 3]; 2]) {
        self.rows(cells, |start, _| {
            (0..4).for_each(|line| prefetch(&self.points, start + 3 * line));
        });
    }

    /// Visits the points between the corners that are within `reach` of `centre`, and some others.
    /// Returns whether the corners take in every point.
    #[inline(always)]
    pub fn visit(
        &self,
        [low, high]: [[f32; 3]; 2],
        ([x, y, z], reach): ([f32; 3], f32),
        mut visit: impl FnMut(Point),
    ) -> bool {
        let cells = [self.cell(low), self.cell(high)];
        self.prefetch_rows(cells);
        let (points, mut near) = (&self.points[..], [0_u32; 2 * BATCH]);
        let (mut count, mut covered) = (0, 0);
        let [[left, front, bottom], [right, back, top]] = cells;
        if left > right || front > back {
            return self.count == 0;
        }
        let (mut row, mut layer, mut rest) = (front, bottom, 0..0);
        // One loop, so that `visit` is inlined once and keeps what it needs in registers.
        while layer <= top || !rest.is_empty() {
            while count < BATCH && (layer <= top || !rest.is_empty()) {
                if rest.is_empty() {
                    let start = |column| self.starts[self.number([column, row, layer])] as usize;
                    rest = start(left)..start(right + 1);
                    covered += rest.len();
                    (row, layer) = if row < back { (row + 1, layer) } else { (front, layer + 1) };
                }
                let batch = &points[rest.start..rest.end.min(rest.start + BATCH)];
                // No branch, because no CPU can predict which points are near.
                for (place, point) in (rest.start as u32..).zip(batch) {
                    let [x, y, z] = offset([x, y, z], point.1);
                    near[count % (2 * BATCH)] = place;
                    count += usize::from((x * x + y * y) + z * z <= reach * reach);
                }
                rest.start += batch.len();
            }
            for &place in &near[..std::mem::take(&mut count)] {
                visit(points[place as usize]);
            }
        }
        covered == self.count
    }
}

/// Does `work` on each item, in the pool if there are several.
fn share<T: Send>(items: impl Iterator<Item = T>, work: impl Fn(&mut T) + Send + Sync) {
    match &mut ArrayVec::<T, MOST_BANDS>::from_iter(items)[..] {
        // Even for no item, rayon would start its global pool.
        few @ ([] | [_]) => few.iter_mut().for_each(work),
        items => items.par_iter_mut().for_each(|item| {
            let _mode = FloatMode::standard();
            work(item)
        }),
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
