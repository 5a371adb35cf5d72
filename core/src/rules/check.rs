//! The checks and look-ups that every kind of definition shares.

use std::collections::BTreeMap;

use super::{MagnitudeRule, Rules, TimeRule};
use crate::definition_error::{At, Checked, require};
use crate::formula::is_fraction;
use crate::tags::Reader;
use crate::{
    AttributeId, CooldownGroupId, DefinitionProblem, Magnitude, NameSlot, ParamId, Registry,
    SharedCooldown, TagBit, TagGate, TagId, TagList, TagShortcut, compare_names,
};

/// The most entries in one list of a definition.
const LONGEST_LIST: usize = 1024;

pub(super) fn number(value: f32) -> Checked<f32> {
    require(value.is_finite(), "must be a finite number, within about 3.4e38 of 0")?;
    // Arithmetic would lose a tiny number, on a thread that flushes those to zero.
    Ok(if value.to_bits() == (-0.0_f32).to_bits() { 0.0 } else { value })
}

pub(super) fn not_negative(value: f32) -> Checked<f32> {
    require(number(value)? >= 0.0, "cannot be negative")?;
    number(value)
}

pub(super) fn fraction(value: f32) -> Checked<f32> {
    require(is_fraction(value), "must be within 0 to 1")?;
    number(value)
}

pub(super) fn count(value: u32) -> Checked<u16> {
    let count = u16::try_from(value).unwrap_or(0);
    require(count > 0, "must be from 1 to 65,535")?;
    Ok(count)
}

pub(super) fn optional<T, U>(
    value: &Option<T>,
    compile: impl FnOnce(&T) -> Checked<U>,
) -> Checked<Option<U>> {
    value.as_ref().map(compile).transpose()
}

pub(super) fn list<T, U>(
    entries: &[T],
    mut compile: impl FnMut(&T) -> Checked<U>,
) -> Checked<Vec<U>> {
    if entries.len() > LONGEST_LIST {
        return Err(DefinitionProblem::too_many("entries in a list", LONGEST_LIST).into());
    }
    entries.iter().enumerate().map(|(place, entry)| compile(entry).at(place)).collect()
}

/// Compiles the entries of a map in the order of their names, whatever their case.
pub(super) fn by_name<T, U>(
    entries: &BTreeMap<String, T>,
    mut compile: impl FnMut(&str, &T) -> Checked<U>,
) -> Checked<Vec<U>> {
    let mut entries = list(&Vec::from_iter(entries), |&entry| Ok(entry))?;
    entries.sort_by(|left, right| compare_names(left.0, right.0));
    for pair in entries.windows(2) {
        require(compare_names(pair[0].0, pair[1].0).is_lt(), "the name is given twice")
            .at(pair[1].0)?;
    }
    entries.into_iter().map(|(name, entry)| compile(name, entry).at(name)).collect()
}

pub(super) fn vector(parts: &[f32; 3]) -> Checked<[f32; 3]> {
    list(parts, |&part| number(part)).map(|parts| [parts[0], parts[1], parts[2]])
}

/// A check for a whole number within these bounds.
pub(super) fn whole(least: u16, most: u16) -> impl Fn(f32) -> Checked<f32> + Copy {
    move |count| {
        let fits = (f32::from(least)..=most.into()).contains(&count) && count.fract() == 0.0;
        require(fits, &format!("must be a whole number from {least} to {most}")).and(Ok(count))
    }
}

/// Refuses the first of `keys` that is given.
pub(super) fn refuse_keys<const COUNT: usize>(
    keys: [(&str, bool); COUNT],
    reason: &str,
) -> Checked<()> {
    keys.into_iter().try_for_each(|(key, given)| require(!given, reason).at(key))
}

impl Rules {
    pub(super) fn attribute(&self, name: &str) -> Checked<AttributeId> {
        self.attribute_names.find(name).map(AttributeId::from_bits)
    }

    /// An attribute that is spent or damaged, so that its value must be its base.
    pub(super) fn pool_attribute(&self, name: &str) -> Checked<AttributeId> {
        let attribute = self.attribute(name)?;
        require(
            !self.attributes[attribute.index()].modifiable,
            "health, a shield or a cost cannot be a modifiable attribute; make its maximum modifiable",
        )?;
        Ok(attribute)
    }

