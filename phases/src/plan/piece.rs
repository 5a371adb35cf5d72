//! Planning a piece of jobs ahead, each as far as it leads: an activation to its effects, and an effect
//! to its hit.
//!
//! Every part is planned from the same state, as if the parts before it wrote nothing. Where they do
//! write what it read, their marks have it planned again.

use maniple_archetypes::{Address, Storage};
use maniple_core::rules::{DamageRule, Held, Rolling, Rules};
use maniple_core::{
    AbilityId, Around, AttributeId, DamageId, EffectId, Entity, ReadSet, VersionIndex,
};

use super::activation::{Activation, Extent, plan_activations};
use super::batches::{Batcher, JobKey};
use super::effect::{
    Application, EffectFacts, Payload, check_requests, effect_plan, effect_reads, plan_effects,
};
use super::hints::{Hints, Needs, Written};
use super::hit::{HitFacts, Hits, shared_hit_reads};
use super::plans::{NO_PLAN, Plan, PlanColumn, PlanContext, Values};
use super::stages::StageWords;
use crate::read::batch::{Batch, Refusal, Rolls};
use crate::read::hit::{Hit, indexes};
use crate::read::lanes::{Mask, NARROW, WIDE, each_lane};

/// The plans of one piece. The column of the jobs' own kind begins with a place for each job.
#[derive(Default)]
pub(crate) struct Plans {
    pub activations: PlanColumn<Rolls>,
    pub effects: PlanColumn<EffectFacts>,
    pub hits: PlanColumn<HitFacts>,
    pub hints: Hints,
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
        hints: Hints::NONE,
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
    pub fn at(self, index: u32) -> Self {
        Self { index: index as usize, ..self }
    }
}

/// An effect on its way to an entity.
pub(crate) struct EffectJob<'a> {
    pub effect: EffectId,
    pub target: Entity,
    pub application: Application<'a>,
}

/// One piece's plans and working space.
#[derive(Default)]
pub(crate) struct Piece {
    pub plans: Plans,
    batcher: Batcher,
    /// The fewest jobs that are worth a batch.
    least: usize,
}

impl Piece {
    pub fn clear(&mut self, least: usize) {
        let Plans { activations, effects, hits, hints, reads, jobs } = &mut self.plans;
        activations.clear();
        effects.clear();
        hits.clear();
        hints.keys.clear();
        hints.written.clear();
        (hints.needs, *reads, *jobs, self.least) = (Needs::NONE, ReadSet::NONE, 0, least);
    }

    /// Notes the key of each of `count` jobs, and sorts them. That waits for no memory, so their slots load meanwhile.
    #[inline(always)]
    fn sort(
        &mut self,
        storage: &Storage,
        count: usize,
        key: impl Fn(usize) -> Option<JobKey>,
        rolls: &dyn Fn(u32) -> bool,
    ) {
        let hints = &mut self.plans.hints;
        hints.keys.extend((0..count).map(
            #[inline(always)]
            |job| {
                let key = key(job).unwrap_or(JobKey::NONE);
                key.parties.into_iter().for_each(|index| storage.prefetch_slot(index));
                key
            },
        ));
        hints.written.resize(count, Written::default());
        self.batcher.sort(&hints.keys, rolls);
    }

    /// Plans the hit of each of `count` jobs that has one.
    #[inline(always)]
    pub fn plan_hits<'a>(
        &mut self,
        context: PlanContext<'a>,
        count: usize,

