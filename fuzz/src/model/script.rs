//! Running one step of a script.

use super::{
    Simulation,
    ability_changes::Operands,
    damage::Strike,
    effects::Context,
    event::Event,
    fault::{Fault, Outcome, require, result},
    numbers::{number_or, vector},
    places::Aiming,
    request::Request,
    world::{GROUND, Handle},
};
use crate::scenario::{Action, ChangeOp, Name, Step, Table};

const MAXIMUM_LISTENER_DEPTH: usize = 32;

/// A script holds the ids that its file's definitions had at the start.
fn id(name: &Name) -> Name {
    name.with_version(0)
}

impl<'a> Simulation<'a> {
    /// `subject` is what `$entity` stands for.
    pub fn run_step(&mut self, step: &'a Step, subject: Option<Handle>) {
        if let Some(call) = step.action.call() {
            let line = self.run_call(call);
            return self.write(line);
        }
        let outcome = self.perform(step, subject);
        let line =
            Event::new("step").with("do", step.action.verb()).with("result", result(&outcome));
        self.write(match outcome {
            Ok(Some(id)) => line.with("id", id),
            _ => line,
        });
    }

    /// Returns the request's id if a queue accepted it.
    fn perform(&mut self, step: &'a Step, subject: Option<Handle>) -> Outcome<Option<u64>> {
        match &step.action {
            Action::Spawn { name, template, attributes, position, count } => {
                self.check_depth()?;
                let names = match count {
                    Some(count) => {
                        (0..*count).map(|index| format!("{name}[{index}]").into()).collect()
                    }
                    None => vec![name.clone()],
                };
                for name in names {
                    self.begin_direct_call();
                    self.spawn(
                        Some(name),
                        &id(template),
                        attributes,
                        position.unwrap_or_default(),
                        None,
                    )?;
                }
            }
            Action::Capture { target, snapshot } => {
                let captured = self.world.capture(self.find(target, subject)?)?;
                self.snapshots.insert(snapshot.clone(), captured);
            }
            Action::Tick { count, delta } => {
                require(self.listener_depth == 0, Fault::Ignored)?;
                for _ in 0..count.unwrap_or(1) {
                    let delta = delta
                        .as_ref()
                        .map_or_else(|| self.next_delta_at_rate(), |delta| delta.nanoseconds());
                    self.run_tick(delta);
                }
            }
            Action::Inspect { target, full } => {
                self.write(self.inspect(self.find(target, subject)?, *full == Some(true))?);
            }
            Action::Find { name, template, owner } => {
                let owner = owner.as_ref().map(|owner| self.find(owner, subject)).transpose()?;
                self.name_all(name, template, owner)?;
            }
            action => {
                let request = self.resolve(action, subject)?;
                if step.queued {
                    return self.enqueue(request).map(Some);
                }
                self.check_depth()?;
                self.begin_direct_call();
                self.execute(&request)?;
            }
        }
        Ok(None)
    }

    fn name_all(&mut self, group: &Name, template: &Name, owner: Option<Handle>) -> Outcome {
        let mut found = self.world.handles();
        found.retain(|&it| {
            self.world[it].template == *template
                && (owner.is_none() || self.world[it].owner == owner)
        });
        self.names.retain(|name, _| {
            name.as_str().rsplit_once('[').is_none_or(|(own, _)| *group != own.into())
        });
        self.names.extend((0..).map(|index| format!("{group}[{index}]").into()).zip(found.clone()));
        require(!found.is_empty(), Fault::NotFound)
    }

    /// A listener's call is part of the tick or the call that it heard.
    pub fn begin_direct_call(&mut self) {
        if self.listener_depth == 0 {
            self.line.joined_in_loops = 0;
        }
    }

    pub fn check_depth(&self) -> Outcome {
        require(self.listener_depth < MAXIMUM_LISTENER_DEPTH, Fault::RecursionLimit)
    }

    fn find(&self, name: &Name, subject: Option<Handle>) -> Outcome<Handle> {
        let handle =
            if name.as_str() == "$entity" { subject } else { self.names.get(name).copied() };
        handle.ok_or(Fault::NotFound)
    }

