//! The records that are too large for a packet. Each is frozen, and sent in fragments until all have arrived.

use super::outbox::{Cargo, Outbox};
use crate::wire::bytes::Writer;
use crate::wire::update::{Fragment, Head, LANES, MOST_FRAGMENT_HEADER_BYTES, MOST_FRAGMENTS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Due,
    Sent,
    Arrived,
}

#[derive(Debug)]
struct Transfer {
    slot: u32,
    /// The update in which the record was made.
    update: u32,
    bytes: Vec<u8>,
    /// By place.
    fragments: Vec<Progress>,
}

#[derive(Debug, Default)]
pub(super) struct Transfers([Option<Transfer>; LANES]);

fn fragment_bytes(outbox: &Outbox) -> usize {
    outbox.most_item_bytes() - MOST_FRAGMENT_HEADER_BYTES
}

impl Transfers {
    /// Takes on `record`, unless every lane is busy.
    pub fn start(&mut self, slot: u32, update: u32, record: &[u8], outbox: &Outbox) -> bool {
        let Some(lane) = self.0.iter_mut().find(|lane| lane.is_none()) else { return false };
        let mut bytes = Vec::new();
        bytes.number(slot);
        bytes.extend(record);
        let count = bytes.len().div_ceil(fragment_bytes(outbox));
        assert!((2..=MOST_FRAGMENTS).contains(&count), "the lists of a record are bounded");
        *lane = Some(Transfer { slot, update, bytes, fragments: vec![Progress::Due; count] });
        true
    }

    /// Gives up the record of `slot`, and returns whether there was one.
    pub fn cancel(&mut self, slot: u32) -> bool {
        self.0.iter_mut().any(|lane| lane.take_if(|transfer| transfer.slot == slot).is_some())
    }

    /// Sends the fragments that are due, until the update has used `limit` bytes.
    pub fn send(&mut self, outbox: &mut Outbox, limit: usize, item: &mut Vec<u8>) {
        for (lane, transfer) in self.0.iter_mut().enumerate() {
            let Some(Transfer { update, bytes, fragments, .. }) = transfer else { continue };
            let (update, count) = (*update, fragments.len());
            let parts = bytes.chunks(fragment_bytes(outbox)).zip(fragments).enumerate();
            for (place, (bytes, progress)) in parts.filter(|(_, part)| *part.1 == Progress::Due) {
                item.clear();
                Fragment { lane, update, place, count, bytes }.write(item);
                let cargo = Cargo::Fragment { lane: lane as u8, place: place as u16 };
                // A client takes one fragment of a record from each packet.
                if outbox.used() >= limit
                    || !outbox.begin_packet_unless_empty()
                    || !outbox.put(Head::Fragment, item, cargo)
                {
                    return;
                }
                *progress = Progress::Sent;
            }
        }
    }

    /// Notes the fate of a fragment that was sent in `update`. If its record has thereby arrived,
    /// returns the slot and the update of that.
    pub fn settle(
        &mut self,
        (lane, place): (u8, u16),
        update: u32,
        has_arrived: bool,
    ) -> Option<(u32, u32)> {
        let lane = &mut self.0[usize::from(lane)];
        let transfer = lane.as_mut().filter(|transfer| transfer.update <= update)?;
        transfer.fragments[usize::from(place)] =
            if has_arrived { Progress::Arrived } else { Progress::Due };
        let is_whole = transfer.fragments.iter().all(|&progress| progress == Progress::Arrived);
        lane.take_if(|_| is_whole).map(|transfer| (transfer.slot, transfer.update))
    }
}
