using System;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Threading;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>The function of a pass. It is called for many chunks at once, on the library's threads.</summary>
    public delegate void PassFunction(Chunk chunk);

    /// <summary>Your code over many entities, with what it reads and writes. It visits the entities that have all of that.
    /// Make it once, and give it to <see cref="World.Calculate"/> in every tick.</summary>
    public sealed unsafe class Pass
    {
        private static readonly Native.maniple_calculate_function_delegate Entry = OnChunk;

        /// <summary>Each thread's view is used again for every chunk.</summary>
        [ThreadStatic]
        private static View view;

        private readonly PassFunction function;
        private AttributeId[] attributes = Array.Empty<AttributeId>();
        /// <summary>Those that are written come first.</summary>
        private ManipleColumn[] columns = Array.Empty<ManipleColumn>();
        private int written;
        private bool readsPositions, writesPositions;
        private Query query = Query.Any;
        private World running;

        public Pass(PassFunction function) => this.function = NotNull(function, nameof(function));

        /// <summary>Visits only the entities that also match a query.</summary>
        public Pass Where(Query query) => Changed(() => this.query = NotNull(query, nameof(query)));

        public Pass ReadsPositions() => Changed(() => readsPositions = true);

        public Pass WritesPositions() => Changed(() => writesPositions = true);

        public Pass Reads(AttributeId attribute) => Changed(() => attributes = attributes.Append(attribute).ToArray());

        public Pass Reads<T>(Column<T> column) where T : unmanaged => Changed(() => columns = columns.Append(column.Raw).ToArray());

        public Pass Writes<T>(Column<T> column) where T : unmanaged =>
            Changed(() => (columns, written) = (columns.Prepend(column.Raw).ToArray(), written + 1));

        private Pass Changed(Action change)
        {
            if (running != null) throw new InvalidOperationException("The pass is running.");
            change();
            return this;
        }

        internal int PlaceOf(AttributeId attribute)
        {
            for (var place = 0; place < attributes.Length; place++)
                if (attributes[place] == attribute) return place;
            throw new InvalidOperationException("The pass does not read this attribute.");
        }

        internal int PlaceOf(ManipleColumn column, bool writes)
        {
            for (var place = 0; place < (writes ? written : columns.Length); place++)
                if (columns[place].key == column.key && columns[place].place == column.place) return place;
            throw new InvalidOperationException($"The pass does not {(writes ? "write" : "read")} this column.");
        }

        internal void RequirePositions(bool writes)
        {
            if (!writesPositions && (writes || !readsPositions))
                throw new InvalidOperationException($"The pass does not {(writes ? "write" : "read")} positions.");
        }

        internal int Run(World world)
        {
            nuint refused = 0;
            var rawQuery = query.Raw(stackalloc TagId[query.TagCount]);
            if (Interlocked.CompareExchange(ref running, world, null) != null) throw new InvalidOperationException("The pass is running.");
            var self = GCHandle.Alloc(this);
            try
            {
                fixed (void* ids = attributes, handles = columns)
                {
                    var raw = new ManiplePass
                    {
                        size = (uint)sizeof(ManiplePass),
                        reads_positions = readsPositions,
                        writes_positions = writesPositions,
                        query = &rawQuery,
                        attributes = (uint*)ids,
                        attribute_count = Capacity(attributes),
                        columns = (ManipleColumn*)handles,
                        column_count = Capacity(columns),
                        written_count = (nuint)written,
                    };
                    world.Check(Native.maniple_calculate(world.Pointer, &raw, Entry, (void*)GCHandle.ToIntPtr(self), &refused));
                }
                return (int)refused;
            }
            finally
            {
                self.Free();
                running = null;
            }
        }

        [MonoPInvokeCallback(typeof(Native.maniple_calculate_function_delegate))]
        private static int OnChunk(ManipleChunk* chunk, void* user)
        {
            var pass = (Pass)GCHandle.FromIntPtr((IntPtr)user).Target;
            // A pass over another world can run inside this one, and then needs a view of its own.
            var own = view ?? new View(null);
            view = null;
            try
            {
                own.Address = chunk->view;
                pass.function(new Chunk(chunk, pass, own));
                return 0;
            }
            catch (Exception exception)
            {
                return pass.running.Caught(exception);
            }
            finally
            {
                own.Address = null;
                view = own;
            }
        }
    }

    /// <summary>From 1 to 256 entities of a pass, in handle order. Each span has a value for each of them.</summary>
    public readonly unsafe ref struct Chunk
    {
        private readonly ManipleChunk* raw;
        private readonly Pass pass;

        internal Chunk(ManipleChunk* raw, Pass pass, View view)
        {
            this.raw = raw;
            (this.pass, View) = (pass, view);
        }

        public int Count => (int)raw->count;

        /// <summary>The world as the pass began, for reading other entities.</summary>
        public View View { get; }

        public ReadOnlySpan<Vector3> ReadPositions() => Positions(writes: false);

        public Span<Vector3> WritePositions() => Positions(writes: true);

        private Span<Vector3> Positions(bool writes)
        {
            pass.RequirePositions(writes);
            return new Span<Vector3>(raw->positions, Count);
        }

        public ReadOnlySpan<float> Read(AttributeId attribute) => new ReadOnlySpan<float>(raw->attributes[pass.PlaceOf(attribute)], Count);

        public ReadOnlySpan<T> Read<T>(Column<T> column) where T : unmanaged =>
            new ReadOnlySpan<T>(raw->columns[pass.PlaceOf(column.Raw, writes: false)], Count);

        public Span<T> Write<T>(Column<T> column) where T : unmanaged =>
            new Span<T>(raw->columns[pass.PlaceOf(column.Raw, writes: true)], Count);

        /// <summary>The entity in a row.</summary>
        public Entity Entity(int row)
        {
            ulong bits;
            ThrowIfFailed(Native.maniple_chunk_entities(raw, checked((nuint)row), 1, &bits));
            return new Entity(bits);
        }

        /// <summary>Queues a request after the pass, on behalf of the entity in a row.</summary>
        public void Queue(int row, in Request request, ReadOnlySpan<Value> values = default) => Submit(row, request, values, true);

        /// <summary>Runs a request after the pass, on behalf of the entity in a row.</summary>
        public void Apply(int row, in Request request, ReadOnlySpan<Value> values = default) => Submit(row, request, values, false);

        private void Submit(int row, in Request request, ReadOnlySpan<Value> values, bool queued)
        {
            fixed (Value* items = values)
            {
                var flat = request.Raw(items, values.Length);
                ThrowIfFailed(Native.maniple_chunk_submit(raw, checked((nuint)row), &flat, queued));
            }
        }
    }

    public sealed unsafe partial class World
    {
        /// <summary>Runs a pass, copies what it wrote into the world, and carries out its requests. Returns how many were refused.</summary>
        public int Calculate(Pass pass) => NotNull(pass, nameof(pass)).Run(this);

        /// <summary>The receipts of the last pass: first of what was refused, then of what was run, then of what was queued.</summary>
        public ReadOnlySpan<Receipt> Receipts(ref Receipt[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Receipt* items = buffer) status = Native.maniple_receipts(Pointer, (ManipleReceipt*)items, Capacity(buffer), Size<Receipt>(), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }
    }
}
