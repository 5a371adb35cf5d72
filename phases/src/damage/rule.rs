//! The read-only steps of a hit, in the order of their faults. The direct call and the bulk path are
//! both made of these.

use maniple_archetypes::{Address, Row, Storage};
use maniple_core::formula::damage::{Assessment, Inputs, Landing, SourceValues, assess};
use maniple_core::rules::{DamageRule, Rules};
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

/// Where the values of a hit are. Those that its definition does not use are somewhere harmless.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Places {
    pub health: Address,
    pub shield: Address,
    pub defence: Address,
    pub source: [Address; 3],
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
    if rule.tag_shortcut.passes(target.row.tag_summary()) {
        return Ok(());
    }
    target.pass_gate(&rule.gate)?;
    require(!rule.reject_dead || target.first_match(&rule.death_tag).is_none(), Fault::TargetDead)
}

#[inline(always)]
pub(super) fn pass_health(rule: &DamageRule, health: f32) -> Result<(), Fault> {
    require(health > 0.0 || !rule.reject_dead, Fault::TargetDead)
}

/// Finds the values of a hit, unless one is missing.
#[inline(always)]
pub(super) fn place(
    rule: &DamageRule,
    hit: &BareHit,
    parties: Parties,
    captured: bool,
) -> Option<Places> {
    let [health, shield, defence] = parties.target.row.as_target(hit.definition())?;
    let source = match parties.source {
        Some(source) => source.as_source(hit.definition())?,
        None if captured || rule.source_reads().next().is_none() => [health; 3],
        None => return None,
    };
    Some(Places { health, shield, defence, source })
}

/// Why [`place`] found nothing.
#[cold]
pub(super) fn first_missing(
    rule: &DamageRule,
    Parties { target, source }: Parties,
    captured: bool,
) -> Fault {
    let of_target = |attribute| locate(target.row, attribute).err();
    let of_source = || if captured { None } else { missing_from_source(rule, source) };
    let missing =
        rule.writes().find_map(of_target).or_else(of_source).or_else(|| of_target(rule.defence?));
    missing.unwrap_or(Fault::DefinitionChanged)
}

#[cold]
fn missing_from_source(rule: &DamageRule, source: Option<Row>) -> Option<Fault> {
    rule.source_reads().find_map(|read| {
        source.ok_or(Fault::SourceRequired).and_then(|row| locate(row, read)).err()
    })
}

#[inline(always)]
fn pick_source(rule: &DamageRule, read: impl Fn(usize) -> f32) -> SourceValues {
    let pick = |place: usize| rule.picks[place].of(read(place));
    SourceValues { power: pick(0), crit_chance: pick(1), crit_multiplier: pick(2) }
}

/// Works a hit out as far as its final damage. It reads neither health nor the shield.
#[inline(always)]
pub(super) fn work_out(
    storage: &Storage,
    rule: &DamageRule,
    inputs: &Inputs,
    places: &Places,
    captured: Option<&CapturedSource>,
) -> Result<Assessment, Fault> {
    let source = match captured {
        Some(captured) => captured.values,
        None => pick_source(rule, |place| storage.read(places.source[place])),
    };
    assess(&rule.constants, inputs, &source, rule.picks[3].of(storage.read(places.defence)))
}

/// The outcome of a hit that killed no one and has no actor, cause or context.
#[inline(always)]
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
        None, None, None, None, Cause::default(), None,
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

    #[inline(always)]
    pub(crate) fn capture(
        &self,
        rules: &Rules,
        definition: DamageId,
        entity: Option<Entity>,
    ) -> Result<CapturedSource, Fault> {
        let rule = rules.of(definition);
        let row = entity.map(|entity| self.source_row(entity)).transpose()?;
        let values = match row.and_then(|row| row.as_source(definition)) {
            Some(places) => pick_source(rule, |place| self.storage.read(places[place])),
            None => missing_from_source(rule, row).map_or(Ok(pick_source(rule, |_| 0.0)), Err)?,
        };
        let mut carried = [CapturedSource::NOT_CARRIED; _];
        for (value, &attribute) in carried.iter_mut().zip(&rule.carry) {
            *value = row.and_then(|row| self.read(row, attribute).ok()).unwrap_or(*value);
        }
        Ok(CapturedSource { definition, entity, values, carried })
    }
}
