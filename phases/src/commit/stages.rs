//! The stages of a hit from the first that needs a pool or host code.

use maniple_core::formula::attribute::Change;
use maniple_core::formula::damage::Assessment;
use maniple_core::formula::stage::absorbed;
use maniple_core::formula::{finite, max, unsigned_zero};
use maniple_core::rules::StageAction;
use maniple_core::{ChangeOp, Fault, StageOutcome};

use super::attributes::write_value;
use super::transaction::Transaction;
use crate::plan::hit::{HitPlan, HitStep};
use crate::plan::plans::Room;
use crate::plan::stages::{Operand, plan_stages_of_one, split_stage_words, stage_words};
use crate::read::hit::Hit;

/// A hit on its way through its stages.
pub(crate) struct Staged {
    pub damage: f32,
    has_force: bool,
    /// What the pools took, and what they held in all before and after.
    pub absorbed: f32,
    pub pools_before: f32,
    pub pools_after: f32,
    pub listing: Option<Vec<StageOutcome>>,
}

#[inline(always)]
pub(crate) fn run_stages(
    tx: &mut Transaction,
    hit: &Hit,
    plan: &HitPlan,
    words: &[u32],
) -> Result<Staged, Fault> {
    let (rule, Assessment { pre_mitigation, final_damage, .. }) = (hit.rule, plan.assessment);
    let listing = tx.host.stages.listed.then(Vec::new);
    // To list the pure stages, it runs them again.
    let (first, damage) =
        if listing.is_some() { (0, pre_mitigation) } else { (rule.pure_stages, final_damage) };
    let mut staged = Staged {
        damage,
        has_force: pre_mitigation > 0.0,
        absorbed: 0.0,
        pools_before: 0.0,
        pools_after: 0.0,
        listing,
    };
    let (rolls, operands) = split_stage_words(words);
    let (end, refusal) = match plan.refusal.0 {
        Some((HitStep::Stage(index), fault)) => (index.into(), Err(fault)),
        _ => (operands.len(), Ok(())),
    };
    tx.spend_rolls(rolls);
    for (index, &operand) in operands[..end].iter().enumerate().skip(first) {
        if operand.applies() {
            run_stage(tx, hit, index, operand, &mut staged)?;
        }
    }
    refusal?;
    if rule.planned_stages < rule.stages.len() {
        run_unplanned_stages(tx, hit, &mut staged)?;
    }
    Ok(staged)
}

/// Plans and runs, one by one, the stages that read what an earlier one leaves.
#[inline(never)]
fn run_unplanned_stages(tx: &mut Transaction, hit: &Hit, staged: &mut Staged) -> Result<(), Fault> {
    let mut room = Room::new();
    for index in hit.rule.planned_stages..hit.rule.stages.len() {
        let words = room.zeroed(stage_words(1));
        let (_, refusal) =
            plan_stages_of_one(tx.state, hit, index..index + 1, staged.damage, words);
        refusal.check(HitStep::Stage(index as u16))?;
        let (rolls, operands) = split_stage_words(words);
        tx.spend_rolls(rolls);
        if operands[0].applies() {
            run_stage(tx, hit, index, operands[0], staged)?;
        }
    }
    Ok(())
}

#[inline(always)]
fn run_stage(
    tx: &mut Transaction,
    hit: &Hit,
    index: usize,
    operand: Operand,
    staged: &mut Staged,
) -> Result<(), Fault> {
    let (stage, damage, by) = (&hit.rule.stages[index], staged.damage, operand.by);
    staged.damage = match stage.action {
        StageAction::Adjust(adjustment) => adjustment.apply(damage, by, staged.has_force)?,
        StageAction::Host(ref name) => {
            unsigned_zero(max(tx.host.ask_stage(tx.state, name, hit, damage, by)?, 0.0))
        }
        StageAction::Absorb(pool) => {
            let (held, rule) =
                (tx.state.storage.read(operand.pool()), &tx.rules.attributes[pool.index()]);
            let taken = absorbed(damage, hit.inputs.shield_bypass, by, held);
            let bounds = match tx.journal.attributes.is_empty() {
                true => rule.bounds,
                false => tx.state.bounds(tx.state.target_row(hit.target)?, rule),
            };
            let left = Change::new(ChangeOp::Add, -taken).of(held, bounds)?;
            write_value(tx, hit.target, pool, operand.pool(), left);
            staged.absorbed += taken;
            (staged.pools_before, staged.pools_after) =
                (finite(staged.pools_before + held)?, finite(staged.pools_after + left)?);
            staged.has_force = damage - taken > 0.0;
            unsigned_zero(damage - taken)
        }
    };
    if let Some(listing) = &mut staged.listing {
        listing.push(StageOutcome::internal_new(index as u32, stage.op, by, damage, staged.damage));
    }
    Ok(())
}
