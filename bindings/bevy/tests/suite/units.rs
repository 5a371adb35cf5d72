//! A unit and its entity come and go together.

use bevy_app::FixedUpdate;
use bevy_ecs::prelude::*;
use bevy_maniple::SpawnError;
use bevy_maniple::prelude::*;
use bevy_transform::prelude::*;
use maniple::{Checkpoint, EventData, EventKind, Fault};

use crate::support::*;

#[test]
fn a_unit_is_there_for_the_first_fixed_update_after_its_entity() {
    let mut app = game();
    let unit = Unit::new("orc").with_attribute("health", 25.0);
    let orc = app.world_mut().spawn((unit, Transform::from_xyz(1.0, 2.0, 3.0))).id();
    app.add_systems(FixedUpdate, |combat: Res<Combat>, units: Query<&UnitId>| -> Result {
        combat.queue(maniple::Damage::new(combat.id("blow")?, units.single()?.get(), 5.0));
        Ok(())
    });
    app.update();
    assert_eq!((app.value(orc, "health"), app.position(orc)), (20.0, Some([1.0, 2.0, 3.0])));
    assert_eq!(app.combat().bevy_entity(app.unit(orc)), Some(orc));
}

#[test]
fn despawning_the_entity_or_removing_the_component_destroys_the_unit() {
    let (mut app, [despawned, stripped, kept]) = orcs([0.0, 1.0, 2.0]);
    app.world_mut().despawn(despawned);
    app.world_mut().entity_mut(stripped).remove::<Unit>();
    app.update();
    assert_eq!((app.combat().len(), app.shown()), (1, vec![(kept, "orc".into())]));
    assert!(!app.world().entity(stripped).contains::<UnitId>());
    let gone = app.take::<messages::EntityDestroyed>();
    assert_eq!(
        Vec::from_iter(gone.iter().map(|gone| gone.about)),
        [Some(despawned), Some(stripped)]
    );
}

#[test]
fn an_entity_that_goes_before_the_tick_never_has_a_unit() {
    let mut app = game();
    let orc = app.orc(0.0);
    app.world_mut().despawn(orc);
    app.update();
    assert!(app.take::<messages::EntitySpawned>().is_empty());
}

#[test]
fn inserting_another_unit_replaces_the_first() {
    let (mut app, [orc]) = orcs([3.0]);
    app.world_mut().entity_mut(orc).insert(Unit::new("spirit")).insert(Unit::new("wolf"));
    app.update();
    assert_eq!((app.combat().len(), app.value(orc, "health")), (1, 20.0));
    assert_eq!(app.position(orc), Some([3.0, 0.0, 0.0]));
}

#[test]
fn a_cloned_entity_gets_a_unit_of_its_own() {
    let (mut app, [orc]) = orcs([0.0]);
    let twin = app.world_mut().entity_mut(orc).clone_and_spawn();
    app.update();
    assert_ne!(app.unit(orc), app.unit(twin));
}

#[test]
fn a_kill_despawns_the_entity_and_the_units_among_its_children() {
    let (mut app, [horse, rider]) = orcs([0.0, 1.0]);
    app.world_mut().entity_mut(rider).insert(ChildOf(horse));
    app.combat().queue(app.hit(horse, 60.0));
    app.update();
    assert!(!app.exists(horse) && !app.exists(rider));
    app.update();
    assert!(app.combat().is_empty());
}

#[test]
fn a_summon_has_an_entity_for_its_lifetime() {
    let (mut app, [orc]) = orcs([5.0]);
    // This is how a game gives a summon its looks.
    app.add_observer(
        |added: On<Add<UnitId>>,
         units: Query<&Unit>,
         combat: Res<Combat>,
         mut commands: Commands| {
            let name =
                format!("{} of {}", units.get(added.entity).unwrap().template(), combat.len());
            commands.entity(added.entity).insert(Name::new(name));
        },
    );
    app.combat().queue(app.effect("call", orc, orc));
    app.update();
    let wolf = app.shown()[1].0;
    assert_eq!(app.world().get::<Name>(wolf).unwrap().as_str(), "wolf of 2");
    assert_eq!(app.translation(wolf), [5.0, 1.0, 0.0]);
    (0..2).for_each(|_| app.update());
    assert_eq!((app.exists(wolf), app.combat().len()), (false, 1));
}

