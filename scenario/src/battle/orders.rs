//! Checks the keys that a group can take from its army.

use std::collections::BTreeMap;
use std::time::Duration;

use maniple_core::rules::SourceValue;
use maniple_core::{AbilityId, AttributeId, Definitions, NamedId, NumberOrAttribute, Span, time};

use super::aim::Aim;
use super::file::{AbilityEntry, ArmyTable, AttackTable, GroupTable};
use super::formation::Formation;
use super::plan::{Attack, Choice, MOST_HITS, Orders, SECOND};
use crate::{Document, FileError, FileProblem};

/// A place in the file, with the definitions that names there refer to.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    document: &'a Document,
    pub definitions: &'a Definitions,
    path: Vec<String>,
}

impl<'a> Scope<'a> {
    /// The `[battle]` table.
    pub(super) fn new(document: &'a Document, definitions: &'a Definitions) -> Self {
        Self { document, definitions, path: vec!["battle".to_owned()] }
    }

    pub(super) fn at(&self, key: impl ToString) -> Self {
        let mut inner = self.clone();
        inner.path.push(key.to_string());
        inner
    }

    pub(super) fn error(&self, problem: impl Into<FileProblem>) -> FileError {
        self.document.error(&self.path, problem)
    }

    pub(super) fn invalid(&self, reason: impl ToString) -> FileError {
        self.error(FileProblem::invalid(reason))
    }

    pub(super) fn require(&self, holds: bool, reason: &str) -> Result<(), FileError> {
        if holds { Ok(()) } else { Err(self.invalid(reason)) }
    }

    pub(super) fn id<I: NamedId>(&self, name: &str) -> Result<I, FileError> {
        self.definitions.id(name).map_err(|error| self.error(error))
    }

    fn finite(&self, number: f32) -> Result<f32, FileError> {
        self.require(number.is_finite(), "must be a finite number").map(|()| number)
    }

    fn value(&self, value: &NumberOrAttribute) -> Result<SourceValue, FileError> {
        match value {
            NumberOrAttribute::Number(number) => self.finite(*number).map(SourceValue::Constant),
            NumberOrAttribute::Attribute(name) => self.id(name).map(SourceValue::Attribute),
            _ => Err(self.invalid("must be a number or the name of an attribute")),
        }
    }

    pub(super) fn attributes(
        &self,
        values: &BTreeMap<String, f32>,
    ) -> Result<Vec<(AttributeId, f32)>, FileError> {
        let checked = values.iter().map(|(name, &value)| {
            let scope = self.at(name);
            Ok((scope.id(name)?, scope.finite(value)?))
        });
        checked.collect()
    }

    fn turn(&self, turn: &Span, tick: Duration) -> Result<u64, FileError> {
        let Span::Fixed(turn) = *turn else { return Err(self.invalid("cannot be infinite")) };
        self.require(turn >= tick, "is shorter than one tick; raise it, or the file's `rate`")?;
        time::nanoseconds(turn).ok_or_else(|| self.invalid("is too long"))
    }

    fn formation(&self, formation: &Formation) -> Result<Formation, FileError> {
        for (centre, size) in formation.centre.into_iter().zip(formation.size) {
            self.at("centre").finite(centre)?;
            self.at("size").finite(centre.abs() + size)?;
            self.at("size").require(size >= 0.0, "cannot be negative")?;
        }
        Ok(*formation)
    }

    fn attack(&self, table: &AttackTable) -> Result<Attack, FileError> {
        let hits = self.at("hits").count(table.hits.as_ref())?;
        let fraction = (0.0..=1.0).contains(&table.shield_bypass);
        self.at("shield_bypass").require(fraction, "must be within 0 to 1")?;
        let blocks = table.blocks.iter().enumerate();
        Ok(Attack {
            definition: self.at("definition").id(&table.definition)?,
            amount: self.at("amount").value(&table.amount)?,
            hits,
            penetration: self.at("penetration").finite(table.penetration)?,
            shield_bypass: table.shield_bypass,
            blocks: (blocks.map(|(place, tag)| self.at("blocks").at(place).id(tag)))
                .collect::<Result<_, _>>()?,
        })
    }

