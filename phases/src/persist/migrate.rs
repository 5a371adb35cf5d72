//! Brings a saved state under edited rules, part by part as it is read.
//!
//! Each step rewrites the saved form, which [`load`](super::load) then checks like any other. So a
//! migration is whole or not at all, and cannot make a state that a save could not hold.

mod instance;
mod template;
mod under_way;

use std::collections::BTreeMap;

use maniple_core::archive::Kind;
use maniple_core::rules::Rules;
use maniple_core::{Definitions, EffectId, Entity, Migration, TagId, TemplateId};

use self::template::TemplateEdit;
use super::edits::{DROPPED, Edits};
use super::entity::{SavedEntity, SavedTag};
use crate::codec::error::Loaded;
use crate::codec::field::Field;
use crate::commit::consequences::MOST_ROUNDS;
use crate::requests::remains::Remains;
use crate::state::view::View;

/// What a migration did to the state, and what it leaves for the world to do.
#[derive(Default)]
pub(crate) struct Migrated {
    pub entities: usize,
    pub effects: usize,
    pub effects_left: usize,
    pub dropped: usize,
    /// Whether new bounds have changed a value, which instances may follow.
    pub has_clamped: bool,
    /// The endless effects that the templates of the living now give them.
    pub due_effects: Vec<(Entity, EffectId)>,
}

pub(crate) struct Migrator<'a> {
    definitions: &'a Definitions,
    pub edits: &'a Edits,
    /// By the saved version of each template that is followed.
    templates: BTreeMap<TemplateId, TemplateEdit>,
    /// The state from which new formulas are sampled: a first reading of the save.
    witness: Option<&'a View>,
    /// The saved clock, once it has been read.
    pub now: u64,
    /// Whether an instance was left out for the lack of that.
    pub needs_witness: bool,
    pub done: Migrated,
}

impl<'a> Migrator<'a> {
    pub fn new(
        definitions: &'a Definitions,
        edits: &'a Edits,
        migration: &Migration,
        witness: Option<&'a View>,
    ) -> Loaded<Self> {
        let mut templates = BTreeMap::new();
        for (&(kind, saved), successor) in &edits.successors {
            if kind == Kind::Template {
                let edit = TemplateEdit::new(definitions, migration, successor)?;
                templates.insert(TemplateId::from_bits(saved), edit);
            }
        }
        let done = Migrated::default();
        Ok(Self { definitions, edits, templates, witness, now: 0, needs_witness: false, done })
    }

    /// Whether something that is under way goes on. One that does not is counted.
    fn spares(&mut self, part: &impl Field) -> Loaded<bool> {
        let is_spared = self.edits.spares(part)?;
        self.done.dropped += usize::from(!is_spared);
        Ok(is_spared)
    }

    pub fn remains(&self, remains: &mut Remains) {
        if self.edits.needs_migration {
            remains.attributes.retain(|(attribute, _)| attribute.to_bits() != DROPPED);
            remains.tags.retain(|tag| tag.to_bits() != DROPPED);
        }
    }

    /// Returns whether the entity stays.
    #[inline]
    pub fn entity(&mut self, entity: Entity, saved: &mut SavedEntity) -> Loaded<bool> {
        if self.edits.needs_migration { self.migrate(entity, saved) } else { Ok(true) }
    }

    fn migrate(&mut self, entity: Entity, saved: &mut SavedEntity) -> Loaded<bool> {
        self.drop_names(saved);
        let edit = self.templates.get(&saved.template);
        let is_followed = edit.is_some();
        if let Some(edit) = edit {
            let due = edit.follow(self.definitions.rules(), entity, saved);
            self.done.due_effects.extend(due.map(|effect| (entity, effect)));
            self.done.entities += 1;
        } else if !self.spares(&saved.template)? {
            return Ok(false);
        }
        saved
            .lifecycle
            .iter_mut()
            .flat_map(|run| &mut run.context)
            .for_each(|own| self.forget_in(own));
        let is_ended =
            saved.lifecycle.as_ref().map(|run| self.spares(run)).transpose()? == Some(false);
        saved.lifecycle.take_if(|_| is_ended);
        let has_new_instances = self.instances(entity, saved)?;
        if is_followed || is_ended || has_new_instances {
            grant_tags(self.definitions.rules(), saved);
        }
        Ok(true)
    }

    fn drop_names(&self, saved: &mut SavedEntity) {
        let is_kept = |ability| !self.edits.dropped_abilities.contains(&ability);
        saved.attributes.retain(|own| own.attribute.to_bits() != DROPPED);
        saved.tags.retain(|own| own.tag.to_bits() != DROPPED);
        saved.abilities.retain(|own| is_kept(own.ability));
        saved.recharges.retain(|own| is_kept(own.ability));
        if let Some(rare) = &mut saved.rare {
            rare.remainders.retain(|own| own.0.to_bits() != DROPPED);
            rare.revoked.retain(|own| is_kept(own.0));
            rare.lent.retain(|&own| is_kept(own));
            rare.lengths.retain(|own| is_kept(own.0));
        }
    }
}

fn tag_mut(tags: &mut Vec<SavedTag>, tag: TagId) -> &mut SavedTag {
    let place = tags.iter().position(|own| own.tag == tag).unwrap_or_else(|| {
        tags.push(SavedTag { tag, loose: 0, granted: 0 });
        tags.len() - 1
    });
    &mut tags[place]
}

/// Counts the tags that an entity's instances and its cast grant, and suspends or resumes the instances
/// as its tags call for. One that has other conditions is resumed only by its review.
fn grant_tags(rules: &Rules, SavedEntity { tags, effects, lifecycle, .. }: &mut SavedEntity) {
    let grant = |tags: &mut Vec<SavedTag>, grants: &[TagId], change| {
        for &tag in grants {
            let count = &mut tag_mut(tags, tag).granted;
            *count = count.saturating_add_signed(change);
        }
        tags.retain(|own| own.loose > 0 || own.granted > 0);
    };
    // The load refuses an instance whose version is not held.
    let persistence = |effect: EffectId| {
        rules.effects.held_slot(effect.to_bits()).map(|_| &rules.of(effect).persistence)
    };
    tags.iter_mut().for_each(|own| own.granted = 0);
    let cast = lifecycle.as_ref().map(|run| run.ability);
    let cast = cast.filter(|ability| rules.abilities.held_slot(ability.to_bits()).is_some());
    grant(tags, cast.map_or(&[], |ability| &rules.of(ability).holds), 1);
    for instance in effects.iter().filter(|instance| !instance.suspended) {
        grant(tags, persistence(instance.effect).map_or(&[], |own| &own.grants), 1);
    }
    for _ in 0..MOST_ROUNDS {
        let mut has_changed = false;
        for instance in effects.iter_mut() {
            let Some(persistence) = persistence(instance.effect) else { continue };
            let is_held = |&query| tags.iter().any(|own| rules.tags.matches(query, own.tag));
            let is_suspended = persistence.suspended_by.tags.iter().any(is_held)
                || instance.suspended && persistence.review.is_some();
            if std::mem::replace(&mut instance.suspended, is_suspended) != is_suspended {
                grant(tags, &persistence.grants, if is_suspended { -1 } else { 1 });
                has_changed = true;
            }
        }
        if !has_changed {
            break;
        }
    }
}
