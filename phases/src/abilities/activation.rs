//! Activation, and the commit that it shares with a finished cast.

use std::hint::select_unpredictable;
use std::sync::Arc;

use maniple_archetypes::Group;
use maniple_core::rules::{AbilityRule, EffectLists, Rules};
use maniple_core::{
    AbilityEnded, AbilityFailed, AbilityId, AbilityRun, ActivationCompleted, Context, EndReason,
    Entity, Error, EventData, EventKind, Fault, LifecycleId, RequestId,
};

use super::{Readiness, name_of};
use crate::ahead::Ahead;
use crate::effects::Application;
use crate::engine::Engine;
use crate::magnitudes::Scope;
use crate::request::Execute;
use crate::state::lifecycles::Run;
use crate::transaction::{Transaction, require};
use crate::{Request, View};

/// Activates an ability: starts its cast or, without one, commits it.
///
/// The commit spends a charge, starts the cooldowns, pays the costs and applies the effects, all or
/// nothing. A failure publishes only `ability_failed`.
///
/// Faults: `definition_changed`, `stale_source`, `not_granted`, `busy`, `awaiting_destruction`,
/// `target_required`, `stale_target`, `non_finite`, `out_of_range` (the roll), `missing_tag` and
/// `blocked_tag` (the source's, then the target's), `missing_position`, `out_of_reach`, `on_cooldown`,
/// `no_charges`, `missing_attribute` and `insufficient` for each cost, and those of its effects.
#[derive(Clone, Debug, PartialEq)]
pub struct Activate {
    pub(crate) source: Entity,
    pub(crate) ability: AbilityId,
    pub(crate) target: Option<Entity>,
    pub(crate) crit_roll: f32,
    pub(crate) context: Option<Arc<Context>>,
}

impl Activate {
    /// Has `source` activate `ability`, with no target.
    #[inline]
    pub fn new(source: Entity, ability: AbilityId) -> Self {
        Self { source, ability, target: None, crit_roll: 1.0, context: None }
    }

    /// Sets the target.
    #[must_use]
    #[inline]
    pub fn with_target(self, target: Entity) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Also sets `context` to the request's, with the parameters of the grant.
    #[inline(always)]
    fn check<'a>(
        &self,
        state: &View,
        rules: &'a Rules,
        context: &mut Option<Arc<Context>>,
    ) -> Result<(&'a AbilityRule, Readiness), Fault> {
        let rule = rules.current(self.ability)?;
        let source = state.get(self.source).ok_or(Fault::StaleSource)?;
        let readiness =
            source.readiness(name_of(rules, self.ability), rule).ok_or(Fault::NotGranted)?;
        require(state.lifecycles.active(self.source.index()).is_none(), Fault::Busy)?;
        *context = match (&self.context, source.grant_params(name_of(rules, self.ability))) {
            (Some(own), Some(granted)) => {
                let mut both = Context::clone(own);
                both.params
                    .extend(granted.params.iter().filter(|(param, _)| own.param(*param).is_none()));
                Some(Arc::new(both))
            }
            (own, granted) => own.as_ref().or(granted).cloned(),
        };
        let application = Application {
            source: None,
            crit_roll: self.crit_roll,
            context: context.as_ref(),
            ability: None,
        };
        source.meet_requirements(rule, &readiness, self.target, &application)?;
        Ok((rule, readiness))
    }
}

roll_and_context!(Activate, crit_roll);

impl Request for Activate {
    type Output = LifecycleId;
}

queued_in!(Activate, Ability, ability);

impl Execute<LifecycleId> for Activate {
    #[inline(always)]
    fn execute(&self, engine: &mut Engine) -> Result<LifecycleId, Fault> {
        let mut context = None;
        let result = match self.check(&engine.parts.state, engine.rules, &mut context) {
            Ok((rule, ref readiness)) => {
                engine.transact(|transaction| transaction.activate(self, rule, readiness, context))
            }
            Err(fault) => Err(fault),
        };
        if let Err(fault) = result {
            engine.publish_failure(self.source, self.ability, None, fault);
        }
        result
    }

    fn parties(&self) -> [Option<Entity>; 2] {
        [Some(self.source), self.target]
    }

    #[inline]
    fn execute_queued(&self, engine: &mut Engine, id: RequestId) {
        let result = self.execute(engine);
        engine.publish(EventKind::ActivationRequestCompleted, || {
            EventData::ActivationRequestCompleted(ActivationCompleted::internal_new(id, result))
        });
        engine.complete(id, self.parties(), result);
    }

    #[inline(always)]
    fn prefetch(&self, state: &View, rules: &Rules, ahead: Ahead) {
        state.prefetch_activation(rules, (self.ability, true), (self.source, self.target), ahead);
    }
}

impl View {
    /// Whether an activation would pass its checks now. Its effects can still fail it.
    ///
    /// # Errors
    /// The fault that [`Activate`] would meet first.
    pub fn can_activate(&self, activation: &Activate) -> Result<(), Error> {
        activation
            .check(self, self.definitions.rules(), &mut None)
            .map(drop)
            .map_err(|fault| self.explain(fault))
    }

