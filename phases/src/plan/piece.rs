//! Planning a piece of jobs ahead, each as far as it leads: an activation to its effects, and an effect
//! to its hit.
//!
//! Every part is planned from the same state, as if the parts before it wrote nothing. Where they do
//! write what it read, their marks have it planned again.

use arrayvec::ArrayVec;
use maniple_archetypes::Group;
use maniple_core::rules::{AbilityRule, DamageRule, Rules};
use maniple_core::{AbilityId, DamageId, EffectId, Entity, ReadSet};

use super::activation::{Activation, ActivationPlan, Extent, plan_activations};
use super::batches::{BatchKey, Batcher, all_lanes, prefetch_rows};
use super::effect::{Application, EffectPlan, Payload, check_request, effect_reads, plan_effects};
use super::hit::{HitPlan, assess_hit, shared_hit_reads};
use super::plans::{PlanColumn, PlanContext, PlanEntry, Refusal};
use super::stages::{enter_stages, find_and_assess, hit_lane, plan_stages, stage_words};
use crate::read::hit::{Hit, indexes};
use crate::read::lanes::{Batch, Mask, Participant, WIDE, each_lane};

/// How many jobs ahead a hit's slots and then its values are loaded.
const SLOTS_AHEAD: usize = 40;
const VALUES_AHEAD: usize = 20;

/// The plans of one piece. The column of the jobs' own kind begins with an entry for each job.
#[derive(Default)]
pub(crate) struct Plans {
    pub activations: PlanColumn<ActivationPlan>,
    pub effects: PlanColumn<EffectPlan>,
    pub hits: PlanColumn<HitPlan>,
    /// All that they read.
    pub reads: ReadSet,
    /// How many jobs have a plan.
    pub jobs: usize,
}

impl Plans {
    /// For jobs that are all planned at their turn.
    pub const NONE: &'static Self = &Self {
        activations: PlanColumn::EMPTY,
        effects: PlanColumn::EMPTY,
        hits: PlanColumn::EMPTY,
        reads: ReadSet::NONE,
        jobs: 0,
    };
}

/// The plan of one part of a job, if it has one, and through that of the later parts.
#[derive(Clone, Copy)]
pub(crate) struct PlanRef<'a> {
    pub plans: &'a Plans,
    pub index: usize,
}

impl PlanRef<'_> {
    pub const NONE: PlanRef<'static> = PlanRef { plans: Plans::NONE, index: 0 };

    #[inline]
    pub fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }
}

/// One piece's plans and working space.
#[derive(Default)]
pub(crate) struct Piece {
    pub plans: Plans,
    batcher: Batcher,
}

/// An effect on its way to an entity.
pub(crate) struct EffectJob<'a> {
    pub effect: EffectId,
    pub target: Entity,
    pub application: Application<'a>,
}

impl Piece {
    pub fn clear(&mut self) {
        let Plans { activations, effects, hits, reads, jobs } = &mut self.plans;
        activations.clear();
        effects.clear();
        hits.clear();
        (*reads, *jobs) = (ReadSet::NONE, 0);
    }

