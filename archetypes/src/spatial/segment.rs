//! Boxes that cover a segment. One box around a long slanting segment could take in the whole grid.

use super::grid::Grid;

/// A box may be this many cells across, and any number long.
const MOST_CELLS_ACROSS: usize = 8;
/// More than what `f64` arithmetic can move a point by, for each unit of the numbers that it is made of.
const ROUNDING: f64 = 1e-15;

pub(crate) struct Segment {
    start: [f64; 3],
    path: [f64; 3],
    reach: f64,
}

impl Segment {
    #[inline]
    pub fn new(ends: [[f32; 3]; 2], reach: f32) -> Self {
        let [start, end] = ends.map(|end| end.map(f64::from));
        Self {
            start,
            path: std::array::from_fn(|axis| end[axis] - start[axis]),
            reach: reach.into(),
        }
    }

    /// The corners of a box that takes in all within reach of the part between two fractions, and the
    /// axes along which that part is long.
    #[inline]
    pub fn corners(&self, [first, last]: [f64; 2]) -> ([[f32; 3]; 2], [bool; 3]) {
        let (mut corners, mut long_axes) = ([[0.0; 3]; 2], [false; 3]);
        for (axis, (start, path)) in self.start.into_iter().zip(self.path).enumerate() {
            let [near, far] = [path * first, path * last];
            let margin = self.reach + ROUNDING * (start.abs() + far.abs());
            corners[0][axis] = ((start + near.min(far) - margin) as f32).next_down();
            corners[1][axis] = ((start + near.max(far) + margin) as f32).next_up();
            long_axes[axis] = (far - near).abs() > 4.0 * margin;
        }
        (corners, long_axes)
    }

    /// Visits the corners of boxes that take in all within reach of the part between two fractions.
    pub fn cover(
        &self,
        grid: &Grid,
        [first, last]: [f64; 2],
        visit: &mut impl FnMut([[f32; 3]; 2]),
    ) {
        let (corners, long_axes) = self.corners([first, last]);
        let [low, high] = corners.map(|corner| grid.cell(corner));
        let is_wide = |&axis: &usize| long_axes[axis] && high[axis] - low[axis] > MOST_CELLS_ACROSS;
        if (0..3).filter(is_wide).count() < 2 {
            return visit(corners);
        }
        let middle = (first + last) * 0.5;
        self.cover(grid, [first, middle], visit);
        self.cover(grid, [middle, last], visit);
    }
}
