//! Pulses that succeed with a single write. They need no undo log, and run in place.
//!
//! A batch is planned first, which starts to load every value that it changes, and then committed.

use maniple_archetypes::{Address, Lane, Large, Storage, prefetch};
use maniple_core::formula::attribute::{Bounds, change};
use maniple_core::formula::finite;
use maniple_core::rules::Rules;
use maniple_core::{ChangeOp, Entity, EventKind};

use super::apply::stacked;
use crate::View;
use crate::engine::Parts;
use crate::publish::LoggedPulse;
use crate::state::effects::{Due, Pulse};

const SLOTS_AHEAD: usize = 64;
const BATCH: usize = 256;
const COMPILED: usize = 256;

#[derive(Clone, Copy)]
struct Terms {
    op: ChangeOp,
    operand: f32,
    bounds: Bounds,
}

/// One effect's write, for one table.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Compiled {
    /// The phase in which it was compiled, the effect and the table.
    key: u64,
    terms: Terms,
    value: Lane,
    ceiling: Option<Lane>,
    /// The summary bits of the tags that block it.
    blocks: u32,
}

#[derive(Clone, Copy)]
struct Planned {
    terms: Terms,
    value: Address,
    ceiling: Option<Address>,
    /// The entry's place in its batch.
    place: u32,
}

/// Working space, which is made when the first pulse runs in place.
#[derive(Default)]
pub(crate) struct InPlace {
    /// Counts phases, in the bits above an effect and a table.
    phase: u64,
    space: Option<Box<Space>>,
}

struct Space {
    compiled: [Compiled; COMPILED],
    planned: [Planned; BATCH],
    logged: [LoggedPulse; BATCH],
}

impl InPlace {
    /// Forgets what was compiled. Rules and tables can have changed since the last phase.
    pub(super) fn begin_phase(&mut self) {
        self.phase = self.phase.wrapping_add(1 << 32);
        if self.phase == 0 {
            *self = Self { phase: 1 << 32, space: None };
        }
    }
}

impl Space {
    #[cold]
    fn new(due: &Due, entity: Entity) -> Box<Self> {
        let terms = Terms { op: ChangeOp::Add, operand: 0.0, bounds: Bounds::NONE };
        Box::new(Self {
            compiled: [Compiled { key: 0, terms, value: Lane::OWNER, ceiling: None, blocks: 0 }; _],
            planned: [Planned { terms, value: Address::default(), ceiling: None, place: 0 }; _],
            logged: [LoggedPulse { entity, id: due.id, number: 0, effect: due.effect() }; _],
        })
    }
}

impl View {
    /// `None` if the pulse needs a transaction.
    #[cold]
    fn compile_pulse(&self, rules: &Rules, due: &Due, key: u64) -> Option<Compiled> {
        let rule = rules.of(due.effect());
        let (write, blocks) = (rule.single_write.as_ref()?, &rule.persistence.pulse_blocks);
        let (_, row) = self.storage.occupant(due.index).filter(|_| blocks.summarised)?;
        Some(Compiled {
            key,
            terms: Terms { op: write.op, operand: write.constant, bounds: write.bounds },
            value: row.lane(write.attribute)?,
            ceiling: write.ceiling.and_then(|ceiling| row.lane(ceiling)),
            blocks: blocks.bits,
        })
    }

    #[inline(never)]
    fn varied_operand(&self, rules: &Rules, due: &Due) -> Option<f32> {
        let instance = Some(&self.effects.instances[due.node]).filter(|it| !it.is_abandoned())?;
        let change = rules.of(due.effect()).changes.first()?;
        let magnitude = change.magnitude.value(self.captures.values(instance.captured));
        finite(stacked(change.op, magnitude, instance.stacks)).ok()
    }

