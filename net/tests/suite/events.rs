use maniple::net::*;
use maniple::*;

use crate::support::*;

fn hits(game: &mut Game) -> Vec<HitEvent> {
    let hit = |event| if let ClientEvent::Hit(hit) = event { Some(hit) } else { None };
    game.client.drain_events().filter_map(hit).collect()
}

#[test]
fn every_hit_arrives_once_over_a_bad_link() {
    for seed in 0..5 {
        let mut game = Game::new();
        game.world
            .apply(ChangeAttribute::new(game.near, game.id("health"), ChangeOp::Set, 1e6))
            .unwrap();
        game.over_bad_links(seed, 120, |game, frame| {
            let amounts = (1..=20).map(|place| 20 * frame + place).filter(|_| frame < 30);
            amounts.for_each(|amount| game.hit(game.hero, game.near, amount as f32));
        });
        let mut amounts =
            Vec::from_iter(hits(&mut game).iter().map(|hit| hit.health_damage.unwrap() as u32));
        amounts.sort_unstable();
        assert_eq!(amounts, Vec::from_iter(1..=600));
    }
}

#[test]
fn a_kill_is_told_with_its_place_though_its_victim_is_gone() {
    let mut game = Game::new();
    game.hit(game.hero, game.near, 500.0);
    game.world.tick(FRAME).unwrap();
    game.settle();
    let events = Vec::from_iter(game.client.drain_events());
    let [ClientEvent::Hit(hit), ClientEvent::Kill(kill)] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!((hit.target, hit.health_damage, hit.killed), (game.near, Some(100.0), true));
    assert_eq!(
        (kill.entity, kill.source, kill.position),
        (game.near, Some(game.hero), Some([5.0, 0.0, 0.0]))
    );
    assert_eq!(game.seen(), [game.hero]);
}

#[test]
fn a_hit_names_its_ability_and_effect() {
    let mut game = Game::new();
    game.ask("zap");
    game.settle();
    let [HitEvent { definition, ability, effect, source, .. }] = hits(&mut game)[..] else {
        panic!("one hit")
    };
    assert_eq!((definition, source), (Some(game.id("fire")), Some(game.hero)));
    assert_eq!((ability, effect), (Some(game.id("zap")), Some(game.id("singe"))));
}

#[test]
fn a_hit_on_an_entity_that_comes_or_goes_between_two_updates_is_not_told() {
    let mut game = Game::new();
    game.hit(game.hero, game.far, 1.0);
    game.place(game.far, 1.0);
    game.place(game.near, 50.0);
    game.hit(game.hero, game.near, 1.0);
    game.settle();
    assert_eq!((hits(&mut game), game.seen()), (vec![], vec![game.hero, game.far]));
}

#[test]
fn the_amount_of_a_hit_is_as_hidden_as_its_pool() {
    let mut game = Game::new();
    for victim in [game.hero, game.near] {
        game.world.apply(Damage::new(game.id("theft"), victim, 4.0).with_source(game.far)).unwrap();
    }
    game.settle();
    let told = Vec::from_iter(hits(&mut game).iter().map(|hit| (hit.source, hit.health_damage)));
    assert_eq!(told, [(None, Some(4.0)), (None, None)]);
}
