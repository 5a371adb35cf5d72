use serde::{Deserialize, Serialize};

use crate::formula::all_finite;
use crate::{AbilityId, ActorId, EffectId, FlightId, InstanceId, ParamId};

/// Where something was struck, as the host's physics saw it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Impact {
    /// The point of contact.
    pub point: [f32; 3],
    /// The surface normal there.
    pub normal: [f32; 3],
    /// Any number of the host's, such as a bone or a material.
    pub detail: u64,
}

impl Impact {
    /// An impact with these values.
    pub fn new(point: [f32; 3], normal: [f32; 3], detail: u64) -> Self {
        Self { point, normal, detail }
    }
}

/// What the host attaches to a request. It reaches the policies and the results of every hit that the
/// request leads to, even after the source has died.
///
/// A request without one pays nothing for it. Share one `Arc<Context>` between requests to avoid an
/// allocation for each.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Context {
    /// The actor behind the request. If the request names no source entity and this actor is bound
    /// to one when the request runs, that entity is the source.
    pub source_actor: Option<ActorId>,
    /// Any number of the host's for the logical source, such as a weapon or a trap.
    pub source_id: Option<u64>,
    /// The ability to credit when no ability of the engine's is behind the hit.
    pub ability: Option<AbilityId>,
    /// Where the request came from.
    pub origin: Option<[f32; 3]>,
    /// Where it struck.
    pub impact: Option<Impact>,
    /// The values that `param.NAME` magnitudes read. The first of a name counts.
    pub params: Vec<(ParamId, f32)>,
    /// The point that the request is aimed at.
    pub point: Option<[f32; 3]>,
    /// The way that it is aimed, from its source, if it has no point.
    pub direction: Option<[f32; 3]>,
}

builders!(Context {
    with_source_actor: some source_actor(ActorId),
    with_source_id: some source_id(u64),
    with_ability: some ability(AbilityId),
    with_origin: some origin([f32; 3]),
    with_impact: some impact(Impact),
    with_point: some point([f32; 3]),
    with_direction: some direction([f32; 3]),
});

impl Context {
    /// An empty context.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a parameter.
    #[must_use]
    pub fn with_param(mut self, param: ParamId, value: f32) -> Self {
        self.params.retain(|&(other, _)| other != param);
        self.params.push((param, value));
        self
    }

    /// A copy of `context`, or of an empty one, with these parameters in place of any of their names.
    #[doc(hidden)]
    pub fn extended(
        context: Option<&Self>,
        params: impl IntoIterator<Item = (ParamId, f32)>,
    ) -> Self {
        let copy = context.cloned().unwrap_or_default();
        params.into_iter().fold(copy, |context, (param, value)| context.with_param(param, value))
    }

    /// The value of a parameter.
    #[inline]
    pub fn param(&self, param: ParamId) -> Option<f32> {
        self.params.iter().find(|&&(other, _)| other == param).map(|&(_, value)| value)
    }

    /// Whether every number in the context is finite. A request is refused otherwise.
    #[doc(hidden)]
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.origin.is_none_or(all_finite)
            && self.point.is_none_or(all_finite)
            && self.direction.is_none_or(all_finite)
            && self
                .impact
                .as_ref()
                .is_none_or(|impact| all_finite(impact.point) && all_finite(impact.normal))
            && self.params.iter().all(|(_, value)| value.is_finite())
    }
}

/// What in the engine was behind a hit, so that a kill can be credited.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// The ability that dealt the hit, or that applied the effect or launched the projectile which did.
    pub ability: Option<AbilityId>,
    /// The effect whose body dealt the hit or launched its projectile.
    pub effect: Option<EffectId>,
    /// The instance that pulsed, if the effect is persistent.
    pub instance: Option<InstanceId>,
    /// The projectile that landed.
    pub flight: Option<FlightId>,
}
