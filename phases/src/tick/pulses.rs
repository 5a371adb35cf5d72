//! Running the pulses that the scheduler found to be due.

use maniple_archetypes::Group;
use maniple_core::{
    EffectHandle, EffectPulsed, Entity, EventData, EventKind, ReadSet, RemovalReason,
};

use super::scheduler::Irregular;
use crate::commit::bulk_pulses::{allows_bulk_pulses, commit_lone_changes};
use crate::commit::instances::pulse;
use crate::commit::removal::take_stacks;
use crate::plan::changes::{CHANGE_BATCH, ChangePlanner, lone_change};
use crate::plan::piece::{Piece, PlanRef, Plans};
use crate::plan::plans::PlanContext;
use crate::read::ahead::{BURST, STEP};
use crate::read::hit::Hit;
use crate::run::blocks::{Planning, Work};
use crate::run::engine::{Engine, WorldData};
use crate::state::due::{Due, Pulse};
use crate::state::effects::Instance;
use crate::state::view::View;

/// How far the pulses of one phase have come.
pub(super) struct Pulsing<'a> {
    /// `None` if something wants an event that a run in bulk would not build.
    bulk: Option<&'a mut Option<Box<ChangePlanner>>>,
    /// What was watched when the planner's changes were linked, unless that was in another phase.
    linked_under: Option<ReadSet>,
    /// Whether no transaction has run since the entries were found to be due.
    is_fresh: bool,
    has_hits: bool,
    irregular: &'a Irregular,
}

impl<'a> Pulsing<'a> {
    pub fn new(
        engine: &Engine,
        planner: &'a mut Option<Box<ChangePlanner>>,
        irregular: &'a Irregular,
        has_hits: bool,
    ) -> Self {
        let bulk = (allows_bulk_pulses(engine.rules, &engine.parts.publisher)
            && !engine.parts.state.audit.is_on)
            .then_some(planner);
        Self { bulk, linked_under: None, is_fresh: true, has_hits, irregular }
    }

    #[inline]
    pub fn run(&mut self, engine: &mut Engine, due: &[Due]) {
        if !self.has_hits {
            return self.commit(engine, due, Plans::NONE);
        }
        let plan = |planning: Planning, piece: &mut Piece| {
            plan_pulses(planning.context, &due[planning.jobs], piece)
        };
        engine.run_in_blocks(Work::Hits, due.len(), plan, |engine, jobs, plans| {
            self.commit(engine, &due[jobs], plans)
        });
    }

    fn commit(&mut self, engine: &mut Engine, due: &[Due], plans: &Plans) {
        let mut index = 0;
        while let Some(next) = due.get(index) {
            if next.schedule.pulse == Pulse::None {
                index += 1;
                continue;
            }
            let WorldData { state, parallelism, .. } = &*engine.parts;
            if let Some(planner) = &mut self.bulk
                && lone_change(state, engine.rules, next.schedule.effect).is_some()
            {
                let (planner, most) = (
                    planner.get_or_insert_with(ChangePlanner::new),
                    parallelism.piece(CHANGE_BATCH),
                );
                if self.linked_under.replace(state.marks.watched()) != self.linked_under {
                    planner.unlink();
                }
                index += commit_lone_changes(
                    &mut engine.transaction(),
                    planner,
                    &due[index..],
                    self.is_fresh,
                    most,
                );
            }
            let Some(entry) = due.get(index) else { break };
            let plan = PlanRef { plans, index };
            prefetch_pulses(&engine.parts.state, &due[index..], plan);
            let only = u64::from(entry.schedule.pulses) + 1;
            let (numbers, decays) = match entry.schedule.pulse {
                Pulse::Irregular => self.irregular.entries[entry.schedule.pulses as usize].clone(),
                _ => (only..only + 1, 0..0),
            };
            self.is_fresh = false;
            let mut decays = &self.irregular.decays[decays];
            for number in numbers {
                run_decays(engine, entry, &mut decays, number);
                run_pulse(engine, entry, (number, 1.0), plan);
            }
            run_decays(engine, entry, &mut decays, u64::MAX);
            index += 1;
        }
    }
}

