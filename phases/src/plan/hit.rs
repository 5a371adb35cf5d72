//! The plan of a hit: all that does not depend on the target's health and shields.

use maniple_archetypes::Address;
use maniple_core::formula::damage::{Assessment, Inputs, NO_ROLL, assess};
use maniple_core::formula::{blend, rare};
use maniple_core::rules::{DamageRule, MagnitudeRule, Rolling};
use maniple_core::{Around, Context, DenialId, Entity, EventKind, Fault, ReadSet, TagId};

use super::gamble::Gamble;
use super::plans::{Plan, PlanContext};
use super::source::SourceColumns;
use super::stages::{FIRST_STAGE_STEP, ROLL_WORDS, StageWords, plan_stages};
use crate::host::policy::{DenyIfSame, MOST_POLICIES};
use crate::read::batch::{Batch, Refusal, Rolls};
use crate::read::entity_ref::EntityRef;
use crate::read::formulas::sample;
use crate::read::hit::Hit;
use crate::read::lanes::{Mask, each_lane, has_lane, in_vectors, lanes_where};
use crate::read::parties::Parties;
use crate::requests::damage::CapturedSource;
use crate::state::rows::require;

/// The steps of a hit's plan, in the order of their faults.
pub(crate) struct HitStep;

impl HitStep {
    /// Handles and numbers. The host's policies are asked next.
    pub const ADMISSION: u32 = Refusal::FIRST_STEP;
    /// The first built-in policy, which the others follow. The commit words their faults.
    pub const POLICIES: u32 = Self::ADMISSION + 1;
    /// The target's tags, and whether it has health. The commit checks its health next.
    pub const TAGS: u32 = Self::POLICIES + MOST_POLICIES as u32;
    pub const ASSESSMENT: u32 = Self::TAGS + 1;
    /// The first stage, which the others follow.
    pub const STAGES: u32 = FIRST_STAGE_STEP;
}

/// What a refused hit did not come to is left as the default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct HitFacts {
    /// With stages, its final damage is what the pure ones leave.
    pub assessment: Assessment,
    pub health: Address,
    /// Without a shield it is that of health.
    pub shield: Address,
    /// Whether a party has a trigger that the hit or its writes could fire, or the target has a ward.
    pub may_trigger: bool,
    pub rolling: Rolling,
}

/// What a hit that kills no one can publish.
const HIT_EVENTS: [EventKind; 2] = [EventKind::DamageApplied, EventKind::AttributeChanged];

/// What the plan of any hit reads, beside what its rule names.
#[inline]
pub(crate) fn shared_hit_reads(context: PlanContext) -> ReadSet {
    let judged = context.policies.iter().map(|policy| ReadSet::attribute(policy.attribute()));
    ReadSet::INSTANCES.only_if(context.rules.grants_triggers | context.rules.has_wards)
        | judged.collect()
}

/// Whether the plan of a hit with this rule looks at a source that is captured.
#[inline]
pub(crate) fn needs_captured_source(context: PlanContext, rule: &DamageRule) -> bool {
    rule.stages_need_source
        || !context.policies.is_empty()
        || context.rules.triggered.intersects(HIT_EVENTS)
}

/// The hits of a batch. Their critical rolls, penetration and types are among the batch's own columns.
pub(crate) struct Hits<const LANES: usize> {
    amounts: [f32; LANES],
    bypasses: [f32; LANES],
    crit_rolls: [f32; LANES],
    pub source: SourceColumns<LANES>,
    /// The numbers of the assessments, and which are critical.
    assessed: [[f32; LANES]; 6],
    critical: [u32; LANES],
    pub health: [Address; LANES],
    pub shield: [Address; LANES],
    triggering: Mask,
    /// It is the same for all of a batch.
    pub rolling: Rolling,
}

impl<const LANES: usize> Hits<LANES> {
    #[inline(always)]
    pub fn new() -> Self {
        let (zeros, nowhere) = ([0.0; LANES], [Address::default(); LANES]);
        Self {
            amounts: zeros,
            bypasses: zeros,
            crit_rolls: zeros,
            source: SourceColumns::new(),
            assessed: [zeros; _],
            critical: [0; LANES],
            health: nowhere,
            shield: nowhere,
            triggering: 0,
            rolling: Rolling::Never,
        }
    }

    #[inline(always)]
    pub fn set_inputs(
        &mut self,
        batch: &mut Batch<LANES>,
        lane: usize,
        inputs: Inputs,
        damage_type: Option<TagId>,
    ) {
        (self.amounts[lane], self.bypasses[lane], self.crit_rolls[lane]) =
            (inputs.amount, inputs.shield_bypass, inputs.crit_roll);
        (batch.penetration[lane], batch.damage_types[lane]) =
            (inputs.penetration, damage_type.map_or(u32::MAX, TagId::to_bits));
    }

