//! Making, stacking and pulsing the instances of persistent effects.

use maniple_archetypes::add_with;
use maniple_core::rules::{Held, StackingRule};
use maniple_core::time::NEVER;
use maniple_core::{
    AtLimit, Disposition, EffectApplied, EffectHandle, EffectOutcome, EffectPulsed, Entity,
    EventData, EventKind, Fault, InstanceId, ReadSet, RemovalReason,
};

use super::attributes::recompute_modified;
use super::body::{EffectBody, run_body, spread};
use super::journal::Write;
use super::removal::{
    cancel_classes, change_grants, emit_stacked, find_matches, is_held_by_tags, remove_instance,
    supersede,
};
use super::transaction::Transaction;
use crate::plan::effect::{Application, Delivery};
use crate::plan::piece::PlanRef;
use crate::plan::plans::with_words;
use crate::plan::pulse::roll_again;
use crate::state::captures::{Aura, Block, CapturedHit};
use crate::state::effects::Instance;
use crate::state::rows::require;

#[inline(never)]
pub(crate) fn apply_persistent(
    tx: &mut Transaction,
    body: &EffectBody,
    application: &Application,
    report: Option<&mut EffectOutcome>,
) -> Result<(), Fault> {
    let EffectBody { effect, rule, target, source, values, hit, .. } = *body;
    let report = |handle, disposition, stacks: u16| {
        if let Some(outcome) = report {
            *outcome = EffectOutcome::internal_new(
                effect,
                true,
                Some(handle),
                Some(disposition),
                stacks.into(),
            );
        }
    };
    tx.journal.has_instances = true;
    let [live, expiring] = find_matches(tx.state, effect, rule, target, source);
    let matched = live.zip(rule.persistence.stacking.as_ref());
    cancel_classes(tx, rule, target, matched.map(|(node, _)| node));
    if let Some((node, stacking)) = matched
        .filter(|&(node, stacking)| tx.state.effects.instances[node].stacks >= stacking.limit)
    {
        tx.ask_for_all(&stacking.overflow, target, application, Delivery::FollowUp);
        if stacking.at_limit == AtLimit::Remove {
            let handle = EffectHandle::new(target, tx.state.effects.instances[node].id);
            remove_instance(tx, target, node, RemovalReason::Overflowed);
            report(handle, Disposition::Overflowed, 0);
            return Ok(());
        }
    }
    let (node, disposition) = match matched {
        Some((node, stacking)) => (node, restack(tx, body, stacking, node)?),
        None => (create_instance(tx, body)?, Disposition::New),
    };
    let captured = match rule.area {
        None => tx.state.captures.store(values, hit, None),
        Some(_) => capture_aura(tx, body, application),
    };
    let instance = &mut tx.state.edit_effects(target.index()).instances[node];
    (instance.source, instance.captured) = (source, captured);
    let (handle, stacks) = (EffectHandle::new(target, instance.id), instance.stacks);
    if disposition == Disposition::New {
        if let Some(old) = expiring {
            supersede(tx, rule, target, old);
        }
        if tx.rules.heeds_tags || !tx.state.suspended.is_empty() {
            let unit = tx.state.get(target).expect("the plan found the target");
            tx.state.store_suspension(
                target.index(),
                node,
                unit.first_match(&rule.persistence.suspended_by).is_some(),
            );
        }
        change_grants(tx, rule, target, node, 1)?;
        tx.emit(EventKind::EffectApplied, |_| {
            EventData::EffectApplied(EffectApplied::internal_new(handle, source, effect))
        });
    }
    recompute_modified(tx, rule, target);
    emit_stacked(tx, handle, effect, disposition, stacks);
    if disposition == Disposition::New && rule.persistence.pulse_on_apply {
        pulse(tx, target, node, 0, PlanRef::NONE)?;
    }
    report(handle, disposition, stacks);
    Ok(())
}

#[inline(never)]
fn capture_aura(tx: &mut Transaction, body: &EffectBody, application: &Application) -> Block {
    let Application { crit_roll, ability, context, .. } = *application;
    let aura = Aura {
        crit_roll,
        ability,
        context: context.cloned(),
        is_posthumous: tx.state.is_dead(body.target),
    };
    tx.state.captures.store(body.values, body.hit, Some(&aura))
}

