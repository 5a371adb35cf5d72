using System;
using System.Numerics;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;
using static Maniple.Interop;

namespace Maniple
{
    /// <summary>Takes one packet for a client.</summary>
    public delegate void Sender(ulong client, ReadOnlySpan<byte> packet);

    /// <summary>Lets clients act in one world, and keeps their replicas of it up to date. A client's id is any number of yours.</summary>
    public sealed unsafe class Server : NativeHandle
    {
        private static readonly Native.maniple_server_send_sender_delegate Entry = OnPacket;

        private Sender sender;
        private ExceptionDispatchInfo thrown;

        public Server(ServerSettings settings = default) : base(null)
        {
            ManipleServer* server;
            settings.raw.size = (uint)sizeof(ServerSettings);
            ThrowIfFailed(Native.maniple_server_new(&settings.raw, &server));
            Address = server;
        }

        /// <summary>The kinds of event that the world must log.</summary>
        public static EventKind Events => EventKind.DamageApplied | EventKind.EntityKilled;

        private ManipleServer* Pointer => (ManipleServer*)Address;

        /// <summary>Awaits the handshake of a connection that your transport has accepted.</summary>
        public void Connect(ulong client) => Check(Native.maniple_server_connect(Pointer, client));

        public void Disconnect(ulong client) => Check(Native.maniple_server_disconnect(Pointer, client));

        public bool IsPlaying(ulong client)
        {
            bool playing;
            Check(Native.maniple_server_is_playing(Pointer, client, &playing));
            return playing;
        }

        /// <summary>Gives an entity to one client, or with null to none.</summary>
        public void SetOwner(Entity entity, ulong? client) => Check(client.HasValue
            ? Native.maniple_server_set_owner(Pointer, entity.Bits, client.Value)
            : Native.maniple_server_unset_owner(Pointer, entity.Bits));

        /// <summary>Says what a client sees from the next update on: a region, and <paramref name="entities"/> wherever they are.</summary>
        public void SetInterest(ulong client, Interest interest, ReadOnlySpan<Entity> entities = default)
        {
            fixed (Entity* items = entities)
            {
                interest.raw.size = (uint)sizeof(ManipleInterest);
                interest.raw.entities = (ulong*)items;
                interest.raw.entity_count = (nuint)entities.Length;
                Check(Native.maniple_server_set_interest(Pointer, client, &interest.raw));
            }
        }

        public void SetVisibility(AttributeId attribute, Visibility visibility) =>
            Check(Native.maniple_server_set_visibility(Pointer, attribute.Number, (uint)visibility));

        /// <summary>Takes one packet, and applies its requests at once. A bad or stale one changes nothing, and is returned, not thrown.</summary>
        public Status Receive(World world, ulong client, ReadOnlySpan<byte> packet)
        {
            fixed (byte* bytes = packet)
                return NotNull(world, nameof(world)).Refusal(
                    Native.maniple_server_receive(Pointer, world.Pointer, client, bytes, (nuint)packet.Length), this);
        }

        /// <summary>Takes the hits and kills in the log. Call it once before each time that you clear or drain the log.</summary>
        public void Publish(World world) => Check(Native.maniple_server_publish(Pointer, NotNull(world, nameof(world)).Pointer), world);

        /// <summary>Makes an update, and gives <paramref name="send"/> each client's packets.</summary>
        public void Send(World world, Sender send)
        {
            if (Interlocked.CompareExchange(ref sender, NotNull(send, nameof(send)), null) != null)
                throw new ManipleException(Status.WorldBusy, "the server is already sending");
            var self = GCHandle.Alloc(this);
            try
            {
                Check(Native.maniple_server_send(Pointer, NotNull(world, nameof(world)).Pointer, Entry, (void*)GCHandle.ToIntPtr(self)), world);
                Interlocked.Exchange(ref thrown, null)?.Throw();
            }
            finally
            {
                self.Free();
                sender = null;
            }
        }

        [MonoPInvokeCallback(typeof(Native.maniple_server_send_sender_delegate))]
        private static void OnPacket(ulong client, byte* bytes, nuint count, void* user)
        {
            var server = (Server)GCHandle.FromIntPtr((IntPtr)user).Target;
            try
            {
                server.sender(client, new ReadOnlySpan<byte>(bytes, (int)count));
            }
            catch (Exception exception)
            {
                // The other clients still get their packets.
                server.thrown ??= ExceptionDispatchInfo.Capture(exception);
            }
        }

        private protected override int Free(void* address) => Native.maniple_server_free((ManipleServer*)address);
    }

    /// <summary>The region in which a client sees all. The default is none.</summary>
    public unsafe struct Interest
    {
        internal ManipleInterest raw;

        public static Interest Everything => new Interest { raw = { region = (uint)Region.Everywhere } };

        public static Interest Around(Entity entity, float radius) =>
            new Interest { raw = { region = (uint)Region.Around, around = entity.Bits, radius = radius } };

        public static Interest Sphere(Vector3 centre, float radius)
        {
            var interest = new Interest { raw = { region = (uint)Region.Sphere, radius = radius } };
            *(Vector3*)interest.raw.centre = centre;
            return interest;
        }
    }
}
