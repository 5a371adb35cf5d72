//! The last of a transaction: interruptions, and the review of the instances that follow what it changed.

use std::sync::Arc;

use maniple_core::rules::{Review, Stir};
use maniple_core::{Context, EffectId, EndReason, Entity, NameSlot, RemovalReason, VersionIndex};

use super::attributes::recompute_modified;
use super::grants::{give, sort_by_name, take_away};
use super::journal::Chore;
use super::lifecycles::stop;
use super::removal::remove_instance;
use super::suspension::{is_allowed, sample_for, set_suspended, strongest_like};
use super::timers::set_note;
use super::transaction::Transaction;
use crate::state::timers::{Note, TimerKey};
use crate::state::view::View;

/// Instances that follow each other in a circle would never come to rest.
const MOST_ROUNDS: u32 = 32;

/// What one round has done.
#[derive(Default)]
struct Round {
    has_changed: bool,
    has_removed: bool,
    /// The strongest instance of each effect that has been asked about, on one bearer.
    strongest: Vec<(Entity, VersionIndex<EffectId>, Option<u32>)>,
}

/// Runs the chores that wait, entity by entity, and returns whether that changed anything. `rounds` counts
/// the calls since an instance last ended.
#[inline(never)]
pub(crate) fn run_chores(tx: &mut Transaction, rounds: &mut u32) -> bool {
    let (mut chores, mut round) = (std::mem::take(&mut tx.journal.chores), Round::default());
    if *rounds < MOST_ROUNDS {
        chores.sort_unstable();
        chores.dedup();
        let bearers = chores.iter().filter(|chore| chore.1 == Chore::Review(Stir::Instances));
        bearers.for_each(|&(bearer, _)| list_dependants(tx, bearer));
        chores
            .chunk_by(|left, right| left.0 == right.0)
            .for_each(|own| run_own(tx, own, &mut round));
    }
    *rounds = if round.has_removed { 0 } else { *rounds + 1 };
    // The longer-lived buffer is the one to keep.
    chores.clear();
    chores.append(&mut tx.journal.chores);
    tx.journal.chores = chores;
    round.has_changed
}

/// Has the instances on `bearer` that follow their sources found from there, before any source's turn.
fn list_dependants(tx: &mut Transaction, bearer: Entity) {
    if !tx.state.contains(bearer) {
        return;
    }
    let (rules, View { effects, dependants, storage, .. }) = (tx.rules, &mut *tx.state);
    let follows = |effect: VersionIndex<EffectId>| {
        rules
            .of(effect)
            .persistence
            .review
            .as_ref()
            .is_some_and(|review| !review.of_source.is_empty())
    };
    effects.each(bearer.index(), follows, |_, instance| {
        if let Some(source) = { instance.source }.filter(|_| follows(instance.effect)) {
            dependants.add((storage, effects), source, bearer, instance.id);
        }
    });
}

/// `chores` are those of one entity.
fn run_own(tx: &mut Transaction, chores: &[(Entity, Chore)], round: &mut Round) {
    let (rules, entity) = (tx.rules, chores[0].0);
    let has = |chore| chores.binary_search(&(entity, chore)).is_ok();
    let is_stirred = |stirs: &[Stir]| stirs.iter().any(|&stir| has(Chore::Review(stir)));
    if has(Chore::Interrupt) {
        round.has_changed |= stop(tx, entity, None, EndReason::Interrupted).is_ok();
    }
    if tx.state.contains(entity) {
        let mut nodes = std::mem::take(&mut tx.journal.nodes);
        let is_due = |effect: VersionIndex<EffectId>| {
            rules
                .of(effect)
                .persistence
                .review
                .as_ref()
                .is_some_and(|review| is_stirred(&review.of_bearer))
        };
        tx.state.effects.each(entity.index(), is_due, |node, instance| {
            nodes.extend(is_due(instance.effect).then_some(node))
        });
        round.strongest.clear();
        nodes.drain(..).for_each(|node| review(tx, entity, node, round));
        tx.journal.nodes = nodes;
        if has(Chore::Review(Stir::Instances)) {
            round.has_changed |= lend_abilities(tx, entity);
        }
    }
    let mut after = 0;
    while let Some((id, bearer, node)) =
        tx.state.dependants.next((&tx.state.storage, &tx.state.effects), entity, after)
    {
        after = id;
        if is_stirred(&review_of(tx, node).of_source) {
            round.strongest.clear();
            review(tx, bearer, node, round);
        }
    }
}

