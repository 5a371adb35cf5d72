//! When zones, summons and moves next need a turn. It is derived from them.

use std::collections::BTreeSet;

use maniple_core::time::NEVER;
use maniple_core::{Entity, InstanceId};

/// Those with the same deadline come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Turn {
    /// Every move that is under way goes on. Its deadline is 0.
    Moves,
    ZonePulse(InstanceId),
    ZoneEnd(InstanceId),
    Lifetime(Entity),
}

#[derive(Clone, Debug)]
pub(crate) struct Agenda {
    turns: BTreeSet<(u64, Turn)>,
    /// The earliest deadline, so that a tick with none costs one comparison.
    first: u64,
}

impl Default for Agenda {
    fn default() -> Self {
        Self { turns: BTreeSet::new(), first: NEVER }
    }
}

impl Agenda {
    #[inline(always)]
    pub fn has_due(&self, now: u64) -> bool {
        self.first <= now
    }

    pub fn add(&mut self, entry: (u64, Turn)) {
        self.turns.insert(entry);
        self.first = self.first.min(entry.0);
    }

    pub fn remove(&mut self, entry: (u64, Turn)) {
        self.turns.remove(&entry);
        self.first = self.turns.first().map_or(NEVER, |first| first.0);
    }

    pub fn take_due(&mut self, now: u64) -> Option<(u64, Turn)> {
        let entry = *self.turns.first().filter(|first| first.0 <= now)?;
        self.remove(entry);
        Some(entry)
    }
}
