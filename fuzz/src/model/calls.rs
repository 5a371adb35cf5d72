//! The host's calls: passes, columns, bulk moves and edits of the definitions.

use serde_json::{Value, json};

use super::{
    Simulation,
    damage::Strike,
    effects::Context,
    event::Event,
    fault::{Fault, Outcome, require, result},
    numbers::{finite_point, vector, without_negative_zero},
    request::Request,
    world::{Entity, Handle, World},
};
use crate::scenario::{ACTORS, Call, Deed, Drift, Filter, Order, STALE, Table, pick};

const NO_PARAMS: &Table<f64> = &Table::new();

/// One item of an output.
enum Emission<'a> {
    Queue(Request<'a>),
    Apply(Request<'a>),
    /// It leaves no receipt unless it is refused.
    Write(Request<'a>),
}

#[derive(Default)]
struct Receipts {
    queued: Vec<Value>,
    applied: Vec<Value>,
    refused: Vec<Value>,
}

fn picked(living: &[Handle], place: usize) -> Handle {
    pick(living, place).unwrap_or(Handle { index: STALE.0 as usize, serial: STALE.1.into() })
}

impl Entity {
    fn passes(&self, filter: &Filter) -> bool {
        (!filter.position || self.position.is_some())
            && (!filter.speed || self.speed.is_some())
            && filter.attribute.iter().all(|name| self.attributes.contains_key(name))
            && filter.tag.iter().all(|tag| self.matches(tag))
            && !self.matches_any(filter.without_tag.as_slice())
    }

    /// Its rows in the slices of a chunk pass, if it has them all.
    fn slices(&self, drift: &Drift) -> Option<([f32; 3], f32, f32)> {
        Some((self.position?, self.speed?, self.value(&drift.thrust).ok()?))
    }
}

impl World {
    pub fn set_position(&mut self, target: Handle, position: [f32; 3]) -> Outcome {
        self.target(target)?;
        let position = finite_point(position)?;
        *self[target].position.as_mut().ok_or(Fault::MissingPosition)? = position;
        Ok(())
    }

    fn set_positions(&mut self, units: &[usize], positions: &[[f64; 3]]) -> Outcome {
        require(units.len() == positions.len(), Fault::LengthMismatch)?;
        let (living, mut moved) = (self.handles(), self.clone());
        for (&unit, &position) in units.iter().zip(positions) {
            moved.set_position(picked(&living, unit), vector(position))?;
        }
        *self = moved;
        Ok(())
    }

    fn unset_speed(&mut self, target: Handle) -> Outcome {
        self.target(target)?;
        self[target].speed.take().map(drop).ok_or(Fault::MissingColumn)
    }

    /// Writes the slices of `units`, and lists the positions that it refuses.
    fn drift(&mut self, drift: &Drift, units: &[Handle], receipts: &mut Receipts) {
        let leader = drift.leader.and_then(|leader| pick(&self.handles(), leader));
        let lead = leader.and_then(|leader| self[leader].position);
        for &unit in units {
            let (position, speed, thrust) = self[unit].slices(drift).expect("it was chosen");
            let (position, speed) = drift.advance(position, speed, thrust, lead);
            self[unit].speed = Some(speed);
            if let Err(fault) = self.set_position(unit, position) {
                receipts.refused.push(json!([unit, 0, fault]));
            }
        }
    }

    /// What the host can read of each entity.
    fn survey(&self) -> Value {
        let describe = |handle| {
            let Entity { position, speed, badge, actor, .. } = &self[handle];
            let position = position.map(|point| point.map(without_negative_zero));
            json!({ "entity": handle, "position": position, "speed": speed, "badge": badge, "actor": actor })
        };
        self.handles().into_iter().map(describe).collect()
    }
}

impl<'a> Simulation<'a> {
    /// Returns the call's line.
    pub fn run_call(&mut self, call: &'a Call) -> Event {
        let (living, mut receipts) = (self.world.handles(), Receipts::default());
        let mut outcome = result(&Ok(()));
        match call {
            Call::Direct { unit, orders } => {
                let output = self.output(&living, *unit, orders);
                self.carry_out(picked(&living, *unit), output, &mut receipts);
            }
            Call::Pass { filter, drift, orders } => {
                self.pass(filter, drift.as_ref(), orders, &mut receipts);
            }
            Call::SetPositions { units, positions } => {
                outcome = result(&self.world.set_positions(units, positions));
            }
            Call::UnsetSpeed { unit } => {
                outcome = result(&self.world.unset_speed(picked(&living, *unit)));
            }
            Call::SetWind { value } => self.world.wind = *value as f32,
            Call::Edit { name, edit } => {
                self.world.settle_grants(name);
                if self.rules.edit(name, edit) {
                    self.world.update_grants(self.rules);
                    self.world.update_lives(self.rules);
                } else {
                    outcome = "refused".into();
                }
            }
        }
        let bound = (0..ACTORS).map(|actor| self.world.bound_entity(actor));
        Event::new("step")
            .with("do", "call")
            .with("result", outcome)
            .with("queued", receipts.queued)
            .with("applied", receipts.applied)
            .with("refused", receipts.refused)
            .with("units", self.world.survey())
            .with("bound", Vec::from_iter(bound))
            .with("wind", self.world.wind)
    }

    /// Every output is filled before anything is written.
    fn pass(
        &mut self,
        filter: &Filter,
        drift: Option<&Drift>,
        orders: &'a [Order],
        receipts: &mut Receipts,
    ) {
        let living = self.world.handles();
        let (mut units, mut outputs) = (Vec::new(), Vec::new());
        for (place, &unit) in living.iter().enumerate() {
            let entity = &self.world[unit];
            if entity.passes(filter) && drift.is_none_or(|it| entity.slices(it).is_some()) {
                units.push(unit);
                outputs.push(self.output(&living, place, orders));
            }
        }
        if let Some(drift) = drift {
            self.world.drift(drift, &units, receipts);
        }
        for (unit, output) in units.into_iter().zip(outputs) {
            self.carry_out(unit, output, receipts);
        }
    }

    fn carry_out(&mut self, unit: Handle, output: Vec<Emission<'a>>, receipts: &mut Receipts) {
        for (number, emission) in output.into_iter().enumerate() {
            self.begin_direct_call();
            let outcome = match emission {
                Emission::Queue(request) => {
                    self.enqueue(request).map(|id| receipts.queued.push(json!([unit, number, id])))
                }
                Emission::Apply(request) => {
                    self.execute(&request).map(|()| receipts.applied.push(json!([unit, number])))
                }
                Emission::Write(request) => self.execute(&request),
            };
            receipts.refused.extend(outcome.err().map(|fault| json!([unit, number, fault])));
        }
    }

    fn output(&self, living: &[Handle], place: usize, orders: &'a [Order]) -> Vec<Emission<'a>> {
        let given = orders.iter().filter(|order| place.is_multiple_of(order.every));
        given.filter_map(|order| self.emission(living, place, order).ok()).collect()
    }

    /// It fails if the order names a definition that is not loaded.
    fn emission(&self, living: &[Handle], place: usize, order: &'a Order) -> Outcome<Emission<'a>> {
        let (rules, other_place) = (self.rules, place + order.offset);
        let (unit, target) = (picked(living, place), picked(living, other_place));
        let (other, actor) = (self.world.get(target), order.source_actor);
        let source = (!order.anonymous).then_some(unit);
        let context = |source| Context { actor, ..Context::of(source) };
        let request = match &order.deed {
            Deed::Hit { definition, amount } => {
                let strike = Strike::plain(rules.damage.pin(definition)?, *amount as f32);
                Request::Damage { target, strike: Strike { source, actor, ..strike } }
            }
            Deed::Apply { effect } => Request::Apply {
                effect: rules.effects.pin(effect)?,
                target,
                context: context(source),
            },
            Deed::ApplyToActor { effect, actor } => {
                let (effect, context) = (rules.effects.pin(effect)?, context(source));
                Request::ApplyToActor { effect, actor: *actor, context }
            }
            Deed::Activate { ability } => {
                let (ability, context) = (rules.abilities.pin(ability)?, context(Some(unit)));
                Request::Activate { source: unit, ability, target: Some(target), context }
            }
            Deed::Launch { projectile } => {
                let projectile = rules.projectiles.pin(projectile)?;
                Request::Launch { projectile, target, context: context(Some(unit)) }
            }
            Deed::Grant { ability } => {
                let ability = rules.abilities.pin(ability)?;
                Request::Grant { source: target, ability, params: NO_PARAMS }
            }
            Deed::Spawn { template, speed } => {
                let speed = speed.map(|speed| speed as f32);
                Request::Spawn { template: rules.templates.pin(template)?, speed }
            }
            Deed::Destroy => Request::Destroy { target },
            Deed::Bind { actor } => Request::Bind { actor: *actor, target },
            Deed::Unbind { actor } => Request::Unbind { actor: *actor },
            Deed::Follow { step } => {
                let [x, y, z] = other.and_then(|it| it.position).unwrap_or_default();
                let position = [x + *step as f32 + self.world.wind, y, z];
                return Ok(Emission::Write(Request::Move { target: unit, position }));
            }
            Deed::SetSpeed { gain } => {
                let speed = other.and_then(|it| it.speed).unwrap_or(0.0) + *gain as f32;
                return Ok(Emission::Write(Request::SetSpeed { target: unit, speed }));
            }
            Deed::SetBadge => {
                let badge = [place as u16, other_place as u16, 7];
                return Ok(Emission::Write(Request::SetBadge { target: unit, badge }));
            }
        };
        Ok(match order.queued && request.queue(rules).is_some() {
            true => Emission::Queue(request),
            false => Emission::Apply(request),
        })
    }
}
