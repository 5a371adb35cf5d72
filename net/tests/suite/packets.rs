use maniple::net::*;

use crate::support::*;

type Receive = fn(&mut Game, &[u8]) -> Result<(), NetError>;

/// A game, a packet that would change it, its limit, and how it is received: on each side.
fn sides() -> [(Game, Vec<u8>, usize, Receive); 2] {
    let [mut asking, mut asked] = [Game::new(), Game::new()];
    asking.ask("zap");
    asked.ask("zap");
    asked.upload();
    let (input, update) = (asking.input(), asked.update().remove(0));
    [
        (asking, input, 600, Game::receive),
        (asked, update, 1400, |game, packet| game.client.receive(packet)),
    ]
}

fn state(game: &mut Game) -> (u64, u64, usize) {
    (game.world.state_hash(), game.client.view().state_hash(), game.client.drain_events().len())
}

#[test]
fn a_damaged_packet_is_refused_by_cause_and_changes_nothing() {
    for (mut game, packet, most, receive) in sides() {
        let before = state(&mut game);
        for length in 0..packet.len() {
            assert_eq!(receive(&mut game, &packet[..length]), Err(NetError::Truncated));
        }
        // The two bytes after the checksum are the length.
        for bit in (0..4 * 8).chain(6 * 8..packet.len() * 8) {
            let mut flipped = packet.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(receive(&mut game, &flipped), Err(NetError::Corrupt));
        }
        let long = forged(&packet, |packet| packet.resize(most + 1, 0));
        assert_eq!(receive(&mut game, &long), Err(NetError::Oversized { length: most + 1, most }));
        // All but its last byte is sound.
        let spoilt = forged(&packet, |packet| packet.push(0xff));
        assert!(matches!(receive(&mut game, &spoilt), Err(NetError::Malformed(_))));
        let foreign = forged(&packet, |packet| packet[7] ^= 8);
        assert_eq!(receive(&mut game, &foreign), Err(NetError::WrongSession));
        assert_eq!(state(&mut game), before);

        assert_eq!(receive(&mut game, &packet), Ok(()));
        assert_ne!(state(&mut game), before);
        assert_eq!(receive(&mut game, &packet), Err(NetError::Stale));
    }
}

#[test]
fn a_packet_for_the_other_side_is_out_of_turn() {
    let [(mut game, input, ..), (_, update, ..)] = sides();
    assert!(matches!(game.receive(&update), Err(NetError::OutOfTurn(_))));
    assert!(matches!(game.client.receive(&input), Err(NetError::OutOfTurn(_))));
}

#[test]
fn an_input_that_skips_a_request_or_acknowledges_the_unsent_is_out_of_turn() {
    // The places of the newest acknowledged packet, and of the first request's key.
    for place in [12, 29] {
        let mut game = Game::new();
        game.ask("zap");
        let packet = forged(&game.input(), |packet| packet[place] += 1);
        assert!(matches!(game.receive(&packet), Err(NetError::OutOfTurn(_))));
        assert_eq!(game.value(game.hero, "mana"), 50.0);
    }
}

#[test]
fn an_answer_to_what_was_never_asked_is_out_of_turn() {
    let [_, (_, update, ..)] = sides();
    assert!(matches!(Game::new().client.receive(&update), Err(NetError::OutOfTurn(_))));
}

#[test]
fn an_update_that_a_later_one_has_overtaken_is_dropped() {
    let mut game = Game::new();
    game.place(game.near, 6.0);
    let earlier = game.update();
    game.place(game.near, 7.0);
    game.download();
    assert_eq!((game.client.receive(&earlier[0]), game.difference()), (Err(NetError::Stale), None));
}

#[test]
fn a_client_may_send_64_packets_between_two_updates() {
    let mut game = Game::new();
    game.update();
    (0..64).for_each(|_| game.upload());
    let packet = game.input();
    assert_eq!(game.receive(&packet), Err(NetError::TooManyPackets));
    game.update();
    assert_eq!(game.receive(&packet), Ok(()));
}

#[test]
fn an_entity_past_the_clients_most_slots_is_refused() {
    let mut game = Game::unconnected(ServerSettings::new());
    game.client = Client::new(rules(RULES)).unwrap().with_most_slots(1);
    game.upload();
    let packet = game.update().remove(0);
    assert!(matches!(game.client.receive(&packet), Err(NetError::NoRoom(_))));
    assert_eq!((game.client.status(), game.seen()), (&Status::Connecting, vec![]));
}
