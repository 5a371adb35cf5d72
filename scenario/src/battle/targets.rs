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
            Aim::Enemy => self.turns.field.random_enemy(&self.team, &mut self.rolls),
            _ => self.pick_otherwise(aim),
        }
    }

    /// Keeps the rarer aims out of the loops over attacks.
    #[inline(never)]
    fn pick_otherwise(&mut self, aim: Aim) -> Option<Entity> {
        match aim {
            Aim::Itself => Some(self.body.entity()),
            Aim::Ally => {
                let allies = self.allies();
                allies.get(self.rolls.below(allies.len())).copied()
            }
            Aim::NearestEnemy => {
                let found = self.nearest_enemy.unwrap_or_else(|| self.seek(aim));
                *self.nearest_enemy.insert(found)
            }
            _ => self.seek(aim),
        }
    }

    #[inline]
    fn seek(&self, aim: Aim) -> Option<Entity> {
        let (turns, team) = (self.turns, self.turns.plan.armies[self.army()].team);
        let scene = Scene { view: self.body.view(), plan: turns.plan, field: turns.field };
        turns.searches.find(scene, self.body, team, aim, self.value(&self.orders.sight))
    }

    #[inline]
    pub(super) fn pick_unless_taunted(&mut self, aim: Aim) -> Option<Entity> {
        self.taunter().filter(|_| aim.is_hostile()).or_else(|| self.pick(aim))
    }

    /// The enemy that a taunt or the host's order makes it fight.
    #[inline]
    pub(super) fn taunter(&self) -> Option<Entity> {
        if self.focus.is_some() {
            return self.focus;
        }
        let opponent =
            self.turns.opponents.filter(|_| !self.orders.taunts.is_empty())?.of(self.body.entity());
        opponent.unit.filter(|_| opponent.is_taunter)
    }

    /// The enemy that the unit heads for when it sees none. It changes only as units come and go,
    /// so that a march always ends.
    pub(super) fn quarry(&self) -> Option<Entity> {
        let mut rolls = self.turns.lasting.rolls_of(self.body.entity());
        self.turns.field.random_enemy(&self.team, &mut rolls)
    }
}