    /// How often something is done in a turn: once, unless the file says otherwise.
    fn count(&self, count: Option<&NumberOrAttribute>) -> Result<SourceValue, FileError> {
        let count = self.value(count.unwrap_or(&1.0.into()))?;
        if let SourceValue::Constant(count) = count {
            let sound = count.fract() == 0.0 && (0.0..=MOST_HITS as f32).contains(&count);
            self.require(sound, &format!("must be a whole number from 0 to {MOST_HITS}"))?;
        }
        Ok(count)
    }

    pub(super) fn abilities(&self, entries: &[AbilityEntry]) -> Result<Vec<Choice>, FileError> {
        let checked = (entries.iter().enumerate()).map(|(place, entry)| {
            let scope = self.at(place);
            let times = scope.at("times").count(entry.times.as_ref())?;
            Ok(Choice { aim: entry.target, times, ..self.choice(scope.id(&entry.ability)?) })
        });
        checked.collect()
    }

    pub(super) fn choice(&self, ability: AbilityId) -> Choice {
        let aimed = self.definitions.rules().of(ability).needs_target;
        Choice { ability, aimed, aim: None, times: SourceValue::Constant(1.0) }
    }

    fn speed(&self, speed: &NumberOrAttribute) -> Result<SourceValue, FileError> {
        let speed = self.value(speed)?;
        let backward = matches!(speed, SourceValue::Constant(speed) if speed < 0.0);
        self.require(!backward, "cannot be negative").map(|()| speed)
    }

    fn distance(&self, distance: f32) -> Result<f32, FileError> {
        self.require(distance > 0.0, "must be above 0").and(self.finite(distance))
    }

    fn target(&self, aim: Aim) -> Result<Aim, FileError> {
        let rule = "must be `enemy`, `nearest_enemy` or `weakest_enemy`; only an ability can aim at allies";
        self.require(aim.is_hostile(), rule).map(|()| aim)
    }

    fn arrival(&self, time: &Span) -> Result<u64, FileError> {
        let Span::Fixed(time) = *time else { return Err(self.invalid("cannot be infinite")) };
        time::nanoseconds(time).ok_or_else(|| self.invalid("is too long"))
    }
}

/// The orders of a group: its own keys, and its army's for those that it lacks.
pub(super) fn read(
    (army_scope, army): (&Scope, &ArmyTable),
    (scope, group): (&Scope, &GroupTable),
    tick: Duration,
) -> Result<Orders, FileError> {
    // The army's value is checked even where the group replaces it.
    macro_rules! inherited {
        ($key:ident, $check:expr) => {{
            let check = |scope: &Scope, value: &Option<_>| {
                value.as_ref().map(|value| $check(&scope.at(stringify!($key)), value)).transpose()
            };
            let of_army = check(army_scope, &army.$key)?;
            check(scope, &group.$key)?.or(of_army)
        }};
    }
    let own = scope.at("attributes").attributes(&group.attributes)?;
    let mut attributes = army_scope.at("attributes").attributes(&army.attributes)?;
    attributes.retain(|(attribute, _)| own.iter().all(|(other, _)| other != attribute));
    attributes.extend(own);
    let distance = |scope: &Scope, distance: &f32| scope.distance(*distance);
    let speed = inherited!(speed, Scope::speed);
    let given_reach = inherited!(reach, distance);
    let reach = given_reach.or(speed.map(|_| 1.0));
    let turn = inherited!(turn, |scope: &Scope, turn| scope.turn(turn, tick));
    let target = inherited!(target, |scope: &Scope, aim: &Aim| scope.target(*aim));
    Ok(Orders {
        attributes,
        formation: inherited!(formation, Scope::formation).unwrap_or_default(),
        places: 0,
        turn_nanoseconds: turn.unwrap_or(SECOND),
        gives_turn: turn.is_some(),
        arrival_nanoseconds: inherited!(arrives, Scope::arrival).unwrap_or(0),
        attack: inherited!(attack, Scope::attack),
        target: target.unwrap_or(if reach.is_some() { Aim::NearestEnemy } else { Aim::Enemy }),
        speed,
        reach: reach.unwrap_or(f32::INFINITY),
        gives_reach: given_reach.is_some(),
        sight: inherited!(sight, distance).unwrap_or(f32::INFINITY),
        vital: group.vital,
    })
}
