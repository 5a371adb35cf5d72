//! Events: what a world publishes after each transaction.

mod payloads;

pub use payloads::*;

use crate::{DamageOutcome, Entity, EventKind, Lifecycle, Phase, RequestId, with_events};

record! {
    /// Something that happened, with when and why.
    Event {
        /// The tick, counted from 1. Between ticks it is the last one, and 0 before the first.
        tick: u64,
        /// The phase, or `None` between ticks.
        phase: Option<Phase>,
        /// The queued request that was running, also if the event is from a listener's direct call.
        request: Option<RequestId>,
        /// What happened.
        data: EventData,
    }
}

impl Event {
    /// The kind of [`data`](Self::data).
    #[inline]
    pub fn kind(&self) -> EventKind {
        self.data.kind()
    }
}

macro_rules! declare_events {
    ($($variant:ident $column:ident $name:literal $payload:ident $summary:literal,)+) => {
        /// What happened.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum EventData {
            $(#[doc = $summary] $variant($payload),)+
        }

        impl EventData {
            /// The kind of event.
            #[inline]
            pub fn kind(&self) -> EventKind {
                match self {
                    $(Self::$variant(_) => EventKind::$variant,)+
                }
            }
        }
    };
}

with_events!(declare_events);

impl EventData {
    /// The entity that the event is about: the target of a hit, effect or projectile, or the source
    /// of an ability or of what is on the ground. Completions have none, nor has what is on the ground with no source.
    pub fn entity(&self) -> Option<Entity> {
        Some(match self {
            Self::EntitySpawned(event) => event.entity,
            Self::EntityDestroyed(event) => event.entity,
            Self::AttributeChanged(event) => event.entity,
            Self::TagChanged(event) => event.entity,
            Self::EffectExecuted(event) => event.entity,
            Self::EffectApplied(event) => event.handle.entity(),
            Self::EffectStacked(event) => event.handle.entity(),
            Self::EffectPulsed(event) => event.handle.entity(),
            Self::EffectRemoved(event) => event.handle.entity(),
            Self::EffectSuspended(event) | Self::EffectResumed(event) => event.handle.entity(),
            Self::EffectFailed(event) => event.entity,
            Self::ProjectileLaunched(flight) | Self::ProjectilePierced(flight) => flight.target,
            Self::ProjectileFinished(event) => event.flight.target,
            Self::ImpactFailed(event) => event.flight.target,
            Self::DamageApplied(outcome) => outcome.target,
            Self::EntityKilled(event) => event.entity,
            Self::DeactivationRequested(event) => event.entity,
            Self::AbilityGranted(event) | Self::AbilityRevoked(event) => event.entity,
            Self::AbilityStarted(run) | Self::AbilityActivated(run) => run.entity,
            Self::AbilityCommitted(lifecycle) => lifecycle.entity,
            Self::AbilityPulsed(event) => event.run.entity,
            Self::AbilityEnded(event) => event.run.entity,
            Self::AbilityFailed(event) => event.entity,
            Self::ReactorRefused(event) => event.entity?,
            Self::MoveStarted(event) => event.entity,
            Self::EffectLanded(event) => event.source?,
            Self::ZoneOpened(zone) | Self::ZoneClosed(zone) => zone.source?,
            Self::ActivationRequestCompleted(_) | Self::RequestCompleted(_) | Self::ChainCut(_) => {
                return None;
            }
        })
        .filter(|&entity| entity != Entity::NOBODY)
    }
}
