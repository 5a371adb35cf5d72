use maniple_core::{AttributeId, Relation, TagId};

use crate::{Column, EntityRef};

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
    Column(u16),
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

    /// Only those that have a value in a host column.
    #[must_use]
    pub fn with_column<T>(self, column: Column<T>) -> Self {
        self.with(Condition::Column(column.0))
    }

    /// Whether `unit` meets every condition.
    #[inline]
    pub fn matches(&self, unit: EntityRef<'_>) -> bool {
        self.conditions.iter().all(|condition| match *condition {
            Condition::Attribute(attribute) => unit.row.value(attribute).is_some(),
            Condition::Tag(tag) => unit.has_tag(tag),
            Condition::NoTag(tag) => !unit.has_tag(tag),
            Condition::AnyTag(ref tags) => tags.iter().any(|&tag| unit.has_tag(tag)),
            Condition::Value(team, relation, value) => unit.is_related(team, relation, value),
            Condition::Position => unit.position().is_some(),
            Condition::Column(column) => unit.row.column(column).is_some(),
        })
    }
}

impl EntityRef<'_> {
    #[inline]
    pub(crate) fn is_related(self, team: AttributeId, relation: Relation, value: f32) -> bool {
        self.attribute(team).is_some_and(|own| (own == value) == (relation == Relation::Same))
    }
}
