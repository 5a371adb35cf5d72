//! Gives each saved entity a row in its table, with its attributes and host columns.

use maniple_archetypes::{Row, Signature, Stride, TableId};
use maniple_core::archive::Kind;
use maniple_core::formula::all_finite;
use maniple_core::formula::attribute::Bounds;
use maniple_core::rules::Rules;
use maniple_core::{AttributeId, Entity};

use super::{check_name, rule_of, sort_distinct};
use crate::codec::error::{Loaded, SaveError, ensure, invalid};
use crate::persist::attributes::lanes_of;
use crate::persist::entity::SavedEntity;
use crate::state::host_data::write_words;
use crate::state::view::View;

/// An archetype takes a whole chunk for its first entity, so a small save could ask for much memory.
const MOST_ARCHETYPE_BYTES: usize = 512 << 20;

fn no_room<T>(_: T) -> SaveError {
    invalid("it has more entities or archetypes than a world can hold")
}

struct Lane {
    value: Stride,
    base: Stride,
    bounds: Bounds,
    /// The place of its maximum among the entity's attributes.
    ceiling: Option<usize>,
}

/// What entities of one shape have in common.
struct Placement {
    /// In the order of the save.
    listed: Signature,
    table: TableId,
    /// In that order too, once an entity has its row.
    lanes: Vec<Lane>,
}

#[derive(Default)]
pub(super) struct Rows {
    /// That of the last entity of each shape.
    by_shape: Vec<Option<Placement>>,
    /// What the first chunks of the archetypes take.
    pub spent_bytes: usize,
}

impl Rows {
    /// Returns the entity, and whether its attributes are within their bounds.
    #[inline]
    pub fn add(
        &mut self,
        state: &mut View,
        rules: &Rules,
        serial: u32,
        saved: &SavedEntity,
    ) -> Loaded<(Entity, bool)> {
        rule_of(rules, saved.template)?;
        ensure(state.len() < rules.limits.entities as usize, "it passes the limit on entities")?;
        let (shape, attributes) = (saved.attributes.shape(), &saved.attributes[..]);
        let fits = |Placement { listed, .. }: &Placement| {
            let columns = saved.columns.iter().map(|(column, bytes)| {
                Some((column.0, state.host_data.column_width(column.0, bytes.len()).ok()?))
            });
            listed.attributes.len() == attributes.len()
                && listed
                    .attributes
                    .iter()
                    .zip(attributes)
                    .all(|(&own, saved)| own == saved.attribute)
                && columns.eq(listed.columns.iter().copied().map(Some))
        };
        if !self.by_shape.get(shape).is_some_and(|known| known.as_ref().is_some_and(fits)) {
            self.place(state, rules, saved)?;
        }
        let Placement { listed, table, lanes } =
            self.by_shape[shape].as_mut().expect("it is placed");
        let entity =
            state.storage.append_living(*table, saved.template, serial).map_err(no_room)?;
        if lanes.len() < attributes.len() {
            *lanes =
                lanes_in(state.target_row(entity).map_err(no_room)?, rules, &listed.attributes);
        }

        let (slot, mut is_within) = (state.storage.find(entity).expect("it has just come"), true);
        for (own, lane) in attributes.iter().zip(&*lanes) {
            let max = lane.ceiling.map_or(lane.bounds.max, |place| attributes[place].value);
            // Where a maximum has fallen below the minimum, the minimum wins.
            let max = max.min(f32::MAX).max(lane.bounds.min);
            let is_inside = |number| lane.bounds.min <= number && number <= max;
            if !(is_inside(own.value) && is_inside(own.base)) {
                ensure(all_finite([own.base, own.value]), "an attribute is not finite")?;
                is_within = false;
            }
            // The base comes last, for an attribute that has ceased to be modifiable.
            state.storage.write(slot.address(lane.value), own.value);
            state.storage.write(slot.address(lane.base), own.base);
        }
        for (column, bytes) in &saved.columns {
            if let Some(words) = state.target_row(entity).map_err(no_room)?.column(column.0) {
                write_words(state.storage.column_mut(words), bytes);
            }
        }
        Ok((entity, is_within))
    }

    #[cold]
    fn place(&mut self, state: &mut View, rules: &Rules, saved: &SavedEntity) -> Loaded<()> {
        let mut listed = Signature::default();
        for saved in saved.attributes.iter() {
            check_name(state, Kind::Attribute, saved.attribute.to_bits())?;
            listed.attributes.push(saved.attribute);
        }
        for (column, bytes) in &saved.columns {
            let width = state.host_data.column_width(column.0, bytes.len());
            let width = width.map_err(|_| invalid("a host value does not fit its column"))?;
            listed.columns.push((column.0, width));
        }
        let mut sorted = listed.clone();
        sort_distinct(&mut sorted.attributes, |&attribute| attribute)?;
        sort_distinct(&mut sorted.columns, |column| column.0)?;

        let widths = sorted.columns.iter().map(|column| column.1.get() as usize);
        let row_words = 1 + 2 * sorted.attributes.len() + widths.sum::<usize>();
        let look_ups = rules.attributes.len() + state.host_data.columns.len();
        let known = state.storage.table_count();
        let table = state.storage.table(&sorted, rules).map_err(no_room)?;
        self.spent_bytes +=
            (state.storage.table_count() - known) * (1024 * row_words + 16 * look_ups);
        let shape = saved.attributes.shape();
        self.by_shape.resize_with(self.by_shape.len().max(shape + 1), || None);
        self.by_shape[shape] = Some(Placement { listed, table, lanes: Vec::new() });
        if self.spent_bytes <= MOST_ARCHETYPE_BYTES { Ok(()) } else { Err(no_room(())) }
    }
}

#[cold]
fn lanes_in(row: Row, rules: &Rules, attributes: &[AttributeId]) -> Vec<Lane> {
    let lane = |&attribute: &AttributeId| {
        let ([value, base], rule) =
            (lanes_of(row, attribute), &rules.attributes[attribute.index()]);
        let ceiling = rule.ceiling.and_then(|max| attributes.iter().position(|&own| own == max));
        // No infinity is within these.
        let bounds = Bounds { min: rule.bounds.min.max(f32::MIN), max: rule.bounds.max };
        Lane { value, base, bounds, ceiling }
    };
    attributes.iter().map(lane).collect()
}
