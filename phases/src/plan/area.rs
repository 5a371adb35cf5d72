//! Whom an area selects.

use std::cell::{Cell, RefCell};

use maniple_archetypes::Positions;
use maniple_core::formula::motion::{length, offset};
use maniple_core::formula::{max, min};
use maniple_core::rules::{AreaRule, MagnitudeRule};
use maniple_core::{Around, Context, Entity, Fault, InstanceId, Place, ReadSet};

use crate::read::batch::Rolls;
use crate::read::entity_ref::EntityRef;
use crate::read::formulas::sample_with;
use crate::read::selector::with_margin;
use crate::read::selector::{Selected, Selector};
use crate::state::rows::NOBODY;
use crate::state::view::View;
use crate::state::zones::Zone;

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
/// `None` if it has no strength.
fn rivals_of<'a>(
    state: &'a View,
    (id, region): (InstanceId, &'a Selector),
) -> Option<impl Iterator<Item = (Selector, &'a [f32])>> {
    let (rules, own) = (state.definitions.rules(), state.zones.by_id.get(&id)?);
    let rule = rules.of(own.effect);
    let (area, strength) = rule.area.as_ref().zip(rule.persistence.strength.as_ref())?;
    let rank = |zone: &Zone| (strength.value(&zone.values), std::cmp::Reverse(zone.id));
    let reach = with_margin(region.extents()[0] + state.zones.widest + 2.0 * rules.widest_body);
    let stronger = state.zones.ranked_near(own, reach).filter(move |zone| rank(zone) > rank(own));
    Some(stronger.filter_map(move |zone| {
        let rival =
            area_selector(state, area, (zone.source, NOBODY), Some(&zone.context), &zone.values)
                .ok()?;
        let (apart, sizes) =
            (offset(own.point, zone.point), [region, &rival].map(Selector::extents));
        let meets = |axis: usize| {
            apart[axis].abs()
                <= with_margin(sizes[0][axis] + sizes[1][axis] + 2.0 * rules.widest_body)
        };
        (meets(1) && meets(2)).then_some((rival, &zone.values[..]))
    }))
}

/// Who can be in an area or a chain.
pub(crate) struct Search<'a> {
    pub area: &'a AreaRule,
    pub values: &'a [f32],
    pub source: Option<Entity>,
    pub context: Option<&'a Context>,
    pub takes_dead: bool,
    /// The zone that it is for, with its region. Stronger ones keep it from those whom they reach.
    pub zone: Option<(InstanceId, &'a Selector)>,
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
        if widest > 0.0 || self.area.when.is_some() || self.zone.is_some() || !taken.is_empty() {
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
        // Rivals are looked for only until one reaches a candidate, or a heap of zones would take its square in time.
        let rivals = RefCell::new((Vec::new(), self.zone.and_then(|zone| rivals_of(state, zone))));
        let wide = region.widened(state.definitions.rules().widest_body);
        wide.search(self.among.unwrap_or(&state.positions), found, |entity| {
            let Some((unit, position)) = state.get(entity).zip(state.positions.get(entity)) else {
                return false;
            };
            let reaches = |region: &Selector| region.widened(unit.radius()).holds(entity, position);
            let is_rivals = |(region, values): &(Selector, &[f32])| {
                reaches(region) && unit.passes(&self.area.filter, values)
            };
            let (known, unknown) = &mut *rivals.borrow_mut();
            reaches(region)
                && self.accepts(
                    state,
                    &Selected { entity, distance: length(offset(region.centre(), position)) },
                )
                && !taken.contains(&entity)
                && !known.iter().any(is_rivals)
                && !unknown.iter_mut().flatten().any(|rival| {
                    known.push(rival);
                    known.last().is_some_and(is_rivals)
                })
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
