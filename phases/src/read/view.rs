//! Reading a world.

use std::time::Duration;

use bytemuck::Pod;
use maniple_core::{
    AbilityAim, ActorId, AttributeId, Definitions, DenialId, Entity, Error, Fault, Phase, Queue,
};

use super::entity_ref::EntityRef;
use super::query::Query;
use crate::requests::abilities::Activate;
use crate::requests::handles::{Column, Resource};
use crate::state::view::View;

impl std::fmt::Debug for View {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("View")
            .field("ticks", &self.tick)
            .field("entities", &self.len())
            .finish_non_exhaustive()
    }
}

impl View {
    /// The definitions, with every change that was made to them in this world.
    #[inline]
    pub fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    /// How many ticks have begun.
    #[inline]
    pub fn ticks(&self) -> u64 {
        self.tick
    }

    /// The sum of the ticks' deltas. Within a tick it advances in the Persistent Effects phase.
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.effects.clock)
    }

    /// The seed of the rolls in formulas.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The phase that is running, or `None` between ticks.
    pub fn phase(&self) -> Option<Phase> {
        self.phase
    }

    /// How many entities live.
    pub fn len(&self) -> usize {
        self.storage.living()
    }

    /// Whether no entity lives.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many requests wait in `queue`. A request stops waiting as it begins to run.
    pub fn waiting(&self, queue: Queue) -> usize {
        self.queues.waiting(queue)
    }

    /// Whether `entity` lives.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.storage.row(entity).is_some()
    }

    /// The entity behind a handle, unless the handle is stale.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<EntityRef<'_>> {
        Some(EntityRef { state: self, entity, row: self.storage.row(entity)? })
    }

    /// The entity behind a handle.
    ///
    /// # Errors
    /// `stale_target`.
    #[inline]
    pub fn entity(&self, entity: Entity) -> Result<EntityRef<'_>, Error> {
        self.get(entity).ok_or_else(|| Fault::StaleTarget.into())
    }

    /// The entities that match `query`, in handle order.
    pub fn entities<'a>(&'a self, query: &Query) -> impl Iterator<Item = EntityRef<'a>> {
        let living =
            (0..self.storage.slot_count()).filter_map(|index| self.storage.occupant(index));
        living
            .map(|(entity, row)| EntityRef { state: self, entity, row })
            .filter(|&unit| query.matches(unit))
    }

    /// The value of an attribute, with its modifiers.
    ///
    /// # Errors
    /// `stale_target`, `missing_attribute`.
    #[inline]
    pub fn attribute(&self, entity: Entity, attribute: AttributeId) -> Result<f32, Error> {
        let value = self.entity(entity)?.attribute(attribute);
        value.ok_or_else(|| self.explain(Fault::missing_attribute(attribute)))
    }

    /// The entity that `actor` is bound to.
    pub fn bound_entity(&self, actor: ActorId) -> Option<Entity> {
        self.actors.entity(actor)
    }

    /// The value of a host resource.
    ///
    /// # Errors
    /// `invalid_column` if it is another world's.
    pub fn resource<T: Pod>(&self, resource: Resource<T>) -> Result<T, Error> {
        self.resource_bytes(resource.cast(), size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// A resource of `size` bytes.
    #[doc(hidden)]
    #[inline]
    pub fn resource_bytes(&self, resource: Resource<[u8]>, size: usize) -> Result<&[u8], Error> {
        Ok(self.host_data.resource(resource.0, size)?)
    }

    /// Refuses a column that is another world's, or whose values do not have `size` bytes.
    #[doc(hidden)]
    pub fn check_column(&self, column: Column<[u8]>, size: usize) -> Result<(), Fault> {
        self.host_data.column_width(self.host_data.column_place(column.0)?, size).map(drop)
    }

    /// The id of the policy behind a denial, and its reason. A world remembers at least the latest
    /// 16,384 distinct reasons that it was given. Its checkpoints and saves have none.
    pub fn denial(&self, denial: DenialId) -> Option<(&str, &str)> {
        self.denials.get(denial)
    }

    /// A fault from an event or a receipt, with the name of what is at fault.
    pub fn explain(&self, fault: Fault) -> Error {
        use Fault::*;
        let subject = match fault {
            MissingAttribute { attribute, .. }
            | Insufficient { attribute, .. }
            | DuplicateAttribute { attribute, .. }
            | AttributeInUse { attribute, .. } => self.definitions.shared_name(attribute),
            MissingTag { tag, .. }
            | BlockedTag { tag, .. }
            | TagCapacity { tag, .. }
            | TagOverflow { tag, .. }
            | Immune { tag, .. } => self.definitions.shared_name(tag),
            MissingParam { param, .. } => self.definitions.shared_name(param),
            PolicyDenied { denial, .. } => {
                self.denial(denial).map(|(policy, reason)| format!("{policy}: {reason}").into())
            }
            _ => None,
        };
        subject.map_or(fault.into(), |subject| Error::about(fault, subject))
    }

    /// As [`explain`](Self::explain), and says how `activation` is aimed wrongly, if that is the fault.
    #[cold]
    pub(crate) fn explain_activation(&self, activation: &Activate, fault: Fault) -> Error {
        let lacks_entity = fault == Fault::TargetRequired && activation.target.is_none();
        let rule = self.definitions.rules().current(activation.ability).ok();
        let aim = rule.filter(|rule| lacks_entity && rule.needs_target).map(|rule| rule.aim);
        let point = activation.context.as_ref().and_then(|own| own.point.or(own.direction));
        let cause = match (aim, point) {
            (Some(AbilityAim::Entity), None) => "needs a target entity, and has none",
            (Some(AbilityAim::Entity), Some(_)) => {
                "needs a target entity, and has only a point; to aim it there, set `aim = \"point\"`"
            }
            (Some(AbilityAim::Point), None) => "has `aim = \"point\"`, and is given no point",
            (Some(_), None) => "has `aim = \"either\"`, and is given no entity and no point",
            _ => return self.explain(fault),
        };
        Error::about(fault, format!("`{}` {cause}", self.definitions.name(activation.ability)))
    }
}
