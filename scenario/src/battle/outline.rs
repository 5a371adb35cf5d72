//! Checks the part of a battle that no unit bears on: its limits, armies and teams.

use maniple_core::{FixedStep, Span};

use super::file::BattleTable;
use super::options::BattleOptions;
use super::plan::Army;
use super::scope::Scope;
use crate::{FileError, FileProblem};

const MOST_ARMIES: usize = 256;
const MOST_GROUPS: usize = 4096;
const USUAL_TICK_LIMIT: u64 = 36_000;

pub(super) fn tick_limit(
    scope: &Scope,
    table: &BattleTable,
    step: &FixedStep,
) -> Result<u64, FileError> {
    let (scope, ticks) = match (table.tick_limit, &table.time_limit) {
        (ticks, None) => (scope.at("tick_limit"), ticks.unwrap_or(USUAL_TICK_LIMIT)),
        (None, Some(Span::Fixed(time))) => {
            let ticks = (time.as_nanos() * u128::from(step.rate())).div_ceil(1_000_000_000);
            (scope.at("time_limit"), ticks.try_into().unwrap_or(u64::MAX))
        }
        (None, Some(_)) => return Err(scope.at("time_limit").invalid("cannot be infinite")),
        _ => return Err(scope.at("time_limit").invalid("give this or `tick_limit`, not both")),
    };
    scope.require(ticks > 0, "must be above 0").map(|()| ticks)
}

/// The armies, with no units counted yet.
pub(super) fn armies(
    scope: &Scope,
    table: &BattleTable,
    options: &BattleOptions,
) -> Result<Vec<Army>, FileError> {
    let scale = options.scale.unwrap_or(1.0);
    scope.require(scale > 0.0 && scale.is_finite(), "the scale must be a number above 0")?;
    if options.roster.is_some() && table.rosters.len() != 1 {
        let count = table.rosters.len();
        return Err(scope.at("rosters").invalid(format!(
            "another roster file was given, which needs a battle with one roster; this has {count}"
        )));
    }
    let scope = scope.at("armies");
    scope.require(table.armies.len() >= 2, "a battle needs at least two armies")?;
    if table.armies.len() > MOST_ARMIES {
        return Err(scope.error(FileProblem::too_many("armies", MOST_ARMIES as u64)));
    }
    if table.armies.iter().map(|army| army.units.len()).sum::<usize>() > MOST_GROUPS {
        return Err(scope.error(FileProblem::too_many("groups of units", MOST_GROUPS as u64)));
    }
    let (mut armies, mut teams) = (Vec::<Army>::new(), Vec::new());
    for (place, army) in table.armies.iter().enumerate() {
        let (scope, name) = (scope.at(place), army.name.trim());
        scope
            .at("name")
            .require((1..=256).contains(&name.len()), "must have from 1 to 256 bytes")?;
        let taken = armies.iter().any(|other| other.name.to_lowercase() == name.to_lowercase());
        scope.at("name").require(!taken, "another army has this name")?;
        teams.push(army.team.as_deref().unwrap_or(name).trim().to_lowercase());
        let team = teams.iter().position(|team| *team == teams[place]).unwrap_or(place);
        let rival = armies.iter().any(|other| other.wins_on_time && other.team != team);
        (scope.at("wins_on_time"))
            .require(!(army.wins_on_time && rival), "an army of another team has this too")?;
        let share = army.breaks_at.unwrap_or(1.0);
        scope.at("breaks_at").require(share > 0.0 && share <= 1.0, "must be above 0, up to 1")?;
        scope.at("front").require(army.front != Some(0), "must be above 0")?;
        armies.push(Army {
            name: name.to_owned(),
            team,
            breaking_losses: 0,
            vital_units: 0,
            fights_to_the_last: share == 1.0,
            wins_on_time: army.wins_on_time,
            front: army.front.unwrap_or(u32::MAX),
            attributes: scope.at("attributes").attributes(&army.attributes)?,
        });
    }
    scope.require(armies.iter().any(|army| army.team != 0), "all armies are on one team")?;
    Ok(armies)
}
