//! Checks the parts of one saved entity, and adds them to the state.

use maniple_archetypes::TagCount;
use maniple_core::archive::Kind;
use maniple_core::formula::all_finite;
use maniple_core::formula::amount::LARGE;
use maniple_core::formula::attribute::{Bounds, Change};
use maniple_core::formula::damage::NO_ROLL;
use maniple_core::rules::{EffectRule, Held, Rules, TemplateRule};
use maniple_core::time::{LATEST, NEVER};
use maniple_core::{ChangeOp, Entity, TagId};

use super::{
    MOST_COUNTED, check_handed_on, check_hit, check_ids, check_name, rule_of, sort_distinct,
};
use crate::codec::error::{Loaded, ensure};
use crate::codec::requests::SpentCharges;
use crate::persist::attributes::SavedAttribute;
use crate::persist::entity::{RareEntity, SavedEntity, SavedTag};
use crate::persist::instances::{RareInstance, SavedInstance};
use crate::state::captures::{Aura, CapturedHit};
use crate::state::effects::Instance;
use crate::state::glides::Glide;
use crate::state::timers::{Note, Timer};
use crate::state::view::View;

/// Working space, which serves one entity after another.
#[derive(Default)]
pub(super) struct Buffers {
    timers: Vec<Timer>,
    /// Each tag as often as it is granted.
    granted: Vec<TagId>,
}

/// Adds all of an entity but its row, which it has.
#[inline]
pub(super) fn add_entity(
    state: &mut View,
    rules: &Rules,
    entity: Entity,
    saved: &mut SavedEntity,
    Buffers { timers, granted }: &mut Buffers,
) -> Loaded<()> {
    list_timers(state, saved, timers)?;
    let SavedEntity {
        template,
        attributes: _,
        ref mut tags,
        position,
        actor,
        columns: _,
        ref mut effects,
        ref mut abilities,
        recharges: _,
        shared_cooldowns: _,
        ref mut lifecycle,
        rolls,
        ref rare,
    } = *saved;
    let rule = rules.of(template);
    ensure(position.is_some() == rule.position, "a position does not fit its template")?;
    if let Some(position) = position {
        ensure(all_finite(position), "a position is not finite")?;
        state.positions.set(entity, position);
    }
    if let Some(rare) = rare {
        add_rare(state, rule, entity, rare)?;
    }
    if let Some(actor) = actor {
        ensure(state.actors.entity(actor).is_none(), "an actor is bound twice")?;
        state.actors.bind(actor, entity);
    }

    let fits = effects.len() <= rules.limits.effects_per_entity as usize;
    ensure(fits, "it passes the limit on effects for each entity")?;
    check_ids(effects.iter().map(|saved| saved.id.get()), state.counters.instances)?;
    granted.clear();
    for saved in effects.iter_mut() {
        let effect = rule_of(rules, saved.effect)?;
        if !saved.suspended && !effect.persistence.grants.is_empty() {
            granted.extend(&effect.persistence.grants);
        }
        let circles = rules.has_circles && state.closes_circle(rules, effect, entity);
        ensure(!circles, "an attribute depends on itself")?;
        add_instance(state, rules, entity, effect, saved)?;
    }
    if let Some(run) = &lifecycle {
        granted.extend(&rule_of(rules, run.ability)?.holds);
    }
    if tags.len() + granted.len() + rule.tags.len() > 0 {
        add_tags(state, rule, entity, tags, granted)?;
    }

    let identity = |timer: Timer| (timer.key(), timer.deadline);
    let is_usual = timers.len() == rule.abilities.len()
        && timers
            .iter()
            .copied()
            .map(identity)
            .eq(state.timers.all(entity.index(), rule).map(identity));
    if !is_usual {
        state.timers.0.replace(entity.index(), timers.drain(..));
    }
    state.store_rolls(entity.index(), rolls);
    for grant in abilities.iter_mut() {
        for &(param, _) in grant.params.iter().flat_map(|context| &context.params) {
            check_name(state, Kind::Param, param.to_bits())?;
        }
        state.store_grant_params(rules, entity, grant.ability, grant.params.take());
    }
    if let Some(run) = lifecycle.take() {
        let rule = rule_of(rules, run.ability)?;
        let possible = run.id.get() <= state.counters.lifecycles
            && run.start <= state.lifecycles.clock + rule.cast_time.nanoseconds(f32::MAX)
            && run.pulses.get().is_none_or(|pulses| pulses <= LATEST && rule.channel.is_some());
        ensure(possible, "a cast or channel does not fit its definition")?;
        check_handed_on(run.crit_roll, run.context.as_deref())?;
        state.lifecycles.begin(entity, run, rule);
    }
    Ok(())
}

