//! Areas: the step of a body that asks for effects on the entities nearby.

use maniple_core::formula::max;
use maniple_core::formula::motion::offset;
use maniple_core::rules::{AreaRule, FilterRule, MagnitudeRule};
use maniple_core::{Around, Entity, Fault};

use super::Application;
use crate::transaction::Transaction;
use crate::{Selector, View};

impl View {
    /// Whether `entity` passes the filter of an application that captured these `values`.
    #[inline]
    pub(crate) fn passes(&self, filter: &FilterRule, values: &[f32], entity: Entity) -> bool {
        self.get(entity).is_some_and(|unit| {
            let team = filter.team.as_ref();
            team.is_none_or(|(team, own, relation)| {
                unit.is_related(*team, *relation, own.value(values))
            }) && unit.pass_gate(&filter.gate).is_ok()
        })
    }
}

impl Transaction<'_> {
    #[inline(never)]
    pub(super) fn spread(
        &mut self,
        area: &AreaRule,
        target: Entity,
        application: &Application,
        values: &[f32],
    ) -> Result<(), Fault> {
        let state = &*self.state;
        let position = |entity| state.positions.get(entity).ok_or(Fault::MissingPosition);
        let centre = match (area.around, application.source) {
            (Around::Source, None) => return Err(Fault::SourceRequired),
            (Around::Source, Some(source)) => state.source_row(source).and(position(source))?,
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
        // None could join the line, and to count them all would multiply its work by the crowd.
        if self.journal.is_cut {
            return Ok(());
        }
        if let Some(source) = application.source.filter(|_| !area.include_source) {
            selector = selector.without(source);
        }
        if let Some(count) = &area.nearest {
            selector = selector.with_limit(value(count) as usize);
        }
        let mut selected = std::mem::take(&mut self.journal.selected);
        state.select_where(&selector, &mut selected, |entity| {
            state.passes(&area.filter, values, entity)
        });
        selected.iter().for_each(|found| self.ask_for(&area.effects, found.entity, application));
        self.journal.selected = selected;
        Ok(())
    }
}
