//! One connected client: what the host has said about it, and its handshake.

use maniple_core::Entity;

use super::session::Session;
use super::sight::Viewer;
use crate::error::{NetError, Refusal};
use crate::interest::Interest;
use crate::settings::ServerSettings;
use crate::wire::handshake::{Identity, compare};

/// The host's own number for a connection, such as the one that its transport has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub u64);

#[derive(Debug)]
pub(super) struct Peer {
    pub id: ClientId,
    pub interest: Interest,
    /// In order. One that is destroyed stays for one update, in which its last hits are reported.
    pub owned: Vec<Entity>,
    /// The entities that it has gained or lost since the last update.
    pub handed_over: Vec<Entity>,
    pub session: Option<Box<Session>>,
    /// The session that ended last, which cannot begin again.
    ended: Option<u32>,
    /// The session to which the next update sends a refusal.
    pub refused: Option<u32>,
}

impl Peer {
    pub fn new(id: ClientId) -> Self {
        let (interest, owned, handed_over, session, ended, refused) = Default::default();
        Self { id, interest, owned, handed_over, session, ended, refused }
    }

    pub fn viewer(&self) -> Option<Viewer<'_>> {
        let is_new = self.session.as_ref()?.outbox.sequence() == 0;
        Some(Viewer { interest: &self.interest, owned: &self.owned, is_new })
    }

    pub fn end_session(&mut self) {
        self.ended = self.session.take().map(|session| session.number).or(self.ended);
    }

    /// The error for a packet of a session that is not the present one. The client of one that has
    /// ended is told so.
    pub fn turn_away(&mut self, session: u32) -> NetError {
        if self.ended != Some(session) {
            return NetError::WrongSession;
        }
        self.refused = Some(session);
        Refusal::SessionEnded.into()
    }

    /// Until a client has acknowledged an update, another hello can take its place: its own may have
    /// been a late copy of one from before the connection.
    pub fn greet(
        &mut self,
        session: u32,
        [server, client]: [Identity; 2],
        settings: &ServerSettings,
    ) -> Result<(), NetError> {
        match &self.session {
            Some(own) if own.number == session => Err(NetError::Stale),
            _ if self.ended == Some(session) => Err(self.turn_away(session)),
            Some(own) if own.received > 0 => Err(NetError::OutOfTurn("a session is under way")),
            _ => {
                compare(server, client).inspect_err(|_| self.refused = Some(session))?;
                self.refused.take_if(|refused| *refused == session);
                self.session = Some(Box::new(Session::new(session, settings)));
                Ok(())
            }
        }
    }
}
