//! A server's packet: a header, and then items until its end.
//!
//! An item begins with its head. Most are records, whose head is the step from the slot of the record
//! before. So a changed attribute usually takes seven bytes: two for the step, one for the field and
//! four for the value.

use maniple_core::{AttributeId, Fault, TagId};

use super::book::Book;
use super::bytes::{Read, Reader, Writer, ensure};
use super::envelope::ENVELOPE_BYTES;
use super::input::MOST_PENDING;
use crate::action::Rejection;
use crate::error::NetError;

/// The most that a packet has before the body of its first item.
pub(crate) const MOST_OVERHEAD_BYTES: usize = ENVELOPE_BYTES + 9 + 5 + 10 + 9 + 5;
/// How many large records can be under way to one client.
pub(crate) const LANES: usize = 8;
/// The most fragments of one record. The longest record needs fewer, even in the smallest packets.
pub(crate) const MOST_FRAGMENTS: usize = 1024;
pub(crate) const MOST_FRAGMENT_HEADER_BYTES: usize = 1 + 5 + 2 + 2 + 2;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Header {
    /// It counts the session's packets from 1.
    pub sequence: u64,
    /// It counts the server's updates from 1.
    pub update: u32,
    pub tick: u64,
    pub clock: u64,
}

impl Header {
    pub fn write(self, packet: &mut Vec<u8>) {
        let numbers = [self.sequence, self.update.into(), self.tick, self.clock];
        numbers.into_iter().for_each(|number| packet.number(number));
    }

    pub fn read(body: &mut Reader) -> Read<Self> {
        let (sequence, update) = (body.bounded()?, body.number()?);
        ensure(sequence > 0 && update > 0, "packets and updates count from 1")?;
        Ok(Self { sequence, update, tick: body.number()?, clock: body.bounded()? })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Head {
    Answers,
    Events,
    Fragment,
    Flights,
    Zones,
    Record { slot: u32 },
}

/// The heads below this are kinds of item.
const FIRST_STEP: u64 = 8;

impl Head {
    /// `last_slot` is that of the packet's last record, or 0.
    #[inline]
    pub fn write(self, packet: &mut Vec<u8>, last_slot: &mut u32) {
        packet.number(match self {
            Self::Answers => 0,
            Self::Events => 1,
            Self::Fragment => 2,
            Self::Flights => 3,
            Self::Zones => 4,
            Self::Record { slot } => {
                let step = slot.wrapping_sub(std::mem::replace(last_slot, slot)) as i32;
                FIRST_STEP + u64::from((step << 1 ^ step >> 31) as u32)
            }
        });
    }

    pub fn read(body: &mut Reader, last_slot: &mut u32) -> Read<Self> {
        Ok(match body.number()? {
            0 => Self::Answers,
            1 => Self::Events,
            2 => Self::Fragment,
            3 => Self::Flights,
            4 => Self::Zones,
            head => {
                let step = u64::checked_sub(head, FIRST_STEP).and_then(|step| step.try_into().ok());
                let step: u32 = step.ok_or(NetError::Malformed("an item's kind is unknown"))?;
                *last_slot = last_slot.wrapping_add(step >> 1 ^ (step & 1).wrapping_neg());
                Self::Record { slot: *last_slot }
            }
        })
    }
}

/// The answers to consecutive requests.
#[derive(Debug)]
pub(crate) struct Answers {
    pub first_key: u64,
    pub results: Vec<Result<(), Rejection>>,
}

/// The codes from this one on are faults.
const FIRST_FAULT: u32 = 8;

impl Answers {
    pub fn write(&self, item: &mut Vec<u8>, book: &Book) {
        item.number(self.first_key);
        item.number(self.results.len() as u64);
        for result in &self.results {
            let (code, subject) = match *result {
                Ok(()) => (0, 0),
                Err(Rejection::NotOwned) => (1, 0),
                Err(Rejection::UnseenTarget) => (2, 0),
                Err(Rejection::RateLimited) => (3, 0),
                Err(Rejection::Hidden) => (4, 0),
                Err(Rejection::SessionEnded) => unreachable!("only a client gives this answer"),
                Err(Rejection::Fault(fault)) => {
                    (FIRST_FAULT + u32::from(fault.code()), subject_of(fault, book))
                }
            };
            item.number(code);
            item.number(subject);
        }
    }

    pub fn read(body: &mut Reader, book: &Book) -> Read<Self> {
        let (first_key, count): (_, usize) = (body.bounded()?, body.number()?);
        ensure(count <= MOST_PENDING, "it has too many answers")?;
        let results = (0..count).map(|_| {
            Ok(match (body.number::<u32>()?, body.number()?) {
                (0, 0) => Ok(()),
                (1, 0) => Err(Rejection::NotOwned),
                (2, 0) => Err(Rejection::UnseenTarget),
                (3, 0) => Err(Rejection::RateLimited),
                (4, 0) => Err(Rejection::Hidden),
                (code, subject) => Err(Rejection::Fault(fault_of(code, subject, book)?)),
            })
        });
        Ok(Self { first_key, results: results.collect::<Read<_>>()? })
    }
}

fn subject_of(fault: Fault, book: &Book) -> u32 {
    use Fault::*;
    match fault {
        MissingAttribute { attribute, .. } | Insufficient { attribute, .. } => {
            book.number(attribute)
        }
        MissingTag { tag, .. }
        | BlockedTag { tag, .. }
        | TagCapacity { tag, .. }
        | TagOverflow { tag, .. }
        | Immune { tag, .. } => book.number(tag),
        _ => 0,
    }
}

fn fault_of(code: u32, subject: u32, book: &Book) -> Read<Fault> {
    use Fault::*;
    let code = code.checked_sub(FIRST_FAULT).and_then(|code| code.try_into().ok());
    let fault = code.and_then(Fault::from_code);
    let mut fault = fault.ok_or(NetError::Malformed("an answer is unknown"))?;
    match &mut fault {
        _ if subject == 0 => {}
        MissingAttribute { attribute, .. } | Insufficient { attribute, .. } => {
            *attribute = book.id::<AttributeId>(subject)?
        }
        MissingTag { tag, .. }
        | BlockedTag { tag, .. }
        | TagCapacity { tag, .. }
        | TagOverflow { tag, .. }
        | Immune { tag, .. } => *tag = book.id::<TagId>(subject)?,
        _ => return Err(NetError::Malformed("an answer has no subject")),
    }
    Ok(fault)
}

/// A part of a record that is too large for a packet. The whole begins with its slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fragment<'a> {
    pub lane: usize,
    /// The update in which the record was made.
    pub update: u32,
    pub place: usize,
    pub count: usize,
    pub bytes: &'a [u8],
}

impl<'a> Fragment<'a> {
    pub fn write(self, item: &mut Vec<u8>) {
        item.number(self.update);
        let numbers = [self.lane, self.place, self.count, self.bytes.len()];
        numbers.into_iter().for_each(|number| item.number(number as u64));
        item.extend(self.bytes);
    }

    pub fn read(body: &mut Reader<'a>) -> Read<Self> {
        let (update, lane, place, count) =
            (body.number()?, body.number()?, body.number()?, body.number()?);
        ensure(
            lane < LANES && place < count && count <= MOST_FRAGMENTS,
            "a fragment has no place",
        )?;
        let length = body.number()?;
        Ok(Self { lane, update, place, count, bytes: body.bytes(length)? })
    }
}
