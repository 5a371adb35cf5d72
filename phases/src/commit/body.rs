//! The body of an effect: what an instant one does once, and a persistent one at each pulse.

use maniple_core::rules::{AreaRule, EffectRule};
use maniple_core::{EffectId, Entity, Fault, InstanceId};

use super::attributes::change_unless;
use super::death::clear_death_tags;
use super::hit::deal_hit;
use super::journal::Errand;
use super::tags::change_tag;
use super::transaction::Transaction;
use crate::plan::area::{area_selector, select_victims};
use crate::plan::effect::{Application, Delivery};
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
    tx.journal.author = body.source;
    if rule.touches_target {
        write_changes(tx, rule, body.target, body.values, stacks)?;
        // The dead would refuse the hit, and that would undo their death.
        if tx.journal.has_killed(body.target) {
            return Ok(());
        }
    }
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
    let revives = tx.journal.is_birth || tx.rules.revives(rule);
    let had_no_life = revives && has_no_life_left(tx, target);
    for change in &rule.changes {
        change_unless(
            tx,
            target,
            change.attribute,
            (change.op, change.operand(values, stacks)),
            !revives,
        )?;
    }
    for &tag in &rule.remove_tags {
        change_tag(tx, target, tag, -1, 0)?;
    }
    if (rule.revives || had_no_life) && !has_no_life_left(tx, target) {
        clear_death_tags(tx, target);
    }
    for &tag in &rule.add_tags {
        change_tag(tx, target, tag, 1, 0)?;
    }
    Ok(())
}

fn has_no_life_left(tx: &Transaction, entity: Entity) -> bool {
    tx.state.get(entity).is_some_and(EntityRef::has_no_life_left)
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
    let (rules, takes_dead) = (tx.rules, tx.rules.takes_dead(&area.filter));
    let seeks_dead = takes_dead || area.effects.iter().any(|&effect| rules.is_for_dead(effect));
    select_victims(tx.state, area, &selector, values, seeks_dead, &mut victims);
    for victim in &victims {
        for &effect in &area.effects {
            let is_for_all = seeks_dead && (takes_dead || rules.is_for_dead(effect));
            let errand =
                if is_for_all { Errand::Deliver(Delivery::FollowUp) } else { Errand::Living };
            tx.ask_for(effect, victim.entity, application, errand);
        }
    }
    tx.journal.selected = victims;
    Ok(())
}