#[cold]
fn add_rare(
    state: &mut View,
    rule: &TemplateRule,
    entity: Entity,
    rare: &RareEntity,
) -> Loaded<()> {
    let RareEntity {
        is_corpse,
        ref remainders,
        tenure,
        glide,
        revoked: _,
        lent: _,
        lengths: _,
        group_lengths: _,
    } = *rare;
    for &(attribute, remainder) in remainders {
        let base = state.get(entity).and_then(|unit| unit.base(attribute)).unwrap_or(0.0).abs();
        let fits = base >= LARGE && remainder.abs() <= f64::from(base - base.next_down()) * 2.0;
        ensure(fits, "a remainder does not fit its value")?;
        state.remainders.set(entity.index(), attribute, remainder);
    }
    state.corpses.set(entity.index(), is_corpse);
    tenure.into_iter().for_each(|tenure| state.add_tenure(entity, tenure));
    if let Some(Glide { from, to, start, end }) = glide {
        let is_sound = rule.position
            && all_finite(from)
            && all_finite(to)
            && start <= state.effects.clock
            && start < end;
        ensure(is_sound, "a move is out of range")?;
        state.store_glide(entity, glide);
    }
    Ok(())
}

/// Clamps and recomputes, because the bounds may have been edited since the save. Values depend on each
/// other without a circle, so each round settles at least one more.
///
/// Returns whether a value changed.
pub(super) fn fit_to_bounds(
    state: &mut View,
    rules: &Rules,
    entity: Entity,
    attributes: &[SavedAttribute],
) -> bool {
    // A maximum that is still to rise must not cut what it bounds.
    let mut fit = |with_ceiling| fit_each(state, rules, entity, attributes, with_ceiling);
    attributes.iter().take_while(|_| fit(false) || fit(true)).count() > 0
}

/// Fits the attributes that have a ceiling, or those that have none. Returns whether a value changed.
fn fit_each(
    state: &mut View,
    rules: &Rules,
    entity: Entity,
    attributes: &[SavedAttribute],
    with_ceiling: bool,
) -> bool {
    let mut has_changed = false;
    for &SavedAttribute { attribute, .. } in attributes {
        let (rule, row) = (&rules.attributes[attribute.index()], state.storage.row(entity));
        let is_free = !rule.modifiable && rule.ceiling.is_none() && rule.bounds == Bounds::NONE;
        let Some(row) = row.filter(|_| !is_free && rule.ceiling.is_some() == with_ceiling) else {
            continue;
        };
        let Some((base_at, value_at)) = row.base(attribute).zip(row.value(attribute)) else {
            continue;
        };
        let old = state.remainders.amount(entity.index(), attribute, state.storage.read(base_at));
        let base =
            old.changed(Change::new(ChangeOp::Add, 0.0), state.bounds(row, rule)).unwrap_or(old);
        let value = if rule.modifiable {
            state.modified(rules, entity, attribute, base.value)
        } else {
            base.value
        };
        has_changed |= value != state.storage.read(value_at);
        state.storage.write(base_at, base.value);
        state.storage.write(value_at, value);
        if base.remainder != old.remainder {
            state.remainders.set(entity.index(), attribute, base.remainder);
        }
    }
    has_changed
}

