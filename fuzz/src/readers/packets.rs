//! The packets that a client receives, and those that a server does.
//!
//! The first byte of an input says how far a small match has got. The rest is packets, each after two
//! bytes of length. Each is read as it is and then with its checksum made right, or no mutation would
//! get past that.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use maniple::net::{
    Action, Client, ClientId, Interest, NetError, Server, ServerSettings, Visibility, reseal,
};
use maniple::scenario::{Format, parse_definitions};
use maniple::{
    AbilityId, Activate, ApplyEffect, Definitions, Entity, Parallelism, Query, Selector, Spawn,
    View, World,
};

use super::Reading;

const FRAME: Duration = Duration::from_millis(50);
const MOST_FRAMES: u8 = 16;
const ID: ClientId = ClientId(1);

static RULES: LazyLock<Arc<Definitions>> = LazyLock::new(|| {
    Arc::new(parse_definitions(include_str!("packets.toml"), Format::Toml).expect("valid rules"))
});

struct Match {
    world: World,
    server: Server,
    client: Client,
    mages: Vec<Entity>,
}

impl Match {
    /// The match after as many frames as `choice` says.
    fn new(choice: u8) -> Self {
        let id = |name| RULES.id(name).expect("the rules have it");
        let settings = ServerSettings::new()
            .with_packets(600, 8)
            .with_visibility(id("mana"), Visibility::Owner)
            .with_visibility(id("luck"), Visibility::Server);
        let (mut world, mut server) =
            (World::new(RULES.clone()), Server::new(settings).expect("valid"));
        world.set_parallelism(Parallelism::Serial);
        world.log_events(Server::EVENTS);
        let mage = Spawn::new(RULES.id("mage").expect("the rules have it"));
        let spawn = |x| world.apply(mage.clone().with_position([x, 0.0, 0.0])).expect("room");
        let mages = Vec::from([0.0, 2.0, 4.0, 50.0].map(spawn));
        // So many that its record takes fragments.
        let blessing = ApplyEffect::new(RULES.id("blessing").expect("the rules have it"), mages[2]);
        (0..50).for_each(|_| _ = world.apply(blessing.clone().with_source(mages[1])));
        server.connect(ID).expect("room");
        server.set_owner(mages[0], ID).expect("connected");
        server.set_interest(ID, Interest::around(mages[0], 10.0)).expect("connected");
        let client =
            Client::new(RULES.clone()).expect("room").with_session(7).with_most_slots(4096);
        let mut game = Self { world, server, client, mages };
        (0..choice % MOST_FRAMES).for_each(|_| game.frame());
        game
    }

    /// Has the client act, and returns its packet.
    fn client_turn(&mut self) -> Vec<Vec<u8>> {
        let (abilities, turn) = (RULES.ids::<AbilityId>(), self.world.ticks() as usize);
        let action = Action::new(self.mages[0], abilities[turn / 2 % abilities.len()]);
        let is_aimed = RULES.id("mortar") == Ok(abilities[turn / 2 % abilities.len()]);
        _ = match turn % 7 {
            _ if is_aimed && turn % 2 == 0 => self.client.activate(action.with_point([3.0; 3])),
            _ if is_aimed => self.client.activate(action.with_direction([1.0; 3])),
            6 => self.client.cancel(self.mages[0]),
            _ => self.client.activate(action.with_target(self.mages[1 + turn % 3])),
        };
        self.client.send().map(<[u8]>::to_vec).into_iter().collect()
    }

    /// Ticks, and returns the server's packets.
    fn server_turn(&mut self) -> Vec<Vec<u8>> {
        let (Self { world, server, mages, .. }, mut packets) = (self, Vec::new());
        let abilities = RULES.ids::<AbilityId>();
        let ability = abilities[world.ticks() as usize % abilities.len()];
        _ = world.apply(Activate::new(mages[2], ability).with_target(mages[1]));
        world.tick(FRAME).expect("no host code runs");
        server.publish(world);
        world.clear_events();
        server.send(world, |_, packet| packets.push(packet.to_vec()));
        packets
    }

    fn upload(&mut self) {
        for packet in self.client_turn() {
            _ = self.server.receive(&mut self.world, ID, &packet);
        }
    }

    fn frame(&mut self) {
        self.upload();
        self.server_turn().iter().for_each(|packet| _ = self.client.receive(packet));
    }
}

