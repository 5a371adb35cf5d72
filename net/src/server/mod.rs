//! The authority's side. An update finds who sees what, finds what has changed among that, hands each
//! change to its viewers, and then makes each client's packets.

mod authority;
mod backlog;
mod bits;
mod outbox;
mod peer;
mod reports;
mod routing;
mod scene;
mod scenery;
mod secrets;
mod session;
mod shadows;
mod sight;
mod spheres;
mod transfers;

use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_archetypes::FloatMode;
use maniple_core::{AttributeId, Entity, EventKind};
use maniple_phases::{View, World};
use rayon::prelude::*;

use self::authority::Rights;
use self::bits::SlotSet;
pub use self::peer::ClientId;
use self::peer::Peer;
use self::reports::Report;
use self::routing::Router;
use self::scene::Scene;
use self::secrets::Secrets;
use self::shadows::{Shadows, Survey};
use self::sight::{SEATS, Sight, Viewer};
use crate::error::NetError;
use crate::events::KillEvent;
use crate::interest::Interest;
use crate::settings::{ServerSettings, Visibility};
use crate::wire::book::Book;
use crate::wire::envelope::{self, LEAST_PACKET_BYTES, PacketKind};
use crate::wire::handshake::Identity;
use crate::wire::input::Input;

/// The most hits and kills that wait for an update.
const MOST_REPORTS: usize = 1 << 20;
/// An update with fewer watched entities stays on the calling thread.
const LEAST_WATCHED_IN_PARALLEL: usize = 8192;

/// What the server remembers of the world. It is dropped when no one plays.
#[derive(Debug, Default)]
struct Watch {
    /// One for each 64 peers.
    sights: Vec<Sight>,
    /// The unions of theirs.
    watched: SlotSet,
    shifted: SlotSet,
    shadows: Shadows,
    reports: Vec<Report>,
}

/// Lets clients act in one [`World`], and keeps their replicas of it up to date.
///
/// It changes nothing in the world but by its clients' requests. It finds what has changed by
/// looking, so you can change the world in any way between its calls, even by a restore or a load.
#[derive(Debug, Default)]
pub struct Server {
    settings: ServerSettings,
    /// For the definitions that the world had at the last call.
    book: Option<Book>,
    secrets: Secrets,
    peers: Vec<Option<Peer>>,
    /// Each client's place in `peers`.
    places: BTreeMap<ClientId, usize>,
    owners: BTreeMap<Entity, ClientId>,
    watch: Watch,
    /// How many updates there have been.
    update: u32,
}

impl Server {
    /// The kinds of event that the world must log for [`publish`](Self::publish).
    pub const EVENTS: [EventKind; 2] = [EventKind::DamageApplied, EventKind::EntityKilled];

    /// A server with no client.
    ///
    /// # Errors
    /// `Invalid` if a setting is out of its range.
    pub fn new(settings: ServerSettings) -> Result<Self, NetError> {
        settings.check()?;
        let mut server = Self { settings, ..Self::default() };
        server.secrets.news.extend(std::mem::take(&mut server.settings.visibility));
        Ok(server)
    }

    /// Awaits the handshake of a connection that your transport has accepted. A new client owns
    /// and sees nothing. One that is already connected keeps its entities and its interest, and its
    /// session ends, so that a new [`Client`](crate::Client) can take its place.
    ///
    /// # Errors
    /// `TooManyClients`.
    pub fn connect(&mut self, client: ClientId) -> Result<(), NetError> {
        if let Ok(peer) = self.peer(client) {
            peer.end_session();
            return Ok(());
        } else if self.places.len() >= self.settings.clients {
            return Err(NetError::TooManyClients);
        }
        let place = self.peers.iter().position(Option::is_none).unwrap_or(self.peers.len());
        self.peers.resize_with(self.peers.len().max(place + 1), || None);
        self.peers[place] = Some(Peer::new(client));
        self.places.insert(client, place);
        Ok(())
    }

    /// Forgets a client. Its entities stay in the world, with no owner.
    ///
    /// # Errors
    /// `UnknownClient`.
    pub fn disconnect(&mut self, client: ClientId) -> Result<(), NetError> {
        let place = self.places.remove(&client).ok_or(NetError::UnknownClient)?;
        self.peers[place] = None;
        self.owners.retain(|_, owner| *owner != client);
        Ok(())
    }