#[inline]
fn list_timers(state: &View, saved: &SavedEntity, timers: &mut Vec<Timer>) -> Loaded<()> {
    let now = state.lifecycles.clock;
    let deadline = |left| {
        ensure(left <= LATEST, "a cooldown is longer than 292 years")?;
        Loaded::Ok(if left == 0 { 0 } else { now + left })
    };
    timers.clear();
    for grant in &saved.abilities {
        check_name(state, Kind::Ability, grant.ability.0.into())?;
        timers.push(Timer::grant(grant.ability, deadline(grant.cooldown)?));
    }
    for recharge in &saved.recharges {
        check_name(state, Kind::Ability, recharge.ability.0.into())?;
        let SpentCharges { count, sample } = recharge.spent;
        let possible = (1..=u16::MAX.into()).contains(&count)
            && recharge.deadline <= now + LATEST
            && sample <= if count > 1 { LATEST } else { 0 };
        ensure(possible, "a recharge is out of range")?;
        timers.push(Timer::recharge(recharge.ability, recharge.deadline, count as u16));
        timers.extend((sample > 0).then(|| Timer::sample(recharge.ability, sample)));
    }
    for &(ability, left) in saved.rare.iter().flat_map(|rare| &rare.revoked) {
        check_name(state, Kind::Ability, ability.0.into())?;
        timers.push(Timer::revoked(ability, deadline(left)?));
    }
    for &(group, left) in &saved.shared_cooldowns {
        check_name(state, Kind::Group, group.to_bits())?;
        let known =
            saved.rare.iter().flat_map(|rare| &rare.group_lengths).find(|own| own.0 == group);
        let (starter, length) = known.map_or((None, 0), |own| own.1);
        starter.map(|name| check_name(state, Kind::Ability, name.0.into())).transpose()?;
        timers.push(Timer::group(group, deadline(left)?, starter));
        timers.extend(
            (known.is_some() && starter.is_none()).then(|| {
                Timer::note(Note::GroupLength, group.to_bits() as u16, length.min(LATEST))
            }),
        );
    }
    for &name in saved.rare.iter().flat_map(|rare| &rare.lent) {
        ensure(
            saved.abilities.iter().any(|grant| grant.ability == name),
            "an ability is lent, but not granted",
        )?;
        timers.push(Timer::note(Note::Lent, name.0, 0));
    }
    for &(name, (cooldown, recharge)) in saved.rare.iter().flat_map(|rare| &rare.lengths) {
        check_name(state, Kind::Ability, name.0.into())?;
        let notes = [(Note::Length, cooldown), (Note::RechargeLength, recharge)]
            .into_iter()
            .filter(|note| note.1 > 0);
        timers.extend(notes.map(|(note, length)| Timer::note(note, name.0, length.min(LATEST))));
    }
    sort_distinct(timers, Timer::key)
}

fn add_tags(
    state: &mut View,
    template: &TemplateRule,
    entity: Entity,
    tags: &mut [SavedTag],
    granted: &mut [TagId],
) -> Loaded<()> {
    ensure(tags.len() <= template.tag_capacity as usize, "an entity has too many tags")?;
    sort_distinct(tags, |saved| saved.tag)?;
    let held =
        tags.iter().map(|&SavedTag { tag, loose, granted }| (tag, TagCount { loose, granted }));
    for (tag, count) in held.clone() {
        check_name(state, Kind::Tag, tag.to_bits())?;
        ensure((1..=u16::MAX.into()).contains(&count.total()), "a tag's count is out of range")?;
    }
    let claimed = tags.iter().filter(|saved| saved.granted > 0);
    granted.sort_unstable();
    let explained = (claimed.map(|saved| (saved.tag, usize::from(saved.granted))))
        .eq(granted.chunk_by(|left, right| left == right).map(|like| (like[0], like.len())));
    ensure(explained, "granted tags do not fit the effects that grant them")?;
    if !state.tags.held(entity.index(), template).eq(held.clone()) {
        state.tags.replace(entity.index(), held);
    }
    let summary = state.tags.summary(entity.index(), template, &state.definitions.rules().tags);
    state.storage.set_tag_summary(entity.index(), summary);
    Ok(())
}

