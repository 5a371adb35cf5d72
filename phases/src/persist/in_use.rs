//! Which versions of definitions a state refers to.

use std::collections::HashSet;

use maniple_core::archive::Kind;

use super::names::Keys;
use crate::codec::field::{Label, Sink};
use crate::codec::names::Space;
use crate::state::view::View;

#[derive(Default)]
pub(crate) struct VersionsInUse(HashSet<(Kind, u32), maniple_core::LookupHasher>);

impl VersionsInUse {
    /// They are those that a save would hold.
    pub fn of(state: &View) -> Self {
        let mut found = Self::default();
        Keys::new(state).walk(&mut found);
        found
    }

    pub fn contains(&self, kind: Kind, version: u32) -> bool {
        self.0.contains(&(kind, version))
    }
}

impl Sink for VersionsInUse {
    fn number(&mut self, _: Label, _: u64) {}

    fn float(&mut self, _: Label, _: u32) {}

    fn bytes(&mut self, _: Label, _: &[u8]) {}

    #[inline]
    fn name(&mut self, _: Label, space: Space, number: u32) {
        if let Space::Version(kind) = space {
            self.0.insert((kind, number));
        }
    }
}
