//! Two armies of 20,000 pick their targets in a parallel pass, and a reactor rewards each kill. The
//! result is the same on any number of threads. Run it with `cargo run --release --example melee`.

use std::time::Duration;

use maniple::{
    AttributeDefinition, ChangeAttribute, ChangeOp, Damage, DamageDefinition, DeathPolicy,
    Definitions, Entity, EventData, EventKind, Query, Spawn, TemplateDefinition, World,
};

const ARMY: usize = 20_000;

/// A roll that depends only on who rolls and when, so that no thread shares a generator (SplitMix64).
fn roll(entity: Entity, tick: u64) -> u64 {
    let seed = (entity.to_bits() ^ tick << 8).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut game = Definitions::new();
    game.define("health", AttributeDefinition::new().with_min(0.0))?;
    let power = game.define("power", AttributeDefinition::new())?;
    let team = game.define("team", AttributeDefinition::new())?;
    let sword = DamageDefinition::new("health").with_power("power").with_crit_chance(0.2);
    let sword = game.define("sword", sword.with_on_death(DeathPolicy::Destroy))?;
    let soldier = TemplateDefinition::new()
        .with_attribute("health", 40.0)
        .with_attribute("power", 5.0)
        .with_attribute("team", 0.0);
    let soldier = game.define("soldier", soldier)?;

    let mut world = World::new(game);
    let mut armies = [
        world.spawn_many(&Spawn::new(soldier), ARMY)?,
        world.spawn_many(&Spawn::new(soldier).with_attribute(team, 1.0), ARMY)?,
    ];
    world.react(EventKind::EntityKilled, move |world, event| {
        if let EventData::EntityKilled(kill) = &event.data
            && let Some(killer) = kill.source
        {
            world.apply(ChangeAttribute::new(killer, power, ChangeOp::Add, 1.0))?;
        }
        Ok(())
    });

    while armies.iter().all(|army| !army.is_empty()) {
        world.calculate(&Query::new(), |unit, out| {
            let enemies = &armies[usize::from(unit.attribute(team) == Some(0.0))];
            let roll = roll(unit.entity(), unit.view().ticks());
            let target = enemies[(roll >> 32) as usize % enemies.len()];
            let crit_roll = f32::from(roll as u16) / 65_536.0;
            out.queue(
                Damage::new(sword, target, 5.0)
                    .with_source(unit.entity())
                    .with_crit_roll(crit_roll),
            );
        })?;
        world.tick(Duration::from_millis(50))?;
        armies.iter_mut().for_each(|army| army.retain(|&unit| world.contains(unit)));
    }
    let [red, blue] = armies.map(|army| army.len());
    println!("After {} ticks, {red} red and {blue} blue soldiers stand.", world.ticks());
    Ok(())
}
