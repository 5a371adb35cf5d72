using System;
using System.Diagnostics;
using System.IO;
using System.Numerics;
using System.Runtime.InteropServices;
using Maniple;

/// <summary>The C# host of compare.py.</summary>
internal static class Host
{
    internal static void Run(string definitions, string save, string hitsPath)
    {
        using var world = World.FromFile(definitions);
        var (health, shield) = (world.Id<AttributeId>("health"), world.Id<AttributeId>("shield"));
        var (dead, buffer) = (world.Id<TagId>("State.Dead"), Array.Empty<Event>());
        world.LoadFile(save);
        world.LogEvents(EventKind.DamageApplied | EventKind.RequestCompleted);
        while (Console.ReadLine() != null)
        {
            var hits = MemoryMarshal.Cast<byte, Hit>(File.ReadAllBytes(hitsPath));
            var start = Stopwatch.GetTimestamp();
            world.QueueAll(hits);
            world.Tick(TimeSpan.FromMilliseconds(16));
            var ticked = Stopwatch.GetTimestamp();
            var events = world.DrainEvents(ref buffer);
            var drained = Stopwatch.GetTimestamp();

            ulong checksum = 0, place = 0;
            foreach (ref readonly var own in events)
            {
                var numbers = own.Request + (uint)BitOperations.Log2((ulong)own.Kind) + BitConverter.SingleToUInt32Bits(own.Damage) + (ulong)own.Status;
                checksum += ++place * (own.Entity.Bits + 3 * own.Source.Bits + numbers);
                if (!own.Killed) continue;
                world.Apply(Request.ChangeAttribute(own.Entity, health, Op.Set, 11250));
                world.Apply(Request.ChangeAttribute(own.Entity, shield, Op.Set, 3750));
                world.Apply(Request.ChangeTag(own.Entity, dead, -1));
            }
            Console.WriteLine($"{Nanoseconds(ticked - start)} {Nanoseconds(drained - ticked)} {checksum}");
        }
        Console.WriteLine($"{world.StateHash():x16}");
    }

    private static long Nanoseconds(long ticks) => (long)(ticks * 1e9 / Stopwatch.Frequency);
}
