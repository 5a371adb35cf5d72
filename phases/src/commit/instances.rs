//! Making, stacking and pulsing the instances of persistent effects.

use maniple_archetypes::add_with;
use maniple_core::rules::{Held, StackingRule, Stir};
use maniple_core::time::NEVER;
use maniple_core::{
    AtLimit, Disposition, EffectApplied, EffectHandle, EffectOutcome, EffectPulsed, Entity,
    EventData, EventKind, Fault, InstanceId, ReadSet, RemovalReason,
};

use super::attributes::recompute_modified;
use super::body::{EffectBody, run_body};
use super::joining::{Joining, each_stack, join, join_plainly};
use super::journal::Write;
use super::removal::{
    cancel_classes, change_grants, emit_stacked, is_held_by_tags, remove_instance, supersede,
};
use super::sequel::run_whole_body;
use super::suspension::should_act;
use super::transaction::Transaction;
use super::zones::open_zone;
use crate::plan::effect::{Application, Delivery};
use crate::plan::piece::PlanRef;
use crate::plan::plans::with_words;
use crate::plan::pulse::{roll_again, sample_afresh};
use crate::state::captures::{Aura, Block, CapturedHit};
use crate::state::effects::Instance;
use crate::state::rows::{NOBODY, require};

#[inline(never)]
pub(crate) fn apply_persistent(
    tx: &mut Transaction,
    body: &EffectBody,
    application: &Application,
    report: Option<&mut EffectOutcome>,
) -> Result<(), Fault> {
    let EffectBody { effect, rule, target, source, values, hit, .. } = *body;
    let Joining { live, expiring, added } = match rule.persistence.joins_by_rule {
        false => join_plainly(tx.state, body),
        true if rule.persistence.zone => {
            let handle =
                EffectHandle::new(source.unwrap_or(NOBODY), open_zone(tx, body, application)?);
            report_instance(report, handle, Disposition::New, 1);
            return Ok(());
        }
        true => match join(tx.state, body) {
            Some(joining) => joining,
            None => {
                report.into_iter().for_each(|outcome| outcome.applied = false);
                return Ok(());
            }
        },
    };
    tx.journal.has_instances = true;
    let matched = live.zip(rule.persistence.stacking.as_ref());
    cancel_classes(tx, rule, target, matched.map(|(node, _)| node));
    if let Some((node, stacking)) = matched.filter(|_| added == 0) {
        tx.ask_for_all(&stacking.overflow, target, application, Delivery::FollowUp);
        if stacking.at_limit == AtLimit::Remove {
            let handle = EffectHandle::new(target, tx.state.effects.instances[node].id);
            let mut nodes = Vec::new();
            each_stack(tx.state, body, |node| nodes.push(node));
            nodes
                .into_iter()
                .for_each(|node| remove_instance(tx, target, node, RemovalReason::Overflowed));
            report_instance(report, handle, Disposition::Overflowed, 0);
            return Ok(());
        }
    }
    let (node, disposition) = match matched {
        Some((node, stacking)) => (node, restack(tx, body, stacking, (node, added))?),
        None => (create_instance(tx, body, added)?, Disposition::New),
    };
    let captured = match rule.keeps_application {
        false => tx.state.captures.store(values, hit, None),
        true => capture_aura(tx, body, application),
    };
    let instance = &mut tx.state.edit_effects(target.index()).instances[node];
    (instance.source, instance.captured) = (source, captured);
    let (handle, stacks) = (EffectHandle::new(target, instance.id), instance.stacks);
    if disposition == Disposition::New {
        if let Some(old) = expiring {
            supersede(tx, rule, target, old);
        }
        if tx.rules.heeds_tags | tx.rules.has_reviews || !tx.state.suspended.is_empty() {
            let acts = should_act(tx.state, rule, target, node);
            tx.state.store_suspension(target.index(), node, !acts);
        }
        change_grants(tx, rule, target, node, 1)?;
        tx.emit(EventKind::EffectApplied, |_| {
            EventData::EffectApplied(EffectApplied::internal_new(handle, source, effect))
        });
        tx.ask_for_all(&rule.persistence.on_start, target, application, Delivery::FollowUp);
    }
    tx.stir(target, Stir::Instances);
    recompute_modified(tx, rule, target);
    emit_stacked(tx, handle, effect, disposition, stacks);
    if disposition == Disposition::New && rule.persistence.pulse_on_apply {
        pulse(tx, (target, node), (0, 1.0), PlanRef::NONE)?;
    }
    report_instance(report, handle, disposition, stacks);
    Ok(())
}

