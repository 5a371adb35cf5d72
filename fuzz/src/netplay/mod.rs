//! A generated scenario on a server, with clients that join late and act, over bad links.

mod link;
mod previews;
mod sight;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub use link::{Chance, Link};
use maniple::net::{
    Action, Client, ClientEvent, ClientId, NetError, Refusal, Server, ServerSettings, Status,
    Visibility,
};
use maniple::scenario::{RunOptions, Runner, Tracing};
use maniple::{AttributeId, Entity, Parallelism, Query, World};
pub use sight::Sight;
use sight::is_placeholder;

use crate::differential::{self, add_host_code};
use crate::scenario::Scenario;

const FRAME: Duration = Duration::from_millis(50);
/// The script is spread over this many frames.
const FRAMES: usize = 60;
const MOST_DRAINING_FRAMES: usize = 600;
const PLAYERS: u64 = 3;

/// How much a run did, so that a test can tell that it was worth running.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// The entities in the replicas at the end.
    pub entities: usize,
    /// Their effects.
    pub effects: usize,
    /// Their zones.
    pub zones: usize,
    /// The previews of damage that they could give.
    pub previews: usize,
    /// The requests that were carried out.
    pub confirmed: usize,
    /// Those that were not.
    pub rejected: usize,
    /// The hits that clients were told of.
    pub hits: usize,
}

struct Player {
    id: ClientId,
    joins_at: usize,
    client: Option<Client>,
    /// To the server, and from it.
    links: [Link; 2],
    sight: Sight,
    /// All that it could ever see.
    ever_seen: BTreeSet<Entity>,
    /// How many requests its client has made, and how many have their answer.
    asked: u64,
    answered: u64,
    /// How many hits on each entity it has been told of.
    hits: BTreeMap<Entity, usize>,
}

struct Match {
    server: Server,
    settings: ServerSettings,
    players: Vec<Player>,
    chance: Chance,
    /// How many hits each entity has taken.
    hits: BTreeMap<Entity, usize>,
    tally: Tally,
}

/// Plays `scenario`. The `seed` chooses all else.
///
/// # Errors
/// A replica held what it should not, or was not right once the links had drained. Or a request had
/// no answer or two, a hit was told twice, or a preview was wrong.
pub fn check(scenario: &Scenario, seed: u64) -> Result<Tally, String> {
    let scenario = differential::read(scenario).map_err(|error| error.to_string())?;
    let parallelism = if seed % 4 == 3 { Parallelism::Eager } else { Parallelism::Serial };
    let options = RunOptions::new().with_tracing(Tracing::Off).with_parallelism(parallelism);
    let mut runner = Runner::new(&scenario, options, Vec::new());
    add_host_code(runner.world_mut());
    runner.world_mut().log_events(Server::EVENTS);

    let (mut game, steps) = (Match::new(runner.world(), seed), scenario.step_count());
    for frame in 0..FRAMES {
        for _ in steps * frame / FRAMES..steps * (frame + 1) / FRAMES {
            runner.step().expect("a vector takes any write");
        }
        game.stir(runner.world(), frame);
        game.exchange(runner.world_mut())?;
    }
    game.drain(runner.world_mut())
}

impl Match {
    fn new(world: &World, seed: u64) -> Self {
        let mut chance = Chance::new(seed);
        let (bytes, packets) = chance.pick(&[(1200, 32), (600, 64), (1400, 8)]).expect("a choice");
        let mut settings = ServerSettings::new().with_packets(bytes, packets);
        for attribute in world.definitions().ids::<AttributeId>() {
            let hidden = chance.pick(&[Visibility::Owner, Visibility::Server]).expect("a choice");
            settings = if chance.hits(30) {
                settings.with_visibility(attribute, hidden)
            } else {
                settings
            };
        }
        let player = |number| Player {
            id: ClientId(number),
            joins_at: chance.below(1 + number * FRAMES as u64 / PLAYERS) as usize,
            client: None,
            links: [(); 2].map(|()| Link::new(chance.below(u64::MAX))),
            sight: Sight::default(),
            ever_seen: BTreeSet::new(),
            asked: 0,
            answered: 0,
            hits: BTreeMap::new(),
        };
        let players = (0..PLAYERS).map(player).collect();
        let server = Server::new(settings.clone()).expect("the settings are possible");
        Self { server, settings, players, chance, hits: BTreeMap::new(), tally: Tally::default() }
    }

