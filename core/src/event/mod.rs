//! Events: what a world publishes after each transaction.

mod kinds;
mod payloads;

pub use kinds::EventKinds;
pub use payloads::*;

use crate::{DamageOutcome, Entity, Lifecycle, Phase, RequestId};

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

/// Calls `$callback!` with the table of events: variant, stable name, payload and summary.
#[doc(hidden)]
#[macro_export]
macro_rules! with_events {
    ($callback:ident) => {
        $callback! {
            EntitySpawned entity_spawned "entity_spawned" EntitySpawned "An entity was spawned.",
            EntityDestroyed entity_destroyed "entity_destroyed" EntityDestroyed "An entity was destroyed.",
            AttributeChanged attribute_changed "attribute_changed" AttributeChanged "A transaction changed a value.",
            TagChanged tag_changed "tag_changed" TagChanged "A transaction changed a tag's total count.",
            EffectExecuted effect_executed "effect_executed" EffectExecuted "An instant effect ran.",
            EffectApplied effect_applied "effect_applied" EffectApplied "A persistent effect got a new instance.",
            EffectStacked effect_stacked "effect_stacked" EffectStacked "A persistent effect was applied.",
            EffectPulsed effect_pulsed "effect_pulsed" EffectPulsed "An instance pulsed, or tried to.",
            EffectRemoved effect_removed "effect_removed" EffectRemoved "An instance ended.",
            ProjectileLaunched projectile_launched "projectile_launched" Flight "A projectile was launched.",
            ProjectileFinished projectile_finished "projectile_finished" ProjectileFinished "A flight ended.",
            ImpactFailed impact_failed "impact_failed" ImpactFailed "A projectile hit, but its damage was refused.",
            DamageApplied damage_applied "damage_applied" DamageOutcome "A hit landed, even one of no damage.",
            EntityKilled entity_killed "entity_killed" EntityKilled "A hit took health to 0 or below.",
            DeactivationRequested deactivation_requested "deactivation_requested" DeactivationRequested
                "A kill asks the host to retire an entity.",
            AbilityGranted ability_granted "ability_granted" AbilityGrant "An entity gained an ability.",
            AbilityRevoked ability_revoked "ability_revoked" AbilityGrant "An entity lost an ability.",
            AbilityStarted ability_started "ability_started" AbilityRun "A cast began.",
            AbilityActivated ability_activated "ability_activated" AbilityRun "An ability committed.",
            AbilityCommitted ability_committed "ability_committed" Lifecycle "The lifecycle as it committed.",
            AbilityPulsed ability_pulsed "ability_pulsed" AbilityPulsed "A channel pulsed.",
            AbilityEnded ability_ended "ability_ended" AbilityEnded "A lifecycle ended without a fault.",
            AbilityFailed ability_failed "ability_failed" AbilityFailed "An activation, cast or channel pulse failed.",
            ActivationRequestCompleted activation_request_completed "activation_request_completed" ActivationCompleted
                "A queued activation ran. Its `request_completed` follows.",
            RequestCompleted request_completed "request_completed" Completion "A queued request ran, well or not.",
            EffectSuspended effect_suspended "effect_suspended" EffectSuspension "A tag put an instance out of action.",
            EffectResumed effect_resumed "effect_resumed" EffectSuspension "An instance is in action again.",
            EffectFailed effect_failed "effect_failed" EffectFailed "A follow-up was refused.",
            ProjectilePierced projectile_pierced "projectile_pierced" Flight "A shot struck an entity and flies on.",
            ChainCut chain_cut "chain_cut" ChainCut "Follow-ups were dropped.",
        }
    };
}

macro_rules! declare_events {
    ($($variant:ident $column:ident $name:literal $payload:ident $summary:literal,)+) => {
        named_enum! {
            /// The kinds of event, for choosing what to log or listen to.
            EventKind {
                $(#[doc = $summary] $variant = $name,)+
            }
        }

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
    /// of an ability. Completions have none.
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
            Self::ActivationRequestCompleted(_) | Self::RequestCompleted(_) | Self::ChainCut(_) => {
                return None;
            }
        })
    }
}
