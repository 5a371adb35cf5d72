use maniple_core::Phase;
use tracing::span::EnteredSpan;

/// Opens a span with the phase's name. Profilers group by name, and a name must be a literal.
pub(crate) fn enter(phase: Phase) -> EnteredSpan {
    macro_rules! spans {
        ($($phase:ident $name:literal,)+) => {
            match phase {
                $(Phase::$phase => tracing::info_span!(target: "maniple", $name),)+
                _ => tracing::Span::none(),
            }
        };
    }
    let span = spans! {
        EntityStateRestores "entity_state_restores",
        AttributeSnapshotRestores "attribute_snapshot_restores",
        AttributeChanges "attribute_changes",
        TagChanges "tag_changes",
        InstantEffects "instant_effects",
        PersistentEffects "persistent_effects",
        ProjectileImpacts "projectile_impacts",
        Damage "damage",
        DeathHandling "death_handling",
        AbilityLifecycles "ability_lifecycles",
        AbilityRequests "ability_requests",
    };
    span.entered()
}