    /// Puts all of `hit` in a lane.
    #[inline(always)]
    pub fn set<'a>(
        &mut self,
        context: PlanContext,
        batch: &mut Batch<'a, LANES>,
        lane: usize,
        hit: &Hit<'a>,
    ) {
        let source = hit.source.filter(|_| {
            hit.captured.is_none()
                || needs_captured_source(context, hit.rule)
                || hit.rolling() != Rolling::Never
        });
        batch.set(lane, source, Some(hit.target), hit.context.map(|context| &**context));
        // A source that is not looked up can still be the target.
        batch.source.entities[lane] = hit.source;
        self.set_inputs(batch, lane, hit.inputs, hit.damage_type);
        if let Some((values, carried)) = hit.captured {
            self.source.set(lane, values);
            for (index, column) in batch.carried.iter_mut().enumerate().take(hit.rule.carry.len()) {
                column[lane] = carried.get(index).copied().unwrap_or(CapturedSource::NOT_CARRIED);
            }
        }
    }

    #[inline(always)]
    fn inputs(&self, batch: &Batch<LANES>, lane: usize) -> Inputs {
        Inputs {
            amount: self.amounts[lane],
            penetration: batch.penetration[lane],
            crit_roll: self.crit_rolls[lane],
            shield_bypass: self.bypasses[lane],
        }
    }

    /// Plans the hits in `mask`. Each has the words of its planned stages in `words`.
    #[inline]
    pub fn plan<'a>(
        &mut self,
        context: PlanContext,
        batch: &mut Batch<'a, LANES>,
        rule: &'a DamageRule,
        is_captured: bool,
        mut mask: Mask,
        words: &mut [u32],
    ) {
        batch.carry = if is_captured { &rule.carry } else { &[] };
        let (all, kept) = (mask, StageWords::of_hit(rule, self.rolling));
        mask = self.admit(batch, rule, is_captured, mask);
        for (step, policy) in (HitStep::POLICIES..).zip(context.policies) {
            batch.step = step;
            mask = judge(batch, policy, mask);
        }
        batch.step = HitStep::TAGS;
        let doubtful = batch.fails_shortcut(Around::Target, rule.tag_shortcut);
        mask = batch.run_on(mask, doubtful, |batch, lane| {
            pass_tags(rule, batch.target.unit(batch.state, lane))
        });
        let found = batch.target.locate(&batch.state.storage, rule.health, mask, &mut self.health);
        mask = batch.require(mask, found, Fault::missing_attribute(rule.health));
        batch.step = HitStep::ASSESSMENT;
        mask = self.assess(batch, rule, is_captured, mask, words);
        self.triggering = if context.rules.triggered.intersects(HIT_EVENTS) {
            find_triggers(context, batch, mask)
        } else {
            0
        };
        if context.rules.has_wards {
            each_lane::<LANES>(mask, |lane| {
                self.triggering |=
                    Mask::from(batch.target.unit(batch.state, lane).is_warded()) << lane
            });
        }
        if rule.planned_stages > 0 {
            plan_stages(batch, rule, 0, &kept, mask, words);
        }
        if self.rolling == Rolling::InPlan {
            kept.keep_rolls(batch, all, words);
        }
        batch.carry = &[];
    }

    #[inline(always)]
    fn admit(
        &self,
        batch: &mut Batch<LANES>,
        rule: &DamageRule,
        is_captured: bool,
        mut mask: Mask,
    ) -> Mask {
        batch.step = HitStep::ADMISSION;
        mask = batch.require(mask, batch.target.present, Fault::StaleTarget);
        if !is_captured {
            mask =
                batch.require(mask, batch.source.present | !batch.source.named, Fault::StaleSource);
        }
        mask = batch.check_contexts(mask);
        let (doubtful, distinct) = in_vectors::<LANES, _>(
            #[inline(always)]
            || {
                let bits = |parties: &Parties<LANES>, lane: usize| {
                    parties.entities[lane].map_or(0, Entity::to_bits)
                };
                (
                    lanes_where::<LANES>(|lane| !self.inputs(batch, lane).are_plainly_sound()),
                    lanes_where::<LANES>(|lane| {
                        bits(&batch.source, lane) != bits(&batch.target, lane)
                    }),
                )
            },
        );
        mask = batch.run_on(mask, doubtful, |batch, lane| self.inputs(batch, lane).check());
        if rule.allow_self { mask } else { batch.require(mask, distinct, Fault::SelfDamage) }
    }

    /// Leaves the damage so far in the batch.
    #[inline(always)]
    fn assess(
        &mut self,
        batch: &mut Batch<LANES>,
        rule: &DamageRule,
        is_captured: bool,
        mut mask: Mask,
        words: &mut [u32],
    ) -> Mask {
        let (storage, mut defence) = (&batch.state.storage, [0.0; LANES]);
        self.shield = self.health;
        if let Some(shield) = rule.shield {
            let found = batch.target.locate(storage, shield, mask, &mut self.shield);
            mask = batch.require(mask, found, Fault::missing_attribute(shield));
        }
        if !is_captured {
            mask = self.source.read(batch, rule, mask);
        }
        if let Some(attribute) = rule.defence {
            let found = batch.target.read_or_recall(batch.state, attribute, mask, &mut defence);
            mask = batch.require(mask, found, Fault::missing_attribute(attribute));
        }
        match self.rolling {
            Rolling::Never => {}
            Rolling::AtCommit => self.plan_gambles(batch, rule, &defence, mask, words),
            Rolling::InPlan => self.roll_criticals(batch, mask),
        }
        let finite = in_vectors::<LANES, _>(
            #[inline(always)]
            || {
                let (constants, mut finite) = (rule.constants, [0; LANES]);
                for lane in 0..LANES {
                    let (assessment, is_finite) = assess(
                        &constants,
                        &self.inputs(batch, lane),
                        &self.source.of(lane),
                        defence[lane],
                    );
                    let Assessment {
                        requested,
                        power,
                        crit_chance,
                        crit_multiplier,
                        pre_mitigation,
                        mitigation,
                        final_damage,
                        critical,
                    } = assessment;
                    for (column, value) in self.assessed.iter_mut().zip([
                        requested,
                        power,
                        crit_chance,
                        crit_multiplier,
                        pre_mitigation,
                        mitigation,
                    ]) {
                        column[lane] = value;
                    }
                    // A rule with stages has no mitigation and no minimum, so they begin with all of it.
                    (batch.damage[lane], self.critical[lane], finite[lane]) =
                        (final_damage, critical.into(), u32::from(is_finite));
                }
                lanes_where::<LANES>(|lane| finite[lane] != 0)
            },
        );
        batch.require(mask, finite, Fault::NonFinite)
    }

    /// Writes the gamble of each hit in `mask`.
    #[inline(never)]
    fn plan_gambles(
        &self,
        batch: &mut Batch<LANES>,
        rule: &DamageRule,
        defence: &[f32; LANES],
        mask: Mask,
        words: &mut [u32],
    ) {
        let mut gambles = [[0.0; LANES]; 3];
        in_vectors::<LANES, _>(
            #[inline(always)]
            || {
                for lane in 0..LANES {
                    let lucky = Inputs { crit_roll: 0.0, ..self.inputs(batch, lane) };
                    let (hit, is_finite) =
                        assess(&rule.constants, &lucky, &self.source.of(lane), defence[lane]);
                    let final_damage = f32::from_bits(blend(
                        is_finite,
                        [hit.final_damage, f32::INFINITY].map(f32::to_bits),
                    ));
                    [gambles[0][lane], gambles[1][lane], gambles[2][lane]] =
                        [hit.crit_chance, hit.pre_mitigation, final_damage];
                }
            },
        );
        let kept = bytemuck::cast_slice_mut(words.as_chunks_mut::<ROLL_WORDS>().0);
        each_lane::<LANES>(
            mask,
            #[inline(always)]
            |lane| {
                let [chance, pre_mitigation, final_damage] =
                    gambles.each_ref().map(|column| column[lane]);
                kept[lane] = Gamble {
                    chance,
                    pre_mitigation,
                    final_damage,
                    by_source: has_lane(batch.source.present, lane).into(),
                };
                batch.skip_rolls(lane, (chance > 0.0).into());
            },
        );
    }

    /// Rolls for the hits that were given no roll, and have a chance.
    #[inline]
    fn roll_criticals(&mut self, batch: &mut Batch<LANES>, mask: Mask) {
        let needs_roll =
            |lane| (self.crit_rolls[lane] == NO_ROLL) & (self.source.of(lane).crit_chance > 0.0);
        let rolling = mask
            & in_vectors::<LANES, _>(
                #[inline(always)]
                || lanes_where::<LANES>(needs_roll),
            );
        each_lane::<LANES>(rolling, |lane| self.crit_rolls[lane] = batch.dice[lane].fraction());
    }

    /// The plan of one of the lanes that were planned.
    #[inline(always)]
    pub fn plan_of(&self, batch: &Batch<LANES>, lane: usize) -> Plan<HitFacts> {
        let refusal = batch.refusals[lane];
        if refusal.step < HitStep::STAGES {
            let health = if refusal.step == HitStep::ASSESSMENT {
                self.health[lane]
            } else {
                Address::default()
            };
            return rare(Plan::new(
                refusal,
                HitFacts { health, rolling: self.rolling, ..HitFacts::default() },
            ));
        }
        let [requested, power, crit_chance, crit_multiplier, pre_mitigation, mitigation] =
            self.assessed.each_ref().map(|column| column[lane]);
        let (final_damage, critical) = (batch.damage[lane], self.critical[lane] != 0);
        let assessment = Assessment {
            requested,
            power,
            crit_chance,
            crit_multiplier,
            pre_mitigation,
            mitigation,
            final_damage,
            critical,
        };
        Plan::new(
            refusal,
            HitFacts {
                assessment,
                health: self.health[lane],
                shield: self.shield[lane],
                may_trigger: has_lane(self.triggering, lane),
                rolling: self.rolling,
            },
        )
    }

    #[inline]
    pub fn may_trigger(&self) -> bool {
        self.triggering != 0
    }
}

