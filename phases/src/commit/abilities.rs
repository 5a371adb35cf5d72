//! The commit of an activation, of its cast and of its channel's pulses.

use std::borrow::Cow;
use std::sync::Arc;

use maniple_core::formula::max;
use maniple_core::rules::{AbilityRule, ChannelRule, EffectLists, TimeRule};
use maniple_core::{
    AbilityPulsed, AbilityRun, ChangeOp, Context, EndReason, Entity, EventData, EventKind, Fault,
    LifecycleId, TemplateId,
};

use super::attributes::change_attribute;
use super::effects::apply_effect;
use super::grants::{restart_timer, set_timer};
use super::lifecycles::emit_end;
use super::transaction::{Current, Transaction, plan_holds};
use crate::plan::activation::{
    Activation, ActivationStep, Extent, check_activation, find_caster, plan_activation,
};
use crate::plan::piece::PlanRef;
use crate::plan::plans::Room;
use crate::read::abilities::Readiness;
use crate::read::hit::indexes;
use crate::requests::abilities::Activate;
use crate::state::grants::name_of;
use crate::state::lifecycles::Run;
use crate::state::rows::require;
use crate::state::timers::Timer;

/// Checks an activation against its plan, and spends the plan's rolls.
#[inline(always)]
fn admit<'a>(
    tx: &mut Transaction,
    rule: &AbilityRule,
    activation: &Activation,
    extent: Extent,
    ahead: PlanRef<'a>,
    room: &'a mut Room,
) -> Result<Admitted<'a>, Fault> {
    let parties = indexes(activation.target, activation.source);
    let Current { plan, words, next } = tx.current_plan(
        ahead.plans.activations.get(ahead.index),
        |context, plan, _| plan_holds(context.state, parties, plan.rolls, || rule.reads),
        (room, rule.sampled.into()),
        |context, words| plan_activation(context.state, rule, activation, extent, words),
    );
    let ((source, readiness), values) =
        (find_caster(tx.state, rule, activation, extent)?, bytemuck::cast_slice(words));
    check_activation(source, rule, &readiness, &plan, values)?;
    plan.refusal.check(ActivationStep::Times)?;
    let template = source.template();
    tx.spend_rolls(plan.rolls);
    Ok(Admitted { template, readiness, values, effects: ahead.at(next) })
}

/// An activation or a cast that has met its requirements.
struct Admitted<'a> {
    template: TemplateId,
    readiness: Readiness,
    /// Its costs and times.
    values: &'a [f32],
    /// The plan of its first effect.
    effects: PlanRef<'a>,
}

#[inline(always)]
pub(crate) fn activate(
    tx: &mut Transaction,
    request: &Activate,
    ahead: PlanRef,
) -> Result<LifecycleId, Fault> {
    let (mut activation, mut room) = (Activation::requested(request), Room::new());
    let Activation { ability, source, target, crit_roll, .. } = activation;
    let rule = tx.rules.current(ability)?;
    let admitted = admit(tx, rule, &activation, Extent::Start, ahead, &mut room)?;
    let context = context_with_grant(tx, request, admitted.template);
    activation.context = context.as_deref();
    let (id, cast_time) = (
        LifecycleId::issue(&mut tx.state.counters.lifecycles),
        rule.cast_time.value(admitted.values),
    );
    let seconds = |time: &TimeRule| {
        time.sampled.as_ref().map_or(0.0, |seconds| seconds.value(admitted.values))
    };
    let (start, sampled) = (
        tx.state.lifecycles.clock + cast_time,
        rule.channel
            .as_ref()
            .map_or([0.0; 2], |channel| [seconds(&channel.duration), seconds(&channel.period)]),
    );
    let run = |pulses| Run {
        id,
        ability,
        target,
        start,
        pulses,
        sampled,
        crit_roll,
        context: activation.context.cloned(),
    };
    if cast_time > 0 {
        tx.emit(EventKind::AbilityStarted, |_| {
            EventData::AbilityStarted(AbilityRun::internal_new(source, ability, id))
        });
    } else {
        commit_run(tx, rule, &activation, id, &admitted, || run(Some(0)))?;
    }
    if cast_time > 0 || rule.channel.is_some() {
        tx.state.lifecycles.begin(source, run((cast_time == 0).then_some(0)), rule);
    }
    Ok(id)
}

