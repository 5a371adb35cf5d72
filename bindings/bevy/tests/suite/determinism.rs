//! A careless game has one result, however Bevy lays it out and runs it.
//!
//! Its systems are unordered, its queries unsorted or parallel, and nearly all that it asks for depends
//! on order: who lands the kill, whether power is raised before it is halved, which slot a recruit gets.

use std::collections::BTreeSet;

use bevy_app::{App, FixedUpdate};
use bevy_ecs::batching::BatchingStrategy;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{MultiThreadedExecutor, ScheduleConfigs};
use bevy_ecs::system::ScheduleSystem;
use bevy_maniple::prelude::*;
use bevy_time::TimeUpdateStrategy;
use bevy_transform::prelude::*;
use maniple::{ApplyEffect, ChangeAttribute, ChangeOp, Damage, Selector};

use crate::support::*;

const TICKS: u64 = 24;

/// Decides all that must not matter.
#[derive(Resource)]
struct Chaos(u64);

impl Chaos {
    fn below(&mut self, limit: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|place| items.swap(place, self.below(place + 1)));
    }
}

#[derive(Component)]
struct Mark<const N: usize>;

/// Moves entities between archetypes, and uses up Bevy's ids.
fn stir(units: Query<Entity, With<Unit>>, mut chaos: ResMut<Chaos>, mut commands: Commands) {
    for entity in &units {
        match chaos.below(5) {
            0 => _ = commands.entity(entity).try_insert(Mark::<0>),
            1 => _ = commands.entity(entity).try_insert(Mark::<1>),
            2 => _ = commands.entity(entity).try_remove::<(Mark<0>, Mark<1>)>(),
            3 => commands.spawn_empty().despawn(),
            _ => _ = commands.spawn_empty(),
        }
    }
}

fn neighbours(combat: &Combat, place: &Transform) -> impl Iterator<Item = maniple::Entity> + use<> {
    let mut found = Vec::new();
    combat.select(
        &Selector::nearest(place.translation.into(), 3),
        &maniple::Query::new(),
        &mut found,
    );
    found.into_iter().map(|near| near.entity)
}

fn jab(combat: Res<Combat>, units: Query<(&UnitId, &Transform)>) {
    let jab = combat.id("jab").unwrap();
    units.par_iter().batching_strategy(BatchingStrategy::fixed(4)).for_each(|(unit, place)| {
        for target in neighbours(&combat, place) {
            combat.queue(ApplyEffect::new(jab, target).with_source(unit.get()));
        }
    });
}

/// These have no source, so several differ only in their numbers.
fn curse(combat: Res<Combat>, units: Query<(&UnitId, &Transform)>) -> Result {
    for (unit, place) in &units {
        for target in neighbours(&combat, place) {
            combat.apply(Damage::new(combat.id("blow")?, target, (unit.index() % 3) as f32));
            combat.queue(ChangeAttribute::new(
                target,
                combat.id("power")?,
                ChangeOp::Multiply,
                0.5,
            ));
        }
    }
    Ok(())
}

fn bless(combat: Res<Combat>, units: Query<&UnitId>) -> Result {
    for unit in units.iter().map(|unit| unit.get()) {
        // Only the attribute tells these two apart.
        for attribute in ["power", "health"] {
            combat.queue(ChangeAttribute::new(unit, combat.id(attribute)?, ChangeOp::Add, 3.0));
        }
        if u64::from(unit.index()) % 16 == combat.ticks() % 16 {
            combat.queue(ApplyEffect::new(combat.id("call")?, unit).with_source(unit));
        }
    }
    Ok(())
}

/// Spawns come from an unsorted query, and from two systems.
fn recruit<const HEALTH: u8>(combat: Res<Combat>, units: Query<&UnitId>, mut commands: Commands) {
    for unit in units.iter().filter(|unit| unit.index() < 4 && combat.ticks().is_multiple_of(2)) {
        let recruit = Unit::new("orc").with_attribute("health", HEALTH.into());
        commands.spawn((recruit, Transform::from_xyz(unit.index() as f32, 2.0, 0.0)));
    }
}

/// Twins, which only their names tell apart, and which then go different ways.
fn hire<const IS_LEFT: bool>(mut commands: Commands) {
    commands.spawn((Unit::new("wolf"), Name::new(if IS_LEFT { "left" } else { "right" })));
}

fn desert(
    combat: Res<Combat>,
    units: Query<(Entity, &UnitId, Option<&Name>)>,
    mut commands: Commands,
) {
    for (entity, unit, name) in &units {
        if u64::from(unit.index()) % 13 == combat.ticks() % 13
            || name.is_some_and(|name| &**name == "left")
        {
            commands.entity(entity).try_despawn();
        }
    }
}

