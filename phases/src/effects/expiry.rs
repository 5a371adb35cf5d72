//! Ending the instances that the scheduler found to be expiring.

use maniple_core::rules::Rules;
use maniple_core::{EffectHandle, EffectRemoved, Entity, EventData, EventKind, RemovalReason};

use crate::View;
use crate::engine::Engine;
use crate::state::effects::{Due, Member};

const LOADED_TOGETHER: usize = 48;

impl View {
    /// Removing an instance needs the last of its list, and so does an application that follows.
    #[inline(never)]
    fn prefetch_expiring(&self, rules: &Rules, expiring: &[Due]) {
        let (instances, expiring) =
            (&self.effects.instances, &expiring[..expiring.len().min(LOADED_TOGETHER)]);
        for &Due { member: Member { index, node, .. }, .. } in expiring {
            self.storage.prefetch_slot(index);
            self.effects.prefetch_head(index);
            instances.prefetch_node(node);
        }
        for &Due { member: Member { index, .. }, beat } in expiring {
            instances.prefetch_depth(index, 0);
            for modifier in &rules.of(beat.effect()).persistence.modifiers {
                self.storage.prefetch_value(index, modifier.attribute);
            }
        }
        // The CPU drops some hints of a long burst, but not a read.
        std::hint::black_box(
            expiring
                .iter()
                .filter_map(|one| instances.first(one.member.index))
                .fold(0, u32::wrapping_add),
        );
    }
}

impl Engine<'_> {
    #[inline(never)]
    pub(super) fn expire(&mut self, expiring: &[Due]) {
        for (place, &Due { member: Member { index, node, .. }, beat }) in
            expiring.iter().enumerate()
        {
            let state = &self.parts.state;
            if place.is_multiple_of(LOADED_TOGETHER) {
                state.prefetch_expiring(self.rules, &expiring[place..]);
            }
            let is_live = !state.effects.instances[node].is_abandoned();
            let Some(unit) = state.storage.glance(index).filter(|_| is_live) else {
                self.parts.state.effects.reclaim(node);
                continue;
            };
            if self.rules.of(beat.effect()).persistence.ends_alone
                && !self.rules.triggered.contains(EventKind::EffectRemoved)
            {
                self.expire_in_place(unit.entity, node);
            } else if !self.expire_in_transaction(unit.entity, node) {
                self.parts.state.effects.reclaim(node);
            }
        }
    }

    /// Returns whether the instance goes on.
    #[inline(never)]
    fn expire_in_transaction(&mut self, entity: Entity, node: u32) -> bool {
        self.transact(|transaction| transaction.expire_instance(entity, node)) == Ok(true)
    }

    /// Ends an instance that leaves nothing else to change.
    #[inline(always)]
    fn expire_in_place(&mut self, entity: Entity, node: u32) {
        let View { effects, captures, .. } = &mut self.parts.state;
        let instance = &effects.instances[node];
        let (handle, effect) = (EffectHandle::new(entity, instance.id), instance.effect());
        captures.release(instance.captured);
        effects.discard(entity.index(), node);
        self.publish(EventKind::EffectRemoved, || {
            let reason = RemovalReason::Expired;
            EventData::EffectRemoved(EffectRemoved::internal_new(handle, effect, reason))
        });
    }
}
