//! The turn of a unit that the host has given an order.

use maniple_core::formula::motion::length;
use maniple_core::{AbilityId, Entity};
use maniple_phases::Activate;

use super::losses::is_down;
use super::order::Order;
use super::ranges::Spot;
use super::turn::Turn;

impl Turn<'_> {
    /// Returns whether the unit has an order that decides this visit.
    #[inline(never)]
    pub(super) fn obey(&mut self) -> bool {
        let (turns, index) = (self.turns, self.body.entity().index());
        let order = self.order_of(self.body.entity());
        if order == Order::Usual || self.taunter().is_some() {
            return false;
        }
        if let Order::Attack(enemy) = order {
            self.focus = Some(enemy);
            self.follow_orders();
        } else if turns.field.schedule.has_turn(index) && !self.stays_busy() {
            match (order, order.ability()) {
                (_, Some(ability)) => self.use_as_ordered(ability, order),
                (Order::Move(point), _) => self.walk_to(point),
                _ => {}
            }
        }
        true
    }

    /// The order that `unit` has, unless its target has fallen.
    fn order_of(&self, unit: Entity) -> Order {
        let (turns, view) = (self.turns, self.body.view());
        let order = turns.given.get(turns.field.register.number_at(unit.index()) as usize).copied();
        let stands = |target| !is_down(view, turns.plan, target);
        order.filter(|order| order.target().is_none_or(stands)).unwrap_or_default()
    }

    /// Whether an order keeps `unit` from coming for this one.
    #[inline]
    pub(super) fn is_ordered_elsewhere(&self, unit: Entity) -> bool {
        !self.turns.given.is_empty() && {
            let order = self.order_of(unit);
            order != Order::Usual && order.target() != Some(self.body.entity())
        }
    }

    fn walk_to(&mut self, point: [f32; 3]) {
        if let Some(spot) = Spot::at(self.body, point).filter(|_| !self.is_blocked()) {
            self.step(spot.way, length(spot.way), self.turn_nanoseconds());
        }
    }

    fn use_as_ordered(&mut self, ability: AbilityId, order: Order) {
        let (body, target) = (self.body, order.target());
        let Some(outlook) = body.outlook(ability) else { return };
        let bare = Activate::new(body.entity(), ability);
        let (activation, spot) = match (target, order.point()) {
            (Some(unit), _) => (bare.with_target(unit), Spot::of(body, unit)),
            (_, Some(point)) => (bare.with_point(point), Spot::at(body, point)),
            _ => (bare, None),
        };
        let range = outlook.range(target.unwrap_or(body.entity()));
        if outlook.is_ready_at(self.turns.tick_end) && order.check(&outlook).is_ok() {
            self.output.queue(activation);
        } else if !self.is_blocked() {
            self.walk(spot.filter(|spot| spot.gap() > range), range);
        }
    }
}
