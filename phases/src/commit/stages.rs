//! The stages of a hit from the first that needs a pool or host code.

use maniple_core::formula::amount::LARGE;
use maniple_core::formula::damage::Loss;
use maniple_core::formula::stage::absorbed;
use maniple_core::formula::{all_finite, max, rare, unsigned_zero};
use maniple_core::rules::StageAction;
use maniple_core::{Fault, StageOutcome};

use super::attributes::{lower_pool, note_drain};
use super::transaction::Transaction;
use crate::plan::hit::{HitFacts, plan_late_stage};
use crate::plan::plans::{Plan, Planned, with_words};
use crate::plan::stages::{Operand, StageWords};
use crate::read::hit::Hit;
use crate::state::rows::require;

/// A hit on its way through its stages.
#[derive(Clone, Copy)]
pub(crate) struct Staged {
    pub damage: f32,
    has_force: bool,
    /// What the pools took, and what that did to them in all.
    pub absorbed: f32,
    pub pools: Loss,
}

impl Staged {
    #[inline]
    pub fn new(damage: f32) -> Self {
        Self { damage, has_force: false, absorbed: 0.0, pools: Loss::default() }
    }
}

/// `staged` begins with what the pure stages leave. If stages are listed, the journal gets the list.
#[inline(always)]
pub(crate) fn run_stages(
    tx: &mut Transaction,
    hit: &Hit,
    planned: Planned<HitFacts>,
    staged: &mut Staged,
) -> Result<(), Fault> {
    let (rule, Plan { refusal, facts, .. }) = (hit.rule, planned.plan);
    staged.has_force = facts.assessment.pre_mitigation > 0.0;
    let kept = StageWords::of_hit(rule, facts.rolling);
    let first_late = if tx.host.stages.listed {
        // A plan keeps too little of its stages to list them, so all are planned again.
        staged.damage = facts.assessment.pre_mitigation;
        tx.journal.stages.clear();
        rare(0)
    } else {
        // A stage that was refused, and those after it, have no operand.
        for (index, &operand) in kept.stages.clone().zip(kept.operands(planned.words)) {
            if operand.applies() {
                run_stage(tx, hit, index, operand, staged)?;
            }
        }
        refusal.any()?;
        kept.stages.end
    };
    if first_late < rule.stages.len() {
        *staged = run_late_stages(tx, hit, first_late, *staged)?;
    }
    require(all_finite([staged.absorbed + staged.damage, staged.pools.lost]), Fault::NonFinite)
}

/// Plans and runs the stages from `first` one by one, as those must be that read what an earlier one leaves.
#[inline(never)]
fn run_late_stages(
    tx: &mut Transaction,
    hit: &Hit,
    first: usize,
    mut staged: Staged,
) -> Result<Staged, Fault> {
    for index in first..hit.rule.stages.len() {
        let (kept, damage) = (StageWords::of_stage(index), staged.damage);
        let operand = with_words(kept.count(), |words| {
            let result = plan_late_stage(tx.plan_context(), hit, index, damage, words);
            tx.spend_rolls(kept.rolls(words));
            result.map(|()| kept.operands(words)[0])
        })?;
        if operand.applies() {
            run_stage(tx, hit, index, operand, &mut staged)?;
            if tx.host.stages.listed {
                let op = hit.rule.stages[index].op;
                tx.journal.stages.push(StageOutcome::internal_new(
                    index as u32,
                    None,
                    op,
                    operand.by,
                    damage,
                    staged.damage,
                ));
            }
        }
    }
    Ok(staged)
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
        StageAction::Shield => unreachable!("a damage definition has no shield of its own"),
        StageAction::Absorb(pool) => {
            let taken = absorbed(
                damage,
                hit.inputs.shield_bypass,
                by,
                tx.state.storage.read(operand.pool()),
            );
            let loss = lower_pool(tx, hit.target, pool, operand.pool(), taken)?;
            note_drain(tx, hit.target, pool, loss);
            let (before, after) =
                (staged.pools.before + loss.before, staged.pools.after + loss.after);
            require(all_finite([before, after]), Fault::NonFinite)?;
            let lost =
                if before.abs() < LARGE { before - after } else { staged.pools.lost + loss.lost };
            (staged.absorbed, staged.pools) =
                (staged.absorbed + taken, Loss { before, after, lost });
            staged.has_force = damage - taken > 0.0;
            unsigned_zero(damage - taken)
        }
    };

    Ok(())
}
