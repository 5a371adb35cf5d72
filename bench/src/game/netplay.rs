//! The game with a server and its clients, over a link that loses nothing.

use std::fmt;
use std::time::{Duration, Instant};

use maniple::net::{Client, ClientId, Interest, Server, ServerSettings};
use maniple::{Damage, EntityRef, Flight, HostError, Parallelism, Query, Selector, View};
use rayon::ThreadPoolBuilder;
use serde::Serialize;

use super::TICKS_PER_SECOND;
use super::battle::Battle;
use crate::random::Random;
use crate::rules::FIELD_SIZE;

const UPDATES_PER_SECOND: usize = 20;
const TICKS_PER_UPDATE: usize = TICKS_PER_SECOND / UPDATES_PER_SECOND;
/// Enough for the handshake and the first sight of every unit.
const JOINING_UPDATES: usize = 20;
/// Longer than a cast and the poison after it.
const CALMING_SECONDS: usize = 7;
/// The share of units that the fight hits between two updates.
const HIT_SHARE: f32 = 0.08;

/// The size of a game with clients.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct NetplaySetup {
    /// How many units live.
    pub units: usize,
    /// How many clients there are.
    pub clients: usize,
    /// How many units each should see.
    pub seen: usize,
    /// The simulated seconds to time.
    pub seconds: usize,
    /// The size of the thread pool.
    pub threads: usize,
}

/// What replicas cost. Bytes are those of whole packets, with their headers.
#[derive(Debug, Serialize)]
pub struct NetplayReport {
    /// What was played.
    #[serde(flatten)]
    pub setup: NetplaySetup,
    /// The mean in a replica at the end of the fight.
    pub entities_per_client: f64,
    /// The same for projectiles.
    pub projectiles_per_client: f64,
    /// Those that were missing, unwanted or different in a replica. All are compared once a second.
    pub wrong_entities: usize,
    /// The same for projectiles.
    pub wrong_projectiles: usize,
    /// What an update of a calm world has beyond one for a client that sees nothing, for each unit seen.
    pub bytes_per_idle_entity: f64,
    /// What a hit adds to an update, with no event.
    pub bytes_per_hit: f64,
    /// What its event adds to that.
    pub bytes_per_hit_event: f64,
    /// The mean to one client during the fight.
    pub kilobytes_per_second: f64,
    /// The mean time of the game's loop from one update to the next.
    pub game_ms: f64,
    /// That of `publish`, `send` and `receive`, for all clients.
    pub send_ms: f64,
    /// The ratio of those two.
    pub send_over_tick: f64,
}

/// The sums over some updates.
#[derive(Clone, Copy, Default)]
struct Meter {
    game: Duration,
    server: Duration,
    bytes: usize,
}

struct Hall {
    battle: Battle,
    server: Server,
    /// Each client, and the centre of what it sees.
    clients: Vec<(Client, [f32; 3])>,
    radius: f32,
    meter: Meter,
    /// An update's bytes, and the client and the end of each packet.
    bytes: Vec<u8>,
    packets: Vec<(usize, usize)>,
}

/// Plays the fight and checks the replicas. Then lets it die down, and counts the bytes of single changes.
///
/// # Errors
/// The setup is impossible, or a packet is refused.
pub fn netplay(setup: NetplaySetup) -> Result<NetplayReport, HostError> {
    if setup.seen == 0 || setup.seen > setup.units / 4 || setup.clients * setup.seconds == 0 {
        return Err(
            "there must be a client, a second, and at most a quarter of the units seen".into()
        );
    }
    ThreadPoolBuilder::new().num_threads(setup.threads).build()?.install(|| measure(setup))
}