    /// Plans the hit of each of `count` jobs that has one. `parties` gives a job's slots, as cheaply
    /// as it can, to load them ahead.
    #[inline]
    pub fn plan_hits<'a>(
        &mut self,
        context: PlanContext<'a>,
        count: usize,
        parties: impl Fn(usize) -> [u32; 2],
        hit: impl Fn(usize) -> Option<Hit<'a>>,
    ) {
        let (Self { plans, batcher }, state) = (self, context.state);
        let load_slots =
            |job| parties(job).into_iter().for_each(|index| state.storage.prefetch_slot(index));
        let load_values = |job| {
            let [target, source] = parties(job);
            state.storage.prefetch_group(target, Group::Target);
            state.storage.prefetch_group(source, Group::Source);
            for policy in context.policies {
                state.storage.prefetch_value(target, policy.attribute());
                state.storage.prefetch_value(source, policy.attribute());
            }
        };
        (0..count.min(SLOTS_AHEAD)).for_each(load_slots);
        (0..count.min(VALUES_AHEAD)).for_each(load_values);
        let (mut reads, mut jobs, mut has_stages) = (ReadSet::NONE, 0, false);
        plans.hits.entries.extend((0..count).map(
            #[inline(always)]
            |job| {
                if job + SLOTS_AHEAD < count {
                    load_slots(job + SLOTS_AHEAD);
                }
                if job + VALUES_AHEAD < count {
                    load_values(job + VALUES_AHEAD);
                }
                let Some(hit) = hit(job) else { return PlanEntry::UNPLANNED };
                (reads, jobs) = (reads | hit.rule.reads, jobs + 1);
                has_stages |= !hit.rule.stages.is_empty();
                PlanEntry { plan: Some(find_and_assess(context, &hit)), ..PlanEntry::UNPLANNED }
            },
        ));
        plans.reads |= reads | shared_hit_reads(context);
        plans.jobs += jobs;
        if !has_stages {
            return;
        }
        let key = |job| {
            let hit = hit(job).filter(|hit| !hit.rule.stages.is_empty())?;
            Some(BatchKey {
                definition: hit.definition.to_bits(),
                roller: hit.rule.reads.rolls().then(|| hit.indexes()[1]),
            })
        };
        let lane = |job| {
            let hit = hit(job).expect("it has a key");
            let mut lane = hit_lane(state, &hit);
            enter_stages(&mut lane, &hit, 0.0);
            lane
        };
        batcher.plan_batches(state, (0..count).map(key), drop, lane, |definition, batch, jobs| {
            let rule = context.rules.of(DamageId::from_bits(definition));
            finish_hits(batch, rule, all_lanes(batch), &mut plans.hits, |lane| jobs[lane].into());
        });
    }

    /// Plans the effect of each of `count` jobs that has one.
    #[inline]
    pub fn plan_effects<'a>(
        &mut self,
        context: PlanContext<'a>,
        count: usize,
        job: impl Fn(usize) -> Option<EffectJob<'a>>,
    ) {
        let (Self { plans, batcher }, PlanContext { state, rules, .. }) = (self, context);
        plans.effects.add_entries(count);
        let mut rolls = LastAnswer::default();
        let key = |number| {
            let EffectJob { effect, target, application } = job(number)?;
            let rolls = rolls.of(effect.to_bits(), || effect_rolls(rules, effect));
            Some(BatchKey {
                definition: effect.to_bits(),
                roller: rolls.then(|| indexes(application.source, target)[1]),
            })
        };
        let prefetch = |number| {
            let parties = job(number).map(|job| indexes(job.application.source, job.target));
            parties.into_iter().flatten().for_each(|index| state.storage.prefetch_slot(index));
        };
        let lane = |number| {
            let job = job(number).expect("it has a key");
            let lane = job.application.lane(state, Some(job.target));
            prefetch_rows(state, &lane);
            lane
        };
        batcher.plan_batches(state, (0..count).map(key), prefetch, lane, |effect, batch, jobs| {
            plans.jobs += jobs.len();
            let (all, effect) = (all_lanes(batch), EffectId::from_bits(effect));
            batch.run(all, |_, lane| check_request(lane));
            plan_effect_batch(context, batch, effect, all, plans, |lane| jobs[lane].into());
        });
    }

    /// Plans the activation of each of `count` jobs that has one.
    #[inline]
    pub fn plan_activations<'a>(
        &mut self,
        context: PlanContext<'a>,
        count: usize,
        extent: Extent,
        job: impl Fn(usize) -> Option<Activation<'a>>,
    ) {
        let (Self { plans, batcher }, PlanContext { state, rules, .. }) = (self, context);
        plans.activations.add_entries(count);
        let mut rolls = LastAnswer::default();
        let key = |number| {
            let Activation { ability, source, .. } = job(number)?;
            let rolls = rolls.of(ability.to_bits(), || ability_rolls(rules, rules.of(ability)));
            Some(BatchKey {
                definition: ability.to_bits(),
                roller: rolls.then_some(source.index()),
            })
        };
        let prefetch = |number| {
            let Some(Activation { ability, source, target, .. }) = job(number) else { return };
            for index in indexes(target, source) {
                state.storage.prefetch_slot(index);
                if rules.of(ability).range.is_some() {
                    state.positions.prefetch(index);
                }
            }
        };
        let lane = |number| {
            let lane = job(number).expect("it has a key").lane(state, extent);
            prefetch_rows(state, &lane);
            lane
        };
        batcher.plan_batches(state, (0..count).map(key), prefetch, lane, |ability, batch, jobs| {
            plan_activation_batch(
                context,
                batch,
                rules.of(AbilityId::from_bits(ability)),
                extent,
                plans,
                jobs,
            );
        });
    }
}

