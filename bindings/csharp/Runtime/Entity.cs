using System;

namespace Maniple
{
    /// <summary>A handle to an entity. The default is none, and the handle of an entity that has gone gives an error.</summary>
    public readonly struct Entity : IEquatable<Entity>
    {
        public Entity(ulong bits) => Bits = bits;

        /// <summary>The handle as a number, which stays valid in a save.</summary>
        public ulong Bits { get; }

        public bool IsNone => Bits == 0;

        public bool Equals(Entity other) => Bits == other.Bits;

        public override bool Equals(object other) => other is Entity entity && Equals(entity);

        public override int GetHashCode() => Bits.GetHashCode();

        public override string ToString() => $"Entity({Bits:x})";

        public static bool operator ==(Entity left, Entity right) => left.Equals(right);

        public static bool operator !=(Entity left, Entity right) => !left.Equals(right);
    }

    /// <summary>The id of one kind of name, such as <see cref="AttributeId"/>.</summary>
    public interface INamedId
    {
        NameKind Kind { get; }
    }
}
