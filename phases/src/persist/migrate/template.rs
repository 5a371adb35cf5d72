//! How an entity follows its template: it takes each difference in which it has not gone its own way.

use std::collections::{BTreeMap, BTreeSet};

use maniple_core::archive::{Archive, Kind};
use maniple_core::rules::{Rules, TemplateRule};
use maniple_core::time::NEVER;
use maniple_core::{
    AttributeId, Definitions, EffectId, Entity, Migration, NameSlot, ParamId, TagId,
    TemplateDefinition, TemplateId,
};

use super::tag_mut;
use crate::codec::entry::from_json;
use crate::codec::error::Loaded;
use crate::persist::attributes::SavedAttribute;
use crate::persist::edits::Successor;
use crate::persist::entity::{SavedEntity, SavedGrant};

type Params = BTreeMap<ParamId, f32>;

/// What a version of a template gives, in today's ids. It is read from the text, because a saved
/// version that names what is dropped cannot be compiled.
#[derive(Default)]
struct Outline {
    starts: BTreeMap<AttributeId, f32>,
    tags: BTreeMap<TagId, i32>,
    grants: BTreeMap<NameSlot, Params>,
    effects: BTreeSet<NameSlot>,
}

impl Outline {
    fn new(
        definitions: &Definitions,
        migration: &Migration,
        authored: &TemplateDefinition,
    ) -> Self {
        let place = |kind, name| Archive(definitions).place(kind, migration.resolve(kind, name)?);
        let slot = |kind, name| place(kind, name).map(|place| NameSlot(place as u16));
        let mut outline = Self::default();
        for (name, &start) in &authored.attributes {
            let attribute = place(Kind::Attribute, name).map(AttributeId::from_bits);
            outline.starts.extend(attribute.zip(Some(start)));
        }
        for tag in authored.tags.iter().filter_map(|name| place(Kind::Tag, name)) {
            *outline.tags.entry(TagId::from_bits(tag)).or_default() += 1;
        }
        let abilities = authored.abilities.iter().filter_map(|name| slot(Kind::Ability, name));
        outline.grants.extend(abilities.map(|ability| (ability, Params::new())));
        for (ability, values) in &authored.params {
            let params = values.iter().filter_map(|(name, &value)| {
                Some((ParamId::from_bits(place(Kind::Param, name)?), value))
            });
            outline.grants.extend(slot(Kind::Ability, ability).zip(Some(params.collect())));
        }
        outline.effects.extend(authored.effects.iter().filter_map(|name| slot(Kind::Effect, name)));
        outline
    }
}

pub(super) struct TemplateEdit {
    template: TemplateId,
    old: Outline,
    new: Outline,
}

impl TemplateEdit {
    pub fn new(definitions: &Definitions, migration: &Migration, edit: &Successor) -> Loaded<Self> {
        let template = TemplateId::from_bits(edit.version);
        let new = definitions.get(template).expect("a successor is current");
        let [old, new] = [&from_json(&edit.text)?, new]
            .map(|authored| Outline::new(definitions, migration, authored));
        Ok(Self { template, old, new })
    }

    /// Returns the endless effects that the entity is still to get. The caller must count its granted tags again.
    pub fn follow(
        &self,
        rules: &Rules,
        entity: Entity,
        saved: &mut SavedEntity,
    ) -> impl Iterator<Item = EffectId> {
        let (Self { old, new, .. }, rule) = (self, rules.of(self.template));
        saved.template = self.template;
        saved.position = rule.position.then(|| saved.position.unwrap_or_default());
        if let Some(rare) = saved.rare.as_mut().filter(|_| !rule.position) {
            rare.glide = None;
        }

        let mut own_effects = Vec::new();
        saved.effects.retain(|instance| {
            let name = rules.effects.held_slot(instance.effect.to_bits());
            let own = name.filter(|_| instance.end == NEVER && instance.source == Some(entity));
            own_effects.extend(own);
            own.is_none_or(|name| new.effects.contains(&name) || !old.effects.contains(&name))
        });
        self.follow_attributes(rules, saved);
        for &tag in BTreeSet::from_iter(old.tags.keys().chain(new.tags.keys())) {
            let change = new.tags.get(&tag).unwrap_or(&0) - old.tags.get(&tag).unwrap_or(&0);
            let loose = &mut tag_mut(&mut saved.tags, tag).loose;
            *loose = (i32::from(*loose) + change).clamp(0, u16::MAX.into()) as u16;
        }
        self.follow_grants(rules, rule, saved);

        let due =
            new.effects.difference(&old.effects).filter(move |name| !own_effects.contains(name));
        let due = due.filter_map(|&name| rules.resolve::<EffectId>(name).ok());
        due.filter(|&effect| rules.of(effect).persistence.duration == NEVER)
    }

