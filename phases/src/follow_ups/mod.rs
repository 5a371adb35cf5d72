//! Follow-ups: applications that a transaction asks for, and that run after it as transactions of
//! their own. They wait in one line, so a chain of any length needs no stack.

mod triggers;

use std::collections::VecDeque;
use std::sync::Arc;

use maniple_core::{
    AbilityId, ChainCut, Context, EffectFailed, EffectId, Entity, EventData, EventKind, Fault,
    NameSlot,
};

use self::triggers::Firing;
use crate::effects::Application;
use crate::engine::Engine;
use crate::magnitudes::Scope;
use crate::transaction::Transaction;

pub(crate) struct FollowUp {
    effect: NameSlot,
    target: Entity,
    source: Option<Entity>,
    crit_roll: f32,
    ability: Option<AbilityId>,
    context: Option<Arc<Context>>,
    firing: Option<Firing>,
}

/// The last link of a chain, as a place in `links`.
type Chain = Option<u32>;

#[derive(Default)]
pub(crate) struct Line {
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

impl Line {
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

impl Transaction<'_> {
    /// Asks for each of `effects` on `target`, with what `application` has.
    #[inline(always)]
    pub fn ask_for(&mut self, effects: &[NameSlot], target: Entity, application: &Application) {
        let Application { source, crit_roll, context, ability } = *application;
        for &effect in effects {
            self.journal.follow_ups.push(FollowUp {
                effect,
                target,
                source,
                crit_roll,
                ability,
                context: context.cloned(),
                firing: None,
            });
        }
    }
}

impl Engine<'_> {
    /// Puts a published transaction's follow-ups in the line, and runs that unless it is running.
    #[inline(never)]
    pub(crate) fn follow_up(&mut self, asked: &mut Vec<FollowUp>) {
        let line = &mut self.parts.scratch.line;
        asked.drain(..).for_each(|follow_up| line.join(follow_up, self.rules.limits.follow_ups));
        if line.running.is_some() {
            return;
        }
        while let Some((follow_up, chain)) = self.parts.scratch.line.waiting.pop_front() {
            self.parts.scratch.line.running = Some(chain);
            self.run_follow_up(follow_up);
        }
        let line = &mut self.parts.scratch.line;
        line.running = None;
        line.links.clear();
        if let dropped @ 1.. = std::mem::take(&mut line.dropped) {
            self.publish(EventKind::ChainCut, || {
                EventData::ChainCut(ChainCut::internal_new(dropped))
            });
        }
    }

    fn run_follow_up(
        &mut self,
        FollowUp { effect, target, source, crit_roll, ability, mut context, firing }: FollowUp,
    ) {
        let state = &self.parts.state;
        let living = |entity: Option<Entity>| entity.filter(|&entity| state.contains(entity));
        if !state.contains(target)
            || firing.as_ref().is_some_and(|firing| !state.contains(firing.owner))
        {
            return;
        }
        let source = living(source);
        let trigger = firing
            .as_ref()
            .map(|firing| (firing.rule(self.rules), firing.owner, living(firing.other)));
        if let Some((firing, (rule, ..))) =
            firing.as_ref().zip(trigger).filter(|(_, (rule, ..))| !rule.params.is_empty())
        {
            context = self.parts.scratch.line.values.take();
            let params = &mut Arc::make_mut(context.get_or_insert_default()).params;
            params.clear();
            params.extend(rule.params.iter().copied().zip(firing.values));
        }
        let application = Application { source, crit_roll, context: context.as_ref(), ability };
        let is_cut = self.parts.scratch.line.dropped > 0;
        let result = self.transact(|transaction| {
            if let Some((rule, owner, other)) = trigger {
                let scope = Scope {
                    source: Some(owner),
                    target: other.or(Some(owner)),
                    context: context.as_deref(),
                    stage: None,
                };
                if !transaction.holds(&rule.when, &scope)? {
                    return Ok(());
                }
            }
            let effect = transaction.rules.resolve(effect)?;
            transaction.journal.is_cut = is_cut;
            let outcome = transaction.apply_effect(effect, target, &application);
            transaction.journal.is_cut = false;
            outcome.map(drop)
        });
        if firing.is_some() && context.is_some() {
            self.parts.scratch.line.values = context;
        }
        if let Err(fault) = result {
            self.publish_refusal(effect, target, source, fault);
        }
    }

    fn publish_refusal(
        &mut self,
        effect: NameSlot,
        target: Entity,
        source: Option<Entity>,
        fault: Fault,
    ) {
        let effect = EffectId::from_bits(self.rules.effects.latest(effect));
        self.publish(EventKind::EffectFailed, || {
            EventData::EffectFailed(EffectFailed::internal_new(target, source, effect, fault))
        });
    }
}
