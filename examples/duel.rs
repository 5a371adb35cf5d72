//! A mage and an orc fight with definitions that are built in code: a cast, a dart, poison
//! and a kill. Run it with `cargo run --example duel`.

use std::time::Duration;

use maniple::{
    AbilityDefinition, Activate, AttributeDefinition, Cost, DamageDefinition, DeathPolicy,
    DefinitionError, Definitions, EffectDefinition, EventData, EventKind, FixedStep, Hit,
    Mitigation, ProjectileDefinition, Spawn, Stacking, TemplateDefinition, World,
};

const SECOND: Duration = Duration::from_secs(1);

fn definitions() -> Result<Definitions, DefinitionError> {
    let mut game = Definitions::new();
    for attribute in ["health", "mana", "armor"] {
        game.define(attribute, AttributeDefinition::new().with_min(0.0))?;
    }
    let lethal = DamageDefinition::new("health").with_on_death(DeathPolicy::Destroy);
    game.define("venom", lethal.clone())?;
    game.define("pierce", lethal.with_mitigation(Mitigation::ArmorRatio, "armor"))?;
    let dart = ProjectileDefinition::new(20.0, 5 * SECOND).with_damage(Hit::new("pierce", 15.0));
    game.define("dart", dart)?;
    game.define("throw", EffectDefinition::new().with_projectile("dart"))?;
    let poison = EffectDefinition::new()
        .with_duration(4 * SECOND)
        .with_period(SECOND)
        .with_damage(Hit::new("venom", 3.0))
        .with_stacking(Stacking::new(3));
    game.define("poison", poison)?;
    let hex = AbilityDefinition::new()
        .with_cast_time(SECOND / 2)
        .with_cooldown(SECOND)
        .with_range(30.0)
        .with_cost(Cost::new("mana", 10.0))
        .with_target_effect("throw")
        .with_target_effect("poison");
    game.define("hex", hex)?;
    let placed = TemplateDefinition::new().with_position(true);
    game.define("mage", placed.clone().with_attribute("mana", 40.0).with_ability("hex"))?;
    game.define("orc", placed.with_attribute("health", 60.0).with_attribute("armor", 50.0))?;
    Ok(game)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new(definitions()?);
    let mage = world.spawn(world.definitions().id("mage")?)?;
    let orc = Spawn::new(world.definitions().id("orc")?).with_position([10.0, 0.0, 0.0]);
    let orc = world.apply(orc)?;
    let hex = Activate::new(mage, world.definitions().id("hex")?).with_target(orc);

    world.observe(EventKind::DamageApplied, |view, event| {
        if let EventData::DamageApplied(hit) = &event.data {
            let (time, name) =
                (view.elapsed().as_secs_f32(), view.definitions().name(hit.definition));
            println!(
                "{time:5.2} s  {name:6} {:4.1} damage, {:4.1} left",
                hit.final_damage, hit.health_after
            );
        }
    });

    for delta in FixedStep::new(20).ok_or("bad rate")?.take(20 * 60) {
        if world.can_activate(&hex).is_ok() {
            world.queue(hex.clone())?;
        }
        world.tick(delta)?;
        if !world.contains(orc) {
            println!("The orc fell in tick {}.", world.ticks());
            return Ok(());
        }
    }
    Err("the orc outlived the mage's mana".into())
}
