//! A state that no rule runs on. It shows what a server has told it, under the server's handles.

use std::collections::BTreeMap;
use std::sync::Arc;

use maniple_archetypes::{Signature, TagCount};
use maniple_core::archive::{self, Kind};
use maniple_core::formula::damage::NO_ROLL;
use maniple_core::rules::{Held, Rules};
use maniple_core::time::NEVER;
use maniple_core::{Context, Definitions, Entity, FlightId, TemplateId};

use crate::requests::damage::NO_VERSION;
use crate::state::captures::Block;
use crate::state::effects::Instance;
use crate::state::flights::{Body, Cargo, Course, Flights, Origin, Status};
use crate::state::glides::Glide;
use crate::state::lifecycles::{PulseCount, Run};
use crate::state::rows::NOBODY;
use crate::state::shown::{
    Portrait, ShownAim, ShownEffect, ShownFlight, ShownGlide, ShownRun, ShownTenure, ShownZone,
    Told,
};
use crate::state::summons::Tenure;
use crate::state::timers::Timer;
use crate::state::view::View;

/// Tables and their chunks are never given back, so a server could otherwise ask for any amount.
const MOST_TABLES: usize = 4096;
const MOST_WORDS: usize = 64 << 20;

/// A projectile's target that is hidden. No entity has this handle, and `NOBODY` would mean a point.
const UNSEEN: Entity = Entity::from_parts(u32::MAX, 2).unwrap();

/// The state of a replica. Its caller has checked every id, number and order that it is given.
#[derive(Debug)]
pub struct ReplicaState {
    pub(super) state: View,
    /// Stands for any template that the server has unloaded.
    unloaded: TemplateId,
}

impl ReplicaState {
    /// An empty state. `None` if the definitions have no room for another template.
    pub fn new(mut definitions: Definitions) -> Option<Self> {
        let unloaded =
            archive::add_retired(&mut definitions, Kind::Template, "unloaded", None, "{}");
        let unloaded = TemplateId::from_bits(unloaded.ok()?);
        let mut state = View::new(Arc::new(definitions));
        state.captures.told = Some(Box::default());
        Some(Self { state, unloaded })
    }

    /// The state, to read.
    pub fn view(&self) -> &View {
        &self.state
    }

    /// Sets the count of ticks and the clocks.
    pub fn set_time(&mut self, tick: u64, clock: u64) {
        (self.state.tick, self.state.effects.clock, self.state.lifecycles.clock) =
            (tick, clock, clock);
    }

    /// Whether the few entities of one packet may be shown, whatever their attributes.
    pub fn has_room(&self) -> bool {
        let storage = &self.state.storage;
        storage.table_count() < MOST_TABLES && storage.word_count() < MOST_WORDS
    }

    /// Empties slot `index`.
    pub fn hide(&mut self, index: u32) {
        let state = &mut self.state;
        let Some((entity, _)) = state.storage.occupant(index) else { return };
        while let Some(node) = state.effects.instances.first(index) {
            state.captures.release(state.effects.instances[node].captured);
            state.effects.discard(index, node);
        }
        take_run(state, index);
        state.remove_row(entity);
    }

    /// Shows an entity, in place of whatever its slot held. Only its owner knows the parameters of its grants.
    pub fn show(&mut self, portrait: &Portrait, is_owner: bool) {
        let (entity, index) = (portrait.entity, portrait.entity.index());
        self.hide(index);
        let (definitions, state) = (self.state.definitions.clone(), &mut self.state);
        let (rules, template) = (definitions.rules(), portrait.template.unwrap_or(self.unloaded));
        add_row(state, rules, template, portrait);
        portrait.position.into_iter().for_each(|position| state.positions.set(entity, position));
        state.doomed.set(index, portrait.status.is_doomed);
        state.corpses.set(index, portrait.status.is_corpse);
        told(state).dead.set(index, portrait.status.is_dead);
        if portrait.tenure != ShownTenure::default() {
            let ShownTenure { owner, end } = portrait.tenure;
            state.tenures.insert(index, Tenure { owner, end: end.unwrap_or(NEVER) });
        }
        if let Some(ShownGlide { to, end }) = portrait.glide {
            state.glides.insert(entity, Glide { from: to, to, start: 0, end });
        }

        let tags = portrait.tags.iter().map(|&(tag, loose)| (tag, TagCount { loose, granted: 0 }));
        state.tags.replace(index, tags);
        let summary = state.tags.summary(index, rules.of(template), &rules.tags);
        state.storage.set_tag_summary(index, summary);

        portrait.effects.iter().for_each(|effect| add_instance(state, rules, index, effect));
        let mut timers = Vec::from_iter(portrait.timers.iter().map(|timer| timer.timer()));
        timers.sort_by_key(Timer::key);
        timers.dedup_by_key(|timer| timer.key());
        state.timers.0.replace(index, timers);
        add_params(state, rules, portrait, (!is_owner).then_some(template));
        portrait.run.into_iter().for_each(|run| add_run(state, index, run));
    }

