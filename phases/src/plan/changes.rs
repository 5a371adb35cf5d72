//! The plans of pulses that are one change to an attribute which nothing else depends on.
//!
//! Such a pulse is a few nanoseconds of work behind two cache misses. So its effect is linked once for
//! each archetype, and the loop that plans is kept small enough to stay in registers.

use arrayvec::ArrayVec;
use maniple_archetypes::{Address, Glance, Storage, Stride};
use maniple_core::formula::amount::{LARGE, MOST_TOLERANCE};
use maniple_core::formula::attribute::{Bounds, Change};
use maniple_core::formula::finite;
use maniple_core::rules::{ChangeRule, Rules};
use maniple_core::{EffectHandle, EffectId, Entity, ReadSet, VersionIndex};

use crate::log::compact::LoggedPulse;
use crate::state::due::{Due, Pulse};
use crate::state::view::View;

pub(crate) const CHANGE_BATCH: usize = 128;
const SLOTS_AHEAD: usize = 32;
const LINKED: usize = 256;

/// No effect has this number.
const UNUSED: u32 = (u16::MAX as u32) << 16;

/// One effect's change, for one table.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct LinkedChange {
    change: Change,
    bounds: Bounds,
    floor: f32,
    is_life: bool,
    /// Its [`key`], or `UNUSED`.
    key: u32,
    effect: EffectId,
    value: Stride,
    ceiling: Option<Stride>,
    /// The summary bits of the tags that block it.
    blocks: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct ChangePlan {
    pub change: Change,
    pub bounds: Bounds,
    /// A pulse that starts or ends at or below this needs a transaction.
    pub floor: f32,
    pub value: Address,
    pub ceiling: Address,
}

pub(crate) struct ChangePlanner {
    linked: [LinkedChange; LINKED],
    /// The indexes in `linked` that have a key.
    used: ArrayVec<u8, LINKED>,
    pub plans: [ChangePlan; CHANGE_BATCH],
    /// How many to plan at a time. It is few after a run was cut short, because the rest were wasted.
    pub stride: usize,
}

/// The change that is all of an effect's pulse, if nothing follows from it and no plan has read it.
#[inline]
pub(crate) fn lone_change<'a>(
    state: &View,
    rules: &'a Rules,
    effect: VersionIndex<EffectId>,
) -> Option<&'a ChangeRule> {
    let rule = rules.of(effect);
    rule.only_change().filter(|change| {
        let attribute = &rules.attributes[change.attribute.index()];
        !attribute.modifiable
            && !attribute.has_consequences
            && rule.persistence.suspended_by.tags.is_empty()
            && rule.persistence.pulse_blocks.summarised
            && (!attribute.is_health || rules.lives().death_tags.summarised)
            && !(rules.has_doubtful_lives && rules.lives().has_peer(change.attribute))
            && !state.marks.watched().intersects(ReadSet::attribute(change.attribute))
    })
}

/// Life has its rules near 0, and any value has them once it is large.
#[inline]
fn floor_of(is_life: bool, change: Change) -> f32 {
    if is_life { change.taken() * MOST_TOLERANCE } else { -LARGE }
}

/// What a linked change is for, and its index.
#[inline]
fn key(effect: VersionIndex<EffectId>, unit: Glance) -> (u32, u8) {
    let effect = effect.number();
    let key = u32::from(effect) << 16 | u32::from(unit.table);
    (key, (u32::from(effect) * 9 + u32::from(unit.table)) as u8)
}

impl LinkedChange {
    #[cold]
    fn new(state: &View, rules: &Rules, due: &Due, key: u32) -> Option<Self> {
        let change = lone_change(state, rules, due.schedule.effect)?;
        let ((_, row), attribute) = (
            state.storage.occupant(due.member.index)?,
            &rules.attributes[change.attribute.index()],
        );
        let plain = Change::new(change.op, change.magnitude.constant);
        let is_life = rules.may_be_life(change.attribute);
        let death_tags = if is_life { rules.lives().death_tags.bits } else { 0 };
        Some(Self {
            key,
            effect: rules.id(due.schedule.effect),
            change: plain,
            floor: floor_of(is_life, plain),
            is_life,
            bounds: attribute.bounds,
            value: row.stride(change.attribute)?,
            ceiling: attribute.ceiling.and_then(|ceiling| row.stride(ceiling)),
            blocks: rules.of(due.schedule.effect).persistence.pulse_blocks.bits | death_tags,
        })
    }

    #[inline(always)]
    fn plan(&self, storage: &Storage, unit: Glance, plan: &mut ChangePlan) {
        let (change, bounds, value) = (self.change, self.bounds, unit.address(self.value));
        storage.prefetch_word(value);
        *plan = ChangePlan { change, bounds, floor: self.floor, value, ceiling: Address::NOWHERE };
        if let Some(stride) = self.ceiling {
            plan.ceiling = unit.address(stride);
            storage.prefetch_word(plan.ceiling);
        }
    }
}

#[inline]
pub(crate) fn logged_pulse(
    Due { member, schedule }: &Due,
    entity: Entity,
    effect: EffectId,
) -> LoggedPulse {
    LoggedPulse::regular(EffectHandle::new(entity, member.id), effect, schedule.pulses)
}