#[inline(never)]
fn judge<const LANES: usize>(batch: &mut Batch<LANES>, policy: &DenyIfSame, mask: Mask) -> Mask {
    let (mut ours, mut theirs) = ([0.0; LANES], [0.0; LANES]);
    let with_ours = batch.read(Around::Source, policy.attribute(), mask, &mut ours);
    let with_both = batch.read(Around::Target, policy.attribute(), with_ours, &mut theirs);
    let denied =
        with_both & lanes_where::<LANES>(|lane| DenyIfSame::denies(ours[lane], theirs[lane]));
    batch.require(mask, !denied, Fault::policy_denied(DenialId::from_bits(0)))
}

fn pass_tags(rule: &DamageRule, target: EntityRef) -> Result<(), Fault> {
    target.pass_gate(&rule.gate)?;
    require(!rule.reject_dead || target.first_match(&rule.death_tag).is_none(), Fault::TargetDead)
}

#[inline]
fn find_triggers<const LANES: usize>(
    PlanContext { state, rules, .. }: PlanContext,
    batch: &Batch<LANES>,
    mask: Mask,
) -> Mask {
    let mut triggering = 0;
    for parties in [&batch.source, &batch.target] {
        triggering |= parties
            .with_template(rules, mask, |template| template.triggered.intersects(HIT_EVENTS));
        each_lane::<LANES>(
            if rules.grants_triggers { mask & parties.present } else { 0 },
            |lane| {
                triggering |=
                    Mask::from(parties.unit(state, lane).has_trigger_on(HIT_EVENTS)) << lane;
            },
        );
    }
    triggering
}