    /// Has players join, connect again, change what they see and own, and act.
    fn stir(&mut self, world: &World, frame: usize) {
        let Self { server, players, chance, .. } = self;
        let entities = living(world);
        for place in 0..players.len() {
            let player = &mut players[place];
            if frame < player.joins_at {
                continue;
            }
            if frame == player.joins_at || chance.hits(1) {
                server.connect(player.id).expect("there is room");
                player.start_client(world, chance);
            }
            if frame == player.joins_at || chance.hits(10) {
                let radius = chance.pick(&[0.0, 3.0, 10.0, 1000.0]).expect("a choice");
                player.sight.is_everything = chance.hits(30);
                player.sight.around = chance.pick(&entities).map(|entity| (entity, radius));
                let share = chance.pick(&[0, 30, 80]).expect("a choice");
                player.sight.listed =
                    entities.iter().copied().filter(|_| chance.hits(share)).collect();
                server.set_interest(player.id, player.sight.interest()).expect("it is connected");
            }
            player.act(chance, &entities);
            if let Some(entity) = chance.pick(&entities).filter(|_| chance.hits(10)) {
                server.set_owner(entity, player.id).expect("it is connected");
                players.iter_mut().for_each(|former| _ = former.sight.owned.remove(&entity));
                players[place].sight.owned.insert(entity);
            }
        }
    }

    /// One frame of traffic.
    fn exchange(&mut self, world: &mut World) -> Result<(), String> {
        for Player { id, links: [up, _], .. } in &mut self.players {
            up.advance(FRAME)
                .iter()
                .try_for_each(|packet| allow(self.server.receive(world, *id, packet)))?;
        }
        for hit in world.logged().damage_applied() {
            *self.hits.entry(hit.target()).or_default() += 1;
        }
        self.server.publish(world);
        world.clear_events();
        self.server.send(world, |id, packet| self.players[id.0 as usize].links[1].send(packet));

        for player in &mut self.players {
            player.ever_seen.extend(
                living(world).into_iter().filter(|&entity| player.sight.sees(world, entity)),
            );
            player.listen(&mut self.tally)?;
            player.check_secrets(world, &self.settings)?;
            if let Some((entity, _)) =
                player.hits.iter().find(|(entity, told)| self.hits.get(entity) < Some(told))
            {
                return Err(format!("more hits on {entity} were told than landed"));
            }
            if player
                .client
                .as_ref()
                .is_some_and(|client| matches!(client.status(), Status::Refused(_)))
            {
                player.check_answers()?;
                player.start_client(world, &mut self.chance);
            }
        }
        Ok(())
    }

    /// Goes on over the same bad links, with the world at rest, until all has stayed right for a while.
    fn drain(mut self, world: &mut World) -> Result<Tally, String> {
        let (mut verdict, mut right_frames) = (Ok(()), 0);
        for _ in 0..MOST_DRAINING_FRAMES {
            self.exchange(world)?;
            verdict = self
                .players
                .iter()
                .try_for_each(|player| player.check_replica(world, &self.settings));
            right_frames = if verdict.is_ok() { right_frames + 1 } else { 0 };
            if right_frames == 6 {
                let views = self.players.iter().flat_map(|player| &player.client).map(Client::view);
                self.tally.entities = views.clone().map(|view| view.len()).sum();
                self.tally.zones = views.clone().map(|view| view.zones().count()).sum();
                for client in self.players.iter().flat_map(|player| &player.client) {
                    self.tally.previews += previews::check(world, client)?;
                }
                self.tally.effects = views.map(|view| view.effect_count()).sum();
                return Ok(self.tally);
            }
        }
        verdict.and(Err("the replicas do not stay right".to_owned()))
    }
}

fn living(world: &World) -> Vec<Entity> {
    world.entities(&Query::new()).map(|unit| unit.entity()).collect()
}

/// Passes over what a bad link, a new session or a change of rules can cause.
fn allow(result: Result<(), NetError>) -> Result<(), String> {
    match result {
        Ok(())
        | Err(NetError::Stale | NetError::WrongSession)
        | Err(NetError::OutOfTurn("a session is under way"))
        | Err(NetError::Refused(Refusal::Rules { .. } | Refusal::SessionEnded)) => Ok(()),
        Err(error) => Err(format!("a sound packet was refused: {error}")),
    }
}

impl Player {
    fn start_client(&mut self, world: &World, chance: &mut Chance) {
        let client = Client::new(world.definitions().clone()).expect("there is room");
        self.client = Some(client.with_session(chance.below(1 << 32) as u32));
        (self.asked, self.answered) = (0, 0);
    }

