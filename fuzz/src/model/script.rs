//! Running one step of a script.

use serde_json::{Value, json};

use super::{
    Simulation,
    damage::Strike,
    effects::Context,
    event::Event,
    fault::{Fault, Outcome, require, result},
    numbers::number_or,
    request::Request,
    tags::declared_tag,
    world::Handle,
};
use crate::scenario::{Action, ChangeOp, Name, Step, Table};

const MAXIMUM_LISTENER_DEPTH: usize = 32;

impl<'a> Simulation<'a> {
    /// `subject` is what `$entity` stands for.
    pub fn run_step(&mut self, step: &'a Step, subject: Option<Handle>) {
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
                    self.spawn(name, template, attributes, position.unwrap_or_default())?;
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
            Action::Inspect { target } => self.write(self.inspect(self.find(target, subject)?)?),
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

    /// A listener's call is part of the tick or the call that it heard.
    fn begin_direct_call(&mut self) {
        if self.listener_depth == 0 {
            self.line.joined_in_loops = 0;
        }
    }

    fn check_depth(&self) -> Outcome {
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
        let roll = |crit_roll: &Option<f64>| crit_roll.map(|roll| roll as f32);
        Ok(match action {
            Action::Destroy { target } => Request::Destroy { target: find(target)? },
            Action::Move { target, position } => {
                Request::Move { target: find(target)?, position: *position }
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
            Action::Apply { effect, target, source, params, crit_roll } => {
                let context = Context {
                    source: find_optional(source)?,
                    params: params.clone(),
                    crit_roll: roll(crit_roll),
                };
                Request::Apply { effect, target: find(target)?, context }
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
                    definition: definition.clone(),
                    source: find_optional(source)?,
                    captured: None,
                    params: Table::new(),
                    damage_type: damage_type.clone(),
                    amount: *amount as f32,
                    penetration: number_or(*penetration, 0.0),
                    crit_roll: roll(crit_roll),
                    shield_bypass: number_or(*shield_bypass, 0.0),
                };
                Request::Damage { target: find(target)?, strike }
            }
            Action::Launch { projectile, source, target, crit_roll } => Request::Launch {
                projectile,
                context: Context { crit_roll: roll(crit_roll), ..Context::of(Some(find(source)?)) },
                target: find(target)?,
            },
            Action::Grant { source, ability, params } => {
                Request::Grant { source: find(source)?, ability, params }
            }
            Action::Seed { value } => Request::Seed { value: *value },
            Action::Revoke { source, ability } => {
                Request::Revoke { source: find(source)?, ability }
            }
            Action::Activate { source, ability, target, params, crit_roll } => {
                let source = find(source)?;
                let context = Context {
                    source: Some(source),
                    params: params.clone(),
                    crit_roll: roll(crit_roll),
                };
                Request::Activate { source, ability, target: find_optional(target)?, context }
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
            | Action::Capture { .. }
            | Action::Tick { .. }
            | Action::Inspect { .. } => {
                unreachable!("the script runs these itself")
            }
        })
    }

    fn inspect(&self, target: Handle) -> Outcome<Event> {
        let entity = self.world.target(target)?;
        let attributes: Table<f32> =
            entity.attributes.iter().map(|(name, state)| (name.clone(), state.value)).collect();
        let tags =
            entity.tags.iter().map(|(tag, count)| (declared_tag(self.rules, tag), count.total()));
        let effects = entity.effects.iter().map(|instance| {
            json!({ "handle": instance.handle, "effect": instance.effect, "stacks": instance.stacks })
        });
        let abilities = entity.abilities.iter().map(|(name, grant)| {
            let cooldown = entity.cooldown_left(self.rules, name, self.world.ability_clock);
            (name.as_str(), json!({ "cooldown_ns": cooldown, "charges": grant.charges }))
        });
        Ok(Event::about(target, "inspected")
            .with("attributes", attributes)
            .with("tags", tags.collect::<Value>())
            .with("effects", effects.collect::<Value>())
            .with("abilities", abilities.collect::<Value>())
            .with("lifecycle", entity.lifecycle.as_ref().map(|lifecycle| lifecycle.id)))
    }
}
