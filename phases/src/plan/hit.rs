//! The plan of a hit: all that does not depend on the target's health and shields.

use maniple_archetypes::{Address, Row};
use maniple_core::formula::damage::{Assessment, assess};
use maniple_core::formula::rare;
use maniple_core::rules::DamageRule;
use maniple_core::{DenialId, EventKind, Fault, ReadSet};

use super::plans::{PlanContext, Refusal};
use crate::read::capture::{missing_from_source, source_values};
use crate::read::entity_ref::EntityRef;
use crate::read::hit::Hit;
use crate::state::rows::{locate, require};

/// The steps of a hit's plan, in the order of their faults.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HitStep {
    /// Handles and numbers. The policies are asked next.
    Admission,
    /// The built-in policy with this index. The commit words the fault.
    Policy(u8),
    /// The target's tags. Its health is checked next.
    Tags,
    Assessment,
    Stage(u16),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HitPlan {
    /// With stages, its final damage is what the pure ones leave.
    pub assessment: Assessment,
    pub health: Address,
    /// Without a shield it is that of health.
    pub shield: Address,
    pub refusal: Refusal<HitStep>,
    /// Whether a party has a trigger that the hit or its writes could fire.
    pub may_trigger: bool,
}

/// What the plan of any hit reads, beside what its rule names.
#[inline]
pub(crate) fn shared_hit_reads(context: PlanContext) -> ReadSet {
    let judged = context.policies.iter().map(|policy| ReadSet::attribute(policy.attribute()));
    ReadSet::INSTANCES.only_if(context.rules.grants_triggers) | judged.collect()
}

/// Plans all of a hit but its stages. The rows are `None` for a party that is absent or gone.
// Callers build the hit from a few numbers, and most of it then folds away.
#[inline(always)]
pub(crate) fn assess_hit(
    context: PlanContext,
    hit: &Hit,
    source: Option<Row>,
    target: Option<Row>,
) -> HitPlan {
    let nowhere = Address::NOWHERE;
    let mut plan = HitPlan {
        assessment: Assessment::default(),
        health: nowhere,
        shield: nowhere,
        refusal: Refusal::NONE,
        may_trigger: false,
    };
    if let Err((step, fault)) = fill(context, hit, source, target, &mut plan) {
        plan.refusal = Refusal::at(step, fault);
    }
    plan
}

#[inline(always)]
fn fill(
    context: PlanContext,
    hit: &Hit,
    source: Option<Row>,
    target: Option<Row>,
    plan: &mut HitPlan,
) -> Result<(), (HitStep, Fault)> {
    let (PlanContext { state, rules, policies }, rule) = (context, hit.rule);
    let row = admit(hit, source, target).map_err(|fault| (HitStep::Admission, fault))?;
    let unit = EntityRef { state, entity: hit.target, row };
    if let Some(index) = policies.iter().position(|policy| policy.denies(state, hit)) {
        return Err((HitStep::Policy(index as u8), Fault::policy_denied(DenialId::from_bits(0))));
    }
    pass_tags(rule, unit).map_err(|fault| (HitStep::Tags, fault))?;
    let read = |address| state.storage.read(address);
    let values = match hit.captured {
        Some((values, _)) => Some(values),
        None => match source.and_then(|row| row.as_source(hit.definition)) {
            Some(addresses) => Some(source_values(rule, |index| read(addresses[index]))),
            None => (rule.source_reads == ReadSet::NONE).then(|| source_values(rule, |_| 0.0)),
        },
    };
    let (Some([health, shield, defence]), Some(values)) = (row.as_target(hit.definition), values)
    else {
        let fault = first_missing(rule, source, row, hit.captured.is_some());
        plan.health = row.value(rule.health).ok_or((HitStep::Tags, fault))?;
        return Err((HitStep::Assessment, fault));
    };
    (plan.health, plan.shield) = (health, shield);
    let defence = rule.picks[3].of(read(defence));
    plan.assessment = assess(&rule.constants, &hit.inputs, &values, defence)
        .map_err(|fault| (HitStep::Assessment, fault))?;
    if rules.triggered.intersects(HIT_EVENTS) {
        let source = hit.source.and_then(|entity| {
            Some(EntityRef { state, entity, row: source.or_else(|| state.storage.row(entity))? })
        });
        plan.may_trigger = unit.has_trigger_on(HIT_EVENTS)
            || source.is_some_and(|source| source.has_trigger_on(HIT_EVENTS));
    }
    Ok(())
}

/// What a hit that kills no one can publish.
const HIT_EVENTS: [EventKind; 2] = [EventKind::DamageApplied, EventKind::AttributeChanged];

#[inline(always)]
fn admit<'a>(hit: &Hit, source: Option<Row>, target: Option<Row<'a>>) -> Result<Row<'a>, Fault> {
    let target = target.ok_or_else(|| rare(Fault::StaleTarget))?;
    require(
        source.is_some() || hit.source.is_none() || hit.captured.is_some(),
        Fault::StaleSource,
    )?;
    require(hit.context.is_none_or(|context| context.is_finite()), Fault::NonFinite)?;
    hit.inputs.check()?;
    require(hit.source != Some(hit.target) || hit.rule.allow_self, Fault::SelfDamage)?;
    Ok(target)
}

#[inline]
fn pass_tags(rule: &DamageRule, target: EntityRef) -> Result<(), Fault> {
    if rule.tag_shortcut.passes(target.row.tag_summary()) {
        return Ok(());
    }
    target.pass_gate(&rule.gate)?;
    require(!rule.reject_dead || target.first_match(&rule.death_tag).is_none(), Fault::TargetDead)
}

#[cold]
fn first_missing(rule: &DamageRule, source: Option<Row>, target: Row, is_captured: bool) -> Fault {
    let of_target = |attribute| locate(target, attribute).err();
    let of_source = || if is_captured { None } else { missing_from_source(rule, source) };
    let missing =
        rule.writes().find_map(of_target).or_else(of_source).or_else(|| of_target(rule.defence?));
    missing.expect("a party lacks a value")
}
