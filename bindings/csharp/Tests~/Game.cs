using System;
using System.Numerics;
using Maniple;

/// <summary>A small game with two units, 4 apart.</summary>
internal abstract class Game : IDisposable
{
    protected const string Text = @"
        rate = 4
        tags = ['Marked', 'Fire']
        attributes = { health = { min = 0 }, mana = {}, team = {}, might = { modifiable = true } }
        damage.blow.health = 'health'
        damage.mighty = { health = 'health', power = 'might' }
        damage.lucky = { health = 'health', stages = [{ op = 'host', name = 'luck', by = 3 }] }
        effects.wound.damage = { definition = 'blow', amount = '1d4' }
        effects.mend = { changes = [{ attribute = 'health', magnitude = 'param.amount' }], add_tags = ['Marked'] }
        effects.rage = { duration = 6, shield = 7, grants = ['Marked'], modifiers = [{ attribute = 'might', op = 'add', magnitude = 2 }] }
        effects.embers = { zone = true, duration = 4, period = 1, area = { radius = 2, effects = ['wound'] } }
        projectiles.dart = { speed = 1, lifetime = 9, effects = ['wound'] }
        abilities.zap = { cooldown = 2, costs = [{ attribute = 'mana', amount = 20 }], target_effects = ['wound'] }
        abilities.kindle = { aim = 'point', range = 10, cast_time = 1, target_effects = ['embers'] }
        templates.unit = { attributes = { health = 100, mana = 50, team = 0, might = 0 }, position = true, abilities = ['zap', 'kindle'] }";

    protected readonly World world = World.FromText(Text);
    protected readonly Entity hero, rival;
    protected readonly AttributeId health;
    protected readonly DamageId blow;
    protected readonly AbilityId zap;
    protected readonly TemplateId unit;

    protected Game()
    {
        (health, blow) = (world.Id<AttributeId>("health"), world.Id<DamageId>("blow"));
        (zap, unit) = (world.Id<AbilityId>("zap"), world.Id<TemplateId>("unit"));
        hero = world.Spawn(unit);
        rival = world.Spawn(unit, new Vector3(4, 0, 0), stackalloc[] { new Value(world.Id<AttributeId>("team"), 1) });
    }

    public void Dispose() => world.Dispose();

    internal static void Expect(bool condition)
    {
        if (!condition) throw new InvalidOperationException("An expectation failed.");
    }

    protected static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception)
        {
            return exception;
        }
        throw new InvalidOperationException($"No {typeof(T).Name} was thrown.");
    }

    protected static void Refuses(Status status, Action action) => Expect(Throws<ManipleException>(action).Status == status);
}
