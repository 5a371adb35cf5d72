//! `Transform`s and the engine's positions stay in step.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_maniple::prelude::*;
use bevy_transform::prelude::*;
use maniple::{Fault, PositionColumn, Writable};

use crate::support::*;

fn add_climb(app: &mut bevy_app::App) {
    app.add_combat_systems(CombatStage::Passes, |mut combat: ResMut<Combat>| -> Result {
        combat.world_mut().calculate_chunks(
            &maniple::Query::new(),
            Writable(PositionColumn),
            |_, positions| {
                positions.iter_mut().for_each(|position| position[1] += 1.0);
            },
        )?;
        Ok(())
    });
}

#[test]
fn a_pass_starts_from_the_transform_and_ends_in_it() {
    let (mut app, [orc, hidden]) = orcs([0.0, 1.0]);
    app.world_mut().entity_mut(hidden).insert(Disabled);
    add_climb(&mut app);
    app.put(orc, [3.0, 10.0, 0.0]);
    app.update();
    assert_eq!(
        (app.position(orc), app.translation(orc)),
        (Some([3.0, 11.0, 0.0]), [3.0, 11.0, 0.0])
    );
    assert_eq!(app.translation(hidden), [1.0, 1.0, 0.0]);
}

#[test]
fn a_forced_move_overrides_the_transform_until_it_ends() {
    let (mut app, [bully, victim]) = orcs([0.0, 1.0]);
    app.combat().queue(app.effect("shove", bully, victim));
    app.update();
    assert_eq!(app.translation(victim), [3.0, 0.0, 0.0]);
    app.put(victim, [-9.0, 0.0, 0.0]);
    app.update();
    assert_eq!(app.translation(victim), [5.0, 0.0, 0.0]);
    app.put(victim, [-9.0, 0.0, 0.0]);
    app.update();
    assert_eq!(app.position(victim), Some([-9.0, 0.0, 0.0]));
}

#[test]
fn a_unit_that_only_bevy_moves_is_not_written_to() {
    let (mut app, [orc]) = orcs([0.0]);
    app.put(orc, [1.0, 0.0, 0.0]);
    let changed = |app: &bevy_app::App| {
        app.world().entity(orc).get_ref::<Transform>().unwrap().last_changed()
    };
    let before = changed(&app);
    (0..2).for_each(|_| app.update());
    assert_eq!(changed(&app), before);
}

#[test]
fn a_transform_that_is_not_finite_is_put_back_and_stops_no_other() {
    let (mut app, [lost, other]) = orcs([1.0, 2.0]);
    app.put(lost, [f32::NAN; 3]);
    app.put(other, [4.0, 0.0, 0.0]);
    (0..2).for_each(|_| app.update());
    assert_eq!(
        (app.translation(lost), app.position(other)),
        ([1.0, 0.0, 0.0], Some([4.0, 0.0, 0.0]))
    );
    let faults =
        Vec::from_iter(app.take::<RequestRefused>().iter().map(|refused| refused.error.fault()));
    assert_eq!(faults, [Fault::NonFinite]);
}

#[test]
fn a_child_is_where_its_ancestors_put_it() {
    let mut app = game();
    let ship = app
        .world_mut()
        .spawn(Transform::from_xyz(100.0, 0.0, 0.0).with_scale([2.0; 3].into()))
        .id();
    // The rider has the lower handle, and yet can be placed only after the horse.
    let (horse, rider) = (app.orc(5.0), app.orc(-1.0));
    app.world_mut().entity_mut(horse).insert(ChildOf(ship));
    app.world_mut().entity_mut(rider).insert(ChildOf(horse));
    app.update();
    assert_eq!([horse, rider].map(|own| app.position(own).unwrap()[0]), [110.0, 108.0]);

    app.put(ship, [0.0; 3]);
    add_climb(&mut app);
    app.update();
    assert_eq!(
        [horse, rider].map(|own| app.position(own).unwrap()),
        [[10.0, 1.0, 0.0], [8.0, 1.0, 0.0]]
    );
    assert_eq!([horse, rider].map(|own| app.translation(own)), [[5.0, 0.5, 0.0], [-1.0, 0.0, 0.0]]);
}

#[test]
fn a_turned_parents_rounding_does_not_reach_the_engine() {
    let (mut app, [orc]) = orcs([1.0]);
    let mut turned = Transform::from_xyz(0.3, 0.7, 0.1);
    turned.rotate_z(0.4);
    let parent = app.world_mut().spawn(turned).id();
    app.world_mut().entity_mut(orc).insert(ChildOf(parent));
    app.combat().apply(maniple::SetPosition::new(app.unit(orc), [1234.5, 0.001, 3.3]));
    (0..3).for_each(|_| app.update());
    assert_eq!(app.position(orc), Some([1234.5, 0.001, 3.3]));
}

#[test]
fn a_unit_with_no_position_keeps_its_transform_and_takes_it_when_a_patch_gives_it_one() {
    let mut app = game();
    let spirit = app.world_mut().spawn(Unit::new("spirit")).id();
    app.update();
    app.put(spirit, [2.0, 0.0, 0.0]);
    app.update();
    assert_eq!(app.position(spirit), None);
    app.engine()
        .patch(rules(&GAME.replace("{ health = 1 }", "{ health = 1 }, position = true")))
        .unwrap();
    app.update();
    assert_eq!(
        (app.position(spirit), app.translation(spirit)),
        (Some([2.0, 0.0, 0.0]), [2.0, 0.0, 0.0])
    );
}
