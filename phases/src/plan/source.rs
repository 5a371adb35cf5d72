//! What a damage definition reads from a source.

use std::sync::Arc;

use maniple_core::formula::damage::SourceValues;
use maniple_core::rules::{DamageRule, SourceValue};
use maniple_core::{Around, DamageId, Entity, Fault, ReadSet};

use crate::read::batch::Batch;
use crate::read::lanes::{Mask, each_lane};
use crate::requests::damage::CapturedSource;
use crate::requests::remains::Remains;
use crate::state::view::View;

/// Power, critical chance and critical multiplier.
pub(crate) struct SourceColumns<const LANES: usize>(pub [[f32; LANES]; 3]);

impl<const LANES: usize> SourceColumns<LANES> {
    #[inline]
    pub fn new() -> Self {
        Self([[0.0; LANES]; 3])
    }

    #[inline(always)]
    pub fn of(&self, lane: usize) -> SourceValues {
        let [power, crit_chance, crit_multiplier] = &self.0;
        SourceValues {
            power: power[lane],
            crit_chance: crit_chance[lane],
            crit_multiplier: crit_multiplier[lane],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, values: &SourceValues) {
        let [power, crit_chance, crit_multiplier] = &mut self.0;
        (power[lane], crit_chance[lane], crit_multiplier[lane]) =
            (values.power, values.crit_chance, values.crit_multiplier);
    }

    /// Reads them from the sources in `mask`, and refuses those that lack one.
    #[inline]
    pub fn read(&mut self, batch: &mut Batch<LANES>, rule: &DamageRule, mut mask: Mask) -> Mask {
        for (column, value) in self.0.iter_mut().zip(&rule.source_values) {
            match *value {
                SourceValue::Constant(constant) => *column = [constant; LANES],
                SourceValue::Attribute(attribute) => {
                    mask = batch.require_party(Around::Source, mask);
                    let found = batch.source.read_or_recall(batch.state, attribute, mask, column);
                    mask = batch.require(mask, found, Fault::missing_attribute(attribute));
                }
            }
        }
        mask
    }

    /// Reads them, and puts what each source carries in the batch.
    #[inline]
    pub fn capture(&mut self, batch: &mut Batch<LANES>, rule: &DamageRule, mask: Mask) -> Mask {
        let mask = self.read(batch, rule, mask);
        for (column, &attribute) in batch.carried.iter_mut().zip(&rule.carry) {
            let found = batch.source.read_or_recall(batch.state, attribute, mask, column);
            each_lane::<LANES>(mask & !found, |lane| column[lane] = CapturedSource::NOT_CARRIED);
        }
        mask
    }
}

pub(crate) fn capture_source(
    state: &View,
    definition: DamageId,
    source: Entity,
) -> Result<CapturedSource, Fault> {
    state.definitions.rules().current(definition)?;
    state.source_row(source)?;
    let captured = capture_values(state, definition, Some(source))?;
    Ok(CapturedSource { remains: Some(copy_of(state, source)), ..captured })
}

/// What a version that is held reads from a source, which may have gone.
pub(crate) fn capture_values(
    state: &View,
    definition: DamageId,
    source: Option<Entity>,
) -> Result<CapturedSource, Fault> {
    let (rule, mut batch, mut columns) =
        (state.definitions.rules().of(definition), Batch::new(state), SourceColumns::new());
    batch.hold(source, None, None, ReadSet::NONE);
    batch.outlives_parties = true;
    columns.capture(&mut batch, rule, 1);
    batch.refusals[0].any()?;
    let carried = std::array::from_fn(|index| {
        if index < rule.carry.len() { batch.carried[index][0] } else { CapturedSource::NOT_CARRIED }
    });
    Ok(CapturedSource { definition, entity: source, values: columns.of(0), carried, remains: None })
}

/// All of a source that exists, for the host to hold.
pub(crate) fn copy_of(state: &View, source: Entity) -> Arc<Remains> {
    let mut remains = Remains::default();
    state.fill_remains(source, &mut remains);
    Arc::new(remains.by_name(&state.definitions))
}
