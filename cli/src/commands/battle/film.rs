//! One fight as a bounded number of frames, whatever its length and size.

use std::collections::BTreeMap;
use std::fmt::Write;

use maniple::Entity;
use maniple::scenario::{Battle, Fight};
use serde::Serialize;

/// The page has this many colours. Later armies share the last.
const MOST_LAYERS: usize = 8;
/// Up to this many units are drawn one by one.
const MOST_DOTS: usize = 1500;

#[derive(Serialize)]
pub struct Film {
    units: usize,
    /// Whether a cell stands for many units.
    binned: bool,
    /// If not, the units are lined up in ranks.
    positioned: bool,
    frames: Vec<Frame>,
    /// The ticks from one frame to the next.
    #[serde(skip)]
    stride: u64,
    #[serde(skip)]
    camera: Camera,
}

#[derive(Serialize)]
struct Frame {
    seconds: f64,
    standing: Vec<usize>,
    origin: [f64; 2],
    cell: f64,
    size: [usize; 2],
    /// For each army, its cells as `map.js` reads them.
    layers: Vec<String>,
}

impl Film {
    /// Takes the first frame.
    pub fn new(battle: &Battle, fight: &Fight) -> Self {
        let (units, binned) = (battle.units(), battle.units() > MOST_DOTS);
        let mut camera = Camera::new(battle, fight, binned);
        let (positioned, frames) = (camera.axes.is_some(), vec![camera.frame(fight)]);
        Self { units, binned, positioned, frames, stride: 1, camera }
    }

    /// To be called after each step. When there are too many frames, every other one goes.
    pub fn follow(&mut self, fight: &Fight) {
        let is_over = fight.ending().is_some();
        if is_over || fight.view().ticks().is_multiple_of(self.stride) {
            self.frames.push(self.camera.frame(fight));
        }
        if !is_over && self.frames.len() > if self.binned { 96 } else { 160 } {
            self.frames = self.frames.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
    }
}

struct Camera {
    armies: usize,
    /// The two axes along which the units are spread the most, unless they are not spread.
    axes: Option<[usize; 2]>,
    ranks: Ranks,
    /// The most cells along each axis.
    resolution: [f64; 2],
    /// It only grows, so that the grid does not shimmer.
    cell: f64,
    /// The most units of one army that any area of 1 has held.
    peak_density: f64,
}

fn bounds<const N: usize>(points: impl Iterator<Item = [f64; N]>) -> Option<[[f64; N]; 2]> {
    points.map(|point| [point; 2]).reduce(|[low, high], [point, _]| {
        [
            std::array::from_fn(|axis| low[axis].min(point[axis])),
            std::array::from_fn(|axis| high[axis].max(point[axis])),
        ]
    })
}

fn position(fight: &Fight, unit: Entity) -> Option<[f64; 3]> {
    let position = fight.view().get(unit)?.position()?;
    position.iter().all(|part| part.is_finite()).then(|| position.map(f64::from))
}

impl Camera {
    fn new(battle: &Battle, fight: &Fight, binned: bool) -> Self {
        let points = fight.units().filter_map(|unit| position(fight, unit.entity));
        let axes = bounds(points).filter(|[low, high]| low != high).map(|[low, high]| {
            let flattest = [2, 1, 0].into_iter().min_by(|&left, &right| {
                (high[left] - low[left]).total_cmp(&(high[right] - low[right]))
            });
            [[1, 2], [0, 2], [0, 1]][flattest.unwrap_or(2)]
        });
        let resolution = if binned { [72.0, 40.0] } else { [900.0, 500.0] };
        let (armies, ranks) = (battle.armies().len(), Ranks::new(battle));
        Self { armies, axes, ranks, resolution, cell: 0.0, peak_density: 0.0 }
    }

