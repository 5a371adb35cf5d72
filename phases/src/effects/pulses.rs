//! Planning and committing the pulses that the scheduler captured.
//!
//! A pulse that succeeds with a single write commits from its plan. Any other is an ordinary
//! transaction, and so is one whose entity a transaction has touched since the plan was made.

use maniple_archetypes::{Address, Group, Large};
use maniple_core::formula::attribute::{Bounds, change};
use maniple_core::formula::finite;
use maniple_core::rules::Rules;
use maniple_core::{ChangeOp, EffectHandle, EffectPulsed, Entity, EventData, EventKind};

use super::apply::stacked;
use super::scheduler::Captured;
use crate::engine::{Engine, Parts};
use crate::publish::LoggedPulse;
use crate::state::effects::Due;
use crate::{EntityRef, View};

const SLOTS_AHEAD: usize = 24;
const COLUMNS_AHEAD: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PulsePlan {
    /// The entity's serial, or 0 if the pulse needs a transaction.
    serial: u32,
    address: Address,
    operand: f32,
    min: f32,
    max: f32,
    op: ChangeOp,
}

#[inline(always)]
fn plan_pulse(state: &View, rules: &Rules, due: &Due) -> Option<PulsePlan> {
    let rule = rules.of(due.effect());
    let write = rule.single_write.as_ref()?;
    let operand = if due.plain && !state.effects.disturbed.contains(due.node) {
        write.constant
    } else {
        let instance =
            Some(&state.effects.instances[due.node]).filter(|instance| !instance.is_abandoned())?;
        let magnitude = rule.changes[0].magnitude.value(state.captures.values(instance.captured));
        finite(stacked(write.op, magnitude, instance.stacks)).ok()?
    };
    let (entity, row) = state.storage.occupant(due.index)?;
    EntityRef { state, entity, row }.pass_blocks(&rule.persistence.pulse_blocks).ok()?;
    let Bounds { min, max } = state.under_ceiling(row, write.bounds, write.ceiling);
    Some(PulsePlan {
        serial: entity.serial(),
        address: row.value(write.attribute)?,
        operand,
        min,
        max,
        op: write.op,
    })
}

/// Plans the first of `due`, as many as there are `plans`.
pub(super) fn plan_pulses(state: &View, rules: &Rules, due: &[Due], plans: &mut [PulsePlan]) {
    for (place, (entry, plan)) in due.iter().zip(plans).enumerate() {
        if let Some(later) = due.get(place + SLOTS_AHEAD) {
            state.storage.prefetch_slot(later.index);
            if !later.plain {
                state.effects.instances.prefetch_node(later.node);
            }
        }
        *plan = plan_pulse(state, rules, entry).unwrap_or_default();
    }
}

/// How far the commit has come through the due list.
struct Cursor<'a> {
    due: &'a [Due],
    place: usize,
    /// Those at `place` and beyond.
    captured: &'a [Captured],
}

impl Cursor<'_> {
    /// How many pulses of the next entry's instance came earlier, and how many run now.
    #[inline(always)]
    fn pulses(&self, entry: &Due) -> (u64, u32, bool) {
        let first = self.captured.first().copied().unwrap_or(Captured {
            place: u32::MAX,
            count: 0,
            earlier: 0,
        });
        let is_captured = first.place as usize == self.place;
        // One entry in ten ends, at random, so a branch here would often be mispredicted.
        std::hint::select_unpredictable(
            is_captured,
            (first.earlier, first.count, true),
            (entry.pulses.into(), 1, false),
        )
    }

    #[inline(always)]
    fn advance(&mut self, was_captured: bool) {
        self.place += 1;
        self.captured = self.captured.get(usize::from(was_captured)..).unwrap_or_default();
    }
}