#[inline]
fn report_instance(
    report: Option<&mut EffectOutcome>,
    handle: EffectHandle,
    disposition: Disposition,
    stacks: u16,
) {
    if let Some(outcome) = report {
        (outcome.handle, outcome.disposition, outcome.stacks) =
            (Some(handle), Some(disposition), stacks.into());
    }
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
fn create_instance(tx: &mut Transaction, body: &EffectBody, stacks: u16) -> Result<u32, Fault> {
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
        stacks,
    };
    let node = state.edit_effects(index).add(index, instance);
    state.owners.note(state.counters.instances, target);
    add_with(&mut tx.journal.writes, || Write::InstanceCreated { index, node });
    Ok(node)
}

/// Adds stacks or refreshes. The caller replaces what the instance captured.
#[inline]
fn restack(
    tx: &mut Transaction,
    body: &EffectBody,
    stacking: &StackingRule,
    (node, added): (u32, u16),
) -> Result<Disposition, Fault> {
    let (EffectBody { rule, values, .. }, effects) =
        (*body, tx.state.edit_effects(body.target.index()));
    let (instance, now) = (&mut effects.instances[node], effects.clock);
    let has_room = added > 0;
    require(has_room || stacking.at_limit != AtLimit::Reject, Fault::StackLimit)?;
    tx.journal.restacked.push(*instance);
    tx.journal.writes.push(Write::InstanceRestacked { node });
    effects.disturbed.insert(node);
    instance.settle(rule, now);
    instance.stacks += added;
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
/// the event, and is no failure. `share` is 1 but in a partial pulse. `ahead` is the plan of its hit.
pub(crate) fn pulse(
    tx: &mut Transaction,
    (target, node): (Entity, u32),
    (number, share): (u64, f32),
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
                let (result, rolls) = match reroll
                    .afresh
                    .as_ref()
                    .map(|program| (program, tx.state.captures.aura(captured)))
                {
                    Some((program, aura)) => {
                        let aura = aura.expect("a live instance keeps its application");
                        sample_afresh(
                            tx.state,
                            (rule, program),
                            (&Application::kept(source, &aura), target),
                            values,
                            &mut hit,
                        )
                    }
                    None => roll_again(
                        tx.state,
                        reroll,
                        (source, Some(target)),
                        values,
                        hit.as_mut().map(|hit| &mut hit.crit_roll),
                    ),
                };
                tx.spend_rolls(rolls);
                result?;
            }
            let body = EffectBody {
                effect,
                rule,
                target,
                source,
                instance: Some((id, f32::from(stacks) * share)),
                values,
                hit: hit.as_ref().map(CapturedHit::as_ref),
            };

            let aura = rule.has_sequel.then(|| tx.state.captures.aura(captured)).flatten();
            match aura.filter(|aura| aura.is_posthumous || !tx.state.is_dead(target)) {
                Some(aura) => run_whole_body(tx, &body, &Application::kept(source, &aura), ahead),
                None => run_body(tx, &body, ahead, None),
            }
        })?;
    }
    let handle = EffectHandle::new(target, id);
    tx.emit(EventKind::EffectPulsed, |_| {
        EventData::EffectPulsed(EffectPulsed::internal_new(handle, effect, number, allowed))
    });
    Ok(())
}
