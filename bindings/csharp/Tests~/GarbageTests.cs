using System;
using System.Numerics;
using Maniple;

internal sealed class GarbageTests : Game
{
    public void ASteadyTickMakesNoGarbageOnAnyThread()
    {
        Library.SetThreads(2);
        var (crowd, hits, positions) = (new Entity[5000], new Hit[5000], new Vector3[5000]);
        var (age, mana, heard) = (world.RegisterColumn<int>("age"), world.Id<AttributeId>("mana"), 0);
        world.SpawnMany(unit, crowd, attributes: new[] { new Value(health, 1e6f) });
        world.SetColumn<int>(age, crowd, new int[crowd.Length]);
        world.LogEvents(Server.Events);
        world.React(EventKind.AbilityActivated, (own, cast) => own.Queue(Request.Damage(blow, rival, 0, sourceId: (ulong)++heard)));
        world.RegisterPolicy("peace", "", (view, hit) => hit.Amount > 50);
        var pass = new Pass(chunk => chunk.Write(age)[0] += chunk.View.Contains(hero) ? 1 : 0).Writes(age);
        var enemies = new Query().WithoutTag(world.Id<TagId>("Marked")).WithOtherTeam(world.Id<AttributeId>("team"), 0);
        using var rules = Rules.FromText(Text);
        using var server = new Server();
        using var client = new Client(rules);
        using var checkpoint = new Checkpoint();
        server.Connect(1);
        server.SetInterest(1, Interest.Sphere(new Vector3(4, 0, 0), 1));
        Sender deliver = (id, packet) => client.Receive(packet);
        var (events, seen) = (new Event[10_000], new ClientEvent[99]);

        void Frame()
        {
            Span<Entity> nearest = stackalloc Entity[1];
            world.Calculate(pass);
            world.ReadPositions(crowd, positions);
            world.SetPositions(crowd, positions);
            for (var place = 0; place < hits.Length; place++) hits[place] = new Hit(blow, crowd[place], 1, hero);
            world.QueueAll(hits);
            world.Select(Selector.Nearest(Vector3.Zero), nearest, enemies);
            world.Apply(Request.ChangeAttribute(hero, mana, Op.Set, 50));
            world.TryApply(Request.Activate(hero, zap, nearest[0]), out _);
            server.Receive(world, 1, client.Send());
            world.Tick();
            server.Publish(world);
            Expect(world.DrainEvents(ref events).Length >= hits.Length);
            server.Send(world, deliver);
            client.DrainEvents(ref seen);
            world.Ability(hero, zap);
            world.Unit(hero);
            world.Checkpoint(checkpoint);
            world.StateHash();
        }

        // The first frames compile the code, and give each thread its view.
        for (var frame = 0; frame < 20; frame++) Frame();
        var (before, heardBefore) = (GC.GetTotalAllocatedBytes(precise: true), heard);
        for (var frame = 0; frame < 20; frame++) Frame();
        Expect(GC.GetTotalAllocatedBytes(precise: true) == before && heard > heardBefore);
        Library.SetThreads(0);
    }
}