impl Parts {
    /// Commits single pulses from their plans, up to the first entry that needs more.
    #[inline(never)]
    fn commit_pulse_plans(&mut self, cursor: &mut Cursor, plans: &[PulsePlan]) {
        let (storage, touched) = (&mut self.state.storage, &self.scratch.touched);
        let (log, logged) = (
            &mut self.publisher.log.pulses,
            self.publisher.logged.contains(EventKind::EffectPulsed),
        );
        let mut at = Cursor { ..*cursor };
        log.make_room(if logged { plans.len() - at.place } else { 0 });
        for (due, plan) in at.due[at.place..].iter().zip(&plans[at.place..]) {
            plans
                .get(at.place + COLUMNS_AHEAD)
                .into_iter()
                .for_each(|later| storage.prefetch_word(later.address));
            let (earlier, count, was_captured) = at.pulses(due);
            if count != 0 {
                let (1, Ok(number), false) =
                    (count, u32::try_from(earlier + 1), touched.includes([due.index]))
                else {
                    break;
                };
                let Some(entity) = Entity::from_parts(due.index, plan.serial) else { break };
                let bounds = Bounds { min: plan.min, max: plan.max };
                let Ok(value) = change(storage.read(plan.address), plan.op, plan.operand, bounds)
                else {
                    break;
                };
                storage.write(plan.address, value);
                if logged {
                    log.push(LoggedPulse { entity, id: due.id, number, effect: due.effect() });
                }
            }
            at.advance(was_captured);
        }
        *cursor = at;
    }
}

impl Engine<'_> {
    /// Whether pulses can commit from plans, which build no event but for the log.
    pub(super) fn plans_pulses(&self) -> bool {
        let publisher = &self.parts.publisher;
        !publisher.wanted().contains(EventKind::AttributeChanged)
            && !publisher.listened.contains(EventKind::EffectPulsed)
    }

    /// There is a plan for each entry, or for none.
    pub(super) fn run_pulses(&mut self, due: &[Due], captured: &[Captured], plans: &[PulsePlan]) {
        let (mut cursor, stamp) = (Cursor { due, place: 0, captured }, self.stamp());
        self.parts.scratch.touched.watch(!plans.is_empty());
        loop {
            if plans.get(cursor.place).is_some_and(|plan| plan.serial != 0) {
                let first = self.parts.publisher.log.pulses.len();
                self.parts.commit_pulse_plans(&mut cursor, plans);
                self.parts.publisher.log.push_pulses(stamp, first);
            }
            let Some(entry) = due.get(cursor.place) else { break };
            self.parts.state.prefetch_pulses(&due[cursor.place..]);
            let (earlier, count, was_captured) = cursor.pulses(entry);
            (earlier + 1..earlier + 1 + u64::from(count))
                .for_each(|number| self.run_pulse(entry, number));
            cursor.advance(was_captured);
        }
        self.parts.scratch.touched.watch(false);
    }

    fn run_pulse(&mut self, due: &Due, number: u64) {
        let state = &self.parts.state;
        let occupant = state.storage.occupant(due.index);
        let Some((entity, _)) =
            occupant.filter(|_| !state.effects.instances[due.node].is_abandoned())
        else {
            return;
        };
        if let result @ Err(_) =
            self.transact(|transaction| transaction.pulse(entity, due.node, number))
        {
            let handle = EffectHandle::new(entity, due.id);
            self.publish(EventKind::EffectPulsed, || {
                EventData::EffectPulsed(EffectPulsed::internal_new(
                    handle,
                    due.effect(),
                    number,
                    result,
                ))
            });
        }
    }
}

impl View {
    /// Starts to load what later pulses need as transactions.
    #[inline(always)]
    fn prefetch_pulses(&self, due: &[Due]) {
        if let Some(later) = due.get(12) {
            self.storage.prefetch_slot(later.index);
            self.effects.instances.prefetch_node(later.node);
        }
        if let Some(later) = due.get(6) {
            self.storage.prefetch_group(later.index, Group::Target);
            self.captures.prefetch(self.effects.instances[later.node].captured);
        }
    }
}
