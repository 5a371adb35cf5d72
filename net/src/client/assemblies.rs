//! Puts together the records that were too large for a packet.

use crate::wire::bytes::{Read, ensure};
use crate::wire::update::{Fragment, LANES};

#[derive(Debug, Default)]
struct Assembly {
    /// The update in which its record was made.
    update: u32,
    /// By place. It is empty once the record is whole.
    fragments: Vec<Option<Box<[u8]>>>,
    missing: usize,
}

/// The latest record in each lane.
#[derive(Debug, Default)]
pub(super) struct Assemblies([Assembly; LANES]);

impl Assembly {
    fn lacks(&self, fragment: Fragment) -> bool {
        fragment.update == self.update
            && self.fragments.get(fragment.place).is_some_and(Option::is_none)
    }
}

impl Assemblies {
    /// The whole record, if `fragment` is the last that it lacks.
    pub fn completed_by(&self, fragment: Fragment) -> Read<Option<Vec<u8>>> {
        let assembly = &self.0[fragment.lane];
        ensure(fragment.count > 1, "a record is its own fragment")?;
        if !assembly.lacks(fragment) {
            return Ok(None);
        }
        ensure(fragment.count == assembly.fragments.len(), "fragments differ in their count")?;
        let parts = assembly.fragments.iter().map(|part| part.as_deref().unwrap_or(fragment.bytes));
        Ok((assembly.missing == 1).then(|| parts.flatten().copied().collect()))
    }

    pub fn add(&mut self, fragment: Fragment) {
        let (assembly, Fragment { update, count, .. }) = (&mut self.0[fragment.lane], fragment);
        if update > assembly.update {
            *assembly = Assembly { update, fragments: vec![None; count], missing: count };
        }
        if assembly.lacks(fragment) {
            assembly.fragments[fragment.place] = Some(fragment.bytes.into());
            assembly.missing -= 1;
        }
        if assembly.missing == 0 {
            assembly.fragments = Vec::new();
        }
    }
}
