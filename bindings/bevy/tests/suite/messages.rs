//! The engine's events as messages.

use bevy_app::{App, FixedUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_maniple::prelude::*;
use bevy_time::TimeUpdateStrategy;
use maniple::EventKind;

use crate::support::*;

macro_rules! declare_registered {
    ($($variant:ident $field:ident $name:literal $payload:ident $summary:literal,)+) => {
        fn registered(app: &App) -> Vec<EventKind> {
            let kinds = [$((EventKind::$variant, app.world().contains_resource::<Messages<messages::$variant>>()),)+];
            kinds.into_iter().filter_map(|(kind, is_there)| is_there.then_some(kind)).collect()
        }
    };
}

maniple_core::with_events!(declare_registered);

#[test]
fn every_event_of_the_engine_has_a_message() {
    assert_eq!(registered(&game()), EventKind::ALL);
}

#[test]
fn only_the_chosen_kinds_have_messages() {
    let mut app = game_with(ManiplePlugin::default().with_events(EventKind::EntityKilled));
    assert_eq!(registered(&app), [EventKind::EntityKilled]);
    let orc = app.orc(0.0);
    app.update();
    app.combat().queue(app.hit(orc, 60.0));
    app.update();
    assert_eq!((app.take::<messages::EntityKilled>()[0].number, app.exists(orc)), (0, false));
}

#[test]
fn the_messages_of_a_kill_name_the_despawned_entity_and_are_numbered_in_order() {
    let (mut app, [killer, victim]) = orcs([0.0, 1.0]);
    app.combat().queue(app.hit(victim, 99.0).with_source(app.unit(killer)));
    app.update();
    let hit = app.take::<messages::DamageApplied>().remove(0);
    let kill = app.take::<messages::EntityKilled>().remove(0);
    let end = app.take::<messages::EntityDestroyed>().remove(0);
    assert_eq!([hit.about, kill.about, end.about], [Some(victim); 3]);
    assert!(hit.number + 1 == kill.number && kill.number < end.number);
    assert_eq!((kill.tick, app.combat().bevy_entity(kill.source.unwrap())), (2, Some(killer)));
}

#[test]
fn no_reader_misses_a_message_at_any_frame_rate() {
    #[derive(Resource, Default)]
    struct Counts([usize; 2]);
    let count = |place: usize| {
        move |mut hits: MessageReader<messages::DamageApplied>, mut counts: ResMut<Counts>| {
            counts.0[place] += hits.read().count();
        }
    };
    let (mut app, [orc]) = orcs([0.0]);
    let hit = app.hit(orc, 1.0);
    let strike = move |combat: Res<Combat>| _ = combat.queue(hit.clone());
    app.init_resource::<Counts>()
        .add_systems(Update, count(0))
        .add_systems(FixedUpdate, (count(1), strike));
    for ticks in [3, 0, 0, 0, 1, 0, 0, 2, 1] {
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(ticks)).update();
    }
    // `FixedUpdate` has yet to see the last tick's.
    assert_eq!(app.world().resource::<Counts>().0, [7, 6]);
}
