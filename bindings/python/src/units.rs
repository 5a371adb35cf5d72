//! What a HUD shows: one entity, zones and flights, and tooltips. Callbacks can read all of it.

use maniple::{ActorId, Context, Entity, EntityRef, Fault};
use maniple_c::ManipleCapturedSource;
use maniple_c::adapter::{entity, optional};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{Result, invalid};
use crate::records::{Namer, Record, bits, point, record, seconds, variant};
use crate::requests::{Batch, CapturedSource};
use crate::world::World;

type One = Result<Py<PyAny>>;
type Many = Result<Vec<Py<PyAny>>>;

pub fn describe(module: &Bound<PyModule>) -> PyResult<()> {
    add!(module: unit attribute attributes abilities params effects tags actor bound_entity
        snapshot zones flights breakdown preview estimate capture_source);
    Ok(())
}

fn about<'py, T>(
    py: Python<'py>,
    world: &World,
    target: u64,
    read: impl FnOnce(EntityRef, Namer<'_, 'py>) -> PyResult<T>,
) -> Result<T> {
    world.read(|view| Ok(read(view.entity(entity(target))?, Namer(py, view.definitions()))?))
}

#[pyfunction]
fn unit(py: Python, world: &World, target: u64) -> One {
    about(py, world, target, |unit, namer| {
        let cast = unit.lifecycle().map(|run| -> Record {
            record!(
                py,
                CastState {
                    lifecycle: run.id.get(),
                    ability: namer.1.name(run.ability),
                    target: bits(run.target),
                    stage: run.stage.name(),
                    time_left: seconds(run.time_left),
                    duration: seconds(run.duration),
                    pulses: run.pulses,
                    context: namer.context(run.context.as_deref())?,
                }
            )
        });
        record!(
            py,
            UnitState {
                template: namer.1.name(unit.template()),
                position: point(unit.position()),
                radius: unit.radius(),
                life: unit.life(),
                dead: unit.is_dead(),
                awaiting_destruction: unit.is_awaiting_destruction(),
                owner: bits(unit.owner()),
                time_left: seconds(unit.time_left()),
                move_goal: point(unit.forced_move().map(|(goal, _)| goal)),
                move_time_left: seconds(unit.forced_move().map(|(_, left)| left)),
                cast: cast.transpose()?,
            }
        )
    })
}

#[pyfunction]
fn attribute(world: &World, target: u64, name: &str) -> Result<f32> {
    world.read(|view| Ok(view.attribute(entity(target), view.definitions().id(name)?)?))
}

#[pyfunction]
fn attributes<'py>(py: Python<'py>, world: &World, target: u64) -> Result<Bound<'py, PyDict>> {
    about(py, world, target, |unit, namer| namer.values(unit.attributes()))
}

#[pyfunction]
fn abilities(py: Python, world: &World, target: u64) -> Many {
    about(py, world, target, |unit, namer| {
        let rows = unit.abilities().map(|state| {
            let run = unit.lifecycle().filter(|run| run.ability == state.ability);
            record!(
                py,
                AbilityState {
                    name: namer.1.name(state.ability),
                    cooldown: seconds(state.cooldown),
                    cooldown_length: seconds(state.cooldown_length),
                    charges: state.charges,
                    recharge: seconds(state.recharge),
                    recharge_length: seconds(state.recharge_length),
                    lifecycle: run.map(|run| run.id.get()),
                }
            )
        });
        rows.collect()
    })
}

#[pyfunction]
fn params<'py>(
    py: Python<'py>,
    world: &World,
    target: u64,
    ability: &str,
) -> Result<Bound<'py, PyDict>> {
    let ability = world.read(|view| Ok(view.definitions().id(ability)?))?;
    about(py, world, target, |unit, namer| {
        namer.values(unit.params(ability).iter().flat_map(|own| own.params.iter().copied()))
    })
}

#[pyfunction]
fn effects(py: Python, world: &World, target: u64) -> Many {
    about(py, world, target, |unit, namer| {
        let rows = unit.effects().map(|state| {
            record!(
                py,
                EffectState {
                    name: namer.1.name(state.effect),
                    instance: state.handle.id().get(),
                    source: bits(state.source),
                    stacks: state.stacks,
                    time_left: seconds(state.time_left),
                    duration: seconds(state.duration),
                    shield: state.shield,
                    suspended: state.suspended,
                    expiring: state.expiring,
                }
            )
        });
        rows.collect()
    })
}

#[pyfunction]
fn tags(py: Python, world: &World, target: u64) -> Result<Vec<(String, u32)>> {
    about(py, world, target, |unit, namer| {
        Ok(unit.tags().map(|(tag, count)| (namer.1.name(tag).to_owned(), count)).collect())
    })
}