/// Remembers the answer for the last definition, since a queue mostly repeats it.
#[derive(Default)]
struct LastAnswer(Option<(u32, bool)>);

impl LastAnswer {
    #[inline]
    fn of(&mut self, definition: u32, answer: impl FnOnce() -> bool) -> bool {
        let known = self.0.filter(|last| last.0 == definition);
        self.0.insert(known.unwrap_or_else(|| (definition, answer()))).1
    }
}

fn effect_rolls(rules: &Rules, effect: EffectId) -> bool {
    let rule = rules.of(effect);
    rule.reads.rolls()
        || Payload::of_effect(rules, rule).hit().is_some_and(|hit| hit.rule.reads.rolls())
}

fn ability_rolls(rules: &Rules, rule: &AbilityRule) -> bool {
    let mut effects = rule.effects.all().filter_map(|effect| rules.resolve(effect).ok());
    rule.reads.rolls() || effects.any(|effect| effect_rolls(rules, effect))
}

fn plan_activation_batch<'a>(
    context: PlanContext<'a>,
    batch: &mut Batch<'a, '_, WIDE>,
    rule: &AbilityRule,
    extent: Extent,
    plans: &mut Plans,
    jobs: &[u16],
) {
    let (per_lane, column) = (usize::from(rule.sampled), &mut plans.activations);
    let (first_word, mut refusals) =
        (column.add_words(jobs.len() * per_lane), [Refusal::NONE; WIDE]);
    let (all, words) = (all_lanes(batch), &mut column.words[first_word..]);
    let mut mask =
        plan_activations(batch, rule, extent, all, words, |lane, own| refusals[lane] = own);
    let effects = if mask == 0 { 0 } else { rule.effects.all().count() };
    let first_effect = plans.effects.add_entries(jobs.len() * effects);
    for (number, (&job, lane)) in jobs.iter().zip(&mut *batch.lanes).enumerate() {
        column.entries[usize::from(job)] = PlanEntry {
            plan: Some(ActivationPlan { refusal: refusals[number], rolls: lane.take_rolls() }),
            first_word: (first_word + number * per_lane) as u32,
            next: if mask >> number & 1 == 0 {
                PlanEntry::<()>::NO_NEXT
            } else {
                (first_effect + number * effects) as u32
            },
        };
    }
    plans.reads |= rule.reads;
    plans.jobs += jobs.len();
    let (mut targets, on_source) =
        (ArrayVec::<Participant, WIDE>::new(), rule.effects.on_source.len());
    if on_source > 0 {
        targets.extend(
            batch.lanes.iter_mut().map(|lane| std::mem::replace(&mut lane.target, lane.source)),
        );
    }
    for (offset, name) in rule.effects.all().take(effects).enumerate() {
        if offset == on_source {
            batch.lanes.iter_mut().zip(&targets).for_each(|(lane, &target)| lane.target = target);
        }
        let Ok(effect) = context.rules.resolve(name) else { return };
        mask = plan_effect_batch(context, batch, effect, mask, plans, |lane| {
            first_effect + lane * effects + offset
        });
    }
}

