//! Reading zones.

use std::time::Duration;

use maniple_core::time::NEVER;
use maniple_core::{EffectId, Entity, InstanceId};

use crate::state::view::View;

/// A persistent effect on the ground, as it stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ZoneState {
    /// Its id, for [`RemoveEffect::by_id`](crate::RemoveEffect::by_id).
    pub id: InstanceId,
    /// The version of the definition that it began with.
    pub effect: EffectId,
    /// Its source, which may no longer exist.
    pub source: Option<Entity>,
    /// Where it is.
    pub point: [f32; 3],
    /// The radius of its area, if that has one.
    pub radius: Option<f32>,
    /// The time until it ends, or `None` if it never does.
    pub time_left: Option<Duration>,
    /// Its whole length, or `None` if it never ends.
    pub duration: Option<Duration>,
}

impl View {
    /// The zones, in order of id.
    pub fn zones(&self) -> impl Iterator<Item = ZoneState> {
        self.zones.by_id.values().map(|zone| {
            let rule = self.definitions.rules().of(zone.effect);
            let time = |nanoseconds| (zone.end != NEVER).then(|| Duration::from_nanos(nanoseconds));
            ZoneState {
                id: zone.id,
                effect: zone.effect,
                source: zone.source,
                point: zone.point,
                radius: rule
                    .area
                    .as_ref()
                    .and_then(|area| Some(area.radius.as_ref()?.value(&zone.values).max(0.0))),
                time_left: time(zone.end.saturating_sub(self.effects.clock)),
                duration: time(rule.persistence.duration_of(&zone.values)),
            }
        })
    }
}
