use std::ops::Range;

use maniple_archetypes::Row;
use maniple_core::{AttributeId, Entity, Relation, TagId};

use super::entity_ref::EntityRef;
use crate::requests::handles::{Column, Handle};
use crate::state::view::View;

/// Which entities to visit. It matches those that meet all of its conditions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    conditions: Vec<Condition>,
}

#[derive(Clone, Debug, PartialEq)]
enum Condition {
    Attribute(AttributeId),
    Tag(TagId),
    NoTag(TagId),
    AnyTag(Vec<TagId>),
    Value(AttributeId, Relation, f32),
    Position,
    Column(Handle),
}

/// How many entities of a run a query matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    Nobody,
    /// Each must be tested.
    Unknown,
    Everybody,
}

impl Query {
    /// Every entity.
    pub fn new() -> Self {
        Self::default()
    }

    fn with(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }

    /// Only those that have `attribute`.
    #[must_use]
    pub fn with_attribute(self, attribute: AttributeId) -> Self {
        self.with(Condition::Attribute(attribute))
    }

    /// Only those that hold `tag` or one of its descendants.
    #[must_use]
    pub fn with_tag(self, tag: TagId) -> Self {
        self.with(Condition::Tag(tag))
    }

    /// Only those that hold neither `tag` nor any of its descendants.
    #[must_use]
    pub fn without_tag(self, tag: TagId) -> Self {
        self.with(Condition::NoTag(tag))
    }

    /// Only those that match at least one of `tags`.
    #[must_use]
    pub fn with_any_tag(self, tags: impl IntoIterator<Item = TagId>) -> Self {
        self.with(Condition::AnyTag(tags.into_iter().collect()))
    }

    /// Only those that have the attribute `team`, with the same value as `value` or with another.
    #[must_use]
    pub fn with_team(self, team: AttributeId, relation: Relation, value: f32) -> Self {
        self.with(Condition::Value(team, relation, value))
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.conditions.is_empty()
    }

    /// Only those that have a position.
    #[must_use]
    pub fn with_position(self) -> Self {
        self.with(Condition::Position)
    }

    /// Only those that have a value in a host column. None has one in another world's column, and a
    /// pass refuses such a query.
    #[must_use]
    pub fn with_column<T: ?Sized>(self, column: Column<T>) -> Self {
        self.with(Condition::Column(column.0))
    }

    /// The handles of the columns that it asks for.
    pub(crate) fn handles(&self) -> impl Iterator<Item = Handle> {
        self.conditions.iter().filter_map(|condition| match *condition {
            Condition::Column(column) => Some(column),
            _ => None,
        })
    }

    /// Drops every condition, and keeps their room.
    pub(crate) fn clear(&mut self) {
        self.conditions.clear();
    }

    /// Whether `unit` meets every condition.
    #[inline]
    pub fn matches(&self, unit: EntityRef<'_>) -> bool {
        self.conditions.iter().all(|condition| condition.holds(unit))
    }

    /// What can be said of the entities of one archetype at `indexes`, without a look at each.
    #[inline]
    pub(crate) fn coverage(&self, first: EntityRef<'_>, indexes: Range<u32>) -> Coverage {
        let View { positions, storage, .. } = first.state;
        let mut coverage = Coverage::Everybody;
        for condition in &self.conditions {
            match condition {
                Condition::Attribute(_) | Condition::Column(_) if condition.holds(first) => {}
                Condition::Attribute(_) | Condition::Column(_) => return Coverage::Nobody,
                Condition::Position
                    if positions.count() == storage.living()
                        || positions.fills(indexes.clone()) => {}
                _ => coverage = Coverage::Unknown,
            }
        }
        coverage
    }
}

impl Condition {
    #[inline]
    fn holds(&self, EntityRef { state, entity, row }: EntityRef<'_>) -> bool {
        match *self {
            Self::Attribute(attribute) => row.value(attribute).is_some(),
            Self::Position => state.positions.get(entity).is_some(),
            Self::Column(column) => {
                state.host_data.column_place(column).is_ok_and(|place| row.column(place).is_some())
            }
            _ => self.holds_for_values(state, entity, row),
        }
    }

    /// The conditions on tags and values stay out of line, so that the others fit in a caller's loop.
    /// The entity comes in parts, which travel in registers: an `EntityRef` would go through memory,
    /// and the caller's next copy of it would wait for those stores.
    #[inline(never)]
    fn holds_for_values(&self, state: &View, entity: Entity, row: Row) -> bool {
        let unit = EntityRef { state, entity, row };
        match *self {
            Self::Tag(tag) => unit.has_tag(tag),
            Self::NoTag(tag) => !unit.has_tag(tag),
            Self::AnyTag(ref tags) => tags.iter().any(|&tag| unit.has_tag(tag)),
            Self::Value(team, relation, value) => unit.is_related(team, relation, value),
            Self::Attribute(_) | Self::Position | Self::Column(_) => {
                unreachable!("`holds` has these")
            }
        }
    }
}

impl EntityRef<'_> {
    #[inline]
    pub(super) fn is_related(self, team: AttributeId, relation: Relation, value: f32) -> bool {
        self.attribute(team).is_some_and(|own| (own == value) == (relation == Relation::Same))
    }
}