fn measure(setup: NetplaySetup) -> Result<NetplayReport, HostError> {
    let mut hall = Hall::new(setup)?;
    hall.fight(JOINING_UPDATES)?;
    hall.meter = Meter::default();
    let mut wrong = [0; 2];
    for _ in 0..setup.seconds {
        hall.fight(UPDATES_PER_SECOND)?;
        wrong = hall.add_wrong(wrong);
    }
    let (fight, clients) = (hall.meter, setup.clients as f64);
    let projectiles = hall.count(View::flight_count) as f64;

    let entities = hall.count(View::len) as f64;
    hall.calm_down()?;
    let idle = hall.update()? as f64;
    let [bytes_per_hit, with_event] = [hall.hit_some(false, idle)?, hall.hit_some(true, idle)?];
    let [wrong_entities, wrong_projectiles] = hall.add_wrong(wrong);
    let bytes_per_idle_entity = hall.bytes_per_idle_entity()?;

    let updates = (setup.seconds * UPDATES_PER_SECOND) as f64;
    let [game_ms, send_ms] =
        [fight.game, fight.server].map(|sum| sum.as_secs_f64() * 1e3 / updates);
    Ok(NetplayReport {
        setup,
        entities_per_client: entities / clients,
        projectiles_per_client: projectiles / clients,
        wrong_entities,
        wrong_projectiles,
        bytes_per_idle_entity,
        bytes_per_hit,
        bytes_per_hit_event: with_event - bytes_per_hit,
        kilobytes_per_second: fight.bytes as f64 / 1e3 / clients / setup.seconds as f64,
        game_ms,
        send_ms,
        send_over_tick: send_ms / game_ms,
    })
}

impl Hall {
    /// Each client owns one unit, and sees a circle that lies wholly on the field.
    fn new(NetplaySetup { units, clients, seen, .. }: NetplaySetup) -> Result<Self, HostError> {
        let mut battle = Battle::new(units, Parallelism::Pool)?;
        battle.world.log_events(Server::EVENTS);
        let mut server = Server::new(ServerSettings::new().with_packets(1200, 64))?;
        let radius = FIELD_SIZE * (seen as f32 / units as f32 / std::f32::consts::PI).sqrt();
        let (mut random, mut found) = (Random::new(1), Vec::new());
        let join = |number| {
            let [x, y] = [(); 2].map(|()| random.between(radius, FIELD_SIZE - radius));
            let (id, centre) = (ClientId(number), [x, y, 0.0]);
            battle.world.select(&Selector::nearest(centre, 1), &Query::new(), &mut found);
            server.connect(id)?;
            server.set_owner(found[0].entity, id)?;
            server.set_interest(id, Interest::sphere(centre, radius))?;
            Ok((Client::new(battle.world.definitions().clone())?, centre))
        };
        let clients = (0..clients as u64).map(join).collect::<Result<_, HostError>>()?;
        let (meter, bytes, packets) = Default::default();
        Ok(Self { battle, server, clients, radius, meter, bytes, packets })
    }

    fn fight(&mut self, updates: usize) -> Result<(), HostError> {
        for _ in 0..updates {
            for _ in 0..TICKS_PER_UPDATE {
                let mut publishing = Duration::ZERO;
                let frame = self.battle.frame_with(|world| {
                    let start = Instant::now();
                    self.server.publish(world);
                    publishing = start.elapsed();
                })?;
                self.meter.game += frame.total - publishing;
                self.meter.server += publishing;
            }
            self.update()?;
        }
        Ok(())
    }

    /// Sends an update, delivers it and its acknowledgements, and returns its bytes.
    fn update(&mut self) -> Result<usize, HostError> {
        let Self { battle: Battle { world, .. }, server, clients, meter, bytes, packets, .. } =
            self;
        bytes.clear();
        let start = Instant::now();
        server.send(world, |client, packet| {
            bytes.extend_from_slice(packet);
            packets.push((client.0 as usize, bytes.len()));
        });
        meter.server += start.elapsed();
        meter.bytes += bytes.len();

        let mut from = 0;
        for (client, end) in packets.drain(..) {
            clients[client].0.receive(&bytes[std::mem::replace(&mut from, end)..end])?;
        }
        for (id, (client, _)) in (0..).zip(clients) {
            client.drain_events().for_each(drop);
            let (packet, start) = (client.send().ok_or("a client was refused")?, Instant::now());
            server.receive(world, ClientId(id), packet)?;
            meter.server += start.elapsed();
        }
        Ok(bytes.len())
    }

    fn count(&self, of: impl Fn(&View) -> usize) -> usize {
        self.clients.iter().map(|(client, _)| of(client.view())).sum()
    }

