//! Changing cooldowns, charges and the parameters of grants.

use super::{
    fault::{Fault, Outcome, require},
    magnitudes::{Scope, nanoseconds},
    numbers::finite,
    samples::Captured,
    transaction::Transaction,
    world::{Handle, World},
};
use crate::scenario::{AbilityChange, AbilityOp, Name, Table};

const LATEST: u64 = i64::MAX as u64;

/// One change, with its numbers worked out.
pub struct Operands {
    pub op: AbilityOp,
    pub cooldown: Option<f32>,
    pub shared_cooldown: Option<f32>,
    pub charges: Option<f32>,
    pub params: Table<f32>,
}

fn changed(op: AbilityOp, value: f32, operand: f32) -> f32 {
    match op {
        AbilityOp::Add => value + operand,
        AbilityOp::Set => operand,
        AbilityOp::Multiply => value * operand,
        AbilityOp::AtLeast => value.max(operand),
    }
}

/// What `op` makes of the nanoseconds that are left.
fn changed_wait(op: AbilityOp, left: u64, operand: f32) -> u64 {
    let time = i128::from(nanoseconds(operand.abs(), 0)) * if operand < 0.0 { -1 } else { 1 };
    let left = match op {
        AbilityOp::Add => i128::from(left) + time,
        AbilityOp::Set => time,
        AbilityOp::Multiply => (left as f64 * f64::from(operand) + 0.5) as i128,
        AbilityOp::AtLeast => time.max(left.into()),
    };
    left.clamp(0, LATEST.into()) as u64
}

impl World {
    pub fn group_wait(&self, entity: Handle, group: &Name) -> u64 {
        self[entity]
            .shared_cooldowns
            .get(group)
            .map_or(0, |end| end.saturating_sub(self.ability_clock))
    }

    pub fn set_group_wait(&mut self, entity: Handle, group: &Name, wait: u64) {
        let end = self.ability_clock.saturating_add(wait);
        self[entity].shared_cooldowns.insert(group.clone(), end);
    }

    fn change_group(&mut self, entity: Handle, group: &Name, op: AbilityOp, operand: f32) {
        self.set_group_wait(
            entity,
            group,
            changed_wait(op, self.group_wait(entity, group), operand),
        );
    }
}

impl Transaction<'_> {
    /// The request.
    pub fn change_ability(&mut self, source: Handle, name: &Name, operands: &Operands) -> Outcome {
        require(self.world.source(source)?.abilities.contains_key(name), Fault::NotGranted)?;
        let Operands { cooldown, shared_cooldown, charges, params, .. } = operands;
        for number in
            [cooldown, shared_cooldown, charges].into_iter().flatten().chain(params.values())
        {
            finite(*number)?;
        }
        self.change_grant(source, name, operands)
    }

    /// One entry of an effect's `ability_changes`.
    pub fn change_abilities(
        &mut self,
        change: &AbilityChange,
        target: Handle,
        captured: &Captured,
    ) -> Outcome {
        let (rules, samples) = (self.rules, &captured.samples);
        let operands = Operands {
            op: change.op.unwrap_or_default(),
            cooldown: samples.given(&change.cooldown),
            shared_cooldown: None,
            charges: samples.given(&change.charges),
            params: change
                .params
                .iter()
                .map(|(name, it)| (name.clone(), samples.get(it)))
                .collect(),
        };
        if let Some((group, operand)) = change.group.as_ref().zip(operands.cooldown) {
            self.world.change_group(target, group, operands.op, operand);
            return Ok(());
        }
        let cast = self.world[target].lifecycle.as_ref().map(|it| &rules.abilities[&it.ability]);
        let cast = cast.filter(|cast| cast.interruptible != Some(false));
        let is_alike = |class| {
            change.like_cast != Some(true) || cast.is_some_and(|it| it.classes.contains(class))
        };
        for name in self.world[target].abilities.clone().into_keys() {
            let mut classes = rules.abilities[&name].classes.iter();
            if rules.abilities.is_loaded(&name)
                && change.ability.as_ref().is_none_or(|own| *own == name)
                && (change.class.as_ref())
                    .is_none_or(|query| classes.any(|it| it.is_within(query) && is_alike(it)))
            {
                self.change_grant(target, &name, &operands)?;
            }
        }
        Ok(())
    }

    fn change_grant(&mut self, entity: Handle, name: &Name, operands: &Operands) -> Outcome {
        let (ability, op, now) =
            (&self.rules.abilities[name], operands.op, self.world.ability_clock);
        let mut grant = self.world[entity].abilities[name].clone();
        if let Some(operand) = operands.cooldown {
            let moved =
                |deadline: u64| now + changed_wait(op, deadline.saturating_sub(now), operand);
            grant.cooldown_end = moved(grant.cooldown_end);
            if op != AbilityOp::AtLeast {
                grant.next_charge = moved(grant.next_charge);
                grant.recharge(ability, now);
            }
        }
        if let Some((shared, operand)) =
            ability.shared_cooldown.as_ref().zip(operands.shared_cooldown)
        {
            self.world.change_group(entity, &shared.group, op, operand);
        }
        if let (Some(charges), Some(held), Some(operand)) =
            (&ability.charges, grant.charges, operands.charges)
        {
            let left = (changed(op, held as f32, operand) as u32).min(charges.max);
            if left < held {
                let scope =
                    Scope { source: Some(entity), target: Some(entity), ..Scope::default() };
                let scope = Scope { params: Some(&grant.params), ..scope };
                grant.interval = self.sample_time(Some(&charges.recharge), 1, scope)?;
                if held == charges.max {
                    grant.next_charge = now.saturating_add(grant.interval);
                }
            }
            grant.charges = Some(left);
        }
        grant.settle();
        for (param, operand) in &operands.params {
            let value = grant.params.entry(param.clone()).or_default();
            *value = finite(changed(op, *value as f32, *operand))?.into();
        }
        *self.world[entity].abilities.get_mut(name).expect("it is granted") = grant;
        Ok(())
    }
}
