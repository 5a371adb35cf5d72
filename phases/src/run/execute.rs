//! How each request runs. One that has no plan from a block is planned at its turn, as a batch of one.

use maniple_core::rules::Rules;
use maniple_core::{
    ActorId, AttributeOutcome, DamageOutcome, EffectOutcome, EndReason, Entity, Fault, FlightId,
    LifecycleId, Outcome, TagOutcome,
};

use super::activation::run_activation;
use super::engine::{Engine, WorldData};
use super::request::{Execute, Request};
use crate::commit::ability_changes::change_ability;
use crate::commit::attributes::change_attribute;
use crate::commit::effects::{apply_effect, deliver, remove_effect};
use crate::commit::entities::{
    add_attribute, bind_actor, destroy, prepare_spawn, remove_attribute, set_position, spawn_into,
    unbind_actor,
};
use crate::commit::flights::{cancel_flight, launch, report_impact};
use crate::commit::grants::{grant, revoke};
use crate::commit::hit::{Report, deal_hit};
use crate::commit::lifecycles::stop;
use crate::commit::restore::{restore_attributes, restore_state};
use crate::commit::tags::change_tag;
use crate::plan::effect::{Application, Delivery};
use crate::plan::hints::Needs;
use crate::plan::piece::PlanRef;
use crate::read::ahead::Ahead;
use crate::read::hit::{Hit, indexes};
use crate::requests::abilities::{Activate, Cancel, ChangeAbility, Grant, Interrupt, Revoke};
use crate::requests::command::{AbilityRequest, Command, PersistentRequest, with_request_enums};
use crate::requests::damage::{Attachments, BareHit, Damage};
use crate::requests::effects::{ApplyEffect, Recipient, RemoveEffect};
use crate::requests::entities::{
    AddAttribute, BindActor, ChangeAttribute, ChangeTag, Destroy, RemoveAttribute, SetPosition,
    Spawn, UnbindActor,
};
use crate::requests::projectiles::{CancelFlight, Launch, ReportImpact};
use crate::requests::seed::SetSeed;
use crate::requests::snapshots::{RestoreAttributes, RestoreState};
use crate::state::rows::NOBODY;
use crate::state::view::View;

/// For each request: its output, the parties that its completion names, its work, and perhaps what to
/// load ahead.
macro_rules! requests {
    (|$request:ident, $engine:ident, $state:ident, $rules:ident, $ahead:ident| $(
        $type:ident -> $output:ty, $parties:expr, $work:expr $(, $prefetch:expr)?;
    )+) => {$(
        impl Request for $type {
            type Output = $output;
        }

        impl Execute<$output> for $type {
            #[inline]
            fn execute(&self, $engine: &mut Engine) -> Result<$output, Fault> {
                let $request = self;
                $work
            }

            #[inline]
            fn parties(&self) -> [Option<Entity>; 2] {
                let $request = self;
                let _ = $request;
                $parties
            }

            $(#[inline]
            fn prefetch(&self, $state: &View, $rules: &Rules, $ahead: Ahead) {
                let ($request, _) = (self, $rules);
                $prefetch
            })?
        }
    )+};
}

