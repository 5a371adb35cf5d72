//! Who is alive.

use maniple_core::rules::{DamageRule, Life, Likelihood};
use maniple_core::{AttributeId, Entity};

use super::entity_ref::EntityRef;
use crate::state::view::View;

impl<'a> EntityRef<'a> {
    /// Its lives and their values: the likeliest candidates that it has.
    #[inline(always)]
    fn lives(self) -> impl Iterator<Item = (&'a Life, f32)> {
        let (candidates, mut least) = (self.rules().lives().candidates.iter(), Likelihood::Fuel);
        let held = candidates.filter_map(move |life| Some((life, self.attribute(life.attribute)?)));
        held.take_while(move |(life, _)| {
            least = least.max(life.likelihood);
            life.likelihood == least
        })
    }

    /// The value of its life, if it has one. Of several it is the least.
    #[inline]
    pub fn life(self) -> Option<f32> {
        self.lives().map(|(_, value)| value).reduce(f32::min)
    }

    /// Whether its life is 0 or less, or it has a death tag.
    #[inline(always)]
    pub fn is_dead(self) -> bool {
        let rules = self.rules();
        let health = rules.first_health.and_then(|health| self.attribute(health));
        // What a replica lacks may be hidden, and spent.
        let health = health.unwrap_or_else(|| self.state.told().map_or(1.0, |_| 0.0));
        !rules.is_plainly_alive(health, self.row.tag_summary()) && self.state.is_dead(self.entity)
    }

    #[inline]
    pub(crate) fn has_no_life_left(self) -> bool {
        self.lives().any(|(_, value)| value <= 0.0)
    }

    pub(crate) fn has_lost_life_but(self, attribute: AttributeId) -> bool {
        self.lives().any(|(life, value)| value <= 0.0 && life.attribute != attribute)
    }

    /// Whether `attribute` is its life.
    #[inline]
    pub(crate) fn lives_by(self, attribute: AttributeId) -> bool {
        self.lives().any(|(life, _)| life.attribute == attribute)
    }

    /// Whether a hit under `rule` takes its life. One that is under way as the last definition for its
    /// `health` retires still does, unless the entity has a likelier life.
    #[inline]
    pub(crate) fn lives_under(self, rule: &DamageRule) -> bool {
        let least = || self.lives().next().map_or(Likelihood::Fuel, |(life, _)| life.likelihood);
        self.lives_by(rule.health)
            || self.rules().retired_likelihood(rule).is_some_and(|own| own >= least())
    }

    /// Whether it died under the policy `corpse`, and is still dead.
    #[inline(always)]
    pub(crate) fn is_corpse(self) -> bool {
        self.state.corpses.contains(self.entity.index()) && self.state.is_dead(self.entity)
    }
}

impl View {
    /// Whether `entity` exists and is dead.
    #[inline(never)]
    pub(crate) fn is_dead(&self, entity: Entity) -> bool {
        let has_tag =
            |unit: EntityRef| unit.first_match(&unit.rules().lives().death_tags).is_some();
        self.get(entity).is_some_and(|unit| match self.told() {
            Some(told) => told.dead.contains(entity.index()),
            None => unit.has_no_life_left() || has_tag(unit),
        })
    }
}
