use std::collections::BTreeMap;
use std::fmt;

use maniple_core::{
    AbilityId, AttributeId, DamageId, DefinitionError, Definitions, EffectId, EventKind, Phase,
    ProjectileId, TagId, TemplateId,
};
use serde::{Deserialize, Deserializer, de};

use super::names::NameSlot;
use super::reader::{Read, Reader};
use super::step::Step;
use crate::FileProblem;
use crate::document::Table;
use crate::trace::FIELDS;

#[derive(Debug)]
pub(crate) struct Reaction {
    pub on: EventKind,
    pub conditions: Vec<(&'static str, Wanted)>,
    pub times: u64,
    pub steps: Vec<Step>,
}

/// What a field of the event must equal.
#[derive(Debug)]
pub(crate) enum Wanted {
    Null,
    Flag(bool),
    Number(f32),
    Word(String),
    Entity(NameSlot),
}

impl Reader<'_> {
    pub fn reaction(&mut self, mut keys: Table) -> Read<Reaction> {
        let on = keys.required("on")?;
        let wanted: BTreeMap<&str, Wanted> = keys.optional("where")?.unwrap_or_default();
        let conditions = wanted.into_iter().map(|(key, wanted)| {
            self.condition(&keys, key, wanted)
                .map_err(|problem| keys.error(&["where", key], problem))
        });
        let conditions = conditions.collect::<Read<_>>()?;
        let times = keys.optional("times")?.unwrap_or(1);
        let steps = self.steps(keys.tables("steps")?)?;
        keys.finish()?;
        Ok(Reaction { on, conditions, times, steps })
    }

    fn condition(
        &mut self,
        keys: &Table,
        key: &str,
        wanted: Wanted,
    ) -> Result<(&'static str, Wanted), FileProblem> {
        let field = *(FIELDS.iter().find(|field| field.eq_ignore_ascii_case(key)))
            .ok_or_else(|| FileProblem::unknown("field", key, FIELDS))?;
        match (field, &wanted) {
            ("entity" | "source" | "owner", Wanted::Word(name)) => {
                return Ok((field, Wanted::Entity(self.entity(name, keys, &["where", key]))));
            }
            ("phase", Wanted::Word(name)) if Phase::from_name(name).is_none() => {
                let phases: Vec<_> = Phase::ALL.iter().map(|phase| phase.name()).collect();
                return Err(FileProblem::unknown("phase", name, &phases));
            }
            (_, Wanted::Word(name)) => check_declared(self.definitions, field, name)?,
            _ => {}
        }
        Ok((field, wanted))
    }
}

fn check_declared(
    definitions: &Definitions,
    field: &str,
    name: &str,
) -> Result<(), DefinitionError> {
    match field {
        "ability" => definitions.id::<AbilityId>(name).map(drop),
        "attribute" => definitions.id::<AttributeId>(name).map(drop),
        "definition" => definitions.id::<DamageId>(name).map(drop),
        "effect" => definitions.id::<EffectId>(name).map(drop),
        "projectile" => definitions.id::<ProjectileId>(name).map(drop),
        "tag" | "type" => definitions.id::<TagId>(name).map(drop),
        "template" => definitions.id::<TemplateId>(name).map(drop),
        _ => Ok(()),
    }
}

impl<'de> Deserialize<'de> for Wanted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WantedVisitor)
    }
}

struct WantedVisitor;

impl de::Visitor<'_> for WantedVisitor {
    type Value = Wanted;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("one name, number, true or false")
    }

    fn visit_unit<E>(self) -> Result<Wanted, E> {
        Ok(Wanted::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Wanted, E> {
        Ok(Wanted::Flag(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Wanted, E> {
        Ok(Wanted::Number(number as f64 as f32))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Wanted, E> {
        Ok(Wanted::Number(number as f64 as f32))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Wanted, E> {
        Ok(Wanted::Number(number as f32))
    }

    fn visit_str<E>(self, word: &str) -> Result<Wanted, E> {
        Ok(Wanted::Word(word.to_owned()))
    }
}
