//! Why a packet, a connection or a call was refused.

/// Why a packet or a call was refused. It has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// The packet is shorter than it says.
    #[error("the packet is cut short")]
    Truncated,
    /// The packet is longer than any of its kind.
    #[error("the packet has {length} bytes, and the limit is {most}")]
    Oversized {
        /// Its bytes.
        length: usize,
        /// The limit.
        most: usize,
    },
    /// The packet's checksum is wrong.
    #[error("the packet is corrupt")]
    Corrupt,
    /// The packet is intact, and holds what no peer of this release sends.
    #[error("the packet is malformed: {0}")]
    Malformed(&'static str),
    /// The packet has already arrived, or a later one has replaced it. Any link does this at times.
    #[error("the packet is a copy, or a later one has replaced it")]
    Stale,
    /// The packet does not fit what has been said so far.
    #[error("the packet is out of turn: {0}")]
    OutOfTurn(&'static str),
    /// The packet is from another connection, or from an earlier one.
    #[error("the packet belongs to another session")]
    WrongSession,
    /// The client has sent over 64 packets since the server's last update.
    #[error("the client has sent too many packets since the last update")]
    TooManyPackets,
    /// The two sides cannot play together. The server's next update tells the client.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The replica would pass a limit on its memory.
    #[error("the replica has no room: {0}")]
    NoRoom(&'static str),
    /// No client with this id is connected.
    #[error("no client with this id is connected")]
    UnknownClient,
    /// The server has as many clients as its settings allow.
    #[error("the server is full")]
    TooManyClients,
    /// The client has had no update yet, or was refused.
    #[error("the client is not playing")]
    NotPlaying,
    /// As far as the client knows, it does not own the source.
    #[error("the client does not own the entity")]
    NotOwned,
    /// 32 requests wait for their answers.
    #[error("too many requests wait for an answer")]
    TooManyRequests,
    /// A setting or an argument is impossible.
    #[error("{0}")]
    Invalid(&'static str),
}

/// Why a server will not play with a client.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// They run different releases of Maniple.
    #[error("the server runs Maniple {server}, and the client {client}")]
    Release {
        /// The server's release.
        server: String,
        /// The client's release.
        client: String,
    },
    /// Their definitions have different fingerprints, from the start or since the server's changed.
    #[error(
        "the server's rules have the fingerprint {server:016x}, and the client's {client:016x}"
    )]
    Rules {
        /// The server's fingerprint.
        server: u64,
        /// The client's fingerprint.
        client: u64,
    },
    /// The server has ended this client's session, and would accept a new client.
    #[error("the server has ended the session")]
    SessionEnded,
}
