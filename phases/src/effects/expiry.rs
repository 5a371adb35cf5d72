//! Ending the instances that the scheduler found to be expiring.

use maniple_core::rules::Rules;
use maniple_core::{EffectHandle, EffectRemoved, Entity, EventData, EventKind, RemovalReason};

use crate::View;
use crate::ahead::{Ahead, each_ahead};
use crate::engine::Engine;
use crate::state::effects::{Due, Member};

impl View {
    /// Removing an instance needs the last of its list, and so does an application that follows.
    #[inline(always)]
    fn prefetch_expiring(&self, rules: &Rules, entry: &Due, ahead: Ahead) {
        let Member { index, node, .. } = entry.member;
        match ahead {
            Ahead::Far => {
                self.storage.prefetch_slot(index);
                self.effects.prefetch_head(index);
            }
            Ahead::Midway => {
                self.effects.instances.prefetch_node(node);
                self.effects.instances.prefetch_depth(index, 0);
            }
            Ahead::Near => {
                for modifier in &rules.of(entry.beat.effect()).persistence.modifiers {
                    self.storage.prefetch_value(index, modifier.attribute);
                }
            }
        }
    }
}

impl Engine<'_> {
    #[inline(never)]
    pub(super) fn expire(&mut self, expiring: &[Due]) {
        for (place, &Due { member: Member { index, node, .. }, beat }) in
            expiring.iter().enumerate()
        {
            let state = &self.parts.state;
            each_ahead(
                place,
                |distance| expiring.get(place + distance),
                #[inline(always)]
                |entry, ahead| state.prefetch_expiring(self.rules, entry, ahead),
            );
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
