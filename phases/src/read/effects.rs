//! Reading effect instances.

use std::time::Duration;

use maniple_core::rules::{EffectRule, Persistence, Rules};
use maniple_core::time::NEVER;
use maniple_core::{EffectHandle, EffectId, Entity, InstanceId, VersionIndex};

use super::ahead::Ahead;
use super::entity_ref::EntityRef;
use super::query::Query;
use crate::state::shown::Measures;
use crate::state::view::View;

/// One instance of a persistent effect, as it stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EffectState {
    /// The instance and its entity.
    pub handle: EffectHandle,
    /// The version of the definition that it began with.
    pub effect: EffectId,
    /// The source of its latest application, which may no longer exist.
    pub source: Option<Entity>,
    /// Its stacks.
    pub stacks: u32,
    /// The time until it ends, or `None` if it never does.
    pub time_left: Option<Duration>,
    /// The whole length of its latest application, and at least the time left. `None` if it never ends.
    pub duration: Option<Duration>,
    /// What is left of its shield, if it has one.
    pub shield: Option<f32>,
    /// Whether it ends in the phase that is running. It can no longer be removed or stacked.
    pub expiring: bool,
    /// Whether it is out of action.
    pub suspended: bool,
}

impl<'a> EntityRef<'a> {
    /// Visits the effects of its instances that are not suspended. It may leave out those that are not `wanted`.
    #[inline(always)]
    pub(super) fn each_active_effect(
        self,
        wanted: impl Fn(&Persistence) -> bool,
        mut visit: impl FnMut(EffectId),
    ) {
        let wanted = |effect: VersionIndex<EffectId>| wanted(&self.rules().of(effect).persistence);
        self.state.effects.each(
            self.entity.index(),
            wanted,
            #[inline(always)]
            |node, instance| {
                if !self.state.suspended.contains(node) {
                    visit(self.rules().id(instance.effect));
                }
            },
        );
    }

    /// Whether one of its instances that are in action adds stages to hits.
    #[inline]
    pub(crate) fn is_warded(self) -> bool {
        let (mut is_warded, has_wards) = (false, |effect: &Persistence| !effect.wards.is_empty());
        self.each_active_effect(has_wards, |effect| {
            is_warded |= has_wards(&self.rules().of(effect).persistence)
        });
        is_warded
    }

    /// Its effect instances, in handle order.
    pub fn effects(self) -> impl Iterator<Item = EffectState> + 'a {
        let effects = &self.state.effects;
        effects.instances.iter(self.entity.index()).map(move |(node, instance)| {
            let Measures { length, shield } = self.state.measures(node, instance);
            let time_left = (instance.end != NEVER)
                .then(|| Duration::from_nanos(instance.end.saturating_sub(effects.clock)));
            EffectState {
                handle: EffectHandle::new(self.entity, instance.id),
                effect: self.rules().id(instance.effect),
                source: instance.source,
                stacks: instance.stacks.into(),
                time_left,
                duration: time_left.map(|left| left.max(Duration::from_nanos(length))),
                shield,
                expiring: instance.is_expiring(),
                suspended: self.state.suspended.contains(node),
            }
        })
    }
}

impl View {
    /// How many effect instances there are.
    pub fn effect_count(&self) -> usize {
        self.effects.count
    }

    /// The handle of the instance with this id. It searches every entity, so keep handles where you can.
    pub fn find_effect(&self, id: InstanceId) -> Option<EffectHandle> {
        self.entities(&Query::new())
            .flat_map(EntityRef::effects)
            .map(|effect| effect.handle)
            .find(|handle| handle.id() == id)
    }

    /// The rules of an entity's instances.
    pub(crate) fn effect_rules<'a>(
        &self,
        rules: &'a Rules,
        entity: Entity,
    ) -> impl Iterator<Item = &'a EffectRule> {
        self.effects.instances.iter(entity.index()).map(|(_, instance)| rules.of(instance.effect))
    }

    /// Whether an instance of `effect` would make one of the entity's attributes depend on itself.
    #[cold]
    pub(crate) fn closes_circle(&self, rules: &Rules, effect: &EffectRule, entity: Entity) -> bool {
        rules.circle_with(effect, self.effect_rules(rules, entity)).is_some()
    }

    /// Starts to load an entity's instances, one link at each step.
    #[inline(always)]
    pub(crate) fn prefetch_instances(&self, index: u32, ahead: Ahead) {
        let instances = &self.effects.instances;
        match ahead {
            Ahead::Far => self.effects.prefetch_head(index),
            Ahead::Midway => {
                let node = instances.last_or_any(index);
                instances.prefetch_node(node);
                self.effects.disturbed.prefetch(node);
            }
            Ahead::Near => instances.prefetch_depth(index, 1),
        }
    }
}
