//! Whole battles on Maniple. Each round is a new fight, whose deployment is not measured.

use maniple::scenario::{Battle, BattleOptions, Document, Fight, Format};
use maniple::{HostError, Parallelism, Phase};

use super::roster::{self, SrdSize};
use super::{Setup, Trial};

const SRD: &str = include_str!("../../workloads/srd.toml");
const DEMO: &str = include_str!("../../workloads/demo.toml");
/// How many of each monster `srd.toml` gives a side.
const SRD_COPIES: f64 = 300.0;

/// What counts as one operation.
#[derive(Clone, Copy)]
pub(super) enum Counted {
    Activations,
    Hits,
}

pub(super) struct Fights {
    battle: Battle,
    counted: Counted,
    parallelism: Parallelism,
    fight: Option<Fight>,
    activations: u64,
    state_hash: u64,
}

impl Fights {
    pub fn new(
        text: &str,
        options: &BattleOptions,
        counted: Counted,
        setup: &Setup,
    ) -> Result<Self, HostError> {
        let battle =
            Battle::from_document(&Document::parse("battle", text, Format::Toml)?, options)?;
        let parallelism = setup.parallelism;
        Ok(Self { battle, counted, parallelism, fight: None, activations: 0, state_hash: 0 })
    }

    pub fn srd(setup: &Setup) -> Result<Self, HostError> {
        let SrdSize { copies, ticks } = SrdSize::of(setup.size);
        let options = BattleOptions::new()
            .with_roster_contents("monsters", "monsters.csv", roster::text(setup)?)
            .with_scale(copies as f64 / SRD_COPIES)
            .with_value("battle.tick_limit", ticks.into());
        Self::new(SRD, &options, Counted::Activations, setup)
    }

    pub fn demo(setup: &Setup) -> Result<Self, HostError> {
        // `with_scale` would resize the ground too, and so shorten the arrows' flights.
        let share = setup.size.pick(0.005, 0.1, 1.0);
        let mut parts = DEMO.split("count = ");
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (count, rest) = part.split_at(part.find([',', ' ']).unwrap_or(0));
            let count = (count.replace('_', "").parse::<f64>()? * share).round();
            text += &format!("count = {count}{rest}");
        }
        Self::new(&text, &BattleOptions::new(), Counted::Hits, setup)
    }
}

impl Trial for Fights {
    fn prepare(&mut self) -> Result<(), HostError> {
        let fight = self.fight.insert(self.battle.start(self.battle.seed())?);
        fight.set_parallelism(self.parallelism);
        self.activations = 0;
        Ok(())
    }

    fn work(&mut self) -> Result<(), HostError> {
        let fight = self.fight.as_mut().expect("the round was prepared");
        while let Some(report) = fight.step()? {
            self.activations += report.operations(Phase::AbilityRequests);
        }
        Ok(())
    }

    fn finish(&mut self) -> u64 {
        let result = self.fight.take().expect("the round was prepared").result();
        self.state_hash = result.state_hash;
        match self.counted {
            Counted::Activations => self.activations,
            Counted::Hits => result.hits,
        }
    }

    fn checksum(&self) -> u64 {
        self.state_hash
    }
}
