//! All that is found by an entity's index, but for its instances.

use maniple_core::archive::Kind;
use maniple_core::rules::TemplateRule;
use maniple_core::{TemplateId, VersionIndex};

use super::mixer::{Memo, SALTS, bind, digest, fold, pair};
use crate::codec::field::Field;
use crate::codec::names::Space;
use crate::persist::entity::{RareEntity, SavedEntity, SavedTag, Slots};
use crate::persist::names::Keys;
use crate::read::entity_ref::EntityRef;
use crate::state::timers::TimerKey;

/// The salt of each kind of part.
#[derive(Clone, Copy)]
enum Part {
    Tag = 1,
    Grant,
    Recharge,
    SharedCooldown,
    Revoked,
    Lent,
    Length,
    GroupLength,
    Params,
    Actor,
    Lifecycle,
    Corpse,
    Remainder,
    Tenure,
    Glide,
}

/// Each slot's serial, template and position.
#[inline(never)]
fn slots(keys: &Keys) -> u64 {
    let (state, templates) = (keys.state, &keys.state.definitions.rules().templates);
    let mut template_keys = Memo::new(templates.rules().len(), |index| {
        keys.of(Space::Version(Kind::Template), templates.id_at(index))
    });
    let slots = state.storage.serials_and_templates().zip(state.positions.points());
    let digests = slots.enumerate().map(|(index, ((serial, template), [x, y, z]))| {
        let key = template.map_or(0, |template| template_keys.get(template));
        let rest = pair(z, 0.0) | u64::from(serial) << 32;
        bind(index as u32, fold(pair(x, y) ^ SALTS[3], rest ^ SALTS[4]) ^ key)
    });
    digests.fold(0, u64::wrapping_add)
}

pub(super) fn sum(keys: &Keys) -> u64 {
    let (state, rules, mut sum) = (keys.state, keys.state.definitions.rules(), slots(keys));
    let templates = rules.templates.rules().len();
    let template = |index| rules.of(VersionIndex::<TemplateId>::new(index));

    // Each of these visits only as many slots as its pool has come to.
    let mut add = |index, digest| sum = sum.wrapping_add(bind(index, digest));
    let unit =
        |index| state.storage.occupant(index).map(|(entity, row)| EntityRef { state, entity, row });
    let of = |part: Part| part as u64;
    for (&count, index) in state.rolls.iter().zip(0..) {
        add(index, count.wrapping_mul(SALTS[5]));
    }
    // Tags and grants count by how they differ from the template's, which most entities share.
    let mut usual = Memo::new(templates, |index| usual_tags(keys, template(index)));
    for unit in state.tags.lists().owners().filter_map(unit) {
        let (index, template) = (unit.entity.index(), unit.template_rule());
        let own = state.tags.held(index, template);
        let own =
            own.map(|(tag, count)| SavedTag { tag, loose: count.loose, granted: count.granted });
        let usual = usual.get(unit.row.template().number());
        add(index, sum_of(keys, Part::Tag, own).wrapping_sub(usual));
    }
    let mut slots = Slots::new(keys);
    let mut usual = Memo::new(templates, |index| {
        let grants = template(index).abilities.iter().map(|&ability| (ability, 0_u64));
        sum_of(keys, Part::Grant, grants)
    });
    for unit in state.timers.0.owners().filter_map(unit) {
        let usual = usual.get(unit.row.template().number());
        add(unit.entity.index(), timers(keys, unit, &mut slots).wrapping_sub(usual));
    }
    for (unit, ability) in state.grant_params.keys().filter_map(|key| Some((unit(key.0)?, key.1))) {
        let [own, usual] = [unit.grant_params(ability), unit.template_rule().params_of(ability)]
            .map(|params| digest(keys, of(Part::Params), &(ability, params.cloned())));
        add(unit.entity.index(), own.wrapping_sub(usual));
    }
    for (entity, actor) in state.actors.bindings() {
        add(entity.index(), digest(keys, of(Part::Actor), &actor));
    }
    for (index, run) in state.lifecycles.all() {
        add(index, digest(keys, of(Part::Lifecycle), run));
    }
    for index in state.corpses.iter() {
        add(index, digest(keys, of(Part::Corpse), &true));
    }
    for index in state.remainders.0.owners() {
        for (_, remainder) in state.remainders.0.iter(index) {
            add(index, digest(keys, of(Part::Remainder), remainder));
        }
    }
    for (&index, tenure) in &state.tenures {
        add(index, digest(keys, of(Part::Tenure), tenure));
    }
    for (entity, glide) in &state.glides {
        add(entity.index(), digest(keys, of(Part::Glide), glide));
    }
    sum
}

#[inline(always)]
fn sum_of(keys: &Keys, part: Part, items: impl Iterator<Item: Field>) -> u64 {
    items.map(|item| digest(keys, part as u64, &item)).fold(0, u64::wrapping_add)
}

fn usual_tags(keys: &Keys, template: &TemplateRule) -> u64 {
    let tags = template.tags.iter().map(|&(tag, loose)| SavedTag { tag, loose, granted: 0 });
    sum_of(keys, Part::Tag, tags)
}

/// Most entities have only grants. What another timer means takes the walk's gathering.
#[inline(always)]
fn timers(keys: &Keys, unit: EntityRef, slots: &mut Slots) -> u64 {
    let (now, mut has_others) = (unit.state.lifecycles.clock, false);
    let grants = unit.state.timers.0.iter(unit.entity.index()).filter_map(|(_, timer)| {
        let TimerKey::Grant(ability) = timer.key() else {
            has_others = true;
            return None;
        };
        Some((ability, timer.deadline.saturating_sub(now)))
    });
    let sum = sum_of(keys, Part::Grant, grants);
    if has_others { sum.wrapping_add(other_timers(keys, slots.gather_timers(unit))) } else { sum }
}

#[inline(never)]
fn other_timers(keys: &Keys, saved: &SavedEntity) -> u64 {
    let rare = saved.rare.iter().flat_map(|rare| {
        let RareEntity {
            revoked,
            lent,
            lengths,
            group_lengths,
            is_corpse: _,
            remainders: _,
            tenure: _,
            glide: _,
        } = rare;
        [
            sum_of_list(keys, Part::Revoked, revoked),
            sum_of_list(keys, Part::Lent, lent),
            sum_of_list(keys, Part::Length, lengths),
            sum_of_list(keys, Part::GroupLength, group_lengths),
        ]
    });
    let common = [
        sum_of_list(keys, Part::Recharge, &saved.recharges),
        sum_of_list(keys, Part::SharedCooldown, &saved.shared_cooldowns),
    ];
    rare.chain(common).fold(0, u64::wrapping_add)
}

fn sum_of_list(keys: &Keys, part: Part, items: &[impl Field]) -> u64 {
    items.iter().map(|item| digest(keys, part as u64, item)).fold(0, u64::wrapping_add)
}
