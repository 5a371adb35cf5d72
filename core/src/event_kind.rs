//! The kinds of event. They stand apart from the payloads, because definitions name them too.

use std::ops::BitOr;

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
            EffectSuspended effect_suspended "effect_suspended" EffectSuspension "An instance was put out of action.",
            EffectResumed effect_resumed "effect_resumed" EffectSuspension "An instance is in action again.",
            EffectFailed effect_failed "effect_failed" EffectFailed "A follow-up was refused.",
            ProjectilePierced projectile_pierced "projectile_pierced" Flight "A shot struck an entity and flies on.",
            ChainCut chain_cut "chain_cut" ChainCut "Follow-ups were dropped.",
            ReactorRefused reactor_refused "reactor_refused" ReactorRefused "A reactor passed a refusal on.",
            EffectLanded effect_landed "effect_landed" EffectLanded "An instant effect ran on the ground, or a zone pulsed.",
            ZoneOpened zone_opened "zone_opened" ZoneChanged "A zone began.",
            ZoneClosed zone_closed "zone_closed" ZoneChanged "A zone ended.",
            MoveStarted move_started "move_started" MoveStarted "An effect moves an entity.",
        }
    };
}

macro_rules! declare_kinds {
    ($($variant:ident $column:ident $name:literal $payload:ident $summary:literal,)+) => {
        named_enum! {
            /// The kinds of event, for choosing what to log or listen to.
            EventKind {
                $(#[doc = $summary] $variant = $name,)+
            }
        }
    };
}

with_events!(declare_kinds);

/// A set of event kinds. Make one from a kind, an array of kinds, or with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventKinds(u64);

impl EventKinds {
    /// No kinds.
    pub const NONE: Self = Self(0);

    /// Every kind, including those that later releases add.
    pub const ALL: Self = Self(u64::MAX);

    /// Whether `kind` is in the set.
    #[inline]
    pub const fn contains(self, kind: EventKind) -> bool {
        self.0 & 1 << kind as u32 != 0
    }

    /// Whether the sets have a kind in common.
    #[inline]
    #[doc(hidden)]
    pub fn intersects(self, other: impl Into<Self>) -> bool {
        self.0 & other.into().0 != 0
    }
}

impl From<EventKind> for EventKinds {
    #[inline]
    fn from(kind: EventKind) -> Self {
        Self(1 << kind as u32)
    }
}

impl<const N: usize> From<[EventKind; N]> for EventKinds {
    #[inline]
    fn from(kinds: [EventKind; N]) -> Self {
        kinds.into_iter().collect()
    }
}

impl FromIterator<EventKind> for EventKinds {
    #[inline]
    fn from_iter<I: IntoIterator<Item = EventKind>>(kinds: I) -> Self {
        kinds.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

impl<Other: Into<EventKinds>> BitOr<Other> for EventKinds {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Other) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<Other: Into<EventKinds>> BitOr<Other> for EventKind {
    type Output = EventKinds;

    #[inline]
    fn bitor(self, other: Other) -> EventKinds {
        EventKinds::from(self) | other
    }
}
