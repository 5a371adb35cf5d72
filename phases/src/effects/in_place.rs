//! Pulses that succeed with a single write. They need no undo log, and run in place.
//!
//! A batch is planned first, which starts to load every value that it changes, and then committed.
//! Each loop is kept small enough to stay in registers.

use arrayvec::ArrayVec;
use maniple_archetypes::{Address, Glance, Lane, Storage};
use maniple_core::EventKind;
use maniple_core::formula::attribute::{Bounds, Linear};
use maniple_core::formula::finite;
use maniple_core::rules::Rules;

use super::apply::stacked;
use crate::View;
use crate::engine::Parts;
use crate::publish::LoggedPulse;
use crate::state::captures::NO_VERSION;
use crate::state::effects::{Due, Pulse};

const BATCH: usize = 128;
const SLOTS_AHEAD: usize = 32;
const COMPILED: usize = 256;
/// No effect has this number.
const UNUSED: u32 = (NO_VERSION as u32) << 16;

/// One effect's write, for one table.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Compiled {
    change: Linear,
    bounds: Bounds,
    /// Its [`key`], or `UNUSED`.
    key: u32,
    value: Lane,
    ceiling: Option<Lane>,
    /// The summary bits of the tags that block it.
    blocks: u32,
}

#[derive(Clone, Copy)]
struct Planned {
    change: Linear,
    bounds: Bounds,
    value: Address,
    ceiling: Address,
}

/// Working space, which is made when the first pulse runs in place.
#[derive(Default)]
pub(crate) struct InPlace(Option<Box<Space>>);

struct Space {
    compiled: [Compiled; COMPILED],
    /// The places in `compiled` that have a key.
    used: ArrayVec<u8, COMPILED>,
    planned: [Planned; BATCH],
}

impl InPlace {
    /// Forgets what was compiled. Rules and tables can have changed since the last phase.
    pub(super) fn begin_phase(&mut self) {
        if let Some(Space { compiled, used, .. }) = self.0.as_deref_mut() {
            used.drain(..).for_each(|place| compiled[usize::from(place)].key = UNUSED);
        }
    }
}

impl Space {
    #[cold]
    fn new() -> Box<Self> {
        let (change, bounds, value) = (Linear::default(), Bounds::NONE, Lane::OWNER);
        let nowhere = Address::NOWHERE;
        Box::new(Self {
            compiled: [Compiled { change, bounds, key: UNUSED, value, ceiling: None, blocks: 0 };
                _],
            used: ArrayVec::new(),
            planned: [Planned { change, bounds, value: nowhere, ceiling: nowhere }; _],
        })
    }
}

/// What a compiled write is for, and its place.
#[inline(always)]
fn key(effect: u16, unit: Glance) -> (u32, u8) {
    let key = u32::from(effect) << 16 | u32::from(unit.table);
    (key, (u32::from(effect) * 9 + u32::from(unit.table)) as u8)
}

impl Compiled {
    #[inline(always)]
    fn plan(&self, storage: &Storage, unit: Glance, planned: &mut Planned) {
        let (change, bounds, value) = (self.change, self.bounds, unit.address(self.value));
        storage.prefetch_word(value);
        *planned = Planned { change, bounds, value, ceiling: Address::NOWHERE };
        if let Some(lane) = self.ceiling {
            planned.ceiling = unit.address(lane);
            storage.prefetch_word(planned.ceiling);
        }
    }
}

impl Due {
    #[inline(always)]
    fn logged(&self, unit: Glance) -> LoggedPulse {
        let Self { member, beat } = self;
        LoggedPulse {
            entity: unit.entity,
            id: member.id,
            earlier: beat.pulses,
            effect: beat.effect,
        }
    }
}

impl View {
    /// Plans entries that are plain and compiled, at most as many as `logged` has room for, and returns
    /// how many. `IS_FRESH` says that no transaction has run since the capture.
    #[inline(never)]
    fn plan_plain<const IS_FRESH: bool>(
        &self,
        due: &[Due],
        compiled: &[Compiled; COMPILED],
        planned: &mut [Planned],
        logged: &mut [LoggedPulse],
    ) -> usize {
        let later = due.get(SLOTS_AHEAD..).filter(|later| !later.is_empty()).unwrap_or(due);
        let count = logged.len().min(later.len());
        let (due, later) = (&due[..count], &later[..count]);
        let outputs = planned[..count].iter_mut().zip(&mut logged[..count]);
        let stop =
            due.iter().zip(later).zip(outputs).position(|((entry, later), (planned, logged))| {
                // The merge has asked for these slots too, but so quickly that some CPUs drop many.
                self.storage.prefetch_slot(later.member.index);
                let Some(unit) = self.storage.glance(entry.member.index) else { return true };
                let (key, place) = key(entry.beat.effect, unit);
                let compiled = &compiled[usize::from(place)];
                if entry.beat.pulse != Pulse::Plain
                    || compiled.key != key
                    || unit.tag_summary & compiled.blocks != 0
                    || !IS_FRESH && self.effects.disturbed.contains(entry.member.node)
                {
                    return true;
                }
                *logged = entry.logged(unit);
                compiled.plan(&self.storage, unit, planned);
                false
            });
        stop.unwrap_or(count)
    }

