//! The body of an effect: what an instant one does once, and a persistent one at each pulse.

use maniple_core::rules::{AreaRule, EffectRule};
use maniple_core::{EffectId, Entity, Fault, InstanceId};

use super::attributes::change_attribute;
use super::hit::deal_hit;
use super::tags::change_tag;
use super::transaction::Transaction;
use crate::plan::area::{area_selector, select_victims};
use crate::plan::effect::Application;
use crate::plan::piece::PlanRef;
use crate::read::hit::Hit;
use crate::state::captures::CapturedHitRef;

/// What a body runs with.
#[derive(Clone, Copy)]
pub(crate) struct EffectBody<'a> {
    pub effect: EffectId,
    pub rule: &'a EffectRule,
    pub target: Entity,
    pub source: Option<Entity>,
    /// The instance that pulses, and its stacks.
    pub instance: Option<(InstanceId, u16)>,
    pub values: &'a [f32],
    pub hit: Option<CapturedHitRef<'a>>,
}

/// Runs all of a body but its projectile and its area. `ahead` is the plan of its hit.
#[inline(always)]
pub(crate) fn run_body(
    tx: &mut Transaction,
    body: &EffectBody,
    ahead: PlanRef,
) -> Result<(), Fault> {
    let (rule, stacks) = (body.rule, body.instance.map_or(1, |(_, stacks)| stacks));
    if rule.touches_target {
        write_changes(tx, rule, body.target, body.values, stacks)?;
    }
    tx.journal.author = body.source;
    if let Some((authored, captured)) = rule.damage.as_ref().zip(body.hit) {
        let mut hit = Hit::authored(tx.rules, authored, body.values, captured, body.target)
            .with_stacks(stacks);
        (hit.effect, hit.instance) = (Some(body.effect), body.instance.map(|(id, _)| id));
        deal_hit(tx, &hit, ahead, None)?;
    }
    Ok(())
}

#[inline(never)]
fn write_changes(
    tx: &mut Transaction,
    rule: &EffectRule,
    target: Entity,
    values: &[f32],
    stacks: u16,
) -> Result<(), Fault> {
    for change in &rule.changes {
        change_attribute(tx, target, change.attribute, change.op, change.operand(values, stacks))?;
    }
    for &tag in &rule.remove_tags {
        change_tag(tx, target, tag, -1, 0)?;
    }
    for &tag in &rule.add_tags {
        change_tag(tx, target, tag, 1, 0)?;
    }
    Ok(())
}

/// Asks for an area's effects on the entities that it selects.
#[inline(never)]
pub(crate) fn spread(
    tx: &mut Transaction,
    area: &AreaRule,
    target: Entity,
    application: &Application,
    values: &[f32],
) -> Result<(), Fault> {
    let selector = area_selector(tx.state, area, application.source, target, values)?;
    // No follow-up could be queued, and to count them all would multiply the work by the crowd.
    if tx.journal.is_cut {
        return Ok(());
    }
    let mut victims = std::mem::take(&mut tx.journal.selected);
    select_victims(tx.state, area, &selector, values, &mut victims);
    victims.iter().for_each(|victim| tx.ask_for(&area.effects, victim.entity, application));
    tx.journal.selected = victims;
    Ok(())
}
