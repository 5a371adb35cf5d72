use std::collections::BTreeMap;
use std::sync::Arc;

use super::check::{list, not_negative, number};
use super::{Rules, TriggerRule};
use crate::definition_error::{At, Checked, require};
use crate::{
    AttributeId, Context, DeathPolicy, EventKind, EventKinds, NameSlot, ParamId, TagId, TagTree,
    TemplateDefinition, Trigger,
};

#[derive(Clone, Debug)]
pub struct TemplateRule {
    /// Start values before clamping, in the order in which they are written.
    pub attributes: Vec<(AttributeId, f32)>,
    /// Each tag and its loose count.
    pub tags: Vec<(TagId, u16)>,
    /// Those tags as a bitset.
    pub tag_words: Vec<u32>,
    pub abilities: Vec<NameSlot>,
    /// A bit for each of those among the first 64 names.
    first_abilities: u64,
    pub position: bool,
    pub tag_capacity: u32,
    pub on_death: Option<DeathPolicy>,
    pub radius: f32,
    /// The parameters of each grant that has any.
    pub params: Vec<(NameSlot, Arc<Context>)>,
    pub triggers: Vec<TriggerRule>,
    /// The kinds of event that those are on.
    pub triggered: EventKinds,
}

impl TemplateRule {
    pub(crate) fn compile(authored: &TemplateDefinition, rules: &mut Rules) -> Checked<Self> {
        let mut tags = BTreeMap::new();
        for tag in rules.tag_ids(&authored.tags).at("tags")? {
            *tags.entry(tag).or_insert(0) += 1;
        }
        let tag_capacity =
            authored.tag_capacity.unwrap_or(TemplateDefinition::DEFAULT_TAG_CAPACITY);
        require(
            tags.len() <= tag_capacity as usize,
            "there are more tags than `tag_capacity` allows",
        )
        .at("tags")?;
        let mut abilities =
            list(&authored.abilities, |name| Ok(rules.abilities.find(name)?.0)).at("abilities")?;
        abilities.sort_unstable();
        abilities.dedup();
        let mut triggers = TriggerRule::compile_all(&authored.triggers, rules)?;
        rules.effect_slots(&authored.effects).at("effects")?;
        for effect in &authored.effects {
            triggers.push(TriggerRule::compile(
                &Trigger::new(EventKind::EntitySpawned, effect),
                rules,
            )?);
        }
        let mut params = BTreeMap::new();
        for (ability, values) in &authored.params {
            let (slot, context) =
                grant_params(ability, values, &abilities, rules).at(ability).at("params")?;
            require(params.insert(slot, context).is_none(), "the ability is given twice")
                .at(ability)
                .at("params")?;
        }
        let mut rule = Self {
            attributes: start_values(&authored.attributes, rules).at("attributes")?,
            tags: tags.into_iter().collect(),
            tag_words: Vec::new(),
            first_abilities: abilities
                .iter()
                .filter_map(|name| 1_u64.checked_shl(name.0.into()))
                .sum(),
            abilities,
            params: params.into_iter().filter(|(_, context)| !context.params.is_empty()).collect(),
            triggered: triggers.iter().map(|trigger| trigger.on).collect(),
            triggers,
            position: authored.position,
            on_death: authored.on_death,
            radius: not_negative(authored.radius.unwrap_or(0.0)).at("radius")?,
            tag_capacity,
        };
        require(rule.position || rule.radius == 0.0, "it needs `position = true`").at("radius")?;
        rules.widest_body = rules.widest_body.max(rule.radius);
        rule.link_tags(&rules.tags);
        rules.has_grant_params |= !rule.params.is_empty();
        Ok(rule)
    }

    /// Whether it grants `ability`.
    #[inline]
    pub fn has_ability(&self, ability: NameSlot) -> bool {
        match self.first_abilities.checked_shr(ability.0.into()) {
            Some(bits) => bits & 1 != 0,
            None => self.abilities.binary_search(&ability).is_ok(),
        }
    }

    /// The parameters of its grant of `ability`, if that has any.
    #[inline]
    pub fn params_of(&self, ability: NameSlot) -> Option<&Arc<Context>> {
        self.params.iter().find(|(name, _)| *name == ability).map(|(_, params)| params)
    }

    pub(super) fn link_tags(&mut self, tree: &TagTree) {
        let word = |word| self.tags.iter().fold(0, |bits, &(tag, _)| bits | tree.word(tag, word));
        self.tag_words = (0..tree.words()).map(word).collect();
    }
}

impl Rules {
    /// `authored` with all that it takes from its parent.
    pub(crate) fn inherited(&self, authored: TemplateDefinition) -> Checked<TemplateDefinition> {
        let Some(parent) = &authored.extends else { return Ok(authored) };
        let (_, version) = self.templates.find(parent).at("extends")?;
        Ok(self.templates.authored(version).into_iter().fold(authored, TemplateDefinition::inherit))
    }
}

fn grant_params(
    ability: &str,
    values: &BTreeMap<String, f32>,
    granted: &[NameSlot],
    rules: &mut Rules,
) -> Checked<(NameSlot, Arc<Context>)> {
    let (slot, _) = rules.abilities.find(ability)?;
    require(granted.contains(&slot), "the template must have this ability")?;
    let mut context = Context::new();
    for (name, &value) in values {
        let param = ParamId::from_bits(rules.params.intern(name).at(name)?);
        require(context.param(param).is_none(), "the parameter is given twice").at(name)?;
        context.params.push((param, number(value).at(name)?));
    }
    Ok((slot, Arc::new(context)))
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
