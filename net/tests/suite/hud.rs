//! What a client draws from its replica.

use maniple::net::*;
use maniple::*;

use crate::support::*;

#[test]
fn an_effect_shows_its_sampled_length_and_what_is_left_of_its_shield() {
    let mut game = Game::new();
    game.apply("barrier", game.hero, game.near);
    game.world.tick(seconds(2)).unwrap();
    game.settle();
    game.hit(game.hero, game.near, 12.0);
    game.settle();
    let barrier = game.shown(game.near).effects().next().unwrap();
    assert_eq!(
        (barrier.time_left, barrier.duration, barrier.shield),
        (Some(seconds(3)), Some(seconds(5)), Some(18.0))
    );
    let view = game.client.view();
    let left = view.definitions().link("target.shield(barrier)").unwrap();
    assert_eq!(view.estimate(&left, None, Some(game.near), None).unwrap().mean, 18.0);
}

#[test]
fn a_lent_ability_comes_with_its_parameters_and_goes_with_its_effect() {
    let mut game = Game::new();
    game.apply("arm", game.near, game.hero);
    game.settle();
    game.ask("bash");
    game.settle();
    let params = game.shown(game.hero).params(game.id("bash")).unwrap();
    assert_eq!(
        (params.param(game.id("force")), game.value(game.near, "health")),
        (Some(25.0), 75.0)
    );
    game.world.tick(seconds(5)).unwrap();
    game.settle();
    assert_eq!(game.shown(game.hero).ability(game.id("bash")), None);
}

#[test]
fn a_changed_cooldown_shows_its_new_whole_length() {
    let mut game = Game::new();
    game.ask("zap");
    game.settle();
    game.world.tick(seconds(1)).unwrap();
    game.apply("hurry", game.hero, game.hero);
    game.settle();
    let zap = game.shown(game.hero).ability(game.id("zap")).unwrap();
    assert_eq!((zap.cooldown, zap.cooldown_length), (seconds(1) / 2, seconds(1)));
}

#[test]
fn sampled_lengths_are_the_same_when_predicted_and_when_confirmed() {
    let mut game = Game::new();
    for action in [game.learn("mortar").with_point([4.0, 0.0, 0.0]), game.learn("parry")] {
        game.client.activate(action).unwrap();
    }
    let shown = |game: &mut Game| {
        game.client.advance(seconds(1));
        let hero = game.shown(game.hero);
        let (cast, parry) = (hero.lifecycle().unwrap(), hero.ability(game.id("parry")).unwrap());
        [cast.duration, parry.cooldown_length, parry.recharge_length.unwrap()]
    };
    assert_eq!(shown(&mut game), [2, 10, 50].map(seconds));
    game.settle();
    assert_eq!(shown(&mut game), [2, 10, 50].map(seconds));
}

#[test]
fn a_hit_has_the_position_of_its_target_unless_that_was_out_of_sight() {
    let mut game = Game::new();
    for x in [7.0, 30.0] {
        game.place(game.near, x);
        game.hit(game.hero, game.near, 1.0);
    }
    game.place(game.near, 5.0);
    game.settle();
    let positions = game.client.drain_events().map(|event| match event {
        ClientEvent::Hit(hit) => hit.position,
        other => panic!("{other:?}"),
    });
    assert_eq!(Vec::from_iter(positions), [Some([7.0, 0.0, 0.0]), None]);
}

#[test]
fn the_dead_show_as_dead_though_their_health_is_hidden() {
    let mut game = Game::new();
    game.server.set_visibility(game.id("health"), Visibility::Owner);
    let shown = [1.0, 0.0].map(|health| {
        let change = ChangeAttribute::new(game.near, game.id("health"), ChangeOp::Set, health);
        game.world.apply(change).unwrap();
        game.settle();
        (game.shown_value(game.near, "health"), game.shown(game.near).is_dead())
    });
    assert_eq!(shown, [(None, false), (None, true)]);
}

fn previews(game: &Game, ability: &str) -> [Result<Preview, Error>; 2] {
    let activation = Activate::new(game.hero, game.id(ability)).with_target(game.near);
    [game.client.view(), &game.world].map(|view| view.preview(&activation))
}

#[test]
fn a_preview_is_the_servers_when_it_needs_nothing_hidden() {
    let mut game = Game::new();
    game.apply("arm", game.near, game.hero);
    game.ask("zap");
    game.settle();
    for ability in ["zap", "drain", "shoot", "bribe", "bash"] {
        let [shown, real] = previews(&game, ability);
        assert_eq!(shown.unwrap(), real.unwrap(), "{ability}");
    }
}

#[test]
fn a_preview_leaves_out_what_needs_a_hidden_value() {
    let mut game = Game::new();
    game.apply("hex", game.near, game.hero);
    game.learn("hunch");
    game.world.apply(ChangeAttribute::new(game.near, game.id("luck"), ChangeOp::Set, 4.0)).unwrap();
    game.learn("sweep");
    let outline = |game: &Game, ability| {
        previews(game, ability).map(|preview| {
            preview.map(|preview| (preview.refusal, preview.damage.map(|odds| odds.mean))).ok()
        })
    };
    assert_eq!(outline(&game, "gamble"), [None, Some((None, Some(0.0)))]);
    assert_eq!(outline(&game, "hunch"), [Some((None, Some(0.0))), Some((None, Some(0.0)))]);
    assert_eq!(outline(&game, "jinx"), [Some((None, None)), Some((None, Some(3.0)))]);
    assert_eq!(outline(&game, "sweep"), [Some((None, None)), Some((None, Some(10.0)))]);
    game.server.set_visibility(game.id("health"), Visibility::Owner);
    game.settle();
    assert_eq!(outline(&game, "zap"), [Some((None, None)), Some((None, Some(10.0)))]);
}
