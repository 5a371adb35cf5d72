using System;

namespace Maniple
{
    public partial struct Value
    {
        public Value(AttributeId attribute, float value) : this() => (Id, Amount) = (attribute, value);

        public Value(ParamId param, float value) : this() => (Id, Amount) = (param, value);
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
        /// <summary>Of <see cref="EventKind.EntityKilled"/>: the owner of a summon that killed.</summary>
        public readonly Entity Owner => Kind == EventKind.EntityKilled ? new Entity(raw.number) : default;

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
}
