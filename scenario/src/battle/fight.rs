use std::sync::Arc;
use std::time::Duration;

use maniple_core::{Entity, Error, EventKind, FixedStep};
use maniple_phases::{Parallelism, Query, TickReport, View, World};

use super::deploy::Field;
use super::plan::Plan;
use super::result::count_armies;
use super::rolls::TickKey;
use super::turn::Turns;
use super::{BattleResult, Ending};

/// One run of a [`Battle`](super::Battle), with a world of its own.
pub struct Fight {
    plan: Arc<Plan>,
    seed: u64,
    world: World,
    field: Field,
    fixed_step: FixedStep,
    elapsed_nanoseconds: u64,
    everyone: Query,
}

impl Fight {
    pub(super) fn new(plan: Arc<Plan>, seed: u64) -> Result<Self, Error> {
        let mut world = plan.ruleset.world();
        let field = Field::deploy(&mut world, &plan, seed)?;
        // A log with no room counts the hits and keeps none.
        world.log_events(EventKind::DamageApplied);
        world.set_log_capacity(0);
        let (fixed_step, everyone) = (plan.ruleset.fixed_step(), Query::new());
        Ok(Self { plan, seed, world, field, fixed_step, elapsed_nanoseconds: 0, everyone })
    }

    /// Chooses where the calculations run. It never changes the result.
    pub fn set_parallelism(&mut self, parallelism: Parallelism) {
        self.world.set_parallelism(parallelism);
    }

    /// Lets the units whose turn it is act, then runs one tick. Once the fight is over, it does
    /// nothing and gives `None`.
    ///
    /// # Errors
    /// A queue was too small for the units' requests. To go on would favour those that got in.
    pub fn step(&mut self) -> Result<Option<TickReport>, Error> {
        if self.ending().is_some() {
            return Ok(None);
        }
        let tick = self.world.ticks();
        let delta = self.fixed_step.delta(tick);
        let end = self.elapsed_nanoseconds + delta.as_nanos() as u64;
        let key = TickKey::new(self.seed, tick + 1);
        let turns = Turns { plan: &self.plan, field: &self.field, key, end };
        let receipts = self.world.calculate(&self.everyone, |body, out| turns.visit(body, out))?;
        if let Some(&(_, fault)) = receipts.refused.first() {
            return Err(Error::about(
                fault,
                "raise `pending` in [limits.damage] or [limits.ability]",
            ));
        }
        let report = self.world.tick(delta)?;
        self.elapsed_nanoseconds = end;
        self.field.call_roll(&mut self.world, &self.plan, end)?;
        Ok(Some(report))
    }

    /// Steps until the fight is over.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn finish(&mut self) -> Result<BattleResult, Error> {
        while self.step()?.is_some() {}
        Ok(self.result())
    }

    /// Why the fight is over, or `None` while it goes on.
    pub fn ending(&self) -> Option<Ending> {
        let armies = &self.field.armies;
        let mut standing = (0..armies.len()).filter(|&army| !armies[army].is_empty());
        match (standing.next(), standing.next()) {
            (None, _) => Some(Ending::Draw),
            (Some(army), None) => Some(Ending::Victory { army }),
            _ => (self.world.ticks() >= self.plan.tick_limit).then_some(Ending::TimeOut),
        }
    }

    /// The units that stand, by handle, of the army at this place in the file. There are none past
    /// the last army.
    pub fn survivors(&self, army: usize) -> &[Entity] {
        self.field.armies.get(army).map_or(&[], |range| &self.field.standing[range.clone()])
    }

    /// The world, for reading.
    pub fn view(&self) -> &View {
        &self.world
    }

    /// The state so far. It hashes the whole world, so it is not for every tick.
    pub fn result(&self) -> BattleResult {
        BattleResult {
            seed: self.seed,
            ending: self.ending(),
            ticks: self.world.ticks(),
            duration: Duration::from_nanos(self.elapsed_nanoseconds),
            hits: self.world.dropped_events(),
            armies: count_armies(&self.plan, &self.field),
            state_hash: self.world.state_hash(),
        }
    }
}
