use std::time::Duration;

use maniple::net::*;
use maniple::*;

use crate::support::*;

fn cooldown(game: &Game, ability: &str) -> Duration {
    game.shown(game.hero).ability(game.id(ability)).unwrap().cooldown
}

#[test]
fn a_cost_and_a_cooldown_show_at_once_and_damage_waits_for_the_server() {
    let mut game = Game::new();
    let shown = |game: &Game| {
        (
            game.shown_value(game.hero, "mana"),
            cooldown(game, "zap"),
            game.shown_value(game.near, "health"),
        )
    };
    game.ask("zap");
    assert_eq!(shown(&game), (Some(30.0), seconds(2), Some(100.0)));
    game.settle();
    assert_eq!(shown(&game), (Some(30.0), seconds(2), Some(90.0)));
}

#[test]
fn a_cast_shows_at_once_and_pays_nothing_yet() {
    let mut game = Game::new();
    game.ask("fireball");
    let cast = game.shown(game.hero).lifecycle().unwrap();
    assert_eq!(
        (cast.stage, cast.time_left, cast.target),
        (LifecycleStage::Casting, seconds(1), Some(game.near))
    );
    assert_eq!(game.shown_value(game.hero, "mana"), Some(50.0));
    game.settle();
    assert_eq!(game.difference(), None);
}

#[test]
fn what_is_predicted_is_what_the_server_does() {
    let mut game = Game::new();
    for ability in ["dash", "dash", "zap", "drain"] {
        game.ask(ability);
    }
    let shown = |game: &Game| {
        let hero = game.shown(game.hero);
        let run = hero.lifecycle().map(|run| (run.ability, run.stage, run.time_left));
        (Vec::from_iter(hero.attributes()), Vec::from_iter(hero.abilities()), run)
    };
    let predicted = shown(&game);
    let dash = game.shown(game.hero).ability(game.id("dash")).unwrap();
    assert_eq!((dash.charges, dash.cooldown), (Some(1), seconds(4)));
    game.settle();
    assert_eq!((shown(&game), game.answers()), (predicted, vec![Ok(()); 4]));
}

#[test]
fn a_rejection_undoes_its_prediction_and_no_other() {
    let mut game = Game::new();
    game.world.apply(ChangeTag::new(game.hero, game.id("Status.Silenced"), 1)).unwrap();
    game.ask("zap");
    game.upload();
    game.ask("bribe");
    game.download();
    assert!(matches!(game.answers()[..], [Err(Rejection::Fault(Fault::BlockedTag { .. }))]));
    assert_eq!(
        (game.shown_value(game.hero, "mana"), cooldown(&game, "zap")),
        (Some(50.0), Duration::ZERO)
    );
    assert_eq!(game.shown_value(game.hero, "gold"), Some(69.0));
}

#[test]
fn a_prediction_stays_on_top_of_news_that_lacks_it() {
    let mut game = Game::new();
    game.ask("zap");
    game.world.apply(ChangeAttribute::new(game.hero, game.id("mana"), ChangeOp::Add, 5.0)).unwrap();
    game.download();
    assert_eq!(game.shown_value(game.hero, "mana"), Some(35.0));
}

#[test]
fn over_a_bad_link_each_cost_shows_exactly_once_at_every_moment() {
    for seed in 0..5 {
        let (mut game, mut asked) = (Game::new(), 0.0);
        game.over_bad_links(seed, 120, |game, frame| {
            game.world.tick(FRAME).unwrap();
            if frame < 60 {
                game.ask("bribe");
                asked += 1.0;
            }
            assert_eq!(game.shown_value(game.hero, "gold"), Some(70.0 - asked), "frame {frame}");
        });
    }
}

#[test]
fn a_prediction_ends_even_if_the_server_finds_nothing_changed() {
    let mut game = Game::new();
    game.ask("bribe");
    game.upload();
    game.world.apply(ChangeAttribute::new(game.hero, game.id("gold"), ChangeOp::Add, 1.0)).unwrap();
    game.download();
    assert_eq!(game.shown_value(game.hero, "gold"), Some(70.0));
}