    /// Plans any entry that has a pulse, at `turn` in its batch. `None` if it needs a transaction.
    #[inline(always)]
    fn plan_any(
        &self,
        rules: &Rules,
        entry: &Due,
        space: &mut Space,
        turn: usize,
    ) -> Option<LoggedPulse> {
        let unit = self
            .storage
            .glance(entry.member.index)
            .filter(|_| entry.beat.pulse != Pulse::Irregular)?;
        let (key, place) = key(entry.beat.effect, unit);
        let compiled = &mut space.compiled[usize::from(place)];
        if compiled.key != key {
            let old = std::mem::replace(compiled, self.compile_pulse(rules, entry, key)?);
            space.used.extend((old.key == UNUSED).then_some(place));
        }
        compiled.plan(&self.storage, unit, &mut space.planned[turn]);
        if entry.beat.pulse == Pulse::Varied || self.effects.disturbed.contains(entry.member.node) {
            space.planned[turn].change = self.varied_change(rules, entry)?;
        }
        (unit.tag_summary & compiled.blocks == 0).then(|| entry.logged(unit))
    }

    #[cold]
    fn compile_pulse(&self, rules: &Rules, due: &Due, key: u32) -> Option<Compiled> {
        let rule = rules.of(due.beat.effect());
        let (write, blocks) = (rule.single_write.as_ref()?, &rule.persistence.pulse_blocks);
        let (_, row) = self.storage.occupant(due.member.index).filter(|_| blocks.summarised)?;
        Some(Compiled {
            key,
            change: Linear::new(write.op, write.constant),
            bounds: write.bounds,
            value: row.lane(write.attribute)?,
            ceiling: write.ceiling.and_then(|ceiling| row.lane(ceiling)),
            blocks: blocks.bits,
        })
    }

    #[inline(always)]
    fn varied_change(&self, rules: &Rules, due: &Due) -> Option<Linear> {
        let instance =
            Some(&self.effects.instances[due.member.node]).filter(|it| !it.is_abandoned())?;
        let change = rules.of(due.beat.effect()).changes.first()?;
        let magnitude = change.magnitude.value(self.captures.values(instance.captured));
        Some(Linear::new(change.op, finite(stacked(change.op, magnitude, instance.stacks)).ok()?))
    }

    /// Plans as many of `due` as `logged` has room for, up to the first that needs a transaction.
    /// Returns how many entries it passed, and how many of those have a pulse.
    #[inline(never)]
    fn plan_pulses(
        &self,
        rules: &Rules,
        (due, is_fresh): (&[Due], bool),
        space: &mut Space,
        logged: &mut [LoggedPulse],
    ) -> (usize, usize) {
        let plan = if is_fresh { Self::plan_plain::<true> } else { Self::plan_plain::<false> };
        let (batch, mut passed, mut count) = (&due[..logged.len()], 0, 0);
        while let Some(entry) = batch.get(passed) {
            if entry.beat.pulse == Pulse::Plain {
                let logged = &mut logged[count..][..batch.len() - passed];
                let planned = &mut space.planned[count..];
                let plain = plan(self, &due[passed..], &space.compiled, planned, logged);
                (passed, count) = (passed + plain, count + plain);
            }
            let Some(entry) = batch.get(passed) else { break };
            if entry.beat.pulse != Pulse::None {
                let Some(pulse) = self.plan_any(rules, entry, space, count) else { break };
                logged[count] = pulse;
                count += 1;
            }
            passed += 1;
        }
        (passed, count)
    }
}

/// Stops at the first write whose result is refused, and returns how many came before it.
#[inline(never)]
fn commit(storage: &mut Storage, batch: &[Planned]) -> usize {
    let refused = batch.iter().position(|&Planned { change, mut bounds, value, ceiling }| {
        bounds.max = storage.try_read(ceiling).unwrap_or(bounds.max);
        let value = storage.number_mut(value);
        change.of(*value, bounds).map(|changed| *value = changed).is_err()
    });
    refused.unwrap_or(batch.len())
}

impl Parts {
    /// Runs entries in place, for as long as that is enough. Returns how many.
    #[inline]
    pub(super) fn pulse_in_place(&mut self, rules: &Rules, due: &[Due], is_fresh: bool) -> usize {
        let Self { state, publisher, scratch, parallelism, .. } = self;
        let Some(first) = state.storage.glance(due[0].member.index) else { return 0 };
        let space = scratch.in_place.0.get_or_insert_with(Space::new);
        let (stamp, mut done) = (publisher.stamp(state), 0);
        while done < due.len() {
            let batch = &due[done..due.len().min(done + parallelism.piece(BATCH))];
            let logged = publisher.log.room_for_pulses(batch.len(), due[0].logged(first));
            let (mut passed, count) =
                state.plan_pulses(rules, (&due[done..], is_fresh), space, logged);
            let written = commit(&mut state.storage, &space.planned[..count]);
            if state.depletion.is_watching() {
                for (planned, pulse) in space.planned[..written].iter().zip(logged) {
                    if state.storage.read(planned.value) <= 0.0 {
                        state.depletion.note(pulse.entity);
                    }
                }
            }
            if written < count {
                let mut pulsing =
                    (0..passed).filter(|&place| batch[place].beat.pulse != Pulse::None);
                passed = pulsing.nth(written).unwrap_or(passed);
            }
            if publisher.logged.contains(EventKind::EffectPulsed) {
                publisher.log.keep_pulses(stamp, written);
            }
            done += passed;
            if passed < batch.len() {
                break;
            }
        }
        done
    }
}
