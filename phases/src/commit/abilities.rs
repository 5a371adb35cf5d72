//! The commit of an activation, of its cast and of its channel's pulses.

use std::borrow::Cow;
use std::sync::Arc;

use maniple_core::formula::max;
use maniple_core::rules::{AbilityRule, ChannelRule, EffectLists, TimeRule};
use maniple_core::{
    AbilityPulsed, AbilityRun, AttributeId, ChangeOp, Context, EndReason, Entity, EventData,
    EventKind, Fault, LifecycleId, NameSlot, ReadSet, TemplateId,
};

use super::attributes::change_attribute;
use super::effects::{apply_effect, emit_failure};
use super::grants::{restart_timer, set_timer};
use super::lifecycles::emit_end;
use super::transaction::{Transaction, plan_holds};
use crate::plan::activation::{
    Activation, Extent, check_activation, find_caster, least_left, plan_activation,
};
use crate::plan::effect::Delivery;
use crate::plan::piece::PlanRef;
use crate::plan::plans::{FreshPlan, Planned};
use crate::read::abilities::Readiness;
use crate::read::hit::indexes;
use crate::requests::abilities::Activate;
use crate::state::grants::name_of;
use crate::state::lifecycles::Run;
use crate::state::rows::require;
use crate::state::timers::Timer;

/// An activation or a cast that has met its requirements.
struct Admitted<'a> {
    rule: &'a AbilityRule,
    name: NameSlot,
    template: TemplateId,
    readiness: Readiness,
    /// Its costs and times.
    values: &'a [f32],
    /// The plan of its first effect.
    effects: PlanRef<'a>,
}

/// Checks an activation against its plan and spends the plan's rolls. Then `commit` does the rest.
#[inline(always)]
fn admit<T>(
    tx: &mut Transaction,
    activation: &Activation,
    extent: Extent,
    ahead: PlanRef,
    commit: impl FnOnce(&mut Transaction, &Admitted) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let (rule, name) = (tx.rules.of(activation.ability), name_of(tx.rules, activation.ability));
    let planned = tx.holding_plan(
        ahead.plans.activations.get(ahead.index),
        #[inline(always)]
        |context, planned| {
            // An effect's parameters can come from the grant, so its plan ends with this one.
            let parties = indexes(activation.target, activation.source);
            plan_holds(context.state, parties, planned.plan.facts, || rule.reads | ReadSet::PARAMS)
        },
        || rule.sampled.into(),
        |context, words| plan_activation(context.state, activation, extent, words),
    );
    let mut fresh;
    let Planned { plan, words } = match planned {
        Some(planned) => planned,
        None => {
            fresh = FreshPlan::new(rule.sampled.into());
            fresh.make(|words| plan_activation(tx.state, activation, extent, words))
        }
    };
    let (source, readiness) = find_caster(tx.state, rule, name, activation.source, extent)?;
    let (values, template) = (bytemuck::cast_slice(words), source.template());
    check_activation(source, rule, &readiness, &plan.refusal, values)?;
    tx.spend_rolls(plan.facts);
    plan.refusal.any()?;
    commit(tx, &Admitted { rule, name, template, readiness, values, effects: ahead.at(plan.next) })
}

#[inline(always)]
pub(crate) fn activate(
    tx: &mut Transaction,
    request: &Activate,
    ahead: PlanRef,
) -> Result<LifecycleId, Fault> {
    let activation @ Activation { ability, source, .. } = Activation::requested(request);
    tx.rules.current(ability)?;
    admit(
        tx,
        &activation,
        Extent::Start,
        ahead,
        #[inline(always)]
        |tx, admitted| {
            let (&Admitted { rule, values, .. }, context) =
                (admitted, context_with_grant(tx, request, admitted));
            let activation = Activation { context: context.as_deref(), ..activation };
            let (id, cast_time, now) = (
                LifecycleId::issue(&mut tx.state.counters.lifecycles),
                rule.cast_time.value(values),
                tx.state.lifecycles.clock,
            );
            let run = move |pulses| new_run(activation, id, now + cast_time, pulses, rule, values);
            if cast_time > 0 {
                tx.emit(EventKind::AbilityStarted, |_| {
                    EventData::AbilityStarted(AbilityRun::internal_new(source, ability, id))
                });
            } else {
                commit_run(
                    tx,
                    &activation,
                    admitted,
                    #[inline(always)]
                    || run(Some(0)),
                )?;
            }
            if cast_time > 0 || rule.channel.is_some() {
                tx.state.lifecycles.begin(source, run((cast_time == 0).then_some(0)), rule);
            }
            Ok(id)
        },
    )
}

