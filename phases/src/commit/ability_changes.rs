//! Changing the cooldowns that run, the charges that are left and the parameters of grants.

use std::sync::Arc;

use maniple_core::formula::{finite, max, unsigned_zero};
use maniple_core::rules::{AbilityChangeRule, AbilityRule, ChargeRule};
use maniple_core::time::{LATEST, from_sample};
use maniple_core::{
    AbilityId, AbilityOp, Context, CooldownGroupId, Entity, Fault, NameSlot, TagId,
};

use super::grants::{find_grant, sort_by_name};
use super::journal::RareWrite;
use super::timers::{clear_timer, set_group, set_note, set_timer};
use super::transaction::Transaction;
use crate::read::entity_ref::EntityRef;
use crate::read::formulas::sample_one;
use crate::requests::abilities::{ChangeAbility, Operands};
use crate::state::rows::require;
use crate::state::timers::{Note, Timer, TimerKey};

pub(crate) fn change_ability(tx: &mut Transaction, request: &ChangeAbility) -> Result<(), Fault> {
    let ChangeAbility { source, ability, op, ref operands } = *request;
    let (name, is_granted) = find_grant(tx, source, ability)?;
    require(is_granted, Fault::NotGranted)?;
    let Operands { cooldown, shared_cooldown, charges, ref params } = **operands;
    require(
        params.iter().all(|param| !tx.state.definitions.name(param.0).is_empty()),
        Fault::UnknownId,
    )?;
    let numbers = [cooldown, shared_cooldown, charges]
        .into_iter()
        .flatten()
        .chain(params.iter().map(|param| param.1));
    numbers.into_iter().try_for_each(|number| finite(number).map(drop))?;
    change_grant(tx, source, (name, tx.rules.of(ability)), op, operands)
}

/// One entry of the `ability_changes` of an application that captured these `values`.
pub(crate) fn run_ability_change(
    tx: &mut Transaction,
    entity: Entity,
    change: &AbilityChangeRule,
    values: &[f32],
) -> Result<(), Fault> {
    let operands = Operands {
        cooldown: change.cooldown.as_ref().map(|operand| operand.value(values)),
        shared_cooldown: None,
        charges: change.charges.as_ref().map(|operand| operand.value(values)),
        params: change
            .params
            .iter()
            .map(|(param, operand)| (*param, operand.value(values)))
            .collect(),
    };
    if let Some((group, operand)) = change.group.zip(operands.cooldown) {
        change_group(tx, entity, (group, 0), change.op, operand);
        return Ok(());
    }
    let rules = tx.rules;
    let cast = tx
        .state
        .lifecycles
        .active(entity.index())
        .map(|run| rules.of(run.ability))
        .filter(|cast| cast.interruptible);
    let fits = |query: TagId, class: TagId| {
        rules.tags.matches(query, class)
            && (!change.like_cast || cast.is_some_and(|cast| cast.classes.contains(&class)))
    };
    let mut names =
        Vec::from_iter(unit(tx, entity).timers().filter_map(|timer| match timer.key() {
            TimerKey::Grant(name) => {
                Some(name).filter(|&name| change.ability.is_none_or(|own| own == name))
            }
            _ => None,
        }));
    // A change can roll, so their order may not be that of their definition.
    sort_by_name(rules, &mut names);
    for name in names {
        let Ok(rule) = rules.resolve(name).map(|ability: AbilityId| rules.of(ability)) else {
            continue;
        };
        if change.class.is_none_or(|query| rule.classes.iter().any(|&class| fits(query, class))) {
            change_grant(tx, entity, (name, rule), change.op, &operands)?;
        }
    }
    Ok(())
}

fn unit<'a>(tx: &'a Transaction, entity: Entity) -> EntityRef<'a> {
    tx.state.get(entity).expect("the caller found the entity")
}

fn changed(op: AbilityOp, value: f32, operand: f32) -> f32 {
    unsigned_zero(match op {
        AbilityOp::Add => value + operand,
        AbilityOp::Set => operand,
        AbilityOp::Multiply => value * operand,
        _ => max(value, operand),
    })
}

/// What `op` makes of the nanoseconds that are left of a wait, and of its whole length.
fn changed_wait([left, length]: [u64; 2], op: AbilityOp, operand: f32) -> [u64; 2] {
    let scaled = |time: u64| (((time as f64 * f64::from(operand)) + 0.5) as u64).min(LATEST);
    let time = from_sample(operand.abs(), 0);
    let left = match op {
        AbilityOp::Multiply => return [scaled(left), scaled(length)],
        AbilityOp::Add if operand < 0.0 => left.saturating_sub(time),
        AbilityOp::Add => (left + time).min(LATEST),
        AbilityOp::Set => {
            if operand < 0.0 {
                0
            } else {
                time
            }
        }
        _ => {
            if operand < 0.0 {
                left
            } else {
                left.max(time)
            }
        }
    };
    [left, length.max(left)]
}