fn review_of<'a>(tx: &Transaction<'a>, node: u32) -> &'a Review {
    tx.rules
        .of(tx.state.effects.instances[node].effect)
        .persistence
        .review
        .as_ref()
        .expect("it follows something")
}

fn review(tx: &mut Transaction, bearer: Entity, node: u32, round: &mut Round) {
    let (instance, review) = (tx.state.effects.instances[node], review_of(tx, node));
    let (rule, source) = (tx.rules.of(instance.effect), instance.source);
    if let Some(lasts_while) = review.lasts_while.as_ref().filter(|_| !instance.is_expiring()) {
        let has_source =
            !review.needs_source || source.is_some_and(|source| tx.state.contains(source));
        if !(has_source
            && sample_for(tx.state, lasts_while, bearer, node).is_some_and(|value| value > 0.0))
        {
            (round.has_changed, round.has_removed) = (true, true);
            round.strongest.clear();
            return remove_instance(tx, bearer, node, RemovalReason::Lapsed);
        }
    }
    let mut has_changed = false;
    for magnitude in &review.followed {
        if let Some(value) = sample_for(tx.state, magnitude, bearer, node) {
            has_changed |=
                tx.state.store_captured(bearer.index(), node, magnitude.captured_at, value)
                    != value;
        }
    }
    if has_changed {
        recompute_modified(tx, rule, bearer);
        // What is in action can change the conditions of the others.
        if !tx.state.suspended.contains(node) {
            round.strongest.clear();
        }
    }
    let acts = match rule.persistence.strength {
        None => is_allowed(tx.state, rule, bearer, node),
        Some(_) => {
            let known = round
                .strongest
                .iter()
                .find(|known| (known.0, known.1) == (bearer, instance.effect))
                .map(|known| known.2);
            let strongest = known.unwrap_or_else(|| strongest_like(tx.state, rule, bearer, node));
            round.strongest.extend(known.is_none().then_some((bearer, instance.effect, strongest)));
            strongest == Some(node)
        }
    };
    if set_suspended(tx, bearer, node, !acts) {
        round.strongest.clear();
        has_changed = true;
    }
    round.has_changed |= has_changed;
}

/// Makes the abilities that an entity has on loan those of its instances in action. Returns whether any changed.
fn lend_abilities(tx: &mut Transaction, entity: Entity) -> bool {
    let (rules, mut wanted) = (tx.rules, Vec::new());
    let lends = |effect: VersionIndex<EffectId>| !rules.of(effect).persistence.abilities.is_empty();
    tx.state.effects.each(entity.index(), lends, |node, instance| {
        let abilities = rules
            .of(instance.effect)
            .persistence
            .abilities
            .iter()
            .filter(|_| !tx.state.suspended.contains(node));
        wanted.extend(abilities.map(|&name| (name, instance.captured)));
    });
    let unit = tx.state.get(entity).expect("the caller found the entity");
    let mut ended = Vec::from_iter(unit.timers().filter_map(|timer| match timer.key() {
        TimerKey::Note(Note::Lent, name) => {
            Some(NameSlot(name)).filter(|&name| wanted.iter().all(|own| own.0 != name))
        }
        _ => None,
    }));
    sort_by_name(rules, &mut ended);
    ended.iter().for_each(|&name| take_away(tx, entity, name));
    let mut has_changed = !ended.is_empty();
    for (name, captured) in wanted {
        if tx.state.get(entity).is_some_and(|unit| unit.timer(TimerKey::Grant(name)).is_none()) {
            let context = tx
                .state
                .captures
                .aura(captured)
                .and_then(|aura| aura.context)
                .filter(|context| !context.params.is_empty());
            give(
                tx,
                entity,
                name,
                context.map(|context| {
                    Arc::new(Context::extended(None, context.params.iter().copied()))
                }),
            );
            set_note(tx, entity, (Note::Lent, name.0), Some(0));
            has_changed = true;
        }
    }
    has_changed
}
