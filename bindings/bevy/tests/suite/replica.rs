//! A client's app shows what the server lets it see.

use bevy_app::App;
use bevy_maniple::prelude::*;
use maniple::net::{Client, ClientId, Interest, Server, ServerSettings};

use crate::support::*;

#[test]
fn a_replicas_entities_come_move_and_go_with_the_servers_units() {
    let (mut host, [hero, rival]) = orcs([0.0, 500.0]);
    let (mut server, player) = (Server::new(ServerSettings::new()).unwrap(), ClientId(1));
    server.connect(player).unwrap();
    server.set_interest(player, Interest::around(host.unit(hero), 30.0)).unwrap();
    let mut guest = app_with(ManiplePlugin::default());
    guest.insert_resource(Replica::new(Client::new(rules(GAME)).unwrap()));
    let mut seen_with_rival_at = |guest: &mut App, x| {
        host.put(rival, [x, 0.0, 0.0]);
        host.update();
        let mut replica = guest.world_mut().resource_mut::<Replica>();
        server.receive(host.engine(), player, replica.send().unwrap()).unwrap();
        server.send(host.combat(), |_, packet| replica.receive(packet).unwrap());
        guest.update();
        Vec::from_iter(guest.shown().iter().map(|&(entity, _)| guest.translation(entity)[0]))
    };
    assert_eq!(seen_with_rival_at(&mut guest, 500.0), [0.0]);
    assert_eq!(seen_with_rival_at(&mut guest, 8.0), [0.0, 8.0]);

    // Only the server can take a unit away.
    let shown = guest.shown()[1].0;
    guest.world_mut().despawn(shown);
    assert_eq!(seen_with_rival_at(&mut guest, 4.0), [0.0, 4.0]);
    assert_eq!(seen_with_rival_at(&mut guest, 2.0), [0.0, 2.0]);
    assert_eq!(seen_with_rival_at(&mut guest, 500.0), [0.0]);

    guest.world_mut().remove_resource::<Replica>();
    guest.update();
    assert_eq!(guest.shown(), []);
}
