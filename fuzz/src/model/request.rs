//! A step with its names resolved, ready to run now or from a queue.

use super::{
    Simulation,
    ability_changes::Operands,
    damage::Strike,
    effects::{Context, Delivery},
    fault::{Fault, Outcome, require},
    queues::Queue,
    rules::Rules,
    snapshots::Snapshot,
    world::Handle,
};
use crate::scenario::{ChangeOp, Name, Table};

pub enum Request<'a> {
    Destroy { target: Handle },
    Move { target: Handle, position: [f32; 3] },
    Change { target: Handle, attribute: &'a Name, op: ChangeOp, value: f32 },
    Tag { target: Handle, tag: &'a Name, count: i64 },
    Apply { effect: Name, target: Handle, context: Context },
    ApplyToActor { effect: Name, actor: u64, context: Context },
    Spawn { template: Name, speed: Option<f32> },
    Bind { actor: u64, target: Handle },
    Unbind { actor: u64 },
    SetSpeed { target: Handle, speed: f32 },
    SetBadge { target: Handle, badge: [u16; 3] },
    Remove { handle: u64 },
    Seed { value: u64 },
    Damage { target: Handle, strike: Strike },
    Launch { projectile: Name, target: Handle, context: Context },
    Grant { source: Handle, ability: Name, params: &'a Table<f64> },
    Revoke { source: Handle, ability: Name },
    Activate { source: Handle, ability: Name, target: Option<Handle>, context: Context },
    ChangeAbility { source: Handle, ability: Name, operands: Operands },
    Stop { source: Handle, expected: Option<u64>, interrupt: bool },
    Restore { target: Handle, snapshot: Snapshot },
    RestoreAttributes { target: Handle, bases: Table<f32> },
}

impl Request<'_> {
    pub fn queue(&self, rules: &Rules) -> Option<Queue> {
        Some(match self {
            Self::Destroy { .. }
            | Self::Move { .. }
            | Self::Launch { .. }
            | Self::Seed { .. }
            | Self::Spawn { .. }
            | Self::Bind { .. }
            | Self::Unbind { .. }
            | Self::SetSpeed { .. }
            | Self::SetBadge { .. } => {
                return None;
            }
            Self::Restore { .. } => Queue::StateRestore,
            Self::RestoreAttributes { .. } => Queue::AttributeRestore,
            Self::Change { .. } => Queue::AttributeChange,
            Self::Tag { .. } => Queue::TagChange,
            Self::Apply { effect, .. } | Self::ApplyToActor { effect, .. }
                if rules.effects[effect].duration.is_none() =>
            {
                Queue::InstantEffect
            }
            Self::Apply { .. } | Self::ApplyToActor { .. } | Self::Remove { .. } => {
                Queue::PersistentEffect
            }
            Self::Damage { .. } => Queue::Damage,
            Self::Grant { .. }
            | Self::Revoke { .. }
            | Self::Activate { .. }
            | Self::ChangeAbility { .. }
            | Self::Stop { .. } => Queue::Ability,
        })
    }

    /// An activation makes this check itself, because it publishes its refusal.
    fn check_definition(&self, rules: &Rules) -> Outcome {
        match self {
            Self::Apply { effect, .. } | Self::ApplyToActor { effect, .. } => {
                rules.effects.check_current(effect)
            }
            Self::Damage { strike, .. } => rules.damage.check_current(&strike.definition),
            Self::Launch { projectile, .. } => rules.projectiles.check_current(projectile),
            Self::Grant { ability, .. }
            | Self::Revoke { ability, .. }
            | Self::ChangeAbility { ability, .. } => rules.abilities.check_current(ability),
            _ => Ok(()),
        }
    }
}

impl Simulation<'_> {
    fn apply(&mut self, effect: &Name, target: Handle, context: &Context) -> Outcome {
        let source = self.world.source_for(context.source, context.actor);
        let context = &Context { source, ..context.clone() };
        self.transact(|transaction| {
            transaction.check_parties(target, context)?;
            transaction.apply_effect(effect, target, context, Delivery::Whole)
        })
    }

    pub fn execute(&mut self, request: &Request) -> Outcome {
        request.check_definition(self.rules)?;
        match *request {
            Request::Destroy { target } => self.transact(|it| it.destroy(target)),
            Request::Move { target, position } => self.world.set_position(target, position),
            Request::Change { target, attribute, op, value } => {
                self.transact(|it| it.change_attribute(target, attribute, op, value))
            }
            Request::Tag { target, tag, count } => {
                self.transact(|it| it.change_loose_tag(target, tag, count))
            }
            Request::Apply { ref effect, target, ref context } => {
                self.apply(effect, target, context)
            }
            Request::ApplyToActor { ref effect, actor, ref context } => {
                if let Some(target) = self.world.bound_entity(actor) {
                    return self.apply(effect, target, context);
                }
                require(self.rules.effects[effect].duration.is_none(), Fault::TargetRequired)?;
                context.source.map(|source| self.world.source(source)).transpose()?;
                Err(Fault::NoReceiver)
            }
            Request::Spawn { ref template, speed } => {
                self.spawn(None, template, &Table::new(), [0.0; 3], speed)
            }
            Request::Bind { actor, target } => self.world.bind(actor, target),
            Request::Unbind { actor } => self.world.unbind(actor),
            Request::SetSpeed { target, speed } => {
                self.world.target(target)?;
                self.world[target].speed = Some(speed);
                Ok(())
            }
            Request::SetBadge { target, badge } => {
                self.world.target(target)?;
                self.world[target].badge = Some(badge);
                Ok(())
            }
            Request::Remove { handle } => self.transact(|it| it.remove_effect(handle)),
            Request::Damage { target, ref strike } => {
                let source = self.world.source_for(strike.source, strike.actor);
                self.transact(|it| it.damage(target, &Strike { source, ..strike.clone() }))
            }
            Request::Launch { ref projectile, target, ref context } => self.transact(|it| {
                it.check_parties(target, context)?;
                it.launch(projectile, target, context)
            }),
            Request::Grant { source, ref ability, params } => {
                self.transact(|it| it.grant(source, ability, params))
            }
            Request::Seed { value } => {
                self.world.seed = value;
                Ok(())
            }
            Request::Revoke { source, ref ability } => {
                self.transact(|it| it.revoke(source, ability))
            }
            Request::Activate { source, ref ability, target, ref context } => {
                self.activate(ability, source, target, context)
            }
            Request::ChangeAbility { source, ref ability, ref operands } => {
                self.transact(|it| it.change_ability(source, ability, operands))
            }
            Request::Stop { source, expected, interrupt } => {
                self.transact(|it| it.stop(source, expected, interrupt))
            }
            Request::Restore { target, ref snapshot } => {
                self.transact(|it| it.restore(target, snapshot))
            }
            Request::RestoreAttributes { target, ref bases } => {
                self.transact(|it| it.restore_attributes(target, bases))
            }
        }
    }
}
