use std::collections::BTreeMap;

use super::Rules;
use super::check::{list, number};
use crate::definition_error::{At, Checked, require};
use crate::{AttributeId, NameSlot, TagId, TemplateDefinition};

#[derive(Clone, Debug)]
pub struct TemplateRule {
    /// Start values before clamping, in the order in which they are written.
    pub attributes: Vec<(AttributeId, f32)>,
    /// Each tag and its loose count.
    pub tags: Vec<(TagId, u16)>,
    pub abilities: Vec<NameSlot>,
    pub position: bool,
    pub tag_capacity: u32,
}

impl TemplateRule {
    pub(crate) fn compile(authored: &TemplateDefinition, rules: &mut Rules) -> Checked<Self> {
        let mut tags = BTreeMap::new();
        for tag in rules.tag_ids(&authored.tags).at("tags")? {
            *tags.entry(tag).or_insert(0) += 1;
        }
        require(
            tags.len() <= authored.tag_capacity as usize,
            "there are more tags than `tag_capacity` allows",
        )
        .at("tags")?;
        let mut abilities =
            list(&authored.abilities, |name| Ok(rules.abilities.find(name)?.0)).at("abilities")?;
        abilities.sort_unstable();
        abilities.dedup();
        Ok(Self {
            attributes: start_values(&authored.attributes, rules).at("attributes")?,
            tags: tags.into_iter().collect(),
            abilities,
            position: authored.position,
            tag_capacity: authored.tag_capacity,
        })
    }
}

fn start_values(
    authored: &BTreeMap<String, f32>,
    rules: &Rules,
) -> Checked<Vec<(AttributeId, f32)>> {
    let mut values = BTreeMap::new();
    for (name, &value) in authored {
        let earlier =
            values.insert(rules.attribute(name).at(name)?, (name, number(value).at(name)?));
        require(earlier.is_none(), "the attribute is given twice").at(name)?;
    }
    for (attribute, (name, _)) in &values {
        let ceiling = rules.attributes[attribute.index()].ceiling;
        if let Some(missing) = ceiling.filter(|ceiling| !values.contains_key(ceiling)) {
            let maximum = rules.attribute_names.name(missing.to_bits()).map_or("", |name| name);
            require(
                false,
                &format!("its maximum is `{maximum}`, which the template must also have"),
            )
            .at(name)?;
        }
    }
    let mut values: Vec<_> =
        values.into_iter().map(|(attribute, (_, value))| (attribute, value)).collect();
    values.sort_by(|left, right| rules.write_order(left.0, right.0));
    Ok(values)
}
