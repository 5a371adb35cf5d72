using System;
using System.Numerics;
using static Maniple.Interop;

namespace Maniple
{
    // Requests. Their `values` are start values, bases or parameters. Their `attached` is a snapshot or a captured source.
    public sealed unsafe partial class World
    {
        /// <summary>Runs a request now, and throws if it is refused.</summary>
        public Outcome Apply(in Request request, ReadOnlySpan<Value> values = default, Attachment attached = null)
        {
            Check(Run(request, values, attached, out var outcome), attached);
            return outcome;
        }

        /// <summary>Runs a request now, and returns a refusal such as <see cref="Status.OnCooldown"/> with no exception.</summary>
        public Status TryApply(in Request request, out Outcome outcome, ReadOnlySpan<Value> values = default, Attachment attached = null) =>
            Refusal(Run(request, values, attached, out outcome), attached);

        private int Run(in Request request, ReadOnlySpan<Value> values, Attachment attached, out Outcome outcome)
        {
            outcome = default;
            fixed (Value* items = values)
            fixed (Outcome* result = &outcome)
            {
                var raw = request.Raw(items, values.Length, attached);
                return Native.maniple_apply_for_outcome(Pointer, &raw, &result->raw, Size<Outcome>());
            }
        }

        /// <summary>Queues a request for its phase of a tick, and returns the number that its events have as their request.</summary>
        public ulong Queue(in Request request, ReadOnlySpan<Value> values = default, Attachment attached = null)
        {
            ulong number;
            fixed (Value* items = values)
            {
                var raw = request.Raw(items, values.Length, attached);
                Check(Native.maniple_queue(Pointer, &raw, &number), attached);
            }
            return number;
        }

        /// <summary>Spawns an entity, with <paramref name="attributes"/> in place of its template's start values.</summary>
        public Entity Spawn(TemplateId template, Vector3 position = default, ReadOnlySpan<Value> attributes = default) =>
            Apply(Request.Spawn(template, position), attributes).Spawned;

        /// <summary>Fills <paramref name="entities"/> with new ones, or spawns none if there is no room for all.</summary>
        public void SpawnMany(TemplateId template, Span<Entity> entities, Vector3 position = default, ReadOnlySpan<Value> attributes = default)
        {
            fixed (void* items = attributes, handles = entities)
            {
                var raw = Request.Spawn(template, position).Raw((Value*)items, attributes.Length);
                Check(Native.maniple_spawn_many(Pointer, &raw, (nuint)entities.Length, (ulong*)handles));
            }
        }

        /// <summary>Runs requests in order, up to the first that is refused.</summary>
        public void ApplyAll(ReadOnlySpan<Request> requests) => Submit(requests, false);

        /// <summary>Queues requests in order, up to the first that is refused.</summary>
        public void QueueAll(ReadOnlySpan<Request> requests) => Submit(requests, true);

        /// <summary>Queues hits in order, up to the first that is refused. This is the fastest way.</summary>
        public void QueueAll(ReadOnlySpan<Hit> hits)
        {
            nuint done = 0;
            fixed (Hit* items = hits)
                CheckBulk(Native.maniple_queue_hits(Pointer, (ManipleHit*)items, (nuint)hits.Length, Size<Hit>(), &done), done);
        }

        private void Submit(ReadOnlySpan<Request> requests, bool queued)
        {
            nuint done = 0;
            fixed (Request* items = requests)
                CheckBulk(Native.maniple_submit(Pointer, (ManipleRequest*)items, (nuint)requests.Length, Size<Request>(), queued, &done), done);
        }

        private void CheckBulk(int status, nuint done)
        {
            var refusal = Refusal(status);
            if (refusal != Status.Ok) throw new ManipleException(refusal, Library.LastError) { Done = (int)done };
        }
    }

    public unsafe partial struct Request
    {
        internal readonly ManipleRequest Raw(Value* values, int count, Attachment attached = null)
        {
            var copy = raw;
            copy.size = (uint)sizeof(ManipleRequest);
            copy.values = (ManipleValue*)values;
            copy.value_count = (nuint)count;
            if (attached is Snapshot) copy.snapshot = (ManipleSnapshot*)attached.Address;
            if (attached is CapturedSource) copy.captured = (ManipleCapturedSource*)attached.Address;
            return copy;
        }
    }

    /// <summary>What goes beside a request. A queued request keeps its own copy, so you can dispose of this at once.</summary>
    public abstract unsafe class Attachment : NativeHandle
    {
        private protected Attachment(void* address) : base(address) { }
    }

    /// <summary>One entity's attributes, tags, abilities and cooldowns.</summary>
    public sealed unsafe class Snapshot : Attachment
    {
        internal Snapshot(ManipleSnapshot* snapshot) : base(snapshot) { }

        private protected override int Free(void* address)
        {
            Native.maniple_snapshot_free((ManipleSnapshot*)address);
            return 0;
        }
    }

    /// <summary>A source's power and critical values at one moment.</summary>
    public sealed unsafe class CapturedSource : Attachment
    {
        internal CapturedSource(ManipleCapturedSource* captured) : base(captured) { }

        private protected override int Free(void* address)
        {
            Native.maniple_captured_source_free((ManipleCapturedSource*)address);
            return 0;
        }
    }
}
