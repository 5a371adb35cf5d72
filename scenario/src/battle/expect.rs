//! Checks the `[[battle.expect]]` tables.

use super::duel_size::DuelSize;
use super::expectation::{Claim, Expectation};
use super::file::ExpectTable;
use super::plan::Plan;
use super::scope::Scope;
use crate::{FileError, FileProblem};

pub(super) fn read(
    battle: &Scope,
    tables: &[ExpectTable],
    plan: &Plan,
) -> Result<Vec<Expectation>, FileError> {
    let tables = tables.iter().enumerate();
    tables.map(|(place, table)| read_one(&battle.at("expect").at(place), table, plan)).collect()
}

fn read_one(scope: &Scope, table: &ExpectTable, plan: &Plan) -> Result<Expectation, FileError> {
    let duel = read_duel(scope, table, plan)?;
    let names: Vec<&str> = match duel {
        Some(sides) => {
            sides.map(|(squad, _)| scope.definitions.name(plan.squads[squad].template)).into()
        }
        None => plan.armies.iter().map(|army| &*army.name).collect(),
    };
    let place = |key: &str, name: &String| {
        let place = names.iter().position(|own| own.to_lowercase() == name.trim().to_lowercase());
        place.ok_or_else(|| scope.at(key).error(FileProblem::unknown("army", name, &names)))
    };
    let winner = table.winner.as_ref().map(|name| place("winner", name)).transpose()?;
    let army = table.army.as_ref().map(|name| place("army", name)).transpose()?;
    let army = army.or(winner).unwrap_or(0);
    let band = |key: &str, band: Option<[f64; 2]>, least: f64| {
        let is_sound = band.is_none_or(|[low, high]| least <= low && low < high && high <= 1.0);
        let reason = format!("must rise, within {least} to 1, as in [0.4, 0.6] for 40% to 60%");
        scope.at(key).require(is_sound, &reason).map(|()| band)
    };
    let claims = [
        winner.map(|army| Claim::Winner { army }),
        band("win_rate", table.win_rate, 0.0)?.map(|band| Claim::WinRate { army, band }),
        band("margin", table.margin, -1.0)?.map(|band| Claim::Margin { army, band }),
    ];
    let claims: Vec<_> = claims.into_iter().flatten().collect();
    scope.require(!claims.is_empty(), "give a `winner`, a `win_rate` or a `margin`")?;
    let setting = duel.map(|[(_, first), (_, second)]| {
        format!(" in a duel of {first} {} and {second} {}", names[0], names[1])
    });
    Ok(Expectation { duel, setting: setting.unwrap_or_default(), claims })
}

fn read_duel(
    scope: &Scope,
    table: &ExpectTable,
    plan: &Plan,
) -> Result<Option<[(usize, usize); 2]>, FileError> {
    let size = match (table.side, table.budget) {
        (Some(_), Some(_)) => return Err(scope.invalid("give `side` or `budget`, not both")),
        (Some(0), _) => return Err(scope.at("side").invalid("must be above 0")),
        (_, Some(budget)) => Some(DuelSize::Budget(budget)),
        (side, None) => side.map(DuelSize::Count),
    };
    let Some([first, second]) = &table.duel else {
        return scope.require(size.is_none(), "`side` and `budget` need a `duel`").map(|()| None);
    };
    let sides = plan.duellists([first, second], size.unwrap_or(DuelSize::Count(1)));
    sides.map(Some).map_err(|error| scope.at("duel").invalid(error))
}
