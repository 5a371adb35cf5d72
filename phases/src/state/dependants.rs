//! Finds the instances that follow a source. It is derived, and may list some that no longer do.

use std::collections::BTreeMap;

use maniple_archetypes::Storage;
use maniple_core::{Entity, InstanceId};

use super::effects::Effects;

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

    /// No transaction that can still fail may have removed an instance.
    pub fn add(
        &mut self,
        holders: (&Storage, &Effects),
        source: Entity,
        bearer: Entity,
        id: InstanceId,
    ) {
        self.bearers.insert((source, id.get()), bearer);
        if self.bearers.len() > 2 * self.kept + 64 {
            self.bearers.retain(|&(source, id), &mut bearer| {
                node_of(holders, source, bearer, id).is_some()
            });
            self.kept = self.bearers.len();
        }
    }

    /// The first instance after the id `after` that follows `source`: its id, bearer and node.
    pub fn next(
        &self,
        holders: (&Storage, &Effects),
        source: Entity,
        after: u64,
    ) -> Option<(u64, Entity, u32)> {
        let mut listed = self.bearers.range((source, after + 1)..=(source, u64::MAX));
        listed.find_map(|(&(_, id), &bearer)| {
            Some((id, bearer, node_of(holders, source, bearer, id)?))
        })
    }
}

/// The node of an instance that is still `source`'s.
fn node_of(
    (storage, effects): (&Storage, &Effects),
    source: Entity,
    bearer: Entity,
    id: u64,
) -> Option<u32> {
    storage.row(bearer)?;
    let node = effects.find(bearer.index(), InstanceId::new(id)?)?;
    ({ effects.instances[node].source } == Some(source)).then_some(node)
}