impl ChangePlanner {
    #[cold]
    pub fn new() -> Box<Self> {
        let (change, bounds, value, nowhere) =
            (Change::default(), Bounds::NONE, Stride::OWNER, Address::NOWHERE);
        Box::new(Self {
            linked: [LinkedChange {
                change,
                bounds,
                floor: 0.0,
                is_life: false,
                key: UNUSED,
                effect: EffectId::from_bits(0),
                value,
                ceiling: None,
                blocks: 0,
            }; _],
            used: ArrayVec::new(),
            stride: CHANGE_BATCH,
            plans: [ChangePlan { change, bounds, floor: 0.0, value: nowhere, ceiling: nowhere }; _],
        })
    }

    /// Forgets what was linked, because rules, tables or what is watched may have changed.
    pub fn unlink(&mut self) {
        self.used.drain(..).for_each(|index| self.linked[usize::from(index)].key = UNUSED);
    }

    /// Plans as many of `due` as `logged` has room for, up to the first that needs a transaction.
    /// Returns how many entries it passed, and how many of those have a pulse. `is_fresh` says that no
    /// transaction has run since they were found to be due.
    #[inline(never)]
    pub fn plan(
        &mut self,
        state: &View,
        rules: &Rules,
        due: &[Due],
        is_fresh: bool,
        logged: &mut [LoggedPulse],
    ) -> (usize, usize) {
        let plan_run = if is_fresh { plan_plain::<true> } else { plan_plain::<false> };
        let (batch, mut passed, mut count) = (&due[..logged.len()], 0, 0);
        while let Some(entry) = batch.get(passed) {
            if entry.schedule.pulse == Pulse::Plain {
                let logged = &mut logged[count..][..batch.len() - passed];
                let plain =
                    plan_run(state, &due[passed..], &self.linked, &mut self.plans[count..], logged);
                (passed, count) = (passed + plain, count + plain);
            }
            let Some(entry) = batch.get(passed) else { break };
            if entry.schedule.pulse != Pulse::None {
                let Some(pulse) = self.plan_any(state, rules, entry, count) else { break };
                logged[count] = pulse;
                count += 1;
            }
            passed += 1;
        }
        (passed, count)
    }

    /// Plans any entry that has a pulse, at `turn` in its batch. `None` if it needs a transaction.
    #[inline]
    fn plan_any(
        &mut self,
        state: &View,
        rules: &Rules,
        entry: &Due,
        turn: usize,
    ) -> Option<LoggedPulse> {
        let unit = state
            .storage
            .glance(entry.member.index)
            .filter(|_| entry.schedule.pulse != Pulse::Irregular)?;
        let (key, index) = key(entry.schedule.effect, unit);
        let linked = &mut self.linked[usize::from(index)];
        if linked.key != key {
            let old = std::mem::replace(linked, LinkedChange::new(state, rules, entry, key)?);
            self.used.extend((old.key == UNUSED).then_some(index));
        }
        linked.plan(&state.storage, unit, &mut self.plans[turn]);
        if entry.schedule.pulse == Pulse::Varied
            || state.effects.disturbed.contains(entry.member.node)
        {
            let instance = Some(&state.effects.instances[entry.member.node])
                .filter(|instance| !instance.is_abandoned())?;
            let change = &rules.of(entry.schedule.effect).changes[0];
            let operand =
                change.operand(state.captures.values(instance.captured), instance.stacks.into());
            let varied = Change::new(change.op, finite(operand).ok()?);
            (self.plans[turn].change, self.plans[turn].floor) =
                (varied, floor_of(linked.is_life, varied));
        }
        (unit.tag_summary & linked.blocks == 0)
            .then(|| logged_pulse(entry, unit.entity, linked.effect))
    }
}

/// Plans entries that are plain and linked, at most as many as `logged` has room for, and returns
/// how many.
#[inline(never)]
fn plan_plain<const IS_FRESH: bool>(
    state: &View,
    due: &[Due],
    linked: &[LinkedChange; LINKED],
    plans: &mut [ChangePlan],
    logged: &mut [LoggedPulse],
) -> usize {
    let later = due.get(SLOTS_AHEAD..).filter(|later| !later.is_empty()).unwrap_or(due);
    let count = logged.len().min(later.len());
    let (due, later) = (&due[..count], &later[..count]);
    let outputs = plans[..count].iter_mut().zip(&mut logged[..count]);
    let stop = due.iter().zip(later).zip(outputs).position(|((entry, later), (plan, logged))| {
        // The merge has asked for these slots too, but so quickly that some CPUs drop many.
        state.storage.prefetch_slot(later.member.index);
        let Some(unit) = state.storage.glance(entry.member.index) else { return true };
        let (key, index) = key(entry.schedule.effect, unit);
        let linked = &linked[usize::from(index)];
        if entry.schedule.pulse != Pulse::Plain
            || linked.key != key
            || unit.tag_summary & linked.blocks != 0
            || !IS_FRESH && state.effects.disturbed.contains(entry.member.node)
        {
            return true;
        }
        *logged = logged_pulse(entry, unit.entity, linked.effect);
        linked.plan(&state.storage, unit, plan);
        false
    });
    stop.unwrap_or(count)
}
