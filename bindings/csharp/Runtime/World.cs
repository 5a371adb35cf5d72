using System;
using System.Numerics;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>One simulation. One thread at a time can be inside it.</summary>
    public sealed unsafe partial class World : View
    {
        public World(Rules rules) : base(New(NotNull(rules, nameof(rules)))) { }

        internal World(ManipleWorld* world) : base(world) { }

        public static World FromFile(string path)
        {
            using var rules = Rules.FromFile(path);
            return new World(rules);
        }

        /// <summary>The text is TOML unless <paramref name="json"/> is set.</summary>
        public static World FromText(string definitions, bool json = false)
        {
            using var rules = Rules.FromText(definitions, json);
            return new World(rules);
        }

        private static ManipleWorld* New(Rules rules)
        {
            ManipleWorld* world;
            rules.Check(Native.maniple_world_new(rules.Pointer, &world));
            return world;
        }

        /// <summary>The <c>rate</c> of the rules, in ticks a second.</summary>
        public int Rate
        {
            get
            {
                uint rate;
                Check(Native.maniple_rate(Pointer, &rate));
                return (int)rate;
            }
        }

        /// <summary>Runs one tick at the <c>rate</c> of the rules.</summary>
        public void Tick()
        {
            ulong nanoseconds;
            Check(Native.maniple_tick_length(Pointer, &nanoseconds));
            Check(Native.maniple_tick(Pointer, nanoseconds));
        }

        /// <summary>Runs one tick of this length.</summary>
        public void Tick(TimeSpan length) => Check(Native.maniple_tick(Pointer, Nanoseconds(length)));

        /// <summary>How the last tick's work was done.</summary>
        public TickReport TickReport()
        {
            TickReport result;
            Check(Native.maniple_tick_report(Pointer, &result.raw, Size<TickReport>()));
            return result;
        }

        /// <summary>Sets whether large passes may use the library's threads, as they do at first. Results are the same.</summary>
        public void SetParallel(bool parallel) => Check(Native.maniple_set_parallel(Pointer, parallel));

        /// <summary>Moves many entities: all of them, or none.</summary>
        public void SetPositions(ReadOnlySpan<Entity> entities, ReadOnlySpan<Vector3> positions)
        {
            var count = SameLength(entities.Length, positions.Length);
            fixed (void* handles = entities, items = positions)
                Check(Native.maniple_set_positions(Pointer, (ulong*)handles, count, (float*)items));
        }

        /// <summary>Builds the index of positions now, on all threads. Call it between moving many entities and selecting.</summary>
        public void IndexPositions() => Check(Native.maniple_index_positions(Pointer));

        /// <summary>Logs these kinds of event from now on, and no others. A full log drops new events.</summary>
        public void LogEvents(EventKind kinds, int capacity = int.MaxValue) =>
            Check(Native.maniple_log_events(Pointer, (ulong)kinds, checked((nuint)capacity)));

        /// <summary>Takes the logged events, in order.</summary>
        public ReadOnlySpan<Event> DrainEvents(ref Event[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Event* items = buffer) status = Native.maniple_drain_events(Pointer, (ManipleEvent*)items, Capacity(buffer), Size<Event>(), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>Takes the logged events, and fills an outcome and a context for each at the same place of their buffers.</summary>
        public ReadOnlySpan<Event> DrainEvents(ref Event[] buffer, ref Outcome[] outcomes, ref Context[] contexts)
        {
            nuint count;
            int status;
            do
            {
                var capacity = Capacity(buffer);
                if (Capacity(outcomes) < capacity) outcomes = new Outcome[capacity];
                if (Capacity(contexts) < capacity) contexts = new Context[capacity];
                fixed (void* events = buffer, results = outcomes, attached = contexts)
                    status = Native.maniple_drain_details(
                        Pointer, (ManipleEvent*)events, Size<Event>(), (ManipleOutcome*)results, Size<Outcome>(),
                        (ManipleContext*)attached, Size<Context>(), capacity, &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        public void ClearEvents() => Check(Native.maniple_clear_events(Pointer));

        /// <summary>How many events a full log has dropped in this world's life.</summary>
        public ulong DroppedEvents()
        {
            ulong count;
            Check(Native.maniple_dropped_events(Pointer, &count));
            return count;
        }

        private protected override int Free(void* address)
        {
            var status = Native.maniple_world_free((ManipleWorld*)address);
            if (status == 0) ReleaseCallbacks();
            return status;
        }
    }
}
