//! The words behind each [`DenialId`]. Faults are plain values, so they cannot hold them.

use std::collections::{HashMap, VecDeque};
use std::hash::BuildHasher;
use std::sync::Arc;

use maniple_core::DenialId;

/// A reason keeps its id until this many others have been added. Its words stay for as many more.
const RECENT: usize = 16_384;

struct Denial {
    policy: Arc<str>,
    reason: Box<str>,
}

#[derive(Default)]
pub(crate) struct Denials {
    /// In order of id, up to the last that was issued.
    latest: VecDeque<Denial>,
    issued: u32,
    /// By the hash of their words.
    ids: HashMap<u64, DenialId, maniple_core::LookupHasher>,
}

/// They are no state. A copy of a world's state has none, and a restore leaves them alone.
impl Clone for Denials {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl Denials {
    /// How many ids have been issued after this one.
    #[inline]
    fn age(&self, denial: DenialId) -> usize {
        self.issued.wrapping_sub(denial.to_bits()).wrapping_sub(1) as usize
    }

    /// Whether the id may be given out again.
    #[inline]
    pub fn is_recent(&self, denial: DenialId) -> bool {
        self.age(denial) < RECENT
    }

    /// The id of the policy, and its reason.
    #[inline]
    pub fn get(&self, denial: DenialId) -> Option<(&str, &str)> {
        let index = self.latest.len().checked_sub(self.age(denial))?.checked_sub(1)?;
        let Denial { policy, reason } = &self.latest[index];
        Some((policy, reason))
    }

    /// An id for these words.
    pub fn remember(&mut self, policy: &Arc<str>, reason: &str) -> DenialId {
        let (words, last) = ((&**policy, reason), DenialId::from_bits(self.issued.wrapping_sub(1)));
        // Most games have one reason, which then needs no hash.
        if self.get(last) == Some(words) {
            return last;
        }
        let hash = self.ids.hasher().hash_one(words);
        let known = self.ids.get(&hash).copied();
        if let Some(id) = known.filter(|&id| self.is_recent(id) && self.get(id) == Some(words)) {
            return id;
        }
        if self.latest.len() == 2 * RECENT {
            self.forget_oldest();
        }
        let id = DenialId::from_bits(self.issued);
        self.issued = self.issued.wrapping_add(1);
        self.latest.push_back(Denial { policy: policy.clone(), reason: reason.into() });
        self.ids.insert(hash, id);
        id
    }

    fn forget_oldest(&mut self) {
        let Denial { policy, reason } = self.latest.pop_front().expect("the list is full");
        let hash = self.ids.hasher().hash_one((&*policy, &*reason));
        // The same words may have a later id.
        if self.ids.get(&hash).is_some_and(|&id| self.get(id).is_none()) {
            self.ids.remove(&hash);
        }
    }
}
