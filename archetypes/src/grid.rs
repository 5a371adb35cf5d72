//! The spatial index: points sorted into cells, with no structure to keep up as they move.
//!
//! A grid is built again from nothing, by one counting sort. Its lines follow the quantiles of a
//! sample on each axis, so that crowds, distant armies and strays all leave a few points in a cell.

use maniple_core::Entity;

use crate::lengthen;

const POINTS_IN_A_CELL: usize = 4;
const SAMPLE: usize = 4096;

/// An entity and its position.
pub type Point = (Entity, [f32; 3]);

#[derive(Debug, Default)]
pub(crate) struct Grid {
    /// On each axis, the lower ends of all cells but the first.
    lines: [Vec<f32>; 3],
    /// Where each cell's points begin. Cells that are neighbours on the first axis are next to each other.
    starts: Vec<u32>,
    points: Vec<Point>,
    /// The usual width of a cell.
    pub spacing: f32,
    /// Working space: each point's cell.
    cells: Vec<u32>,
}

impl Grid {
    pub fn build(&mut self, points: impl Iterator<Item = Point> + Clone) {
        let count = points.clone().count();
        self.draw_lines(points.clone().map(|(_, position)| position), count);
        self.starts.clear();
        lengthen(
            &mut self.starts,
            self.lines.iter().map(|lines| lines.len() + 1).product::<usize>() + 2,
            0,
        );
        let mut cells = std::mem::take(&mut self.cells);
        cells.clear();
        cells.extend(points.clone().map(|(_, position)| self.number(self.cell(position)) as u32));
        cells.iter().for_each(|&cell| self.starts[cell as usize + 2] += 1);
        (2..self.starts.len()).for_each(|cell| self.starts[cell] += self.starts[cell - 1]);
        self.points.truncate(count);
        points.clone().take(1).for_each(|filler| lengthen(&mut self.points, count, filler));
        for (point, &cell) in points.zip(&cells) {
            let next = &mut self.starts[cell as usize + 1];
            self.points[*next as usize] = point;
            *next += 1;
        }
        self.cells = cells;
    }

    fn draw_lines(&mut self, positions: impl Iterator<Item = [f32; 3]>, count: usize) {
        self.lines.iter_mut().for_each(Vec::clear);
        for position in positions.step_by(count / SAMPLE + 1) {
            self.lines.iter_mut().zip(position).for_each(|(sample, part)| sample.push(part));
        }
        self.lines.iter_mut().for_each(|sample| sample.sort_unstable_by(f32::total_cmp));
        let extents = self.lines.each_ref().map(|sample| crowded_extent(sample));
        let cells = |spacing: f64| extents.map(|extent| (extent / spacing).max(1.0));
        let mut spacing = extents.into_iter().fold(f64::from(f32::MIN_POSITIVE), f64::max);
        let is_too_coarse =
            |spacing| cells(spacing).iter().product::<f64>() < (count / POINTS_IN_A_CELL) as f64;
        while is_too_coarse(spacing) && spacing > f64::from(f32::MIN_POSITIVE) {
            spacing *= 0.875;
        }
        self.spacing = spacing as f32;
        for (lines, cells) in self.lines.iter_mut().zip(cells(spacing)) {
            let (sampled, cells) = (lines.len(), (cells as usize).min(lines.len()));
            (1..cells).for_each(|line| lines[line - 1] = lines[line * sampled / cells]);
            lines.truncate(cells.saturating_sub(1));
            lines.dedup();
        }
    }

    #[inline(always)]
    fn cell(&self, position: [f32; 3]) -> [usize; 3] {
        std::array::from_fn(|axis| self.lines[axis].partition_point(|&line| line <= position[axis]))
    }

    #[inline(always)]
    fn number(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * (self.lines[1].len() + 1) + y) * (self.lines[0].len() + 1) + x
    }

    /// Visits rows of points that include all between `low` and `high`. Returns whether that was every point.
    #[inline]
    pub fn visit(&self, [low, high]: [[f32; 3]; 2], mut visit: impl FnMut(&[Point])) -> bool {
        let (first, last, mut visited) = (self.cell(low), self.cell(high), 0);
        for z in first[2]..=last[2] {
            for y in first[1]..=last[1] {
                let [start, end] =
                    [first[0], last[0] + 1].map(|x| self.starts[self.number([x, y, z])] as usize);
                let row = self.points.get(start..end).unwrap_or_default();
                visited += row.len();
                visit(row);
            }
        }
        visited == self.points.len()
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
