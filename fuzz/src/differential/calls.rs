//! The host's calls, made on the engine.

use maniple::{
    AbilityDefinition, AbilityId, ActorId, AttributeId, Chunk, DamageDefinition, DamageId,
    EffectDefinition, EffectId, Entity, EntityRef, Error, PositionColumn, ProjectileDefinition,
    ProjectileId, Query, Receipts, Replaceable, ReplaceableId, TemplateDefinition, TemplateId,
    WholeWorld, World, Writable,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::orders::{Emission, HostData, Roll, handle_text};
use crate::scenario::{
    ACTORS, Call, Definition, DefinitionKind, Drift, Edit, Filter, Name, Order, as_toml,
};

/// Makes a call, and returns its line of the trace.
pub fn make(world: &mut World, call: &Call) -> Value {
    let roll = Roll::of(world);
    let mut line = json!({
        "tick": world.ticks(), "phase": null, "event": "step", "do": "call", "result": "ok",
        "queued": [], "applied": [], "refused": [],
    });
    let HostData { speed, wind, .. } = roll.data;
    let outcome = match call {
        Call::Direct { unit, orders } => {
            for (number, emission) in roll.output(world, *unit, orders).into_iter().enumerate() {
                let unit = roll.pick(*unit);
                let origin = [json!(handle_text(unit)), json!(number)];
                if let Some((list, value)) = emission.carry_out(world, unit, roll.data) {
                    add(&mut line[list], origin.into_iter().chain(value).collect());
                }
            }
            Ok(())
        }
        Call::Pass { filter, drift, orders } => {
            let query = query(world, filter, roll.data);
            let receipts = match drift {
                Some(drift) => pass_chunks(world, &query, drift, orders, &roll),
                None => world.calculate(&query, |unit, output| {
                    let emissions = roll.output(unit.view(), roll.place(unit.entity()), orders);
                    emissions.into_iter().for_each(|it| it.put_in(output, roll.data));
                }),
            };
            receipts.map(|receipts| note_receipts(&mut line, receipts))
        }
        Call::SetPositions { units, positions } => world.set_positions(
            &Vec::from_iter(units.iter().map(|&unit| roll.pick(unit))),
            &Vec::from_iter(positions.iter().map(|point| point.map(|part| part as f32))),
        ),
        Call::UnsetSpeed { unit } => world.unset(roll.pick(*unit), speed),
        Call::SetWind { value } => world.set_resource(wind, *value as f32),
        Call::Edit { name, edit } => {
            if let Err(reason) = make_edit(world, name, edit) {
                (line["result"], line["reason"]) = ("refused".into(), reason.into());
            }
            Ok(())
        }
    };
    if let Err(error) = outcome {
        line["result"] = error.fault().name().into();
    }
    let bound = (0..ACTORS).map(|actor| world.bound_entity(ActorId(actor)).map(handle_text));
    line["bound"] = bound.collect();
    line["units"] = world.entities(&Query::new()).map(|unit| survey(unit, roll.data)).collect();
    line["wind"] = world.resource(wind).expect("it was registered").into();
    line
}

fn add(list: &mut Value, item: Value) {
    list.as_array_mut().expect("the line has this list").push(item);
}

fn note_receipts(line: &mut Value, receipts: &Receipts) {
    for it in &receipts.queued {
        add(&mut line["queued"], json!([handle_text(it.entity), it.emission, it.value.number()]));
    }
    for it in &receipts.applied {
        add(&mut line["applied"], json!([handle_text(it.entity), it.emission]));
    }
    for it in &receipts.refused {
        add(&mut line["refused"], json!([handle_text(it.entity), it.emission, it.value.name()]));
    }
}

fn survey(unit: EntityRef, data: HostData) -> Value {
    json!({
        "entity": handle_text(unit.entity()),
        "position": unit.position().map(|point| point.map(|part| part + 0.0)),
        "speed": unit.get(data.speed),
        "badge": unit.get(data.badge),
        "actor": unit.actor().map(|actor| actor.0),
    })
}

fn query(world: &World, filter: &Filter, data: HostData) -> Query {
    let tag = |name: &Name| world.definitions().id(name.as_str()).expect("a declared tag");
    let mut query = Query::new();
    if filter.position {
        query = query.with_position();
    }
    if filter.speed {
        query = query.with_column(data.speed);
    }
    query =
        filter.attribute.iter().map(|it| attribute(world, it)).fold(query, Query::with_attribute);
    query = filter.tag.iter().map(tag).fold(query, Query::with_tag);
    filter.without_tag.iter().map(tag).fold(query, Query::without_tag)
}

fn attribute(world: &World, name: &Name) -> AttributeId {
    world.definitions().id(name.as_str()).expect("a declared attribute")
}

fn pass_chunks<'w>(
    world: &'w mut World,
    query: &Query,
    drift: &Drift,
    orders: &[Order],
    roll: &Roll,
) -> Result<&'w Receipts, Error> {
    // A chunk pass need not have the whole world, so the outputs are worked out before it.
    let outputs: Vec<Vec<Emission>> =
        (0..world.len()).map(|place| roll.output(world, place, orders)).collect();
    let advance = |chunk: &mut Chunk, slices: (&mut [[f32; 3]], &mut [f32], &[f32]), lead| {
        let (positions, speeds, thrusts) = slices;
        for (row, &unit) in chunk.entities().iter().enumerate() {
            (positions[row], speeds[row]) =
                drift.advance(positions[row], speeds[row], thrusts[row], lead);
            for emission in &outputs[roll.place(unit)] {
                emission.clone().put_in(chunk.output(row), roll.data);
            }
        }
    };
    let (position, speed) = (Writable(PositionColumn), Writable(roll.data.speed));
    let thrust = attribute(world, &drift.thrust);
    let leader: Option<Entity> = drift.leader.map(|leader| roll.pick(leader));
    match leader {
        None => world.calculate_chunks(query, (position, speed, thrust), |chunk, slices| {
            advance(chunk, slices, None);
        }),
        Some(leader) => world.calculate_chunks(
            query,
            (position, speed, thrust, WholeWorld),
            |chunk, (positions, speeds, thrusts, view)| {
                let lead = view.get(leader).and_then(EntityRef::position);
                advance(chunk, (positions, speeds, thrusts), lead);
            },
        ),
    }
}