        hit: impl Fn(usize) -> Option<Hit<'a>>,
    ) {
        // A small fight has a few hits of each definition in a tick.
        match count < WIDE {
            true => self.plan_hits_in::<NARROW>(context, count, hit),
            false => self.plan_hits_in::<WIDE>(context, count, hit),
        }
    }

    #[inline(always)]
    fn plan_hits_in<'a, const LANES: usize>(
        &mut self,
        context: PlanContext<'a>,
        count: usize,
        hit: impl Fn(usize) -> Option<Hit<'a>>,
    ) {
        // A batch is of captured sources or of live ones.
        let split = |variety| {
            let (number, crit_roll) = JobKey::split(variety);
            (
                context.rules.of(VersionIndex::<DamageId>::new((number / 2) as u16)),
                number % 2 == 1,
                crit_roll,
            )
        };
        self.sort(
            &context.state.storage,
            count,
            #[inline(always)]
            |job| {
                let hit = hit(job)?;
                let number = u32::from(hit.definition.held().number()) * 2
                    + u32::from(hit.captured.is_some());
                Some(JobKey::new(number, hit.inputs.crit_roll, indexes(hit.source, hit.target)))
            },
            &|variety| {
                let (rule, _, crit_roll) = split(variety);
                rule.rolling(crit_roll) == Rolling::InPlan
            },
        );
        let (Self { plans, batcher, least }, mut batch, mut hits) =
            (self, Batch::<LANES>::new(context.state), Hits::new());
        plans.hits.add_places(count);
        let keys = std::mem::take(&mut plans.hints.keys);
        batcher.plan(
            &keys,
            &mut batch,
            &mut hits,
            *least,
            #[inline(always)]
            |batch, hits, lane, job| {
                hits.set(context, batch, lane, &hit(job).expect("it has a key"))
            },
            |batch, hits, variety, jobs| {
                plans.jobs += jobs.len();
                let ((rule, is_captured, crit_roll), all) = (split(variety), batch.all);
                hits.rolling = rule.rolling(crit_roll);
                BatchPlanner { context, batch, hits, plans, jobs }.plan_hits(
                    rule,
                    is_captured,
                    all,
                    None,
                );
            },
        );
        plans.hints.keys = keys;
    }

    /// Plans the effect of each of `count` jobs that has one.
    #[inline(always)]
    pub fn plan_effects<'a>(
        &mut self,
        context: PlanContext<'a>,
        count: usize,
        job: impl Fn(usize) -> Option<EffectJob<'a>>,
    ) {
        // An area often has a few victims, and a step costs the same for all the lanes that there are.
        match count {
            ..=NARROW => self.plan_effects_in::<NARROW>(context, count, job),
            _ => self.plan_effects_in::<WIDE>(context, count, job),
        }
    }

    #[inline(never)]
    fn plan_effects_in<'a, const LANES: usize>(
        &mut self,
        context: PlanContext<'a>,
        count: usize,
        job: impl Fn(usize) -> Option<EffectJob<'a>>,
    ) {
        self.sort(
            &context.state.storage,
            count,
            #[inline(always)]
            |number| {
                let EffectJob { effect, target, application } = job(number)?;
                Some(JobKey::new(
                    effect.to_bits(),
                    application.crit_roll,
                    indexes(application.source, target),
                ))
            },
            &|variety| {
                let (effect, crit_roll) = JobKey::split(variety);
                effect_rolls(context.rules, EffectId::from_bits(effect), crit_roll)
            },
        );
        let (Self { plans, batcher, least }, mut batch, mut hits) =
            (self, Batch::<LANES>::new(context.state), Hits::new());
        plans.effects.add_places(count);
        let keys = std::mem::take(&mut plans.hints.keys);
        batcher.plan(
            &keys,
            &mut batch,
            &mut hits,
            *least,
            #[inline(always)]
            |batch, _, lane, number| {
                let EffectJob { target, application, .. } = job(number).expect("it has a key");
                application.set(batch, lane, Some(target));
            },
            |batch, hits, variety, jobs| {
                BatchPlanner { context, batch, hits, plans, jobs }
                    .plan_requested_effect(EffectId::from_bits(JobKey::split(variety).0))
            },
        );
        plans.hints.keys = keys;
    }

    /// Plans the activation of each of `count` jobs that has one.
    #[inline(always)]
    pub fn plan_activations<'a>(
        &mut self,
        context: PlanContext<'a>,
        count: usize,
        extent: Extent,
        job: impl Fn(usize) -> Option<Activation<'a>>,
    ) {
        self.sort(
            &context.state.storage,
            count,
            #[inline(always)]
            |number| {
                let Activation { ability, source, target, crit_roll, .. } = job(number)?;
                Some(JobKey::new(
                    ability.to_bits(),
                    crit_roll,
                    indexes(Some(source), target.unwrap_or(source)),
                ))
            },
            &|variety| {
                let (ability, crit_roll) = JobKey::split(variety);
                ability_rolls(context.rules, AbilityId::from_bits(ability), crit_roll)
            },
        );
        let (Self { plans, batcher, least }, mut batch, mut hits) =
            (self, Batch::<WIDE>::new(context.state), Hits::new());
        plans.activations.add_places(count);
        let keys = std::mem::take(&mut plans.hints.keys);
        batcher.plan(
            &keys,
            &mut batch,
            &mut hits,
            *least,
            #[inline(always)]
            |batch, _, lane, number| {
                let activation = job(number).expect("it has a key");
                activation.application().set(batch, lane, activation.target);
            },
            |batch, hits, variety, jobs| {
                BatchPlanner { context, batch, hits, plans, jobs }
                    .plan_ability(AbilityId::from_bits(JobKey::split(variety).0), extent)
            },
        );
        plans.hints.keys = keys;
    }
}

