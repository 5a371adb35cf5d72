//! A server with one client, whose packets a test carries by hand.

use std::time::Duration;

use maniple::net::*;
use maniple::scenario::{Format, parse_definitions};
use maniple::*;
use maniple_fuzz::netplay::{Link, Sight};

pub const RULES: &str = include_str!("rules.toml");
pub const ID: ClientId = ClientId(1);
pub const FRAME: Duration = Duration::from_millis(50);

pub fn rules(text: &str) -> Definitions {
    parse_definitions(text, Format::Toml).unwrap()
}

pub fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub struct Game {
    pub world: World,
    pub server: Server,
    pub settings: ServerSettings,
    pub client: Client,
    /// The client's, at the origin. It sees 10 around.
    pub hero: Entity,
    /// At 5 and at 50.
    pub near: Entity,
    pub far: Entity,
}

impl Game {
    /// The client is playing, and has acknowledged everything.
    pub fn new() -> Self {
        Self::with(ServerSettings::new())
    }

    pub fn with(settings: ServerSettings) -> Self {
        let mut game = Self::unconnected(settings);
        game.settle();
        game
    }

    /// No packet has been sent.
    pub fn unconnected(settings: ServerSettings) -> Self {
        let mut world = World::new(rules(RULES));
        world.log_events(Server::EVENTS);
        let settings = settings
            .with_visibility(world.definitions().id("gold").unwrap(), Visibility::Owner)
            .with_visibility(world.definitions().id("luck").unwrap(), Visibility::Server);
        let mut server = Server::new(settings.clone()).unwrap();
        let [hero, near, far] = [0.0, 5.0, 50.0].map(|x| spawn(&mut world, x));
        server.connect(ID).unwrap();
        server.set_owner(hero, ID).unwrap();
        server.set_interest(ID, Interest::around(hero, 10.0)).unwrap();
        let client = Client::new(rules(RULES)).unwrap().with_session(1);
        Self { world, server, settings, client, hero, near, far }
    }

    pub fn id<I: NamedId>(&self, name: &str) -> I {
        self.world.definitions().id(name).unwrap()
    }

    /// Has the client ask for the hero's `ability`, on the near mage.
    pub fn ask(&mut self, ability: &str) -> RequestKey {
        self.client
            .activate(Action::new(self.hero, self.id(ability)).with_target(self.near))
            .unwrap()
    }

    /// Grants the hero `ability`, and tells the client.
    pub fn learn(&mut self, ability: &str) -> Action {
        self.world.apply(Grant::new(self.hero, self.id(ability))).unwrap();
        self.settle();
        Action::new(self.hero, self.id(ability))
    }

    pub fn input(&mut self) -> Vec<u8> {
        self.client.send().unwrap().to_vec()
    }

    pub fn receive(&mut self, packet: &[u8]) -> Result<(), NetError> {
        self.server.receive(&mut self.world, ID, packet)
    }

    pub fn upload(&mut self) {
        let packet = self.input();
        self.receive(&packet).unwrap();
    }

    /// The packets of an update.
    pub fn update(&mut self) -> Vec<Vec<u8>> {
        let mut packets = Vec::new();
        self.server.publish(&self.world);
        self.world.clear_events();
        self.server.send(&self.world, |_, packet| packets.push(packet.to_vec()));
        packets
    }

    /// Delivers an update, and returns its packets.
    pub fn download(&mut self) -> Vec<Vec<u8>> {
        let packets = self.update();
        packets.iter().for_each(|packet| self.client.receive(packet).unwrap());
        packets
    }

    /// Carries the client's packet, an update and its acknowledgement. Returns the update's bytes.
    pub fn settle(&mut self) -> Vec<u8> {
        self.upload();
        let bytes = self.download().concat();
        self.upload();
        bytes
    }

    /// Exchanges packets over bad links. `step` runs before each of the frames.
    pub fn over_bad_links(
        &mut self,
        seed: u64,
        frames: usize,
        mut step: impl FnMut(&mut Self, usize),
    ) {
        let [mut up, mut down] = [2 * seed, 2 * seed + 1].map(Link::new);
        let allow = |result| assert!(matches!(result, Ok(()) | Err(NetError::Stale)), "{result:?}");
        for frame in 0..frames {
            step(self, frame);
            up.send(&self.input());
            up.advance(FRAME).iter().for_each(|packet| allow(self.receive(packet)));
            self.update().iter().for_each(|packet| down.send(packet));
            down.advance(FRAME).iter().for_each(|packet| allow(self.client.receive(packet)));
        }
    }

    pub fn seen(&self) -> Vec<Entity> {
        self.client.view().entities(&Query::new()).map(|unit| unit.entity()).collect()
    }

    pub fn shown(&self, entity: Entity) -> EntityRef<'_> {
        self.client.view().get(entity).unwrap()
    }

    pub fn shown_value(&self, entity: Entity, attribute: &str) -> Option<f32> {
        self.shown(entity).attribute(self.id(attribute))
    }

    pub fn value(&self, entity: Entity, attribute: &str) -> f32 {
        self.world.attribute(entity, self.id(attribute)).unwrap()
    }

    pub fn answers(&mut self) -> Vec<Result<(), Rejection>> {
        let answer = |event| {
            if let ClientEvent::Answer(answer) = event { Some(answer.result) } else { None }
        };
        self.client.drain_events().filter_map(answer).collect()
    }

    pub fn hit(&mut self, source: Entity, target: Entity, amount: f32) {
        self.world.apply(Damage::new(self.id("fire"), target, amount).with_source(source)).unwrap();
    }

    pub fn apply(&mut self, effect: &str, source: Entity, target: Entity) {
        self.world.apply(ApplyEffect::new(self.id(effect), target).with_source(source)).unwrap();
    }

    pub fn place(&mut self, entity: Entity, x: f32) {
        self.world.apply(SetPosition::new(entity, [x, 0.0, 0.0])).unwrap();
    }

    /// How the replica differs from what lies within 10 of the hero.
    pub fn difference(&self) -> Option<String> {
        let sight = Sight {
            around: Some((self.hero, 10.0)),
            owned: [self.hero].into(),
            ..Sight::default()
        };
        sight.difference(&self.world, &self.settings, self.client.view())
    }
}

pub fn spawn(world: &mut World, x: f32) -> Entity {
    let mage = world.definitions().id("mage").unwrap();
    world.apply(Spawn::new(mage).with_position([x, 0.0, 0.0])).unwrap()
}

/// `packet` with an edit, and a right checksum.
pub fn forged(packet: &[u8], edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut packet = packet.to_vec();
    edit(&mut packet);
    reseal(&mut packet);
    packet
}
