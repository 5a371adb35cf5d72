//! Plays bindings/siege.toml from Rust. Its arguments are that file and siege-patched.toml.

use std::time::Duration;

use maniple::net::{Action, Client, ClientId, Interest, Server, ServerSettings};
use maniple::*;

const MAGES: usize = 64;
const TICKS: usize = 120;
const PLAYER: ClientId = ClientId(1);

fn main() -> Result<(), HostError> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, rules, patched] = &arguments[..] else {
        return Err("give the paths of siege.toml and siege-patched.toml".into());
    };
    let rules = load_definitions(rules)?;
    let (mage, team, pace) = (rules.id("mage")?, rules.id("team")?, rules.id("pace")?);
    let (firepot, call) = (rules.id("firepot")?, rules.id("call")?);
    let (mut client, mut world) = (Client::new(rules.clone())?, World::new(rules));
    world.apply(SetSeed::new(7))?;
    let drift = world.register_column::<f32>("drift")?;
    let mut mages = Vec::new();
    for place in 0..MAGES {
        let spawn = Spawn::new(mage)
            .with_position([2.0 * place as f32, 0.0, 0.0])
            .with_attribute(team, (place % 2) as f32)
            .with_column(drift, (place % 4) as f32 / 16.0);
        mages.push(world.apply(spawn)?);
    }
    let mut server = Server::new(ServerSettings::new())?;
    world.log_events(Server::EVENTS);
    server.connect(PLAYER)?;
    server.set_owner(mages[0], PLAYER)?;
    server.set_interest(PLAYER, Interest::around(mages[0], 30.0))?;

    for tick in 0..TICKS {
        if tick == 60 {
            let rules = load_definitions(patched)?;
            client = Client::new(rules.clone())?;
            world.patch(rules)?;
        }
        let columns: (_, _, AttributeId) = (Writable(PositionColumn), drift, pace);
        world.calculate_chunks(&Query::new(), columns, |_, (positions, drifts, paces)| {
            for row in 0..positions.len() {
                positions[row][1] += drifts[row] * paces[row];
            }
        })?;
        for place in (1..MAGES).filter(|place| place % 8 == tick % 8) {
            let Some([x, y, z]) = world.get(mages[place]).and_then(EntityRef::position) else {
                continue;
            };
            world.queue(match place % 5 {
                0 => Activate::new(mages[place], call),
                _ => Activate::new(mages[place], firepot).with_point([x + 6.0, y, z]),
            })?;
        }
        if tick % 60 == 10 {
            let firepot = client.view().definitions().id("firepot")?;
            client.activate(Action::new(mages[0], firepot).with_point([8.0, 0.0, 0.0]))?;
        }
        server.receive(&mut world, PLAYER, client.send().ok_or("the client was refused")?)?;
        world.tick(Duration::from_millis(50))?;
        server.publish(&world);
        world.clear_events();
        let mut packets = Vec::new();
        server.send(&world, |_, packet| packets.push(packet.to_vec()));
        packets.iter().try_for_each(|packet| client.receive(packet))?;
    }

    let summary = |view: &View| format!("{} entities, hash {:016x}", view.len(), view.state_hash());
    println!("world: {}; replica: {}", summary(&world), summary(client.view()));
    Ok(())
}
