//! What the page shows of a film: the track of each unit, on a flat grid.

use serde_json::{Value, json};

use super::packed::{pack, steps};
use crate::commands::battle::film::Film;

/// The steps of the grid across the places where the units first stand.
const RESOLUTION: f64 = 1000.0;
/// How many of those steps from the centre a unit can be drawn.
const FURTHEST: f64 = 1e7;

/// The frames in which a member of the cast stands, and where.
type Track = Vec<(usize, Option<[f32; 3]>)>;

pub(super) fn data(film: &Film) -> Value {
    let mut tracks = vec![Track::new(); film.cast.len()];
    for (index, frame) in film.frames.iter().enumerate() {
        frame.dots.iter().for_each(|dot| tracks[dot.member].push((index, dot.position)));
    }
    let camera = Camera::new(&tracks);
    let ranks = ranks(film);
    let mut has_unplaced = false;
    let units = film.cast.iter().zip(&tracks).zip(ranks).filter_map(|((member, track), rank)| {
        let places = track.iter().filter_map(|&(frame, position)| match &camera {
            Some(camera) => Some((frame as i64, camera.place(position?))),
            None => Some((frame as i64, rank)),
        });
        let places: Vec<_> = places.collect();
        has_unplaced |= places.len() < track.len();
        // Frames that follow each other are one run: where it begins, and its length.
        let runs = places.chunk_by(|left, right| left.0 + 1 == right.0);
        let runs = pack(runs.flat_map(|run| [run[0].0, run.len() as i64]));
        let [across, up] = [0, 1].map(|axis| pack(steps(places.iter().map(|own| own.1[axis]))));
        // As `explain --unit` takes it.
        let number = match (member.entity.index(), member.entity.serial()) {
            (index, 1) => index.to_string(),
            (index, serial) => format!("{index}.{serial}"),
        };
        (!places.is_empty()).then(|| format!("{},{number},{runs},{across},{up}", member.kind))
    });
    let units: Vec<_> = units.collect();
    let kinds = film.kinds.iter().enumerate().map(|(index, kind)| {
        let counts =
            film.frames.iter().map(|frame| *frame.standing.get(index).unwrap_or(&0) as i64);
        json!({ "army": kind.army, "name": kind.name, "standing": pack(steps(counts)) })
    });
    json!({
        "seconds": Vec::from_iter(film.frames.iter().map(|frame| frame.seconds)),
        "kinds": Vec::from_iter(kinds), "units": units, "sampling": film.sampling,
        "positioned": camera.is_some(), "has_unplaced": has_unplaced,
    })
}

/// Looks along the axis on which the units are spread the least.
struct Camera {
    axes: [usize; 2],
    centre: [f64; 3],
    step: f64,
}

impl Camera {
    /// It is aimed at where the units come in, be it in a late wave. If that is one spot, it is aimed
    /// at where they go. There is none if they never leave that spot.
    fn new(tracks: &[Track]) -> Option<Self> {
        let positions = |most| tracks.iter().flat_map(move |track| track.iter().take(most));
        [1, usize::MAX]
            .into_iter()
            .find_map(|most| Self::of(positions(most).filter_map(|own| own.1)))
    }

    fn of(positions: impl Iterator<Item = [f32; 3]>) -> Option<Self> {
        let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
        for position in positions {
            for (axis, part) in position.map(f64::from).into_iter().enumerate() {
                (low[axis], high[axis]) = (low[axis].min(part), high[axis].max(part));
            }
        }
        let spread = [0, 1, 2].map(|axis| high[axis] - low[axis]);
        let flattest =
            [2, 1, 0].into_iter().min_by(|&left, &right| spread[left].total_cmp(&spread[right]))?;
        let widest = spread.into_iter().fold(0.0, f64::max);
        (widest > 0.0).then(|| Self {
            axes: [[1, 2], [0, 2], [0, 1]][flattest],
            centre: [0, 1, 2].map(|axis| f64::midpoint(low[axis], high[axis])),
            step: widest / RESOLUTION,
        })
    }

    fn place(&self, position: [f32; 3]) -> [i64; 2] {
        self.axes.map(|axis| {
            let steps = (f64::from(position[axis]) - self.centre[axis]) / self.step;
            steps.round().clamp(-FURTHEST, FURTHEST) as i64
        })
    }
}

/// Places for a cast that has no positions: a block for each army, with each kind together.
fn ranks(film: &Film) -> Vec<[i64; 2]> {
    let army = |member: usize| film.kinds[film.cast[member].kind].army;
    let mut order: Vec<_> = (0..film.cast.len()).collect();
    order.sort_by_key(|&member| (army(member), film.cast[member].kind));
    let depth = (order.len() / 2).isqrt().max(1);
    let (mut places, mut first_file) = (vec![[0; 2]; order.len()], 0);
    for block in order.chunk_by(|&left, &right| army(left) == army(right)) {
        for (index, &member) in block.iter().enumerate() {
            places[member] =
                [first_file + index / depth, depth - index % depth].map(|at| at as i64);
        }
        first_file += block.len().div_ceil(depth) + depth.div_ceil(8);
    }
    places
}