/// Plans `effect` for the lanes in `mask`, of which some may have a fault, into the entries that
/// `entry` gives. Returns the lanes that have none after it.
#[inline]
fn plan_effect_batch<'a>(
    context: PlanContext<'a>,
    batch: &mut Batch<'a, '_, WIDE>,
    effect: EffectId,
    mask: Mask,
    plans: &mut Plans,
    entry: impl Fn(usize) -> usize,
) -> Mask {
    let (rules, Plans { effects, hits, reads, .. }) = (context.rules, plans);
    let rule = rules.of(effect);
    let payload = Payload::of_effect(rules, rule);
    let per_lane = payload.words();
    let first_word = effects.add_words(batch.lanes.len() * per_lane);
    let words = &mut effects.words[first_word..];
    let applied = plan_effects(batch, rules, rule, &payload, sound_lanes(batch, mask), words);
    *reads |= effect_reads(rules, rule, &payload);
    each_lane::<WIDE>(mask, |lane| {
        let plan = Some(EffectPlan::take(&mut batch.lanes[lane], applied >> lane & 1 != 0));
        let first_word = (first_word + lane * per_lane) as u32;
        effects.entries[entry(lane)] = PlanEntry { plan, first_word, ..PlanEntry::UNPLANNED };
    });
    if let Some(linked) = payload.hit().filter(|_| !rule.is_persistent()) {
        *reads |= linked.rule.reads | shared_hit_reads(context);
        let mut entries = [0; WIDE];
        each_lane::<WIDE>(applied, |number| {
            let lane = &mut batch.lanes[number];
            // The context has been checked, and stages read the lane's.
            let application = Application {
                source: lane.source.entity,
                crit_roll: lane.crit_roll,
                context: None,
                ability: None,
            };
            let (magnitudes, captured) =
                payload.unpack(&words[number * per_lane..][..per_lane], &application);
            let (captured, target) =
                captured.zip(lane.target.entity).expect("it has a hit and a target");
            let hit = Hit::authored(rules, linked.authored, magnitudes, captured, target);
            entries[number] = hits.entries.len() as u32;
            effects.entries[entry(number)].next = entries[number];
            let plan = Some(assess_hit(context, &hit, lane.source.row, lane.target.row));
            hits.entries.push(PlanEntry { plan, ..PlanEntry::UNPLANNED });
            enter_stages(lane, &hit, 0.0);
        });
        finish_hits(batch, linked.rule, applied, hits, |lane| entries[lane] as usize);
    }
    sound_lanes(batch, mask)
}

#[inline]
fn sound_lanes(batch: &Batch<WIDE>, mask: Mask) -> Mask {
    let faulty = batch
        .lanes
        .iter()
        .rev()
        .fold(0, |faulty, lane| faulty << 1 | Mask::from(lane.fault.is_some()));
    mask & !faulty
}

/// Plans the stages of the assessed hits in the entries that `entry` gives, and leaves the lanes of
/// refused hits with their fault.
#[inline]
fn finish_hits<'a>(
    batch: &mut Batch<'a, '_, WIDE>,
    rule: &'a DamageRule,
    mask: Mask,
    hits: &mut PlanColumn<HitPlan>,
    entry: impl Fn(usize) -> usize,
) {
    let per_lane = stage_words(rule.planned_stages);
    let first_word = hits.add_words(batch.lanes.len() * per_lane);
    let PlanColumn { entries, words } = hits;
    let assessed = batch.run(mask, |number, lane| {
        let entry = &mut entries[entry(number)];
        entry.first_word = (first_word + number * per_lane) as u32;
        let plan = entry.plan.as_ref().expect("the hit is assessed");
        lane.damage = plan.assessment.pre_mitigation;
        plan.refusal.0.map_or(Ok(()), |(_, fault)| Err(fault))
    });
    if rule.stages.is_empty() {
        return;
    }
    let mut edit =
        |lane, edit: &dyn Fn(&mut HitPlan)| entries[entry(lane)].plan.iter_mut().for_each(edit);
    let refuse = |lane, refusal| edit(lane, &|plan| plan.refusal = refusal);
    plan_stages(batch, rule, 0..rule.planned_stages, assessed, &mut words[first_word..], refuse);
    each_lane::<WIDE>(assessed, |lane| {
        edit(lane, &|plan| plan.assessment.final_damage = batch.lanes[lane].damage)
    });
}