/// Adds an instance after the entity's others.
fn add_instance(
    state: &mut View,
    rules: &Rules,
    entity: Entity,
    rule: &EffectRule,
    saved: &mut SavedInstance,
) -> Loaded<()> {
    let SavedInstance {
        effect,
        id,
        source,
        stacks,
        end,
        next_pulse: next,
        pulses,
        backlog,
        suspended,
        ref magnitudes,
        ref hit,
        ref mut rare,
    } = *saved;
    let now = state.effects.clock;
    let persistence = &rule.persistence;
    let most_stacks = persistence.stacking.as_ref().map_or(1, |stacking| stacking.limit);
    // What an earlier application sampled may still stand.
    let longest_period =
        persistence.period.or(persistence.sampled_period.as_ref().and(Some(LATEST)));
    let extend = persistence.stacking.as_ref().and_then(|stacking| stacking.extend.as_ref());
    let extension = extend.map_or(0, |most| most.nanoseconds(f32::MAX));
    let longest = if persistence.sampled_duration.is_some() {
        LATEST
    } else {
        persistence.duration.max(extension)
    };
    let in_rhythm = match longest_period {
        Some(period) => now.min(end) < next && next <= now + period,
        None => next == NEVER && backlog == 0,
    };
    let possible = rule.is_persistent()
        && in_rhythm
        && (1..=most_stacks).contains(&stacks)
        && end <= now.saturating_add(longest)
        && !persistence.zone
        && (!suspended
            || !persistence.suspended_by.tags.is_empty()
            || persistence.review.is_some())
        && pulses <= MOST_COUNTED
        && backlog <= Instance::MOST_BACKLOG
        && magnitudes.len() == rule.magnitude_count()
        && magnitudes.iter().all(|magnitude| magnitude.is_finite());
    ensure(possible, "an effect instance does not fit its definition")?;
    check_hit(rules, hit.as_ref(), rule.damage.is_some())?;
    let (hit_ref, effect) = (hit.as_ref().map(CapturedHit::as_ref), effect.held());
    let is_plain = magnitudes.len() == usize::from(rule.captured) && !rule.keeps_application;
    let captured = if is_plain && rare.is_none() {
        state.captures.store(magnitudes, hit_ref, None)
    } else {
        let RareInstance { readings, aura } =
            rare.take().unwrap_or_else(|| rare_of_format_1(rule, hit.as_ref()));
        let fits = magnitudes.len() + readings.len() == usize::from(rule.captured)
            && aura.is_some() == rule.keeps_application;
        ensure(fits, "an effect instance does not fit its definition")?;
        if let Some(aura) = &aura {
            check_handed_on(aura.crit_roll, aura.context.as_deref())?;
            aura.ability.map(|ability| rule_of(rules, ability)).transpose()?;
        }
        state.captures.store(&[&magnitudes[..], &readings].concat(), hit_ref, aura.as_ref())
    };
    let effects = &mut state.effects;
    let instance = Instance { id, end, next, pulses, source, backlog, captured, effect, stacks };
    let node = effects.add(entity.index(), instance);
    if suspended {
        state.suspended.insert(node);
    }
    effects.schedule(entity.index(), node, rule);
    if let Some(source) = source
        .filter(|_| persistence.review.as_ref().is_some_and(|review| !review.of_source.is_empty()))
    {
        state.dependants.add((&state.storage, &state.effects), source, entity, id);
    }
    Ok(())
}

/// Format 1 kept no readings, so a formula that needs one stays as it was rolled. Of an aura's
/// application it kept only what its hit has. For any other instance this is empty.
fn rare_of_format_1(rule: &EffectRule, hit: Option<&CapturedHit>) -> RareInstance {
    RareInstance {
        readings: vec![f32::INFINITY; usize::from(rule.captured) - rule.magnitude_count()],
        aura: rule.keeps_application.then(|| Aura {
            crit_roll: NO_ROLL,
            ability: hit.and_then(|hit| hit.ability),
            context: hit.and_then(|hit| hit.context.clone()),
            is_posthumous: true,
        }),
    }
}