fn effect_rolls(rules: &Rules, effect: EffectId, crit_roll: f32) -> bool {
    let rule = rules.of(effect);
    rule.reads.rolls()
        || Payload::of_effect(rules, rule)
            .hit
            .is_some_and(|hit| !rule.is_persistent() && hit.rolling(crit_roll) == Rolling::InPlan)
}

fn ability_rolls(rules: &Rules, ability: AbilityId, crit_roll: f32) -> bool {
    let rule = rules.of(ability);
    let mut effects = rule.effects.effects.iter().filter_map(|&effect| rules.resolve(effect).ok());
    rule.reads.rolls() || effects.any(|effect| effect_rolls(rules, effect, crit_roll))
}

/// Takes one batch through its parts, and writes their plans.
struct BatchPlanner<'a, 'b, const LANES: usize> {
    context: PlanContext<'a>,
    batch: &'b mut Batch<'a, LANES>,
    hits: &'b mut Hits<LANES>,
    plans: &'b mut Plans,
    /// The job in each lane.
    jobs: &'b [u16],
}

/// Where a part's plans go, if not at their jobs' places: the first place, and the step between lanes.
type Places = Option<(usize, usize)>;

#[inline(always)]
fn place(places: Places, jobs: &[u16], lane: usize) -> usize {
    places.map_or(jobs[lane].into(), |(first, step)| first + lane * step)
}

