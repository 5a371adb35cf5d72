//! Whom an area selects.

use maniple_core::formula::max;
use maniple_core::formula::motion::offset;
use maniple_core::rules::{AreaRule, MagnitudeRule};
use maniple_core::{Around, Entity, Fault};

use crate::read::selector::{Selected, Selector};
use crate::state::view::View;

/// The region of an area whose effect is applied to `target`, and captured these `values`.
pub(crate) fn area_selector(
    state: &View,
    area: &AreaRule,
    source: Option<Entity>,
    target: Entity,
    values: &[f32],
) -> Result<Selector, Fault> {
    let position = |entity| state.last_position(entity).ok_or(Fault::MissingPosition);
    let centre = match (area.around, source) {
        (Around::Source, None) => return Err(Fault::SourceRequired),
        (Around::Source, Some(source)) => {
            position(source).or_else(|fault| state.source_row(source).and(Err(fault)))?
        }
        _ => position(target)?,
    };
    let value = |number: &MagnitudeRule| max(number.value(values), 0.0);
    let radius = area.radius.as_ref().map_or(f32::INFINITY, value);
    let mut selector = match (&area.size, &area.angle) {
        (Some(size), _) => Selector::cuboid(centre, [0, 1, 2].map(|axis| value(&size[axis]))),
        (None, Some(angle)) => {
            Selector::cone(centre, offset(centre, position(target)?), radius, value(angle))
        }
        (None, None) => Selector::sphere(centre, radius),
    };
    if let Some(source) = source.filter(|_| !area.include_source) {
        selector = selector.without(source);
    }
    if let Some(count) = &area.nearest {
        selector = selector.with_limit(value(count) as usize);
    }
    Ok(selector)
}

pub(crate) fn select_victims(
    state: &View,
    area: &AreaRule,
    selector: &Selector,
    values: &[f32],
    takes_dead: bool,
    victims: &mut Vec<Selected>,
) {
    let is_open = area.filter.team.is_none() && area.filter.gate.is_empty();
    state.select_accepted(selector, victims, |entity| {
        state.get(entity).is_some_and(|unit| {
            (is_open || unit.passes(&area.filter, values)) && (takes_dead || !unit.is_dead())
        })
    });
}