/// The request's context, with the parameters of the grant that it lacks. A template's are only
/// borrowed, because threads that share the definitions would fight over the count of a clone.
#[inline]
fn context_with_grant<'a, 'r: 'a>(
    tx: &Transaction<'r>,
    request: &'a Activate,
    template: TemplateId,
) -> Option<Cow<'a, Arc<Context>>> {
    let name = name_of(tx.rules, request.ability);
    let granted = match tx.state.own_grant_params(request.source.index(), name) {
        Some(own) => own.cloned().map(Cow::Owned),
        None => tx.rules.of(template).params_of(name).map(Cow::Borrowed),
    };
    match (&request.context, granted) {
        (Some(own), Some(granted)) => {
            let mut both = Context::clone(own);
            both.params
                .extend(granted.params.iter().filter(|(param, _)| own.param(*param).is_none()));
            Some(Cow::Owned(Arc::new(both)))
        }
        (own, granted) => own.as_ref().map(Cow::Borrowed).or(granted),
    }
}

/// Pays for a run and applies its effects. `run` gives it as it then stands.
#[inline(always)]
fn commit_run(
    tx: &mut Transaction,
    rule: &AbilityRule,
    activation: &Activation,
    id: LifecycleId,
    admitted: &Admitted,
    run: impl FnOnce() -> Run,
) -> Result<(), Fault> {
    let Activation { ability, source, target, .. } = *activation;
    pay(tx, rule, activation, admitted)?;
    apply_lists(tx, &rule.effects, activation, admitted.effects)?;
    if !rule.optional_effects.is_empty()
        && let Some(target) = target.filter(|target| !tx.journal.killed.contains(target))
    {
        tx.ask_for(&rule.optional_effects, target, &activation.application());
    }
    let identity = || AbilityRun::internal_new(source, ability, id);
    tx.emit(EventKind::AbilityActivated, |_| EventData::AbilityActivated(identity()));
    tx.emit(EventKind::AbilityCommitted, |state| {
        EventData::AbilityCommitted(run().describe(source, rule, state.lifecycles.clock))
    });
    if rule.channel.is_none() {
        emit_end(tx, identity(), EndReason::Completed);
    }
    Ok(())
}

/// Spends a charge, starts both cooldowns and pays the costs.
#[inline(always)]
fn pay(
    tx: &mut Transaction,
    rule: &AbilityRule,
    activation: &Activation,
    admitted: &Admitted,
) -> Result<(), Fault> {
    let (Admitted { readiness, values, .. }, now) = (admitted, tx.state.lifecycles.clock);
    let (source, name) = (activation.source, name_of(tx.rules, activation.ability));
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
        change_attribute(tx, source, *attribute, ChangeOp::Add, -max(amount.value(values), 0.0))?;
    }
    Ok(())
}

/// Applies effects to the source and then to the target, but to none that this transaction has killed.
#[inline(always)]
fn apply_lists(
    tx: &mut Transaction,
    lists: &EffectLists,
    activation: &Activation,
    mut ahead: PlanRef,
) -> Result<(), Fault> {
    let application = activation.application();
    for (effects, recipient) in
        [(&lists.on_source, Some(activation.source)), (&lists.on_target, activation.target)]
    {
        for &effect in effects {
            let recipient = recipient.ok_or(Fault::TargetRequired)?;
            if !tx.journal.killed.contains(&recipient) {
                apply_effect(tx, tx.rules.resolve(effect)?, recipient, &application, ahead)?;
            }
            ahead.index = ahead.index.saturating_add(1);
        }
    }
    Ok(())
}

pub(crate) fn commit_cast(
    tx: &mut Transaction,
    source: Entity,
    run: &Run,
    ahead: PlanRef,
) -> Result<(), Fault> {
    let (rule, activation, mut room) =
        (tx.rules.of(run.ability), Activation::of_run(source, run), Room::new());
    let admitted = admit(tx, rule, &activation, Extent::Cast, ahead, &mut room)?;
    commit_run(tx, rule, &activation, run.id, &admitted, || Run {
        pulses: Some(0),
        ..run.clone()
    })?;
    match rule.channel {
        Some(_) => count_pulses(tx, source, 0),
        None => _ = tx.state.lifecycles.end(source.index()),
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
