//! The slots about which one client may be out of date.
//!
//! Three rules make a replica end up right, whatever the link loses, doubles or reorders.
//!
//! 1. A record has every field that changed after the last record of its slot that the client
//!    acknowledged. So any one record that arrives makes its entity right as of that update.
//! 2. A client drops a packet that is older than an update it has applied. So it never goes back, and
//!    once it acknowledges an update, the earlier packets that it has not acknowledged are lost for good.
//! 3. A slot stays here until a record made after its last change is acknowledged. It is sent when it
//!    changes, and again if that record is lost.
//!
//! A slot that is not here was right at the last update, so an idle entity costs no byte and no work.

/// What is known of one slot. All numbers are updates, and 0 is before the first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub slot: u32,
    /// The client has the slot as of this update. At 0 it needs a whole record.
    pub acknowledged: u32,
    /// Records from before this are of another entity, or of another view of it.
    since: u32,
    changed: u32,
    /// The last record that may still arrive.
    sent: u32,
    /// It has been due from this update on.
    pub due_since: u32,
    /// Whether a record of it is under way in fragments, so that no other may be sent.
    pub is_in_transfer: bool,
}

impl Entry {
    #[inline]
    pub fn is_due(&self) -> bool {
        self.sent < self.changed && !self.is_in_transfer
    }

    #[inline]
    pub fn note_sent(&mut self, update: u32) {
        self.sent = update;
    }

    /// Takes in the news of a later entry.
    fn absorb(&mut self, news: &Self) {
        if self.sent >= self.changed {
            self.due_since = news.due_since;
        }
        self.changed = news.changed;
        if news.since > 0 {
            (self.acknowledged, self.since) = (0, news.since);
        }
    }
}

/// In order of slot, except for what was added since the last [`merge`](Self::merge).
#[derive(Debug, Default)]
pub(super) struct Backlog(pub Vec<Entry>);

impl Backlog {
    /// Notes that `update` found a change in `slot`.
    #[inline]
    pub fn add_change(&mut self, slot: u32, update: u32) {
        self.0.push(Entry {
            slot,
            acknowledged: update - 1,
            since: 0,
            changed: update,
            sent: 0,
            due_since: update,
            is_in_transfer: false,
        });
    }

    /// Notes that from `update` on, nothing that the client has of `slot` can be built on.
    pub fn add_restart(&mut self, slot: u32, update: u32) {
        self.add_change(slot, update);
        let entry = self.0.last_mut().expect("it was just added");
        (entry.acknowledged, entry.since) = (0, update);
    }

    /// Drops what is settled, and leaves one entry for each slot.
    pub fn merge(&mut self) {
        self.0.retain(|entry| entry.acknowledged < entry.changed);
        self.0.sort_by_key(|entry| entry.slot);
        self.0.dedup_by(|news, kept| {
            let is_same = news.slot == kept.slot;
            if is_same {
                kept.absorb(news);
            }
            is_same
        });
    }

    #[inline]
    pub fn get(&mut self, slot: u32) -> Option<&mut Entry> {
        let place = self.0.binary_search_by_key(&slot, |entry| entry.slot).ok()?;
        Some(&mut self.0[place])
    }

    /// Notes that the record made in `update` has arrived.
    #[inline]
    pub fn acknowledge(&mut self, slot: u32, update: u32) {
        if let Some(entry) = self.get(slot).filter(|entry| update >= entry.since) {
            entry.acknowledged = entry.acknowledged.max(update);
        }
    }

    /// Notes that the record made in `update` will not arrive.
    pub fn lose(&mut self, slot: u32, update: u32) {
        if let Some(entry) = self.get(slot).filter(|entry| entry.sent == update) {
            entry.sent = 0;
        }
    }
}