    fn follow_attributes(&self, rules: &Rules, saved: &mut SavedEntity) {
        let ceiling_of = |attribute: AttributeId| rules.attributes.get(attribute.index())?.ceiling;
        let find = |attribute| saved.attributes.iter().find(|own| own.attribute == attribute);
        let is_untouched = |&(&attribute, &start): &(&AttributeId, &f32)| {
            let ceiling = ceiling_of(attribute).and_then(find).map_or(start, |own| own.value);
            find(attribute).is_some_and(|own| own.base == start.min(ceiling))
        };
        let untouched =
            self.old.starts.iter().filter(is_untouched).map(|(&attribute, _)| attribute);
        let untouched = BTreeSet::from_iter(untouched);

        for (&attribute, &start) in &self.new.starts {
            let fresh = SavedAttribute { attribute, value: start, base: start };
            match saved.attributes.iter_mut().find(|own| own.attribute == attribute) {
                Some(own) if untouched.contains(&attribute) => *own = fresh,
                None if !self.old.starts.contains_key(&attribute) => saved.attributes.push(fresh),
                _ => {}
            }
        }
        let mut spare = untouched.clone();
        spare.retain(|attribute| !self.new.starts.contains_key(attribute));
        // As for `RemoveAttribute`, one stays while a modifier or another attribute needs it.
        let held = saved.effects.iter().map(|instance| instance.effect);
        let held = held.filter(|effect| rules.effects.held_slot(effect.to_bits()).is_some());
        for modifier in held.flat_map(|effect| &rules.of(effect).persistence.modifiers) {
            spare.retain(|own| *own != modifier.attribute && !modifier.follows.contains(own));
        }
        for own in saved.attributes.iter() {
            if let Some(ceiling) =
                ceiling_of(own.attribute).filter(|_| !spare.contains(&own.attribute))
            {
                spare.remove(&ceiling);
            }
        }
        saved.attributes.retain(|own| !spare.contains(&own.attribute));
        if let Some(rare) = &mut saved.rare {
            let is_kept = |own| self.old.starts.get(own) == self.new.starts.get(own);
            let remainders = std::mem::take(&mut rare.remainders);
            let kept =
                remainders.iter().filter(|own| !untouched.contains(&own.0) || is_kept(&own.0));
            rare.remainders.extend(kept);
        }
    }

    fn follow_grants(&self, rules: &Rules, rule: &TemplateRule, saved: &mut SavedEntity) {
        let (old, new) = (&self.old.grants, &self.new.grants);
        let is_revoked = |ability| old.contains_key(&ability) && !new.contains_key(&ability);
        // A loan of one that is revoked is made again when the instances are reviewed.
        let is_edited =
            |ability: &mut NameSlot| old.contains_key(ability) != new.contains_key(ability);
        let loans = saved.rare.iter_mut().flat_map(|rare| rare.lent.extract_if(.., is_edited));
        let former_loans = Vec::from_iter(loans);
        for grant in saved.abilities.extract_if(.., |grant| is_revoked(grant.ability)) {
            if grant.cooldown > 0 {
                saved.rare.get_or_insert_default().revoked.push((grant.ability, grant.cooldown));
            }
        }
        saved
            .lifecycle
            .take_if(|run| rules.abilities.slot(run.ability.to_bits()).is_some_and(is_revoked));
        for &ability in new.keys() {
            let params = rule.params_of(ability).cloned();
            match (saved.abilities.iter_mut().find(|own| own.ability == ability), old.get(&ability))
            {
                (Some(grant), Some(usual)) => {
                    let own = grant.params.iter().flat_map(|context| &context.params).copied();
                    if Params::from_iter(own) == *usual {
                        grant.params = params;
                    }
                }
                (Some(grant), None) if former_loans.contains(&ability) => grant.params = params,
                (None, None) => {
                    let revoked = saved.rare.iter_mut().map(|rare| &mut rare.revoked);
                    let waiting =
                        revoked.flat_map(|all| all.extract_if(.., |own| own.0 == ability));
                    let cooldown = waiting.last().map_or(0, |(_, left)| left);
                    saved.abilities.push(SavedGrant { ability, cooldown, params });
                }
                _ => {}
            }
        }
    }
}
