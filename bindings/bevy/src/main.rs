//! Plays bindings/scene.toml in a headless Bevy app.

mod combat;

use std::time::Duration;

use bevy_app::{App, FixedUpdate, Startup};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use combat::{Combat, CombatEvent, CombatPlugin, CombatTick, Unit};
use maniple::{
    Activate, ActorId, ChangeAttribute, ChangeOp, Damage, EntityKilled, EventData, EventKind,
    Relation, Selector, SetSeed, Spawn, UnbindActor,
};

const SOLDIERS: u64 = 64;
const TICKS: u64 = 120;

/// A soldier's place in the row.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place(u64);

impl Place {
    fn side(self) -> f32 {
        (self.0 % 2) as f32
    }

    fn position(self) -> [f32; 3] {
        [2.0 * self.0 as f32, 0.0, 0.0]
    }
}

/// The actors that were killed.
#[derive(Resource, Default)]
struct Fallen(Vec<Entity>);

fn muster(mut commands: Commands, mut combat: ResMut<Combat>) -> Result {
    let names = combat.0.definitions();
    let (soldier, team) = (Spawn::new(names.id("soldier")?), names.id("team")?);
    for place in (0..SOLDIERS).map(Place) {
        let spawn = soldier.clone().with_attribute(team, place.side());
        combat.enlist(&mut commands.spawn(place), spawn.with_position(place.position()))?;
    }
    Ok(())
}

fn attack(mut combat: ResMut<Combat>, soldiers: Query<(&Place, &Unit)>) -> Result {
    let world = &mut combat.0;
    let names = world.definitions();
    let (team, blow, ignite) = (names.id("team")?, names.id("blow")?, names.id("ignite")?);
    let mut found = Vec::new();
    // The order of requests is part of the input, and a query promises none.
    for (&place, &Unit(source)) in soldiers.iter().sort::<&Place>() {
        if place.0 % 4 != world.ticks() % 4 {
            continue;
        }
        let enemies = maniple::Query::new().with_team(team, Relation::Other, place.side());
        world.select(&Selector::nearest(place.position(), 1), &enemies, &mut found);
        if let Some(enemy) = found.first() {
            world.queue(Damage::new(blow, enemy.entity, 3.0).with_source(source))?;
            world.queue(Activate::new(source, ignite).with_target(enemy.entity))?;
        }
    }
    Ok(())
}

fn mourn(mut messages: MessageReader<CombatEvent>, mut fallen: ResMut<Fallen>) {
    let kills = messages.read().filter(|message| message.event.kind() == EventKind::EntityKilled);
    fallen.0.extend(kills.filter_map(|kill| kill.actor));
}

fn world(path: &str) -> Result<maniple::World> {
    let mut world = maniple::World::new(maniple::load_definitions(path)?);
    let power = world.definitions().id("power")?;
    world.apply(SetSeed::new(7))?;
    // A message comes after the tick, so a rule that acts within it is a reactor.
    world.react(EventKind::EntityKilled, move |reactor, event| {
        if let EventData::EntityKilled(EntityKilled { source: Some(killer), .. }) = event.data {
            // The killer may have died since it lit the fire.
            _ = reactor.apply(ChangeAttribute::new(killer, power, ChangeOp::Add, 1.0));
        }
        Ok(())
    });
    Ok(world)
}

fn main() -> Result {
    let path = std::env::args().nth(1).ok_or("give the path of scene.toml")?;
    let mut app = App::new();
    app.add_plugins((TimePlugin, CombatPlugin(EventKind::EntityKilled.into())))
        .insert_resource(Combat(world(&path)?))
        .insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(16)))
        // A game leaves this out, and then the clock decides how many ticks a frame has.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .init_resource::<Fallen>()
        .add_systems(Startup, muster)
        .add_systems(FixedUpdate, (attack.before(CombatTick), mourn.after(CombatTick)));
    app.finish();
    while app.world().resource::<Combat>().0.ticks() < TICKS {
        app.update();
    }

    let bevy = app.world_mut();
    let survivors: Vec<_> = bevy.query_filtered::<Entity, With<Unit>>().iter(bevy).collect();
    assert_eq!(survivors.len() + bevy.resource::<Fallen>().0.len(), SOLDIERS as usize);
    let world = &mut bevy.resource_mut::<Combat>().0;
    // Bindings are state, and the other hosts of this scene have none.
    for actor in &survivors {
        world.apply(UnbindActor::new(ActorId(actor.to_bits())))?;
    }
    println!("{} survivors, hash {:016x}", survivors.len(), world.state_hash());

    let before = world.len();
    bevy.despawn(survivors[0]);
    assert_eq!(bevy.resource::<Combat>().0.len(), before - 1);
    Ok(())
}
