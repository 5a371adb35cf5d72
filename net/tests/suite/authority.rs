use maniple::net::*;
use maniple::*;

use crate::support::*;

/// Where the first request begins in an early packet: after the envelope, a sequence, the
/// acknowledgements and a key. Its first two bytes are its source's serial and index.
const FIRST_REQUEST: usize = 11 + 1 + 17 + 1;

#[test]
fn an_owners_activation_runs_on_the_server() {
    let mut game = Game::new();
    game.ask("zap");
    game.settle();
    assert_eq!((game.value(game.hero, "mana"), game.value(game.near, "health")), (30.0, 90.0));
    assert_eq!(game.answers(), [Ok(())]);
}

#[test]
fn a_client_does_not_ask_for_an_entity_that_it_does_not_own() {
    let mut game = Game::new();
    assert_eq!(
        game.client.activate(Action::new(game.near, game.id("wave"))),
        Err(NetError::NotOwned)
    );
    assert_eq!(game.client.cancel(game.near), Err(NetError::NotOwned));
}

#[test]
fn a_forged_request_for_anothers_entity_is_rejected() {
    for is_cancel in [false, true] {
        let mut game = Game::new();
        game.server.connect(ClientId(2)).unwrap();
        game.server.set_owner(game.near, ClientId(2)).unwrap();
        if is_cancel {
            game.world
                .apply(Activate::new(game.near, game.id("fireball")).with_target(game.hero))
                .unwrap();
            game.client.cancel(game.hero).unwrap();
        } else {
            game.ask("bribe");
        }
        let packet =
            forged(&game.input(), |packet| packet[FIRST_REQUEST + 1] = game.near.index() as u8);
        let before = game.world.state_hash();
        game.receive(&packet).unwrap();
        game.download();
        assert_eq!(
            (game.answers(), game.world.state_hash()),
            (vec![Err(Rejection::NotOwned)], before)
        );
    }
}

#[test]
fn a_request_that_arrives_after_its_entity_changed_hands_is_rejected() {
    let mut game = Game::new();
    game.ask("zap");
    game.server.set_owner(game.hero, None).unwrap();
    game.settle();
    assert_eq!(
        (game.answers(), game.value(game.hero, "mana")),
        (vec![Err(Rejection::NotOwned)], 50.0)
    );
    assert_eq!((game.client.owned().count(), game.shown_value(game.hero, "mana")), (0, Some(50.0)));
}

#[test]
fn ownership_does_not_pass_to_the_next_entity_in_a_slot() {
    // The request names the old handle, or is forged to name the new.
    for serial in [1, 2] {
        let mut game = Game::new();
        game.ask("bribe");
        game.world.apply(Destroy::new(game.hero)).unwrap();
        let heir = spawn(&mut game.world, 0.0);
        assert_eq!((heir.index(), heir.serial()), (game.hero.index(), 2));
        let packet = forged(&game.input(), |packet| packet[FIRST_REQUEST] = serial);
        game.receive(&packet).unwrap();
        game.download();
        assert_eq!(
            (game.answers(), game.value(heir, "gold")),
            (vec![Err(Rejection::NotOwned)], 70.0)
        );
        assert_eq!((game.server.owner(heir), game.server.owner(game.hero)), (None, None));
        assert_eq!(game.client.owned().count(), 0);
    }
}

#[test]
fn a_hidden_target_gets_the_same_answer_as_one_that_never_was() {
    let mut game = Game::new();
    for target in [game.far, Entity::from_parts(9, 1).unwrap()] {
        game.client.activate(Action::new(game.hero, game.id("zap")).with_target(target)).unwrap();
    }
    game.settle();
    assert_eq!(game.answers(), [Err(Rejection::UnseenTarget); 2]);
    assert_eq!(game.value(game.far, "health"), 100.0);
}

#[test]
fn a_fault_of_the_world_comes_back_with_what_is_at_fault() {
    let mut game = Game::new();
    game.world.apply(ChangeAttribute::new(game.hero, game.id("mana"), ChangeOp::Set, 1.0)).unwrap();
    game.ask("zap");
    game.settle();
    let [Err(Rejection::Fault(fault))] = game.answers()[..] else { panic!("it is rejected") };
    assert!(matches!(fault, Fault::Insufficient { attribute, .. } if attribute == game.id("mana")));
}

#[test]
fn each_request_runs_once_and_gets_one_answer_over_a_bad_link() {
    for seed in 0..5 {
        let (mut game, mut keys) = (Game::new(), Vec::new());
        game.over_bad_links(seed, 120, |game, frame| {
            game.world.tick(FRAME).unwrap();
            keys.extend((frame < 60).then(|| game.ask("bribe")));
        });
        let answer =
            |event| if let ClientEvent::Answer(answer) = event { answer } else { unreachable!() };
        let answers = Vec::from_iter(game.client.drain_events().map(answer));
        assert_eq!(Vec::from_iter(answers.iter().map(|answer| answer.key)), keys);
        assert!(answers.iter().all(|answer| answer.result.is_ok()));
        assert_eq!(game.value(game.hero, "gold"), 70.0 - 60.0);
    }
}

#[test]
fn requests_past_the_rate_are_rejected_until_the_worlds_time_has_passed() {
    let mut game = Game::with(ServerSettings::new().with_request_rate(2, 3));
    let accepted = |game: &mut Game| {
        (0..5).for_each(|_| _ = game.ask("wave"));
        game.settle();
        let answers = game.answers();
        assert!(
            answers.iter().all(|answer| matches!(answer, Ok(()) | Err(Rejection::RateLimited)))
        );
        answers.iter().flatten().count()
    };
    let counts = [0, 0, 1, 100].map(|wait| {
        game.world.tick(seconds(wait)).unwrap();
        accepted(&mut game)
    });
    assert_eq!(counts, [3, 0, 2, 3]);
}

#[test]
fn at_most_32_requests_wait_for_an_answer() {
    let mut game = Game::new();
    (0..32).for_each(|_| _ = game.ask("wave"));
    assert_eq!(game.client.cancel(game.hero), Err(NetError::TooManyRequests));
    game.settle();
    assert_eq!(game.client.cancel(game.hero).map(RequestKey::get), Ok(33));
}

#[test]
fn a_client_that_leaves_gives_up_its_entities_and_its_place() {
    let mut game = Game::with(ServerSettings::new().with_clients(1));
    assert_eq!(game.server.connect(ClientId(2)), Err(NetError::TooManyClients));
    assert_eq!(game.server.set_owner(game.near, ClientId(2)), Err(NetError::UnknownClient));
    game.server.disconnect(ID).unwrap();
    let packet = game.input();
    assert_eq!(
        (game.receive(&packet), game.server.owner(game.hero)),
        (Err(NetError::UnknownClient), None)
    );
    assert_eq!((game.server.connect(ClientId(2)), game.update().len()), (Ok(()), 0));
}
