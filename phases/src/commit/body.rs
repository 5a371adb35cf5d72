//! The body of an effect: what an instant one does once, and a persistent one at each pulse.

use maniple_core::rules::EffectRule;
use maniple_core::{EffectId, Entity, Fault, InstanceId};

use super::attributes::change_unless;
use super::audit::audit_change;
use super::death::clear_death_tags;
use super::hit::{Report, deal_hit};
use super::removal::dispel;
use super::tags::change_tag;
use super::transaction::Transaction;

use crate::plan::piece::PlanRef;
use crate::read::entity_ref::EntityRef;
use crate::read::hit::Hit;
use crate::state::captures::CapturedHitRef;

/// What a body runs with.
#[derive(Clone, Copy)]
pub(crate) struct EffectBody<'a> {
    pub effect: EffectId,
    pub rule: &'a EffectRule,
    pub target: Entity,
    pub source: Option<Entity>,
    /// The instance that pulses, and its weight: its stacks, or in a partial pulse a share of them.
    pub instance: Option<(InstanceId, f32)>,
    pub values: &'a [f32],
    pub hit: Option<CapturedHitRef<'a>>,
}

/// Runs a body up to and including its hit. `ahead` is the plan of its hit.
#[inline(always)]
pub(crate) fn run_body(
    tx: &mut Transaction,
    body: &EffectBody,
    ahead: PlanRef,
    report: Report,
) -> Result<(), Fault> {
    let (rule, weight) = (body.rule, body.instance.map_or(1.0, |(_, weight)| weight));
    tx.journal.author = body.source;
    if rule.touches_target {
        match rule.only_changes && !tx.journal.is_birth {
            true if rule.changes.is_empty() => {}
            true => {
                change_values(tx, (body.effect, rule), body.target, body.values, (weight, false))?
            }
            false => write_changes(tx, body.effect, rule, body.target, body.values, weight)?,
        }
        // The dead would refuse the hit, and that would undo their death.
        if tx.journal.has_killed(body.target) {
            return Ok(());
        }
    }
    if let Some((authored, captured)) = rule.damage.as_ref().zip(body.hit) {
        let mut hit = Hit::authored(tx.rules, authored, body.values, captured, body.target)
            .with_weight(weight);
        (hit.effect, hit.instance) = (Some(body.effect), body.instance.map(|(id, _)| id));
        deal_hit(tx, &hit, ahead, report)?;
    }
    Ok(())
}

#[inline(never)]
fn write_changes(
    tx: &mut Transaction,
    effect: EffectId,
    rule: &EffectRule,
    target: Entity,
    values: &[f32],
    weight: f32,
) -> Result<(), Fault> {
    for entry in &rule.dispels {
        dispel(tx, entry, (tx.journal.author, target), values);
    }
    let revives = tx.journal.is_birth || tx.rules.revives(rule);
    let had_no_life = revives && has_no_life_left(tx, target);
    change_values(tx, (effect, rule), target, values, (weight, revives))?;
    for &tag in &rule.remove_tags {
        change_tag(tx, target, tag, -1, 0)?;
    }
    if (rule.revives || had_no_life) && !has_no_life_left(tx, target) {
        tx.state.marks.is_reshuffled = true;
        clear_death_tags(tx, target);
    }
    for &tag in &rule.add_tags {
        change_tag(tx, target, tag, 1, 0)?;
    }
    Ok(())
}

#[inline(never)]
fn change_values(
    tx: &mut Transaction,
    (effect, rule): (EffectId, &EffectRule),
    target: Entity,
    values: &[f32],
    (weight, revives): (f32, bool),
) -> Result<(), Fault> {
    for change in &rule.changes {
        let operation = (change.op, change.operand(values, weight));
        let outcome = change_unless(tx, target, change.attribute, operation, !revives)?;
        if tx.state.audit.is_on {
            audit_change(tx, effect, target, change.attribute, outcome);
        }
    }
    Ok(())
}

fn has_no_life_left(tx: &Transaction, entity: Entity) -> bool {
    tx.state.get(entity).is_some_and(EntityRef::has_no_life_left)
}
