//! A server's limits, and who may see which attribute.

use std::collections::BTreeMap;

use maniple_core::AttributeId;

use crate::error::NetError;
use crate::wire::envelope::{LEAST_PACKET_BYTES, MOST_PACKET_BYTES};

/// Who is sent an attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// Every client that sees the entity.
    #[default]
    Everyone,
    /// Only the client that owns the entity.
    Owner,
    /// No client.
    Server,
}

impl Visibility {
    pub(crate) fn allows(self, is_owner: bool) -> bool {
        self == Self::Everyone || self == Self::Owner && is_owner
    }
}

/// A server's limits, and who may see which attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerSettings {
    /// The most bytes in a packet, from 600 to 1,400. It is 1,200 by default.
    pub packet_bytes: usize,
    /// The most packets that one client is sent in an update, from 4 to 64. It is 32 by default.
    pub packets_per_update: usize,
    /// How many requests a client may make for each second of the world's time. Above 0; 30 by default.
    pub requests_per_second: u32,
    /// How many requests a client that has been quiet may make at once. Above 0; 32 by default.
    pub request_burst: u32,
    /// The most clients that are connected at once. It is 1,024 by default.
    pub clients: usize,
    pub(crate) visibility: BTreeMap<AttributeId, Visibility>,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            packet_bytes: 1200,
            packets_per_update: 32,
            requests_per_second: 30,
            request_burst: 32,
            clients: 1024,
            visibility: BTreeMap::new(),
        }
    }
}

impl ServerSettings {
    /// The defaults, under which every attribute is for everyone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says who is sent `attribute`.
    #[must_use]
    pub fn with_visibility(mut self, attribute: AttributeId, visibility: Visibility) -> Self {
        self.visibility.insert(attribute, visibility);
        self
    }

    /// Sets [`packet_bytes`](field@Self::packet_bytes) and
    /// [`packets_per_update`](field@Self::packets_per_update).
    #[must_use]
    pub fn with_packets(self, packet_bytes: usize, packets_per_update: usize) -> Self {
        Self { packet_bytes, packets_per_update, ..self }
    }

    /// Sets [`requests_per_second`](field@Self::requests_per_second) and
    /// [`request_burst`](field@Self::request_burst).
    #[must_use]
    pub fn with_request_rate(self, requests_per_second: u32, request_burst: u32) -> Self {
        Self { requests_per_second, request_burst, ..self }
    }

    /// Sets [`clients`](field@Self::clients).
    #[must_use]
    pub fn with_clients(self, clients: usize) -> Self {
        Self { clients, ..self }
    }

    /// Who is sent `attribute`.
    pub fn visibility(&self, attribute: AttributeId) -> Visibility {
        self.visibility.get(&attribute).copied().unwrap_or_default()
    }

    pub(crate) fn check(&self) -> Result<(), NetError> {
        let problem = if !(LEAST_PACKET_BYTES..=MOST_PACKET_BYTES).contains(&self.packet_bytes) {
            "`packet_bytes` must be from 600 to 1,400"
        } else if !(4..=64).contains(&self.packets_per_update) {
            "`packets_per_update` must be from 4 to 64"
        } else if self.requests_per_second == 0 || self.request_burst == 0 {
            "`requests_per_second` and `request_burst` must be above 0"
        } else {
            return Ok(());
        };
        Err(NetError::Invalid(problem))
    }
}
