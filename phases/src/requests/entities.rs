//! Requests that make, move, change and destroy entities.

use bytemuck::Pod;
use maniple_core::{ActorId, AttributeId, ChangeOp, Entity, TagId, TemplateId};

use super::handles::{Column, Handle};

/// Makes an entity from a template, in the lowest free slot. It publishes only `entity_spawned`.
///
/// Faults: `invalid_column`, `definition_changed`, `non_finite`, `missing_attribute` (the template
/// lacks one that is given a value), `entity_capacity`.
#[derive(Clone, Debug, PartialEq)]
pub struct Spawn {
    pub(crate) template: TemplateId,
    pub(crate) position: [f32; 3],
    pub(crate) attributes: Vec<(AttributeId, f32)>,
    /// In order of column.
    pub(crate) columns: Vec<(u16, Vec<u8>)>,
    /// The handles that named the columns. A replay does not hold them.
    pub(crate) handles: Vec<Handle>,
}

impl Spawn {
    /// An entity as `template` has it, at the origin.
    pub fn new(template: TemplateId) -> Self {
        Self {
            template,
            position: [0.0; 3],
            attributes: Vec::new(),
            columns: Vec::new(),
            handles: Vec::new(),
        }
    }

    /// Sets the position. It is ignored if the template has none.
    #[must_use]
    pub fn with_position(self, position: [f32; 3]) -> Self {
        Self { position, ..self }
    }

    /// Sets a start value in place of the template's. It is clamped to the attribute's bounds.
    #[must_use]
    pub fn with_attribute(mut self, attribute: AttributeId, value: f32) -> Self {
        self.attributes.retain(|&(other, _)| other != attribute);
        self.attributes.push((attribute, value));
        self
    }

    /// Gives the entity a value in a host column.
    #[must_use]
    pub fn with_column<T: Pod>(mut self, column: Column<T>, value: T) -> Self {
        let bytes = bytemuck::bytes_of(&value).to_vec();
        if !self.handles.contains(&column.0) {
            self.handles.push(column.0);
        }
        match self.columns.binary_search_by_key(&column.0.place, |given| given.0) {
            Ok(place) => self.columns[place].1 = bytes,
            Err(place) => self.columns.insert(place, (column.0.place, bytes)),
        }
        self
    }
}

/// Destroys an entity at once.
///
/// It publishes `effect_removed` for each of its instances in handle order, `ability_ended` if a
/// lifecycle was active, and `entity_destroyed`. Effects and projectiles that it put on others go on.
///
/// Fault: `stale_target`.
#[derive(Clone, Debug, PartialEq)]
pub struct Destroy {
    pub(crate) target: Entity,
}

impl Destroy {
    /// Destroys `target`.
    pub fn new(target: Entity) -> Self {
        Self { target }
    }
}

/// Moves an entity. It publishes no event.
///
/// Faults: `stale_target`, `non_finite`, `missing_position`.
#[derive(Clone, Debug, PartialEq)]
pub struct SetPosition {
    pub(crate) target: Entity,
    pub(crate) position: [f32; 3],
}

impl SetPosition {
    /// Puts `target` at `position`.
    #[inline]
    pub fn new(target: Entity, position: [f32; 3]) -> Self {
        Self { target, position }
    }
}

/// Gives an entity another attribute. Like a spawn's start values, it is clamped and publishes nothing.
///
/// Faults: `stale_target`, `unknown_id`, `non_finite`, `duplicate_attribute`, `missing_attribute`
/// (the attribute that is its maximum), `entity_capacity`.
#[derive(Clone, Debug, PartialEq)]
pub struct AddAttribute {
    pub(crate) target: Entity,
    pub(crate) attribute: AttributeId,
    pub(crate) value: f32,
}

impl AddAttribute {
    /// Adds `attribute` with this start value.
    pub fn new(target: Entity, attribute: AttributeId, value: f32) -> Self {
        Self { target, attribute, value }
    }
}

/// Takes an attribute from an entity. Requests and pulses that then miss it fail with
/// `missing_attribute`.
///
/// Faults: `stale_target`, `missing_attribute`, `attribute_in_use` (an instance modifies or follows it, or it is
/// the maximum of another of the entity's), `entity_capacity`.
#[derive(Clone, Debug, PartialEq)]
pub struct RemoveAttribute {
    pub(crate) target: Entity,
    pub(crate) attribute: AttributeId,
}

impl RemoveAttribute {
    /// Removes `attribute`.
    pub fn new(target: Entity, attribute: AttributeId) -> Self {
        Self { target, attribute }
    }
}

/// Binds an actor to an entity, one to one, until either is unbound or the entity is destroyed.
///
/// Faults: `stale_target`, `already_bound`.
#[derive(Clone, Debug, PartialEq)]
pub struct BindActor {
    pub(crate) actor: ActorId,
    pub(crate) target: Entity,
}

impl BindActor {
    /// Binds `actor` to `target`.
    pub fn new(actor: ActorId, target: Entity) -> Self {
        Self { actor, target }
    }
}

/// WorldData an actor from its entity.
///
/// Fault: `not_found` if it is not bound.
#[derive(Clone, Debug, PartialEq)]
pub struct UnbindActor {
    pub(crate) actor: ActorId,
}

impl UnbindActor {
    /// Unbinds `actor`.
    pub fn new(actor: ActorId) -> Self {
        Self { actor }
    }
}

/// Sets, adds to or multiplies an attribute's base, within its bounds. This is no damage: it
/// bypasses shields, and health that it takes to 0 is no death unless a damage definition has
/// `kills_on_any_write`.
///
/// Faults: `stale_target`, `non_finite` (the value), `missing_attribute`, `non_finite` (the result).
#[derive(Clone, Debug, PartialEq)]
pub struct ChangeAttribute {
    pub(crate) target: Entity,
    pub(crate) attribute: AttributeId,
    pub(crate) op: ChangeOp,
    pub(crate) value: f32,
}

impl ChangeAttribute {
    /// A change with these values.
    pub fn new(target: Entity, attribute: AttributeId, op: ChangeOp, value: f32) -> Self {
        Self { target, attribute, op, value }
    }
}

/// Adds to or takes from the loose count of one exact tag. The count stops at 0, and counts that
/// effects grant are not affected.
///
/// Faults: `stale_target`, `unknown_id`, `tag_capacity`, `tag_overflow`.
#[derive(Clone, Debug, PartialEq)]
pub struct ChangeTag {
    pub(crate) target: Entity,
    pub(crate) tag: TagId,
    pub(crate) count: i64,
}

impl ChangeTag {
    /// Adds `count`, or removes as many if it is negative.
    pub fn new(target: Entity, tag: TagId, count: i64) -> Self {
        Self { target, tag, count }
    }
}
