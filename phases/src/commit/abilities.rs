//! The commit of an activation, of its cast and of its channel's pulses.

use std::borrow::Cow;
use std::sync::Arc;

use maniple_core::formula::max;
use maniple_core::rules::{AbilityRule, ChannelRule, EffectLists, TimeRule};
use maniple_core::{
    AbilityAim, AbilityPulsed, AbilityRun, AttributeId, ChangeOp, Context, EndReason, Entity,
    EventData, EventKind, Fault, LifecycleId, NameSlot, ReadSet, TemplateId,
};

use super::attributes::change_attribute;
use super::effects::apply_effect;
use super::lifecycles::{change_held_tags, drop_lifecycle, emit_end};
use super::sequel::emit_failure;
use super::timers::{restart_timer, set_group, set_note, set_timer};
use super::transaction::{Transaction, plan_holds};
use crate::plan::activation::{
    Activation, Extent, check_activation, find_caster, fix_point, least_left, plan_activation,
    settled,
};
use crate::plan::effect::Delivery;
use crate::plan::piece::PlanRef;
use crate::plan::plans::{FreshPlan, Planned};
use crate::read::abilities::Readiness;
use crate::read::formulas::sample_with;
use crate::read::hit::indexes;
use crate::requests::abilities::Activate;
use crate::state::grants::name_of;
use crate::state::lifecycles::{PulseCount, Run};
use crate::state::rows::{NOBODY, require};
use crate::state::timers::{Note, Timer};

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
    let activation = Activation::requested(request);
    if tx.rules.current(activation.ability)?.aim != AbilityAim::Entity {
        return activate_aimed(tx, request);
    }
    admit(
        tx,
        &activation,
        Extent::Start,
        ahead,
        #[inline(always)]
        |tx, admitted| {
            let context = context_with_grant(tx, request, admitted);
            start(tx, Activation { context: context.as_deref(), ..activation }, admitted)
        },
    )
}

/// For an ability that can be aimed at a point. Its effects read that point, so they have no plan ahead.
#[inline(never)]
fn activate_aimed(tx: &mut Transaction, request: &Activate) -> Result<LifecycleId, Fault> {
    let request = &*settled(tx.state, request);
    let activation @ Activation { source, target, .. } = Activation::requested(request);
    admit(tx, &activation, Extent::Start, PlanRef::NONE, |tx, admitted| {
        let mut context = context_with_grant(tx, request, admitted).map(Cow::into_owned);
        if !admitted.rule.is_on_ground(target.is_some()) {
            return start(tx, Activation { context: context.as_ref(), ..activation }, admitted);
        }
        let aimed = Arc::make_mut(context.get_or_insert_default());
        let point = fix_point(tx.state, admitted.rule, (source, target), [Some(aimed), None])?;
        aimed.direction.take_if(|_| target.is_some());
        aimed.point = Some(point);
        start(tx, Activation { target: None, context: context.as_ref(), ..activation }, admitted)
    })
}

/// Begins the cast of an activation that has been admitted, or else commits it.
#[inline(always)]
fn start(
    tx: &mut Transaction,
    activation: Activation,
    admitted: &Admitted,
) -> Result<LifecycleId, Fault> {
    let (Activation { ability, source, .. }, &Admitted { rule, values, .. }) =
        (activation, admitted);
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
        change_held_tags(tx, source, rule, 1)?;
        tx.state.lifecycles.begin(source, run((cast_time == 0).then_some(0)), rule);
    }
    Ok(id)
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
    let sampled_cast = seconds(&rule.cast_time);
    Run {
        id,
        ability,
        target,
        start,
        pulses: PulseCount::new(pulses),
        sampled,
        sampled_cast,
        crit_roll,
        context: context.cloned(),
    }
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
            commit_run(tx, &activation, admitted, || Run {
                pulses: PulseCount::new(Some(0)),
                ..run.clone()
            })?;
            match admitted.rule.channel {
                Some(_) => count_pulses(tx, source, 0),
                None => _ = drop_lifecycle(tx, source),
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
    if !rule.optional_effects.is_empty() {
        let target = target.unwrap_or(NOBODY);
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
    if rule.samples_cooldowns | readiness.has_notes {
        note_lengths(tx, source, (rule, name), readiness.recharge.is_some(), values);
    }
    if let Some((group, time)) = &rule.shared_cooldown
        && let duration @ 1.. = time.value(values)
    {
        match time.sampled {
            None => set_timer(tx, source, Timer::group(*group, now + duration, Some(name))),
            Some(_) => set_group(tx, source, *group, [duration; 2]),
        }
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

/// Keeps the whole lengths that the definition does not tell.
#[inline(never)]
fn note_lengths(
    tx: &mut Transaction,
    source: Entity,
    (rule, name): (&AbilityRule, NameSlot),
    is_recharging: bool,
    values: &[f32],
) {
    let sampled = |time: &TimeRule| time.sampled.as_ref().map(|_| time.value(values));
    set_note(tx, source, (Note::Length, name.0), sampled(&rule.cooldown));
    let recharge = match is_recharging {
        true => {
            tx.state.get(source).and_then(|unit| unit.sampled_recharge(name, rule.charges.as_ref()))
        }
        false => rule.charges.as_ref().and_then(|charges| sampled(&charges.recharge)),
    };
    set_note(tx, source, (Note::RechargeLength, name.0), recharge);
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
        let recipient = match activation.target {
            _ if offset < lists.on_source => activation.source,
            Some(target) => target,
            None => {
                ahead = PlanRef::NONE;
                NOBODY
            }
        };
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
    if let Some(when) = &channel.when {
        let contexts = [run.context.as_deref(), None];
        let (value, _) = sample_with(tx.state, when, [Some(source), run.target], contexts);
        require(value? > 0.0, Fault::Unmet)?;
    }
    apply_lists(tx, &channel.effects, &Activation::of_run(source, run), PlanRef::NONE)?;
    count_pulses(tx, source, number);
    tx.emit(EventKind::AbilityPulsed, |_| {
        EventData::AbilityPulsed(AbilityPulsed::internal_new(run.identity(source), number))
    });
    Ok(())
}

fn count_pulses(tx: &mut Transaction, source: Entity, pulses: u64) {
    tx.state.lifecycles.active_mut(source.index()).expect("no step of a run ends it").pulses =
        PulseCount::new(Some(pulses));
}
