using System;
using System.Numerics;
using Maniple;

internal sealed class CallbackTests : Game
{
    public void AReactorActsAndItsRefusalIsPublished()
    {
        world.LogEvents(EventKind.ReactorRefused);
        var listener = world.React(EventKind.DamageApplied, (own, hit) =>
        {
            own.Apply(Request.ChangeAttribute(hit.Source, health, Op.Add, own.CurrentOutcome().FinalDamage));
        });
        GC.Collect();
        world.Apply(Request.Damage(blow, rival, 5, hero));
        world.Apply(Request.Damage(blow, rival, 5));
        Event[] events = null;
        Expect(world.Attribute(hero, health) == 105 && world.DrainEvents(ref events)[0].Status == Status.StaleTarget);
        world.RemoveListener(listener);
        Refuses(Status.NotFound, () => world.RemoveListener(listener));
    }

    public void AnExceptionComesOutOfTheCallAndStopsTheWorld()
    {
        using var before = new Checkpoint();
        world.Checkpoint(before);
        var listener = world.Observe(EventKind.DamageApplied, (own, hit) => throw new FormatException("mine"));
        world.Queue(Request.Damage(blow, rival, 5));
        Expect(Throws<FormatException>(world.Tick).Message == "mine");
        Refuses(Status.HostFailed, world.Tick);
        world.Restore(before);
        world.RemoveListener(listener);

        world.Observe(EventKind.DamageApplied, (own, hit) => own.Dispose());
        Refuses(Status.WorldBusy, () => world.Apply(Request.Damage(blow, rival, 5)));
    }

    public void PoliciesStagesAndTheReceiver()
    {
        world.RegisterPolicy("Mercy", "too hard", (view, hit) => hit.Amount > view.Attribute(hit.Target, health));
        world.RegisterStage("luck", (view, hit, damage, by) => damage);
        world.RegisterStage("LUCK", (view, hit, damage, by) => damage * by);
        Refuses(Status.DuplicatePolicy, () => world.RegisterPolicy("mercy", "", (view, hit) => false));
        GC.Collect();
        Expect(Throws<ManipleException>(() => world.Apply(Request.Damage(blow, rival, 101))).Message.Contains("too hard"));
        Expect(world.Apply(Request.Damage(world.Id<DamageId>("lucky"), rival, 2)).FinalDamage == 6);
        world.UnregisterPolicy("mercy");
        Expect(world.Apply(Request.Damage(blow, rival, 101)).Killed);

        var (mend, amount) = (Request.ApplyEffect(world.Id<EffectId>("mend"), actor: 5), world.Id<ParamId>("amount"));
        world.SetReceiver((view, effect) => effect.Changes[0].Value < 10 && view.Name(effect.AddedTags[0]) == "Marked");
        Expect(world.TryApply(mend, out _, new[] { new Value(amount, 4) }) == Status.Ok);
        Expect(world.TryApply(mend, out _, new[] { new Value(amount, 11) }) == Status.ReceiverRejected);
    }

    public void APassRunsOnManyThreadsAndItsExceptionComesOut()
    {
        Library.SetThreads(3);
        var (crowd, velocity) = (new Entity[6000], world.RegisterColumn<Vector3>("velocity"));
        world.SpawnMany(unit, crowd);
        foreach (var entity in crowd) world.Set(entity, velocity, Vector3.UnitX);
        var pass = new Pass(chunk =>
        {
            for (var row = 0; row < chunk.Count; row++)
            {
                chunk.Write(velocity)[row].Y = chunk.Read(health)[row] + chunk.View.Attribute(hero, health);
                chunk.WritePositions()[row] += chunk.Read(velocity)[row];
                if (chunk.Entity(row) == crowd[5000]) chunk.Apply(row, Request.Destroy(default));
            }
        }).WritesPositions().Writes(velocity).Reads(health);
        Receipt[] receipts = null;
        Expect(world.Calculate(pass) == 1 && world.Receipts(ref receipts)[0].Entity == crowd[5000]);
        Expect(world.Unit(crowd[5999]).Position == new Vector3(1, 200, 0) && world.Get(crowd[0], velocity)?.Y == 200);
        Expect(world.Get(hero, velocity) == null);

        var careless = new Pass(chunk => chunk.Write(velocity).Clear()).Reads(velocity);
        Expect(Throws<InvalidOperationException>(() => world.Calculate(careless)).Message.Contains("does not write"));
        Library.SetThreads(0);
    }

    public void AWorldThatIsForgottenIsCollectedWithItsCallbacks()
    {
        var forgotten = Forget();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Expect(!forgotten.IsAlive);
    }

    private static WeakReference Forget()
    {
        var world = World.FromText(Text);
        world.Observe(EventKind.All, (_, happened) => world.StateHash());
        return new WeakReference(world);
    }
}
