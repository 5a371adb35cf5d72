using System;
using System.Numerics;
using Maniple;

internal sealed class ReadingTests : Game
{
    public void ACastBarAndThenAZone()
    {
        var kindle = Request.Activate(hero, world.Id<AbilityId>("kindle"), point: new Vector3(4, 1, 0));
        Expect(world.Preview(kindle).CastTime == TimeSpan.FromSeconds(1) && world.Preview(kindle).Range == 10);
        world.Apply(kindle);
        world.Tick();
        var state = world.Unit(hero);
        Expect(state.CastLeft == TimeSpan.FromSeconds(0.75) && state.CastPoint == kindle.Point && state.Lifetime == null);
        Expect(state.CastStage == CastStage.Casting && world.Unit(rival).CastStage == null && world.Name(world.Unit(rival).CastAbility) == null);
        world.Tick(TimeSpan.FromSeconds(0.75));
        Zone[] zones = null;
        Expect(world.Zones(ref zones).Length == 1 && zones[0].Radius == 2 && zones[0].Source == hero);
    }

    public void ListsGrowTheirBuffers()
    {
        var might = world.Id<AttributeId>("might");
        world.Apply(Request.ApplyEffect(world.Id<EffectId>("rage"), hero));
        world.Apply(Request.Launch(world.Id<ProjectileId>("dart"), hero, rival));
        var (effects, abilities, modifiers) = (new EffectState[0], new AbilityState[1], new Modifier[0]);
        var (values, tags, flights, ids) = (new Value[0], new TagCount[0], new Flight[0], new TagId[0]);
        Expect(world.Effects(hero, ref effects)[0].Shield == 7 && !world.Abilities(hero, ref abilities)[1].HasCharges);
        Expect(world.Modifiers(hero, might, ref modifiers)[0].Magnitude == 2 && world.Breakdown(hero, might).Base == 0);
        Expect(world.Attributes(hero, ref values).Length == 4 && world.Tags(hero, ref tags)[0].Count == 1);
        Expect(world.Flights(ref flights)[0].Target == rival && world.Ids(ref ids).Length == 2);
        Expect(world.Costs(Request.Activate(hero, zap, rival), ref values)[0].Amount == 20);
        Expect(world.Estimate("2d6 + source.might", hero).Mean == 9 && world.BoundEntity(5).IsNone);
    }

    public void QueriesAndSelectors()
    {
        var marked = world.Id<TagId>("Marked");
        var enemies = new Query().WithoutTag(marked).WithOtherTeam(world.Id<AttributeId>("team"), 0);
        Span<Entity> nearest = stackalloc Entity[2];
        Expect(world.Select(Selector.Nearest(Vector3.Zero), nearest, enemies) == 1 && nearest[0] == rival);
        Expect(world.Select(Selector.Box(Vector3.Zero, Vector3.One).Without(hero), nearest) == 0);
        world.SetPositions(new[] { rival }, new[] { new Vector3(0, 3, 0) });
        Expect(world.Select(Selector.Cone(new Vector3(0, 1, 0), Vector3.UnitY, 5, 90), nearest) == 1 && nearest[0] == rival);
        world.Apply(Request.ChangeTag(rival, marked));
        Entity[] found = null;
        Expect(world.Entities(ref found, enemies).IsEmpty && world.Entities(ref found).Length == 2);
        Expect(world.Entities(ref found, new Query().WithTag(marked).WithAnyTag(marked))[0] == rival);
    }
}
