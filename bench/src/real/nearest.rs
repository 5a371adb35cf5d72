//! Battles in which every unit seeks its nearest enemy in each tick, and none falls.

use std::fmt;

use maniple::HostError;
use maniple::scenario::BattleOptions;

use super::Setup;
use super::battle::{Counted, Fights};

/// How many times as many units the larger battle of a row has.
pub(super) const GROWTH: usize = 10;

const RULES: &str = r#"
rate = 1
attributes = { health = { min = 0 } }
damage.blade = { health = "health" }
templates.unit = { attributes = { health = 1e6 }, position = true }
battle.tick_limit = 2
"#;

/// Where the two armies stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ground {
    /// All on one point.
    Spot,
    /// In two squares, with a gap of nine times their width.
    Apart,
    /// In two squares that touch, so that most units stand deep among allies.
    Crowd,
}

/// One battle of searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Search {
    ground: Ground,
    /// A `sight` takes in the whole field, so it changes no result.
    has_sight: bool,
    /// Whether this is the smaller battle of its row.
    is_fewer: bool,
}

impl Search {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        [Ground::Spot, Ground::Apart, Ground::Crowd].into_iter().flat_map(|ground| {
            [true, false].map(|has_sight| Self { ground, has_sight, is_fewer: false })
        })
    }

    pub(super) fn with_sight(self) -> Self {
        Self { has_sight: true, ..self }
    }

    pub(super) fn among_fewer(self) -> Self {
        Self { is_fewer: true, ..self }
    }

    pub(super) fn fights(self, setup: &Setup) -> Result<Fights, HostError> {
        let units = setup.size.pick(100, 300, 1000) * if self.is_fewer { 1 } else { GROWTH };
        let (offset, width) = match self.ground {
            Ground::Spot => (0, 0),
            Ground::Apart => (500, 100),
            Ground::Crowd => (50, 100),
        };
        let (count, sight) = (units / 2, if self.has_sight { "sight = 2000" } else { "" });
        let army = |name: &str, centre: i32| {
            format!(
                r#"
                [[battle.armies]]
                name = "{name}"
                target = "nearest_enemy"
                attack = {{ definition = "blade", amount = 1 }}
                formation = {{ centre = [{centre}, 0, 0], size = [{width}, {width}, 0] }}
                units = [{{ template = "unit", count = {count} }}]
                {sight}
                "#
            )
        };
        let text = format!("{RULES}{}{}", army("West", -offset), army("East", offset));
        Fights::new(&text, &BattleOptions::new(), Counted::Hits, setup)
    }
}

impl fmt::Display for Search {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ground = match self.ground {
            Ground::Spot => "spot",
            Ground::Apart => "apart",
            Ground::Crowd => "crowd",
        };
        let sight = if self.has_sight { "" } else { "_no_sight" };
        write!(formatter, "nearest_{ground}{sight}{}", if self.is_fewer { "_fewer" } else { "" })
    }
}
