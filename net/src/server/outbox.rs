//! Fills one client's packets, and remembers what each held until it is acknowledged or lost.

use std::collections::VecDeque;

use crate::settings::ServerSettings;
use crate::wire::envelope::{self, PacketKind};
use crate::wire::input::Acks;
use crate::wire::update::{Head, Header, MOST_OVERHEAD_BYTES};

/// Beyond this many packets with no word from the client, the oldest count as lost.
const MOST_IN_FLIGHT: usize = 1024;

/// An item whose fate matters.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cargo {
    Record {
        slot: u32,
    },
    Batch {
        number: u64,
    },
    Fragment {
        lane: u8,
        place: u16,
    },
    Flights,
    Zones,
    /// They are in every update until the client has them, so their fate is not needed.
    Answers,
}

#[derive(Debug)]
struct Sent {
    sequence: u64,
    update: u32,
    cargo: Vec<Cargo>,
}

#[derive(Debug)]
pub(super) struct Outbox {
    session: u32,
    packet_bytes: usize,
    most_packets: usize,
    /// That of the last packet.
    header: Header,
    /// This update's packets, and where each starts.
    bytes: Vec<u8>,
    starts: Vec<usize>,
    last_slot: u32,
    in_flight: VecDeque<Sent>,
    spare: Vec<Vec<Cargo>>,
}

impl Outbox {
    pub fn new(session: u32, settings: &ServerSettings) -> Self {
        let (packet_bytes, most_packets) = (settings.packet_bytes, settings.packets_per_update);
        let (header, bytes, starts, last_slot, in_flight, spare) = Default::default();
        Self {
            session,
            packet_bytes,
            most_packets,
            header,
            bytes,
            starts,
            last_slot,
            in_flight,
            spare,
        }
    }

    /// The sequence of the last packet, or 0.
    pub fn sequence(&self) -> u64 {
        self.header.sequence
    }

    /// The longest item that is sure to fit an empty packet.
    pub fn most_item_bytes(&self) -> usize {
        self.packet_bytes - MOST_OVERHEAD_BYTES
    }

    /// The most bytes in an update.
    pub fn budget(&self) -> usize {
        self.packet_bytes * self.most_packets
    }

    /// How much of that this update has used, with the gaps at the ends of its packets.
    #[inline]
    pub fn used(&self) -> usize {
        (self.starts.len() - 1) * self.packet_bytes + self.last_length()
    }

    #[inline]
    fn last_length(&self) -> usize {
        self.bytes.len() - self.starts.last().expect("an update has a packet")
    }

    /// Begins an update. It has at least one packet, which tells the time and shows up losses.
    pub fn begin(&mut self, update: u32, tick: u64, clock: u64) {
        self.header = Header { update, tick, clock, ..self.header };
        self.bytes.clear();
        self.starts.clear();
        self.begin_packet();
    }

    fn begin_packet(&mut self) {
        self.header.sequence += 1;
        self.starts.push(self.bytes.len());
        self.last_slot = 0;
        envelope::begin(&mut self.bytes, PacketKind::Update, self.session);
        self.header.write(&mut self.bytes);
        let Header { sequence, update, .. } = self.header;
        self.in_flight.push_back(Sent {
            sequence,
            update,
            cargo: self.spare.pop().unwrap_or_default(),
        });
    }

    /// Makes sure that the next item is the first of its packet, unless the update is full.
    pub fn begin_packet_unless_empty(&mut self) -> bool {
        let is_empty = self.in_flight.back().is_some_and(|sent| sent.cargo.is_empty());
        let can_begin = self.starts.len() < self.most_packets;
        if !is_empty && can_begin {
            self.begin_packet();
        }
        is_empty || can_begin
    }

    /// Adds an item of at most [`most_item_bytes`](Self::most_item_bytes), unless the update is full.
    #[inline]
    pub fn put(&mut self, head: Head, item: &[u8], cargo: Cargo) -> bool {
        const MOST_HEAD_BYTES: usize = 5;
        if self.last_length() + MOST_HEAD_BYTES + item.len() > self.packet_bytes {
            if self.starts.len() == self.most_packets {
                return false;
            }
            self.begin_packet();
        }
        head.write(&mut self.bytes, &mut self.last_slot);
        self.bytes.extend_from_slice(item);
        debug_assert!(self.last_length() <= self.packet_bytes);
        self.in_flight.back_mut().expect("a packet is open").cargo.push(cargo);
        true
    }

    pub fn seal(&mut self) {
        let mut end = self.bytes.len();
        for &start in self.starts.iter().rev() {
            envelope::reseal(&mut self.bytes[start..std::mem::replace(&mut end, start)]);
        }
    }

    /// The packets of the last update.
    pub fn packets(&self) -> impl Iterator<Item = &[u8]> {
        let ends = self.starts.iter().copied().skip(1).chain([self.bytes.len()]);
        self.starts.iter().zip(ends).map(|(&start, end)| &self.bytes[start..end])
    }

    /// Tells `settle` the update of each item whose fate `acks` decide, and whether it arrived.
    pub fn acknowledge(&mut self, acks: Acks, mut settle: impl FnMut(Cargo, u32, bool)) {
        let newest = self.in_flight.iter().find(|sent| sent.sequence == acks.newest);
        let newest_update = newest.map_or(0, |sent| sent.update);
        let mut excess = self.in_flight.len().saturating_sub(MOST_IN_FLIGHT);
        self.in_flight.retain_mut(|sent| {
            let has_arrived = acks.has(sent.sequence) == Some(true);
            let is_decided = has_arrived || sent.update < newest_update || excess > 0;
            if is_decided {
                excess = excess.saturating_sub(1);
                sent.cargo.drain(..).for_each(|cargo| settle(cargo, sent.update, has_arrived));
                self.spare.push(std::mem::take(&mut sent.cargo));
            }
            !is_decided
        });
    }

    pub fn is_overdue(&self) -> bool {
        self.in_flight.len() > MOST_IN_FLIGHT
    }
}