requests! { |request, engine, state, rules, ahead|
    Spawn -> Entity, [None, None], run_spawn(engine, request);
    Destroy -> (), [None, Some(request.target)], {
        let is_nested = engine.parts.depth > 0;
        engine.transact(|tx| destroy(tx, request.target, is_nested))
    };
    SetPosition -> (), [None, Some(request.target)],
        set_position(&mut engine.parts.state, request.target, request.position);
    AddAttribute -> (), [None, Some(request.target)],
        engine.transact(|tx| add_attribute(tx, request));
    RemoveAttribute -> (), [None, Some(request.target)],
        engine.transact(|tx| remove_attribute(tx, request));
    BindActor -> (), [None, Some(request.target)], bind_actor(&mut engine.parts.state, request);
    UnbindActor -> (), [None, None], unbind_actor(&mut engine.parts.state, request.actor);
    ChangeAttribute -> AttributeOutcome, [None, Some(request.target)],
        engine.transact(|tx| {
            change_attribute(tx, request.target, request.attribute, request.op, request.value)
        }),
        match ahead {
            Ahead::Far => state.storage.prefetch_slot(request.target.index()),
            Ahead::Midway => state.storage.prefetch_value(request.target.index(), request.attribute),
            Ahead::Near => {}
        };
    ChangeTag -> TagOutcome, [None, Some(request.target)],
        engine.transact(|tx| change_tag(tx, request.target, request.tag, request.count, 0)),
        if let Ahead::Far = ahead {
            state.storage.prefetch_slot(request.target.index());
        };
    ApplyEffect -> EffectOutcome, [request.source, request.recipient.entity()],
        run_effect(engine, request, PlanRef::NONE, true),
        if let (Ok(rule), Some(target)) = (rules.current(request.effect), request.recipient.entity()) {
            let mut needs = Needs::NONE;
            needs.add_effect(rule);
            needs.load_unplanned(state, indexes(request.source, target), ahead);
        };
    RemoveEffect -> (), [None, request.entity], engine.transact(|tx| remove_effect(tx, request)),
        if let Some(entity) = request.entity {
            Needs { instances: true, ..Needs::NONE }.load_unplanned(state, [entity.index(); 2], ahead);
        };
    Damage -> DamageOutcome, [request.hit.source, Some(request.hit.target)],
        run_reported_hit(engine, &request.hit, Some(&request.attachments), PlanRef::NONE);
    Launch -> FlightId, [Some(request.source), Some(request.target).filter(|&target| target != NOBODY)], run_launch(engine, request),
        Needs { positions: true, ..Needs::NONE }
            .load_unplanned(state, indexes(Some(request.source), request.target), ahead);
    ReportImpact -> (), [None, Some(request.target).filter(|&target| target != NOBODY)],
        report_impact(&mut engine.parts.state, request);
    CancelFlight -> (), [None, None], cancel_flight(&mut engine.parts.state, request.flight);
    Grant -> (), [Some(request.source), None], engine.transact(|tx| grant(tx, request));
    Revoke -> (), [Some(request.source), None], engine.transact(|tx| revoke(tx, request));
    Activate -> LifecycleId, [Some(request.source), request.target],
        run_activation(engine, request, PlanRef::NONE),
        {
            let parties = indexes(Some(request.source), request.target.unwrap_or(request.source));
            Needs { caster: true, instances: true, ..Needs::NONE }.load_unplanned(state, parties, ahead);
        };
    ChangeAbility -> (), [Some(request.source), None], engine.transact(|tx| change_ability(tx, request));
    Cancel -> LifecycleId, [Some(request.source), None],
        engine.transact(|tx| stop(tx, request.source, request.expected, EndReason::Cancelled));
    Interrupt -> LifecycleId, [Some(request.source), None],
        engine.transact(|tx| stop(tx, request.source, request.expected, EndReason::Interrupted));
    RestoreState -> (), [None, Some(request.target)],
        engine.transact(|tx| restore_state(tx, request.target, &request.snapshot));
    RestoreAttributes -> (), [None, Some(request.target)],
        engine.transact(|tx| restore_attributes(tx, request.target, &request.snapshot));
    SetSeed -> (), [None, None], {
        engine.parts.state.store_seed(request.seed);
        Ok(())
    };
}

