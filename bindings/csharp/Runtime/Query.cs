using System;
using System.Linq;
using System.Numerics;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>Which entities to take, by their tags and team. A new one takes any. Keep it, and use it in every tick.</summary>
    public sealed unsafe class Query
    {
        internal static readonly Query Any = new Query();

        private TagId[] required = Array.Empty<TagId>(), requiredAny = Array.Empty<TagId>(), blocked = Array.Empty<TagId>();
        private int relation;
        private AttributeId team;
        private float teamValue;

        /// <summary>Takes only those that have this tag or one of its children.</summary>
        public Query WithTag(TagId tag)
        {
            required = required.Append(tag).ToArray();
            return this;
        }

        /// <summary>Takes only those that have at least one of these tags, in place of those of an earlier call.</summary>
        public Query WithAnyTag(params TagId[] tags)
        {
            requiredAny = tags.ToArray();
            return this;
        }

        /// <summary>Leaves out those that have this tag or one of its children.</summary>
        public Query WithoutTag(TagId tag)
        {
            blocked = blocked.Append(tag).ToArray();
            return this;
        }

        /// <summary>Takes only those whose <paramref name="attribute"/> is <paramref name="value"/>.</summary>
        public Query WithTeam(AttributeId attribute, float value)
        {
            (relation, team, teamValue) = (1, attribute, value);
            return this;
        }

        /// <summary>Takes only those whose <paramref name="attribute"/> has another value.</summary>
        public Query WithOtherTeam(AttributeId attribute, float value)
        {
            (relation, team, teamValue) = (-1, attribute, value);
            return this;
        }

        internal int TagCount => (int)(Capacity(required) + Capacity(requiredAny) + Capacity(blocked));

        /// <summary>The query as C takes it, with its tags copied to <paramref name="room"/>, which must be on the stack.</summary>
        internal ManipleQuery Raw(Span<TagId> room) => new ManipleQuery
        {
            size = (uint)sizeof(ManipleQuery),
            relation = relation,
            team = team.Number,
            team_value = teamValue,
            required = Copy(required, ref room),
            required_count = Capacity(required),
            required_any = Copy(requiredAny, ref room),
            required_any_count = Capacity(requiredAny),
            blocked = Copy(blocked, ref room),
            blocked_count = Capacity(blocked),
        };

        private static uint* Copy(ReadOnlySpan<TagId> tags, ref Span<TagId> room)
        {
            tags.CopyTo(room);
            fixed (TagId* first = room)
            {
                room = room.Slice(tags.Length);
                return (uint*)first;
            }
        }
    }

    /// <summary>A region of space.</summary>
    public unsafe struct Selector
    {
        private ManipleSelector raw;

        private Selector(Shape shape, Vector3 centre, Vector3 vector, float radius, float angle)
        {
            raw = new ManipleSelector { size = (uint)sizeof(ManipleSelector), shape = (uint)shape, radius = radius, angle = angle };
            (raw.centre[0], raw.centre[1], raw.centre[2]) = (centre.X, centre.Y, centre.Z);
            (raw.vector[0], raw.vector[1], raw.vector[2]) = (vector.X, vector.Y, vector.Z);
        }

        /// <summary>All of space, from the nearest on.</summary>
        public static Selector Nearest(Vector3 centre) => Sphere(centre, float.PositiveInfinity);

        public static Selector Sphere(Vector3 centre, float radius) =>
            new Selector(Shape.Sphere, centre, default, radius, 0);

        /// <summary>The angle is its whole opening, in degrees.</summary>
        public static Selector Cone(Vector3 apex, Vector3 axis, float radius, float angle) =>
            new Selector(Shape.Cone, apex, axis, radius, angle);

        public static Selector Box(Vector3 centre, Vector3 size) => new Selector(Shape.Box, centre, size, 0, 0);

        /// <summary>The same region, with one entity left out.</summary>
        public readonly Selector Without(Entity entity)
        {
            var copy = this;
            copy.raw.except = entity.Bits;
            return copy;
        }

        internal readonly ManipleSelector Raw(in ManipleQuery query)
        {
            var copy = raw;
            (copy.relation, copy.team, copy.team_value) = (query.relation, query.team, query.team_value);
            copy.required = query.required;
            copy.required_any = query.required_any;
            copy.blocked = query.blocked;
            (copy.required_count, copy.required_any_count, copy.blocked_count) =
                (query.required_count, query.required_any_count, query.blocked_count);
            return copy;
        }
    }
}
