//! Builds a state from a save, in the order of [`walk`](super::walk). It checks all that the engine
//! takes for granted, so that nothing which it accepts can make a tick panic or hang.

mod entity;
mod rows;

use std::sync::Arc;

use maniple_archetypes::Growth;
use maniple_core::archive::Kind;
use maniple_core::formula::damage::is_roll;
use maniple_core::rules::{Held, MOST_JUMPS, RuleId, Rules};
use maniple_core::time::{LATEST, NEVER};
use maniple_core::{Context, DeathId, Definitions, Entity, Limits, Migration};

use self::entity::{Buffers, add_entity, fit_to_bounds};
use self::rows::Rows;
use super::adoption::{adopt_catalog, host_data_error};
use super::edits::Edits;
use super::entity::SavedEntity;
use super::migrate::{Migrated, Migrator};
use super::names::issued;
use super::walk::SavedFlight;
use crate::codec::error::{Loaded, ensure, invalid};
use crate::codec::field::{Field, read_added};
use crate::codec::names::Space;
use crate::codec::reader::Reader;
use crate::plan::parallelism::Parallelism;
use crate::requests::damage::{Damage, NO_VERSION};
use crate::requests::remains::Remains;
use crate::state::captures::CapturedHit;
use crate::state::flights::{Body, Origin, Status};
use crate::state::host_data::HostData;
use crate::state::queues::{Fifo, Queues};
use crate::state::rows::NOBODY;
use crate::state::view::{Counters, View};
use crate::state::zones::Zone;

/// No world counts this far, and from here no counter can overflow.
const MOST_COUNTED: u64 = 1 << 62;

/// Growing a pool copies it into fresh memory. So once this part of the slots has been read, the pools
/// get room for the rest, as if those were alike.
const SAMPLED_PART: usize = 16;

/// The size of a save from which another thread gets its memory ready.
const LEAST_BYTES_WITH_HELP: usize = 1 << 20;

/// The rule of an id that the state holds.
#[inline]
fn rule_of<I: RuleId>(rules: &Rules, id: I) -> Loaded<&I::Rule> {
    ensure(
        I::registry(rules).held_slot(id.version()).is_some(),
        "it uses an id that was never issued",
    )?;
    Ok(rules.of(id))
}

/// Sorts by `key`, and refuses a key that comes twice.
#[inline]
fn sort_distinct<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) -> Loaded<()> {
    if items.len() < 2 {
        return Ok(());
    }
    items.sort_unstable_by_key(&key);
    ensure(items.is_sorted_by(|left, right| key(left) < key(right)), "an entity lists a name twice")
}

fn check_name(state: &View, kind: Kind, number: u32) -> Loaded<()> {
    ensure(number < issued(state, Space::Name(kind)), "it uses an id that was never issued")
}

#[inline]
fn check_hit(rules: &Rules, hit: Option<&CapturedHit>, expected: bool) -> Loaded<()> {
    ensure(hit.is_some() == expected, "a captured hit does not fit its definition")?;
    let Some(hit) = hit else { return Ok(()) };
    rule_of(rules, hit.source.definition)?;
    hit.ability.map(|ability| rule_of(rules, ability)).transpose().map(drop)
}

/// Checks what later applications are handed, which nothing checks again.
fn check_handed_on(crit_roll: f32, context: Option<&Context>) -> Loaded<()> {
    let sound = is_roll(crit_roll) && context.is_none_or(Context::is_finite);
    ensure(sound, "a roll or a context is out of range")
}

/// Checks that ids rise, and were issued.
fn check_ids(ids: impl Iterator<Item = u64>, issued: u64) -> Loaded<()> {
    ensure(ids.chain([issued + 1]).is_sorted_by(|left, right| left < right), "ids are out of order")
}

fn read_fifo<T: Field>(reader: &mut Reader) -> Loaded<Fifo<T>> {
    let (issued, waiting) = <(u64, Vec<T>)>::read(reader)?;
    let counted = (waiting.len() as u64..=MOST_COUNTED).contains(&issued);
    ensure(counted, "a queue's count of requests is out of range")?;
    Ok(Fifo { waiting: waiting.into(), issued })
}

fn read_queues(reader: &mut Reader) -> Loaded<Queues> {
    let mut queues = Queues {
        state_restore: read_fifo(reader)?,
        attribute_restore: read_fifo(reader)?,
        attribute_change: read_fifo(reader)?,
        tag_change: read_fifo(reader)?,
        instant_effect: read_fifo(reader)?,
        persistent_effect: read_fifo(reader)?,
        ability: read_fifo(reader)?,
        death: Vec::<(DeathId, Entity)>::read(reader)?.into(),
        damage: Fifo::default(),
        damage_attachments: Default::default(),
    };
    let damage: Fifo<Damage> = read_fifo(reader)?;
    queues.damage.issued = damage.issued;
    for (number, Damage { hit, attachments }) in (damage.first_number()..).zip(damage.waiting) {
        queues.damage.waiting.push_back(hit);
        queues.damage_attachments.add(number, attachments);
    }
    Ok(queues)
}

