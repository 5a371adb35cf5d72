use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_core::formula::finite;
use maniple_core::time::LATEST;
use maniple_core::{
    AttributeId, ChangeOp, Context, Definitions, EndReason, Entity, Fault, NameSlot, NamedId,
    TagId, compare_names,
};

use super::{AbilitySnapshot, AttributeSnapshot, EntitySnapshot, VERSION};
use crate::Request;
use crate::attributes::locate;
use crate::engine::Engine;
use crate::request::Execute;
use crate::state::timers::Timer;
use crate::transaction::Transaction;

macro_rules! restore_requests {
    ($($(#[$meta:meta])* $type:ident($snapshot:ident) $method:ident in $queue:ident $fifo:ident,)+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $type {
            pub(crate) target: Entity,
            pub(crate) snapshot: Arc<$snapshot>,
        }

        impl $type {
            /// Restores `snapshot`, or an `Arc` of one, to `target`. It may be another entity's.
            pub fn new(target: Entity, snapshot: impl Into<Arc<$snapshot>>) -> Self {
                Self { target, snapshot: snapshot.into() }
            }
        }

        impl Request for $type {
            type Output = ();
        }

        queued_in!($type, $queue, $fifo);

        impl Execute<()> for $type {
            fn execute(&self, engine: &mut Engine) -> Result<(), Fault> {
                engine.transact(|transaction| {
                    transaction.state.target_row(self.target)?;
                    if self.snapshot.version != VERSION {
                        return Err(transaction.invalid(format!("version {}", self.snapshot.version)));
                    }
                    transaction.$method(self.target, &self.snapshot)
                })
            }

            fn parties(&self) -> [Option<Entity>; 2] {
                [None, Some(self.target)]
            }
        }
    )+};
}

restore_requests! {
    /// Writes the bases in a snapshot, within their bounds. Other attributes keep their values.
    ///
    /// Faults: `stale_target`, `invalid_snapshot`, then `non_finite` and `missing_attribute` for each
    /// value by name.
    RestoreAttributes(AttributeSnapshot) restore_attributes in AttributeRestore attribute_restore,
    /// Replaces an entity's bases, loose tags, abilities, charges and cooldowns, and ends its
    /// lifecycle. Effect instances stay, and no grant event is published.
    ///
    /// Faults: those of [`RestoreAttributes`], then `tag_capacity` and `tag_overflow`.
    RestoreState(EntitySnapshot) restore_state in StateRestore state_restore,
}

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

impl Transaction<'_> {
    /// Faults are plain values, so the words wait for the direct call's error.
    fn invalid(&mut self, flaw: String) -> Fault {
        self.host.snapshot_flaw = flaw;
        Fault::InvalidSnapshot
    }

    fn restore_attributes(
        &mut self,
        target: Entity,
        snapshot: &AttributeSnapshot,
    ) -> Result<(), Fault> {
        let bases = resolve(&snapshot.values, finder(&self.state.definitions))
            .map_err(|flaw| self.invalid(flaw))?;
        self.write_bases(target, bases)
    }

    fn write_bases(
        &mut self,
        target: Entity,
        mut bases: Vec<(AttributeId, &f32)>,
    ) -> Result<(), Fault> {
        for &(attribute, &base) in &bases {
            finite(base)?;
            locate(self.state.target_row(target)?, attribute)?;
        }
        bases.sort_by(|left, right| self.rules.write_order(left.0, right.0));
        bases.into_iter().try_for_each(|(attribute, &base)| {
            self.change_attribute(target, attribute, ChangeOp::Set, base).map(drop)
        })
    }

    fn restore_state(&mut self, target: Entity, snapshot: &EntitySnapshot) -> Result<(), Fault> {
        let bases = resolve(&snapshot.attributes, finder(&self.state.definitions))
            .map_err(|flaw| self.invalid(flaw))?;
        let tags = resolve(&snapshot.tags, finder(&self.state.definitions))
            .map_err(|flaw| self.invalid(flaw))?;
        let abilities = resolve(&snapshot.abilities, |name| self.rules.abilities.slot_named(name))
            .map_err(|flaw| self.invalid(flaw))?;
        let timers = self.timers_of(snapshot, &abilities).map_err(|flaw| self.invalid(flaw))?;
        let grants = self.params_of(&abilities).map_err(|flaw| self.invalid(flaw))?;
        self.write_bases(target, bases)?;
        grants
            .iter()
            .flat_map(|(_, context)| &context.params)
            .try_for_each(|&(_, value)| finite(value).map(drop))?;
        self.replace_loose_tags(target, tags)?;
        self.state.forget_grant_params(target.index());
        for (name, context) in grants {
            self.state.set_grant_params(
                target,
                name,
                (!context.params.is_empty()).then(|| Arc::new(context)),
            );
        }
        self.state.timers.0.replace(target.index(), timers);
        self.end_lifecycle(target, EndReason::Restored);
        Ok(())
    }

    fn params_of(
        &self,
        grants: &[(NameSlot, &AbilitySnapshot)],
    ) -> Result<Vec<(NameSlot, Context)>, String> {
        let mut contexts = Vec::with_capacity(grants.len());
        for &(name, ability) in grants {
            let (params, mut context) =
                (resolve(&ability.params, finder(&self.state.definitions))?, Context::new());
            context.params.extend(params.into_iter().map(|(param, &value)| (param, value)));
            contexts.push((name, context));
        }
        Ok(contexts)
    }

    fn timers_of(
        &self,
        snapshot: &EntitySnapshot,
        grants: &[(NameSlot, &AbilitySnapshot)],
    ) -> Result<Vec<Timer>, String> {
        let abilities = snapshot.abilities.iter();
        let mut waits = abilities
            .map(|(name, ability)| {
                (
                    name,
                    ability.cooldown_ns.max(ability.recharge_ns).max(ability.sampled_recharge_ns),
                )
            })
            .chain(snapshot.shared_cooldowns_ns.iter().map(|(name, &wait)| (name, wait)));
        if let Some((name, _)) = waits.find(|&(_, wait)| wait > LATEST) {
            return Err(format!("{name} has a wait of over 292 years"));
        }
        let now = self.state.lifecycles.clock;
        let mut timers = Vec::new();
        for &(name, ability) in grants {
            timers.push(Timer::grant(name, now + ability.cooldown_ns));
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
        for (group, time_left) in
            resolve(&snapshot.shared_cooldowns_ns, finder(&self.state.definitions))?
        {
            timers.push(Timer::group(group, now + time_left));
        }
        timers.sort_unstable_by_key(Timer::key);
        Ok(timers)
    }

    /// Counts fall before any rises, so that a swap of tags needs no spare room.
    fn replace_loose_tags(
        &mut self,
        target: Entity,
        tags: Vec<(TagId, &u32)>,
    ) -> Result<(), Fault> {
        let mut changes: BTreeMap<_, _> =
            tags.into_iter().map(|(tag, &loose)| (tag, i64::from(loose))).collect();
        for (tag, loose) in self.state.get(target).ok_or(Fault::StaleTarget)?.loose_tags() {
            *changes.entry(tag).or_default() -= i64::from(loose);
        }
        let mut changes: Vec<_> = changes.into_iter().collect();
        let name = |tag| self.state.definitions.name(tag);
        changes.sort_by(|left, right| {
            (left.1 > 0)
                .cmp(&(right.1 > 0))
                .then_with(|| compare_names(name(left.0), name(right.0)))
        });
        changes
            .into_iter()
            .try_for_each(|(tag, change)| self.change_tag(target, tag, change, 0).map(drop))
    }
}
