//! A step with its names resolved, ready to run now or from a queue.

use super::{
    Simulation,
    ability_changes::Operands,
    damage::Strike,
    effects::{Context, Delivery},
    fault::Outcome,
    queues::Queue,
    snapshots::Snapshot,
    world::Handle,
};
use crate::scenario::{ChangeOp, Name, Scenario, Table};

pub enum Request<'a> {
    Destroy { target: Handle },
    Move { target: Handle, position: [f64; 3] },
    Change { target: Handle, attribute: &'a Name, op: ChangeOp, value: f32 },
    Tag { target: Handle, tag: &'a Name, count: i64 },
    Apply { effect: &'a Name, target: Handle, context: Context },
    Remove { handle: u64 },
    Seed { value: u64 },
    Damage { target: Handle, strike: Strike },
    Launch { projectile: &'a Name, target: Handle, context: Context },
    Grant { source: Handle, ability: &'a Name, params: &'a Table<f64> },
    Revoke { source: Handle, ability: &'a Name },
    Activate { source: Handle, ability: &'a Name, target: Option<Handle>, context: Context },
    ChangeAbility { source: Handle, ability: &'a Name, operands: Operands },
    Stop { source: Handle, expected: Option<u64>, interrupt: bool },
    Restore { target: Handle, snapshot: Snapshot },
    RestoreAttributes { target: Handle, bases: Table<f32> },
}

impl Request<'_> {
    pub fn queue(&self, rules: &Scenario) -> Option<Queue> {
        Some(match self {
            Self::Destroy { .. } | Self::Move { .. } | Self::Launch { .. } | Self::Seed { .. } => {
                return None;
            }
            Self::Restore { .. } => Queue::StateRestore,
            Self::RestoreAttributes { .. } => Queue::AttributeRestore,
            Self::Change { .. } => Queue::AttributeChange,
            Self::Tag { .. } => Queue::TagChange,
            Self::Apply { effect, .. } if rules.effects[effect].duration.is_none() => {
                Queue::InstantEffect
            }
            Self::Apply { .. } | Self::Remove { .. } => Queue::PersistentEffect,
            Self::Damage { .. } => Queue::Damage,
            Self::Grant { .. }
            | Self::Revoke { .. }
            | Self::Activate { .. }
            | Self::ChangeAbility { .. }
            | Self::Stop { .. } => Queue::Ability,
        })
    }
}

impl Simulation<'_> {
    pub fn execute(&mut self, request: &Request) -> Outcome {
        match *request {
            Request::Destroy { target } => self.transact(|it| it.destroy(target)),
            Request::Move { target, position } => {
                self.transact(|it| it.move_entity(target, position))
            }
            Request::Change { target, attribute, op, value } => {
                self.transact(|it| it.change_attribute(target, attribute, op, value))
            }
            Request::Tag { target, tag, count } => {
                self.transact(|it| it.change_loose_tag(target, tag, count))
            }
            Request::Apply { effect, target, ref context } => self.transact(|it| {
                it.check_parties(target, context)?;
                it.apply_effect(effect, target, context, Delivery::Whole)
            }),
            Request::Remove { handle } => self.transact(|it| it.remove_effect(handle)),
            Request::Damage { target, ref strike } => self.transact(|it| it.damage(target, strike)),
            Request::Launch { projectile, target, ref context } => self.transact(|it| {
                it.check_parties(target, context)?;
                it.launch(projectile, target, context)
            }),
            Request::Grant { source, ability, params } => {
                self.transact(|it| it.grant(source, ability, params))
            }
            Request::Seed { value } => {
                self.world.seed = value;
                Ok(())
            }
            Request::Revoke { source, ability } => self.transact(|it| it.revoke(source, ability)),
            Request::Activate { source, ability, target, ref context } => {
                self.activate(ability, source, target, context)
            }
            Request::ChangeAbility { source, ability, ref operands } => {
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
