//! A player: it has the rules and a replica, and burns the wolves in its reach.

use std::io::Read;
use std::net::{Ipv4Addr, UdpSocket};

use maniple::net::{Action, Client, ClientEvent, NetError, Status};
use maniple::{AbilityId, Activate, Entity, Fault, HostError, Query, TemplateId, View};
use renet::{ConnectionConfig, RenetClient};
use renet_netcode::{ClientAuthentication, ConnectToken, NetcodeClientTransport};

use crate::{CHANNEL, FRAME, MOST_FRAMES, now, rules};

/// Plays until it has no wolf left in reach.
pub fn run(mut token: impl Read) -> Result<(), HostError> {
    let connect_token = ConnectToken::read(&mut token)?;
    let name = format!("player {}", connect_token.client_id);
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    let authentication = ClientAuthentication::Secure { connect_token };
    let mut transport = NetcodeClientTransport::new(now()?, authentication, socket)?;
    let mut renet = RenetClient::new(ConnectionConfig::default());

    let rules = rules()?;
    let (wolf, firebolt) = (rules.id("wolf")?, rules.id("firebolt")?);
    let mut client = Client::new(rules)?;
    let (mut casts, mut hits, mut kills) = (0, 0, 0);

    for _ in 0..MOST_FRAMES {
        renet.update(FRAME);
        transport.update(FRAME, &mut renet)?;
        client.advance(FRAME);
        while let Some(packet) = renet.receive_message(CHANNEL) {
            match client.receive(&packet) {
                Ok(()) | Err(NetError::Stale) => {}
                Err(error) => println!("{name}: {error}"),
            }
        }
        if let Status::Refused(refusal) = client.status() {
            return Err(refusal.clone().into());
        }
        for event in client.drain_events() {
            match event {
                ClientEvent::Answer(answer) => casts += u32::from(answer.result.is_ok()),
                ClientEvent::Hit(_) => hits += 1,
                ClientEvent::Kill(_) => kills += 1,
                _ => {}
            }
        }

        let hero = client.owned().next();
        if let Some(hero) = hero {
            match choose(client.view(), hero, firebolt, wolf) {
                Some((target, Ok(()))) => {
                    client.activate(Action::new(hero, firebolt).with_target(target))?;
                }
                Some((_, Err(_))) => {}
                None => {
                    println!(
                        "{name}: cast {casts} firebolts, and saw {hits} hits and {kills} kills"
                    );
                    transport.disconnect();
                    return if kills > 0 { Ok(()) } else { Err("no wolf was seen to die".into()) };
                }
            }
        }

        if renet.is_connected()
            && let Some(packet) = client.send()
        {
            renet.send_message(CHANNEL, packet.to_vec());
            transport.send_packets(&mut renet)?;
        }
        std::thread::sleep(FRAME);
    }
    Err("the fight did not end".into())
}

/// The first wolf that may be in reach, and whether the hero can cast at it now. The replica answers as
/// a world does, and already shows the casts that are on their way to the server.
fn choose(
    view: &View,
    hero: Entity,
    firebolt: AbilityId,
    wolf: TemplateId,
) -> Option<(Entity, Result<(), Fault>)> {
    let everyone = Query::new();
    let wolves = view.entities(&everyone).filter(|unit| unit.template() == wolf);
    let try_at = |target| view.can_activate(&Activate::new(hero, firebolt).with_target(target));
    wolves
        .map(|wolf| (wolf.entity(), try_at(wolf.entity()).map_err(|error| error.fault())))
        .find(|(_, verdict)| *verdict != Err(Fault::OutOfReach))
}
