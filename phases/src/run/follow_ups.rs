//! Follow-ups: applications that a transaction asks for, and that run after it as transactions of
//! their own. They wait in one queue, so a chain of any length needs no stack.

use std::collections::VecDeque;
use std::sync::Arc;

use maniple_core::rules::{Rules, TriggerRule};
use maniple_core::{ChainCut, Context, EffectFailed, EffectId, EventData, EventKind, NameSlot};

use super::blocks::Planning;
use super::engine::{Engine, WorldData};
use crate::commit::effects::apply_effect;
use crate::commit::journal::FollowUp;
use crate::plan::effect::Application;
use crate::plan::piece::{EffectJob, Piece, PlanRef};
use crate::read::formulas::sample_one;
use crate::read::lanes::{Lane, Participant};

/// The last link of a chain, as an index in `links`.
type Chain = Option<u32>;

#[derive(Default)]
pub(crate) struct FollowUpQueue {
    waiting: VecDeque<(FollowUp, Chain)>,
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
    fn join(&mut self, follow_up: FollowUp, most: u32) {
        let mut chain = self.running.flatten();
        let is_guarded = follow_up.firing.as_ref().is_some_and(|firing| !firing.chain);
        let link = |chain: Chain| Some(self.links[chain? as usize]);
        if is_guarded
            && std::iter::successors(link(chain), |last| link(last.1))
                .any(|link| link.0 == follow_up.effect)
        {
            return;
        }
        if self.joined >= most {
            self.dropped += 1;
            return;
        }
        if is_guarded {
            self.links.push((follow_up.effect, chain));
            chain = Some(self.links.len() as u32 - 1);
        }
        self.joined += 1;
        self.waiting.push_back((follow_up, chain));
    }
}

/// `None` for a trigger's, which its own `when` and its event's values come before.
#[inline]
fn job_of<'a>(follow_up: &'a FollowUp, rules: &Rules) -> Option<EffectJob<'a>> {
    let FollowUp { effect, target, source, crit_roll, ability, ref context, ref firing } =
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
        asked.drain(..).for_each(|follow_up| queue.join(follow_up, self.rules.limits.follow_ups));
        if queue.running.is_some() {
            return;
        }
        while let count @ 1.. = self.parts.scratch.follow_ups.waiting.len() {
            if self.plans_ahead(count) {
                self.parts.scratch.follow_ups.waiting.make_contiguous();
            }
            self.run_in_blocks(count, plan_follow_ups, |engine, jobs, plans| {
                for index in 0..jobs.len() {
                    let queue = &mut engine.parts.scratch.follow_ups;
                    let (follow_up, chain) =
                        queue.waiting.pop_front().expect("each job waits in the queue");
                    queue.running = Some(chain);
                    engine.run_follow_up(follow_up, PlanRef { plans, index });
                }
            });
        }
        let queue = &mut self.parts.scratch.follow_ups;
        queue.running = None;
        queue.links.clear();
        queue.waiting.clear();
        if let dropped @ 1.. = std::mem::take(&mut queue.dropped) {
            self.publish(EventKind::ChainCut, || {
                EventData::ChainCut(ChainCut::internal_new(dropped))
            });
        }
    }

    fn run_follow_up(&mut self, follow_up: FollowUp, ahead: PlanRef) {
        let FollowUp { effect, target, source: named, crit_roll, ability, mut context, firing } =
            follow_up;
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
        if let Some((rule, firing)) = trigger.filter(|(rule, _)| !rule.params.is_empty()) {
            context = scratch.follow_ups.values.take();
            let params = &mut Arc::make_mut(context.get_or_insert_default()).params;
            params.clear();
            params.extend(rule.params.iter().copied().zip(firing.values));
        }
        let (application, is_cut) = (
            Application { source, crit_roll, context: context.as_ref(), ability },
            scratch.follow_ups.dropped > 0,
        );
        let result = self.transact(|tx| {
            if let Some((TriggerRule { when: Some(when), .. }, firing)) = trigger {
                let (owner, other) = (
                    Participant::find(tx.state, Some(firing.owner)),
                    Participant::find(tx.state, firing.other),
                );
                let lane = Lane::new(owner, other.row.map_or(owner, |_| other), context.as_deref());
                let (value, rolls) = sample_one(tx.state, when, lane)?;
                tx.spend_rolls(rolls);
                if value <= 0.0 {
                    return Ok(());
                }
            }
            let effect = rules.resolve(effect)?;
            tx.journal.is_cut = is_cut;
            let outcome = apply_effect(tx, effect, target, &application, ahead);
            tx.journal.is_cut = false;
            outcome.map(drop)
        });
        if firing.is_some() && context.is_some() {
            self.parts.scratch.follow_ups.values = context;
        }
        if let Err(fault) = result {
            let effect = EffectId::from_bits(rules.effects.latest(effect));
            self.publish(EventKind::EffectFailed, || {
                EventData::EffectFailed(EffectFailed::internal_new(target, source, effect, fault))
            });
        }
    }
}

fn plan_follow_ups(planning: Planning, piece: &mut Piece) {
    let (waiting, context) =
        (planning.part_of(&planning.data.scratch.follow_ups.waiting), planning.context);
    piece.plan_effects(context, waiting.len(), |job| job_of(&waiting[job].0, context.rules));
}
