//! Capturing and restoring one entity.

use super::{
    abilities::Grant,
    attributes::in_write_order,
    fault::Outcome,
    numbers::finite,
    reviews::Stir,
    transaction::Transaction,
    world::{Handle, World},
};
use crate::scenario::{ChangeOp, Name, Table};

/// Its times are the time left, not deadlines.
#[derive(Clone)]
pub struct Snapshot {
    bases: Table<f32>,
    loose_tags: Table<i64>,
    abilities: Table<Grant>,
    revoked: Table<Grant>,
    shared_cooldowns: Table<u64>,
}

fn map_values<T, U>(table: &Table<T>, convert: impl Fn(&T) -> U) -> Table<U> {
    table.iter().map(|(name, value)| (name.clone(), convert(value))).collect()
}

fn retime(grant: &Grant, convert: impl Fn(&u64) -> u64) -> Grant {
    Grant {
        cooldown_end: convert(&grant.cooldown_end),
        next_charge: convert(&grant.next_charge),
        ..grant.clone()
    }
}

impl World {
    pub fn capture(&self, target: Handle) -> Outcome<Snapshot> {
        let entity = self.target(target)?;
        let time_left = |deadline: &u64| deadline.saturating_sub(self.ability_clock);
        let retimed = |grants: &Table<Grant>| map_values(grants, |grant| retime(grant, time_left));
        // What is lent is no part of the entity, but its cooldown is.
        let (mut abilities, mut revoked) = (retimed(&entity.abilities), retimed(&entity.revoked));
        revoked.extend(abilities.clone().into_iter().filter(|(_, grant)| grant.is_lent));
        abilities.retain(|_, grant| !grant.is_lent);
        Ok(Snapshot {
            bases: map_values(&entity.attributes, |state| state.base.nearest),
            loose_tags: map_values(&entity.tags, |count| count.loose),
            abilities,
            revoked,
            shared_cooldowns: map_values(&entity.shared_cooldowns, time_left),
        })
    }
}

impl Transaction<'_> {
    pub fn restore_attributes(&mut self, target: Handle, bases: &Table<f32>) -> Outcome {
        let entity = self.world.target(target)?;
        for (name, base) in bases {
            finite(*base)?;
            entity.value(name)?;
        }
        self.is_restore = true;
        for (name, base) in in_write_order(self.rules, bases) {
            self.change_attribute(target, name, ChangeOp::Set, base)?;
        }
        Ok(())
    }

    pub fn restore(&mut self, target: Handle, snapshot: &Snapshot) -> Outcome {
        self.restore_attributes(target, &snapshot.bases)?;

        let mut changes = snapshot.loose_tags.clone();
        for (tag, count) in &self.world[target].tags {
            *changes.entry(tag.clone()).or_default() -= count.loose;
        }
        let (falls, rises): (Vec<(Name, i64)>, _) =
            changes.into_iter().partition(|&(_, change)| change < 0);
        for (tag, change) in falls.into_iter().chain(rises) {
            self.change_loose_tag(target, &tag, change)?;
        }

        let now = self.world.ability_clock;
        let deadline = |time_left: &u64| now.saturating_add(*time_left);
        self.world[target].abilities =
            map_values(&snapshot.abilities, |grant| retime(grant, deadline));
        self.world[target].revoked = map_values(&snapshot.revoked, |grant| retime(grant, deadline));
        self.world[target].shared_cooldowns = map_values(&snapshot.shared_cooldowns, deadline);
        self.world.update_grants(self.rules);
        self.end_lifecycle(target, "restored");
        self.stir(target, Stir::Instances);
        Ok(())
    }
}