#[test]
fn a_slot_that_is_used_again_within_a_tick_gets_a_new_entity() {
    let (mut app, [orc]) = orcs([0.0]);
    let wolf = app.id("wolf");
    app.engine()
        .react(EventKind::EntityDestroyed, move |world, _| Ok(world.spawn(wolf).map(drop)?));
    let old = app.unit(orc);
    app.combat().queue(app.hit(orc, 60.0));
    app.update();
    let [(heir, template)] = &app.shown()[..] else { panic!("one unit is left") };
    assert_eq!(
        (app.unit(*heir).index(), &**template, app.exists(orc)),
        (old.index(), "wolf", false)
    );
}

#[test]
fn a_unit_that_a_reactor_destroys_as_it_is_spawned_takes_its_entity_along() {
    let mut app = game();
    app.engine().react(EventKind::EntitySpawned, |world, event| {
        let EventData::EntitySpawned(spawned) = &event.data else { return Ok(()) };
        Ok(world.apply(maniple::Destroy::new(spawned.entity))?)
    });
    let orc = app.orc(0.0);
    app.update();
    assert!(!app.exists(orc));
}

#[test]
fn a_unit_that_cannot_be_spawned_is_reported_and_the_others_are_spawned() {
    let mut app = game();
    let typo = app.world_mut().spawn(Unit::new("ork")).id();
    let (lost, orc) = (app.orc(f32::NAN), app.orc(0.0));
    app.update();
    let [first, second] = &app.take::<SpawnRefused>()[..] else { panic!("two are refused") };
    assert!(first.entity == typo && first.error.to_string().contains("ork"), "{first:?}");
    assert!(
        matches!(&second.error, SpawnError::Refused(error) if error.fault() == Fault::NonFinite)
    );
    assert!(!app.world().entity(lost).contains::<Unit>());
    assert_eq!(app.shown(), [(orc, "orc".into())]);
}

#[test]
fn entities_follow_a_restored_checkpoint() {
    let (mut app, [fallen, walker]) = orcs([0.0, 1.0]);
    let mut checkpoint = Checkpoint::default();
    app.combat().checkpoint(&mut checkpoint).unwrap();
    let (hash, late) = (app.combat().state_hash(), app.orc(9.0));
    app.put(walker, [7.0, 0.0, 0.0]);
    app.combat().queue(app.hit(fallen, 60.0));
    app.update();

    // In the other course of events, the late orc's handle is a wolf's.
    let (wolf, handle) = (app.id("wolf"), app.unit(late));
    app.engine().restore(&checkpoint).unwrap();
    assert_eq!(app.combat().state_hash(), hash);
    assert_eq!(app.engine().spawn(wolf), Ok(handle));
    app.update();
    let shown = app.shown();
    assert_eq!(Vec::from_iter(shown.iter().map(|unit| &*unit.1)), ["orc", "orc", "wolf"]);
    assert_eq!(
        (shown[1].0, app.translation(walker), app.exists(late)),
        (walker, [1.0, 0.0, 0.0], false)
    );
}

#[test]
fn a_new_combat_is_set_up_and_has_none_of_the_old_entities() {
    let mut app = game();
    app.add_combat_systems(CombatStage::Setup, |mut combat: ResMut<Combat>| -> Result {
        let seed = 7 + combat.len() as u64;
        Ok(combat.world_mut().apply(maniple::SetSeed::new(seed))?)
    });
    let old = app.orc(0.0);
    app.update();
    assert_eq!(app.combat().seed(), 7);

    let mut world = maniple::World::new(rules(GAME));
    assert_eq!(world.spawn(app.id("orc")), Ok(app.unit(old)));
    app.insert_resource(Combat::new(world));
    app.update();
    assert_eq!((app.exists(old), app.shown().len(), app.combat().seed()), (false, 1, 8));

    app.world_mut().remove_resource::<Combat>();
    app.update();
    assert_eq!(app.shown(), []);
}

#[test]
fn a_combat_that_is_replaced_within_a_tick_is_set_up_before_it_plays() {
    for stage in [CombatStage::Passes, CombatStage::AfterTick] {
        let (mut app, [old]) = orcs([0.0]);
        app.add_combat_systems(stage, |mut combat: ResMut<Combat>| {
            if !combat.is_empty() {
                *combat = Combat::new(maniple::World::new(rules(GAME)));
            }
        });
        (0..2).for_each(|_| app.update());
        assert_eq!((app.exists(old), app.combat().ticks()), (false, 1));
    }
}