/// The error is the reason for a refusal.
pub fn make_edit(world: &mut World, name: &Name, edit: &Edit) -> Result<(), String> {
    let (name, replaces) = (name.as_str(), matches!(edit, Edit::Replace(_)));
    match edit {
        Edit::Define(definition) | Edit::Replace(definition) => match definition {
            Definition::Damage(it) => load::<DamageDefinition>(world, name, it, replaces),
            Definition::Effect(it) => load::<EffectDefinition>(world, name, it, replaces),
            Definition::Projectile(it) => load::<ProjectileDefinition>(world, name, it, replaces),
            Definition::Ability(it) => load::<AbilityDefinition>(world, name, it, replaces),
            Definition::Template(it) => load::<TemplateDefinition>(world, name, it, replaces),
        },
        Edit::Unload(DefinitionKind::Damage) => unload::<DamageId>(world, name),
        Edit::Unload(DefinitionKind::Effect) => unload::<EffectId>(world, name),
        Edit::Unload(DefinitionKind::Projectile) => unload::<ProjectileId>(world, name),
        Edit::Unload(DefinitionKind::Ability) => unload::<AbilityId>(world, name),
        Edit::Unload(DefinitionKind::Template) => unload::<TemplateId>(world, name),
    }
}

fn load<D: Replaceable + DeserializeOwned>(
    world: &mut World,
    name: &str,
    definition: &impl Serialize,
    replaces: bool,
) -> Result<(), String> {
    let keys = as_toml(definition).expect("TOML holds any definition");
    let definition: D = keys.try_into().map_err(|error| error.to_string())?;
    let id =
        if replaces { world.replace(name, definition) } else { world.define(name, definition) };
    id.map(drop).map_err(|error| error.to_string())
}

fn unload<I: ReplaceableId>(world: &mut World, name: &str) -> Result<(), String> {
    let id: I = world.definitions().id(name).map_err(|error| error.to_string())?;
    world.unload(id).then_some(()).ok_or_else(|| "it was not loaded".to_owned())
}
