//! What one hit costs as it is spelled in more real ways. A round is one tick, with its hits logged.

use std::sync::Arc;
use std::time::Duration;

use maniple::scenario::{Format, parse_definitions};
use maniple::{
    Activate, ApplyEffect, Context, Damage, Entity, EventKind, HostError, Spawn, TemplateId, World,
};

use super::{Setup, Trial};
use crate::digest::Hash;

const RULES: &str = include_str!("../../workloads/hits.toml");
const STEP: Duration = Duration::from_millis(200);
/// A `burn` pulses once in this many ticks.
const TICKS_IN_A_PERIOD: usize = 5;
/// About how many units a `blast` finds.
const VICTIMS: usize = 10;

/// A way to deal a hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Plain,
    Typed,
    Context,
    Effect,
    Dice,
    Ability,
    Lifesteal,
    Burning,
    Area,
}

impl Spelling {
    pub(super) const ALL: [Self; 9] = [
        Self::Plain,
        Self::Typed,
        Self::Context,
        Self::Effect,
        Self::Dice,
        Self::Ability,
        Self::Lifesteal,
        Self::Burning,
        Self::Area,
    ];

    pub(super) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A linear congruential generator.
struct Numbers(u64);

impl Numbers {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

pub(super) struct Hits {
    spelling: Spelling,
    world: World,
    units: Vec<Entity>,
    numbers: Numbers,
    per_tick: usize,
    context: Arc<Context>,
    /// The source and the target of each request of this round.
    pairs: Vec<(Entity, Entity)>,
    logged: u64,
}

impl Hits {
    pub fn new(spelling: Spelling, setup: &Setup) -> Result<Self, HostError> {
        let game = parse_definitions(RULES, Format::Toml)?;
        let kinds: [TemplateId; 2] = match spelling {
            Spelling::Lifesteal => [game.id("vampire")?; 2],
            _ => [game.id("unit")?, game.id("salamander")?],
        };
        // Each unit has about one square unit of ground, whose width is in hundredths.
        let (count, width) = setup.size.pick((10_000, 10_000), (50_000, 22_360), (500_000, 70_700));
        let (mut world, mut numbers, mut units) = (World::new(game), Numbers(7), Vec::new());
        world.set_parallelism(setup.parallelism);
        for unit in 0..count {
            let [x, y] = [(); 2].map(|()| numbers.below(width) as f32 / 100.0);
            units.push(world.apply(Spawn::new(kinds[unit % 2]).with_position([x, y, 0.0]))?);
        }
        let (per_tick, context) = (count * 2 / 5, Arc::new(Context::new().with_source_id(4)));
        let pairs = Vec::new();
        let mut hits =
            Self { spelling, world, units, numbers, per_tick, context, pairs, logged: 0 };
        if spelling == Spelling::Burning {
            hits.kindle()?;
        }
        hits.world.log_events(EventKind::DamageApplied);
        hits.prepare()?;
        hits.work()?;
        hits.finish();
        Ok(hits)
    }

    fn draw_pairs(&mut self, count: usize) {
        let mut unit = || self.units[self.numbers.below(self.units.len())];
        self.pairs.clear();
        self.pairs.extend((0..count).map(|_| (unit(), unit())).filter(|(one, other)| one != other));
    }

    /// Applies a tick's worth of `burn` in each tick of one period.
    fn kindle(&mut self) -> Result<(), HostError> {
        let burn = self.world.definitions().id("burn")?;
        for _ in 0..TICKS_IN_A_PERIOD {
            self.draw_pairs(self.per_tick);
            for &(source, target) in &self.pairs {
                self.world.apply(ApplyEffect::new(burn, target).with_source(source))?;
            }
            self.world.tick(STEP)?;
        }
        Ok(())
    }

    fn queue(&mut self) -> Result<(), HostError> {
        let (world, pairs) = (&mut self.world, self.pairs.iter().copied());
        let game = world.definitions();
        let (plain, staged, fire) = (game.id("plain")?, game.id("staged")?, game.id("Fire")?);
        let (jab, swing, blast) = (game.id("jab")?, game.id("swing")?, game.id("blast")?);
        let strike = game.id("strike")?;
        let hit = |kind, (source, target)| Damage::new(kind, target, 25.0).with_source(source);
        let apply = |kind, (source, target)| ApplyEffect::new(kind, target).with_source(source);
        let queued = match self.spelling {
            Spelling::Plain | Spelling::Lifesteal | Spelling::Burning => {
                world.queue_all(pairs.map(|pair| hit(plain, pair)))
            }
            Spelling::Typed => {
                world.queue_all(pairs.map(|pair| hit(staged, pair).with_damage_type(fire)))
            }
            Spelling::Context => world
                .queue_all(pairs.map(|pair| hit(plain, pair).with_context(self.context.clone()))),
            Spelling::Effect => world.queue_all(pairs.map(|pair| apply(jab, pair))),
            Spelling::Dice => world.queue_all(pairs.map(|pair| apply(swing, pair))),
            Spelling::Area => world.queue_all(pairs.map(|pair| apply(blast, pair))),
            Spelling::Ability => world.queue_all(
                pairs.map(|(source, target)| Activate::new(source, strike).with_target(target)),
            ),
        };
        queued.refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
    }
}

impl Trial for Hits {
    fn prepare(&mut self) -> Result<(), HostError> {
        self.draw_pairs(match self.spelling {
            Spelling::Burning => 0,
            Spelling::Area => self.per_tick / VICTIMS,
            _ => self.per_tick,
        });
        Ok(())
    }

    fn work(&mut self) -> Result<(), HostError> {
        self.queue()?;
        self.world.tick(STEP)?;
        Ok(())
    }

    /// An operation is a request, a pulse, or one victim of an area.
    fn finish(&mut self) -> u64 {
        let hits = self.world.drain_events().count();
        assert!(hits > self.per_tick / 2, "{:?} landed only {hits} hits", self.spelling);
        self.logged += hits as u64;
        match self.spelling {
            Spelling::Burning | Spelling::Area => hits as u64,
            _ => self.pairs.len() as u64,
        }
    }

    fn checksum(&self) -> u64 {
        let mut hash = Hash::default();
        hash.add(&[self.logged, self.world.state_hash()]);
        hash.0
    }
}
