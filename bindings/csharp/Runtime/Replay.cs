using System;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>A recorded game. It holds its own rules.</summary>
    public sealed unsafe class Replay : NativeHandle
    {
        internal Replay(ManipleReplay* replay) : base(replay) { }

        private ManipleReplay* Pointer => (ManipleReplay*)Address;

        public static Replay FromBytes(ReadOnlySpan<byte> bytes)
        {
            ManipleReplay* replay;
            fixed (byte* items = bytes) ThrowIfFailed(Native.maniple_replay_from_bytes(items, (nuint)bytes.Length, &replay));
            return new Replay(replay);
        }

        public static Replay FromFile(string path)
        {
            ManipleReplay* replay;
            fixed (byte* name = Utf8(path)) ThrowIfFailed(Native.maniple_replay_from_file(name, &replay));
            return new Replay(replay);
        }

        public byte[] ToBytes()
        {
            byte* bytes;
            nuint count;
            Check(Native.maniple_replay_bytes(Pointer, &bytes, &count));
            var copy = new ReadOnlySpan<byte>(bytes, checked((int)count)).ToArray();
            GC.KeepAlive(this);
            return copy;
        }

        /// <summary>Writes it to a file, which it replaces whole or not at all.</summary>
        public void Write(string path)
        {
            fixed (byte* name = Utf8(path)) Check(Native.maniple_replay_write(Pointer, name));
        }

        /// <summary>Plays it to its end, and returns a world in the last state.</summary>
        public World Play(out Playback playback)
        {
            Playback played;
            ManipleWorld* world;
            Check(Native.maniple_replay_play(Pointer, &played.raw, Size<Playback>(), &world));
            playback = played;
            return new World(world);
        }

        private protected override int Free(void* address)
        {
            Native.maniple_replay_free((ManipleReplay*)address);
            return 0;
        }
    }
}
