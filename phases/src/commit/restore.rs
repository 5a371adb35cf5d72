//! Restoring snapshots.

use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_core::formula::finite;
use maniple_core::rules::Stir;
use maniple_core::time::LATEST;
use maniple_core::{
    AttributeId, ChangeOp, Context, Definitions, EndReason, Entity, Fault, NameSlot, NamedId,
    TagId, compare_names,
};

use crate::requests::snapshots::{
    AbilitySnapshot, AttributeSnapshot, EntitySnapshot, SNAPSHOT_VERSION,
};

use super::attributes::change_attribute;
use super::lifecycles::end_lifecycle;
use super::tags::change_tag;
use super::transaction::Transaction;
use crate::state::rows::locate;
use crate::state::timers::Timer;

/// The entries with ids for their names, by name, or else the name at fault. Two names that differ
/// only in case are invalid.
fn resolve<I, T>(
    entries: &BTreeMap<String, T>,
    find: impl Fn(&str) -> Option<I>,
) -> Result<Vec<(I, &T)>, String> {
    let is_before = |left: &&String, right: &&String| compare_names(left, right).is_lt();
    if entries.keys().is_sorted_by(is_before) {
        return look_up(entries.iter(), find);
    }
    let mut entries: Vec<_> = entries.iter().collect();
    entries.sort_by(|left, right| compare_names(left.0, right.0));
    match entries.windows(2).find(|pair| !is_before(&pair[0].0, &pair[1].0)) {
        Some(pair) => Err(format!("{} is also given as {}", pair[0].0, pair[1].0)),
        None => look_up(entries.into_iter(), find),
    }
}

fn look_up<'a, I, T>(
    entries: impl ExactSizeIterator<Item = (&'a String, T)>,
    find: impl Fn(&str) -> Option<I>,
) -> Result<Vec<(I, T)>, String> {
    let mut found = Vec::with_capacity(entries.len());
    for (name, value) in entries {
        found.push((find(name).ok_or_else(|| name.clone())?, value));
    }
    Ok(found)
}

fn finder<I: NamedId>(definitions: &Definitions) -> impl Fn(&str) -> Option<I> {
    |name| definitions.id(name).ok()
}

/// Faults are plain values, so the words wait for the direct call's error.
fn invalid(tx: &mut Transaction, flaw: String) -> Fault {
    tx.host.snapshot_flaw = flaw;
    Fault::InvalidSnapshot
}

fn admit_snapshot(tx: &mut Transaction, target: Entity, version: u32) -> Result<(), Fault> {
    tx.state.target_row(target)?;
    tx.journal.is_restore = true;
    if version == SNAPSHOT_VERSION {
        Ok(())
    } else {
        Err(invalid(tx, format!("version {version}")))
    }
}

pub(crate) fn restore_attributes(
    tx: &mut Transaction,
    target: Entity,
    snapshot: &AttributeSnapshot,
) -> Result<(), Fault> {
    admit_snapshot(tx, target, snapshot.version)?;
    let bases = resolve(&snapshot.values, finder(&tx.state.definitions))
        .map_err(|flaw| invalid(tx, flaw))?;
    write_bases(tx, target, bases)
}

fn write_bases(
    tx: &mut Transaction,
    target: Entity,
    mut bases: Vec<(AttributeId, &f32)>,
) -> Result<(), Fault> {
    for &(attribute, &base) in &bases {
        finite(base)?;
        locate(tx.state.target_row(target)?, attribute)?;
    }
    bases.sort_by(|left, right| tx.rules.write_order(left.0, right.0));
    bases.into_iter().try_for_each(|(attribute, &base)| {
        change_attribute(tx, target, attribute, ChangeOp::Set, base).map(drop)
    })
}

