//! What the trace says about each event. A reaction's `where` sees the same fields.

use std::time::Duration;

use maniple_core::{
    AbilityRun, DamageOutcome, DeathId, Definitions, EffectHandle, EffectId, Entity, Event,
    EventData, Fault, Flight, FlightResult, LifecycleId, Phase,
};

/// Every field that some library event has.
#[rustfmt::skip]
pub(crate) const FIELDS: &[&str] = &[
    "ability", "attribute", "critical", "death", "death_id", "definition", "disposition", "effect",
    "entity", "event", "final", "handle", "health_damage", "id", "killed", "lifecycle", "mitigation",
    "new", "number", "old", "overkill", "phase", "power", "pre_mitigation", "projectile", "queue",
    "reason", "requested", "result", "shield_damage", "source", "stacks", "tag", "template", "tick",
    "dropped", "type", "owner", "x", "y", "z", "duration_ns", "by_host",
];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Field<'a> {
    Null,
    Flag(bool),
    Whole(u64),
    Number(f32),
    Word(&'a str),
    Entity(Entity),
}

macro_rules! fields_from {
    ($($variant:ident($type:ty),)+) => {$(
        impl<'a> From<$type> for Field<'a> {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

fields_from! {
    Flag(bool),
    Whole(u32),
    Whole(u64),
    Number(f32),
    Word(&'a str),
    Entity(Entity),
}

/// In nanoseconds.
impl From<Duration> for Field<'_> {
    fn from(time: Duration) -> Self {
        Self::Whole(time.as_nanos() as u64)
    }
}

impl<'a, T: Into<Field<'a>>> From<Option<T>> for Field<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, T::into)
    }
}

/// Takes the fields of one line, in order.
pub(crate) trait Fields: Sized {
    fn take(&mut self, name: &'static str, field: Field);

    fn with<'a>(&mut self, name: &'static str, field: impl Into<Field<'a>>) -> &mut Self {
        self.take(name, field.into());
        self
    }

    fn with_header(&mut self, tick: u64, phase: Option<Phase>, event: &str) -> &mut Self {
        self.with("tick", tick).with("phase", phase.map(Phase::name)).with("event", event)
    }

    fn with_point(&mut self, [x, y, z]: [f32; 3]) -> &mut Self {
        self.with("x", x).with("y", y).with("z", z)
    }

    fn with_result<T>(&mut self, result: &Result<T, Fault>) -> &mut Self {
        self.with("result", result.as_ref().map_or_else(|fault| fault.name(), |_| "ok"))
    }
}

pub(crate) fn describe(event: &Event, names: &Definitions, line: &mut impl Fields) {
    line.with_header(event.tick, event.phase, event.kind().name());
    if let Some(entity) = event.data.entity() {
        line.with("entity", entity);
    }
    match &event.data {
        EventData::EntitySpawned(data) => line.with("template", names.name(data.template)),
        EventData::AttributeChanged(data) => (line.with("attribute", names.name(data.attribute)))
            .with("old", data.old)
            .with("new", data.new),
        EventData::TagChanged(data) => {
            line.with("tag", names.name(data.tag)).with("old", data.old).with("new", data.new)
        }
        EventData::EffectExecuted(data) => line.with("effect", names.name(data.effect)),
        EventData::EffectApplied(data) => instance(line, names, data.effect, data.handle),
        EventData::EffectStacked(data) => instance(line, names, data.effect, data.handle)
            .with("disposition", data.disposition.name())
            .with("stacks", data.stacks),
        EventData::EffectPulsed(data) => instance(line, names, data.effect, data.handle)
            .with("number", data.number)
            .with_result(&data.result),
        EventData::EffectRemoved(data) => {
            instance(line, names, data.effect, data.handle).with("reason", data.reason.name())
        }
        EventData::EffectSuspended(data) | EventData::EffectResumed(data) => {
            instance(line, names, data.effect, data.handle)
        }
        EventData::EffectFailed(data) => line
            .with("source", data.source)
            .with("effect", names.name(data.effect))
            .with("result", data.fault.name()),
        EventData::ChainCut(data) => line.with("dropped", data.dropped),
        EventData::ReactorRefused(data) => {
            line.with("on", data.on.name()).with("result", data.fault.name())
        }
        EventData::ProjectileLaunched(data) | EventData::ProjectilePierced(data) => {
            flight(line, names, data)
        }
        EventData::ProjectileFinished(data) if data.result == FlightResult::Landed => {
            flight(line, names, &data.flight)
                .with("result", data.result.name())
                .with_point(data.flight.position)
        }
        EventData::EffectLanded(data) => {
            line.with("effect", names.name(data.effect)).with_point(data.point)
        }
        EventData::ZoneOpened(data) | EventData::ZoneClosed(data) => line
            .with("effect", names.name(data.effect))
            .with("handle", data.id.get())
            .with_point(data.point),
        EventData::MoveStarted(data) => (line.with("source", data.source))
            .with("effect", names.name(data.effect))
            .with_point(data.to)
            .with("duration_ns", data.duration)
            .with("by_host", data.by_host),
        EventData::EntityKilled(data) if data.owner.is_some() => {
            line.with("source", data.source).with("owner", data.owner)
        }
        EventData::ProjectileFinished(data) => {
            flight(line, names, &data.flight).with("result", data.result.name())
        }
        EventData::ImpactFailed(data) => {
            flight(line, names, &data.flight).with("result", data.fault.name())
        }
        EventData::DamageApplied(data) => damage(line, names, data),
        EventData::EntityKilled(data) => line.with("source", data.source),
        EventData::DeactivationRequested(data) => line.with("id", data.id.get()),
        EventData::AbilityGranted(data) | EventData::AbilityRevoked(data) => {
            line.with("ability", names.name(data.ability))
        }
        EventData::AbilityStarted(data) | EventData::AbilityActivated(data) => {
            run(line, names, data)
        }
        EventData::AbilityCommitted(data) => {
            line.with("ability", names.name(data.ability)).with("lifecycle", data.id.get())
        }
        EventData::AbilityPulsed(data) => run(line, names, &data.run).with("number", data.number),
        EventData::AbilityEnded(data) => {
            run(line, names, &data.run).with("reason", data.reason.name())
        }
        EventData::AbilityFailed(data) => (line.with("ability", names.name(data.ability)))
            .with("lifecycle", data.lifecycle.map(LifecycleId::get))
            .with("result", data.fault.name()),
        EventData::ActivationRequestCompleted(data) => {
            line.with("id", data.id.number()).with_result(&data.result)
        }
        EventData::RequestCompleted(data) => (line.with("queue", data.id.queue().name()))
            .with("id", data.id.number())
            .with_result(&data.result),
        _ => line,
    };
}

fn instance<'a, F: Fields>(
    line: &'a mut F,
    names: &Definitions,
    effect: EffectId,
    handle: EffectHandle,
) -> &'a mut F {
    line.with("effect", names.name(effect)).with("handle", handle.id().get())
}

