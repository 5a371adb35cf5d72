//! The game loop: units choose their actions, the world ticks, and the host replaces the fallen.

use std::time::{Duration, Instant};

use maniple::{
    Activate, ChangeAttribute, ChangeOp, Damage, Definitions, Entity, Error, EventData, EventKind,
    FixedStep, HostError, Launch, Parallelism, Query, TickReport, World,
};

use super::TICKS_PER_SECOND;
use super::army::Army;
use crate::allocator::allocations;
use crate::digest::Hash;
use crate::random::Random;
use crate::rules::KILL_REWARD;

/// Longer than a cast and the poison after it, so that as many effects end as begin.
const WARM_UP_SECONDS: usize = 8;

/// What one pass through the loop took and did.
pub struct Frame {
    pub total: Duration,
    pub host_pass: Duration,
    pub report: TickReport,
    /// Reading the log and spawning.
    pub upkeep: Duration,
    pub hits: u64,
    pub deaths: u64,
    /// In the host pass and the tick.
    pub allocations: u64,
    pub upkeep_allocations: u64,
}

pub struct Battle {
    pub world: World,
    pub army: Army,
    /// The living unit in each slot. Even slots fight odd ones.
    roster: Vec<Entity>,
    everyone: Query,
    step: FixedStep,
    random: Random,
    hits: Hash,
}

impl Battle {
    /// A battle of at least two units that has reached its steady state.
    pub fn new(units: usize, parallelism: Parallelism) -> Result<Self, HostError> {
        let mut definitions = Definitions::new();
        let army = Army::define(&mut definitions)?;
        let mut world = World::new(definitions);
        world.set_parallelism(parallelism);
        let mut random = Random::new(u64::MAX);
        // Units start anywhere in their life, so that they die at a steady rate.
        let roster = (0..units)
            .map(|_| world.apply(army.recruit(1.0 - random.fraction(), &mut random)))
            .collect::<Result<_, _>>()?;
        world.react(EventKind::EntityKilled, move |reactor, event| {
            if let EventData::EntityKilled(kill) = &event.data
                && let Some(killer) = kill.source.filter(|&killer| reactor.contains(killer))
            {
                reactor.apply(ChangeAttribute::new(
                    killer,
                    army.power,
                    ChangeOp::Add,
                    KILL_REWARD,
                ))?;
            }
            Ok(())
        });
        world.log_events(EventKind::DamageApplied);

        let (everyone, step, hits) = (Query::new(), FixedStep::default(), Hash::default());
        let mut battle = Self { world, army, roster, everyone, step, random, hits };
        for _ in 0..WARM_UP_SECONDS * TICKS_PER_SECOND {
            battle.frame()?;
        }
        Ok(battle)
    }

    pub fn frame(&mut self) -> Result<Frame, Error> {
        self.frame_with(|_| ())
    }

    /// A frame in which `after_tick` can read the log before it is drained. Its time counts as upkeep.
    pub fn frame_with(&mut self, after_tick: impl FnOnce(&World)) -> Result<Frame, Error> {
        let allocations_before = allocations();
        let start = Instant::now();
        self.choose_actions()?;
        let chosen = Instant::now();
        let report = self.world.tick(self.step.advance())?;
        let ticked = Instant::now();
        let allocations_after = allocations();
        after_tick(&self.world);
        let hits = self.read_log();
        let deaths = self.reinforce()?;
        let end = Instant::now();
        Ok(Frame {
            total: end - start,
            host_pass: chosen - start,
            report,
            upkeep: end - ticked,
            hits,
            deaths,
            allocations: allocations_after - allocations_before,
            upkeep_allocations: allocations() - allocations_after,
        })
    }

    /// Visits every unit. Each acts once a second, on an enemy anywhere on the field.
    fn choose_actions(&mut self) -> Result<(), Error> {
        let (army, roster, tick) = (self.army, &self.roster, self.world.ticks());
        let turn = (tick % TICKS_PER_SECOND as u64) as u32;
        let receipts = self.world.calculate(&self.everyone, |unit, output| {
            let source = unit.entity();
            if source.index() % TICKS_PER_SECOND as u32 != turn {
                return;
            }
            let mut random = Random::new(tick << 32 | u64::from(source.index()));
            let enemy = random.below(roster.len() / 2) * 2 + (1 - source.index() % 2);
            let (target, roll) = (roster[enemy as usize], random.fraction());
            if unit.template() == army.soldier {
                output.queue(
                    Damage::new(army.sword, target, 20.0).with_source(source).with_crit_roll(roll),
                );
            } else if unit.template() == army.archer {
                output.apply(Launch::new(army.arrow, source, target).with_crit_roll(roll));
            } else {
                output.queue(Activate::new(source, army.curse).with_target(target));
            }
        })?;
        receipts.refused.first().map_or(Ok(()), |refused| Err(refused.value.into()))
    }

    fn read_log(&mut self) -> u64 {
        let mut hits = 0;
        for event in self.world.drain_events() {
            if let EventData::DamageApplied(hit) = event.data {
                self.hits.add(&[hit.target.to_bits(), hit.final_damage.to_bits().into()]);
                hits += 1;
            }
        }
        hits
    }

    /// A spawn takes the lowest free slot, so the roster keeps its length.
    fn reinforce(&mut self) -> Result<u64, Error> {
        let fallen = self.roster.len() - self.world.len();
        for _ in 0..fallen {
            let recruit = self.world.apply(self.army.recruit(1.0, &mut self.random))?;
            self.roster[recruit.index() as usize] = recruit;
        }
        Ok(fallen as u64)
    }

    /// Covers every hit in order, and each unit's handle, health and power.
    pub fn checksum(&self) -> Result<u64, Error> {
        let mut hash = self.hits;
        for &unit in &self.roster {
            let bits = |id| self.world.attribute(unit, id).map(|value| value.to_bits().into());
            hash.add(&[unit.to_bits(), bits(self.army.health)?, bits(self.army.power)?]);
        }
        Ok(hash.0)
    }
}