pub(crate) fn restore_state(
    tx: &mut Transaction,
    target: Entity,
    snapshot: &EntitySnapshot,
) -> Result<(), Fault> {
    admit_snapshot(tx, target, snapshot.version)?;
    let bases = resolve(&snapshot.attributes, finder(&tx.state.definitions))
        .map_err(|flaw| invalid(tx, flaw))?;
    let tags =
        resolve(&snapshot.tags, finder(&tx.state.definitions)).map_err(|flaw| invalid(tx, flaw))?;
    let abilities = resolve(&snapshot.abilities, |name| tx.rules.abilities.slot_named(name))
        .map_err(|flaw| invalid(tx, flaw))?;
    let revoked = resolve(&snapshot.revoked, |name| tx.rules.abilities.slot_named(name))
        .map_err(|flaw| invalid(tx, flaw))?;
    let timers = timers_of(tx, snapshot, &abilities, &revoked).map_err(|flaw| invalid(tx, flaw))?;
    let grants = params_of(tx, &abilities).map_err(|flaw| invalid(tx, flaw))?;
    write_bases(tx, target, bases)?;
    grants
        .iter()
        .flat_map(|(_, context)| &context.params)
        .try_for_each(|&(_, value)| finite(value).map(drop))?;
    replace_loose_tags(tx, target, tags)?;
    tx.state.forget_grant_params(target.index());
    for (name, context) in grants {
        tx.state.store_grant_params(
            tx.rules,
            target,
            name,
            (!context.params.is_empty()).then(|| Arc::new(context)),
        );
    }
    tx.state.timers.0.replace(target.index(), timers);
    end_lifecycle(tx, target, EndReason::Restored);
    // Its effects lend it their abilities again.
    tx.stir(target, Stir::Instances);
    Ok(())
}

fn params_of(
    tx: &Transaction,
    grants: &[(NameSlot, &AbilitySnapshot)],
) -> Result<Vec<(NameSlot, Context)>, String> {
    let mut contexts = Vec::with_capacity(grants.len());
    for &(name, ability) in grants {
        let (params, mut context) =
            (resolve(&ability.params, finder(&tx.state.definitions))?, Context::new());
        context.params.extend(params.into_iter().map(|(param, &value)| (param, value)));
        contexts.push((name, context));
    }
    Ok(contexts)
}

fn timers_of(
    tx: &Transaction,
    snapshot: &EntitySnapshot,
    grants: &[(NameSlot, &AbilitySnapshot)],
    revoked: &[(NameSlot, &AbilitySnapshot)],
) -> Result<Vec<Timer>, String> {
    let abilities = snapshot.abilities.iter().chain(&snapshot.revoked);
    let mut waits = abilities
        .map(|(name, ability)| {
            (name, ability.cooldown_ns.max(ability.recharge_ns).max(ability.sampled_recharge_ns))
        })
        .chain(snapshot.shared_cooldowns_ns.iter().map(|(name, &wait)| (name, wait)));
    if let Some((name, _)) = waits.find(|&(_, wait)| wait > LATEST) {
        return Err(format!("{name} has a wait of over 292 years"));
    }
    let now = tx.state.lifecycles.clock;
    let mut timers = Vec::new();
    let revoked = revoked.iter().filter(|revoked| grants.iter().all(|grant| grant.0 != revoked.0));
    timers.extend(
        grants.iter().map(|&(name, ability)| Timer::grant(name, now + ability.cooldown_ns)),
    );
    timers.extend(
        revoked.clone().map(|&(name, ability)| Timer::revoked(name, now + ability.cooldown_ns)),
    );
    for &(name, ability) in grants.iter().chain(revoked) {
        if ability.spent_charges > 0 {
            timers.push(Timer::recharge(
                name,
                now + ability.recharge_ns,
                // No ability has more charges than that.
                ability.spent_charges.try_into().unwrap_or(u16::MAX),
            ));
        }
        if ability.spent_charges > 1 && ability.sampled_recharge_ns > 0 {
            timers.push(Timer::sample(name, ability.sampled_recharge_ns));
        }
    }
    for (group, time_left) in resolve(&snapshot.shared_cooldowns_ns, finder(&tx.state.definitions))?
    {
        timers.push(Timer::group(group, now + time_left, None));
    }
    timers.sort_unstable_by_key(Timer::key);
    Ok(timers)
}

/// Counts fall before any rises, so that a swap of tags needs no spare room.
fn replace_loose_tags(
    tx: &mut Transaction,
    target: Entity,
    tags: Vec<(TagId, &u32)>,
) -> Result<(), Fault> {
    let mut changes: BTreeMap<_, _> =
        tags.into_iter().map(|(tag, &loose)| (tag, i64::from(loose))).collect();
    for (tag, loose) in tx.state.get(target).ok_or(Fault::StaleTarget)?.loose_tags() {
        *changes.entry(tag).or_default() -= i64::from(loose);
    }
    let mut changes: Vec<_> = changes.into_iter().collect();
    let name = |tag| tx.state.definitions.name(tag);
    changes.sort_by(|left, right| {
        (left.1 > 0).cmp(&(right.1 > 0)).then_with(|| compare_names(name(left.0), name(right.0)))
    });
    changes
        .into_iter()
        .try_for_each(|(tag, change)| change_tag(tx, target, tag, change, 0).map(drop))
}
