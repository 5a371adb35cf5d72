//! The names and values in the table of a step.

use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_core::{AttributeId, Context, Definitions, NamedId, TemplateId, compare_names};
use maniple_phases::Spawn;

use super::names::{Mention, NameSlot, NameTable};
use super::step::{Action, Who};
use crate::document::Table;
use crate::{FileError, FileProblem};

const SUBJECT: &str = "$entity";

pub(super) type Read<T> = Result<T, FileError>;

pub(super) struct Reader<'a> {
    pub definitions: &'a mut Definitions,
    pub entities: NameTable,
    pub snapshots: NameTable,
    pub mentions: Vec<Mention>,
}

impl<'a> Reader<'a> {
    pub fn new(definitions: &'a mut Definitions) -> Self {
        Self {
            definitions,
            entities: NameTable::default(),
            snapshots: NameTable::default(),
            mentions: Vec::new(),
        }
    }

    pub fn spawn(&mut self, keys: &mut Table) -> Read<Action> {
        let name: String = keys.required("name")?;
        if name.eq_ignore_ascii_case(SUBJECT) {
            let problem = FileProblem::invalid("`$entity` is a reaction's entity, not a free name");
            return Err(keys.error(&["name"], problem));
        }
        let template: TemplateId = self.id(keys, "template")?;
        let rule = self.definitions.rules().of(template);
        let mut spawn = Spawn::new(template);
        for (name, attribute, value) in self.attribute_values(keys, "attributes")? {
            if rule.attributes.iter().all(|&(own, _)| own != attribute) {
                let template = self.definitions.name(template);
                let reason = format!("the template `{template}` lacks this attribute");
                return Err(keys.error(&["attributes", name], FileProblem::invalid(reason)));
            }
            spawn = spawn.with_attribute(attribute, value);
        }
        if let Some(position) = keys.optional("position")?.filter(|_| rule.position) {
            spawn = spawn.with_position(position);
        }
        let most = self.definitions.limits().entities;
        Ok(Action::Spawn { name, spawn, count: count(keys, "entities (`limits.entities`)", most)? })
    }

    pub fn id<I: NamedId>(&self, keys: &mut Table, key: &'static str) -> Read<I> {
        self.definitions.id(keys.required(key)?).map_err(|error| keys.error(&[key], error))
    }

    pub fn who(&mut self, keys: &mut Table, key: &'static str) -> Read<Who> {
        let name = keys.required(key)?;
        Ok(self.refer(name, keys, key))
    }

    pub fn maybe_who(&mut self, keys: &mut Table, key: &'static str) -> Read<Option<Who>> {
        Ok(keys.optional(key)?.map(|name| self.refer(name, keys, key)))
    }

    fn refer(&mut self, name: &str, keys: &Table, key: &str) -> Who {
        match name.eq_ignore_ascii_case(SUBJECT) {
            true => Who::Subject,
            false => Who::Named(self.entity(name, keys, &[key])),
        }
    }

    /// The slot of the entity that is named at `path` below `keys`.
    pub fn entity(&mut self, name: &str, keys: &Table, path: &[&str]) -> NameSlot {
        let slot = self.entities.intern(name);
        if slot == self.mentions.len() {
            self.mentions.push(Mention { name: name.to_owned(), path: keys.path_to(path) });
        }
        slot
    }

    pub fn attribute_values<'k>(
        &self,
        keys: &mut Table<'k>,
        key: &'static str,
    ) -> Read<Vec<(&'k str, AttributeId, f32)>> {
        let values = numbers(keys, key)?.into_iter().map(|(name, value)| {
            let id = self.definitions.id(name).map_err(|error| keys.error(&[key, name], error))?;
            Ok((name, id, value))
        });
        values.collect()
    }

    /// A parameter that no definition reads is declared too: it still has to be finite.
    pub fn params(&mut self, keys: &mut Table) -> Read<Option<Arc<Context>>> {
        let mut context = Context::new();
        for (name, value) in numbers(keys, "params")? {
            let param = self.definitions.declare_param(name);
            let param = param.map_err(|error| keys.error(&["params", name], error))?;
            context.params.push((param, value));
        }
        Ok((!context.params.is_empty()).then(|| Arc::new(context)))
    }

    /// The parameters of a step, with its `point` or its `direction`.
    pub fn aimed_params(&mut self, keys: &mut Table) -> Read<Option<Arc<Context>>> {
        let (mut context, point, direction) =
            (self.params(keys)?, keys.optional("point")?, keys.optional("direction")?);
        if point.and(direction).is_some() {
            return Err(keys.error(
                &["direction"],
                FileProblem::invalid("give a `point` or a `direction`, not both"),
            ));
        }
        if point.or(direction).is_some() {
            let context = Arc::make_mut(context.get_or_insert_default());
            (context.point, context.direction) = (point, direction);
        }
        Ok(context)
    }

    /// The `target` of a step, which needs one unless its `context` is aimed.
    pub fn target(&mut self, keys: &mut Table, context: Option<&Context>) -> Read<Option<Who>> {
        match context.and_then(|context| context.point.or(context.direction)) {
            Some(_) => self.maybe_who(keys, "target"),
            None => self.who(keys, "target").map(Some),
        }
    }
}

pub(super) fn count(keys: &mut Table, what: &'static str, most: u32) -> Read<Option<u32>> {
    match keys.optional::<f64>("count")? {
        Some(count) if count > most.into() => {
            Err(keys.error(&["count"], FileProblem::too_many(what, most.into())))
        }
        _ => keys.optional("count"),
    }
}

/// A table of numbers, by name.
fn numbers<'k>(keys: &mut Table<'k>, key: &'static str) -> Read<Vec<(&'k str, f32)>> {
    let table: BTreeMap<_, _> = keys.optional(key)?.unwrap_or_default();
    let mut numbers: Vec<(&str, f32)> = table.into_iter().collect();
    numbers.sort_by(|left, right| compare_names(left.0, right.0));
    Ok(numbers)
}
