//! Finds the instances that follow a source. It is derived, and may list some that no longer do.

use std::collections::BTreeMap;

use maniple_core::{Entity, InstanceId};

use super::view::View;

#[derive(Clone, Debug, Default)]
pub(crate) struct Dependants {
    /// The bearer, by source and id.
    bearers: BTreeMap<(Entity, u64), Entity>,
    /// How many the last sweep kept.
    kept: usize,
}

impl Dependants {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bearers.is_empty()
    }
}

impl View {
    /// No transaction that can still fail may have removed an instance.
    pub(crate) fn add_dependant(&mut self, source: Entity, bearer: Entity, id: InstanceId) {
        self.dependants.bearers.insert((source, id.get()), bearer);
        if self.dependants.bearers.len() > 2 * self.dependants.kept + 64 {
            let mut bearers = std::mem::take(&mut self.dependants.bearers);
            bearers
                .retain(|&(source, id), &mut bearer| self.dependant(source, bearer, id).is_some());
            self.dependants = Dependants { kept: bearers.len(), bearers };
        }
    }

    /// The node of an instance that is still `source`'s.
    fn dependant(&self, source: Entity, bearer: Entity, id: u64) -> Option<u32> {
        self.storage.row(bearer)?;
        let node = self.effects.find(bearer.index(), InstanceId::new(id)?)?;
        ({ self.effects.instances[node].source } == Some(source)).then_some(node)
    }

    /// The first instance after the id `after` that follows `source`: its id, bearer and node.
    pub(crate) fn next_dependant(&self, source: Entity, after: u64) -> Option<(u64, Entity, u32)> {
        let mut listed = self.dependants.bearers.range((source, after + 1)..=(source, u64::MAX));
        listed
            .find_map(|(&(_, id), &bearer)| Some((id, bearer, self.dependant(source, bearer, id)?)))
    }
}