    #[inline(always)]
    pub(super) fn prefetch_activation(
        &self,
        rules: &Rules,
        (ability, starting): (AbilityId, bool),
        (source, target): (Entity, Option<Entity>),
        ahead: Ahead,
    ) {
        let (index, target) = (source.index(), target.unwrap_or(source));
        if let Ahead::Near = ahead {
            return self.prefetch_instances(target.index(), ahead);
        }
        let Ok(rule) = rules.current(ability) else { return };
        if let Ahead::Far = ahead {
            self.prefetch_parties(index, target.index(), ahead);
            self.timers.0.prefetch_head(index);
            self.lifecycles.prefetch_number(index);
            if rule.range.is_some() {
                self.positions.prefetch(index);
                self.positions.prefetch(target.index());
            }
            return;
        }
        self.timers.0.prefetch_depth(index, 0);
        // The start of a cast needs little. Casts come at random, so a branch on that would often be
        // mispredicted.
        let commits = !starting | (rule.cast_time.least == 0);
        let target = select_unpredictable(commits, target.index(), 0);
        self.prefetch_instances(target, ahead);
        self.storage.prefetch_group(target, Group::Target);
        let Some((_, row)) = self.storage.occupant(index) else { return };
        self.storage.prefetch_row(row, Group::Source);
        let costs = rule.costs.iter().filter_map(|cost| row.value(cost.0));
        costs.for_each(|address| self.storage.prefetch_word(address));
    }
}

impl Engine<'_> {
    pub(super) fn publish_failure(
        &mut self,
        source: Entity,
        ability: AbilityId,
        lifecycle: Option<LifecycleId>,
        fault: Fault,
    ) {
        self.publish(EventKind::AbilityFailed, || {
            EventData::AbilityFailed(AbilityFailed::internal_new(source, ability, lifecycle, fault))
        });
    }
}

impl Run {
    #[inline(always)]
    pub(super) fn identity(&self, source: Entity) -> AbilityRun {
        AbilityRun::internal_new(source, self.ability, self.id)
    }

    #[inline(always)]
    pub(super) fn application(&self, source: Entity) -> Application<'_> {
        Application {
            source: Some(source),
            crit_roll: self.crit_roll,
            context: self.context.as_ref(),
            ability: Some(self.ability),
        }
    }
}

impl Transaction<'_> {
    #[inline]
    fn activate(
        &mut self,
        request: &Activate,
        rule: &AbilityRule,
        readiness: &Readiness,
        context: Option<Arc<Context>>,
    ) -> Result<LifecycleId, Fault> {
        let Activate { source, ability, target, crit_roll, .. } = *request;
        let id = LifecycleId::issue(&mut self.state.counters.lifecycles);
        let scope =
            Scope { source: Some(source), target, context: context.as_deref(), stage: None };
        let cast_time = rule.cast_time.nanoseconds(self.sample_time(&rule.cast_time, &scope)?);
        let sampled = match &rule.channel {
            Some(channel) => [
                self.sample_time(&channel.duration, &scope)?,
                self.sample_time(&channel.period, &scope)?,
            ],
            None => [0.0; 2],
        };
        let start = self.state.lifecycles.clock + cast_time;
        let mut run = Run { id, ability, target, start, pulses: None, sampled, crit_roll, context };
        if cast_time > 0 {
            self.emit(EventKind::AbilityStarted, |_| {
                EventData::AbilityStarted(run.identity(source))
            });
        } else {
            self.commit_run(source, &mut run, rule, readiness)?;
        }
        if cast_time > 0 || rule.channel.is_some() {
            self.state.lifecycles.begin(source, run, rule);
        }
        Ok(id)
    }

    /// Commits a run that has met its requirements. The caller stores it, if it has a channel.
    pub(super) fn commit_run(
        &mut self,
        source: Entity,
        run: &mut Run,
        rule: &AbilityRule,
        readiness: &Readiness,
    ) -> Result<(), Fault> {
        let application = run.application(source);
        self.pay(
            (source, &application.scope(run.target)),
            name_of(self.rules, run.ability),
            rule,
            readiness,
        )?;
        self.apply_lists(source, run, &rule.effects)?;
        if let Some(target) = run.target.filter(|target| !self.journal.killed.contains(target)) {
            self.ask_for(&rule.optional_effects, target, &application);
        }
        run.pulses = Some(0);
        self.emit(EventKind::AbilityActivated, |_| {
            EventData::AbilityActivated(run.identity(source))
        });
        self.emit(EventKind::AbilityCommitted, |state| {
            EventData::AbilityCommitted(run.describe(source, rule, state.lifecycles.clock))
        });
        if rule.channel.is_none() {
            self.emit_end(run.identity(source), EndReason::Completed);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn emit_end(&mut self, run: AbilityRun, reason: EndReason) {
        self.emit(EventKind::AbilityEnded, |_| {
            EventData::AbilityEnded(AbilityEnded::internal_new(run, reason))
        });
    }

    /// Applies effects to the source and then to the target, but to none that this transaction has killed.
    #[inline(always)]
    pub(super) fn apply_lists(
        &mut self,
        source: Entity,
        run: &Run,
        lists: &EffectLists,
    ) -> Result<(), Fault> {
        for (effects, recipient) in
            [(&lists.on_source, Some(source)), (&lists.on_target, run.target)]
        {
            for &effect in effects {
                let recipient = recipient.ok_or(Fault::TargetRequired)?;
                if !self.journal.killed.contains(&recipient) {
                    self.apply_effect(
                        self.rules.resolve(effect)?,
                        recipient,
                        &run.application(source),
                    )?;
                }
            }
        }
        Ok(())
    }
}
