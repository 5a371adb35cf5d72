//! Reading zones.

use std::time::Duration;

use maniple_core::time::NEVER;
use maniple_core::{EffectId, Entity, InstanceId};

use crate::state::shown::ShownZone;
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
        self.shown_zones().map(|ShownZone { id, effect, source, point, radius, end, length }| {
            let time = |nanoseconds| (end != NEVER).then(|| Duration::from_nanos(nanoseconds));
            let (time_left, duration) =
                (time(end.saturating_sub(self.effects.clock)), time(length));
            ZoneState { id, effect, source, point, radius, time_left, duration }
        })
    }
}
