//! Whom an area selects.

use maniple_core::formula::motion::{length, offset};
use maniple_core::formula::{max, min};
use maniple_core::rules::{AreaRule, MagnitudeRule};
use std::cell::{Cell, RefCell};

use maniple_archetypes::Positions;
use maniple_core::{Around, Context, Entity, Fault, InstanceId, Place, ReadSet};

use crate::read::batch::Rolls;
use crate::read::entity_ref::EntityRef;
use crate::read::formulas::sample_with;
use crate::read::selector::with_margin;
use crate::read::selector::{Selected, Selector};
use crate::state::rows::NOBODY;
use crate::state::view::View;

/// The region of an area whose effect is applied to `target`, and captured these `values`.
#[inline]
pub(crate) fn area_selector(
    state: &View,
    area: &AreaRule,
    (source, target): (Option<Entity>, Entity),
    context: Option<&Context>,
    values: &[f32],
) -> Result<Selector, Fault> {
    let position = |place| state.place(place, (source, target), context);
    let centre =
        position(if area.around == Around::Source { Place::Source } else { Place::Target })?;
    let value = |number: &MagnitudeRule| max(number.value(values), 0.0);
    let radius = area.radius.as_ref().map_or(f32::INFINITY, value);
    let mut selector = match (&area.size, &area.angle) {
        (Some(size), _) => Selector::cuboid(centre, [0, 1, 2].map(|axis| value(&size[axis]))),
        (None, Some(angle)) => {
            Selector::cone(centre, offset(centre, position(Place::Target)?), radius, value(angle))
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

/// The regions and values of the zones that outrank the zone `id`, and may overlap its `region`.
pub(crate) fn rivals_of(
    state: &View,
    id: InstanceId,
    region: &Selector,
) -> Vec<(Selector, Vec<f32>)> {
    let (rules, Some(own)) = (state.definitions.rules(), state.zones.by_id.get(&id)) else {
        return Vec::new();
    };
    let rule = rules.of(own.effect);
    let Some((area, strength)) = rule.area.as_ref().zip(rule.persistence.strength.as_ref()) else {
        return Vec::new();
    };
    let rank = |values, id| (strength.value(values), std::cmp::Reverse(id));
    let reach = with_margin(region.extents()[0] + state.zones.widest + 2.0 * rules.widest_body);
    let near = state.zones.ranked_between(
        own.effect,
        [(own.point[0] - reach).next_down(), (own.point[0] + reach).next_up()],
    );
    let stronger = near.filter(|zone| rank(&zone.values, zone.id) > rank(&own.values, own.id));
    let regions = stronger.filter_map(|zone| {
        let rival =
            area_selector(state, area, (zone.source, NOBODY), Some(&zone.context), &zone.values)
                .ok()?;
        let (apart, sizes) =
            (offset(own.point, zone.point), [region, &rival].map(Selector::extents));
        let meets = |axis: usize| {
            apart[axis].abs()
                <= with_margin(sizes[0][axis] + sizes[1][axis] + 2.0 * rules.widest_body)
        };
        (meets(1) && meets(2)).then(|| (rival, zone.values.clone()))
    });
    regions.collect()
}

/// Who can be in an area or a chain.
pub(crate) struct Search<'a> {
    pub area: &'a AreaRule,
    pub values: &'a [f32],
    pub source: Option<Entity>,
    pub context: Option<&'a Context>,
    pub takes_dead: bool,
    /// The zones that keep it from those whom they reach.
    pub rivals: &'a [(Selector, Vec<f32>)],
    /// Positions that leave out only some of the dead, in place of the world's.
    pub among: Option<&'a Positions>,
    /// How often it has come upon one of the dead.
    pub dead: Cell<usize>,
    /// For a candidate's `area.distance`.
    pub distance: RefCell<Context>,
}

impl Search<'_> {
    /// Fills `found` with those in `region` but not among `taken`, nearest first.
    #[inline]
    pub fn select(
        &self,
        state: &View,
        region: &Selector,
        taken: &[Entity],
        found: &mut Vec<Selected>,
    ) {
        let (positions, widest) =
            (self.among.unwrap_or(&state.positions), state.definitions.rules().widest_body);
        if widest > 0.0 || self.area.when.is_some() || self.rivals.len() + taken.len() > 0 {
            return self.select_with_care(state, region, taken, found);
        }
        let is_open = self.area.filter.team.is_none() && self.area.filter.gate.is_empty();
        region.search_targets(positions, &state.storage, found, |entity| {
            state.get(entity).is_some_and(|unit| {
                (is_open || unit.passes(&self.area.filter, self.values)) && self.is_fit(unit)
            })
        });
    }

    #[inline(always)]
    fn is_fit(&self, unit: EntityRef) -> bool {
        let is_fit = self.takes_dead || !unit.is_dead();
        if !is_fit {
            self.dead.set(self.dead.get() + 1);
        }
        is_fit
    }

    #[inline(never)]
    fn select_with_care(
        &self,
        state: &View,
        region: &Selector,
        taken: &[Entity],
        found: &mut Vec<Selected>,
    ) {
        let wide = region.widened(state.definitions.rules().widest_body);
        wide.search(self.among.unwrap_or(&state.positions), found, |entity| {
            let Some((unit, position)) = state.get(entity).zip(state.positions.get(entity)) else {
                return false;
            };
            let reaches = |region: &Selector| region.widened(unit.radius()).holds(entity, position);
            let is_rivals = |(region, values): &(Selector, Vec<f32>)| {
                reaches(region) && unit.passes(&self.area.filter, values)
            };
            reaches(region)
                && self.accepts(
                    state,
                    &Selected { entity, distance: length(offset(region.centre(), position)) },
                )
                && !taken.contains(&entity)
                && !self.rivals.iter().any(is_rivals)
        });
    }

    /// Whether a candidate passes the filter and the `when`.
    pub fn accepts(&self, state: &View, candidate: &Selected) -> bool {
        state
            .get(candidate.entity)
            .is_some_and(|unit| self.is_fit(unit) && unit.passes(&self.area.filter, self.values))
            && self.area.when.as_ref().is_none_or(|when| {
                self.sample(state, when, candidate).0.is_ok_and(|value| value > 0.0)
            })
    }

    /// The value of the area's `when` or `order` for a candidate.
    pub fn sample(
        &self,
        state: &View,
        magnitude: &MagnitudeRule,
        candidate: &Selected,
    ) -> (Result<f32, Fault>, Rolls) {
        let mut own = self.distance.borrow_mut();
        if magnitude.reads().intersects(ReadSet::AREA) {
            if own.params.is_empty() {
                own.params.extend(
                    state.definitions.rules().area_params().map(|[distance, ..]| (distance, 0.0)),
                );
            }
            own.params.iter_mut().for_each(|param| param.1 = edge_distance(state, candidate));
        }
        sample_with(
            state,
            magnitude,
            [self.source, Some(candidate.entity)],
            [Some(&own), self.context],
        )
    }
}

/// How far the edge of a selected body is from the centre.
pub(crate) fn edge_distance(state: &View, selected: &Selected) -> f32 {
    min(max(selected.distance - state.body_of(selected.entity), 0.0), f32::MAX)
}