    /// Shows these projectiles, which are in order of id, and no others.
    pub fn show_flights<'a>(&mut self, flights: impl Iterator<Item = &'a ShownFlight>) {
        let Flights { bodies, origins, cargo, .. } = &mut self.state.flights;
        bodies.clear();
        origins.clear();
        cargo.clear();
        for &ShownFlight { id, projectile, source, aim, position } in flights {
            let (source, projectile) = (source.unwrap_or(NOBODY), projectile.held());
            let target = match aim {
                ShownAim::Entity(target) => target.unwrap_or(UNSEEN),
                ShownAim::Point(goal) => {
                    cargo.extend(goal.map(|goal| cargo_for(id, goal)));
                    NOBODY
                }
            };
            bodies.push(Body { position, target, lifetime: 0, projectile, status: Status::Flying });
            origins.push(Origin { id, source, captured: Block::EMPTY, effect: NO_VERSION });
        }
    }

    /// Shows these zones, which are in order of id, and no others.
    pub fn show_zones<'a>(&mut self, zones: impl Iterator<Item = &'a ShownZone>) {
        told(&mut self.state).zones = zones.copied().collect();
    }
}

fn told(state: &mut View) -> &mut Told {
    state.captures.told.as_mut().expect("it is a replica")
}

fn cargo_for(id: FlightId, goal: [f32; 3]) -> Cargo {
    let (start, velocity, age, pierced, ability, context) = Default::default();
    let course = Some(Course { goal, lands: false, arrives: false });
    Cargo { id, start, velocity, age, pierced, crit_roll: NO_ROLL, ability, context, course }
}

fn add_row(state: &mut View, rules: &Rules, template: TemplateId, portrait: &Portrait) {
    let attributes = portrait.attributes.iter().map(|&(attribute, _)| attribute).collect();
    let table = state.storage.table(&Signature { attributes, columns: Vec::new() }, rules);
    state.storage.occupy(portrait.entity, table.expect("the caller has asked for room"), template);
    for &(attribute, [value, base]) in &portrait.attributes {
        let row = state.storage.row(portrait.entity).expect("it has just been given its row");
        for (address, number) in [(row.base(attribute), base), (row.value(attribute), value)] {
            state.storage.write(address.expect("its table has the attribute"), number);
        }
    }
}

/// No timeline has an entry for it, and what it sampled is not a number.
fn add_instance(state: &mut View, rules: &Rules, index: u32, shown: &ShownEffect) {
    let ShownEffect { id, effect, source, stacks, end, is_suspended, measures } = *shown;
    let unknown = vec![f32::NAN; rules.of(effect).captured.into()];
    let (captured, effect) = (state.captures.store(&unknown, None, None), effect.held());
    let instance =
        Instance { id, end, next: NEVER, pulses: 0, source, backlog: 0, captured, effect, stacks };
    let node = state.effects.add(index, instance);
    state.suspended.set(node, is_suspended);
    let all = &mut told(state).measures;
    all.resize(all.len().max(node as usize + 1), measures);
    all[node as usize] = measures;
}

/// No grant has the parameters of the template that is `withheld`, because they may not be its own.
fn add_params(state: &mut View, rules: &Rules, portrait: &Portrait, withheld: Option<TemplateId>) {
    let blanks = withheld.iter().flat_map(|&template| &rules.of(template).params);
    let mut grants = BTreeMap::from_iter(blanks.map(|&(ability, _)| (ability, Context::new())));
    for &(ability, param) in &portrait.params {
        grants.entry(ability).or_default().params.extend(param);
    }
    for (ability, own) in grants {
        let own = (!own.params.is_empty()).then(|| Arc::new(own));
        state.store_grant_params(rules, portrait.entity, ability, own);
    }
}

/// Gives an idle entity a run. Its times are the told ones, so nothing is sampled.
pub(super) fn add_run(state: &mut View, index: u32, shown: ShownRun) {
    let ShownRun { id, ability, target, point, deadline: start, pulses, .. } = shown;
    let context = point.map(|point| Arc::new(Context::new().with_point(point)));
    let (sampled, sampled_cast, crit_roll) = ([0.0; 2], 0.0, NO_ROLL);
    let pulses = PulseCount::new(pulses);
    let run = Run { id, ability, target, start, pulses, sampled, sampled_cast, crit_roll, context };
    state.lifecycles.show(index, run);
    told(state).runs.insert(index, shown);
}

pub(super) fn take_run(state: &mut View, index: u32) -> Option<Run> {
    told(state).runs.remove(&index);
    state.lifecycles.end(index)
}