    fn frame(&mut self, fight: &Fight) -> Frame {
        let layer_count = self.armies.min(MOST_LAYERS);
        let (mut standing, mut points) = (vec![0; layer_count], vec![Vec::new(); layer_count]);
        for army in 0..self.armies {
            let (layer, units) = (army.min(MOST_LAYERS - 1), fight.survivors(army));
            standing[layer] += units.len();
            points[layer].extend(units.iter().filter_map(|&unit| match self.axes {
                Some(axes) => position(fight, unit).map(|own| axes.map(|axis| own[axis])),
                None => Some(self.ranks.place(army, fight.unit(unit)?.number)),
            }));
        }
        let seconds = fight.view().elapsed().as_secs_f64();
        let Some([low, high]) = bounds(points.iter().flatten().copied()) else {
            return Frame {
                seconds,
                standing,
                origin: [0.0; 2],
                cell: 1.0,
                size: [0; 2],
                layers: Vec::new(),
            };
        };

        let [across, up] = [0, 1].map(|axis| (high[axis] - low[axis]) / self.resolution[axis]);
        if across.max(up) > self.cell * 1.5 || self.cell == 0.0 {
            self.cell = across.max(up).max(1e-3);
            // Whole ranks to a cell, or the cells would hold uneven numbers of them.
            self.cell = if self.axes.is_none() { self.cell.ceil() } else { self.cell };
        }
        let cell = self.cell;
        let origin = low.map(|low| (low / cell).floor() * cell);
        let index =
            |point: [f64; 2]| [0, 1].map(|axis| ((point[axis] - origin[axis]) / cell) as usize);
        let size = index(high).map(|last| last + 1);
        let counts: Vec<_> = (points.iter())
            .map(|points| count_cells(points.iter().map(|&point| index(point)), size))
            .collect();
        let peak = counts.iter().flatten().map(|&(_, count)| count).max().unwrap_or(1);
        self.peak_density = self.peak_density.max(f64::from(peak) / (cell * cell));
        let layers =
            counts.iter().map(|own| encode(own, self.peak_density * cell * cell)).collect();
        Frame { seconds, standing, origin, cell, size, layers }
    }
}

/// The place and the count of each cell that has a point, in order.
fn count_cells(
    cells: impl ExactSizeIterator<Item = [usize; 2]>,
    size: [usize; 2],
) -> Vec<(usize, u32)> {
    let is_sparse = cells.len() * 16 < size[0] * size[1];
    let places = cells.map(|[column, row]| row * size[0] + column);
    if is_sparse {
        let mut counts = BTreeMap::new();
        places.for_each(|place| *counts.entry(place).or_default() += 1);
        return counts.into_iter().collect();
    }
    let mut counts = vec![0; size[0] * size[1]];
    places.for_each(|place| counts[place] += 1);
    counts.into_iter().enumerate().filter(|&(_, count)| count > 0).collect()
}

fn encode(cells: &[(usize, u32)], peak: f64) -> String {
    let (mut text, mut next) = (String::new(), 0);
    for &(place, count) in cells {
        if place > next {
            let _ = write!(text, "{}", place - next);
        }
        let level = ((f64::from(count) / peak).sqrt() * 26.0).round().clamp(4.0, 26.0);
        text.push(char::from(b'A' - 1 + level as u8));
        next = place + 1;
    }
    text
}

/// Places for units that have no position: a block for each army, side by side.
struct Ranks {
    depth: usize,
    /// For each army, its next free place, counted file by file across the whole field.
    next: Vec<usize>,
    /// By unit number.
    places: Vec<Option<usize>>,
}

impl Ranks {
    fn new(battle: &Battle) -> Self {
        let depth = (battle.units() / 2).isqrt().max(1);
        let starts = battle.forces().into_iter().scan(0, |file, army| {
            let start = *file * depth;
            *file += army.units.div_ceil(depth) + depth.div_ceil(8);
            Some(start)
        });
        Self { depth, next: starts.collect(), places: Vec::new() }
    }

    fn place(&mut self, army: usize, number: usize) -> [f64; 2] {
        self.places.resize(self.places.len().max(number + 1), None);
        let place = *self.places[number].get_or_insert_with(|| {
            self.next[army] += 1;
            self.next[army] - 1
        });
        [(place / self.depth) as f64, (self.depth - place % self.depth) as f64]
    }
}
