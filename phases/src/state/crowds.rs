//! An index of the instances on an entity that has hundreds, such as a raid's boss. With it, work on
//! one of them takes no walk over the others.

use std::collections::BTreeMap;

use maniple_core::{EffectId, Entity, InstanceId, VersionIndex};

/// An instance's effect, the bits of the source that it began with, and its id.
type Key = (VersionIndex<EffectId>, u64, u64);

#[derive(Clone, Debug, Default)]
pub(crate) struct Crowd {
    /// Each instance's node and key.
    by_id: BTreeMap<u64, (u32, Key)>,
    by_effect: BTreeMap<Key, u32>,
}

impl Crowd {
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn insert(
        &mut self,
        node: u32,
        id: InstanceId,
        effect: VersionIndex<EffectId>,
        source: Option<Entity>,
    ) {
        let key = (effect, source.map_or(0, Entity::to_bits), id.get());
        self.by_id.insert(id.get(), (node, key));
        self.by_effect.insert(key, node);
    }

    /// Returns the node that came before it.
    pub fn remove(&mut self, id: InstanceId) -> Option<u32> {
        let (_, key) =
            self.by_id.remove(&id.get()).expect("a crowd has all of its entity's instances");
        self.by_effect.remove(&key);
        self.by_id.range(..id.get()).next_back().map(|(_, &(node, _))| node)
    }

    pub fn node_of(&self, id: InstanceId) -> Option<u32> {
        self.by_id.get(&id.get()).map(|&(node, _)| node)
    }

    /// The nodes of one effect: all, or those that began with one source.
    pub fn nodes(
        &self,
        effect: VersionIndex<EffectId>,
        source: Option<Option<Entity>>,
    ) -> impl Iterator<Item = u32> {
        let bits = source.map(|source| source.map_or(0, Entity::to_bits));
        let keys = (effect, bits.unwrap_or(0), 0)..=(effect, bits.unwrap_or(u64::MAX), u64::MAX);
        self.by_effect.range(keys).map(|(_, &node)| node)
    }

    /// The effects that it has instances of.
    pub fn effects(&self) -> impl Iterator<Item = VersionIndex<EffectId>> {
        let from = |index| {
            self.by_effect.range((VersionIndex::new(index), 0, 0)..).next().map(|(key, _)| key.0)
        };
        std::iter::successors(from(0), move |effect| from(effect.number().checked_add(1)?))
    }
}