#[pyfunction]
fn actor(py: Python, world: &World, target: u64) -> Result<Option<u64>> {
    about(py, world, target, |unit, _| Ok(unit.actor().map(|actor| actor.0)))
}

#[pyfunction]
fn bound_entity(world: &World, actor: u64) -> Result<Option<u64>> {
    world.read(|view| Ok(view.bound_entity(ActorId(actor)).map(Entity::to_bits)))
}

#[pyfunction]
fn snapshot(world: &World, target: u64) -> Result<String> {
    world.read(|view| serde_json::to_string(&view.snapshot(entity(target))?).map_err(invalid))
}

#[pyfunction]
fn zones(py: Python, world: &World) -> Many {
    world.read(|view| {
        let rows = view.zones().map(|zone| {
            record!(
                py,
                ZoneState {
                    name: view.definitions().name(zone.effect),
                    instance: zone.id.get(),
                    source: bits(zone.source),
                    point: point(zone.point),
                    radius: zone.radius,
                    time_left: seconds(zone.time_left),
                    duration: seconds(zone.duration),
                }
            )
        });
        Ok(rows.collect::<PyResult<_>>()?)
    })
}

#[pyfunction]
fn flights(py: Python, world: &World) -> Many {
    world.read(|view| {
        let rows = view.flights().map(|flight| {
            // The engine calls a shot at a point one at its own source.
            let target = flight.point.is_none().then_some(flight.target);
            record!(
                py,
                FlightState {
                    name: view.definitions().name(flight.projectile),
                    flight: flight.id.get(),
                    source: flight.source.to_bits(),
                    target: bits(target),
                    position: point(flight.position),
                    point: point(flight.point),
                }
            )
        });
        Ok(rows.collect::<PyResult<_>>()?)
    })
}

#[pyfunction]
fn breakdown(py: Python, world: &World, target: u64, name: &str) -> One {
    world.read(|view| {
        let (target, names) = (entity(target), view.definitions());
        // This says why there is none.
        view.attribute(target, names.id(name)?)?;
        let own = view.entity(target)?.breakdown(names.id(name)?).ok_or(Fault::NotFound)?;
        let modifiers = own.modifiers.iter().map(|own| {
            record!(
                py,
                ModifierState {
                    effect: names.name(own.effect),
                    instance: own.handle.id().get(),
                    source: bits(own.source),
                    stacks: own.stacks,
                    op: own.op.name(),
                    magnitude: own.magnitude,
                    standing: variant(own.standing),
                }
            )
        });
        Ok(record!(
            py,
            Breakdown {
                base: own.base,
                modifiers: modifiers.collect::<PyResult<Vec<_>>>()?,
                min: own.min,
                max: own.max,
                value: own.value,
            }
        )?)
    })
}

#[pyfunction]
fn preview(world: &World, kind: u32, fields: &Bound<PyDict>) -> One {
    world.read(|view| {
        let namer = Namer(fields.py(), view.definitions());
        // SAFETY: `row` keeps the request's pointers valid.
        let activation =
            Batch::new(kind, fields, 1, view)?.row(0, |own| unsafe { own.activation() })?;
        let own = view.preview(&activation)?;
        Ok(record!(
            namer.0,
            Preview {
                fault: own.refusal.as_ref().map(|error| error.fault().name()),
                refusal: own.refusal.as_ref().map(ToString::to_string),
                costs: namer.values(own.costs.iter().copied())?,
                range: own.range,
                cast_time: seconds(own.cast_time),
                cooldown: seconds(own.cooldown),
                damage: own.damage.as_ref().map(|damage| namer.estimate(damage)).transpose()?,
            }
        )?)
    })
}

#[pyfunction]
fn estimate(
    py: Python,
    world: &World,
    formula: &str,
    source: u64,
    target: u64,
    params: Vec<(String, f32)>,
) -> One {
    world.read(|view| {
        let (names, mut context) = (view.definitions(), Context::new());
        for (name, value) in params {
            context = context.with_param(names.id(&name)?, value);
        }
        let linked = names.link(formula).map_err(invalid)?;
        let own = view.estimate(&linked, optional(source), optional(target), Some(&context))?;
        Ok(Namer(py, names).estimate(&own)?)
    })
}

#[pyfunction]
fn capture_source(world: &World, definition: &str, source: u64) -> Result<CapturedSource> {
    world.read(|view| {
        let captured = view.capture_source(view.definitions().id(definition)?, entity(source))?;
        Ok(CapturedSource(ManipleCapturedSource(captured.into())))
    })
}
