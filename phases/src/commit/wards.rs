//! The stages and shields that a target's instances add to a hit on its life.

use std::cmp::Reverse;
use std::sync::Arc;

use maniple_core::formula::amount::is_crumb;
use maniple_core::formula::attribute::Bounds;
use maniple_core::formula::damage::Loss;
use maniple_core::formula::{max, min, unsigned_zero};
use maniple_core::rules::{MagnitudeRule, Round, StageAction, Stir, WardRule};
use maniple_core::{Context, EffectId, Fault, RemovalReason, StageOutcome, VersionIndex};

use super::attributes::{lower_pool, note_drain};
use super::journal::RareWrite;
use super::removal::take_stacks;
use super::timers::{is_group_running, set_group};
use super::transaction::Transaction;
use crate::plan::effect::{Application, Delivery};
use crate::plan::hit::sample_in_hit;
use crate::read::hit::Hit;
use crate::state::rows::locate;

/// One stage of one instance, in the order in which they run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ward {
    round: Round,
    priority: Reverse<i32>,
    /// Its place among all, by handle and then as written.
    number: u32,
    node: u32,
    index: u16,
}

/// A hit on its way through its target's wards.
pub(crate) struct Warded {
    wards: Vec<Ward>,
    done: usize,
    /// The nodes that have lost stacks, and how many.
    spent: Vec<(u32, u16)>,
    /// What each did, if the world lists stages.
    pub listed: Vec<StageOutcome>,
    /// What no shield may take.
    pub passing: f32,
    /// What the shields and pools took, and what that did to them in all.
    pub absorbed: f32,
    pub pools: Loss,
}

impl Warded {
    /// `None` if the hit meets no ward.
    #[inline(never)]
    pub fn of(tx: &Transaction, hit: &Hit) -> Option<Self> {
        let (rules, mut wards) = (tx.rules, Vec::new());
        let has_wards =
            |effect: VersionIndex<EffectId>| !rules.of(effect).persistence.wards.is_empty();
        tx.state.effects.each(hit.target.index(), has_wards, |node, instance| {
            let persistence = &rules.of(instance.effect).persistence;
            for (index, ward) in
                (0..).zip(&persistence.wards).filter(|_| !tx.state.suspended.contains(node))
            {
                wards.push(Ward {
                    round: ward.round,
                    priority: Reverse(persistence.priority),
                    number: wards.len() as u32,
                    node,
                    index,
                });
            }
        });
        wards.sort_unstable();
        let is_for_life = !wards.is_empty() && tx.state.get(hit.target)?.lives_under(hit.rule);
        is_for_life.then(|| Self {
            wards,
            done: 0,
            spent: Vec::new(),
            listed: Vec::new(),
            passing: 0.0,
            absorbed: 0.0,
            pools: Loss::default(),
        })
    }

    /// Runs the stages up to the end of `round`, and returns what they leave of `damage`.
    pub fn run(
        &mut self,
        tx: &mut Transaction,
        hit: &Hit,
        round: Round,
        mut damage: f32,
    ) -> Result<f32, Fault> {
        while let Some(&Ward { node, index, .. }) =
            self.wards.get(self.done).filter(|ward| ward.round <= round)
        {
            self.done += 1;
            let ward = &tx.rules.of(tx.state.effects.instances[node].effect).persistence.wards
                [usize::from(index)];
            let fits = |query| hit.damage_type.is_some_and(|own| tx.rules.tags.matches(query, own));
            let absorbs_nothing = ward.round == Round::Absorb && damage <= self.passing;
            let is_waiting = ward
                .shared_cooldown
                .as_ref()
                .is_some_and(|shared| is_group_running(tx, hit.target, shared.0));
            if damage > 0.0
                && !absorbs_nothing
                && !is_waiting
                && ward.stage.damage_type.is_none_or(fits)
            {
                damage = self.run_one(tx, hit, (node, index, ward), damage)?;
            }
        }
        Ok(damage)
    }

