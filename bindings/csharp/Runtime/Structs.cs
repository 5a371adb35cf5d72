using System;

namespace Maniple
{
    public partial struct Value
    {
        public Value(AnyId id, float value) : this() => (Id, Amount) = (id, value);
    }

    public partial struct Hit
    {
        public Hit(DamageId definition, Entity target, float amount, Entity source = default) : this() =>
            (Definition, Target, Amount, Source) = (definition, target, amount, source);
    }

    public partial struct Outcome
    {
        /// <summary>The entity that a spawn made.</summary>
        public readonly Entity Spawned => new Entity(raw.made);
    }

    public partial struct AbilityState
    {
        /// <summary>Whether the ability has charges at all.</summary>
        public readonly bool HasCharges => raw.charges != uint.MaxValue;
    }

    public partial struct Event
    {
        /// <summary>Of <see cref="EventKind.EffectStacked"/>: what the application did.</summary>
        public readonly Disposition Disposition => (Disposition)raw.detail;

        /// <summary>Of <see cref="EventKind.EffectRemoved"/>: why.</summary>
        public readonly RemovalReason RemovalReason => (RemovalReason)raw.detail;

        /// <summary>Of <see cref="EventKind.ProjectileFinished"/>: how.</summary>
        public readonly FlightResult FlightResult => (FlightResult)raw.detail;

        /// <summary>Of <see cref="EventKind.DamageApplied"/>: what came of a kill.</summary>
        public readonly DeathResult DeathResult => (DeathResult)raw.detail;

        /// <summary>Of <see cref="EventKind.AbilityEnded"/>: why.</summary>
        public readonly EndReason EndReason => (EndReason)raw.detail;
    }

    public unsafe ref partial struct ReceivedEffect
    {
        /// <summary>Its changes, in order.</summary>
        public readonly ReadOnlySpan<Change> Changes => new ReadOnlySpan<Change>(raw.changes, (int)raw.change_count);

        /// <summary>Tags that lose one count.</summary>
        public readonly ReadOnlySpan<TagId> RemovedTags => new ReadOnlySpan<TagId>(raw.removed_tags, (int)raw.removed_tag_count);

        /// <summary>Tags that gain one count.</summary>
        public readonly ReadOnlySpan<TagId> AddedTags => new ReadOnlySpan<TagId>(raw.added_tags, (int)raw.added_tag_count);
    }

    /// <summary>A set of kinds of event. One kind converts to it.</summary>
    public readonly struct EventKinds
    {
        internal readonly ulong Bits;

        private EventKinds(ulong bits) => Bits = bits;

        public EventKinds(params EventKind[] kinds) : this()
        {
            foreach (EventKinds kind in kinds) Bits |= kind.Bits;
        }

        public static EventKinds All => new EventKinds(ulong.MaxValue);

        public static implicit operator EventKinds(EventKind kind) => new EventKinds(1ul << (int)kind);

        public static EventKinds operator |(EventKinds left, EventKinds right) => new EventKinds(left.Bits | right.Bits);
    }
}
