//! A trace line before it has its tick and phase.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{numbers::without_negative_zero, world::Handle};
use crate::scenario::Name;

#[derive(Clone)]
pub struct Event {
    pub kind: &'static str,
    pub entity: Option<Handle>,
    /// The parties, as triggers see them.
    pub target: Option<Handle>,
    pub source: Option<Handle>,
    /// The damage definition of a kill, which only triggers see.
    pub definition: Option<Name>,
    pub fields: Map<String, Value>,
}

impl Event {
    pub fn new(kind: &'static str) -> Self {
        Self {
            kind,
            entity: None,
            target: None,
            source: None,
            definition: None,
            fields: Map::new(),
        }
    }

    /// One about the ground has no entity.
    pub fn about(entity: impl Into<Option<Handle>>, kind: &'static str) -> Self {
        let entity = entity.into().and_then(Handle::entity);
        Self { entity, target: entity, ..Self::new(kind) }.with_some("entity", entity)
    }

    pub fn caused_by(self, source: Option<Handle>) -> Self {
        Self { source, ..self }
    }

    pub fn with(mut self, field: &str, value: impl Serialize) -> Self {
        self.fields.insert(field.to_owned(), json!(value));
        self
    }

    /// For a field that is left out, and not null, when it has no value.
    pub fn with_some(self, field: &str, value: Option<impl Serialize>) -> Self {
        value.into_iter().fold(self, |event, value| event.with(field, value))
    }

    pub fn with_point(self, [x, y, z]: [f32; 3]) -> Self {
        self.with_float("x", x).with_float("y", y).with_float("z", z)
    }

    pub fn with_float(self, field: &str, value: f32) -> Self {
        self.with(field, without_negative_zero(value))
    }
}
