//! One player's side: the handshake, requests and events, around a replica.

mod assemblies;
mod replica;
mod staged;

use std::collections::{BTreeSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use maniple_core::{Definitions, Entity};
use maniple_phases::View;

use self::assemblies::Assemblies;
use self::replica::Replica;
use self::staged::Staged;
use crate::action::{Action, Answer, Rejection, Request, RequestKey};
use crate::error::{NetError, Refusal};
use crate::events::ClientEvent;
use crate::wire::book::Book;
use crate::wire::bytes::Reader;
use crate::wire::envelope::{self, MOST_PACKET_BYTES, PacketKind};
use crate::wire::events::MOST_BATCHES;
use crate::wire::handshake::{Identity, compare};
use crate::wire::input::{Acks, Input, MOST_PENDING};
use crate::wire::update::{Answers, Header};

/// Hits and kills are dropped while this many events wait. Answers never are.
const MOST_WAITING_EVENTS: usize = 65_536;

/// Where a client stands with its server.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It has had no update yet.
    Connecting,
    /// It gets updates, and can make requests.
    Playing,
    /// It will get no more. Its replica stays as it was, without predictions.
    Refused(Refusal),
}

/// One connection to a [`Server`](crate::Server), with a replica of what it may see.
///
/// It lasts for one session. To connect again, make a new one.
#[derive(Debug)]
pub struct Client {
    book: Book,
    session: u32,
    status: Status,
    replica: Replica,
    assemblies: Assemblies,
    /// The latest update of which a packet was applied.
    update: u32,
    acks: Acks,
    sent: u64,
    /// The requests that have no answer yet, from the key after `answered`.
    pending: VecDeque<Request>,
    answered: u64,
    /// The numbers of the latest batches of events.
    batches: BTreeSet<u64>,
    events: Vec<ClientEvent>,
    packet: Vec<u8>,
}

impl Client {
    /// A client that has yet to connect. Its definitions need the fingerprint of the server's, and
    /// the ids that it takes and gives are theirs.
    ///
    /// # Errors
    /// The definitions have as many templates as there can be.
    pub fn new(definitions: impl Into<Arc<Definitions>>) -> Result<Self, NetError> {
        let definitions = definitions.into();
        Ok(Self {
            replica: Replica::new(&definitions)?,
            book: Book::new(definitions),
            session: RandomState::new().hash_one(()) as u32,
            status: Status::Connecting,
            assemblies: Assemblies::default(),
            update: 0,
            acks: Acks::default(),
            sent: 0,
            pending: VecDeque::new(),
            answered: 0,
            batches: BTreeSet::new(),
            events: Vec::new(),
            packet: Vec::new(),
        })
    }

    /// Sets the number that tells this session's packets from an earlier one's. It is random
    /// otherwise, and is no secret.
    #[must_use]
    pub fn with_session(self, session: u32) -> Self {
        Self { session, ..self }
    }

    /// Refuses entities whose index is `slots` or more. That is 4,194,304 otherwise. A replica takes
    /// about 50 bytes for each index up to the highest that it has seen.
    #[must_use]
    pub fn with_most_slots(mut self, slots: u32) -> Self {
        self.replica.most_slots = slots;
        self
    }

    /// Where it stands with the server.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// The replica, with the predictions that the server has yet to settle.
    pub fn view(&self) -> &View {
        self.replica.view()
    }

    /// How many events [`drain_events`](Self::drain_events) would give.
    pub fn waiting_events(&self) -> usize {
        self.events.len()
    }

    /// The entities that it owns, as far as it knows, in handle order.
    pub fn owned(&self) -> impl Iterator<Item = Entity> {
        self.replica.owned()
    }

    /// Moves the replica's clock on, so that times left count down between updates. Nothing ends
    /// until the server says so, and each update sets the clock to the server's.
    pub fn advance(&mut self, delta: Duration) {
        self.replica.advance(delta);
    }

    /// Asks the server for an activation. If the replica shows that it meets its requirements, its
    /// cast, or its cost and cooldown, show at once.
    ///
    /// # Errors
    /// `NotPlaying`, `NotOwned`, `TooManyRequests`, and `Invalid` for an ability that is not current, or
    /// for a point or a direction that is not finite or that the ability does not take.
    pub fn activate(&mut self, action: Action) -> Result<RequestKey, NetError> {
        action.check(self.book.rules()).map_err(NetError::Invalid)?;
        self.request(Request::Activate(action))
    }

    /// Asks the server to end the cast or channel of `source`. It ends on the replica at once.
    ///
    /// # Errors
    /// `NotPlaying`, `NotOwned`, `TooManyRequests`.
    pub fn cancel(&mut self, source: Entity) -> Result<RequestKey, NetError> {
        self.request(Request::Cancel(source))
    }

