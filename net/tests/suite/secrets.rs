use maniple::net::*;
use maniple::*;

use crate::support::*;

#[test]
fn an_attribute_can_be_for_the_owner_or_for_the_server() {
    let mut game = Game::new();
    let shown = |game: &Game| {
        [game.hero, game.near]
            .map(|mage| ["mana", "gold", "luck"].map(|name| game.shown_value(mage, name)))
    };
    let (owned, other) = ([Some(50.0), Some(70.0), None], [Some(50.0), None, None]);
    assert_eq!(shown(&game), [owned, other]);
    game.server.set_owner(game.hero, None).unwrap();
    game.server.set_owner(game.near, ID).unwrap();
    game.settle();
    assert_eq!(shown(&game), [other, owned]);
}

/// Two worlds differ in all that the client may not see, and it is sent the very same bytes.
#[test]
fn what_is_hidden_changes_no_byte_of_any_packet() {
    let bytes = |secret: u8| {
        let mut game = Game::unconnected(ServerSettings::new());
        let Game { hero, near, far, .. } = game;
        let other = spawn(&mut game.world, 60.0);
        let (lurker, number) = (if secret == 1 { far } else { other }, f32::from(secret));
        game.world.apply(SetSeed::new(secret.into())).unwrap();
        game.world.apply(BindActor::new(ActorId(secret.into()), near)).unwrap();
        let mut bytes = game.settle();
        for (entity, attribute) in [(hero, "luck"), (near, "luck"), (near, "gold"), (far, "health")]
        {
            let change = ChangeAttribute::new(
                entity,
                game.id(attribute),
                ChangeOp::Add,
                9.0 * (number - 1.0),
            );
            game.world.apply(change).unwrap();
        }
        game.place(far, 50.0 + number);
        bytes.extend(game.settle());

        game.apply("ward", lurker, near);
        game.apply("hex", near, hero);
        game.apply("call_wolf", lurker, near);
        game.apply("fire", lurker, lurker);
        game.hit(lurker, near, 1.0);
        game.hit(near, lurker, number);
        game.world.apply(Damage::new(game.id("theft"), near, number)).unwrap();
        let cast = Activate::new(near, game.id("fireball")).with_target(lurker);
        let context = Context::new().with_source_id(secret.into());
        game.world.apply(cast.with_crit_roll(number / 4.0).with_context(context)).unwrap();
        game.apply("loose", near, lurker);
        game.apply("loose", far, other);
        bytes.extend(game.settle());
        assert_eq!((game.difference(), game.client.view().seed()), (None, 0));
        bytes
    };
    assert_eq!(bytes(1), bytes(2));
}

#[test]
fn a_source_is_named_only_while_it_is_seen() {
    let mut game = Game::new();
    game.apply("burn", game.far, game.near);
    let sources = [50.0, 9.0, 50.0].map(|x| {
        game.place(game.far, x);
        game.settle();
        game.shown(game.near).effects().next().unwrap().source
    });
    assert_eq!(sources, [None, Some(game.far), None]);
}

#[test]
fn a_breakdown_lacks_what_an_effect_sampled() {
    let mut game = Game::new();
    game.apply("ward", game.hero, game.near);
    game.settle();
    let breakdown = game.shown(game.near).breakdown(game.id("armor")).unwrap();
    assert_eq!(
        (breakdown.base, breakdown.value, breakdown.modifiers[0].magnitude),
        (0.0, 1.0, None)
    );
}

#[test]
fn with_a_set_a_projectile_shows_only_if_both_of_its_parties_do() {
    let mut game = Game::new();
    game.server.set_interest(ID, Interest::new().with_entities([game.near])).unwrap();
    for (source, target) in [(game.far, game.near), (game.near, game.far), (game.near, game.hero)] {
        game.apply("loose", source, target);
    }
    game.settle();
    let parties =
        Vec::from_iter(game.client.view().flights().map(|flight| (flight.source, flight.target)));
    assert_eq!(parties, [(game.near, game.hero)]);
}

#[test]
fn an_answer_names_no_hidden_attribute() {
    let mut game = Game::new();
    game.learn("pray");
    game.ask("pray");
    game.settle();
    assert_eq!(game.answers(), [Err(Rejection::Hidden)]);
}

#[test]
fn only_an_owner_has_the_parameters_of_a_grant_and_never_stale_ones() {
    let text = RULES.replace("\"wave\"]", "\"wave\"]\nparams = { wave = { force = 1 } }");
    let mut game = Game::unconnected(ServerSettings::new());
    game.world.patch(rules(&text)).unwrap();
    game.client = Client::new(game.world.definitions().clone()).unwrap();
    game.settle();
    let wave = game.id("wave");
    let has_params =
        |game: &Game| [game.hero, game.near].map(|mage| game.shown(mage).params(wave).is_some());
    assert_eq!(has_params(&game), [true, false]);
    game.world.apply(Revoke::new(game.hero, wave)).unwrap();
    game.learn("wave");
    assert_eq!(has_params(&game), [false, false]);
}