#[inline]
fn new_run(
    activation: Activation,
    id: LifecycleId,
    start: u64,
    pulses: Option<u64>,
    rule: &AbilityRule,
    values: &[f32],
) -> Run {
    let Activation { ability, target, crit_roll, context, .. } = activation;
    let seconds =
        |time: &TimeRule| time.sampled.as_ref().map_or(0.0, |seconds| seconds.value(values));
    let sampled = rule
        .channel
        .as_ref()
        .map_or([0.0; 2], |channel| [seconds(&channel.duration), seconds(&channel.period)]);
    Run { id, ability, target, start, pulses, sampled, crit_roll, context: context.cloned() }
}

pub(crate) fn commit_cast(
    tx: &mut Transaction,
    source: Entity,
    run: &Run,
    ahead: PlanRef,
) -> Result<(), Fault> {
    let activation = Activation::of_run(source, run);
    admit(
        tx,
        &activation,
        Extent::Cast,
        ahead,
        #[inline(always)]
        |tx, admitted| {
            commit_run(tx, &activation, admitted, || Run { pulses: Some(0), ..run.clone() })?;
            match admitted.rule.channel {
                Some(_) => count_pulses(tx, source, 0),
                None => _ = tx.state.lifecycles.end(source.index()),
            }
            Ok(())
        },
    )
}

/// The request's context, with the parameters of the grant that it lacks. A template's are only
/// borrowed, because threads that share the definitions would fight over the count of a clone.
#[inline(always)]
fn context_with_grant<'a, 'r: 'a>(
    tx: &Transaction<'r>,
    request: &'a Activate,
    &Admitted { name, template, .. }: &Admitted,
) -> Option<Cow<'a, Arc<Context>>> {
    let granted = match tx.state.own_grant_params(request.source.index(), name) {
        Some(own) => own.cloned().map(Cow::Owned),
        None => tx.rules.of(template).params_of(name).map(Cow::Borrowed),
    };
    match (&request.context, granted) {
        (Some(own), Some(granted)) => Some(Cow::Owned(merge_params(own, &granted))),
        (own, granted) => own.as_ref().map(Cow::Borrowed).or(granted),
    }
}

#[inline(never)]
fn merge_params(own: &Context, granted: &Context) -> Arc<Context> {
    let mut both = own.clone();
    both.params.extend(granted.params.iter().filter(|(param, _)| own.param(*param).is_none()));
    Arc::new(both)
}

/// Pays for a run and applies its effects. `run` gives it as it then stands.
#[inline(always)]
fn commit_run(
    tx: &mut Transaction,
    activation: &Activation,
    admitted: &Admitted,
    run: impl FnOnce() -> Run,
) -> Result<(), Fault> {
    let (Activation { source, target, .. }, rule) = (*activation, admitted.rule);
    if !rule.is_free {
        pay(tx, source, rule, admitted.name, admitted.readiness, admitted.values)?;
    }
    apply_lists(tx, &rule.effects, activation, admitted.effects)?;
    if !rule.optional_effects.is_empty()
        && let Some(target) = target
    {
        let delivery =
            if tx.journal.has_killed(target) { Delivery::Burst } else { Delivery::FollowUp };
        tx.ask_for_all(&rule.optional_effects, target, &activation.application(), delivery);
    }
    if tx.wanted.intersects([
        EventKind::AbilityActivated,
        EventKind::AbilityCommitted,
        EventKind::AbilityEnded,
    ]) {
        emit_commit(tx, source, rule, &run());
    }
    Ok(())
}

#[inline(never)]
fn emit_commit(tx: &mut Transaction, source: Entity, rule: &AbilityRule, run: &Run) {
    tx.emit(EventKind::AbilityActivated, |_| EventData::AbilityActivated(run.identity(source)));
    tx.emit(EventKind::AbilityCommitted, |state| {
        EventData::AbilityCommitted(run.describe(source, rule, state.lifecycles.clock))
    });
    if rule.channel.is_none() {
        emit_end(tx, run.identity(source), EndReason::Completed);
    }
}

