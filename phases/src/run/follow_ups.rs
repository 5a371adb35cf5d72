//! Follow-ups: applications that a transaction asks for, and that run after it as transactions of
//! their own. They wait in one queue, so a chain of any length needs no stack.

use std::sync::Arc;

use maniple_core::rules::{Rules, TriggerRule};
use maniple_core::{ChainCut, Context, EffectFailed, EffectId, EventData, EventKind, NameSlot};

use super::blocks::Planning;
use super::engine::{Engine, WorldData};
use crate::commit::effects::apply_effect;
use crate::commit::journal::{Chain, FollowUp};
use crate::plan::effect::Application;
use crate::plan::piece::{EffectJob, Piece, PlanRef};
use crate::read::formulas::sample_one;

#[derive(Default)]
pub(crate) struct FollowUpQueue {
    /// Those that the running wave has asked for.
    waiting: Vec<FollowUp>,
    /// The chain of the follow-up that is running, if one is.
    running: Option<Chain>,
    /// Each is an effect that a guarded trigger asked for, and the chain before it.
    links: Vec<(NameSlot, Chain)>,
    /// How many have joined in this tick or direct call.
    pub joined: u32,
    dropped: u64,
    /// Reused for the values of each trigger's event, unless something keeps it.
    values: Option<Arc<Context>>,
}

impl FollowUpQueue {
    /// Gives a follow-up its chain, and returns whether it is to run.
    #[inline]
    fn admit(&mut self, follow_up: &mut FollowUp, most: u32) -> bool {
        let mut chain = self.running.flatten();
        let is_guarded = follow_up.firing.as_ref().is_some_and(|firing| !firing.chain);
        let link = |chain: Chain| Some(self.links[chain? as usize]);
        if is_guarded
            && std::iter::successors(link(chain), |last| link(last.1))
                .any(|link| link.0 == follow_up.effect)
        {
            return false;
        }
        if self.joined >= most {
            self.dropped += 1;
            return false;
        }
        if is_guarded {
            self.links.push((follow_up.effect, chain));
            chain = Some(self.links.len() as u32 - 1);
        }
        self.joined += 1;
        follow_up.chain = chain;
        true
    }
}

/// `None` for a trigger's, which its own `when` and its event's values come before.
#[inline(always)]
fn job_of<'a>(follow_up: &'a FollowUp, rules: &Rules) -> Option<EffectJob<'a>> {
    let FollowUp { effect, target, source, crit_roll, ability, ref context, ref firing, .. } =
        *follow_up;
    let application = Application { source, crit_roll, context: context.as_ref(), ability };
    Some(EffectJob {
        effect: rules.resolve(effect).ok().filter(|_| firing.is_none())?,
        target,
        application,
    })
}

impl Engine<'_> {
    /// Queues a published transaction's follow-ups, and runs the queue unless it is running.
    pub(super) fn follow_up(&mut self, asked: &mut Vec<FollowUp>) {
        let queue = &mut self.parts.scratch.follow_ups;
        asked.retain_mut(|follow_up| queue.admit(follow_up, self.rules.limits.follow_ups));
        if queue.running.is_some() {
            return queue.waiting.append(asked);
        }
        while !asked.is_empty() {
            self.run_wave(asked);
            asked.clear();
            asked.append(&mut self.parts.scratch.follow_ups.waiting);
        }
        let queue = &mut self.parts.scratch.follow_ups;
        queue.running = None;
        queue.links.clear();
        if let dropped @ 1.. = std::mem::take(&mut queue.dropped) {
            self.publish(EventKind::ChainCut, || {
                EventData::ChainCut(ChainCut::internal_new(dropped))
            });
        }
    }

    #[inline]
    fn run_wave(&mut self, wave: &[FollowUp]) {
        let plan = |Planning { context, jobs, .. }: Planning, piece: &mut Piece| {
            let part = &wave[jobs];
            piece.plan_effects(
                context,
                part.len(),
                #[inline(always)]
                |job| job_of(&part[job], context.rules),
            );
        };
        self.run_in_blocks(wave.len(), plan, |engine, jobs, plans| {
            for (index, follow_up) in wave[jobs].iter().enumerate() {
                plans.hints.load_after(&engine.parts.state, index);
                engine.run_follow_up(follow_up, PlanRef { plans, index });
            }
        });
    }

    #[inline]
    fn run_follow_up(&mut self, follow_up: &FollowUp, ahead: PlanRef) {
        let FollowUp {
            effect, target, source: named, crit_roll, ability, ref firing, chain, ..
        } = *follow_up;
        self.parts.scratch.follow_ups.running = Some(chain);
        let (WorldData { state, scratch, .. }, rules) = (&mut *self.parts, self.rules);
        if !state.contains(target)
            || firing.as_ref().is_some_and(|firing| !state.contains(firing.owner))
        {
            return;
        }
        let source = named.filter(|&source| state.contains(source));
        let ahead = if source == named { ahead } else { PlanRef::NONE };
        let trigger = firing
            .as_ref()
            .map(|firing| (&firing.holder.triggers(rules)[usize::from(firing.index)], firing));
        let mut values = None;
        if let Some((rule, firing)) = trigger.filter(|(rule, _)| !rule.params.is_empty()) {
            values = scratch.follow_ups.values.take();
            let params = &mut Arc::make_mut(values.get_or_insert_default()).params;
            params.clear();
            params.extend(
                rule.params.iter().zip(&firing.values).map(|(&param, &value)| (param, value)),
            );
        }
        let context = values.as_ref().or(follow_up.context.as_ref());
        let (application, is_cut) =
            (Application { source, crit_roll, context, ability }, scratch.follow_ups.dropped > 0);
        let result = self.transact(
            #[inline(always)]
            |tx| {
                if let Some((TriggerRule { when: Some(when), .. }, firing)) = trigger {
                    let other = firing
                        .other
                        .filter(|&other| tx.state.contains(other))
                        .or(Some(firing.owner));
                    let (value, rolls) = sample_one(
                        tx.state,
                        when,
                        [Some(firing.owner), other],
                        context.map(|context| &**context),
                    )?;
                    tx.spend_rolls(rolls);
                    if value <= 0.0 {
                        return Ok(());
                    }
                }
                let effect = rules.resolve(effect)?;
                tx.journal.is_cut = is_cut;
                let result = apply_effect(tx, effect, target, &application, ahead, None);
                tx.journal.is_cut = false;
                result
            },
        );
        if values.is_some() {
            self.parts.scratch.follow_ups.values = values;
        }
        if let Err(fault) = result {
            let effect = EffectId::from_bits(rules.effects.latest(effect));
            self.publish(EventKind::EffectFailed, || {
                EventData::EffectFailed(EffectFailed::internal_new(target, source, effect, fault))
            });
        }
    }
}
