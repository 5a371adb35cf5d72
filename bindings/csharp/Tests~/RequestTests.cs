using System;
using System.Numerics;
using Maniple;

internal sealed class RequestTests : Game
{
    public void AHitReturnsItsOutcomeAndIsLogged()
    {
        world.LogEvents(EventKind.DamageApplied);
        var outcome = world.Apply(Request.Damage(blow, rival, 25, source: hero, sourceId: 9, origin: Vector3.Zero));
        Expect(outcome.After == 75 && outcome.Source == hero && outcome.Position == new Vector3(4, 0, 0) && outcome.Ability.IsNone);

        var (events, outcomes, contexts) = ((Event[])null, (Outcome[])null, (Context[])null);
        var logged = world.DrainEvents(ref events, ref outcomes, ref contexts);
        Expect(logged.Length == 1 && logged[0].Id == blow && logged[0].Phase == Phase.BetweenTicks && logged[0].SourceId == 9);
        Expect(outcomes[0].Requested == 25 && contexts[0].Origin == Vector3.Zero && contexts[0].Impact == null);
        Expect(world.Name((DamageId)logged[0].Id) == "blow" && world.DrainEvents(ref events).IsEmpty);
    }

    public void KindsOfEventCombineWithOr()
    {
        world.LogEvents(EventKind.DamageApplied | EventKind.EntityKilled);
        world.Apply(Request.Damage(blow, rival, 100));
        Event[] events = null;
        Expect(world.DrainEvents(ref events).Length == 2 && events[0].Kind == EventKind.DamageApplied && events[1].Kind == EventKind.EntityKilled);
    }

    public void ARefusalIsThrownOrReturned()
    {
        Expect(world.TryApply(Request.Activate(hero, zap, rival), out var cast) == Status.Ok && cast.Made != 0);
        Expect(world.TryApply(Request.Activate(hero, zap, rival), out _) == Status.OnCooldown);
        Refuses(Status.OnCooldown, () => world.Apply(Request.Activate(hero, zap, rival)));
        world.Apply(Request.ChangeAbility(hero, zap, Op.Set, cooldown: 0));
        Expect(world.CanActivate(Request.Activate(hero, zap, rival)) == Status.Ok);
        Refuses(Status.Argument, () => world.TryApply(default, out _));
        Expect(Throws<ManipleException>(() => world.Id<TagId>("Markde")).Message.Contains("Marked"));
        Expect(Throws<ManipleException>(() => World.FromText("rate = 'x'")).Message.Contains(":1"));
        Throws<ArgumentException>(() => world.Id<TagId>("Marked\0"));
        Throws<ArgumentOutOfRangeException>(() => world.Tick(TimeSpan.FromSeconds(-1)));
    }

    public void ACountOfZeroAddsNoTag()
    {
        var marked = world.Id<TagId>("Marked");
        world.TryApply(Request.ChangeTag(hero, marked, 0), out _);
        Expect(!world.HasTag(hero, marked));
        Expect(world.Apply(Request.ChangeTag(hero, marked)).After == 1 && world.HasTag(hero, marked));
    }

    public void BulkCallsSayHowManyStand()
    {
        var crowd = new Entity[3];
        world.SpawnMany(unit, crowd);
        world.QueueAll(new[] { new Hit(blow, crowd[0], 1), new Hit(blow, crowd[1], 2) });
        world.Tick();
        var requests = new[] { Request.Destroy(crowd[2]), Request.Destroy(crowd[2]), Request.Destroy(hero) };
        Expect(Throws<ManipleException>(() => world.ApplyAll(requests)).Done == 1 && world.Contains(hero));
        var values = new float[3];
        world.ReadAttribute(health, crowd, values);
        Expect(values[0] == 99 && values[1] == 98 && float.IsNaN(values[2]));
        Throws<ArgumentException>(() => world.ReadAttribute(health, crowd, new float[2]));
        Expect(world.Census().Elapsed == TimeSpan.FromSeconds(0.25) && world.Rate == 4);
    }

    public void SnapshotsAndCapturedSourcesGoBesideARequest()
    {
        var mighty = world.Id<DamageId>("mighty");
        using var snapshot = world.Snapshot(rival);
        world.Apply(Request.ApplyEffect(world.Id<EffectId>("rage"), hero));
        using (var captured = world.CaptureSource(mighty, hero)) world.Queue(Request.Damage(mighty, rival, 10), attached: captured);
        world.Apply(Request.Destroy(hero));
        world.Tick();
        Expect(world.Attribute(rival, health) == 88);
        world.Apply(Request.RestoreState(rival), attached: snapshot);
        Expect(world.Attribute(rival, health) == 100);
    }

    public void AHandleThatWasDisposedOfThrows()
    {
        var checkpoint = new Checkpoint();
        checkpoint.Dispose();
        checkpoint.Dispose();
        Throws<ObjectDisposedException>(() => world.Checkpoint(checkpoint));
        Throws<ArgumentNullException>(() => world.Restore(null));
        using var rules = Rules.FromText(Text);
        var client = new Client(rules);
        client.Dispose();
        Throws<ObjectDisposedException>(() => client.View.StateHash());
        world.Dispose();
        Throws<ObjectDisposedException>(() => world.Tick());
        Expect(Library.Version.ToString() == typeof(World).Assembly.GetName().Version.ToString(3));
    }
}
