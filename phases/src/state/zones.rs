//! Persistent effects that lie on the ground.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use maniple_core::time::NEVER;
use maniple_core::{AbilityId, Context, EffectId, Entity, InstanceId};

use super::agenda::Turn;

#[derive(Clone, Debug)]
pub(crate) struct Zone {
    pub id: InstanceId,
    pub effect: EffectId,
    pub source: Option<Entity>,
    pub point: [f32; 3],
    pub end: u64,
    /// When the next pulse is earned, or `NEVER` without a period.
    pub next: u64,
    pub pulses: u64,
    /// What its application captured.
    pub values: Vec<f32>,
    pub crit_roll: f32,
    pub ability: Option<AbilityId>,
    /// It has the point too.
    pub context: Arc<Context>,
}

impl Zone {
    /// Its entry in the agenda.
    pub fn turn(&self) -> (u64, Turn) {
        if self.next <= self.end && self.next != NEVER {
            (self.next, Turn::ZonePulse(self.id))
        } else {
            (self.end, Turn::ZoneEnd(self.id))
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Zones {
    pub by_id: BTreeMap<InstanceId, Zone>,
    /// Those that have a strength, by effect and by their first coordinate.
    ranked: BTreeSet<(u32, i32, u64)>,
    /// None of those has reached further from its point.
    pub widest: f32,
}

/// Bits that sort as the numbers do.
fn ordered(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    bits ^ (bits >> 31 & i32::MAX)
}

fn rank(zone: &Zone) -> (u32, i32, u64) {
    (zone.effect.to_bits(), ordered(zone.point[0]), zone.id.get())
}

impl Zones {
    /// One that has a strength comes with how far it reaches on the first axis.
    pub(super) fn insert(&mut self, zone: Zone, reach: Option<f32>) {
        if let Some(reach) = reach {
            self.widest = self.widest.max(reach);
            self.ranked.insert(rank(&zone));
        }
        self.by_id.insert(zone.id, zone);
    }

    pub(super) fn remove(&mut self, id: InstanceId) -> Option<Zone> {
        self.by_id.remove(&id).inspect(|zone| _ = self.ranked.remove(&rank(zone)))
    }

    /// The zones of the effect of `own` that have a strength, and are within `reach` of it on the first
    /// axis. They go outwards on one side, and then on the other.
    pub fn ranked_near(&self, own: &Zone, reach: f32) -> impl Iterator<Item = &Zone> + use<'_> {
        let (key, x) = (|x, id| (own.effect.to_bits(), ordered(x), id), own.point[0]);
        let above = self.ranked.range(key(x, 0)..=key((x + reach).next_up(), u64::MAX));
        let below = self.ranked.range(key((x - reach).next_down(), 0)..key(x, 0));
        above.chain(below.rev()).filter_map(|key| self.by_id.get(&InstanceId::new(key.2)?))
    }
}
