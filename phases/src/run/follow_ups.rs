//! Follow-ups: applications that a transaction asks for, and that run after it as transactions of
//! their own. They wait in one queue, so a chain of any length needs no stack.

use std::sync::Arc;

use maniple_core::rules::{Rules, TriggerRule};
use maniple_core::{
    ChainCut, Context, EffectFailed, EffectId, Entity, EventData, EventKind, Fault, InstanceId,
    NameSlot,
};

use super::activation::run_activation;
use super::blocks::{Planning, Work};
use super::chains::Chains;
use super::engine::Engine;
use super::survivors::Survivors;
use crate::commit::areas::select_late;
use crate::commit::effects::apply_effect;
use crate::commit::entities::{allowed_starts, top_up};
use crate::commit::journal::{Deed, Errand, Firing, FollowUp, deed_of};
use crate::commit::summons::summon;
use crate::commit::transaction::Transaction;
use crate::plan::effect::{Application, Delivery};
use crate::plan::piece::{EffectJob, Piece, PlanRef};
use crate::read::formulas::sample_one;
use crate::read::selector::Selector;
use crate::requests::abilities::Activate;
use crate::state::rows::NOBODY;

#[derive(Default)]
pub(crate) struct FollowUpQueue {
    /// Those that the running wave has asked for.
    waiting: Vec<FollowUp>,
    pub chains: Chains,
    /// Reused for the values of each trigger's event, unless something keeps it.
    values: Option<Arc<Context>>,
    survivors: Survivors,
    /// The follow-ups of an area that selects at its turn.
    selected: Vec<FollowUp>,
}

#[inline(always)]
fn application_of(follow_up: &FollowUp, delivery: Delivery) -> Application<'_> {
    let FollowUp { source, crit_roll, ability, ref context, .. } = *follow_up;
    Application { source, crit_roll, context: context.as_ref(), ability, delivery }
}

/// `None` for a trigger's, which its own `when` and its event's values come before, and for one with no target.
#[inline(always)]
fn job_of<'a>(follow_up: &'a FollowUp, rules: &Rules) -> Option<EffectJob<'a>> {
    let is_planned = !matches!(follow_up.errand, Errand::Trigger(_)) && follow_up.target != NOBODY;
    let effect = is_planned.then(|| rules.resolve(follow_up.effect).ok())??;
    Some(EffectJob {
        effect,
        target: follow_up.target,
        application: application_of(follow_up, Delivery::FollowUp),
    })
}

/// Whether the effect of a projectile, or of an instance's end, lands where its target last was.
#[cold]
fn bursts_without_target(rules: &Rules, follow_up: &FollowUp) -> bool {
    let is_farewell = matches!(follow_up.errand, Errand::Mourn(Delivery::Burst));
    (is_farewell || matches!(follow_up.errand, Errand::Deliver(Delivery::Strike | Delivery::Burst)))
        && rules.resolve(follow_up.effect).is_ok_and(|effect: EffectId| {
            let rule = rules.of(effect);
            let needs_tags = !rule.gate.requires.tags.is_empty() || !rule.gate.any.tags.is_empty();
            (rule.bursts || is_farewell)
                && (!rule.is_persistent() || rule.persistence.zone)
                && !needs_tags
        })
}

/// Whether a trigger's `when` holds.
#[inline]
fn holds(
    tx: &mut Transaction,
    trigger: &TriggerRule,
    firing: &Firing,
    values: Option<&Arc<Context>>,
) -> Result<bool, Fault> {
    let Some(when) = &trigger.when else { return Ok(true) };
    let other = firing.other.filter(|&other| tx.state.contains(other)).or(Some(firing.owner));
    let (value, rolls) =
        sample_one(tx.state, when, [Some(firing.owner), other], values.map(|values| &**values));
    tx.spend_rolls(rolls);
    Ok(value? > 0.0)
}