    pub(super) fn tag(&self, name: &str) -> Checked<TagId> {
        self.tags.names.find(name).map(TagId::from_bits)
    }

    pub(super) fn tag_ids(&self, names: &[String]) -> Checked<Vec<TagId>> {
        list(names, |name| self.tag(name))
    }

    pub(super) fn tag_list(&mut self, names: &[String]) -> Checked<TagList> {
        Ok(self.watch_all(self.tag_ids(names)?))
    }

    pub(super) fn watch_all(&mut self, tags: Vec<TagId>) -> TagList {
        let mut list = TagList { tags, bits: 0, summarised: true };
        for &tag in &list.tags {
            match self.watch(tag, Reader::Gate) {
                TagBit { word: 0, mask } => list.bits |= mask,
                _ => list.summarised = false,
            }
        }
        list
    }

    pub(super) fn watch(&mut self, tag: TagId, reader: Reader) -> TagBit {
        self.tags.bit(tag).unwrap_or_else(|| {
            let bit = self.tags.watch(tag, reader);
            self.link_template_tags();
            bit
        })
    }

    /// Stops watching the tags that a refused definition brought.
    pub(crate) fn unwatch(&mut self, keep: usize) {
        if keep < self.tags.watched() {
            self.tags.unwatch(keep);
            self.link_template_tags();
        }
    }

    fn link_template_tags(&mut self) {
        self.templates.rules_mut().for_each(|template| template.link_tags(&self.tags));
    }

    pub(super) fn effect_slots(&self, names: &[String]) -> Checked<Vec<NameSlot>> {
        list(names, |name| self.effect_slot(name))
    }

    pub(super) fn effect_slot(&self, name: &str) -> Checked<NameSlot> {
        self.slot_in(&self.effects, name)
    }

    /// The slot of a name that is loaded, is being defined, or is still to come in a set.
    pub(super) fn slot_in<Authored, Rule>(
        &self,
        registry: &Registry<Authored, Rule>,
        name: &str,
    ) -> Checked<NameSlot> {
        let coming = registry
            .slot_named(name)
            .filter(|&slot| self.names_are_coming || registry.defining == Some(slot));
        coming.map_or_else(|| Ok(registry.find(name)?.0), Ok)
    }

    pub(super) fn group(&mut self, name: &str) -> Checked<CooldownGroupId> {
        self.groups.intern(name).map(CooldownGroupId::from_bits)
    }

    pub(super) fn shared_cooldown(
        &mut self,
        authored: &Option<SharedCooldown>,
    ) -> Checked<Option<(CooldownGroupId, TimeRule)>> {
        optional(authored, |shared| {
            Ok((
                self.group(&shared.group).at("group")?,
                TimeRule::compile(&shared.duration, 0, self).at("duration")?,
            ))
        })
        .at("shared_cooldown")
    }

    /// Parameters and their magnitudes, by name.
    pub(super) fn param_list(
        &mut self,
        authored: &BTreeMap<String, Magnitude>,
    ) -> Checked<Vec<(ParamId, MagnitudeRule)>> {
        by_name(authored, |name, magnitude| {
            Ok((
                ParamId::from_bits(self.params.intern(name)?),
                MagnitudeRule::compile(magnitude, self)?,
            ))
        })
        .at("params")
    }

    /// A gate whose keys are `requires`, `requires_any` and `blocks`, after `prefix`.
    pub(super) fn tag_gate(
        &mut self,
        prefix: &str,
        [requires, any, blocks]: [&[String]; 3],
    ) -> Checked<TagGate> {
        let requires = self.tag_list(requires).at(format_args!("{prefix}requires"))?;
        let any = self.tag_list(any).at(format_args!("{prefix}requires_any"))?;
        let blocks = self.tag_list(blocks).at(format_args!("{prefix}blocks"))?;
        Ok(TagGate {
            shortcut: TagShortcut::new((&requires, &any), [&blocks]),
            requires,
            any,
            blocks,
        })
    }
}