/// Plans one hit. `words` are as many as its planned stages take.
#[inline(never)]
pub(crate) fn plan_hit(context: PlanContext, hit: &Hit, words: &mut [u32]) -> Plan<HitFacts> {
    let (mut batch, mut hits) = (Batch::new(context.state), Hits::new());
    hold_hit(context, &mut batch, &mut hits, hit);
    hits.plan(context, &mut batch, hit.rule, hit.captured.is_some(), 1, words);
    hits.plan_of(&batch, 0)
}

/// Plans the stage at `index` of a hit that has come to `damage`.
pub(crate) fn plan_late_stage(
    context: PlanContext,
    hit: &Hit,
    index: usize,
    damage: f32,
    words: &mut [u32],
) -> Result<(), Fault> {
    let mut batch = Batch::new(context.state);
    hold_hit(context, &mut batch, &mut Hits::new(), hit);
    (batch.damage, batch.carry) =
        ([damage], if hit.captured.is_some() { &hit.rule.carry[..] } else { &[] });
    let kept = StageWords::of_stage(index);
    plan_stages(&mut batch, hit.rule, index, &kept, 1, words);
    kept.keep_rolls(&mut batch, 1, words);
    batch.refusals[0].any()
}

#[inline(always)]
fn hold_hit<'a>(context: PlanContext, batch: &mut Batch<'a, 1>, hits: &mut Hits<1>, hit: &Hit<'a>) {
    hits.set(context, batch, 0, hit);
    batch.seal(1);
    hits.rolling = hit.rolling();
    if hits.rolling == Rolling::InPlan {
        batch.start_rolling(0, None);
    }
}

/// The value of one of a ward's magnitudes, in a hit that has come to `damage`. The parameters of its instance
/// come before those of the hit.
pub(crate) fn sample_in_hit(
    context: PlanContext,
    (hit, damage): (&Hit, f32),
    magnitude: &MagnitudeRule,
    own: Option<&Context>,
) -> (Option<f32>, Rolls) {
    let (mut batch, mut value) = (Batch::new(context.state), [0.0]);
    batch.hold(hit.source, Some(hit.target), own, magnitude.reads());
    (batch.granted, batch.damage, batch.penetration) =
        ([hit.context.map(|context| &**context)], [damage], [hit.inputs.penetration]);
    let is_sound = sample(&mut batch, magnitude, 1, &mut value) != 0;
    (is_sound.then_some(value[0]), batch.take_rolls(0, magnitude.reads().rolls()))
}
