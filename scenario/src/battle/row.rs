//! Makes the template of one row of a roster.

use std::collections::BTreeMap;

use maniple_core::{AbilityId, AttributeId, Definitions, TagId, TemplateDefinition};

use super::cost::as_written;
use super::options::PendingValue;
use super::scope::Scope;
use crate::FileError;
use crate::document::after_name;
use crate::roster::{Content, DICE_PARTS, Entry, Layout, Purpose, RosterError, RosterTable};

/// Checks the names that the roster's table gives, and finds what each row starts from.
pub(super) fn base_template(
    scope: &Scope,
    table: &RosterTable,
) -> Result<TemplateDefinition, FileError> {
    for attribute in table.attributes.keys() {
        scope.at("attributes").at(attribute).id::<AttributeId>(attribute)?;
    }
    for (key, abilities) in [("params", &table.params), ("dice", &table.dice)] {
        for ability in abilities.keys() {
            scope.at(key).at(ability).id::<AbilityId>(ability)?;
        }
    }
    let id = table.template.as_ref().map(|name| scope.at("template").id(name)).transpose()?;
    let base = id.and_then(|id| scope.definitions.get::<TemplateDefinition>(id));
    Ok(base.cloned().unwrap_or_default())
}

pub(super) fn template(
    entry: &Entry,
    layout: &Layout,
    base: &TemplateDefinition,
    definitions: &Definitions,
) -> Result<TemplateDefinition, RosterError> {
    let (mut template, columns) = (base.clone(), &layout.columns);
    for (&(purpose, column), content) in columns.iter().zip(&entry.values) {
        // A column can serve several abilities, of which the unit needs only one.
        let serves = |&(other, heading): &(_, _)| {
            heading == column && !matches!(other, Purpose::Operand) && !lacks(&template, other)
        };
        if lacks(&template, purpose) && columns.iter().any(serves) {
            continue;
        }
        fill(&mut template, layout.table.template.as_deref(), purpose, content, definitions)
            .map_err(|problem| RosterError::in_column(entry.place, column, problem))?;
    }
    // A row's lists must not take the room that effects need for their tags.
    let listed = template.tags.len().saturating_sub(base.tags.len()) as u32;
    let capacity = template.tag_capacity.unwrap_or(TemplateDefinition::DEFAULT_TAG_CAPACITY);
    template.tag_capacity = Some(capacity.saturating_add(listed));
    Ok(template)
}

/// Whether `purpose` is a parameter of an ability that the unit does not have.
fn lacks(template: &TemplateDefinition, purpose: Purpose) -> bool {
    matches!(purpose, Purpose::Param { ability, .. } | Purpose::Dice { ability, .. }
        if !contains(&template.abilities, ability))
}

