//! The read-only steps of a hit, in the order of their faults. The direct call and the bulk path are
//! both made of these.

use maniple_archetypes::{Address, Row};
use maniple_core::formula::damage::{Assessment, Landing, SourceValues, assess};
use maniple_core::rules::{DamageRule, Rules, SourceValue};
use maniple_core::{Cause, DamageId, DamageOutcome, DeathResult, Entity, Error, Fault};

use super::BareHit;
use crate::attributes::locate;
use crate::transaction::require;
use crate::{CapturedSource, EntityRef, View};

/// Who a hit is between. The source is `None` if it is captured, or if there is none.
#[derive(Clone, Copy)]
pub(super) struct Parties<'a> {
    pub target: EntityRef<'a>,
    pub source: Option<Row<'a>>,
}

/// Where a target's health and shield are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pools {
    pub health: Address,
    pub shield: Option<Address>,
}

/// The checks that come before the policies.
#[inline(always)]
pub(super) fn admit<'a>(
    state: &'a View,
    rule: &DamageRule,
    hit: &BareHit,
    captured: bool,
) -> Result<Parties<'a>, Fault> {
    let target = state.get(hit.target).ok_or(Fault::StaleTarget)?;
    let source = match hit.source {
        Some(source) if !captured => Some(state.source_row(source)?),
        _ => None,
    };
    hit.inputs.check()?;
    require(hit.source != Some(hit.target) || rule.allow_self, Fault::SelfDamage)?;
    Ok(Parties { target, source })
}

/// The checks of the target's tags.
#[inline(always)]
pub(super) fn pass_tags(rule: &DamageRule, target: EntityRef) -> Result<(), Fault> {
    target.pass_gate(&rule.gate)?;
    require(!rule.reject_dead || target.first_match(&rule.death_tag).is_none(), Fault::TargetDead)
}

#[inline(always)]
pub(super) fn pass_health(rule: &DamageRule, health: f32) -> Result<(), Fault> {
    require(health > 0.0 || !rule.reject_dead, Fault::TargetDead)
}

/// Works a hit out as far as its final damage. It reads neither health nor the shield.
#[inline(always)]
pub(super) fn work_out(
    rule: &DamageRule,
    hit: &BareHit,
    Parties { target, source }: Parties,
    captured: Option<&CapturedSource>,
) -> Result<(Pools, Assessment), Fault> {
    let health = locate(target.row, rule.health)?;
    let shield = rule.shield.map(|shield| locate(target.row, shield)).transpose()?;
    let source = match captured {
        Some(captured) => captured.values,
        None => read_source(target.state, rule, source)?,
    };
    let defence = rule.defence.map_or(Ok(0.0), |defence| target.state.read(target.row, defence))?;
    Ok((Pools { health, shield }, assess(&rule.constants, &hit.inputs, &source, defence)?))
}

#[inline(always)]
fn read_source(
    state: &View,
    rule: &DamageRule,
    source: Option<Row>,
) -> Result<SourceValues, Fault> {
    let read = |place: usize| match rule.source_values[place] {
        SourceValue::Constant(value) => Ok(value),
        SourceValue::Attribute(attribute) => {
            state.read(source.ok_or(Fault::SourceRequired)?, attribute)
        }
    };
    Ok(SourceValues { power: read(0)?, crit_chance: read(1)?, crit_multiplier: read(2)? })
}

/// The outcome of a hit that killed no one and has no actor, cause or context.
#[inline]
pub(super) fn plain_outcome(
    rule: &DamageRule,
    (definition, target, source): (DamageId, Entity, Option<Entity>),
    assessment: &Assessment,
    landing: &Landing,
) -> DamageOutcome {
    let Assessment {
        requested,
        power,
        crit_chance,
        crit_multiplier,
        pre_mitigation,
        mitigation,
        final_damage,
        critical,
    } = *assessment;
    let Landing { shield_before, shield_after, health_before, health_after, overkill } = *landing;
    let (shield_damage, health_damage) =
        (shield_before - shield_after, health_before - health_after);
    #[rustfmt::skip]
    let outcome = DamageOutcome::internal_new(
        target, source, definition,
        requested, power, crit_chance, crit_multiplier, critical, pre_mitigation, mitigation, final_damage,
        shield_before, shield_after, shield_damage, health_before, health_after, health_damage, overkill,
        landing.killed(), false, rule.on_death, DeathResult::None, None,
        None, None, Cause::default(), None,
    );
    outcome
}

impl View {
    /// Copies what `definition` reads from `source`, for
    /// [`Damage::with_captured_source`](crate::Damage::with_captured_source).
    ///
    /// # Errors
    /// `definition_changed`, `stale_source`, `missing_attribute`.
    pub fn capture_source(
        &self,
        definition: DamageId,
        source: Entity,
    ) -> Result<CapturedSource, Error> {
        let rules = self.definitions.rules();
        let captured =
            rules.current(definition).and_then(|_| self.capture(rules, definition, Some(source)));
        captured.map_err(|fault| self.explain(fault))
    }

    #[inline]
    pub(crate) fn capture(
        &self,
        rules: &Rules,
        definition: DamageId,
        entity: Option<Entity>,
    ) -> Result<CapturedSource, Fault> {
        let rule = rules.of(definition);
        let row = entity.map(|entity| self.source_row(entity)).transpose()?;
        let values = read_source(self, rule, row)?;
        let mut carried = [CapturedSource::NOT_CARRIED; _];
        for (value, &attribute) in carried.iter_mut().zip(&rule.carry) {
            *value = row.and_then(|row| self.read(row, attribute).ok()).unwrap_or(*value);
        }
        Ok(CapturedSource { definition, entity, values, carried })
    }
}
