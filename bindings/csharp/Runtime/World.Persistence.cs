using System;
using static Maniple.Interop;

namespace Maniple
{
    // Checkpoints, saves, patches and recordings.
    public sealed unsafe partial class World
    {
        /// <summary>Copies the state into a checkpoint, which keeps its memory from one use to the next.</summary>
        public void Checkpoint(Checkpoint into) => Check(Native.maniple_checkpoint(Pointer, NotNull(into, nameof(into)).Pointer), into);

        /// <summary>Takes on the state in a checkpoint. Callbacks and the log stay as they are.</summary>
        public void Restore(Checkpoint from) => Check(Native.maniple_restore(Pointer, NotNull(from, nameof(from)).Pointer), from);

        /// <summary>The state as bytes that outlast the program.</summary>
        public byte[] Save()
        {
            using var save = new SavedState(this);
            byte* bytes;
            nuint count;
            save.Check(Native.maniple_save_bytes(save.Pointer, &bytes, &count));
            return new ReadOnlySpan<byte>(bytes, checked((int)count)).ToArray();
        }

        /// <summary>Writes a save to a file, which it replaces whole or not at all.</summary>
        public void SaveFile(string path)
        {
            using var save = new SavedState(this);
            fixed (byte* name = Utf8(path)) save.Check(Native.maniple_save_write(save.Pointer, name));
        }

        /// <summary>Takes on the state in a save, which may be from other rules. If that fails, the world stays as it was.</summary>
        public PatchReport Load(ReadOnlySpan<byte> save, Migration migration = null)
        {
            PatchReport report;
            fixed (byte* bytes = save)
                Check(Native.maniple_load_with(Pointer, bytes, (nuint)save.Length, Of(migration), &report.raw, Size<PatchReport>()), migration);
            return report;
        }

        public void LoadFile(string path)
        {
            fixed (byte* name = Utf8(path)) Check(Native.maniple_load_file(Pointer, name));
        }

        /// <summary>Gives the running world new definitions, whole or not at all. <see cref="Library.LastReport"/> names what changed.</summary>
        public PatchReport Patch(Rules rules, Migration migration = null)
        {
            PatchReport report;
            var own = NotNull(rules, nameof(rules)).Pointer;
            Check(Native.maniple_patch(Pointer, own, Of(migration), &report.raw, Size<PatchReport>()), rules, migration);
            return report;
        }

        private static ManipleMigration* Of(Migration migration) => migration == null ? null : migration.Pointer;

        /// <summary>Records from now on: the state, every call that changes it, and what callbacks do.</summary>
        public void StartRecording() => Check(Native.maniple_start_recording(Pointer));

        /// <summary>Sets how many bytes a recording can take. One that would pass that is cut short.</summary>
        public void SetRecordingCapacity(ulong bytes) => Check(Native.maniple_set_recording_capacity(Pointer, bytes));

        public Replay FinishRecording()
        {
            ManipleReplay* replay;
            Check(Native.maniple_finish_recording(Pointer, &replay));
            return new Replay(replay);
        }

        private sealed class SavedState : NativeHandle
        {
            internal SavedState(World world) : base(null)
            {
                ManipleSave* save;
                world.Check(Native.maniple_save(world.Pointer, &save));
                Address = save;
            }

            internal ManipleSave* Pointer => (ManipleSave*)Address;

            private protected override int Free(void* address)
            {
                Native.maniple_save_free((ManipleSave*)address);
                return 0;
            }
        }
    }

    /// <summary>A copy of a world's state in memory, for rollback.</summary>
    public sealed unsafe class Checkpoint : NativeHandle
    {
        public Checkpoint() : base(Native.maniple_checkpoint_new()) { }

        internal ManipleCheckpoint* Pointer => (ManipleCheckpoint*)Address;

        private protected override int Free(void* address)
        {
            Native.maniple_checkpoint_free((ManipleCheckpoint*)address);
            return 0;
        }
    }

    /// <summary>The events of a game's latest frames, so that a rollback shows nothing twice.</summary>
    public sealed unsafe class EventHistory : NativeHandle
    {
        /// <summary>For a game that plays at most its last <paramref name="depth"/> frames again.</summary>
        public EventHistory(ulong depth) : base(Native.maniple_history_new(depth)) { }

        private ManipleHistory* Pointer => (ManipleHistory*)Address;

        /// <summary>Drains the world's log as one playing of a frame.</summary>
        public void Record(World world, ulong frame) =>
            Check(Native.maniple_history_record(Pointer, NotNull(world, nameof(world)).Pointer, frame), world);

        /// <summary>The events that are new in the last playing.</summary>
        public ReadOnlySpan<Event> New(ref Event[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Event* items = buffer) status = Native.maniple_history_events(Pointer, false, (ManipleEvent*)items, Capacity(buffer), Size<Event>(), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>The events that the playing before had, and the last one lacks.</summary>
        public ReadOnlySpan<Event> Undone(ref Event[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Event* items = buffer) status = Native.maniple_history_events(Pointer, true, (ManipleEvent*)items, Capacity(buffer), Size<Event>(), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        private protected override int Free(void* address)
        {
            Native.maniple_history_free((ManipleHistory*)address);
            return 0;
        }
    }
}
