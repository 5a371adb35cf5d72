//! A client's packet: what it has received, and every request that has no answer yet.
//!
//! Each says all that the ones before it did, so only the latest counts.

use super::book::Book;
use super::bytes::{Read, Reader, Writer, ensure};
use super::envelope::{self, LEAST_PACKET_BYTES, PacketKind};
use crate::action::{Action, Aim, Request};
use crate::error::NetError;

/// The most requests that wait for an answer.
pub(crate) const MOST_PENDING: usize = 32;

const NOTHING: u8 = 0;
const ENTITY: u8 = 1;
const POINT: u8 = 2;
const DIRECTION: u8 = 3;

/// Which of the server's latest packets a client has applied. They count from 1.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Acks {
    pub newest: u64,
    /// The lowest bit is that of `newest`.
    bits: u128,
}

impl Acks {
    /// Whether `sequence` was applied, unless it is too old to tell.
    pub fn has(self, sequence: u64) -> Option<bool> {
        let Some(age) = self.newest.checked_sub(sequence) else { return Some(false) };
        (age < u128::BITS.into()).then(|| self.bits >> age & 1 != 0)
    }

    /// `sequence` is not too old to tell.
    pub fn add(&mut self, sequence: u64) {
        let advance = sequence.saturating_sub(self.newest).min(u128::BITS.into()) as u32;
        self.newest = self.newest.max(sequence);
        self.bits = self.bits.unbounded_shl(advance) | 1 << (self.newest - sequence);
    }
}

pub(crate) struct Input {
    /// It counts the client's packets from 1.
    pub sequence: u64,
    pub acks: Acks,
    /// The key of the first request that has no answer, or else of the next.
    pub first_key: u64,
    pub requests: Vec<Request>,
}

impl Input {
    /// Makes `packet` a whole packet, with as many of the requests as fit.
    pub fn write(&self, packet: &mut Vec<u8>, session: u32, book: &Book) {
        packet.clear();
        envelope::begin(packet, PacketKind::Input, session);
        packet.number(self.sequence);
        packet.number(self.acks.newest);
        packet.extend(self.acks.bits.to_le_bytes());
        packet.number(self.first_key);
        for request in &self.requests {
            let length = packet.len();
            write_request(packet, request, book);
            if packet.len() > LEAST_PACKET_BYTES {
                packet.truncate(length);
                break;
            }
        }
        envelope::reseal(packet);
    }

    pub fn read(mut body: Reader, book: &Book) -> Read<Self> {
        let sequence = body.bounded()?;
        let acks = Acks { newest: body.bounded()?, bits: u128::from_le_bytes(body.array()?) };
        let (first_key, mut requests) = (body.bounded()?, Vec::new());
        while !body.is_done() {
            ensure(requests.len() < MOST_PENDING, "it has too many requests")?;
            requests.push(read_request(&mut body, book)?);
        }
        Ok(Self { sequence, acks, first_key, requests })
    }
}

/// A cancellation is a request with no ability.
fn write_request(packet: &mut Vec<u8>, request: &Request, book: &Book) {
    packet.entity(request.source());
    let Request::Activate(Action { source: _, ability, aim }) = *request else {
        return packet.push(0);
    };
    packet.number(book.number(ability));
    match aim {
        Aim::Nothing => packet.push(NOTHING),
        Aim::Entity(target) => {
            packet.push(ENTITY);
            packet.entity(target);
        }
        Aim::Point(point) | Aim::Direction(point) => {
            packet.push(if matches!(aim, Aim::Point(_)) { POINT } else { DIRECTION });
            packet.point(point);
        }
    }
}

fn read_request(body: &mut Reader, book: &Book) -> Read<Request> {
    let source = body.entity()?;
    let Some(ability) = book.read(body)? else { return Ok(Request::Cancel(source)) };
    let aim = match body.array()? {
        [NOTHING] => Aim::Nothing,
        [ENTITY] => Aim::Entity(body.entity()?),
        [POINT] => Aim::Point(body.point()?),
        [DIRECTION] => Aim::Direction(body.point()?),
        _ => return Err(NetError::Malformed("an aim's kind is unknown")),
    };
    let action = Action { source, ability, aim };
    action.check(book.rules()).map_err(NetError::Malformed)?;
    Ok(Request::Activate(action))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn acknowledgements_remember_the_last_128_packets() {
        let mut acks = Acks::default();
        [3, 130, 7].into_iter().for_each(|sequence| acks.add(sequence));
        let known = [2, 3, 4, 7, 130, 131].map(|sequence| acks.has(sequence));
        assert_eq!(known, [None, Some(true), Some(false), Some(true), Some(true), Some(false)]);
        acks.add(1000);
        assert_eq!([130, 999, 1000].map(|at| acks.has(at)), [None, Some(false), Some(true)]);
    }
}