/// Links in a new instance, which has captured nothing yet.
#[inline]
fn create_instance(tx: &mut Transaction, body: &EffectBody) -> Result<u32, Fault> {
    let (EffectBody { effect, rule, target, source, values, .. }, state) = (*body, &mut *tx.state);
    require(
        !(tx.rules.has_circles && state.closes_circle(tx.rules, rule, target)),
        Fault::DefinitionChanged,
    )?;
    let (now, index) = (state.effects.clock, target.index());
    require(
        state.effects.has_room(index, tx.rules.limits.effects_per_entity),
        Fault::EffectCapacity,
    )?;
    let instance = Instance {
        id: InstanceId::issue(&mut state.counters.instances),
        end: now.saturating_add(rule.persistence.duration_of(values)),
        next: rule.persistence.period_of(values).map_or(NEVER, |period| now + period),
        pulses: 0,
        source,
        backlog: 0,
        captured: Block::EMPTY,
        effect: effect.held(),
        stacks: 1,
    };
    let node = state.edit_effects(index).add(index, instance);
    state.owners.note(state.counters.instances, target);
    add_with(&mut tx.journal.writes, || Write::InstanceCreated { index, node });
    Ok(node)
}

/// Adds a stack or refreshes. The caller replaces what the instance captured.
#[inline]
fn restack(
    tx: &mut Transaction,
    body: &EffectBody,
    stacking: &StackingRule,
    node: u32,
) -> Result<Disposition, Fault> {
    let (EffectBody { rule, values, .. }, effects) =
        (*body, tx.state.edit_effects(body.target.index()));
    let (instance, now) = (&mut effects.instances[node], effects.clock);
    let has_room = instance.stacks < stacking.limit;
    require(has_room || stacking.at_limit != AtLimit::Reject, Fault::StackLimit)?;
    tx.journal.restacked.push(*instance);
    tx.journal.writes.push(Write::InstanceRestacked { node });
    effects.disturbed.insert(node);
    instance.settle(rule, now);
    instance.stacks += u16::from(has_room);
    // A deadline never moves earlier, so the instance's entry is never too late.
    let duration = rule.persistence.duration_of(values);
    let end = match &stacking.extend {
        Some(most) => now.max(instance.end).saturating_add(duration).min(now + most.value(values)),
        None if stacking.refresh_duration => now.saturating_add(duration),
        None => 0,
    };
    instance.end = end.max(instance.end);
    if let Some(period) = rule.persistence.period_of(values)
        && (stacking.reset_period || instance.next <= now)
    {
        instance.next = (now + period).max(instance.next);
    }
    Ok(if has_room { Disposition::Added } else { Disposition::Refreshed })
}

/// Runs one pulse with what the instance has captured. Suspension or a blocking tag is reported in
/// the event, and is no failure. `ahead` is the plan of its hit.
pub(crate) fn pulse(
    tx: &mut Transaction,
    target: Entity,
    node: u32,
    number: u64,
    mut ahead: PlanRef,
) -> Result<(), Fault> {
    let instance @ Instance { id, source, stacks, captured, .. } = tx.state.effects.instances[node];
    let (effect, unit) =
        (tx.rules.id(instance.effect), tx.state.get(target).expect("an instance has its entity"));
    let rule = tx.rules.of(effect);
    let allowed = require(!is_held_by_tags(tx.state, rule, target, node), Fault::Suspended)
        .and_then(|()| unit.pass_blocks(&rule.persistence.pulse_blocks));
    if allowed.is_ok() {
        // The plan took its numbers from the instance.
        if ahead.plans.hits.get(ahead.index).is_some()
            && !tx.state.marks.spare([target.index(); 2], || ReadSet::INSTANCES)
        {
            tx.count_replan();
            ahead = PlanRef::NONE;
        }
        with_words(rule.captured.into(), |words| {
            let values = tx.state.captures.copy_values(captured, words);
            let mut hit = tx.state.captures.hit(captured, source).map(CapturedHit::from);
            if let Some(reroll) = rule.persistence.reroll.as_ref().filter(|_| number > 0) {
                let crit_roll = hit.as_mut().map(|hit| &mut hit.crit_roll);
                let (result, rolls) =
                    roll_again(tx.state, reroll, (source, target), values, crit_roll);
                tx.spend_rolls(rolls);
                result?;
            }
            let aura = rule.area.as_ref().and_then(|area| {
                let aura = tx.state.captures.aura(captured)?;
                (aura.is_posthumous || !tx.state.is_dead(target)).then_some((area, aura))
            });
            let body = EffectBody {
                effect,
                rule,
                target,
                source,
                instance: Some((id, stacks)),
                values,
                hit: hit.as_ref().map(CapturedHit::as_ref),
            };

            run_body(tx, &body, ahead)?;
            let Some((area, Aura { crit_roll, ability, context, .. })) = aura else {
                return Ok(());
            };
            let (context, delivery) = (context.as_ref(), Delivery::FollowUp);
            spread(
                tx,
                area,
                target,
                &Application { source, crit_roll, context, ability, delivery },
                values,
            )
        })?;
    }
    let handle = EffectHandle::new(target, id);
    tx.emit(EventKind::EffectPulsed, |_| {
        EventData::EffectPulsed(EffectPulsed::internal_new(handle, effect, number, allowed))
    });
    Ok(())
}