    /// The clients that are connected, in order of id.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.places.keys().copied()
    }

    /// Whether `client` has passed the handshake, and its session has not ended.
    pub fn is_playing(&self, client: ClientId) -> bool {
        let peer = self.places.get(&client).and_then(|&place| self.peers[place].as_ref());
        peer.is_some_and(|peer| peer.session.is_some())
    }

    fn peer(&mut self, client: ClientId) -> Result<&mut Peer, NetError> {
        let place = *self.places.get(&client).ok_or(NetError::UnknownClient)?;
        Ok(self.peers[place].as_mut().expect("a client has its peer"))
    }

    /// Gives `entity` to one client, or to none. An owner always sees its entity, and can ask for its
    /// abilities. That ends with the entity, and never passes to a later one in its slot.
    ///
    /// # Errors
    /// `UnknownClient`.
    pub fn set_owner(
        &mut self,
        entity: Entity,
        owner: impl Into<Option<ClientId>>,
    ) -> Result<(), NetError> {
        let (owner, former) = (owner.into(), self.owner(entity));
        if owner == former {
            return Ok(());
        }
        if let Some(owner) = owner {
            let peer = self.peer(owner)?;
            peer.owned.insert(peer.owned.partition_point(|&other| other < entity), entity);
            peer.handed_over.push(entity);
            self.owners.insert(entity, owner);
        } else {
            self.owners.remove(&entity);
        }
        if let Some(former) = former {
            let peer = self.peer(former).expect("an owner is connected");
            peer.owned.retain(|&other| other != entity);
            peer.handed_over.push(entity);
        }
        Ok(())
    }

    /// The client that owns `entity`.
    pub fn owner(&self, entity: Entity) -> Option<ClientId> {
        self.owners.get(&entity).copied()
    }

    /// Says what `client` sees from the next update on.
    ///
    /// # Errors
    /// `UnknownClient`.
    pub fn set_interest(&mut self, client: ClientId, interest: Interest) -> Result<(), NetError> {
        self.peer(client).map(|peer| peer.interest = interest)
    }

    /// Says who is sent `attribute` from the next update on. Call it before that for one that a patch
    /// has added. Every client is then sent all that it sees again.
    pub fn set_visibility(&mut self, attribute: AttributeId, visibility: Visibility) {
        self.secrets.news.push((attribute, visibility));
    }

    /// Takes one packet from `client`, and applies its new requests to `world` at once. A request
    /// that is rejected is no error: the client gets that as its answer.
    ///
    /// # Errors
    /// `Stale` for a packet that came twice or late, which needs no action. `Refused` if the client
    /// has another release or other rules, or its session has ended. Otherwise `UnknownClient`,
    /// `Truncated`, `Oversized`, `Corrupt`, `Malformed`, `WrongSession`, `OutOfTurn` or `TooManyPackets`.
    pub fn receive(
        &mut self,
        world: &mut World,
        client: ClientId,
        packet: &[u8],
    ) -> Result<(), NetError> {
        let place = *self.places.get(&client).ok_or(NetError::UnknownClient)?;
        let packet = envelope::open(packet, LEAST_PACKET_BYTES)?;
        self.follow_definitions(world);
        let book = self.book.as_ref().expect("it follows the world's");
        let peer = self.peers[place].as_mut().expect("a client has its peer");
        match (packet.kind, &mut peer.session) {
            (PacketKind::Refusal | PacketKind::Update, _) => {
                Err(NetError::OutOfTurn("it is a server's"))
            }
            (PacketKind::Hello, _) => {
                let identities = [Identity::of(world.definitions()), Identity::read(packet.body)?];
                peer.greet(packet.session, identities, &self.settings)
            }
            (PacketKind::Input, Some(session)) if session.number == packet.session => {
                let sight = self.watch.sights.get(place / SEATS);
                let sees = |entity| sight.is_some_and(|sight| sight.sees(place % SEATS, entity));
                let rights = Rights { owned: &peer.owned, sees: &sees, secrets: &self.secrets };
                session.receive(&Input::read(packet.body, book)?, world, &rights)
            }
            (PacketKind::Input, _) => Err(peer.turn_away(packet.session)),
        }
    }

    /// Takes the hits and kills in the world's log for the next update, and leaves them there. Call
    /// it once before each time that you clear or drain the log, which must have [`EVENTS`](Self::EVENTS).
    pub fn publish(&mut self, world: &World) {
        self.follow_definitions(world);
        let Watch { sights, watched, reports, .. } = &mut self.watch;
        let Some(sight) = sights.first() else { return };
        let hits = world.logged().placed_hits();
        let hits = hits.filter(|(hit, _)| watched.contains(hit.target().index()));
        let kills = world.logged().entity_killed().iter();
        let kills = kills.filter(|kill| watched.contains(kill.entity.index())).map(|kill| {
            let position = sight.position(kill.entity.index());
            Report::Kill(KillEvent {
                entity: kill.entity,
                source: kill.source,
                owner: kill.owner,
                position,
            })
        });
        let room = MOST_REPORTS - reports.len();
        let hits = hits.map(|(hit, position)| Report::of_hit(hit, position, world, &self.secrets));
        reports.extend(hits.chain(kills).take(room));
    }

    /// Makes an update, and gives `emit` each client's packets. Call it between ticks, as often as
    /// clients should hear from you. A large update uses the threads that `world` does.
    pub fn send(&mut self, world: &World, mut emit: impl FnMut(ClientId, &[u8])) {
        self.follow_definitions(world);
        if self.update == u32::MAX {
            self.end_sessions();
            self.update = 0;
        }
        if self.peers.iter().flatten().any(|peer| peer.session.is_some()) {
            self.make_update(world);
        } else {
            self.watch = Watch::default();
        }
        let mut refusal = Vec::new();
        for peer in self.peers.iter_mut().flatten() {
            peer.handed_over.clear();
            peer.owned
                .retain(|&entity| world.contains(entity) || self.owners.remove(&entity).is_none());
            if let Some(session) = peer.refused.take() {
                Identity::of(world.definitions()).write(&mut refusal, PacketKind::Refusal, session);
                emit(peer.id, &refusal);
            }
            let packets = peer.session.iter().flat_map(|session| session.outbox.packets());
            packets.for_each(|packet| emit(peer.id, packet));
        }
    }

    /// Other rules end every session. Other ids or other secrets only make the shadows worthless.
    fn follow_definitions(&mut self, world: &View) {
        let (known, current) =
            (self.book.as_ref().map(|book| &book.definitions), world.shared_definitions());
        if known.is_some_and(|known| Arc::ptr_eq(known, current)) && self.secrets.news.is_empty() {
            return;
        }
        self.secrets.follow(known.map(|known| &**known), current);
        if known.is_some_and(|known| known.fingerprint() != current.fingerprint()) {
            self.end_sessions();
        }
        self.watch.shadows = Shadows::default();
        self.book = Some(Book::new(current.clone()));
    }

    fn end_sessions(&mut self) {
        self.peers.iter_mut().flatten().for_each(Peer::end_session);
        self.watch = Watch::default();
    }

    fn make_update(&mut self, world: &World) {
        let _mode = FloatMode::standard();
        let (Watch { sights, watched, shifted, .. }, peers) = (&mut self.watch, &self.peers);

        sights.resize_with(peers.len().div_ceil(SEATS), Sight::default);
        for (sight, peers) in sights.iter_mut().zip(peers.chunks(SEATS)) {
            sight.update(world, &std::array::from_fn(|seat| peers.get(seat)?.as_ref()?.viewer()));
        }
        watched.unite(sights.iter().map(|sight| &sight.watched));
        shifted.unite(sights.iter().map(|sight| &sight.shifted));

        let count = watched.0.iter().map(|word| word.count_ones() as usize).sum();
        let view: &View = world;
        match world.workers(count, LEAST_WATCHED_IN_PARALLEL) {
            Some(workers) => workers.run(|| self.compose_update(view, true)),
            None => self.compose_update(view, false),
        }
    }

    /// Fills the outboxes, once the sights are current.
    fn compose_update(&mut self, world: &View, is_parallel: bool) {
        let _mode = FloatMode::standard();
        self.update += 1;
        let Self { secrets, peers, update, .. } = self;
        let Watch { sights, watched, shifted, shadows, reports } = &mut self.watch;
        let (book, update) = (self.book.as_ref().expect("it follows the world's"), *update);
        let survey = Survey { world, secrets, update, watched, shifted };
        let (sights, news): (&[Sight], &[Report]) = (sights, reports);
        let mut compare = || shadows.update(survey, is_parallel);
        // This is one thread's work, and needs nothing of the comparison.
        let mut route = || {
            let sessions = peers.iter_mut().flatten().filter_map(|peer| peer.session.as_mut());
            sessions.for_each(|session| session.expire());
            for (sight, peers) in sights.iter().zip(peers.chunks_mut(SEATS)) {
                let mut router = Router { world, sight, peers, update };
                router.route_turns();
                router.route_reports(news);
                router.route_props(world.shown_flights(), |session| &mut session.flights);
                router.route_props(world.shown_zones(), |session| &mut session.zones);
            }
        };
        match is_parallel {
            true => rayon::join(route, compare),
            false => (route(), compare()),
        };
        for (sight, peers) in sights.iter().zip(peers.chunks_mut(SEATS)) {
            Router { world, sight, peers, update }.route_changes(shadows);
        }

        let compose = |(place, peer): (usize, &mut Option<Peer>)| {
            if let Some(Peer { session: Some(session), interest, owned, .. }) = peer {
                let (sight, seat) = (&sights[place / SEATS], place % SEATS);
                let viewer = Viewer { interest, owned, is_new: false };
                let scene = Scene { world, book, secrets, shadows, update, sight, seat, viewer };
                session.compose(&scene, reports);
            }
        };
        match is_parallel {
            true => peers.par_iter_mut().enumerate().for_each(compose),
            false => peers.iter_mut().enumerate().for_each(compose),
        }
        reports.clear();
    }
}