/// A state from a save, and what it took to bring it under its definitions.
pub(crate) struct Restored {
    pub state: View,
    pub edits: Edits,
    pub migrated: Migrated,
}

/// The state in the save `file`, with these definitions and registrations of host data.
pub(crate) fn read_save(
    definitions: Arc<Definitions>,
    host_data: &HostData,
    file: &[u8],
    migration: &Migration,
    parallelism: Parallelism,
) -> Loaded<Restored> {
    let (mut empty, mut reader) = (View::new(definitions), Reader::new(file));
    empty.host_data = host_data.clone();
    let fingerprint = empty.definitions.fingerprint();
    let (names, mut edits) = adopt_catalog(&mut empty, &mut reader, migration)?;
    if reader.format == 1 {
        // The reasons that policies had given are no state.
        Vec::<(String, String)>::read(&mut reader)?;
    }
    edits.has_other_rules = reader.format == 1 || u64::read(&mut reader)? != fingerprint;
    let read = |witness: Option<&View>| {
        let (mut state, mut reader) = (empty.clone(), Reader { names: Some(&names), ..reader });
        let mut migrator = Migrator::new(&empty.definitions, &edits, migration, witness)?;
        match parallelism.workers(file.len(), LEAST_BYTES_WITH_HELP) {
            Some(workers) => workers.scope(|scope| {
                read_state(&mut state, &mut reader, &mut migrator, &|growth| {
                    scope.spawn(|_| growth.touch())
                })
            }),
            None => read_state(&mut state, &mut reader, &mut migrator, &drop),
        }?;
        ensure(reader.rest.is_empty(), "more follows its end")?;
        Loaded::Ok((state, migrator.done, migrator.needs_witness))
    };
    let (state, migrated, _) = match read(None)? {
        (witness, _, true) => read(Some(&witness))?,
        whole => whole,
    };
    Ok(Restored { state, edits, migrated })
}

/// Fills an empty state, whose definitions have adopted the save's catalog. `grown` gets the room that it makes.
fn read_state(
    state: &mut View,
    reader: &mut Reader,
    migrator: &mut Migrator,
    grown: &dyn Fn(Growth),
) -> Loaded<()> {
    let definitions = state.definitions.clone();
    let rules = definitions.rules();
    (state.tick, state.effects.clock) = Field::read(reader)?;
    (state.lifecycles.clock, migrator.now) = (state.effects.clock, state.effects.clock);
    ensure(state.effects.clock <= LATEST, "its clock is past 292 years")?;
    (state.counters, state.seed) = Field::read(reader)?;
    state.own_rolls = read_added(reader)?;
    let Counters { instances, lifecycles, flights, deaths } = state.counters;
    let counts = [state.tick, instances, lifecycles, flights, deaths];
    ensure(counts.iter().all(|&count| count <= MOST_COUNTED), "a counter is out of range")?;

    for _ in 0..reader.count()? {
        let (name, value) = (reader.text()?, reader.bytes()?);
        let data = &mut state.host_data;
        let set = data.add_resource(name, value).and_then(|at| data.set_resource(at, value));
        let sizes = data.resources.iter().map(|(name, place)| (&**name, place.len()));
        set.map_err(|_| host_data_error(name, value.len(), sizes))?;
    }

    let names = reader.names.map(|names| migrator.edits.forgetting_the_lost(names));
    let mut of_queues = Reader { names: names.as_ref(), ..*reader };
    state.queues = read_queues(&mut of_queues)?;
    reader.rest = &reader.rest[reader.rest.len() - of_queues.rest.len()..];
    check_ids(state.queues.death.iter().map(|(id, _)| id.get()), deaths)?;
    for _ in 0..reader.count()? {
        let mut flight = SavedFlight::read(reader)?;
        if migrator.flight(&mut flight)? {
            add_flight(state, rules, flight)?;
        }
    }
    check_ids(state.flights.origins.iter().map(|origin| origin.id.get()), flights)?;

    let zones = read_added::<Vec<Zone>>(reader)?;
    check_ids(zones.iter().map(|zone| zone.id.get()), instances)?;
    for mut zone in zones {
        if migrator.zone(&mut zone)? {
            add_zone(state, rules, zone)?;
        }
    }

    for (entity, mut remains) in read_added::<Vec<(Entity, Remains)>>(reader)? {
        migrator.remains(&mut remains);
        *state.place_for_remains(entity) = remains;
    }

    read_slots(state, rules, reader, migrator, grown)?;
    for &(_, entity) in &state.queues.death {
        // A handle that a later spawn could come to match would be doomed without its mark.
        let issued = entity.index() < state.storage.slot_count()
            && entity.serial() <= state.storage.last_serial(entity.index());
        ensure(issued, "an entity that never lived waits for destruction")?;
        if state.storage.row(entity).is_some() {
            state.doomed.insert(entity.index());
        }
    }
    Ok(())
}