fn join(choice: u8, packets: Vec<Vec<u8>>) -> Vec<u8> {
    let framed = |packet: Vec<u8>| (packet.len() as u16).to_le_bytes().into_iter().chain(packet);
    [choice].into_iter().chain(packets.into_iter().flat_map(framed)).collect()
}

/// Gives `receive` each packet, and returns the first refusal of one whose checksum was right.
fn feed(mut bytes: &[u8], mut receive: impl FnMut(&[u8]) -> Result<(), NetError>) -> Reading {
    let mut result = Ok(());
    while let Some((&length, rest)) = bytes.split_first_chunk() {
        let packet;
        (packet, bytes) = rest.split_at(rest.len().min(u16::from_le_bytes(length).into()));
        let mut sealed = packet.to_vec();
        reseal(&mut sealed);
        assert!(sealed == packet || receive(packet).is_err(), "a broken seal is accepted");
        result = result.and(receive(&sealed));
    }
    Ok(result?)
}

/// A valid input for [`read_as_client`]: an update, or at times a refusal.
pub fn sample_for_client(seed: u64) -> Vec<u8> {
    let mut game = Match::new(seed as u8);
    if seed % 8 == 7 {
        game.server.connect(ID).expect("connected");
    }
    game.upload();
    join(seed as u8, game.server_turn())
}

/// Gives a client the packets of `input`, and then reads its replica and plays on.
///
/// # Panics
/// If a packet that is refused changes what the client shows.
pub fn read_as_client(input: &[u8]) -> Reading {
    let (&choice, bytes) = input.split_first().ok_or("no input")?;
    let mut game = Match::new(choice);
    game.upload();
    let result = feed(bytes, |packet| {
        let client = &mut game.client;
        client.drain_events().for_each(drop);
        let shown = |client: &Client| (client.view().state_hash(), client.status().clone());
        let before = shown(client);
        client.receive(packet).inspect_err(|_| {
            assert_eq!((shown(client), client.drain_events().len()), (before, 0));
        })
    });
    for _ in 0..2 {
        read_all(game.client.view());
        game.client.advance(Duration::from_secs(1));
        game.frame();
    }
    result
}

fn read_all(view: &View) {
    let mut found = Vec::new();
    view.flights().for_each(|flight| _ = view.flight(flight.id));
    view.zones().for_each(drop);
    for unit in view.entities(&Query::new()) {
        _ = (unit.owner(), unit.time_left(), unit.forced_move());
        let entity = unit.entity();
        _ = (view.snapshot(entity), unit.lifecycle(), unit.is_dead(), unit.effects().count());
        unit.attributes().for_each(|(attribute, _)| _ = unit.breakdown(attribute));
        for state in unit.abilities() {
            _ = view.preview(&Activate::new(entity, state.ability).with_target(entity));
        }
        let around = Selector::nearest(unit.position().unwrap_or_default(), 2);
        view.select(&around, &Query::new(), &mut found);
    }
}

/// A valid input for [`read_as_server`]: a hello, or two packets of requests.
pub fn sample_for_server(seed: u64) -> Vec<u8> {
    let mut game = Match::new(seed as u8);
    let count = if game.world.ticks() == 0 { 1 } else { 2 };
    join(seed as u8, (0..count).flat_map(|_| game.client_turn()).collect())
}

/// Gives a server the packets of `input`, and then plays on.
///
/// # Panics
/// If a packet that is refused changes the world, or any packet acts for what its client does not own.
pub fn read_as_server(input: &[u8]) -> Reading {
    let (&choice, bytes) = input.split_first().ok_or("no input")?;
    let mut game = Match::new(choice);
    let result = feed(bytes, |packet| {
        let Match { world, server, mages, .. } = &mut game;
        let casts = |world: &World| {
            let others = mages[1..].iter().filter_map(|&mage| world.get(mage));
            Vec::from_iter(others.map(|unit| (unit.lifecycle(), Vec::from_iter(unit.abilities()))))
        };
        let (hash, before) = (world.state_hash(), casts(world));
        let result = server.receive(world, ID, packet);
        assert!(result.is_ok() || world.state_hash() == hash, "a refused packet changed the world");
        assert_eq!(casts(world), before);
        result
    });
    (0..2).for_each(|_| game.frame());
    result
}
