//! The log, and the tables with which Python names an event's numbers.

use std::mem::offset_of;

use maniple::*;
use maniple_c::adapter::bits_of_id;
use maniple_c::{MANIPLE_NONE, ManipleEvent};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::large_bytes;
use crate::errors::{Result, unknown};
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
