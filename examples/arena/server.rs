//! The server: the only process with a world.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::process::{Child, Command, Stdio};

use maniple::net::{ClientId, Interest, NetError, Server, ServerSettings, Visibility};
use maniple::{HostError, Query, Spawn, World};
use renet::{ConnectionConfig, RenetServer, ServerEvent};
use renet_netcode::{
    ConnectToken, NetcodeServerTransport, ServerAuthentication, ServerConfig, generate_random_bytes,
};

use crate::{CHANNEL, FRAME, MOST_FRAMES, now, rules};

const PROTOCOL: u64 = 1;
const WOLVES: usize = 6;
const SIGHT: f32 = 40.0;
const FRAMES_PER_UPDATE: u32 = 3;

/// A player's process, which does not outlive the server.
struct Player(Child);

impl Drop for Player {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Starts a player with a token that only this server accepts.
fn invite(
    mut command: Command,
    id: u64,
    to: SocketAddr,
    key: &[u8; 32],
) -> Result<Player, HostError> {
    let token = ConnectToken::generate(now()?, PROTOCOL, 120, id, 15, vec![to], None, key)?;
    let mut player = Player(command.stdin(Stdio::piped()).spawn()?);
    token.write(&mut player.0.stdin.take().ok_or("the player has no input")?)?;
    Ok(player)
}

/// Runs until both players have left. The second joins once the first has drawn blood.
pub fn run(player_command: impl Fn() -> Command) -> Result<(), HostError> {
    let rules = rules()?;
    let (hero, wolf) = (rules.id("hero")?, rules.id("wolf")?);
    let settings = ServerSettings::new()
        .with_visibility(rules.id("mana")?, Visibility::Owner)
        .with_visibility(rules.id("cunning")?, Visibility::Server);
    let (mut world, mut server) = (World::new(rules), Server::new(settings)?);
    world.log_events(Server::EVENTS);
    // Each player's hero stands in reach of its own half of the pack.
    for place in 0..WOLVES {
        let x = if place % 2 == 0 { -20.0 } else { 20.0 };
        world.apply(Spawn::new(wolf).with_position([x, place as f32, 0.0]))?;
    }

    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    let (address, private_key) = (socket.local_addr()?, generate_random_bytes());
    let config = ServerConfig {
        current_time: now()?,
        max_clients: 2,
        protocol_id: PROTOCOL,
        public_addresses: vec![address],
        authentication: ServerAuthentication::Secure { private_key },
    };
    let mut transport = NetcodeServerTransport::new(config, socket)?;
    let mut renet = RenetServer::new(ConnectionConfig::default());
    println!("server: listening on {address}");
    let mut players = vec![invite(player_command(), 1, address, &private_key)?];

    for frame in 0..MOST_FRAMES {
        renet.update(FRAME);
        transport.update(FRAME, &mut renet)?;
        while let Some(event) = renet.get_event() {
            match event {
                ServerEvent::ClientConnected { client_id } => {
                    let (id, x) = (ClientId(client_id), if client_id == 1 { -15.0 } else { 15.0 });
                    let entity = world.apply(Spawn::new(hero).with_position([x, -5.0, 0.0]))?;
                    server.connect(id)?;
                    server.set_owner(entity, id)?;
                    server.set_interest(id, Interest::around(entity, SIGHT))?;
                    println!("server: player {client_id} joins at tick {}", world.ticks());
                }
                ServerEvent::ClientDisconnected { client_id, .. } => {
                    server.disconnect(ClientId(client_id))?
                }
            }
        }
        for id in renet.clients_id() {
            while let Some(packet) = renet.receive_message(id, CHANNEL) {
                match server.receive(&mut world, ClientId(id), &packet) {
                    Ok(()) | Err(NetError::Stale) => {}
                    Err(error) => println!("server: player {id}: {error}"),
                }
            }
        }

        world.tick(FRAME)?;
        if players.len() == 1 && !world.logged().damage_applied().is_empty() {
            players.push(invite(player_command(), 2, address, &private_key)?);
        }
        server.publish(&world);
        world.clear_events();
        if frame % FRAMES_PER_UPDATE == 0 {
            server.send(&world, |id, packet| renet.send_message(id.0, CHANNEL, packet.to_vec()));
        }
        transport.send_packets(&mut renet);

        let exits = players.iter_mut().map(|player| player.0.try_wait());
        let exits = exits.collect::<Result<Vec<_>, _>>()?;
        if exits.iter().flatten().any(|exit| !exit.success()) {
            return Err("a player has failed".into());
        } else if exits.iter().all(Option::is_some) {
            let left = world.entities(&Query::new()).filter(|unit| unit.template() == wolf).count();
            println!("server: {left} of {WOLVES} wolves are left at tick {}", world.ticks());
            return if left == 0 { Ok(()) } else { Err("the players left too soon".into()) };
        }
        std::thread::sleep(FRAME);
    }
    Err("the players did not finish".into())
}