    /// Adds the entities and the projectiles that are wrong now.
    fn add_wrong(&self, [mut entities, mut projectiles]: [usize; 2]) -> [usize; 2] {
        let (world, mut found) = (&self.battle.world, Vec::new());
        for (client, centre) in &self.clients {
            let replica = client.view();
            world.select(&Selector::sphere(*centre, self.radius), &Query::new(), &mut found);
            let pairs = found
                .iter()
                .filter_map(|seen| world.get(seen.entity).zip(replica.get(seen.entity)));
            let [present, right] = pairs.fold([0; 2], |[present, right], (unit, copy)| {
                [present + 1, right + usize::from(is_copy(unit, copy))]
            });
            entities += (found.len() - right) + (replica.len() - present);

            let is_near = |flight: &Flight| {
                let [x, y, z] = [0, 1, 2].map(|axis| flight.position[axis] - centre[axis]);
                ((x * x + y * y) + z * z).sqrt() <= self.radius
            };
            let near = Vec::from_iter(world.flights().filter(is_near));
            let is_shown = |flight: &&Flight| {
                replica.flight(flight.id).is_some_and(|copy| copy.position == flight.position)
            };
            let right = near.iter().filter(is_shown).count();
            projectiles += near.len().max(replica.flight_count()) - right;
        }
        [entities, projectiles]
    }

    /// Lets every effect, cast and arrow end.
    fn calm_down(&mut self) -> Result<(), HostError> {
        for _ in 0..CALMING_SECONDS * 4 {
            self.battle.world.tick(Duration::from_millis(250))?;
            self.battle.world.clear_events();
            self.update()?;
        }
        Ok(())
    }

    /// Has as many units hit each other as in the fight, too lightly to kill. Returns the bytes that
    /// each hit adds to an update of `idle` bytes, for each client that sees it.
    fn hit_some(&mut self, is_published: bool, idle: f64) -> Result<f64, HostError> {
        let (Battle { world, army, .. }, mut random) = (&mut self.battle, Random::new(2));
        let units = Vec::from_iter(world.entities(&Query::new()).map(|unit| unit.entity()));
        let mut seen_hits = 0;
        for (&source, &target) in units.iter().zip(&units[1..]) {
            if random.chance(HIT_SHARE) && world.attribute(target, army.health)? > 200.0 {
                world.apply(Damage::new(army.sword, target, 20.0).with_source(source))?;
                seen_hits += self
                    .clients
                    .iter()
                    .filter(|(client, _)| client.view().contains(target))
                    .count();
            }
        }
        if is_published {
            self.server.publish(world);
        }
        world.clear_events();
        Ok((self.update()? as f64 - idle) / seen_hits as f64)
    }

    /// Takes every client's sight away, and compares the updates of the calm world before and after.
    /// The counters in a header only grow longer, so a difference below 0 is none.
    fn bytes_per_idle_entity(&mut self) -> Result<f64, HostError> {
        let (seen, idle) = (self.count(View::len), self.update()?);
        for id in 0..self.clients.len() as u64 {
            self.server.set_interest(ClientId(id), Interest::new())?;
        }
        for _ in 0..JOINING_UPDATES / 4 {
            self.update()?;
        }
        Ok(idle.saturating_sub(self.update()?) as f64 / seen as f64)
    }
}

/// Whether `copy` shows all that `unit` does, with no source or target that its replica lacks.
fn is_copy(unit: EntityRef, copy: EntityRef) -> bool {
    let seen = |entity: Option<_>| entity.filter(|&entity| copy.view().contains(entity));
    let effects = unit.effects().map(|mut effect| {
        effect.source = seen(effect.source);
        effect
    });
    let lifecycle = unit.lifecycle().map(|mut lifecycle| {
        lifecycle.target = seen(lifecycle.target);
        lifecycle
    });
    (unit.template(), unit.position()) == (copy.template(), copy.position())
        && unit.attributes().eq(copy.attributes())
        && unit.tags().eq(copy.tags())
        && effects.eq(copy.effects())
        && unit.abilities().eq(copy.abilities())
        && lifecycle == copy.lifecycle()
}

impl fmt::Display for NetplayReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let NetplaySetup { units, clients, seconds, threads, .. } = self.setup;
        write!(formatter, "{units} units, {clients} clients, {seconds} s, threads: {threads}")?;
        let rows = [
            ("entities for each client", self.entities_per_client),
            ("projectiles for each client", self.projectiles_per_client),
            ("wrong entities", self.wrong_entities as f64),
            ("wrong projectiles", self.wrong_projectiles as f64),
            ("bytes for an idle entity", self.bytes_per_idle_entity),
            ("bytes for a hit's change", self.bytes_per_hit),
            ("bytes for a hit's event", self.bytes_per_hit_event),
            ("kB a second to each client", self.kilobytes_per_second),
            ("ms of the game for each update", self.game_ms),
            ("ms of the server for each update", self.send_ms),
            ("server / game", self.send_over_tick),
        ];
        rows.iter().try_for_each(|(name, value)| write!(formatter, "\n{name:<34} {value:>9.2}"))
    }
}
