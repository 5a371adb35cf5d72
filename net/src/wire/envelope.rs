//! What every packet begins with: a checksum, its length, its kind and its session.
//!
//! This and the handshake keep their form in every release, so that two releases can tell that they differ.

use xxhash_rust::xxh3::xxh3_64;

use super::bytes::{Read, Reader, ensure};
use crate::error::NetError;

pub(crate) const ENVELOPE_BYTES: usize = 11;
/// The least that a server's limit can be, and the limit of a client's packets.
pub(crate) const LEAST_PACKET_BYTES: usize = 600;
pub(crate) const MOST_PACKET_BYTES: usize = 1400;

const CHECKSUM_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PacketKind {
    /// A client asks to play.
    Hello,
    /// The server will not.
    Refusal,
    /// A client's acknowledgements and requests.
    Input,
    /// One packet of an update. The first is also the welcome.
    Update,
}

pub(crate) struct Opened<'a> {
    pub kind: PacketKind,
    /// The number that the client chose for this connection.
    pub session: u32,
    pub body: Reader<'a>,
}

/// Begins a packet at the end of `bytes`. It needs a [`reseal`] when it is whole.
pub(crate) fn begin(bytes: &mut Vec<u8>, kind: PacketKind, session: u32) {
    bytes.extend([0, 0, 0, 0, 0, 0, kind as u8]);
    bytes.extend(session.to_le_bytes());
}

/// Makes a packet's length and checksum right, so that tests can reach what lies behind them.
pub fn reseal(packet: &mut [u8]) {
    if packet.len() >= ENVELOPE_BYTES {
        let length = packet.len() as u16;
        let (checksum, rest) = packet.split_at_mut(CHECKSUM_BYTES);
        rest[..2].copy_from_slice(&length.to_le_bytes());
        checksum.copy_from_slice(&checksum_of(rest));
    }
}

fn checksum_of(bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

pub(crate) fn open(packet: &[u8], most: usize) -> Read<Opened<'_>> {
    use PacketKind::{Hello, Input, Refusal, Update};
    let (length, mut body) = (packet.len(), Reader(packet));
    if length > most {
        return Err(NetError::Oversized { length, most });
    } else if length < ENVELOPE_BYTES {
        return Err(NetError::Truncated);
    }
    let is_intact = body.array()? == checksum_of(body.0);
    let stated = usize::from(u16::from_le_bytes(body.array()?));
    if !is_intact {
        let is_cut = (length + 1..=most).contains(&stated);
        return Err(if is_cut { NetError::Truncated } else { NetError::Corrupt });
    }
    ensure(stated == length, "its length is wrong")?;
    let kind = [Hello, Refusal, Input, Update].get(usize::from(body.array::<1>()?[0])).copied();
    let kind = kind.ok_or(NetError::Malformed("its kind is unknown"))?;
    Ok(Opened { kind, session: u32::from_le_bytes(body.array()?), body })
}