impl Engine<'_> {
    /// Queues a published transaction's follow-ups, and runs the queue unless it is running.
    pub(super) fn follow_up(&mut self, asked: &mut Vec<FollowUp>) {
        let queue = &mut self.parts.scratch.follow_ups;
        queue.chains.admit_all(asked, self.rules.limits.follow_ups);
        if queue.chains.is_running() {
            return queue.waiting.append(asked);
        }
        while !asked.is_empty() {
            self.run_wave(asked);
            asked.clear();
            asked.append(&mut self.parts.scratch.follow_ups.waiting);
        }
        self.parts.scratch.follow_ups.survivors.forget();
        if let dropped @ 1.. = self.parts.scratch.follow_ups.chains.end() {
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
        self.run_in_blocks(Work::Effects, wave.len(), plan, |engine, jobs, plans| {
            for (index, follow_up) in wave[jobs].iter().enumerate() {
                plans.hints.load_after(&engine.parts.state, index);
                engine.run_follow_up(follow_up, PlanRef { plans, index });
            }
        });
    }

    #[inline]
    fn run_follow_up(&mut self, follow_up: &FollowUp, ahead: PlanRef) {
        let is_cut = self.parts.scratch.follow_ups.chains.begin(follow_up);
        let delivery = match (self.parts.state.get(follow_up.target), &follow_up.errand) {
            (None, _) | (_, Errand::Mourn(_) | Errand::Deed(_)) => {
                return self.run_unusual(follow_up, ahead, is_cut);
            }
            (Some(_), Errand::Trigger(firing)) => {
                return self.run_trigger(follow_up, firing, is_cut);
            }
            (Some(target), Errand::Living) if target.is_dead() => return,
            (Some(_), Errand::Living) => Delivery::FollowUp,
            (Some(_), &Errand::Deliver(delivery)) => delivery,
        };
        self.deliver(follow_up, &application_of(follow_up, delivery), ahead, is_cut, |_| Ok(true));
    }

    /// For a deed, the end of an instance by a death, and a target that has gone or is the ground.
    #[inline(never)]
    fn run_unusual(&mut self, follow_up: &FollowUp, ahead: PlanRef, is_cut: bool) {
        let delivery = match follow_up.errand {
            Errand::Deed(ref deed) => return self.run_deed(follow_up, deed),
            Errand::Mourn(delivery) if self.parts.state.contains(follow_up.target) => delivery,
            _ if follow_up.target == NOBODY => Delivery::FollowUp,
            _ if bursts_without_target(self.rules, follow_up) => Delivery::Burst,
            _ => return,
        };
        self.deliver(follow_up, &application_of(follow_up, delivery), ahead, is_cut, |tx| {
            tx.journal.is_mourning = matches!(follow_up.errand, Errand::Mourn(_));
            Ok(true)
        });
    }

    fn run_deed(&mut self, follow_up: &FollowUp, deed: &Deed) {
        let application = application_of(follow_up, Delivery::FollowUp);
        let result = match *deed {
            Deed::Select { effect, target, zone, ref region, ref values } => {
                return self.run_selection(follow_up, (effect, values), (region, target, zone));
            }
            Deed::Spawn { effect, position, ref attributes, lifetime, owner } => {
                self.parts.scratch.follow_ups.chains.note_spawn();
                self.transact(|tx| {
                    summon(tx, effect, (position, attributes), (owner, lifetime), &application)
                })
            }
            Deed::Activate { ability, target } => self.rules.resolve(ability).map(|ability| {
                let source = follow_up.source.expect("an activation has a source");
                let mut request = Activate { target, ..Activate::new(source, ability) };
                if let Some(point) = self.parts.state.point_of(Some(source), application.context())
                {
                    request = request.with_point(point);
                }
                // Its refusal has an event of its own.
                _ = run_activation(self, &request, PlanRef::NONE);
            }),
        };
        if let Err(fault) = result {
            self.publish_failed_effect(deed_of(follow_up.effect), follow_up, fault);
        }
    }

    /// Its victims take its place in the line.
    fn run_selection(
        &mut self,
        follow_up: &FollowUp,
        (effect, values): (EffectId, &[f32]),
        place: (&Selector, Entity, Option<InstanceId>),
    ) {
        let queue = &mut self.parts.scratch.follow_ups;
        if queue.chains.begin_selection(follow_up) {
            return;
        }
        let (mut survivors, mut asked) =
            (std::mem::take(&mut queue.survivors), std::mem::take(&mut queue.selected));
        let (area, mut tx) =
            (self.rules.of(effect).area.as_ref().expect("it asked to select"), self.transaction());
        let living = survivors.positions(tx.state);
        survivors.wasted += select_late(
            &mut tx,
            (area, values),
            place,
            &application_of(follow_up, Delivery::FollowUp),
            living,
        );
        asked.append(&mut tx.journal.follow_ups);
        let queue = &mut self.parts.scratch.follow_ups;
        queue.survivors = survivors;
        queue.chains.admit_all(&mut asked, self.rules.limits.follow_ups);
        self.run_wave(&asked);
        asked.clear();
        self.parts.scratch.follow_ups.selected = asked;
    }

    /// On the ground, the source stands in for the target.
    #[inline]
    fn publish_failed_effect(
        &mut self,
        effect: NameSlot,
        &FollowUp { target, source, .. }: &FollowUp,
        fault: Fault,
    ) {
        let (effect, entity) = (
            EffectId::from_bits(self.rules.effects.latest(effect)),
            source.filter(|_| target == NOBODY).unwrap_or(target),
        );
        self.publish(EventKind::EffectFailed, || {
            EventData::EffectFailed(EffectFailed::internal_new(entity, source, effect, fault))
        });
    }

    #[inline(never)]
    fn run_trigger(&mut self, follow_up: &FollowUp, firing: &Firing, is_cut: bool) {
        if !self.parts.state.contains(firing.owner) {
            return;
        }
        let (trigger, mut values) =
            (&firing.holder.triggers(self.rules)[usize::from(firing.index)], None);
        if !trigger.params.is_empty() {
            values = self.parts.scratch.follow_ups.values.take();
            let params = &mut Arc::make_mut(values.get_or_insert_default()).params;
            params.clear();
            params.extend(
                trigger.params.iter().zip(&firing.values).map(|(&param, &value)| (param, value)),
            );
        }
        let held_back = firing.held_back.as_ref().map(|held_back| {
            (held_back, allowed_starts(&self.transaction(), firing.owner, held_back))
        });
        let application = Application {
            context: values.as_ref(),
            ..application_of(follow_up, Delivery::FollowUp)
        };
        self.deliver(
            follow_up,
            &application,
            PlanRef::NONE,
            is_cut,
            #[inline(always)]
            |tx| {
                (tx.journal.is_birth, tx.journal.is_mourning) =
                    (trigger.on == EventKind::EntitySpawned, firing.victim.is_some());
                holds(tx, trigger, firing, application.context)
            },
        );
        if let Some((held_back, before)) = held_back {
            _ = self.transact(|tx| {
                top_up(tx, firing.owner, held_back, &before);
                Ok(())
            });
        }
        if values.is_some() {
            self.parts.scratch.follow_ups.values = values;
        }
    }

    /// Applies a follow-up's effect, if it `goes_ahead`.
    #[inline(always)]
    fn deliver(
        &mut self,
        follow_up @ &FollowUp { effect, target, .. }: &FollowUp,
        application: &Application,
        ahead: PlanRef,
        is_cut: bool,
        goes_ahead: impl FnOnce(&mut Transaction) -> Result<bool, Fault>,
    ) {
        let result = self.transact(
            #[inline(always)]
            |tx| {
                tx.journal.is_cut = is_cut;
                let result = match goes_ahead(tx) {
                    Ok(true) => match tx.rules.resolve(effect) {
                        Ok(effect) => apply_effect(tx, effect, target, application, ahead, None),
                        Err(fault) => Err(fault),
                    },
                    other => other.map(drop),
                };
                (tx.journal.is_cut, tx.journal.is_birth, tx.journal.is_mourning) =
                    (false, false, false);
                result
            },
        );
        if let Err(fault) = result {
            self.publish_failed_effect(effect, follow_up, fault);
        }
    }
}