#[test]
fn a_value_that_needs_dice_or_a_hidden_attribute_waits_for_the_server() {
    let mut game = Game::new();
    let pools =
        |game: &Game| ["mana", "gold"].map(|name| game.shown_value(game.hero, name).unwrap());
    game.ask("gamble");
    assert_eq!((pools(&game), cooldown(&game, "gamble")), ([50.0, 63.0], Duration::ZERO));
    game.settle();
    assert_eq!(pools(&game), [47.0, 63.0]);
    assert!((seconds(11)..=seconds(16)).contains(&cooldown(&game, "gamble")));
}

#[test]
fn what_the_replica_would_refuse_is_still_asked_but_not_shown() {
    let mut game = Game::new();
    game.ask("zap");
    game.ask("zap");
    assert_eq!(game.shown_value(game.hero, "mana"), Some(30.0));
    game.settle();
    assert_eq!(game.answers(), [Ok(()), Err(Rejection::Fault(Fault::OnCooldown))]);
}

#[test]
fn a_cancellation_shows_at_once() {
    let mut game = Game::new();
    game.ask("fireball");
    game.upload();
    game.client.cancel(game.hero).unwrap();
    game.download();
    assert_eq!(game.shown(game.hero).lifecycle(), None);
    game.settle();
    assert_eq!((game.difference(), game.answers()), (None, vec![Ok(()); 2]));
}

#[test]
fn a_cast_holds_its_tags_at_once_and_a_cancellation_drops_them() {
    let mut game = Game::new();
    let holds = |game: &Game| game.shown(game.hero).tag_count(game.id("Busy.Aiming"));
    let mortar = game.learn("mortar");
    game.client.activate(mortar.with_target(game.near)).unwrap();
    assert_eq!(holds(&game), 1);
    game.settle();
    assert_eq!(holds(&game), 1);
    game.client.cancel(game.hero).unwrap();
    assert_eq!(holds(&game), 0);
}

#[test]
fn during_a_cast_only_an_ability_for_the_busy_is_predicted() {
    let mut game = Game::new();
    let parry = game.learn("parry");
    game.ask("fireball");
    game.ask("zap");
    game.client.activate(parry).unwrap();
    assert_eq!([cooldown(&game, "zap"), cooldown(&game, "parry")], [0, 10].map(seconds));
    assert_eq!(game.shown(game.hero).lifecycle().unwrap().ability, game.id("fireball"));
}

#[test]
fn a_cast_on_the_ground_is_predicted_with_its_point_unless_that_is_too_close() {
    let mut game = Game::new();
    let mortar = game.learn("mortar");
    let points = [1.0, 3.0].map(|x| {
        game.client.activate(mortar.with_point([x, 0.0, 0.0])).unwrap();
        game.shown(game.hero).lifecycle().and_then(|run| run.context?.point)
    });
    assert_eq!(points, [None, Some([3.0, 0.0, 0.0])]);
}

#[test]
fn a_hidden_cost_lets_no_prediction_past_a_condition_or_a_known_cost() {
    let mut game = Game::new();
    game.learn("execute");
    game.ask("execute");
    assert_eq!(game.shown_value(game.hero, "gold"), Some(70.0));
    game.settle();
    game.hit(game.hero, game.near, 60.0);
    game.settle();
    game.ask("execute");
    game.ask("execute");
    assert_eq!(game.shown_value(game.hero, "gold"), Some(10.0));
}

#[test]
fn an_activation_whose_condition_is_hidden_waits_for_the_server() {
    let mut game = Game::new();
    game.learn("hunch");
    game.ask("hunch");
    assert_eq!(cooldown(&game, "hunch"), Duration::ZERO);
    game.settle();
    assert_eq!(cooldown(&game, "hunch"), seconds(4));
}
