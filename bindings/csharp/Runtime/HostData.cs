using System;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>A value of yours that each entity may have. It is saved, hashed and rolled back with the world.</summary>
    public readonly struct Column<T> where T : unmanaged
    {
        internal readonly ManipleColumn Raw;

        internal Column(ManipleColumn raw) => Raw = raw;
    }

    /// <summary>One value of yours. It is saved, hashed and rolled back with the world.</summary>
    public readonly struct Resource<T> where T : unmanaged
    {
        internal readonly ManipleResource Raw;

        internal Resource(ManipleResource raw) => Raw = raw;
    }

    public unsafe partial class View
    {
        /// <summary>An entity's value in a column, or null if it has gone or has none.</summary>
        public T? Get<T>(Entity entity, Column<T> column) where T : unmanaged
        {
            T value;
            bool found;
            Check(Native.maniple_read_column(Pointer, column.Raw, (ulong*)&entity, 1, &value, &found));
            return found ? value : (T?)null;
        }

        /// <summary>Reads the values of many entities, which must all have one.</summary>
        public void ReadColumn<T>(Column<T> column, ReadOnlySpan<Entity> entities, Span<T> values) where T : unmanaged
        {
            var count = SameLength(entities.Length, values.Length);
            fixed (void* handles = entities, items = values)
                Check(Native.maniple_read_column(Pointer, column.Raw, (ulong*)handles, count, items, null));
        }

        public T Get<T>(Resource<T> resource) where T : unmanaged
        {
            T value;
            Check(Native.maniple_read_resource(Pointer, resource.Raw, &value));
            return value;
        }
    }

    public sealed unsafe partial class World
    {
        /// <summary>Registers a column, or finds the one with this name. Its bytes are hashed as they are, so the type must have no padding.</summary>
        public Column<T> RegisterColumn<T>(string name) where T : unmanaged
        {
            ManipleColumn column;
            fixed (byte* text = Utf8(name)) Check(Native.maniple_register_column(Pointer, text, Size<T>(), &column));
            return new Column<T>(column);
        }

        /// <summary>Sets an entity's value in a column, which it gains if it lacks it.</summary>
        public void Set<T>(Entity entity, Column<T> column, T value) where T : unmanaged =>
            Check(Native.maniple_set_column(Pointer, column.Raw, (ulong*)&entity, 1, &value));

        /// <summary>Sets the values of many entities. If one has gone, none is set.</summary>
        public void SetColumn<T>(Column<T> column, ReadOnlySpan<Entity> entities, ReadOnlySpan<T> values) where T : unmanaged
        {
            var count = SameLength(entities.Length, values.Length);
            fixed (void* handles = entities, items = values)
                Check(Native.maniple_set_column(Pointer, column.Raw, (ulong*)handles, count, items));
        }

        public void Unset<T>(Entity entity, Column<T> column) where T : unmanaged =>
            Check(Native.maniple_unset_column(Pointer, column.Raw, entity.Bits));

        /// <summary>Registers a resource, or finds the one with this name, which keeps its value.</summary>
        public Resource<T> RegisterResource<T>(string name, T initial) where T : unmanaged
        {
            ManipleResource resource;
            fixed (byte* text = Utf8(name)) Check(Native.maniple_register_resource(Pointer, text, &initial, Size<T>(), &resource));
            return new Resource<T>(resource);
        }

        public void Set<T>(Resource<T> resource, T value) where T : unmanaged =>
            Check(Native.maniple_set_resource(Pointer, resource.Raw, &value));
    }
}
