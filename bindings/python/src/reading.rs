//! Columns, names and selectors. Callbacks can do all of this too.

use maniple::{Definitions, Entity, EntityRef, Fault, Query, Relation, Selector};
use maniple_c::adapter::{entity, optional};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::arrays::{Column, Plain, bytes};
use crate::errors::{Result, invalid};
use crate::names;
use crate::world::World;

type Bytes = Result<Py<PyByteArray>>;

pub fn describe(module: &Bound<PyModule>) -> PyResult<()> {
    add!(module: id name all_names clock column select);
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

/// The ticks, the seconds, the entities and the seed.
#[pyfunction]
fn clock(world: &World) -> Result<(u64, f64, usize, u64)> {
    world.read(|view| Ok((view.ticks(), view.elapsed().as_secs_f64(), view.len(), view.seed())))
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
