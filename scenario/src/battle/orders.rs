//! Checks the keys that a group can take from its army.

use std::collections::BTreeMap;
use std::time::Duration;

use maniple_core::rules::SourceValue;
use maniple_core::{AbilityId, AttributeId, Definitions, NamedId, NumberOrAttribute, Span, time};

use super::file::{AbilityEntry, Aim, AttackTable, Formation};
use super::plan::{Attack, Choice, MOST_HITS};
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

    pub(super) fn turn(&self, turn: &Span, tick: Duration) -> Result<u64, FileError> {
        let Span::Fixed(turn) = *turn else { return Err(self.invalid("cannot be infinite")) };
        self.require(turn >= tick, "is shorter than one tick; raise it, or the file's `rate`")?;
        time::nanoseconds(turn).ok_or_else(|| self.invalid("is too long"))
    }

    pub(super) fn formation(&self, formation: &Formation) -> Result<Formation, FileError> {
        for (center, size) in formation.center.into_iter().zip(formation.size) {
            self.at("center").finite(center)?;
            self.at("size").finite(center.abs() + size)?;
            self.at("size").require(size >= 0.0, "cannot be negative")?;
        }
        Ok(*formation)
    }

    pub(super) fn attack(&self, table: &AttackTable) -> Result<Attack, FileError> {
        let hits = self.at("hits").value(table.hits.as_ref().unwrap_or(&1.0.into()))?;
        if let SourceValue::Constant(hits) = hits {
            let sound = hits.fract() == 0.0 && (0.0..=MOST_HITS as f32).contains(&hits);
            let rule = format!("must be a whole number from 0 to {MOST_HITS}");
            self.at("hits").require(sound, &rule)?;
        }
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

    pub(super) fn abilities(&self, entries: &[AbilityEntry]) -> Result<Vec<Choice>, FileError> {
        let checked = (entries.iter().enumerate()).map(|(place, entry)| {
            Ok(self.choice(self.at(place).id(&entry.ability)?, entry.target))
        });
        checked.collect()
    }

    /// An ability that needs no target gets none, so that the target's death cannot spoil it.
    pub(super) fn choice(&self, ability: AbilityId, aim: Aim) -> Choice {
        Choice { ability, aim: self.definitions.rules().of(ability).needs_target.then_some(aim) }
    }
}
