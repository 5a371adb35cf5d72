using System;
using System.Numerics;
using Maniple;

/// <summary>Plays bindings/siege.toml from C#.</summary>
public static class Siege
{
    private const int Mages = 64, Ticks = 120;
    private const ulong Player = 1;

    /// <summary>Takes the paths of siege.toml and siege-patched.toml, and returns the line to print.</summary>
    public static string Play(string firstPath, string patchedPath)
    {
        using var rules = Rules.FromFile(firstPath);
        using var patched = Rules.FromFile(patchedPath);
        using var world = new World(rules);
        using var server = new Server();
        using var firstClient = new Client(rules);
        using var laterClient = new Client(patched);
        var (team, pace) = (world.Id<AttributeId>("team"), world.Id<AttributeId>("pace"));
        var (firepot, call) = (world.Id<AbilityId>("firepot"), world.Id<AbilityId>("call"));

        world.Apply(Request.SetSeed(7));
        var (drift, mages) = (world.RegisterColumn<float>("drift"), new Entity[Mages]);
        for (var place = 0; place < Mages; place++)
        {
            mages[place] = world.Spawn(world.Id<TemplateId>("mage"), new Vector3(2 * place, 0, 0), new[] { new Value(team, place % 2) });
            world.Set(mages[place], drift, place % 4 / 16f);
        }
        world.LogEvents(Server.Events);
        server.Connect(Player);
        server.SetOwner(mages[0], Player);
        server.SetInterest(Player, Interest.Around(mages[0], 30));

        var walk = new Pass(chunk =>
        {
            var positions = chunk.WritePositions();
            ReadOnlySpan<float> drifts = chunk.Read(drift), paces = chunk.Read(pace);
            for (var row = 0; row < chunk.Count; row++) positions[row].Y += drifts[row] * paces[row];
        }).WritesPositions().Reads(drift).Reads(pace);
        var client = firstClient;
        // A game would hand the packet to its transport.
        Sender deliver = (player, packet) => client.Receive(packet);

        for (var tick = 0; tick < Ticks; tick++)
        {
            if (tick == 60)
            {
                world.Patch(patched);
                client = laterClient;
            }
            world.Calculate(walk);
            for (var place = 1; place < Mages; place++)
            {
                if (place % 8 != tick % 8 || !world.Contains(mages[place])) continue;
                var point = world.Unit(mages[place]).Position + new Vector3(6, 0, 0);
                world.Queue(place % 5 == 0 ? Request.Activate(mages[place], call) : Request.Activate(mages[place], firepot, point: point));
            }
            if (tick % 60 == 10)
                client.Request(Request.Activate(mages[0], client.View.Id<AbilityId>("firepot"), point: new Vector3(8, 0, 0)), out _);
            server.Receive(world, Player, client.Send());
            world.Tick(TimeSpan.FromMilliseconds(50));
            server.Publish(world);
            world.ClearEvents();
            server.Send(world, deliver);
        }
        return $"world: {Summary(world)}; replica: {Summary(client.View)}";
    }

    private static string Summary(View view) => $"{view.Census().Entities} entities, hash {view.StateHash():x16}";
}