/// The entity of an instance that has not been removed.
#[inline(always)]
fn bearer(state: &View, due: &Due) -> Option<Entity> {
    let is_live = !state.effects.instances[due.member.node].is_abandoned();
    state.storage.glance(due.member.index).filter(|_| is_live).map(|unit| unit.entity)
}

fn plan_pulses(context: PlanContext, due: &[Due], piece: &mut Piece) {
    let PlanContext { state, rules, .. } = context;
    let prefetch = |job: usize| {
        if let Some(later) = due.get(job + 2 * STEP) {
            state.effects.instances.prefetch_node(later.member.node);
            state.storage.prefetch_slot(later.member.index);
        }
        if let Some(later) = due.get(job + STEP) {
            state.captures.prefetch(state.effects.instances[later.member.node].captured);
        }
    };
    due.iter()
        .take(2 * STEP)
        .for_each(|first| state.effects.instances.prefetch_node(first.member.node));
    piece.plan_hits(
        context,
        due.len(),
        #[inline(always)]
        |job| {
            prefetch(job);
            let entry = &due[job];
            let rule = rules.of(entry.schedule.effect);
            let is_known = entry.schedule.pulse != Pulse::None && rule.persistence.reroll.is_none();
            let authored = rule.damage.as_ref().filter(|_| is_known)?;
            let (target, Instance { captured, source, stacks, .. }) =
                (bearer(state, entry)?, state.effects.instances[entry.member.node]);
            let hit = state.captures.hit(captured, source)?;
            Some(
                Hit::authored(rules, authored, state.captures.values(captured), hit, target)
                    .with_weight(stacks.into()),
            )
        },
    );
    piece.plans.reads |= ReadSet::INSTANCES;
}

/// Runs the first of `decays`, as far as they come before the pulse `number`.
#[inline(always)]
fn run_decays(engine: &mut Engine, due: &Due, decays: &mut &[u64], number: u64) {
    while let [next, later @ ..] = *decays
        && *next <= number
    {
        *decays = later;
        run_decay(engine, due);
    }
}

#[inline(never)]
fn run_decay(engine: &mut Engine, due: &Due) {
    if let Some(entity) = bearer(&engine.parts.state, due) {
        _ = engine.transact(|tx| {
            // The scheduler has already given the next stack its time.
            take_stacks(tx, entity, due.member.node, 1, RemovalReason::Expired);
            Ok(())
        });
    }
}

#[inline(always)]
pub(super) fn run_pulse(
    engine: &mut Engine,
    due: &Due,
    (number, share): (u64, f32),
    plan: PlanRef,
) {
    let Some(entity) = bearer(&engine.parts.state, due) else { return };
    if let result @ Err(_) =
        engine.transact(|tx| pulse(tx, (entity, due.member.node), (number, share), plan))
    {
        let (handle, effect) =
            (EffectHandle::new(entity, due.member.id), engine.rules.id(due.schedule.effect));
        engine.publish(EventKind::EffectPulsed, || {
            EventData::EffectPulsed(EffectPulsed::internal_new(handle, effect, number, result))
        });
    }
}

/// Starts to load what later pulses need as transactions. `plan` is that of the first of `due`.
#[inline]
fn prefetch_pulses(state: &View, due: &[Due], plan: PlanRef) {
    plan.plans.hints.load_after(state, plan.index);
    if !plan.index.is_multiple_of(BURST) {
        return;
    }
    for later in due.iter().skip(3 * STEP / 2).take(BURST) {
        state.effects.instances.prefetch_node(later.member.node);
        state.storage.prefetch_slot(later.member.index);
    }
    for later in due.iter().skip(STEP / 2).take(BURST) {
        state.captures.prefetch(state.effects.instances[later.member.node].captured);
        if plan.plans.jobs == 0 {
            state.storage.prefetch_group(later.member.index, Group::Target);
        }
    }
}
