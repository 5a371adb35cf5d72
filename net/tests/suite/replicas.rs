use std::time::Duration;

use maniple::net::*;
use maniple::*;

use crate::support::*;

#[test]
fn a_late_joiner_sees_the_time_left_of_effects_cooldowns_and_casts_and_the_projectiles() {
    let mut game = Game::unconnected(ServerSettings::new());
    let (hero, near) = (game.hero, game.near);
    game.apply("burn", near, hero);
    for ability in ["zap", "shoot", "fireball"] {
        game.world.apply(Activate::new(near, game.id(ability)).with_target(hero)).unwrap();
    }
    game.world.tick(Duration::from_millis(250)).unwrap();
    game.settle();

    let millis = Duration::from_millis;
    assert_eq!(game.shown(hero).effects().next().unwrap().time_left, Some(millis(9750)));
    assert!(game.shown(hero).has_tag(game.id("Status")));
    assert_eq!(game.shown(near).ability(game.id("zap")).unwrap().cooldown, millis(1750));
    assert_eq!(game.shown(near).lifecycle().unwrap().time_left, millis(750));
    let flight = game.client.view().flights().next().unwrap();
    assert_eq!((flight.source, flight.target, flight.position), (near, hero, [2.5, 0.0, 0.0]));
    assert_eq!(game.difference(), None);
}

#[test]
fn a_replica_counts_down_between_updates_and_ends_nothing_itself() {
    let mut game = Game::new();
    game.apply("burn", game.near, game.hero);
    game.settle();
    let left = [4, 60].map(|wait| {
        game.client.advance(seconds(wait));
        game.shown(game.hero).effects().next().unwrap().time_left
    });
    assert_eq!(left, [Some(seconds(6)), Some(Duration::ZERO)]);
    game.settle();
    assert_eq!(game.difference(), None);
}

#[test]
fn entities_come_into_a_radius_and_leave_it() {
    let mut game = Game::new();
    game.place(game.far, 10.0);
    game.place(game.near, 10.001);
    game.settle();
    assert_eq!(game.seen(), [game.hero, game.far]);
    game.place(game.hero, 20.0005);
    game.settle();
    assert_eq!(game.seen(), [game.hero, game.near]);
}

#[test]
fn a_set_shows_its_entities_wherever_they_are_and_not_their_heirs() {
    let mut game = Game::new();
    game.server.set_interest(ID, Interest::new().with_entities([game.far])).unwrap();
    game.settle();
    assert_eq!(game.seen(), [game.hero, game.far]);
    game.world.apply(Destroy::new(game.far)).unwrap();
    spawn(&mut game.world, 1.0);
    game.settle();
    assert_eq!(game.seen(), [game.hero]);
}

#[test]
fn an_idle_entity_costs_nothing_and_a_changed_attribute_six_bytes() {
    let mut game = Game::new();
    let alone = game.settle().len();
    for _ in 0..100 {
        let mage = spawn(&mut game.world, 1.0);
        game.apply("burn", game.hero, mage);
    }
    game.settle();
    assert_eq!(game.settle().len(), alone);
    game.world
        .apply(ChangeAttribute::new(game.near, game.id("health"), ChangeOp::Add, -1.0))
        .unwrap();
    // The step to its slot, the field and the value.
    assert_eq!(game.settle().len(), alone + 1 + 1 + 4);
}

#[test]
fn a_change_is_sent_once_unless_its_packet_is_lost() {
    let mut game = Game::new();
    let idle = game.settle().len();
    game.place(game.near, 6.0);
    assert!(game.update().concat().len() > idle);
    assert_eq!(game.settle().len(), idle);
    assert!(game.difference().is_some());
    game.settle();
    assert_eq!(game.difference(), None);
}