/// It comes after those that read `Transform`s: a race on Bevy's own data is the game's to settle.
fn walk(mut units: Query<(&UnitId, &mut Transform)>) {
    units
        .par_iter_mut()
        .for_each(|(unit, mut place)| place.translation.z += (unit.index() % 4) as f32 / 8.0);
}

#[derive(Resource, Default)]
struct Story(Vec<String>);

fn tell(mut combat: ResMut<Combat>, mut story: ResMut<Story>) {
    let events = Vec::from_iter(combat.world_mut().drain_events());
    let lines =
        events.iter().map(|event| format!("{} {:?}", event.kind().name(), event.data.entity()));
    story.0.extend(lines.chain([format!("hash {:016x}", combat.state_hash())]));
}

/// Each event, and the hash after each tick.
fn play(seed: u64, extra: Option<ScheduleConfigs<ScheduleSystem>>) -> Vec<String> {
    let mut chaos = Chaos(seed);
    let mut app = game();
    // Ids follow the order of definitions, which differs on a peer that joined after a patch.
    if seed % 2 == 1 {
        let first = "attributes = { power = {}, health = { min = 0 } }\neffects.shove = {}\neffects.call = {}";
        let mut world = maniple::World::new(rules(&first.replace(" health = { min = 0 } ", "")));
        world.patch(rules(GAME)).unwrap();
        assert_ne!(
            world.definitions().id::<maniple::AttributeId>("power"),
            app.combat().id("power")
        );
        app.insert_resource(Combat::new(world));
    }
    let mut places = Vec::from_iter(0..40);
    chaos.shuffle(&mut places);
    places.iter().for_each(|&place| _ = app.orc(place as f32));

    let mut systems = vec![
        stir.into_configs(),
        jab.into_configs(),
        curse.into_configs(),
        bless.into_configs(),
        recruit::<30>.into_configs(),
        recruit::<50>.into_configs(),
        hire::<true>.into_configs(),
        hire::<false>.into_configs(),
        desert.into_configs(),
    ];
    systems.extend(extra);
    chaos.shuffle(&mut systems);
    systems.into_iter().for_each(|system| _ = app.add_systems(FixedUpdate, system));
    app.add_systems(bevy_app::FixedPostUpdate, walk)
        .add_combat_systems(CombatStage::AfterTick, tell)
        .edit_schedule(FixedUpdate, |schedule| {
            _ = schedule.set_executor(MultiThreadedExecutor::new())
        })
        .init_resource::<Story>()
        .insert_resource(chaos);
    run_in_uneven_frames(&mut app);
    app.world_mut().remove_resource::<Story>().unwrap().0
}

fn run_in_uneven_frames(app: &mut App) {
    while app.combat().ticks() < TICKS {
        let ticks = app.world_mut().resource_mut::<Chaos>().below(4) as u64;
        let ticks = ticks.min(TICKS - app.combat().ticks());
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(ticks as u32)).update();
    }
}

#[test]
fn the_order_of_systems_rows_threads_frames_and_ids_reaches_no_event_or_hash() {
    let story = play(0, None);
    for kind in ["entity_killed", "entity_spawned", "entity_destroyed"] {
        assert!(story.iter().filter(|line| line.starts_with(kind)).count() > 40, "few of {kind}");
    }
    for seed in 1..10 {
        let other = play(seed, None);
        let difference =
            story.iter().zip(&other).enumerate().find(|(_, (own, other))| own != other);
        assert_eq!((difference, story.len()), (None, other.len()), "seed {seed}");
    }
}

/// The shuffling is enough to show a request that goes past the sort.
#[test]
fn a_direct_call_from_an_unsorted_query_does_reach_the_result() {
    fn careless(mut combat: ResMut<Combat>, units: Query<&UnitId>) -> Result {
        let blow = combat.id("blow")?;
        for unit in &units {
            combat.world_mut().queue(Damage::new(blow, unit.get(), 1.0))?;
        }
        Ok(())
    }
    let stories = BTreeSet::from_iter([0, 2].map(|seed| play(seed, Some(careless.into_configs()))));
    assert_eq!(stories.len(), 2);
}

#[test]
fn an_order_tells_twins_apart() {
    let mut app = game();
    let twins =
        [2, 0, 1].map(|order| app.world_mut().spawn(Unit::new("orc").with_order(order)).id());
    app.update();
    assert_eq!(twins.map(|twin| app.unit(twin).index()), [2, 0, 1]);
}