impl<'a, const LANES: usize> BatchPlanner<'a, '_, LANES> {
    #[inline(never)]
    fn plan_ability(&mut self, ability: AbilityId, extent: Extent) {
        let (rules, Self { batch, plans, jobs, .. }) = (self.context.rules, &mut *self);
        let (rule, per_lane) = (rules.of(ability), usize::from(rules.of(ability).sampled));
        let first_word = plans.activations.add_words(jobs.len() * per_lane);
        let (places, words) = plans.activations.split_mut();
        let committing = plan_activations(batch, ability, extent, &mut words[first_word..]);
        let effects = if committing == 0 { 0 } else { rule.effects.effects.len() };
        let first_effect = plans.effects.add_places(jobs.len() * effects);
        for (lane, &job) in (0..LANES).zip(*jobs) {
            let (refusal, facts) =
                (batch.refusals[lane], batch.take_rolls(lane, rule.reads.rolls()));
            let (first_word, next) =
                ((first_word + lane * per_lane) as u32, (first_effect + lane * effects) as u32);
            places[usize::from(job)] = Plan {
                refusal,
                facts,
                first_word,
                next: if effects == 0 { NO_PLAN } else { next },
            };
        }
        (plans.reads, plans.jobs) =
            (plans.reads | rule.reads | ReadSet::PARAMS, plans.jobs + jobs.len());
        plans.hints.needs.caster = true;
        plans.hints.needs.rolls |= rule.reads.rolls();
        if let Some(&(cost, _)) = rule.costs.first() {
            self.hint(Around::Source, cost, self.batch.all, |written| &mut written.cost);
        }
        let mut lists = rule.effects.effects.iter().copied().take(effects).enumerate();
        let mut plan_list = |planner: &mut Self, count: usize| {
            for (offset, name) in lists.by_ref().take(count) {
                if let Ok(effect) = rules.resolve(name) {
                    planner.plan_effect(
                        effect,
                        committing & !planner.batch.refused,
                        Some((first_effect + offset, effects)),
                    );
                }
            }
        };
        if rule.effects.on_source > 0 {
            let targets = std::mem::replace(&mut self.batch.target, self.batch.source.clone());
            plan_list(self, rule.effects.on_source);
            self.batch.target = targets;
        }
        plan_list(self, effects);
    }

    #[inline(never)]
    fn plan_requested_effect(&mut self, effect: EffectId) {
        self.plans.jobs +=
            if self.context.rules.of(effect).has_prelude { 0 } else { self.jobs.len() };
        check_requests(self.batch, self.batch.all);
        self.plan_effect(effect, self.batch.all, None);
    }

    /// Some of the lanes in `mask` may have been refused by [`check_requests`].
    #[inline(never)]
    fn plan_effect(&mut self, effect: EffectId, mask: Mask, places: Places) {
        let (rules, Self { batch, hits, plans, jobs, .. }) = (self.context.rules, &mut *self);
        let rule = rules.of(effect);
        if rule.has_prelude {
            return;
        }
        let payload = Payload::of_effect(rules, rule);
        let (per_lane, hit) = (payload.words(), payload.hit.filter(|_| !rule.is_persistent()));
        let first_word = plans.effects.add_words(jobs.len() * per_lane);
        let (effects, words) = plans.effects.split_mut();
        batch.step = Refusal::FIRST_STEP;
        let applying = plan_effects(
            batch,
            rules,
            rule,
            mask & !batch.refused,
            &mut hits.source,
            &mut words[first_word..],
        );
        let first_hit = hit.filter(|_| applying != 0).map(|_| plans.hits.add_places(jobs.len()));
        each_lane::<LANES>(
            mask,
            #[inline(always)]
            |lane| {
                let (first_word, next) = (
                    (first_word + lane * per_lane) as u32,
                    first_hit.map_or(NO_PLAN, |first| (first + lane) as u32),
                );
                effects[place(places, jobs, lane)] =
                    Plan { first_word, next, ..effect_plan(batch, rule, applying, lane) };
            },
        );
        plans.reads |= effect_reads(rules, rule);
        plans.hints.needs.add_effect(rule);
        if let Some((hit, first)) = hit.zip(first_hit) {
            let values = Values::new(&mut words[first_word..], per_lane);
            each_lane::<LANES>(
                applying,
                #[inline(always)]
                |lane| {
                    hits.set_inputs(
                        batch,
                        lane,
                        payload.inputs(hit.authored, values.of(lane)),
                        hit.authored.type_of(values.of(lane)),
                    );
                },
            );
            hits.rolling = hit.rolling(batch.crit_rolls[0]);
            self.plan_hits(hit.rule, true, applying, Some((first, 1)));
        }
        let changed = rule.changes.iter().map(|change| change.attribute);
        if let Some(attribute) = changed
            .chain(rule.persistence.modifiers.iter().map(|modifier| modifier.attribute))
            .next()
        {
            self.hint(Around::Target, attribute, applying, |written| &mut written.change);
        }
    }

    #[inline(never)]
    fn plan_hits(&mut self, rule: &'a DamageRule, is_captured: bool, mask: Mask, places: Places) {
        let Self { context, batch, hits, plans, jobs } = self;
        let per_lane = StageWords::of_hit(rule, hits.rolling).count();
        let first_word = plans.hits.add_words(jobs.len() * per_lane);
        let ((planned, words), written) = (plans.hits.split_mut(), &mut plans.hints.written[..]);
        hits.plan(*context, batch, rule, is_captured, mask, &mut words[first_word..]);
        each_lane::<LANES>(
            mask,
            #[inline(always)]
            |lane| {
                planned[place(places, jobs, lane)] = Plan {
                    first_word: (first_word + lane * per_lane) as u32,
                    ..hits.plan_of(batch, lane)
                };
                written[usize::from(jobs[lane])].pools = [hits.health[lane], hits.shield[lane]];
            },
        );
        plans.reads |= rule.reads | shared_hit_reads(*context);
        plans.hints.needs.rolls |= hits.rolling != Rolling::Never;
        plans.hints.needs.triggers |= hits.may_trigger();
    }

    /// Notes where a party's `attribute` is, for the commit to load.
    #[inline]
    fn hint(
        &mut self,
        party: Around,
        attribute: AttributeId,
        mask: Mask,
        hint: impl Fn(&mut Written) -> &mut Address,
    ) {
        let (storage, mut addresses) = (&self.context.state.storage, [Address::default(); LANES]);
        each_lane::<LANES>(
            self.batch.parties(party).locate(storage, attribute, mask, &mut addresses),
            |lane| {
                *hint(&mut self.plans.hints.written[usize::from(self.jobs[lane])]) =
                    addresses[lane];
            },
        );
    }
}