#[test]
fn a_full_update_has_the_owned_first_then_the_nearest_and_starves_no_one() {
    let mut game = Game::unconnected(ServerSettings::new().with_packets(600, 4));
    let crowd =
        Vec::from_iter((0..300).map(|place| spawn(&mut game.world, 10.0 - place as f32 / 30.0)));
    let owned = spawn(&mut game.world, 1000.0);
    game.server.set_owner(owned, ID).unwrap();
    game.upload();
    let packets = game.update();
    assert!(packets.len() == 4 && packets.iter().all(|packet| packet.len() <= 600));
    game.client.receive(&packets[0]).unwrap();
    assert!(game.seen().contains(&owned));
    packets[1..].iter().for_each(|packet| game.client.receive(packet).unwrap());
    let first = crowd.iter().position(|&mage| game.client.view().contains(mage)).unwrap();
    assert!(first > 200 && crowd[first..].iter().all(|&mage| game.client.view().contains(mage)));

    // The nearest hundred alone would fill every update.
    for round in 0..40 {
        crowd[100..].iter().for_each(|&mage| game.place(mage, 0.01 * round as f32));
        game.settle();
    }
    assert!(crowd.iter().all(|&mage| game.client.view().contains(mage)));
}

#[test]
fn an_entity_too_large_for_a_packet_arrives_over_a_bad_link() {
    for seed in 0..3 {
        let mut game = Game::new();
        game.over_bad_links(seed, 150, |game, frame| {
            if frame < 20 {
                (0..40).for_each(|_| game.apply("burn", game.hero, game.near));
                game.place(game.near, if frame % 7 == 3 { 20.0 } else { 5.0 });
            }
        });
        assert_eq!((game.shown(game.near).effects().count(), game.difference()), (800, None));
    }
}

#[test]
fn an_entity_shows_its_first_2048_effects() {
    let mut game = Game::with(ServerSettings::new().with_packets(600, 64));
    (0..2100).for_each(|_| game.apply("burn", game.hero, game.near));
    (0..3).for_each(|_| _ = game.settle());
    assert!(
        game.shown(game.near).effects().eq(game.world.get(game.near).unwrap().effects().take(2048))
    );
}

#[test]
fn replicas_follow_a_restore() {
    let (mut game, mut checkpoint) = (Game::new(), Checkpoint::new());
    game.world.checkpoint(&mut checkpoint).unwrap();
    game.hit(game.hero, game.near, 100.0);
    game.world.tick(seconds(1)).unwrap();
    (0..200).for_each(|_| _ = spawn(&mut game.world, 2.0));
    game.settle();
    game.world.restore(&checkpoint).unwrap();
    game.settle();
    assert_eq!((game.difference(), game.seen()), (None, vec![game.hero, game.near]));
}

#[test]
fn a_client_that_was_long_silent_catches_up() {
    let mut game = Game::new();
    game.hit(game.hero, game.near, 1.0);
    (0..2000).for_each(|_| _ = game.update());
    (0..2).for_each(|_| _ = game.settle());
    assert_eq!(game.difference(), None);
}

#[test]
fn more_than_64_clients_each_see_their_own_surroundings() {
    let Game { mut world, mut server, .. } = Game::unconnected(ServerSettings::new());
    let mages = Vec::from_iter((0..70).map(|place| spawn(&mut world, 100.0 + place as f32)));
    let mut clients =
        Vec::from_iter(mages.iter().map(|_| Client::new(world.definitions().clone()).unwrap()));
    for ((id, client), &mage) in (0..).map(ClientId).zip(&mut clients).zip(&mages) {
        server.connect(id).unwrap();
        server.set_interest(id, Interest::around(mage, 1.0)).unwrap();
        server.receive(&mut world, id, client.send().unwrap()).unwrap();
    }
    server.send(&world, |id, packet| clients[id.0 as usize].receive(packet).unwrap());
    for (place, client) in clients.iter().enumerate().skip(2) {
        let seen = Vec::from_iter(client.view().entities(&Query::new()).map(|unit| unit.entity()));
        assert_eq!(seen, mages[place - 1..mages.len().min(place + 2)]);
    }
}

#[test]
fn when_not_all_projectiles_fit_the_nearest_are_shown() {
    let mut game = Game::with(ServerSettings::new().with_packets(600, 4));
    for place in 0..100 {
        game.place(game.near, 10.0 - place as f32 / 10.0);
        game.apply("loose", game.near, game.hero);
    }
    game.settle();
    let shown = Vec::from_iter(game.client.view().flights());
    assert!((10..100).contains(&shown.len()));
    assert_eq!(shown, Vec::from_iter(game.world.flights().skip(100 - shown.len())));
}
