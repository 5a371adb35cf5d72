//! The log, and the tables with which Python names an event's numbers.

use std::mem::offset_of;
use std::sync::Mutex;

use maniple::*;
use maniple_c::adapter::bits_of_id;
use maniple_c::{MANIPLE_NONE, ManipleEvent, context_of};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};

use crate::arrays::{bytes, large_bytes};
use crate::errors::{Result, unknown};
use crate::records::Namer;
use crate::world::World;

pub fn kinds(names: &[String]) -> Result<EventKinds> {
    let all = || EventKind::ALL.iter().map(|kind| kind.name());
    let kind = |name| EventKind::from_name(name).ok_or_else(|| unknown("event", name, all()));
    names.iter().map(String::as_str).map(kind).collect()
}

/// `event` as C has it, but with the engine's ids, which are the ones that Python uses.
#[inline]
pub fn flatten(event: &Event) -> ManipleEvent {
    let flat = ManipleEvent::of(event);
    let bits = |id| if id == MANIPLE_NONE { id } else { bits_of_id(id) };
    ManipleEvent { id: bits(flat.id), ability: bits(flat.ability), ..flat }
}

/// An event's row of the log, its outcome and its context, from which Python makes an `Event`.
pub type Parts = (Py<PyByteArray>, Py<PyAny>, Py<PyAny>);

pub fn parts(namer: Namer, event: &Event) -> PyResult<Parts> {
    let outcome = match &event.data {
        EventData::DamageApplied(hit) => namer.hit(hit)?,
        EventData::RequestCompleted(Completion { result: Ok(own), .. }) => namer.outcome(own)?,
        _ => namer.0.None(),
    };
    Ok((bytes(namer.0, [flatten(event)].into_iter())?, outcome, namer.context(context_of(event))?))
}

fn all_parts(py: Python, view: &View, events: &[Event]) -> Result<Vec<Parts>> {
    let namer = Namer(py, view.definitions());
    Ok(events.iter().map(|event| parts(namer, event)).collect::<PyResult<_>>()?)
}

#[pyfunction]
fn drain_records(py: Python, world: &World) -> Result<Vec<Parts>> {
    world.whole(|own| {
        let events = Vec::from_iter(own.world.drain_events());
        all_parts(py, &own.world, &events)
    })
}

#[pyclass(frozen, module = "maniple._native")]
struct History(Mutex<EventHistory>);

#[pymethods]
impl History {
    #[new]
    fn new(depth: u64) -> Self {
        Self(EventHistory::new(depth).into())
    }

    /// The events that are new, and those that are undone.
    fn record(&self, py: Python, frame: u64, world: &World) -> Result<[Vec<Parts>; 2]> {
        world.whole(|own| {
            let mut history = self.0.try_lock().map_err(|_| Fault::WorldBusy)?;
            let found = history.record(frame, own.world.drain_events());
            Ok([all_parts(py, &own.world, &found.new)?, all_parts(py, &own.world, &found.undone)?])
        })
    }
}

#[pyfunction]
pub fn log_events(world: &World, names: Vec<String>, capacity: Option<usize>) -> Result {
    world.whole(|own| {
        own.world.log_events(kinds(&names)?);
        if let Some(capacity) = capacity {
            own.world.set_log_capacity(capacity);
        }
        Ok(())
    })
}

#[pyfunction]
pub fn drain_events(py: Python, world: &World) -> Result<Py<PyAny>> {
    world.whole(|own| large_bytes(py, own.world.drain_events().map(|event| flatten(&event))))
}

macro_rules! layout {
    ($($field:ident $format:literal)+) => {
        [$((stringify!($field), $format, offset_of!(ManipleEvent, $field))),+]
    };
}

macro_rules! names {
    ($type:ty) => {
        <$type>::ALL.iter().map(|value| value.name()).collect::<Vec<_>>()
    };
}

pub fn describe(module: &Bound<PyModule>) -> PyResult<()> {
    let fields = layout! {
        kind "u4" phase "u4" tick "u8" request "u8" entity "u8" source "u8" handle "u8" number "u8"
        source_id "u8" id "u4" ability "u4" status "i4" detail "u4" before "f4" after "f4" damage "f4"
        shield_damage "f4" overkill "f4" position "3f4" critical "?" killed "?"
    };
    add!(module: log_events drain_events drain_records);
    module.add_class::<History>()?;
    let served = net::Server::EVENTS.iter();
    module.add("SERVER_EVENTS", Vec::from_iter(served.map(|kind| kind.name())))?;
    module.add("EVENT_FIELDS", fields)?;
    module.add("EVENT_SIZE", size_of::<ManipleEvent>())?;
    module.add("EVENT_KINDS", names!(EventKind))?;
    module.add("PHASES", names!(Phase))?;
    module.add("NONE", MANIPLE_NONE)?;
    module.add("FAULTS", Fault::CODES)?;
    let details = PyDict::new(module.py());
    details.set_item(EventKind::EffectStacked.name(), names!(Disposition))?;
    details.set_item(EventKind::EffectRemoved.name(), names!(RemovalReason))?;
    details.set_item(EventKind::ProjectileFinished.name(), names!(FlightResult))?;
    details.set_item(EventKind::DamageApplied.name(), names!(DeathResult))?;
    details.set_item(EventKind::AbilityEnded.name(), names!(EndReason))?;
    details.set_item(EventKind::ReactorRefused.name(), names!(EventKind))?;
    module.add("DETAILS", details)
}
