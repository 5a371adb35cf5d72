use std::io::{self, Write};
use std::path::PathBuf;

use maniple::Entity;
use maniple::scenario::{Battle, Unit};

use super::battle::{Changes, Source};
use super::printing::warn;
use crate::failure::Failure;
use crate::threads::Threads;

#[derive(clap::Args)]
pub struct Explain {
    /// A .toml or .json battle file, or a folder with a battle.toml
    #[arg(required_unless_present = "demo")]
    file: Option<PathBuf>,
    /// Explain the built-in battle
    #[arg(long, conflicts_with = "file")]
    demo: bool,
    /// A unit's number, or a template or army, for the first of it to fall [default: the first of all]
    #[arg(long, value_name = "WHO")]
    unit: Option<String>,
    /// How many of its last hits and drains to show
    #[arg(long, value_name = "N", default_value_t = 5)]
    hits: usize,
    /// The seed of the run [default: the battle's own]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    changes: Changes,
}

impl Explain {
    pub fn run(self) -> Result<(), Failure> {
        let source = Source::new(self.file.as_deref(), &self.changes);
        let battle = source.load()?;
        warn(&source.warnings(&battle)?);
        let seed = self.seed.unwrap_or(battle.seed());
        self.threads.install(|| {
            // One run finds the unit. The second is the same fight, with a watch on it.
            let unit = self.find(&battle, seed)?;
            let mut fight = battle.start(seed)?;
            let watch = fight.watch(unit, self.hits)?;
            while !fight.has_fallen(unit) && fight.step()?.is_some() {}
            let army = fight.unit(unit).and_then(|unit| battle.armies().nth(unit.army));
            let army = army.unwrap_or_default().replace(char::is_control, " ");
            let fate = if fight.has_fallen(unit) { "fell in" } else { "still stood after" };
            let (tick, seconds) = (fight.view().ticks(), fight.view().elapsed().as_secs_f64());
            Ok(write!(
                io::stdout(),
                "With seed {seed}, this unit of {army} {fate} tick {tick}, at {seconds:.2} s.\n\n{}",
                watch.story()
            )?)
        })
    }

    /// The first of the wanted units to fall, or else the first of them.
    fn find(&self, battle: &Battle, seed: u64) -> Result<Entity, Failure> {
        let armies: Vec<_> = battle.armies().collect();
        let name = self.unit.as_deref().map(str::trim);
        let handle = name.and_then(|name| {
            let number = name.trim_start_matches('#');
            let (index, serial) = number.split_once('.').unwrap_or((number, "1"));
            Entity::from_parts(index.parse().ok()?, serial.parse().ok()?)
        });
        let is_wanted = |unit: &Unit| {
            let names = [unit.name, armies[unit.army]];
            name.is_none_or(|name| names.iter().any(|own| own.eq_ignore_ascii_case(name)))
                || handle == Some(unit.entity)
        };
        let mut fight = battle.start(seed)?;
        loop {
            let fallen = fight.units().filter(is_wanted).find(|unit| fight.has_fallen(unit.entity));
            if let Some(unit) = fallen {
                return Ok(unit.entity);
            }
            if fight.step()?.is_none() {
                break;
            }
        }
        let first = fight.units().find(is_wanted).map(|unit| unit.entity);
        first.ok_or_else(|| {
            let example = fight.units().next().map_or("", |unit| unit.name);
            Failure::Call(format!(
                "no unit matches {:?}; give a number below {}, a template such as {example:?}, \
                 or an army such as {:?}",
                name.unwrap_or_default(),
                battle.units(),
                armies[0],
            ))
        })
    }
}
