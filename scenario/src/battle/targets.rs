//! How a unit picks its target.

use maniple_core::Entity;

use super::aim::Aim;
use super::search::Scene;
use super::turn::Turn;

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
            _ => {
                let (turns, team) = (self.turns, self.turns.plan.armies[self.army()].team);
                let scene = Scene { view: self.body.view(), plan: turns.plan, field: turns.field };
                turns.searches.find(scene, self.body, team, aim, self.orders.sight)
            }
        }
    }

    /// The enemy that the unit heads for when it sees none. It changes only as units come and go,
    /// so that a march always ends.
    pub(super) fn quarry(&self) -> Option<Entity> {
        self.enemy(self.turns.lasting.rolls_of(self.body.entity()).below(self.enemy_count()))
    }

    #[inline]
    fn enemy_count(&self) -> usize {
        self.turns.field.standing.len() - self.team.len()
    }

    #[inline]
    fn enemy(&self, place: usize) -> Option<Entity> {
        let place = if place < self.team.start { place } else { place + self.team.len() };
        self.turns.field.standing.get(place).copied()
    }
}
