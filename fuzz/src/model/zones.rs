//! Zones, and the turns that they and the lifetimes of summons take.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{
    Simulation,
    areas::Region,
    endings::after_end,
    event::Event,
    fault::{Fault, Outcome, require},
    follow_ups::Errand,
    numbers::finite_point,
    samples::Captured,
    transaction::Transaction,
    world::{GROUND, Handle, World},
};
use crate::scenario::{Name, Place};

#[derive(Clone)]
pub struct Zone {
    id: u64,
    effect: Name,
    point: [f32; 3],
    captured: Captured,
    end: u64,
    next_pulse: Option<u64>,
}

/// Those with the same deadline come in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Pulse(u64),
    End(u64),
    Lifetime(Handle),
}

impl Zone {
    fn event(&self, kind: &'static str) -> Event {
        let event = Event::about(self.captured.context.source, kind).with("effect", &self.effect);
        event.with("handle", self.id).with_point(self.point)
    }

    fn turn(&self) -> (u64, Turn) {
        match self.next_pulse {
            Some(next) if next <= self.end => (next, Turn::Pulse(self.id)),
            _ => (self.end, Turn::End(self.id)),
        }
    }
}

impl World {
    /// As an inspection lists them.
    pub fn zones_from(&self, source: Handle) -> Vec<Value> {
        let line = |zone: &Zone| {
            let mut line = zone.event("").with("time_left_ns", self.time_left(zone.end));
            line.fields.remove("entity");
            line.fields.into()
        };
        self.zones
            .iter()
            .filter(|it| it.captured.context.source == Some(source))
            .map(line)
            .collect()
    }
}

impl Transaction<'_> {
    pub fn open_zone(&mut self, name: Name, target: Handle, mut captured: Captured) -> Outcome {
        let (effect, now) = (&self.rules.effects[&name], self.world.effect_clock);
        let point = finite_point(self.world.place(Place::Target, target, &captured.context)?)?;
        let capacity = self.rules.limits.projectiles.unwrap_or(4_194_304);
        require(self.world.zones.len() < capacity, Fault::EffectCapacity)?;
        captured.context = captured.context.with_point(point);
        let zone = Zone {
            id: self.world.effect_handles.take(),
            effect: name,
            point,
            end: now.saturating_add(captured.span(&effect.duration)),
            next_pulse: effect.period.as_ref().map(|_| now + captured.span(&effect.period)),
            captured,
        };
        self.world.zones.push(zone.clone());
        self.events.push(zone.event("zone_opened"));
        self.ask_for(&effect.on_start, GROUND, &zone.captured.context, &Errand::WHOLE);
        match effect.pulse_on_apply {
            Some(true) => self.land(&zone.effect, &zone.captured, Some(zone.id)),
            _ => Ok(()),
        }
    }

    /// Returns whether there was such a zone.
    pub fn close_zone(&mut self, id: u64, reason: &str) -> bool {
        let Some(place) = self.world.zones.iter().position(|zone| zone.id == id) else {
            return false;
        };
        let zone = self.world.zones.remove(place);
        self.events.push(zone.event("zone_closed"));
        let context = after_end(&zone.captured.context, [1.0, 0.0], reason);
        self.ask_for(&self.rules.effects[&zone.effect].on_end, GROUND, &context, &Errand::WHOLE);
        true
    }

    /// The zones of the same effect that are stronger, or as strong and older.
    pub fn rivals_of(&self, id: u64) -> Vec<Region> {
        let zones = self.world.zones.iter();
        let Some(own) = zones.clone().find(|zone| zone.id == id) else { return Vec::new() };
        let Some(strength) = &self.rules.effects[&own.effect].strength else { return Vec::new() };
        let strength = |zone: &Zone| zone.captured.samples.get(strength);
        let rivals = zones.filter(|it| {
            it.effect.is_version(&own.effect) && (strength(it), id) > (strength(own), it.id)
        });
        rivals.map(|zone| Region::around(zone.point, &zone.captured)).collect()
    }
}

impl Simulation<'_> {
    pub fn take_turns(&mut self) {
        let mut taken = BTreeMap::new();
        while let Some(turn) = self.next_turn(&taken) {
            *taken.entry(turn).or_default() += 1;
            match turn {
                Turn::Pulse(id) => self.pulse_zone(id),
                Turn::End(id) => {
                    _ = self.transact(|it| require(it.close_zone(id, "expired"), Fault::NotFound));
                }
                // One that finds the death queue full tries again in the next tick.
                Turn::Lifetime(summon) => {
                    _ = self.transact(|transaction| {
                        transaction.check_not_awaiting_destruction(summon)?;
                        transaction.doom(summon).map(drop)
                    });
                }
            }
        }
    }

    /// `taken` counts the turns of this tick.
    fn next_turn(&self, taken: &BTreeMap<Turn, u64>) -> Option<Turn> {
        let lifetime = |summon| Some((self.world[summon].end_of_life?, Turn::Lifetime(summon)));
        let lifetimes = self.world.handles().into_iter().filter_map(lifetime);
        let is_due = |(deadline, turn): &(u64, Turn)| {
            let most = if matches!(turn, Turn::Pulse(_)) { self.catch_up() } else { 1 };
            *deadline <= self.world.effect_clock
                && taken.get(turn).is_none_or(|&count| count < most)
        };
        let turns = self.world.zones.iter().map(Zone::turn).chain(lifetimes);
        turns.filter(is_due).min().map(|(_, turn)| turn)
    }

    fn pulse_zone(&mut self, id: u64) {
        let zone = self.world.zones.iter_mut().find(|zone| zone.id == id).expect("it has a turn");
        let effect = &self.rules.effects[&zone.effect];
        zone.next_pulse = zone.next_pulse.map(|next| next + zone.captured.span(&effect.period));
        let zone = zone.clone();
        let outcome = self.transact(|transaction| {
            let captured = transaction.roll_again(effect, GROUND, &zone.captured)?;
            transaction.land(&zone.effect, &captured, Some(id))
        });
        if let Err(fault) = outcome {
            self.publish(zone.captured.context.failure(&zone.effect, GROUND, fault));
        }
    }
}
