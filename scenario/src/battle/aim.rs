//! How a unit picks its target.

use maniple_core::Entity;
use maniple_phases::Selector;
use serde::Deserialize;

use super::Turn;

/// Whom to pick among the units that stand. An ally is any unit of the team.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Aim {
    /// Any enemy, all equally likely.
    Enemy,
    /// The nearest enemy in sight.
    NearestEnemy,
    /// The enemy in sight with the least health.
    WeakestEnemy,
    /// Any ally or the unit itself, all equally likely.
    Ally,
    /// The nearest other ally in sight.
    NearestAlly,
    /// The ally in sight with the least health, which may be the unit itself.
    WeakestAlly,
    /// The unit itself.
    #[serde(rename = "self")]
    Itself,
}

impl Aim {
    pub(super) fn is_hostile(self) -> bool {
        matches!(self, Self::Enemy | Self::NearestEnemy | Self::WeakestEnemy)
    }

    pub(super) fn is_nearest(self) -> bool {
        matches!(self, Self::NearestEnemy | Self::NearestAlly)
    }

    /// Whether it looks at every unit in sight, at worst.
    pub(super) fn searches(self) -> bool {
        !matches!(self, Self::Enemy | Self::Ally | Self::Itself)
    }
}

impl Turn<'_> {
    /// Picks a target, if there is one. Only a random pick takes a roll.
    #[inline]
    pub fn pick(&mut self, aim: Aim) -> Option<Entity> {
        match aim {
            Aim::Itself => Some(self.body.entity()),
            Aim::Ally => {
                let allies = self.allies();
                allies.get(self.rolls.below(allies.len())).copied()
            }
            Aim::Enemy => {
                let place = self.rolls.below(self.enemy_count());
                self.enemy(place)
            }
            _ => self.search(aim),
        }
    }

    /// The enemy that the unit heads for when it sees none. It changes only as units come and go,
    /// so that a march always ends.
    pub(super) fn quarry(&self) -> Option<Entity> {
        self.enemy(self.turns.lasting.rolls_of(self.body.entity()).below(self.enemy_count()))
    }

    fn enemy_count(&self) -> usize {
        self.turns.field.standing.len() - self.team.len()
    }

    #[inline]
    fn enemy(&self, place: usize) -> Option<Entity> {
        let place = if place < self.team.start { place } else { place + self.team.len() };
        self.turns.field.standing.get(place).copied()
    }

    fn search(&self, aim: Aim) -> Option<Entity> {
        let (view, sight) = (self.body.view(), self.orders.sight);
        if !aim.is_nearest() && sight.is_infinite() {
            return match aim.is_hostile() {
                true => self.weakest(self.enemies()),
                false => self.weakest(self.allies().iter().copied()),
            };
        }
        let mut selector = Selector::sphere(self.body.position()?, sight);
        if aim.is_nearest() {
            selector = selector.with_limit(1).without(self.body.entity());
        }
        let (armies, mut found) = (&self.turns.plan.armies, Vec::new());
        let own = armies[self.army()].team;
        view.select_where(&selector, &mut found, |entity| {
            let other = self.turns.fighting(entity);
            other.is_some_and(|(_, squad)| (armies[squad.army].team != own) == aim.is_hostile())
        });
        self.weakest(found.iter().map(|selected| selected.entity))
    }

    /// Of equals, the first that was deployed, which the shuffle makes fair.
    fn weakest(&self, units: impl Iterator<Item = Entity>) -> Option<Entity> {
        let (view, health) = (self.body.view(), self.turns.plan.health);
        // The health of a unit that stands is above 0, so its bits sort as it does.
        units.min_by_key(|&entity| {
            let left = view.get(entity).and_then(|body| body.attribute(health));
            (left.map(f32::to_bits), self.turns.field.find(entity))
        })
    }
}
