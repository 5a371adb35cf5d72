use maniple::net::*;
use maniple::*;

use crate::support::*;

#[test]
fn other_rules_are_refused_and_both_sides_learn_the_fingerprints() {
    let (mut game, other) =
        (Game::unconnected(ServerSettings::new()), rules(&RULES.replace("20", "21")));
    let refusal = Refusal::Rules {
        server: game.world.definitions().fingerprint(),
        client: other.fingerprint(),
    };
    game.client = Client::new(other).unwrap();
    let hello = game.input();
    assert_eq!(game.receive(&hello), Err(refusal.clone().into()));
    game.download();
    assert_eq!((game.client.status(), game.seen()), (&Status::Refused(refusal), vec![]));
    assert_eq!(game.client.send(), None);
    assert!(game.update().is_empty() && !game.server.is_playing(ID));
}

#[test]
fn another_release_is_refused_by_name() {
    let mut game = Game::unconnected(ServerSettings::new());
    // The name of the release ends a hello, and a refusal.
    let later = |packet: &[u8]| forged(packet, |packet| *packet.last_mut().unwrap() = b'x');
    let hello = later(&game.input());
    let Err(NetError::Refused(Refusal::Release { server, client })) = game.receive(&hello) else {
        panic!("it is refused");
    };
    assert!(server.starts_with(env!("CARGO_PKG_VERSION")) && client.ends_with('x'));
    let refusal = later(&game.update()[0]);
    game.client.receive(&refusal).unwrap();
    assert_eq!(
        game.client.status(),
        &Status::Refused(Refusal::Release { server: client, client: server })
    );
}

#[test]
fn the_same_rules_under_other_ids_play_together() {
    let define = |names: [&str; 2]| {
        let mut rules = Definitions::new();
        for name in names {
            rules.declare_tag(name).unwrap();
            rules.define(name, AttributeDefinition::new()).unwrap();
            let cost = Cost::new(name, 1.0);
            rules.define(name, AbilityDefinition::new().with_cost(cost)).unwrap();
        }
        let unit = TemplateDefinition::new().with_attribute("a", 10.0).with_attribute("b", 20.0);
        rules.define("unit", unit.with_tag("a").with_ability("a").with_ability("b")).unwrap();
        rules
    };
    let mut game = Game::unconnected(ServerSettings::new());
    (game.world, game.server) = (World::new(define(["a", "b"])), Server::default());
    game.client = Client::new(define(["B", "A"])).unwrap();
    let unit = game.world.spawn(game.id("unit")).unwrap();
    game.server.connect(ID).unwrap();
    game.server.set_owner(unit, ID).unwrap();
    game.settle();

    let own = game.client.view().definitions().clone();
    assert_ne!(own.id::<AbilityId>("b"), Ok(game.id("b")));
    game.client.activate(Action::new(unit, own.id("b").unwrap())).unwrap();
    game.settle();
    let values = ["a", "b"].map(|name| game.shown(unit).attribute(own.id(name).unwrap()));
    let tags = ["a", "b"].map(|name| game.shown(unit).has_tag(own.id(name).unwrap()));
    assert_eq!((values, tags), ([Some(10.0), Some(19.0)], [true, false]));
}

#[test]
fn a_client_that_connects_again_keeps_its_entities_and_the_old_one_cannot_act() {
    let mut game = Game::new();
    game.apply("burn", game.near, game.hero);
    game.ask("zap");
    let late = game.input();
    game.server.connect(ID).unwrap();
    let mut old =
        std::mem::replace(&mut game.client, Client::new(rules(RULES)).unwrap().with_session(2));
    game.settle();
    assert_eq!((game.difference(), Vec::from_iter(game.client.owned())), (None, vec![game.hero]));

    assert_eq!(game.receive(&late), Err(Refusal::SessionEnded.into()));
    let packets = game.update();
    assert_eq!(game.client.receive(&packets[0]), Err(NetError::WrongSession));
    assert_eq!(
        packets.iter().map(|packet| old.receive(packet)).collect::<Vec<_>>(),
        [Ok(()), Err(NetError::WrongSession)]
    );
    game.client = old;
    assert_eq!(game.client.status(), &Status::Refused(Refusal::SessionEnded));
    assert_eq!(game.answers(), [Err(Rejection::SessionEnded)]);
    assert_eq!(
        (game.value(game.hero, "mana"), game.shown_value(game.hero, "mana")),
        (50.0, Some(50.0))
    );
}

#[test]
fn a_hello_cannot_take_over_a_session_that_is_under_way() {
    let mut game = Game::new();
    let hello = Client::new(rules(RULES)).unwrap().with_session(2).send().unwrap().to_vec();
    assert_eq!(game.receive(&hello), Err(NetError::OutOfTurn("a session is under way")));
    game.ask("wave");
    game.settle();
    assert_eq!(game.answers(), [Ok(())]);
}

#[test]
fn impossible_settings_are_refused() {
    let settings = ServerSettings::new;
    for settings in [
        settings().with_packets(599, 8),
        settings().with_packets(1200, 65),
        settings().with_request_rate(0, 1),
    ] {
        assert!(matches!(Server::new(settings), Err(NetError::Invalid(_))));
    }
}
