//! Columns, single entities, names and selectors. Callbacks can do all of this too.

use maniple::{ActorId, Definitions, Entity, EntityRef, Fault, Query, Relation, Selector};
use maniple_c::adapter::{entity, optional};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::arrays::{Column, Plain, bytes};
use crate::errors::{Result, invalid};
use crate::names;
use crate::world::World;

type Bytes = Result<Py<PyByteArray>>;

pub fn describe(module: &Bound<PyModule>) -> PyResult<()> {
    macro_rules! add {
        ($($function:ident)+) => { $(module.add_function(wrap_pyfunction!($function, module)?)?;)+ };
    }
    add!(id name all_names clock attribute column select abilities effects tags actor bound_entity snapshot);
    Ok(())
}

#[pyfunction]
fn id(world: &World, kind: &str, name: &str) -> Result<u32> {
    world.read(|view| names::id(view.definitions(), kind, name))
}

#[pyfunction]
fn name(world: &World, kind: &str, id: u32) -> Result<String> {
    world.read(|view| match names::name(view.definitions(), kind, id)? {
        "" => Err(Fault::UnknownId.into()),
        name => Ok(name.to_owned()),
    })
}

#[pyfunction]
fn all_names(world: &World, kind: &str) -> Result<Vec<String>> {
    world.read(|view| names::all(view.definitions(), kind))
}

/// The ticks, the seconds and the living entities.
#[pyfunction]
fn clock(world: &World) -> Result<(u64, f64, usize)> {
    world.read(|view| Ok((view.ticks(), view.elapsed().as_secs_f64(), view.len())))
}

#[pyfunction]
fn attribute(world: &World, target: u64, name: &str) -> Result<f32> {
    world.read(|view| Ok(view.attribute(entity(target), view.definitions().id(name)?)?))
}

fn gather<'a, T: Plain>(
    py: Python,
    units: impl ExactSizeIterator<Item = Option<EntityRef<'a>>>,
    missing: T,
    value: impl Fn(EntityRef) -> Option<T>,
) -> Bytes {
    bytes(py, units.map(|unit| unit.and_then(&value).unwrap_or(missing)))
}

#[pyfunction]
fn column(world: &World, what: &str, name: &str, entities: &Bound<PyAny>, rows: usize) -> Bytes {
    let (py, entities) = (entities.py(), Column::new(entities, rows)?);
    world.read(|view| {
        let units = (0..rows).map(|row| view.get(entity(entities.get(row))));
        match what {
            "attribute" => {
                let attribute = view.definitions().id(name)?;
                gather(py, units, f32::NAN, |unit| unit.attribute(attribute))
            }
            "tag" => {
                let tag = view.definitions().id(name)?;
                gather(py, units, false, |unit| Some(unit.has_tag(tag)))
            }
            "position" => gather(py, units, [f32::NAN; 3], |unit| unit.position()),
            "exists" => gather(py, units, false, |_| Some(true)),
            _ => Err(invalid(format_args!("there is no column `{what}`"))),
        }
    })
}

#[derive(FromPyObject)]
struct Filter(Vec<String>, Vec<String>, Vec<String>, Vec<(String, f32)>, Vec<(String, f32)>);

impl Filter {
    fn query(self, names: &Definitions) -> Result<Query> {
        let (Self(required, any, blocked, same, other), mut query) = (self, Query::new());
        for tag in required {
            query = query.with_tag(names.id(&tag)?);
        }
        if !any.is_empty() {
            let tags = any.iter().map(|tag| Ok(names.id(tag)?));
            query = query.with_any_tag(tags.collect::<Result<Vec<_>>>()?);
        }
        for tag in blocked {
            query = query.without_tag(names.id(&tag)?);
        }
        for (relation, values) in [(Relation::Same, same), (Relation::Other, other)] {
            for (attribute, value) in values {
                query = query.with_team(names.id(&attribute)?, relation, value);
            }
        }
        Ok(query)
    }
}

/// The centre, the radius, a cone's axis and angle, a box's edges, the limit and who is left out.
#[derive(FromPyObject)]
struct Region([f32; 3], f32, Option<([f32; 3], f32)>, Option<[f32; 3]>, Option<usize>, u64);

impl Region {
    fn selector(self) -> Selector {
        let Self(centre, radius, cone, edges, limit, except) = self;
        let selector = match (cone, edges) {
            (Some((axis, angle)), _) => Selector::cone(centre, axis, radius, angle),
            (_, Some(edges)) => Selector::cuboid(centre, edges),
            _ => Selector::sphere(centre, radius),
        };
        let selector = limit.into_iter().fold(selector, Selector::with_limit);
        optional(except).into_iter().fold(selector, Selector::without)
    }
}

#[pyfunction]
fn select(py: Python, world: &World, filter: Filter, region: Option<Region>) -> Bytes {
    world.read(|view| {
        let (query, mut near) = (filter.query(view.definitions())?, Vec::new());
        let found: Vec<_> = match region {
            Some(region) => {
                view.select(&region.selector(), &query, &mut near);
                near.iter().map(|found| found.entity).collect()
            }
            None => view.entities(&query).map(EntityRef::entity).collect(),
        };
        bytes(py, found.into_iter().map(Entity::to_bits))
    })
}

fn about<T>(
    world: &World,
    target: u64,
    read: impl FnOnce(EntityRef, &Definitions) -> T,
) -> Result<T> {
    world.read(|view| Ok(read(view.entity(entity(target))?, view.definitions())))
}

type AbilityRow = (String, f64, Option<u32>, Option<f64>, Option<u64>);

#[pyfunction]
fn abilities(world: &World, target: u64) -> Result<Vec<AbilityRow>> {
    about(world, target, |unit, names| {
        let rows = unit.abilities().map(|state| {
            let run = unit.lifecycle().filter(|run| run.ability == state.ability);
            (
                names.name(state.ability).to_owned(),
                state.cooldown.as_secs_f64(),
                state.charges,
                state.recharge.map(|time| time.as_secs_f64()),
                run.map(|run| run.id.get()),
            )
        });
        rows.collect()
    })
}

type EffectRow = (String, u64, Option<u64>, u32, Option<f64>, bool);

#[pyfunction]
fn effects(world: &World, target: u64) -> Result<Vec<EffectRow>> {
    about(world, target, |unit, names| {
        let rows = unit.effects().map(|state| {
            (
                names.name(state.effect).to_owned(),
                state.handle.id().get(),
                state.source.map(Entity::to_bits),
                state.stacks,
                state.time_left.map(|time| time.as_secs_f64()),
                state.suspended,
            )
        });
        rows.collect()
    })
}

#[pyfunction]
fn tags(world: &World, target: u64) -> Result<Vec<(String, u32)>> {
    about(world, target, |unit, names| {
        unit.tags().map(|(tag, count)| (names.name(tag).to_owned(), count)).collect()
    })
}

#[pyfunction]
fn actor(world: &World, target: u64) -> Result<Option<u64>> {
    about(world, target, |unit, _| unit.actor().map(|actor| actor.0))
}

#[pyfunction]
fn bound_entity(world: &World, actor: u64) -> Result<Option<u64>> {
    world.read(|view| Ok(view.bound_entity(ActorId(actor)).map(Entity::to_bits)))
}

#[pyfunction]
fn snapshot(world: &World, target: u64) -> Result<String> {
    world.read(|view| serde_json::to_string(&view.snapshot(entity(target))?).map_err(invalid))
}
