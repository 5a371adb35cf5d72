//! Points, zones, moves and summons.

use maniple::net::*;
use maniple::*;

use crate::support::*;

fn zones(game: &Game) -> Vec<[f32; 3]> {
    game.client.view().zones().map(|zone| zone.point).collect()
}

#[test]
fn a_client_aims_at_a_point_within_the_ranges() {
    let mut game = Game::new();
    let kindle = game.learn("kindle");
    for x in [9.0, 1.0, 6.0] {
        game.client.activate(kindle.with_point([x, 0.0, 0.0])).unwrap();
    }
    assert_eq!(game.shown_value(game.hero, "mana"), Some(44.0));
    game.settle();
    let [far, close] = [Fault::OutOfReach, Fault::TooClose].map(Rejection::Fault);
    assert_eq!(game.answers(), [Err(far), Err(close), Ok(())]);
    assert_eq!((zones(&game), game.difference()), (vec![[6.0, 0.0, 0.0]], None));
}

#[test]
fn a_direction_reaches_the_range_and_pays_for_that_however_short_it_is() {
    let mut game = Game::new();
    let kindle = game.learn("kindle");
    game.client.activate(kindle.with_direction([0.0, 0.125, 0.0])).unwrap();
    assert_eq!(game.shown_value(game.hero, "mana"), Some(42.0));
    game.settle();
    assert_eq!((zones(&game), game.value(game.hero, "mana")), (vec![[0.0, 8.0, 0.0]], 42.0));
}

#[test]
fn a_short_direction_does_not_pass_under_a_minimum_range() {
    let mut game = Game::new();
    let mortar = game.learn("mortar");
    game.client.activate(mortar.with_direction([1.0, 0.0, 0.0])).unwrap();
    game.settle();
    assert_eq!(game.answers(), [Err(Rejection::Fault(Fault::TooClose))]);
}

#[test]
fn an_aim_that_no_range_would_check_is_refused_on_both_sides() {
    let mut game = Game::new();
    let (kindle, wave) = (game.learn("kindle"), Action::new(game.hero, game.id("wave")));
    for action in [
        wave.with_point([1.0; 3]),
        kindle.with_point([f32::NAN; 3]),
        kindle.with_direction([0.0; 3]),
        kindle.with_direction([f32::MAX; 3]),
    ] {
        assert!(matches!(game.client.activate(action), Err(NetError::Invalid(_))), "{action:?}");
    }
    // A request ends with the kind of its aim, which is 2 for a point.
    game.client.activate(wave).unwrap();
    let packet = forged(&game.input(), |packet| {
        *packet.last_mut().unwrap() = 2;
        packet.extend([0; 12]);
    });
    let refusal = NetError::Malformed("the ability cannot be aimed at a point");
    assert_eq!(game.receive(&packet), Err(refusal));
}

#[test]
fn a_zone_shows_its_sampled_radius_and_length_and_costs_nothing_while_it_lasts() {
    let mut game = Game::new();
    let idle = game.settle().len();
    game.apply("fire", game.far, game.far);
    game.world
        .apply(ApplyEffect::at_point(game.id("fire"), [0.0, 7.0, 0.0]).with_source(game.far))
        .unwrap();
    game.settle();
    assert_eq!(game.settle().len(), idle);
    game.client.advance(seconds(1));
    let [zone] = &Vec::from_iter(game.client.view().zones())[..] else { panic!("one is near") };
    assert_eq!(
        (zone.source, zone.radius, zone.time_left, zone.duration),
        (None, Some(2.0), Some(seconds(5)), Some(seconds(6)))
    );
    game.world.tick(seconds(6)).unwrap();
    game.settle();
    assert!(zones(&game).is_empty());
}

#[test]
fn a_summon_shows_its_lifetime_and_its_owner_while_that_is_seen() {
    let mut game = Game::new();
    game.apply("call_wolf", game.far, game.near);
    let shown = [50.0, 9.0, 50.0].map(|x| {
        game.place(game.far, x);
        game.settle();
        let wolf = game.shown(*game.seen().last().unwrap());
        (wolf.owner(), wolf.time_left())
    });
    assert_eq!(shown, [None, Some(game.far), None].map(|owner| (owner, Some(seconds(45)))));
}

#[test]
fn a_summons_kill_names_its_owner_only_if_that_is_seen() {
    let owners = [50.0, 9.0].map(|x| {
        let mut game = Game::new();
        game.place(game.far, x);
        game.apply("call_wolf", game.far, game.near);
        game.settle();
        game.hit(*game.seen().last().unwrap(), game.near, 100.0);
        game.settle();
        let kill = game.client.drain_events().find_map(|event| match event {
            ClientEvent::Kill(kill) => Some(kill),
            _ => None,
        });
        kill.unwrap().owner.map(|owner| owner == game.far)
    });
    assert_eq!(owners, [None, Some(true)]);
}

#[test]
fn a_move_a_cast_and_a_shot_show_their_points_only_while_those_are_in_the_interest() {
    let (mut game, goal) = (Game::new(), [13.0, 0.0, 0.0]);
    game.apply("shove", game.hero, game.near);
    game.world.apply(Grant::new(game.near, game.id("mortar"))).unwrap();
    game.world.apply(Activate::new(game.near, game.id("mortar")).with_point(goal)).unwrap();
    game.world.apply(Launch::at_point(game.id("arrow"), game.near, goal)).unwrap();
    let shown = [10.0, 13.0, 10.0].map(|radius| {
        game.server.set_interest(ID, Interest::around(game.hero, radius)).unwrap();
        game.settle();
        let near = game.shown(game.near);
        let aim = near.lifecycle().unwrap().context.and_then(|context| context.point);
        (near.forced_move(), aim, game.client.view().flights().next().unwrap().point)
    });
    let (hidden, seen) = ((None, None, None), (Some((goal, seconds(4))), Some(goal), Some(goal)));
    assert_eq!(shown, [hidden, seen, hidden]);
}