    /// Plans up to `most` entries, to the first that needs a transaction. Returns how many entries it
    /// passed, and how many of those have a write. `IS_FRESH` says that no transaction has run since
    /// the capture.
    #[inline(never)]
    fn plan_pulses<const IS_FRESH: bool>(
        &self,
        rules: &Rules,
        due: &[Due],
        (most, phase): (usize, u64),
        space: &mut Space,
    ) -> (usize, usize) {
        let mut count = 0;
        for (place, entry) in due[..most].iter().enumerate() {
            self.prefetch_far(due, place);
            if entry.pulse == Pulse::None {
                continue;
            }
            let Some(unit) = self.storage.glance(entry.index) else { return (place, count) };
            let key = phase | u64::from(entry.effect) << 16 | u64::from(unit.table);
            let hash = usize::from(entry.effect) * 17 + usize::from(unit.table);
            let compiled = &mut space.compiled[hash % COMPILED];
            if compiled.key != key {
                let Some(new) = self.compile_pulse(rules, entry, key) else {
                    return (place, count);
                };
                *compiled = new;
            }
            if unit.tag_summary & compiled.blocks != 0 {
                return (place, count);
            }
            let (planned, value) =
                (&mut space.planned[count % BATCH], unit.address(compiled.value));
            self.storage.prefetch_word(value);
            *planned = Planned { terms: compiled.terms, value, ceiling: None, place: place as u32 };
            if let Some(ceiling) = compiled.ceiling.map(|lane| unit.address(lane)) {
                self.storage.prefetch_word(ceiling);
                planned.ceiling = Some(ceiling);
            }
            space.logged[count % BATCH] = LoggedPulse {
                entity: unit.entity,
                id: entry.id,
                number: entry.pulses + 1,
                effect: entry.effect(),
            };
            if entry.pulse == Pulse::Varied
                || !IS_FRESH && self.effects.disturbed.contains(entry.node)
            {
                let Some(operand) = self.varied_operand(rules, entry) else {
                    return (place, count);
                };
                planned.terms.operand = operand;
            }
            count += 1;
        }
        (most, count)
    }

    /// Starts to load what any pulse needs first.
    #[inline(always)]
    pub(super) fn prefetch_far(&self, due: &[Due], place: usize) {
        if let Some(far) = due.get(place + SLOTS_AHEAD) {
            self.storage.prefetch_slot(far.index);
            if far.pulse == Pulse::Varied {
                self.effects.instances.prefetch_node(far.node);
            }
        }
    }
}

/// Stops at the first write whose result is refused, and returns its place in `batch`. It starts to
/// load the part of `log` that the batch will fill.
#[inline(never)]
fn commit(storage: &mut Storage, batch: &[Planned], log: &[LoggedPulse]) -> Option<usize> {
    batch.iter().zip(log.len()..).position(|(planned, place_in_log)| {
        prefetch(log, place_in_log);
        let Terms { op, operand, mut bounds } = planned.terms;
        bounds.max = planned.ceiling.map_or(bounds.max, |ceiling| storage.read(ceiling));
        let value = storage.number_mut(planned.value);
        change(*value, op, operand, bounds).map(|changed| *value = changed).is_err()
    })
}

impl Parts {
    /// Runs up to `most` entries in place, for as long as that is enough. Returns how many.
    #[inline]
    pub(super) fn pulse_in_place(
        &mut self,
        rules: &Rules,
        due: &[Due],
        most: usize,
        is_fresh: bool,
    ) -> usize {
        let (state, log) = (&mut self.state, &mut self.publisher.log.pulses);
        let Some(first) = state.storage.glance(due[0].index) else { return 0 };
        let InPlace { phase, space } = &mut self.scratch.in_place;
        let space = space.get_or_insert_with(|| Space::new(&due[0], first.entity));
        let plan = if is_fresh { View::plan_pulses::<true> } else { View::plan_pulses::<false> };
        let mut done = 0;
        while done < most {
            let size = self.parallelism.piece(BATCH).min(most - done);
            let (passed, count) = plan(state, rules, &due[done..], (size, *phase), space);
            let refused = commit(&mut state.storage, &space.planned[..count], log);
            if self.publisher.logged.contains(EventKind::EffectPulsed) {
                log.make_room(count);
                log.extend_from_slice(&space.logged[..refused.unwrap_or(count)]);
            }
            let passed = refused.map_or(passed, |refused| space.planned[refused].place as usize);
            done += passed;
            if passed < size {
                break;
            }
        }
        done
    }
}