    fn resolve(&self, action: &'a Action, subject: Option<Handle>) -> Outcome<Request<'a>> {
        let find = |name| self.find(name, subject);
        let find_optional = |name: &'a Option<Name>| name.as_ref().map(find).transpose();
        let narrow = |number: &Option<f64>| number.map(|number| number as f32);
        let context = |source, params: &Table<f64>, crit_roll, aim: [&Option<[f64; 3]>; 2]| {
            let [point, direction] = aim.map(|parts| parts.map(vector));
            let aiming = Aiming { point, direction };
            Context {
                source,
                actor: None,
                params: params.clone(),
                crit_roll: narrow(crit_roll),
                aiming,
            }
        };
        Ok(match action {
            Action::Destroy { target } => Request::Destroy { target: find(target)? },
            Action::Move { target, position } => {
                Request::Move { target: find(target)?, position: vector(*position) }
            }
            Action::Change { target, attribute, op, value } => Request::Change {
                target: find(target)?,
                attribute,
                op: op.unwrap_or(ChangeOp::Add),
                value: *value as f32,
            },
            Action::Tag { target, tag, count } => {
                Request::Tag { target: find(target)?, tag, count: count.unwrap_or(1) }
            }
            Action::Apply { effect, target, point, direction, source, params, crit_roll } => {
                let context =
                    context(find_optional(source)?, params, crit_roll, [point, direction]);
                Request::Apply {
                    effect: id(effect),
                    target: find_optional(target)?.unwrap_or(GROUND),
                    context,
                }
            }
            Action::Remove { handle } => Request::Remove { handle: *handle },
            Action::Damage {
                definition,
                target,
                source,
                amount,
                damage_type,
                penetration,
                crit_roll,
                shield_bypass,
            } => {
                let strike = Strike {
                    definition: id(definition),
                    actor: None,
                    source: find_optional(source)?,
                    captured: None,
                    params: Table::new(),
                    damage_type: damage_type.clone(),
                    amount: *amount as f32,
                    penetration: number_or(*penetration, 0.0),
                    crit_roll: narrow(crit_roll),
                    shield_bypass: number_or(*shield_bypass, 0.0),
                };
                Request::Damage { target: find(target)?, strike }
            }
            Action::Launch { projectile, source, target, point, direction, params, crit_roll } => {
                let context = context(Some(find(source)?), params, crit_roll, [point, direction]);
                let target = find_optional(target)?.unwrap_or(GROUND);
                Request::Launch { projectile: id(projectile), target, context }
            }
            Action::Grant { source, ability, params } => {
                Request::Grant { source: find(source)?, ability: id(ability), params }
            }
            Action::Seed { value } => Request::Seed { value: *value },
            Action::Revoke { source, ability } => {
                Request::Revoke { source: find(source)?, ability: id(ability) }
            }
            Action::Activate { source, ability, target, point, direction, params, crit_roll } => {
                let source = find(source)?;
                let context = context(Some(source), params, crit_roll, [point, direction]);
                Request::Activate {
                    source,
                    ability: id(ability),
                    target: find_optional(target)?,
                    context,
                }
            }
            Action::ChangeAbility {
                source,
                ability,
                op,
                cooldown,
                shared_cooldown,
                charges,
                params,
            } => {
                let operands = Operands {
                    op: op.unwrap_or_default(),
                    cooldown: narrow(cooldown),
                    shared_cooldown: narrow(shared_cooldown),
                    charges: narrow(charges),
                    params: params
                        .iter()
                        .map(|(name, value)| (name.clone(), *value as f32))
                        .collect(),
                };
                Request::ChangeAbility { source: find(source)?, ability: id(ability), operands }
            }
            Action::Cancel { source } => {
                Request::Stop { source: find(source)?, expected: None, interrupt: false }
            }
            Action::Interrupt { source } => {
                Request::Stop { source: find(source)?, expected: None, interrupt: true }
            }
            Action::Restore { target, snapshot } => {
                let snapshot = self.snapshots.get(snapshot).ok_or(Fault::NotFound)?.clone();
                Request::Restore { target: find(target)?, snapshot }
            }
            Action::RestoreAttributes { target, values } => {
                let bases =
                    values.iter().map(|(name, value)| (name.clone(), *value as f32)).collect();
                Request::RestoreAttributes { target: find(target)?, bases }
            }
            Action::Spawn { .. }
            | Action::Find { .. }
            | Action::Capture { .. }
            | Action::Tick { .. }
            | Action::Call { .. }
            | Action::Inspect { .. } => {
                unreachable!("the script runs these itself")
            }
        })
    }
}