    /// A stage whose formula fails, or whose pool the target lacks, does not apply.
    fn run_one(
        &mut self,
        tx: &mut Transaction,
        hit: &Hit,
        (node, index, ward): (u32, u16, &WardRule),
        damage: f32,
    ) -> Result<f32, Fault> {
        let instance = tx.state.effects.instances[node];
        let aura = tx
            .state
            .captures
            .aura(instance.captured)
            .expect("an instance with wards keeps its application");
        let own = aura.context.as_deref();
        let mut sample = |magnitude| sample(tx, (hit, damage), magnitude, own);
        let holds = ward
            .stage
            .when
            .as_ref()
            .is_none_or(|when| sample(when).is_some_and(|value| value > 0.0));
        let Some(by) = holds.then(|| sample(&ward.stage.by)).flatten() else { return Ok(damage) };
        let time = ward.shared_cooldown.as_ref().and_then(|shared| shared.1.sampled.as_ref());
        let Some(seconds) = time.map_or(Some(0.0), sample) else { return Ok(damage) };
        let wanted = (damage - self.passing) * Bounds::FRACTION.clamp(by);
        let left = match ward.stage.action {
            StageAction::Adjust(adjustment) => adjustment.apply(damage, by, true)?,
            StageAction::Absorb(pool) => {
                let Ok(address) = locate(tx.state.target_row(hit.target)?, pool) else {
                    return Ok(damage);
                };
                let taken = min(max(tx.state.storage.read(address), 0.0), wanted);
                let loss = lower_pool(tx, hit.target, pool, address, taken)?;
                note_drain(tx, hit.target, pool, loss);
                self.absorb(damage, taken, loss)
            }
            _ => {
                let persistence = &tx.rules.of(instance.effect).persistence;
                let shield =
                    persistence.shield.as_ref().expect("a stage with no pool has a shield");
                let before = max(shield.value(tx.state.captures.values(instance.captured)), 0.0);
                let (taken, index, place) =
                    (min(before, wanted), hit.target.index(), shield.captured_at);
                let after = if is_crumb(before - taken, taken) { 0.0 } else { before - taken };
                let old = tx.state.store_captured(index, node, place, after);
                tx.journal.add_rare(RareWrite::Captured { index, node, place, old });
                tx.stir(hit.target, Stir::Instances);
                self.spent.extend((after <= 0.0).then_some((node, u16::MAX)));
                self.absorb(damage, taken, Loss { before, after, lost: taken })
            }
        };
        if tx.host.stages.listed {
            let (effect, op) = (Some(tx.rules.id(instance.effect)), ward.stage.op);
            self.listed.push(StageOutcome::internal_new(
                index.into(),
                effect,
                op,
                by,
                damage,
                left,
            ));
        }
        if let Some((group, time)) = &ward.shared_cooldown {
            set_group(tx, hit.target, *group, [time.nanoseconds(seconds); 2]);
        }
        self.spent.extend(ward.spends_stack.then_some((node, 1)));
        if !ward.effects.is_empty() {
            let prevented = ward.params.iter().map(|&param| (param, unsigned_zero(damage - left)));
            let context = Arc::new(Context::extended(own, prevented));
            let application = Application {
                context: Some(&context),
                ..Application::kept(instance.source, &aura)
            };
            tx.ask_for_all(&ward.effects, hit.target, &application, Delivery::FollowUp);
        }
        Ok(left)
    }

    fn absorb(&mut self, damage: f32, taken: f32, loss: Loss) -> f32 {
        (self.absorbed, self.pools) = (self.absorbed + taken, self.pools.plus(loss));
        unsigned_zero(damage - taken)
    }

    /// Ends the instances that the hit has used up, and takes the stacks that it has.
    pub fn finish(&mut self, tx: &mut Transaction, hit: &Hit) {
        self.spent.sort_by_key(|&(node, _)| tx.state.effects.instances[node].id);
        for own in self.spent.chunk_by(|left, right| left.0 == right.0) {
            let count = own.iter().fold(0, |count: u16, spent| count.saturating_add(spent.1));
            take_stacks(tx, hit.target, own[0].0, count, RemovalReason::Spent);
        }
    }
}

fn sample(
    tx: &mut Transaction,
    hit: (&Hit, f32),
    magnitude: &MagnitudeRule,
    own: Option<&Context>,
) -> Option<f32> {
    if magnitude.formula.is_none() {
        return Some(magnitude.constant);
    }
    let (value, rolls) = sample_in_hit(tx.plan_context(), hit, magnitude, own);
    tx.spend_rolls(rolls);
    value
}
