//! What systems ask of the engine.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;
use bevy_maniple::prelude::*;
use maniple::{Activate, Cancel, ChangeAttribute, ChangeOp, Fault};

use crate::support::*;

#[test]
fn chained_requests_keep_their_order() {
    let (mut app, [first, second]) = orcs([0.0, 1.0]);
    let change = |orc, op, value| ChangeAttribute::new(app.unit(orc), app.id("power"), op, value);
    app.combat().queue(change(first, ChangeOp::Add, 2.0)).queue(change(
        first,
        ChangeOp::Multiply,
        10.0,
    ));
    app.combat().queue(change(second, ChangeOp::Multiply, 10.0)).queue(change(
        second,
        ChangeOp::Add,
        2.0,
    ));
    app.update();
    assert_eq!([first, second].map(|orc| app.value(orc, "power")), [30.0, 12.0]);
}

#[test]
fn the_source_with_the_lower_handle_goes_first() {
    let (mut app, [first, second]) = orcs([0.0, 1.0]);
    app.combat().apply(app.hit(first, 60.0).with_source(app.unit(second)));
    app.combat().apply(app.hit(second, 1.0).with_source(app.unit(first)));
    app.update();
    let hits = app.take::<messages::DamageApplied>();
    assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.about)), [Some(second), Some(first)]);
}

#[test]
fn a_refusal_is_reported_and_the_rest_of_its_chain_runs() {
    let (mut app, [orc]) = orcs([0.0]);
    let cancel = Cancel::new(app.unit(orc));
    app.combat().apply(cancel.clone()).apply(Activate::new(app.unit(orc), app.id("chant")));
    app.update();
    assert_eq!(app.take::<RequestRefused>()[0].request, cancel.into());
    assert_eq!(app.take::<messages::AbilityStarted>().len(), 1);
}

#[test]
fn a_full_queue_reports_each_request_that_it_does_not_take() {
    let (mut app, [orc]) = orcs([0.0]);
    app.engine().patch(rules(&format!("{GAME}\nlimits.damage = {{ pending = 2 }}"))).unwrap();
    (0..5).for_each(|_| _ = app.combat().queue(app.hit(orc, 1.0)));
    app.update();
    let faults =
        Vec::from_iter(app.take::<RequestRefused>().iter().map(|refused| refused.error.fault()));
    assert_eq!((faults, app.value(orc, "health")), (vec![Fault::QueueFull; 3], 58.0));
}

#[test]
fn stages_run_in_their_order_and_their_systems_as_they_were_added() {
    #[derive(Resource, Default)]
    struct Seen(Vec<(&'static str, u64, usize)>);
    let note = |name| {
        move |combat: Res<Combat>, mut seen: ResMut<Seen>| {
            seen.0.push((name, combat.ticks(), combat.waiting(maniple::Queue::Damage)));
        }
    };
    let (mut app, [orc]) = orcs([0.0]);
    app.init_resource::<Seen>()
        .add_combat_systems(CombatStage::AfterTick, note("after"))
        .add_combat_systems(CombatStage::BeforeTick, note("before"))
        .add_combat_systems(CombatStage::Passes, (note("c"), note("a")))
        .add_combat_systems(CombatStage::Passes, note("d"))
        .add_combat_systems(CombatStage::Passes, note("b"));
    app.combat().queue(app.hit(orc, 1.0));
    app.update();
    let passes = ["c", "a", "d", "b"].map(|name| (name, 1, 0));
    assert_eq!(
        app.world().resource::<Seen>().0,
        [&passes[..], &[("before", 1, 1), ("after", 2, 0)]].concat()
    );
}

/// `Combat` takes any request that can become a `Command`. The engine's API listing names them all.
#[test]
fn every_request_of_the_engine_can_be_made() {
    let listing = include_str!("../../../../tests/api.txt");
    let between = |start: &'static str, end: &'static str| -> BTreeSet<&str> {
        listing
            .lines()
            .filter_map(|line| Some(line.trim().strip_prefix(start)?.split_once(end)?.0))
            .collect()
    };
    let mut requests = between("impl Request for ", " ");
    assert!(requests.remove("Command") && requests.contains("Damage"));
    assert_eq!(requests, between("impl From<", "> for Command"));
}
