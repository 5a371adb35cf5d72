using System;
using System.Numerics;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>A world for reading: a <see cref="World"/> itself, a client's replica, or the world as a pass sees it.
    /// A method that takes a buffer fills it, replaces it if it is null or too short, and returns the part that it filled.</summary>
    public unsafe partial class View : NativeHandle
    {
        /// <summary>Who frees the memory, if this is a client's view.</summary>
        private readonly NativeHandle owner;

        internal View(void* world, NativeHandle owner = null) : base(world) => this.owner = owner;

        internal ManipleWorld* Pointer
        {
            get
            {
                // This throws once the client is disposed of.
                if (owner != null) _ = owner.Address;
                return (ManipleWorld*)Address;
            }
        }

        private protected override int Free(void* address) => 0;

        /// <summary>The id of a name, such as <c>Id&lt;AttributeId&gt;("health")</c>. Look it up once, and keep it.</summary>
        public T Id<T>(string name) where T : unmanaged, INamedId
        {
            T id;
            fixed (byte* text = Utf8(name)) Check(Native.maniple_id(Pointer, (uint)IdKind<T>.Value, text, (uint*)&id));
            return id;
        }

        /// <summary>The name of an id, or null for none.</summary>
        public string Name<T>(T id) where T : unmanaged, INamedId
        {
            if (*(uint*)&id == 0) return null;
            const int MostBytes = 257;
            var text = stackalloc byte[MostBytes];
            nuint count;
            Check(Native.maniple_name(Pointer, (uint)IdKind<T>.Value, *(uint*)&id, text, MostBytes, &count));
            return Text(text);
        }

        /// <summary>Every id of a kind.</summary>
        public ReadOnlySpan<T> Ids<T>(ref T[] buffer) where T : unmanaged, INamedId
        {
            nuint count;
            int status;
            do
            {
                fixed (T* items = buffer) status = Native.maniple_ids(Pointer, (uint)IdKind<T>.Value, (uint*)items, Capacity(buffer), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>The clock, and how much the world holds.</summary>
        public Census Census()
        {
            Census result;
            Check(Native.maniple_census(Pointer, &result.raw, Size<Census>()));
            return result;
        }

        /// <summary>The checksum that peers compare. It is the same on every platform and from every language.</summary>
        public ulong StateHash()
        {
            ulong hash;
            Check(Native.maniple_state_hash(Pointer, &hash));
            return hash;
        }

        /// <summary>The hash of the rules alone.</summary>
        public ulong Fingerprint()
        {
            ulong hash;
            Check(Native.maniple_fingerprint(Pointer, &hash));
            return hash;
        }

        /// <summary>The first difference between two states, or null if there is none.</summary>
        public string Diff(View other)
        {
            bool differs;
            Check(Native.maniple_diff(Pointer, NotNull(other, nameof(other)).Pointer, &differs), other);
            return differs ? Library.LastReport : null;
        }

        /// <summary>The entities that match a query, in handle order.</summary>
        public ReadOnlySpan<Entity> Entities(ref Entity[] buffer, Query query = null)
        {
            query ??= Query.Any;
            var raw = query.Raw(stackalloc TagId[query.TagCount]);
            nuint count;
            int status;
            do
            {
                fixed (Entity* items = buffer) status = Native.maniple_query(Pointer, &raw, (ulong*)items, Capacity(buffer), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>Fills <paramref name="nearest"/> with as many entities of a region as fit, nearest first, and returns their number.</summary>
        public int Select(in Selector selector, Span<Entity> nearest, Query query = null)
        {
            query ??= Query.Any;
            var raw = selector.Raw(query.Raw(stackalloc TagId[query.TagCount]));
            nuint count;
            fixed (Entity* items = nearest) Check(Native.maniple_select(Pointer, &raw, (ulong*)items, (nuint)nearest.Length, &count));
            return (int)count;
        }

        /// <summary>Reads an attribute of many entities. One that has gone or lacks it gives NaN.</summary>
        public void ReadAttribute(AttributeId attribute, ReadOnlySpan<Entity> entities, Span<float> values)
        {
            var count = SameLength(entities.Length, values.Length);
            fixed (void* handles = entities, items = values)
                Check(Native.maniple_read_attribute(Pointer, attribute.Number, (ulong*)handles, count, (float*)items));
        }

        /// <summary>Reads the positions of many entities. One that has gone or has none gives NaN.</summary>
        public void ReadPositions(ReadOnlySpan<Entity> entities, Span<Vector3> positions)
        {
            var count = SameLength(entities.Length, positions.Length);
            fixed (void* handles = entities, items = positions)
                Check(Native.maniple_read_positions(Pointer, (ulong*)handles, count, (float*)items));
        }

        /// <summary>Reads whether each of many entities exists and has a tag. With the default tag, only whether it exists.</summary>
        public void ReadTag(TagId tag, ReadOnlySpan<Entity> entities, Span<bool> values)
        {
            var count = SameLength(entities.Length, values.Length);
            fixed (void* handles = entities, items = values)
                Check(Native.maniple_read_tag(Pointer, tag.Number, (ulong*)handles, count, (bool*)items));
        }

        /// <summary>The zones on the ground.</summary>
        public ReadOnlySpan<Zone> Zones(ref Zone[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Zone* items = buffer) status = Native.maniple_zones(Pointer, (ManipleZone*)items, Capacity(buffer), Size<Zone>(), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>The projectiles in flight.</summary>
        public ReadOnlySpan<Flight> Flights(ref Flight[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Flight* items = buffer) status = Native.maniple_flights(Pointer, (ManipleFlight*)items, Capacity(buffer), Size<Flight>(), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>Asking a value for its kind can box it, so each type is asked once.</summary>
        private static class IdKind<T> where T : unmanaged, INamedId
        {
            internal static readonly NameKind Value = default(T).Kind;
        }
    }
}
