//! The raw writes to all that a plan can read. Each leaves its mark, and checks no rule.

use std::sync::Arc;

use maniple_archetypes::{Address, TableId, TagCount};
use maniple_core::formula::unsigned_zero;
use maniple_core::rules::{AttributeRule, Rules};
use maniple_core::{
    ActorId, AttributeId, Context, Entity, Fault, NameSlot, ReadSet, TagId, TemplateId,
};

use super::effects::Effects;
use super::rows::NOBODY;
use super::view::View;

impl View {
    /// Writes the value of an attribute, and returns the old one.
    #[inline]
    pub(crate) fn store_value(
        &mut self,
        entity: Entity,
        rule: &AttributeRule,
        address: Address,
        value: f32,
    ) -> f32 {
        self.marks.mark(entity.index(), rule.read_set);
        self.depletion.note_write(entity, value);
        std::mem::replace(self.storage.number_mut(address), value)
    }

    /// Writes the first value of an attribute, whose ceiling is already written. The row is new, and
    /// so has its mark.
    #[inline(always)]
    pub(crate) fn start_attribute(
        &mut self,
        rules: &Rules,
        entity: Entity,
        attribute: AttributeId,
        value: f32,
    ) {
        let row = self.storage.row(entity).expect("the entity has just been given its row");
        let value = self.bounds(row, &rules.attributes[attribute.index()]).clamp(value);
        for address in [row.base(attribute), row.value(attribute)].into_iter().flatten() {
            self.storage.write(address, value);
        }
    }

    /// Writes a count, and keeps the entity's summary true.
    pub(crate) fn store_tag(&mut self, rules: &Rules, entity: Entity, tag: TagId, count: TagCount) {
        let row = self.storage.row(entity).expect("only the living have tags");
        let (index, template) = (entity.index(), rules.of(row.template()));
        self.marks.mark(index, ReadSet::TAGS);
        self.depletion.note(entity);
        self.tags.set(index, template, tag, count);
        self.storage.set_tag_summary(index, self.tags.summary(index, template, &rules.tags));
    }

    /// Makes every summary again, after more tags came to be watched.
    pub(crate) fn summarise_all_tags(&mut self, rules: &Rules) {
        for index in 0..self.storage.slot_count() {
            if let Some((_, row)) = self.storage.occupant(index) {
                let summary = self.tags.summary(index, rules.of(row.template()), &rules.tags);
                self.storage.set_tag_summary(index, summary);
            }
        }
    }

    /// Moves an entity to a finite position, and returns true, if it has a position.
    #[inline]
    pub(crate) fn store_position(&mut self, entity: Entity, position: [f32; 3]) -> bool {
        self.marks.mark(entity.index(), ReadSet::POSITION);
        self.positions.shift(entity, position.map(unsigned_zero))
    }

    /// Replaces one of the values that an instance captured, and returns the old one.
    pub(crate) fn store_captured(&mut self, index: u32, node: u32, place: u16, value: f32) -> f32 {
        let block = self.edit_effects(index).instances[node].captured;
        self.captures.replace_value(block, place, value)
    }

    /// The instances, in order to change those of the entity in slot `index`.
    #[inline]
    pub(crate) fn edit_effects(&mut self, index: u32) -> &mut Effects {
        self.marks.mark(index, ReadSet::INSTANCES);
        &mut self.effects
    }

    #[inline]
    pub(crate) fn store_suspension(&mut self, index: u32, node: u32, is_suspended: bool) {
        self.marks.mark(index, ReadSet::INSTANCES);
        self.suspended.set(node, is_suspended);
    }

    pub(crate) fn store_seed(&mut self, seed: u64) {
        self.marks.mark_everyone();
        self.seed = seed;
    }

    /// Sets how many rolls the entity in slot `index` has made. A plan compares the count itself.
    #[inline]
    pub(crate) fn store_rolls(&mut self, index: u32, count: u64) {
        match self.rolls.get_mut(index as usize) {
            Some(rolls) => *rolls = count,
            None if index == NOBODY.index() => self.own_rolls = count,
            None if count == 0 => {}
            None => {
                self.rolls.lengthen(index as usize, 0);
                self.rolls.push(count);
            }
        }
    }

    /// A binding decides whom a request is between, so no plan outlasts a change of one.
    pub(crate) fn bind_actor(&mut self, actor: ActorId, entity: Entity) {
        self.marks.mark_everyone();
        self.actors.bind(actor, entity);
    }

    pub(crate) fn unbind_actor(&mut self, entity: Entity) -> Option<ActorId> {
        self.actors.unbind(entity).inspect(|_| self.marks.mark_everyone())
    }

    /// Gives an entity a row, its tags and its position. The caller must write all of the row.
    #[inline]
    pub(crate) fn add_row(
        &mut self,
        rules: &Rules,
        table: TableId,
        template: TemplateId,
        position: [f32; 3],
    ) -> Result<Entity, Fault> {
        let (entity, rule) = (self.storage.spawn(table, template)?, rules.of(template));
        self.marks.mark(entity.index(), ReadSet::ROW);
        self.storage.set_tag_summary(entity.index(), rule.tag_words[0]);
        if rule.position {
            self.positions.set(entity, position.map(unsigned_zero));
        }
        Ok(entity)
    }

    pub(crate) fn move_row(&mut self, entity: Entity, table: TableId) -> Result<(), Fault> {
        let displaced = self.storage.relocate(entity, table)?;
        self.mark_rows(entity, displaced);
        Ok(())
    }

    /// Removes an entity that has no instance, lifecycle or actor left.
    pub(crate) fn remove_row(&mut self, entity: Entity) {
        let index = entity.index();
        self.tags.clear(index);
        self.timers.0.reset(index);
        self.positions.clear(index);
        self.doomed.remove(index);
        self.corpses.remove(index);
        self.remainders.0.reset(index);
        self.store_rolls(index, 0);
        self.forget_grant_params(index);
        if self.tenures.len() | self.glides.len() != 0 {
            self.remove_tenure(entity);
            self.store_glide(entity, None);
        }
        let displaced = self.storage.destroy(entity);
        self.mark_rows(entity, displaced);
    }

    fn mark_rows(&mut self, entity: Entity, displaced: u32) {
        self.depletion.note(entity);
        self.marks.mark(entity.index(), ReadSet::ROW);
        self.marks.mark(displaced, ReadSet::ROW);
    }

    /// Keeps `params` for one grant, unless they are the template's.
    pub(crate) fn store_grant_params(
        &mut self,
        rules: &Rules,
        entity: Entity,
        ability: NameSlot,
        params: Option<Arc<Context>>,
    ) {
        self.forget_params_of(entity.index(), ability);
        let row = self.storage.row(entity).expect("only the living have grants");
        if rules.of(row.template()).params_of(ability) != params.as_ref() {
            self.grant_params.insert((entity.index(), ability), params);
        }
    }

    pub(crate) fn forget_params_of(&mut self, index: u32, ability: NameSlot) {
        self.marks.mark(index, ReadSet::PARAMS);
        self.grant_params.remove(&(index, ability));
    }

    #[inline]
    pub(crate) fn forget_grant_params(&mut self, index: u32) {
        let own = (index, NameSlot(0))..=(index, NameSlot(u16::MAX));
        while !self.grant_params.is_empty()
            && let Some((&(_, ability), _)) = self.grant_params.range(own.clone()).next()
        {
            self.forget_params_of(index, ability);
        }
    }
}
