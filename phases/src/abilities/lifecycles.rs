//! Casts and channels: the Ability Lifecycles phase, and the requests that end one early.

use maniple_core::rules::{AbilityRule, ChannelRule, Rules};
use maniple_core::{
    AbilityPulsed, EndReason, Entity, EventData, EventKind, Fault, LifecycleId, Queue, RequestId,
};

use super::name_of;
use crate::ahead::{Ahead, STEP, burst, each_ahead};
use crate::engine::Engine;
use crate::request::{Enqueue, Execute};
use crate::state::lifecycles::{Run, Wake};
use crate::transaction::{Transaction, require};
use crate::{Queueable, Request, View};

macro_rules! stop_requests {
    ($($(#[$meta:meta])* $type:ident $reason:ident,)+) => {$(
        $(#[$meta])*
        ///
        /// Queueing it notes which lifecycle is active, and is refused with the first two faults.
        #[derive(Clone, Debug, PartialEq)]
        pub struct $type {
            pub(crate) source: Entity,
            /// The lifecycle that was active as the request was queued.
            pub(crate) expected: Option<LifecycleId>,
        }

        impl $type {
            /// Ends the active lifecycle of `source`.
            pub fn new(source: Entity) -> Self {
                Self { source, expected: None }
            }
        }

        impl Request for $type {
            type Output = LifecycleId;
        }

        impl Execute<LifecycleId> for $type {
            fn execute(&self, engine: &mut Engine) -> Result<LifecycleId, Fault> {
                engine.transact(|transaction| transaction.stop(self.source, self.expected, EndReason::$reason))
            }

            fn parties(&self) -> [Option<Entity>; 2] {
                [Some(self.source), None]
            }
        }

        impl Queueable for $type {}

        impl Enqueue for $type {
            fn enqueue(self, state: &mut View, rules: &Rules) -> Result<RequestId, Fault> {
                let expected = Some(state.active_run(self.source)?.id);
                state.queues.ability.push(Queue::Ability, &rules.limits, Self { expected, ..self }.into())
            }
        }
    )+};
}

stop_requests! {
    /// Ends an entity's cast or channel at its own wish. A cast has paid nothing, and a channel gets
    /// nothing back.
    ///
    /// Faults: `stale_source`, `no_active_ability`, `lifecycle_changed` (only if queued).
    Cancel Cancelled,
    /// Ends an entity's cast or channel against its wish.
    ///
    /// Faults: `stale_source`, `no_active_ability`, `lifecycle_changed` (only if queued),
    /// `not_interruptible`.
    Interrupt Interrupted,
}

impl View {
    #[inline]
    fn active_run(&self, source: Entity) -> Result<&Run, Fault> {
        self.source_row(source)?;
        self.lifecycles.active(source.index()).ok_or(Fault::NoActiveAbility)
    }
}

impl Transaction<'_> {
    fn stop(
        &mut self,
        source: Entity,
        expected: Option<LifecycleId>,
        reason: EndReason,
    ) -> Result<LifecycleId, Fault> {
        let Run { id, ability, .. } = *self.state.active_run(source)?;
        require(expected.is_none_or(|expected| expected == id), Fault::LifecycleChanged)?;
        require(
            reason != EndReason::Interrupted || self.rules.of(ability).interruptible,
            Fault::NotInterruptible,
        )?;
        self.end_lifecycle(source, reason);
        Ok(id)
    }

    /// Ends the active lifecycle, if there is one. No fault may follow.
    #[inline]
    pub fn end_lifecycle(&mut self, source: Entity, reason: EndReason) {
        if let Some(run) = self.state.lifecycles.end(source.index()) {
            self.emit_end(run.identity(source), reason);
        }
    }

    fn commit_cast(
        &mut self,
        source: Entity,
        run: &mut Run,
        rule: &AbilityRule,
    ) -> Result<(), Fault> {
        let unit = self.state.get(source).ok_or(Fault::StaleSource)?;
        let readiness =
            unit.readiness(name_of(self.rules, run.ability), rule).ok_or(Fault::NotGranted)?;
        unit.meet_requirements(rule, &readiness, run.target, &run.application(source))?;
        self.commit_run(source, run, rule, &readiness)?;
        match rule.channel {
            Some(_) => self.count_pulses(source, 0),
            None => _ = self.state.lifecycles.end(source.index()),
        }
        Ok(())
    }

    fn pulse_channel(
        &mut self,
        source: Entity,
        run: &Run,
        channel: &ChannelRule,
        number: u64,
    ) -> Result<(), Fault> {
        let unit = self.state.get(source).ok_or(Fault::StaleSource)?;
        require(!unit.is_awaiting_destruction(), Fault::AwaitingDestruction)?;
        require(run.target.is_none_or(|target| self.state.contains(target)), Fault::StaleTarget)?;
        unit.pass_blocks(&channel.blocks)?;
        self.apply_lists(source, run, &channel.effects)?;
        self.count_pulses(source, number);
        self.emit(EventKind::AbilityPulsed, |_| {
            EventData::AbilityPulsed(AbilityPulsed::internal_new(run.identity(source), number))
        });
        Ok(())
    }

    fn count_pulses(&mut self, source: Entity, pulses: u64) {
        if let Some(run) = self.state.lifecycles.active_mut(source.index()) {
            run.pulses = Some(pulses);
        }
    }
}

impl Engine<'_> {
    #[inline(always)]
    pub(crate) fn has_due_lifecycles(&self) -> bool {
        self.parts.state.lifecycles.timeline.has_due(self.parts.state.lifecycles.clock)
    }

    pub(crate) fn advance_lifecycles(&mut self) -> usize {
        let mut due = std::mem::take(&mut self.parts.scratch.wakes);
        let lifecycles = &mut self.parts.state.lifecycles;
        lifecycles.timeline.take_due(lifecycles.clock, &mut due.entries);
        due.sort();
        for (place, &wake) in due.entries.iter().enumerate() {
            self.prefetch_runs(place, &due.entries[place..]);
            self.advance_lifecycle(wake);
        }
        let count = due.entries.drain(..).len();
        self.parts.scratch.wakes = due;
        count
    }

    #[inline(always)]
    fn prefetch_runs(&self, turn: usize, wakes: &[Wake]) {
        let (state, rules) = (&self.parts.state, self.rules);
        let indexes = |steps: usize| {
            let distances = burst(turn, Ahead::Far as usize + steps * STEP);
            distances.map_while(|distance| wakes.get(distance)).map(|wake| wake.entity.index())
        };
        indexes(2).for_each(|index| state.lifecycles.prefetch_number(index));
        indexes(1).for_each(|index| state.lifecycles.prefetch_run(index));
        each_ahead(
            turn,
            move |distance| wakes.get(distance),
            #[inline(always)]
            move |wake, ahead| {
                if let Some(run) = state.lifecycles.active(wake.entity.index()) {
                    let parties = (wake.entity, run.target);
                    state.prefetch_activation(rules, (run.ability, false), parties, ahead);
                }
            },
        );
    }

    /// Each turn of the loop is one transaction, after which a listener may have ended or replaced the run.
    fn advance_lifecycle(&mut self, Wake { id, entity: source, .. }: Wake) {
        let (now, mut budget) = (self.parts.state.lifecycles.clock, self.rules.limits.catch_up);
        while let Some(mut run) =
            self.parts.state.lifecycles.active(source.index()).filter(|run| run.id == id).cloned()
        {
            let rule = self.rules.of(run.ability);
            let deadline = run.deadline(rule);
            let pulsing = rule.channel.as_ref().filter(|channel| run.next_pulse(channel).is_some());
            if deadline > now || (pulsing.is_some() && budget == 0) {
                return self.parts.state.lifecycles.timeline.push(Wake {
                    deadline,
                    id,
                    entity: source,
                });
            }
            budget -= u32::from(pulsing.is_some());
            let result = self.transact(|transaction| match (run.pulses, pulsing) {
                (None, _) => transaction.commit_cast(source, &mut run, rule),
                (Some(pulses), Some(channel)) => {
                    transaction.pulse_channel(source, &run, channel, pulses + 1)
                }
                (Some(_), None) => transaction.stop(source, None, EndReason::Completed).map(drop),
            });
            if let Err(fault) = result {
                self.parts.state.lifecycles.end(source.index());
                self.publish_failure(source, run.ability, Some(id), fault);
            }
        }
    }
}