/// Makes an enum of requests a request.
macro_rules! any_of {
    ($(#[$meta:meta])* $type:ident { $($request:ident),+ $(,)? }) => {
        impl Request for $type {
            type Output = Outcome;
        }

        impl Execute<Outcome> for $type {
            #[inline]
            fn execute(&self, engine: &mut Engine) -> Result<Outcome, Fault> {
                match self {
                    $(Self::$request(request) => request.execute(engine).map(Into::into),)+
                }
            }

            #[inline]
            fn parties(&self) -> [Option<Entity>; 2] {
                match self {
                    $(Self::$request(request) => request.parties(),)+
                }
            }

            #[inline]
            fn prefetch(&self, state: &View, rules: &Rules, ahead: Ahead) {
                match self {
                    $(Self::$request(request) => request.prefetch(state, rules, ahead),)+
                }
            }
        }
    };
}

with_request_enums!(any_of);

fn run_spawn(engine: &mut Engine, spawn: &Spawn) -> Result<Entity, Fault> {
    let WorldData { state, scratch, .. } = &mut *engine.parts;
    let table = prepare_spawn(state, engine.rules, spawn, 1, &mut scratch.signature)?;
    scratch.follow_ups.chains.note_spawn();
    engine.transact(|tx| spawn_into(tx, table, spawn, None))
}

fn run_launch(engine: &mut Engine, request: &Launch) -> Result<FlightId, Fault> {
    let Launch { projectile, source, target, crit_roll, ref context } = *request;
    engine.rules.current(projectile)?;
    // These loads are independent, but the checks would wait for each in turn.
    request.prefetch(&engine.parts.state, engine.rules, Ahead::Far);
    let application = Application {
        source: Some(source),
        crit_roll,
        context: context.as_ref(),
        ability: None,
        delivery: Delivery::Request,
    };
    engine.transact(|tx| launch(tx, projectile, target, &application, None))
}

/// Who applies a request's effect, and to which entity, or else to which actor that has none.
#[inline(always)]
pub(crate) fn resolve_effect<'a>(
    state: &View,
    request: &'a ApplyEffect,
) -> (Application<'a>, Result<Entity, ActorId>) {
    let (context, crit_roll) = (request.context.as_ref(), request.crit_roll);
    let application = Application {
        source: state.resolve_source(request.source, context),
        crit_roll,
        context,
        ability: None,
        delivery: Delivery::Request,
    };
    match request.recipient {
        Recipient::Entity(target) => (application, Ok(target)),
        Recipient::Actor(actor) => (application, state.actors.entity(actor).ok_or(actor)),
    }
}

#[inline(always)]
pub(crate) fn run_effect(
    engine: &mut Engine,
    request: &ApplyEffect,
    ahead: PlanRef,
    is_reported: bool,
) -> Result<EffectOutcome, Fault> {
    engine.rules.current(request.effect)?;
    let (application, target) = resolve_effect(&engine.parts.state, request);
    let mut outcome = EffectOutcome::internal_new(request.effect, false, None, None, 0);
    engine.transact(
        #[inline(always)]
        |tx| match target {
            Ok(target) => apply_effect(
                tx,
                request.effect,
                target,
                &application,
                ahead,
                is_reported.then_some(&mut outcome),
            ),
            Err(actor) => deliver(tx, request.effect, actor, &application)
                .map(|applies| outcome.applied = applies),
        },
    )?;
    Ok(outcome)
}

#[inline(always)]
pub(crate) fn run_hit(
    engine: &mut Engine,
    hit: &BareHit,
    attachments: Option<&Attachments>,
    mut ahead: PlanRef,
    report: Report,
) -> Result<(), Fault> {
    if let Some(captured) = attachments.and_then(|attachments| attachments.captured.as_ref())
        && let Some((source, remains)) = captured.entity.zip(captured.remains.as_ref())
        && !engine.parts.state.contains(source)
    {
        engine.parts.state.place_for_remains(source).clone_from(remains);
        ahead = PlanRef::NONE;
    }
    let hit = Hit::requested(&engine.parts.state, engine.rules, hit, attachments)?;
    engine.transact(
        #[inline(always)]
        |tx| deal_hit(tx, &hit, ahead, report),
    )
}

#[inline]
pub(crate) fn run_reported_hit(
    engine: &mut Engine,
    hit: &BareHit,
    attachments: Option<&Attachments>,
    ahead: PlanRef,
) -> Result<DamageOutcome, Fault> {
    let mut outcome = None;
    run_hit(engine, hit, attachments, ahead, Some(&mut outcome))?;
    Ok(outcome.expect("a hit that lands is reported"))
}
