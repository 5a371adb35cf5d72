//! What a damage definition takes from a source.

use maniple_archetypes::Row;
use maniple_core::formula::damage::SourceValues;
use maniple_core::rules::DamageRule;
use maniple_core::{DamageId, Entity, Error, Fault, ReadSet};

use crate::requests::damage::CapturedSource;
use crate::state::rows::locate;
use crate::state::view::View;

/// The source's values, where `read` gives the word at each of [`Row::as_source`].
#[inline]
pub(crate) fn source_values(rule: &DamageRule, read: impl Fn(usize) -> f32) -> SourceValues {
    let pick = |index: usize| rule.picks[index].of(read(index));
    SourceValues { power: pick(0), crit_chance: pick(1), crit_multiplier: pick(2) }
}

/// The first attribute that `rule` reads and the source lacks.
#[cold]
pub(crate) fn missing_from_source(rule: &DamageRule, source: Option<Row>) -> Option<Fault> {
    rule.source_reads().find_map(|read| {
        source.ok_or(Fault::SourceRequired).and_then(|row| locate(row, read)).err()
    })
}

/// Returns the source's values, and writes those that it carries.
#[inline]
pub(crate) fn capture(
    state: &View,
    definition: DamageId,
    rule: &DamageRule,
    source: Option<Row>,
    carried: &mut [f32],
) -> Result<SourceValues, Fault> {
    let values = match source.and_then(|row| row.as_source(definition)) {
        _ if rule.source_reads == ReadSet::NONE => source_values(rule, |_| 0.0),
        Some(addresses) => source_values(rule, |index| state.storage.read(addresses[index])),
        None => return Err(missing_from_source(rule, source).expect("the source lacks a value")),
    };
    for (value, &attribute) in carried.iter_mut().zip(&rule.carry) {
        *value = source
            .and_then(|row| state.read(row, attribute).ok())
            .unwrap_or(CapturedSource::NOT_CARRIED);
    }
    Ok(values)
}

impl View {
    /// Copies what `definition` reads from `source`, for
    /// [`Damage::with_captured_source`](crate::Damage::with_captured_source).
    ///
    /// # Errors
    /// `definition_changed`, `stale_source`, `missing_attribute`.
    pub fn capture_source(
        &self,
        definition: DamageId,
        source: Entity,
    ) -> Result<CapturedSource, Error> {
        let mut carried = [CapturedSource::NOT_CARRIED; _];
        let values = self.definitions.rules().current(definition).and_then(|rule| {
            capture(self, definition, rule, Some(self.source_row(source)?), &mut carried)
        });
        let values = values.map_err(|fault| self.explain(fault))?;
        Ok(CapturedSource { definition, entity: Some(source), values, carried })
    }
}