fn flight<'a, F: Fields>(line: &'a mut F, names: &Definitions, flight: &Flight) -> &'a mut F {
    line.with("source", flight.source)
        .with("projectile", names.name(flight.projectile))
        .with("id", flight.id.get())
}

fn run<'a, F: Fields>(line: &'a mut F, names: &Definitions, run: &AbilityRun) -> &'a mut F {
    line.with("ability", names.name(run.ability)).with("lifecycle", run.lifecycle.get())
}

fn damage<'a, F: Fields>(line: &'a mut F, names: &Definitions, hit: &DamageOutcome) -> &'a mut F {
    if let Some(damage_type) = hit.damage_type {
        line.with("type", names.name(damage_type));
    }
    line.with("source", hit.source)
        .with("definition", names.name(hit.definition))
        .with("requested", hit.requested)
        .with("power", hit.power)
        .with("critical", hit.critical)
        .with("pre_mitigation", hit.pre_mitigation)
        .with("mitigation", hit.mitigation)
        .with("final", hit.final_damage)
        .with("shield_damage", hit.shield_damage)
        .with("health_damage", hit.health_damage)
        .with("overkill", hit.overkill)
        .with("killed", hit.killed)
        .with("death", hit.death.name())
        .with("death_id", hit.death_id.map(DeathId::get))
}