/// `usual` is as for [`EntityRef::group_wait`].
fn change_group(
    tx: &mut Transaction,
    entity: Entity,
    (group, usual): (CooldownGroupId, u64),
    op: AbilityOp,
    operand: f32,
) {
    let old = unit(tx, entity).group_wait(group, usual);
    let new = changed_wait(old, op, operand);
    if new != old {
        set_group(tx, entity, group, new);
    }
}

fn change_grant(
    tx: &mut Transaction,
    entity: Entity,
    (name, rule): (NameSlot, &AbilityRule),
    op: AbilityOp,
    operands: &Operands,
) -> Result<(), Fault> {
    if let Some(operand) = operands.cooldown {
        let old = unit(tx, entity).own_wait(name);
        let new @ [left, length] = changed_wait(old, op, operand);
        if new != old {
            set_timer(tx, entity, Timer::grant(name, tx.state.lifecycles.clock + left));
            set_note(tx, entity, (Note::Length, name.0), Some(length));
        }
    }
    if let Some(((group, time), operand)) =
        rule.shared_cooldown.as_ref().zip(operands.shared_cooldown)
    {
        change_group(tx, entity, (*group, time.least), op, operand);
    }
    if let Some(charges) = &rule.charges {
        settle_recharge(tx, entity, name, rule);
        // To lock an ability is not to hold up its charges.
        if let Some(operand) = operands.cooldown.filter(|_| op != AbilityOp::AtLeast)
            && let Some(Timer { deadline, spent, .. }) = recharge_of(tx, entity, name, rule)
        {
            let now = tx.state.lifecycles.clock;
            set_timer(
                tx,
                entity,
                Timer::recharge(
                    name,
                    now + changed_wait([deadline - now, 0], op, operand)[0],
                    spent,
                ),
            );
        }
        if let Some(operand) = operands.charges {
            change_charges(tx, entity, (name, rule, charges), op, operand)?;
        }
    }
    if !operands.params.is_empty() {
        let old = unit(tx, entity).grant_params(name).cloned();
        let mut new = Context::extended(old.as_deref(), []);
        for &(param, operand) in &operands.params {
            let value = finite(changed(op, new.param(param).unwrap_or(0.0), operand))?;
            match new.params.iter_mut().find(|own| own.0 == param) {
                Some(own) => own.1 = value,
                None => new.params.push((param, value)),
            }
        }
        tx.state.store_grant_params(tx.rules, entity, name, Some(Arc::new(new)));
        tx.journal.add_rare(RareWrite::Params { entity, ability: name, old });
    }
    Ok(())
}

/// Writes down the charges that have returned, and the length of the return that is under way.
fn settle_recharge(tx: &mut Transaction, entity: Entity, name: NameSlot, rule: &AbilityRule) {
    if let Some(timer) = recharge_of(tx, entity, name, rule) {
        let length = unit(tx, entity).sampled_recharge(name, rule.charges.as_ref());
        set_note(tx, entity, (Note::RechargeLength, name.0), length);
        set_timer(tx, entity, timer);
    }
}

fn recharge_of(
    tx: &Transaction,
    entity: Entity,
    name: NameSlot,
    rule: &AbilityRule,
) -> Option<Timer> {
    unit(tx, entity).readiness(name, rule)?.recharge
}

fn change_charges(
    tx: &mut Transaction,
    entity: Entity,
    (name, rule, charges): (NameSlot, &AbilityRule, &ChargeRule),
    op: AbilityOp,
    operand: f32,
) -> Result<(), Fault> {
    let running = recharge_of(tx, entity, name, rule);
    let old = running.map_or(0, |timer| timer.spent);
    let spent = charges.max
        - changed(op, (charges.max - old).into(), operand).min(charges.max.into()) as u16;
    if spent == 0 {
        clear_timer(tx, entity, TimerKey::Recharge(name));
        return Ok(());
    }
    let mut deadline = running.map(|timer| timer.deadline);
    if spent > old {
        let mut seconds = 0.0;
        if let Some(magnitude) = &charges.recharge.sampled {
            let params = unit(tx, entity).grant_params(name).map(|params| &**params);
            let (sampled, rolls) = sample_one(tx.state, magnitude, [Some(entity); 2], params);
            tx.spend_rolls(rolls);
            seconds = sampled?;
        }
        let interval = charges.recharge.nanoseconds(seconds);
        let sample = charges.recharge.sampled.as_ref().map(|_| interval);
        sample.into_iter().for_each(|sample| set_timer(tx, entity, Timer::sample(name, sample)));
        if deadline.is_none() {
            set_note(tx, entity, (Note::RechargeLength, name.0), sample);
            deadline = Some(tx.state.lifecycles.clock + interval);
        }
    }
    deadline
        .into_iter()
        .for_each(|deadline| set_timer(tx, entity, Timer::recharge(name, deadline, spent)));
    Ok(())
}
