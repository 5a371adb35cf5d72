//! Making, stacking and pulsing the instances of persistent effects.

use maniple_archetypes::add_with;
use maniple_core::rules::StackingRule;
use maniple_core::time::NEVER;
use maniple_core::{
    AtLimit, Disposition, EffectApplied, EffectHandle, EffectOutcome, EffectPulsed, Entity,
    EventData, EventKind, Fault, InstanceId, ReadSet, RemovalReason, StackBy,
};

use super::attributes::recompute_modified;
use super::body::{EffectBody, run_body, spread};
use super::journal::Write;
use super::removal::{cancel_classes, change_grants, emit_stacked, remove_instance};
use super::transaction::Transaction;
use crate::plan::effect::Application;
use crate::plan::piece::PlanRef;
use crate::plan::plans::with_words;
use crate::state::captures::{Block, CapturedHit};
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
    let matched = rule.persistence.stacking.as_ref().and_then(|stacking| {
        let (node, _) = tx.state.effects.instances.iter(target.index()).find(|(_, instance)| {
            let same_source = stacking.by == StackBy::Target || instance.source == source;
            instance.effect() == effect && same_source && !instance.is_expiring()
        })?;
        Some((node, stacking))
    });
    cancel_classes(tx, rule, target, matched.map(|(node, _)| node));
    if let Some((node, stacking)) = matched
        .filter(|&(node, stacking)| tx.state.effects.instances[node].stacks >= stacking.limit)
    {
        tx.ask_for(&stacking.overflow, target, application);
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
    let captured = tx.state.captures.store(values, hit);
    let instance = &mut tx.state.edit_effects(target.index()).instances[node];
    (instance.source, instance.captured) = (source, captured);
    let (handle, stacks) = (EffectHandle::new(target, instance.id), instance.stacks);
    if disposition == Disposition::New {
        if tx.rules.heeds_tags {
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

/// Links in a new instance, which has captured nothing yet.
#[inline]
fn create_instance(tx: &mut Transaction, body: &EffectBody) -> Result<u32, Fault> {
    let (EffectBody { effect, rule, target, values, .. }, state) = (*body, &mut *tx.state);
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
        source: None,
        backlog: 0,
        captured: Block::EMPTY,
        effect: effect.to_bits() as u16,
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
        (instance.effect(), tx.state.get(target).expect("an instance has its entity"));
    let rule = tx.rules.of(effect);
    let allowed = require(!tx.state.suspended.contains(node), Fault::Suspended)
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
            let hit = tx.state.captures.hit(captured, source).map(CapturedHit::from);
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
            let application = Application { source, crit_roll: 1.0, context: None, ability: None };
            rule.area.as_ref().map_or(Ok(()), |area| spread(tx, area, target, &application, values))
        })?;
    }
    let handle = EffectHandle::new(target, id);
    tx.emit(EventKind::EffectPulsed, |_| {
        EventData::EffectPulsed(EffectPulsed::internal_new(handle, effect, number, allowed))
    });
    Ok(())
}