    fn act(&mut self, chance: &mut Chance, entities: &[Entity]) {
        let Some(client) = &mut self.client else { return };
        client.advance(FRAME);
        for source in Vec::from_iter(client.owned().filter(|_| chance.hits(30))) {
            let unit = client.view().get(source).expect("an owner sees its entity");
            let abilities = Vec::from_iter(unit.abilities().map(|state| state.ability));
            let result = match chance.pick(&abilities).filter(|_| chance.hits(85)) {
                Some(ability) => {
                    let action = Action::new(source, ability);
                    let point = [(); 3].map(|()| chance.below(13) as f32 - 6.0);
                    let on_ground = match chance.below(3) {
                        0 => client.activate(action.with_point(point)).ok(),
                        1 => client.activate(action.with_direction(point)).ok(),
                        _ => None,
                    };
                    let target = chance.pick(entities).filter(|_| chance.hits(90));
                    let action = target.into_iter().fold(action, Action::with_target);
                    on_ground.map_or_else(|| client.activate(action), Ok)
                }
                None => client.cancel(source),
            };
            self.asked += u64::from(result.is_ok());
        }
    }

    fn listen(&mut self, tally: &mut Tally) -> Result<(), String> {
        let (Some(client), [up, down]) = (&mut self.client, &mut self.links) else { return Ok(()) };
        down.advance(FRAME).iter().try_for_each(|packet| allow(client.receive(packet)))?;
        client.send().into_iter().for_each(|packet| up.send(packet));
        for event in client.drain_events() {
            let named = match event {
                ClientEvent::Answer(answer) => {
                    self.answered += 1;
                    if answer.key.get() != self.answered {
                        return Err(format!(
                            "answer {} has the key {:?}",
                            self.answered, answer.key
                        ));
                    }
                    *(if answer.result.is_ok() {
                        &mut tally.confirmed
                    } else {
                        &mut tally.rejected
                    }) += 1;
                    [None; 3]
                }
                ClientEvent::Hit(hit) => {
                    *self.hits.entry(hit.target).or_default() += 1;
                    tally.hits += 1;
                    [Some(hit.target), hit.source, None]
                }
                ClientEvent::Kill(kill) => [Some(kill.entity), kill.source, kill.owner],
                _ => [None; 3],
            };
            if let Some(entity) =
                named.into_iter().flatten().find(|named| !self.ever_seen.contains(named))
            {
                return Err(format!("an event names {entity}, which the client never saw"));
            }
        }
        Ok(())
    }

    /// What must hold at every moment, however far behind the replica is.
    fn check_secrets(&self, world: &World, settings: &ServerSettings) -> Result<(), String> {
        let Some(replica) = self.client.as_ref().map(Client::view) else { return Ok(()) };
        let is_secret = |attribute: AttributeId| {
            let own = world.definitions().id(replica.definitions().name(attribute));
            own.is_ok_and(|attribute| settings.visibility(attribute) == Visibility::Server)
        };
        let mut named = Vec::from_iter(replica.zones().map(|zone| zone.source));
        named.extend(replica.flights().flat_map(|flight| [flight.source, flight.target].map(Some)));
        for unit in replica.entities(&Query::new()) {
            named.extend(unit.effects().map(|effect| effect.source));
            named.extend([
                Some(unit.entity()),
                unit.owner(),
                unit.lifecycle().and_then(|run| run.target),
            ]);
            if unit.rolls() > 0 || unit.attributes().any(|(attribute, _)| is_secret(attribute)) {
                return Err(format!("the replica has a secret of {}", unit.entity()));
            }
        }
        let mut named = named.into_iter().flatten().filter(|&entity| !is_placeholder(entity));
        if let Some(entity) = named.find(|entity| !self.ever_seen.contains(entity)) {
            return Err(format!("the replica names {entity}, which the client never saw"));
        }
        if replica.seed() == 0 { Ok(()) } else { Err("the replica has a seed".to_owned()) }
    }

    fn check_answers(&self) -> Result<(), String> {
        let Self { asked, answered, .. } = self;
        if asked == answered {
            Ok(())
        } else {
            Err(format!("{asked} requests have {answered} answers"))
        }
    }

    fn check_replica(&self, world: &World, settings: &ServerSettings) -> Result<(), String> {
        let client = self.client.as_ref().expect("all have joined");
        self.check_answers()?;
        let owned = self.sight.owned.iter().copied().filter(|&entity| world.contains(entity));
        if !client.owned().eq(owned) {
            return Err(format!("{:?} is wrong about what it owns", self.id));
        }
        let difference = self.sight.difference(world, settings, client.view());
        difference.map_or(Ok(()), |difference| Err(format!("for {:?}, {difference}", self.id)))
    }
}
