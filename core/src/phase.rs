use serde::{Deserialize, Serialize};

named_enum! {
    /// The phases of a tick. [`Phase::ALL`] lists them in the order in which they run.
    Phase {
        /// Queued entity state snapshots replace attributes, tags, grants, cooldowns and charges.
        EntityStateRestores = "entity_state_restores",
        /// Queued attribute snapshots are written.
        AttributeSnapshotRestores = "attribute_snapshot_restores",
        /// Queued set, add and multiply requests run.
        AttributeChanges = "attribute_changes",
        /// Queued changes to loose tag counts run.
        TagChanges = "tag_changes",
        /// Queued instant effects run.
        InstantEffects = "instant_effects",
        /// Queued applications and removals run, then due pulses, then expirations.
        PersistentEffects = "persistent_effects",
        /// Projectiles move, and finished flights commit.
        ProjectileImpacts = "projectile_impacts",
        /// Queued damage runs.
        Damage = "damage",
        /// Entities that wait for destruction are destroyed.
        DeathHandling = "death_handling",
        /// Casts and channels advance.
        AbilityLifecycles = "ability_lifecycles",
        /// Queued activations, grants, revocations, cancellations and interruptions run.
        AbilityRequests = "ability_requests",
    }
}

named_enum! {
    /// The bounded FIFO queues. One phase drains each.
    Queue {
        /// Restores of entity state snapshots.
        StateRestore = "state_restore",
        /// Restores of attribute snapshots.
        AttributeRestore = "attribute_restore",
        /// Attribute changes.
        AttributeChange = "attribute_change",
        /// Tag changes.
        TagChange = "tag_change",
        /// Applications of instant effects.
        InstantEffect = "instant_effect",
        /// Applications and removals of persistent effects.
        PersistentEffect = "persistent_effect",
        /// Damage.
        Damage = "damage",
        /// Destructions that kills asked for.
        Death = "death",
        /// Every ability request.
        Ability = "ability",
    }
}

/// The receipt for a queued request. Its completion carries the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RequestId {
    queue: Queue,
    number: u64,
}

impl RequestId {
    /// The id of request `number` in `queue`.
    #[inline]
    pub const fn new(queue: Queue, number: u64) -> Self {
        Self { queue, number }
    }

    /// The queue that accepted the request.
    #[inline]
    pub const fn queue(self) -> Queue {
        self.queue
    }

    /// The request's number. Each queue counts from 1.
    #[inline]
    pub const fn number(self) -> u64 {
        self.number
    }
}
