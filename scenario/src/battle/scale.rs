//! Resizes a battle's ground with its armies, so that units stand as close together as before.
//!
//! The formations grow or shrink, and the empty ground between them keeps its width.

use super::formation::Formation;
use super::plan::Plan;

/// `scale` is the factor by which the armies have grown.
pub(super) fn resize(plan: &mut Plan, scale: f64) {
    let formations = Vec::from_iter(plan.orders.iter().map(|orders| orders.formation));
    let factor = root(scale, formations.iter().map(axes).max().unwrap_or(0));
    let taken = [0, 1, 2].map(|axis| stretches(&formations, axis));
    let moved = |point: [f32; 3]| {
        [0, 1, 2].map(|axis| {
            let place = f64::from(point[axis]);
            let from_origin =
                |&(low, high): &(f64, f64)| place.clamp(low, high) - 0.0_f64.clamp(low, high);
            (place + (factor - 1.0) * taken[axis].iter().map(from_origin).sum::<f64>()) as f32
        })
    };
    for formation in plan.orders.iter_mut().map(|orders| &mut orders.formation) {
        let factor = root(scale, axes(formation));
        formation.centre = moved(formation.centre);
        formation.size = formation.size.map(|size| (f64::from(size) * factor) as f32);
    }
    let choices = plan.squads.iter_mut().flat_map(|squad| &mut squad.abilities);
    choices.for_each(|choice| choice.point = choice.point.map(moved));
}

/// How many axes it spreads along.
fn axes(formation: &Formation) -> usize {
    formation.size.iter().filter(|&&size| size > 0.0).count()
}

/// The parts of an axis that formations take up, in order and apart.
fn stretches(formations: &[Formation], axis: usize) -> Vec<(f64, f64)> {
    let mut all = Vec::from_iter(formations.iter().map(|own| {
        let (centre, half) = (f64::from(own.centre[axis]), f64::from(own.size[axis]) / 2.0);
        (centre - half, centre + half)
    }));
    all.sort_by(|left, right| left.0.total_cmp(&right.0));
    all.dedup_by(|later, earlier| {
        let overlaps = later.0 <= earlier.1;
        earlier.1 = if overlaps { earlier.1.max(later.1) } else { earlier.1 };
        overlaps
    });
    all
}

fn root(value: f64, degree: usize) -> f64 {
    match degree {
        0 | 1 => value,
        2 => value.sqrt(),
        // `cbrt` can differ from one platform to the next, and `sqrt` cannot.
        _ => (0..32).fold(1.0, |root: f64, _| (value * root).sqrt().sqrt()),
    }
}
