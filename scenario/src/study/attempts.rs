//! Hit rates: how often what was meant to harm a living target did.
//!
//! One use of an ability can be many attempts, as with an area or a channel, and one attempt many hits,
//! as with a poison. So attempts are counted where they are decided: at each effect. An ability's rate is
//! that of the harmful effect which it lands most, and a miss of an effect that leads there is a miss too.

use std::collections::{BTreeMap, BTreeSet};

use maniple_core::rules::Rules;
use maniple_core::{EffectId, ProjectileId};
use serde::{Deserialize, Serialize};

use super::encoding::{read_pairs, write_pairs};
use super::statistics::Rate;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Counts {
    pub landed: u64,
    pub missed: u64,
    /// Those of `landed` that launched a projectile which struck no one.
    pub strayed: u64,
    pub has_drained: bool,
}

/// By the bits of the effect, which a plain attack lacks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Attempts(
    #[serde(serialize_with = "write_pairs", deserialize_with = "read_pairs")]
    BTreeMap<Option<u32>, Counts>,
);

impl Attempts {
    #[inline]
    pub(super) fn of(&mut self, effect: Option<EffectId>) -> &mut Counts {
        self.0.entry(effect.map(EffectId::to_bits)).or_default()
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (effect, counts) in other.0 {
            let own = self.0.entry(effect).or_default();
            own.landed += counts.landed;
            own.missed += counts.missed;
            own.strayed += counts.strayed;
            own.has_drained |= counts.has_drained;
        }
    }

    /// `None` if nothing harmful was tried.
    pub(super) fn hit_rate(&self, rules: &Rules) -> Option<Rate> {
        let tried = self
            .0
            .iter()
            .map(|(effect, counts)| (reach(rules, effect.map(EffectId::from_bits)), counts));
        let tried: Vec<_> = tried.collect();
        let is_harmful = |&effect: &Option<EffectId>| {
            let counts = self.0.get(&effect.map(EffectId::to_bits));
            effect.is_none_or(|own| hits(rules, own)) || counts.is_some_and(|own| own.has_drained)
        };
        let harmful = tried.iter().flat_map(|(reach, _)| reach).copied().filter(is_harmful);
        let rates = harmful.collect::<BTreeSet<_>>().into_iter().map(|effect| {
            let own = self.0.get(&effect.map(EffectId::to_bits)).copied().unwrap_or_default();
            let on_the_way = tried.iter().filter(|(reach, _)| reach.contains(&effect));
            let misses: u64 = on_the_way.map(|(_, counts)| counts.missed + counts.strayed).sum();
            (own.landed.saturating_sub(own.strayed), misses)
        });
        let (hits, misses) = rates.max()?;
        (hits + misses > 0).then(|| Rate::new(hits, hits + misses))
    }
}

pub(super) fn projectile(rules: &Rules, effect: EffectId) -> Option<ProjectileId> {
    rules.resolve(rules.of(effect).projectile?).ok()
}

/// Whether an effect deals a hit, itself or with its projectile.
fn hits(rules: &Rules, effect: EffectId) -> bool {
    rules.of(effect).damage.is_some()
        || projectile(rules, effect).is_some_and(|own| rules.of(own).damage.is_some())
}

/// An effect, and all that it hands on to its target.
fn reach(rules: &Rules, first: Option<EffectId>) -> BTreeSet<Option<EffectId>> {
    let (mut reached, mut open) = (BTreeSet::from([first]), Vec::from_iter(first));
    while let Some(effect) = open.pop() {
        let rule = rules.of(effect);
        let carried = projectile(rules, effect).into_iter().flat_map(|own| &rules.of(own).effects);
        let spread = rule.area.iter().flat_map(|area| &area.effects);
        let next = rule.target_effects.iter().chain(carried).chain(spread);
        let next = next.filter_map(|&slot| rules.resolve::<EffectId>(slot).ok());
        open.extend(next.filter(|&next| reached.insert(Some(next))));
    }
    reached
}