    fn request(&mut self, request: Request) -> Result<RequestKey, NetError> {
        if self.status != Status::Playing {
            return Err(NetError::NotPlaying);
        } else if !self.replica.owns(request.source()) {
            return Err(NetError::NotOwned);
        } else if self.pending.len() == MOST_PENDING {
            return Err(NetError::TooManyRequests);
        }
        self.pending.push_back(request);
        self.replica.predict(self.last_key(), request);
        Ok(RequestKey(self.last_key()))
    }

    fn last_key(&self) -> u64 {
        self.answered + self.pending.len() as u64
    }

    /// Takes the answers, hits and kills that have arrived.
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = ClientEvent> {
        self.events.drain(..)
    }

    /// The packet to send now, unless it was refused. Send one at least as often as updates come:
    /// each repeats all that the server has yet to confirm. It has at most 600 bytes.
    pub fn send(&mut self) -> Option<&[u8]> {
        match self.status {
            Status::Refused(_) => return None,
            Status::Connecting => {
                let identity = Identity::of(&self.book.definitions);
                identity.write(&mut self.packet, PacketKind::Hello, self.session)
            }
            Status::Playing => {
                self.sent += 1;
                let (first_key, requests) = (self.answered + 1, self.pending.clone().into());
                let input = Input { sequence: self.sent, acks: self.acks, first_key, requests };
                input.write(&mut self.packet, self.session, &self.book);
            }
        }
        Some(&self.packet)
    }

    /// Applies one of the server's packets, whole or not at all. A refusal by the server is no error
    /// here: it shows in [`status`](Self::status).
    ///
    /// # Errors
    /// `Stale` for a packet that came twice or late, which needs no action. Otherwise `Truncated`,
    /// `Oversized`, `Corrupt`, `Malformed`, `WrongSession`, `OutOfTurn` or `NoRoom`.
    pub fn receive(&mut self, packet: &[u8]) -> Result<(), NetError> {
        let packet = envelope::open(packet, MOST_PACKET_BYTES)?;
        match packet.kind {
            _ if packet.session != self.session => Err(NetError::WrongSession),
            PacketKind::Hello | PacketKind::Input => Err(NetError::OutOfTurn("it is a client's")),
            _ if matches!(self.status, Status::Refused(_)) => Err(NetError::Stale),
            PacketKind::Refusal => self.receive_refusal(packet.body),
            PacketKind::Update => self.receive_update(packet.body),
        }
    }

    fn receive_refusal(&mut self, body: Reader) -> Result<(), NetError> {
        let difference = compare(Identity::read(body)?, Identity::of(&self.book.definitions)).err();
        self.status = Status::Refused(difference.unwrap_or(Refusal::SessionEnded));
        while !self.pending.is_empty() {
            self.answer(Err(Rejection::SessionEnded));
        }
        self.replica.withdraw(|_| true);
        Ok(())
    }

    /// The packets of one update touch different slots, so their order does not matter. One of an
    /// earlier update is dropped, and the server sends again what it had.
    fn receive_update(&mut self, mut body: Reader) -> Result<(), NetError> {
        let header = Header::read(&mut body)?;
        if header.update < self.update || self.acks.has(header.sequence) != Some(false) {
            return Err(NetError::Stale);
        }
        let staged = Staged::read(body, &self.book, &self.replica, &self.assemblies)?;
        staged.check_keys(self.answered, self.last_key())?;

        self.status = Status::Playing;
        self.acks.add(header.sequence);
        if std::mem::replace(&mut self.update, header.update) < header.update {
            self.replica.set_time(header.tick, header.clock);
        }
        staged.fragments.into_iter().for_each(|fragment| self.assemblies.add(fragment));
        staged.records.into_iter().for_each(|(slot, known)| self.replica.update(slot, known));
        self.replica.update_scenery(staged.flights, staged.zones);
        staged.answers.into_iter().for_each(|answers| self.take_answers(answers));
        staged.batches.into_iter().for_each(|(number, events)| self.take_batch(number, events));
        Ok(())
    }

    fn take_answers(&mut self, Answers { first_key, results }: Answers) {
        for (key, result) in (first_key..).zip(results) {
            if key > self.answered {
                self.answer(result);
            }
        }
    }

    /// Answers the oldest request. A prediction that is confirmed stays until its entity's state comes.
    fn answer(&mut self, result: Result<(), Rejection>) {
        self.pending.pop_front();
        self.answered += 1;
        let key = self.answered;
        if result.is_err() {
            self.replica.withdraw(|predicted| predicted == key);
        }
        self.events.push(ClientEvent::Answer(Answer { key: RequestKey(key), result }));
    }

    fn take_batch(&mut self, number: u64, events: Vec<ClientEvent>) {
        let is_forgotten =
            self.batches.len() == MOST_BATCHES && self.batches.first() > Some(&number);
        if is_forgotten || !self.batches.insert(number) {
            return;
        }
        if self.batches.len() > MOST_BATCHES {
            self.batches.pop_first();
        }
        let room = MOST_WAITING_EVENTS.saturating_sub(self.events.len());
        self.events.extend(events.into_iter().take(room));
    }
}