/// `base` is the name of the roster's `template`.
fn fill(
    template: &mut TemplateDefinition,
    base: Option<&str>,
    purpose: Purpose,
    content: &Content,
    definitions: &Definitions,
) -> Result<(), String> {
    let empty = |name: String| {
        let key = match purpose {
            Purpose::Param { ability, .. } | Purpose::Dice { ability, .. } => {
                format!("params.{ability}")
            }
            _ => "attributes".to_owned(),
        };
        let advice = match base {
            Some(base) => format!("add `{name} = 0` to the `{key}` of the template `{base}`"),
            None => format!("give the roster a `template` with `{name} = 0` in its `{key}`"),
        };
        format!("the cell is empty; fill it in, or {advice}")
    };
    match (purpose, content) {
        (Purpose::Abilities, Content::List(names)) => {
            for name in names {
                definitions.id::<AbilityId>(name).map_err(|error| error.problem().to_string())?;
                if !contains(&template.abilities, name) {
                    template.abilities.push(name.clone());
                }
            }
        }
        (Purpose::Tags { parent }, Content::List(names)) => {
            for name in names {
                let name = parent.map_or(name.clone(), |parent| format!("{parent}.{name}"));
                definitions.id::<TagId>(&name).map_err(|error| error.problem().to_string())?;
                if !contains(&template.tags, &name) {
                    template.tags.push(name);
                }
            }
        }
        (Purpose::Tags { parent: Some(tag) }, &Content::Flag(is_set)) => {
            definitions.id::<TagId>(tag).map_err(|error| error.problem().to_string())?;
            template.tags.retain(|own| !own.eq_ignore_ascii_case(tag));
            template.tags.extend(is_set.then(|| tag.to_owned()));
        }
        (Purpose::Abilities | Purpose::Tags { .. } | Purpose::Operand, _) => {}
        (Purpose::Attribute(name), _) => {
            put(&mut template.attributes, name, content, 0).map_err(empty)?
        }
        (Purpose::Param { ability, .. } | Purpose::Dice { ability, .. }, _)
            if lacks(template, purpose) =>
        {
            if *content != Content::Empty {
                return Err(format!("the cell is for `{ability}`, which this unit does not have"));
            }
        }
        (Purpose::Param { ability, name }, _) => {
            put(spelt(&mut template.params, ability), name, content, 0).map_err(empty)?;
        }
        (Purpose::Dice { ability, name }, _) => {
            for (part, ending) in DICE_PARTS.into_iter().enumerate() {
                put(spelt(&mut template.params, ability), &[name, ending].concat(), content, part)
                    .map_err(empty)?;
            }
        }
    }
    Ok(())
}

fn contains<'a>(names: impl IntoIterator<Item = &'a String>, name: &str) -> bool {
    names.into_iter().any(|other| other.eq_ignore_ascii_case(name))
}

/// The value under `name`, whatever its case. It is added if there is none.
fn spelt<'a, T: Default>(values: &'a mut BTreeMap<String, T>, name: &str) -> &'a mut T {
    let key = values.keys().find(|key| key.eq_ignore_ascii_case(name));
    values.entry(key.map_or(name, String::as_str).to_owned()).or_default()
}

/// Writes a cell's number, or that `part` of its dice. The error is `name`, if the cell is empty and
/// there is no value to keep.
fn put(
    values: &mut BTreeMap<String, f32>,
    name: &str,
    content: &Content,
    part: usize,
) -> Result<(), String> {
    match content {
        Content::Number(value) => *spelt(values, name) = *value,
        Content::Dice(parts) => *spelt(values, name) = parts[part],
        _ if contains(values.keys(), name) => {}
        _ => return Err(name.to_owned()),
    }
    Ok(())
}

/// The number that an empty cell for `purpose` stands for.
pub(super) fn inherited(base: &TemplateDefinition, purpose: Purpose) -> Option<f32> {
    fn find<'a, T>(values: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
        values.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
    match purpose {
        Purpose::Attribute(name) => find(&base.attributes, name).copied(),
        Purpose::Param { ability, name } => find(find(&base.params, ability)?, name).copied(),
        _ => None,
    }
}

/// Writes `pending` if its key is one of the template's attributes or parameters, and says if it is.
pub(super) fn set_value(
    template: &mut TemplateDefinition,
    name: &str,
    pending: &mut PendingValue,
) -> bool {
    let within = |part| after_name(after_name(after_name(pending.key, "templates")?, name)?, part);
    let params = template.params.iter_mut().map(|(ability, values)| {
        (within("params").and_then(|key| after_name(key, ability)), values)
    });
    for (key, values) in params.chain([(within("attributes"), &mut template.attributes)]) {
        if let Some(key) = key.filter(|key| contains(values.keys(), key)) {
            let value = spelt(values, key);
            match pending.edit.number(Some(as_written(*value))) {
                Ok(number) => *value = number as f32,
                Err(reason) => {
                    pending.reason = Some(reason);
                    return false;
                }
            }
            return true;
        }
    }
    false
}
