using System;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>One session with a server. To connect again, or after a patch, make a new one.</summary>
    public sealed unsafe class Client : NativeHandle
    {
        private byte[] packet = Array.Empty<byte>();

        public Client(Rules rules) : base(null)
        {
            ManipleClient* client;
            ManipleWorld* view;
            NotNull(rules, nameof(rules)).Check(Native.maniple_client_new(rules.Pointer, &client));
            Address = client;
            Check(Native.maniple_client_view(client, &view));
            View = new View(view, this);
        }

        /// <summary>The replica, with the predictions that the server has yet to settle. Get a client's ids from it.</summary>
        public View View { get; }

        public ClientStatus Status
        {
            get
            {
                uint status;
                Check(Native.maniple_client_status(Pointer, &status));
                return (ClientStatus)status;
            }
        }

        /// <summary>Why it was refused, such as <see cref="Maniple.Status.OtherRules"/> after a patch, or else Ok.</summary>
        public Status WhyRefused => Refusal(Native.maniple_client_refusal(Pointer));

        private ManipleClient* Pointer => (ManipleClient*)Address;

        /// <summary>The packet to send to the server, until the next call of this. It is empty once the client is refused.</summary>
        public ReadOnlySpan<byte> Send()
        {
            byte* bytes;
            nuint count;
            if (Refusal(Native.maniple_client_send(Pointer, &bytes, &count)) != Maniple.Status.Ok) return default;
            if (Capacity(packet) < count) packet = new byte[2 * count];
            new ReadOnlySpan<byte>(bytes, (int)count).CopyTo(packet);
            return packet.AsSpan(0, (int)count);
        }

        /// <summary>Takes one packet. A bad or stale one changes nothing, and is returned, not thrown.</summary>
        public Status Receive(ReadOnlySpan<byte> packet)
        {
            fixed (byte* bytes = packet) return Refusal(Native.maniple_client_receive(Pointer, bytes, (nuint)packet.Length));
        }

        /// <summary>Moves the replica's clock on, so that times left count down between updates.</summary>
        public void Advance(TimeSpan time) => Check(Native.maniple_client_advance(Pointer, Nanoseconds(time)));

        /// <summary>Asks the server for an activation or a cancellation, and predicts it. Unless the client can tell that it is bad,
        /// this returns <see cref="Maniple.Status.Ok"/>, and an answer with <paramref name="key"/> will come.</summary>
        public Status Request(in Request request, out ulong key)
        {
            var raw = request.Raw(null, 0);
            key = 0;
            fixed (ulong* own = &key) return Refusal(Native.maniple_client_request(Pointer, &raw, own));
        }

        /// <summary>The entities that it owns, in handle order.</summary>
        public ReadOnlySpan<Entity> Owned(ref Entity[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Entity* items = buffer) status = Native.maniple_client_owned(Pointer, (ulong*)items, Capacity(buffer), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>Takes its answers, hits and kills, in order.</summary>
        public ReadOnlySpan<ClientEvent> DrainEvents(ref ClientEvent[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (ClientEvent* items = buffer) status = Native.maniple_client_drain_events(Pointer, (ManipleClientEvent*)items, Capacity(buffer), Size<ClientEvent>(), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        private protected override int Free(void* address) => Native.maniple_client_free((ManipleClient*)address);
    }
}
