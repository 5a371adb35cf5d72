using System;
using Maniple;

internal sealed class StateTests : Game
{
    public void ASaveKeepsHostDataAndLoadsUnderNewNames()
    {
        var score = world.RegisterResource("score", 5L);
        world.Set(score, 6L);
        using var other = World.FromText(Text.Replace("mana", "focus"));
        using var migration = new Migration().Rename(NameKind.Attribute, "mana", "focus");
        Refuses(Status.Save, () => other.Load(world.Save()));
        other.Load(world.Save(), migration);
        Expect(other.Attribute(hero, other.Id<AttributeId>("focus")) == 50 && other.Get(other.RegisterResource("score", 0L)) == 6);
    }

    public void AReplayPlaysThroughAPatch()
    {
        using var rules = Rules.FromText(Text.Replace("health = 100", "health = 120"));
        world.StartRecording();
        Expect(world.Patch(rules).EntitiesUpdated == 2 && Library.LastReport.Contains("unit"));
        world.Tick();
        using var recorded = world.FinishRecording();
        using var copy = Replay.FromBytes(recorded.ToBytes());
        using var played = copy.Play(out var playback);
        Expect(playback.Ticks == 1 && playback.Divergence == null && played.Diff(world) == null && played.Attribute(hero, health) == 120);
        world.Tick();
        Expect(played.Diff(world) != null);
    }

    public void AFrameThatIsPlayedAgainShowsNothingTwice()
    {
        using var history = new EventHistory(8);
        Event[] events = null;
        world.LogEvents(EventKind.DamageApplied);
        for (var playing = 0; playing < 2; playing++)
        {
            world.Apply(Request.Damage(blow, rival, 1));
            history.Record(world, 1);
            Expect(history.New(ref events).Length == 1 - playing && history.Undone(ref events).IsEmpty);
        }
    }

    public void ABadPacketIsReturnedAndASendersExceptionIsThrown()
    {
        using var rules = Rules.FromText(Text);
        using var server = new Server(new ServerSettings { Clients = 1 });
        using var client = new Client(rules);
        server.Connect(1);
        Refuses(Status.TooManyClients, () => server.Connect(2));
        Expect(server.Receive(world, 1, new byte[3]) == Status.BadPacket && client.Receive(new byte[3]) == Status.BadPacket);
        Expect(client.Request(Request.Activate(hero, zap, rival), out _) == Status.NotPlaying);
        Expect(server.Receive(world, 1, client.Send()) == Status.Ok && server.IsPlaying(1));
        Throws<FormatException>(() => server.Send(world, (id, packet) => throw new FormatException()));
        server.Send(world, (id, packet) => client.Receive(packet));
        Expect(client.Status == ClientStatus.Playing && client.WhyRefused == Status.Ok);

        using var patched = Rules.FromText(Text.Replace("1d4", "1d6"));
        world.Patch(patched);
        server.Receive(world, 1, client.Send());
        server.Send(world, (id, packet) => client.Receive(packet));
        Expect(client.Send().IsEmpty && client.WhyRefused == Status.OtherRules);
    }
}
