//! Plays bindings/scene.toml from Rust, and prints the hash that every binding must reach.

use std::time::Duration;

use maniple::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let game = load_definitions(std::env::args().nth(1).ok_or("give the path of scene.toml")?)?;
    let (power, team, blow, ignite) =
        (game.id("power")?, game.id("team")?, game.id("blow")?, game.id("ignite")?);
    let soldier = Spawn::new(game.id("soldier")?);
    let mut world = World::new(game);
    world.apply(SetSeed::new(7))?;
    world.react(EventKind::EntityKilled, move |reactor, event| {
        if let EventData::EntityKilled(EntityKilled { source: Some(killer), .. }) = event.data {
            // The killer may have died since it lit the fire.
            _ = reactor.apply(ChangeAttribute::new(killer, power, ChangeOp::Add, 1.0));
        }
        Ok(())
    });
    let (mut row, mut found) = (Vec::new(), Vec::new());
    let (side, position) =
        (|place: usize| (place % 2) as f32, |place: usize| [2.0 * place as f32, 0.0, 0.0]);
    for place in 0..64 {
        row.push(world.apply(
            soldier.clone().with_attribute(team, side(place)).with_position(position(place)),
        )?);
    }
    for tick in 0..120 {
        for (place, &source) in row.iter().enumerate().skip(tick % 4).step_by(4) {
            let enemies = Query::new().with_team(team, Relation::Other, side(place));
            world.select(&Selector::nearest(position(place), 1), &enemies, &mut found);
            if let Some(enemy) = found.first().filter(|_| world.contains(source)) {
                world.queue(Damage::new(blow, enemy.entity, 3.0).with_source(source))?;
                world.queue(Activate::new(source, ignite).with_target(enemy.entity))?;
            }
        }
        world.tick(Duration::from_millis(16))?;
    }
    println!("{} survivors, hash {:016x}", world.len(), world.state_hash());
    Ok(())
}