fn read_slots(
    state: &mut View,
    rules: &Rules,
    reader: &mut Reader,
    migrator: &mut Migrator,
    grown: &dyn Fn(Growth),
) -> Loaded<()> {
    let slots = reader.count()?;
    ensure(slots <= Limits::MOST_ENTITIES as usize, "it has too many slots")?;
    let (mut saved, mut rows, mut buffers) =
        (SavedEntity::blank(), Rows::default(), Buffers::default());
    for index in 0..slots as u32 {
        // A short file with many archetypes must not reserve much.
        if index as usize == slots / SAMPLED_PART && rows.spent_bytes <= reader.rest.len() {
            let mut growth = Growth::new(SAMPLED_PART + 1);
            state.expect(&mut growth);
            grown(growth);
        }
        let (is_alive, serial) = <(bool, u32)>::read(reader)?;
        let entity = Entity::from_parts(index, serial);
        let entity = entity.ok_or_else(|| invalid("a slot has the serial 0"))?;
        if is_alive {
            read_entity(&mut saved, reader)?;
        }
        if is_alive && migrator.entity(entity, &mut saved)? {
            let (entity, is_within) = rows.add(state, rules, serial, &saved)?;
            add_entity(state, rules, entity, &mut saved, &mut buffers)?;
            if !is_within || migrator.edits.has_other_rules || migrator.edits.needs_migration {
                migrator.done.has_clamped |= fit_to_bounds(state, rules, entity, &saved.attributes);
            }
        } else {
            state.storage.append_vacant(serial);
        }
    }
    Ok(())
}

#[inline(never)]
fn read_entity(saved: &mut SavedEntity, reader: &mut Reader) -> Loaded<()> {
    reader.aside(
        #[inline(always)]
        |reader| saved.read_over(reader),
    )
}

fn add_zone(state: &mut View, rules: &Rules, zone: Zone) -> Loaded<()> {
    let (rule, now) = (rule_of(rules, zone.effect)?, state.effects.clock);
    let fits = rule.persistence.zone
        && zone.values.len() == usize::from(rule.captured)
        && zone.values[..rule.magnitude_count()].iter().all(|value| value.is_finite())
        && zone.context.point == Some(zone.point)
        && zone.pulses <= MOST_COUNTED
        && rule
            .persistence
            .period_of(&zone.values)
            .map_or(zone.next == NEVER, |period| zone.next <= now + period);
    ensure(fits, "a zone does not fit its definition")?;
    check_handed_on(zone.crit_roll, Some(&zone.context))?;
    zone.ability.map(|ability| rule_of(rules, ability)).transpose()?;
    state.add_zone(zone);
    Ok(())
}

fn add_flight(state: &mut View, rules: &Rules, saved: SavedFlight) -> Loaded<()> {
    let SavedFlight {
        projectile,
        id,
        source,
        target,
        position,
        lifetime,
        result,
        effect,
        hit,
        magnitudes,
        cargo,
    } = saved;
    let rule = rule_of(rules, projectile)?;
    let longest = rule.lifetime.sampled.as_ref().map_or(rule.lifetime.least, |_| LATEST);
    let age = cargo.as_ref().map_or(0, |cargo| cargo.age);
    ensure(age.saturating_add(lifetime) <= longest, "a projectile outlives its definition")?;
    check_hit(rules, hit.as_ref(), rule.damage.is_some())?;
    effect.map(|effect| rule_of(rules, effect)).transpose()?;
    let fits = magnitudes.len() == usize::from(rule.captured)
        && magnitudes.iter().all(|magnitude| magnitude.is_finite())
        && cargo.as_ref().map_or(!rule.has_cargo() && target != NOBODY, |cargo| cargo.id == id)
        && cargo.as_ref().is_none_or(|cargo| {
            let jumps = rule.chain.as_ref().map_or(0, |_| MOST_JUMPS.into());
            cargo.pierced.len()
                <= rule.shot.as_ref().map_or(jumps, |shot| shot.pierce_of(&magnitudes))
        });
    ensure(fits, "a projectile does not fit its definition")?;
    if let Some(cargo) = &cargo {
        check_handed_on(cargo.crit_roll, cargo.context.as_deref())?;
        cargo.ability.map(|ability| rule_of(rules, ability)).transpose()?;
    }
    state.flights.cargo.extend(cargo);
    let status = result.map_or(Status::Flying, Status::Finished);
    let projectile = projectile.held();
    let effect = effect.map_or(NO_VERSION, |effect| effect.to_bits());
    let captured = state.captures.store(&magnitudes, hit.as_ref().map(CapturedHit::as_ref), None);
    state.flights.bodies.push(Body { position, target, lifetime, projectile, status });
    state.flights.origins.push(Origin { id, source, captured, effect });
    Ok(())
}