/// Spends a charge, starts both cooldowns and pays the costs.
#[inline(never)]
fn pay(
    tx: &mut Transaction,
    source: Entity,
    rule: &AbilityRule,
    name: NameSlot,
    readiness: Readiness,
    values: &[f32],
) -> Result<(), Fault> {
    let now = tx.state.lifecycles.clock;
    if let Some((group, time)) = &rule.shared_cooldown
        && let duration @ 1.. = time.value(values)
    {
        set_timer(tx, source, Timer::group(*group, now + duration));
    }
    if let own @ 1.. = rule.cooldown.value(values) {
        match readiness.grant_node {
            Some(node) => restart_timer(tx, node, now + own),
            None => set_timer(tx, source, Timer::grant(name, now + own)),
        }
    }
    if let Some(charges) = &rule.charges {
        let interval = charges.recharge.value(values);
        // A charge that must wait for another's return keeps its sample.
        if charges.recharge.sampled.is_some() && readiness.recharge.is_some() {
            set_timer(tx, source, Timer::sample(name, interval));
        }
        let (deadline, spent) =
            readiness.recharge.map_or((now + interval, 0), |timer| (timer.deadline, timer.spent));
        set_timer(tx, source, Timer::recharge(name, deadline, spent + 1));
    }
    for (attribute, amount) in &rule.costs {
        let paid = change_attribute(
            tx,
            source,
            *attribute,
            ChangeOp::Add,
            -max(amount.value(values), 0.0),
        )?;
        if paid.new < 0.0 {
            forgive_crumb(tx, source, *attribute, paid.new)?;
        }
    }
    Ok(())
}

/// A cost that a rounding error had made too great leaves no debt.
#[cold]
fn forgive_crumb(
    tx: &mut Transaction,
    source: Entity,
    attribute: AttributeId,
    left: f32,
) -> Result<(), Fault> {
    let least = least_left(tx.rules, attribute);
    if left < least {
        change_attribute(tx, source, attribute, ChangeOp::Set, least)?;
    }
    Ok(())
}

/// Applies effects to the source and then to the target. One that this transaction has killed gets
/// only their areas, and one that is immune to an effect is spared it.
#[inline(always)]
fn apply_lists(
    tx: &mut Transaction,
    lists: &EffectLists,
    activation: &Activation,
    mut ahead: PlanRef,
) -> Result<(), Fault> {
    let application = activation.application();
    for (offset, &effect) in lists.effects.iter().enumerate() {
        let recipient =
            if offset < lists.on_source { Some(activation.source) } else { activation.target };
        let recipient = recipient.ok_or(Fault::TargetRequired)?;
        if !tx.journal.killed.is_empty() && tx.journal.has_killed(recipient) {
            tx.ask_for_all(&[effect], recipient, &application, Delivery::Burst);
        } else {
            let effect = tx.rules.resolve(effect)?;
            match apply_effect(tx, effect, recipient, &application, ahead, None) {
                Err(fault @ Fault::Immune { .. }) => {
                    emit_failure(tx, effect, recipient, &application, fault)
                }
                result => result?,
            }
        }
        ahead.index = ahead.index.saturating_add(1);
    }
    Ok(())
}

pub(crate) fn pulse_channel(
    tx: &mut Transaction,
    source: Entity,
    run: &Run,
    channel: &ChannelRule,
    number: u64,
) -> Result<(), Fault> {
    let unit = tx.state.get(source).expect("a run has its entity");
    require(!unit.is_awaiting_destruction(), Fault::AwaitingDestruction)?;
    require(run.target.is_none_or(|target| tx.state.contains(target)), Fault::StaleTarget)?;
    unit.pass_blocks(&channel.blocks)?;
    apply_lists(tx, &channel.effects, &Activation::of_run(source, run), PlanRef::NONE)?;
    count_pulses(tx, source, number);
    tx.emit(EventKind::AbilityPulsed, |_| {
        EventData::AbilityPulsed(AbilityPulsed::internal_new(run.identity(source), number))
    });
    Ok(())
}

fn count_pulses(tx: &mut Transaction, source: Entity, pulses: u64) {
    tx.state.lifecycles.active_mut(source.index()).expect("no step of a run ends it").pulses =
        Some(pulses);
}
