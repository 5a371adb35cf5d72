//! Events as one flat struct, and the log.

use maniple::{
    Cause, Context, DamageOutcome, EffectId, Entity, Event, EventData, EventKind, EventKinds,
    Fault, Outcome,
};

use crate::arrays::Array;
use crate::boundary::bits;
use crate::ids::Id;
use crate::numbers::*;
use crate::types::*;
use crate::world::{ManipleWorld, whole};

/// Any event. docs/hosts/c.md lists the fields that each kind sets. The others are 0, or MANIPLE_NONE.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ManipleEvent {
    /// A MANIPLE_EVENT_ number.
    pub kind: ManipleEventKind,
    /// A MANIPLE_PHASE_ number, or MANIPLE_NONE between ticks.
    pub phase: ManiplePhase,
    /// The tick, counted from 1.
    pub tick: u64,
    /// The number of the queued request that was running, in its phase's queue.
    pub request: u64,
    /// The entity that it is about.
    pub entity: ManipleEntity,
    /// Who did it.
    pub source: ManipleEntity,
    /// The effect instance, flight, lifecycle or death.
    pub handle: u64,
    /// A pulse's number, a count of stacks or of dropped follow-ups, an actor, or the owner of a summon that
    /// killed. For a move, 1 if it is yours to make.
    pub number: u64,
    /// The `source_id` of the request behind a hit or a kill.
    pub source_id: u64,
    /// The definition, attribute or tag.
    pub id: ManipleId,
    /// The ability behind a hit or a kill.
    pub ability: ManipleAbilityId,
    /// MANIPLE_OK, or the error of what failed.
    pub status: ManipleStatus,
    /// A MANIPLE_DISPOSITION_, _REMOVAL_, _FLIGHT_, _DEATH_, _END_ or _EVENT_ number, by the kind of event.
    pub detail: u32,
    /// A value or count before, or a hit's health.
    pub before: f32,
    /// The same after, or the seconds that a move takes.
    pub after: f32,
    /// A hit's final damage.
    pub damage: f32,
    /// What its target's shield lost.
    pub shield_damage: f32,
    /// What it aimed at health beyond what was left.
    pub overkill: f32,
    /// Where a projectile, a zone or a hit's target is, or where an effect lands or a move leads.
    pub position: [f32; 3],
    /// Whether a hit was critical.
    pub critical: bool,
    /// Whether it killed.
    pub killed: bool,
    /// Zeros, so that equal events are equal bytes.
    pub reserved: [u8; 6],
}

fn status<T>(result: &Result<T, Fault>) -> i32 {
    result.as_ref().map_or_else(|fault| fault.code().into(), |_| MANIPLE_OK)
}

/// The entity, effect instance, flight or lifecycle that a request made, or 0.
pub fn made_by(outcome: &Outcome) -> u64 {
    match outcome {
        Outcome::Spawned(entity) => entity.to_bits(),
        Outcome::Effect(effect) => effect.handle.map_or(0, |handle| handle.id().get()),
        Outcome::Flight(flight) => flight.get(),
        Outcome::Lifecycle(lifecycle) => lifecycle.get(),
        _ => 0,
    }
}

/// The hit that an event reports.
pub(crate) fn hit_of(event: &Event) -> Option<&DamageOutcome> {
    match &event.data {
        EventData::DamageApplied(hit) => Some(hit),
        EventData::RequestCompleted(completion) => match &completion.result {
            Ok(Outcome::Damage(hit)) => Some(hit),
            _ => None,
        },
        _ => None,
    }
}

/// The context behind an event.
pub fn context_of(event: &Event) -> Option<&Context> {
    match &event.data {
        EventData::EntityKilled(kill) => kill.context.as_deref(),
        EventData::AbilityCommitted(lifecycle) => lifecycle.context.as_deref(),
        _ => hit_of(event)?.context.as_deref(),
    }
}

impl ManipleEvent {
    fn instance(self, handle: maniple::EffectHandle, effect: maniple::EffectId) -> Self {
        Self { handle: handle.id().get(), id: effect.to_c(), ..self }
    }

    fn on_ground(self, effect: EffectId, source: Option<Entity>, position: [f32; 3]) -> Self {
        Self { id: effect.to_c(), source: bits(source), position, ..self }
    }

    fn flight(self, flight: &maniple::Flight) -> Self {
        Self {
            source: bits(flight.source),
            handle: flight.id.get(),
            id: flight.projectile.to_c(),
            position: flight.position,
            ..self
        }
    }

    fn behind(self, cause: &Cause, context: Option<&Context>) -> Self {
        let ability = cause.ability.map_or(MANIPLE_NONE, |ability| ability.to_c());
        Self { ability, source_id: context.and_then(|own| own.source_id).unwrap_or(0), ..self }
    }

    fn run(self, run: &maniple::AbilityRun) -> Self {
        Self { handle: run.lifecycle.get(), id: run.ability.to_c(), ..self }
    }

    /// `event`, flattened.
    #[inline]
    // The wildcard is for an enum that can grow. With this lint, a new kind of event needs its arm.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn of(event: &Event) -> Self {
        use EventData::*;
        let base = Self {
            kind: event.kind() as u32,
            phase: event.phase.map_or(MANIPLE_NONE, |phase| phase as u32),
            tick: event.tick,
            request: event.request.map_or(0, |request| request.number()),
            entity: bits(event.data.entity()),
            id: MANIPLE_NONE,
            ability: MANIPLE_NONE,
            ..Self::default()
        };
        match &event.data {
            EntitySpawned(data) => {
                Self { id: data.template.to_c(), source: bits(data.summoner), ..base }
            }
            EntityDestroyed(data) => Self { number: data.actor.map_or(0, |actor| actor.0), ..base },
            AttributeChanged(data) => {
                Self { id: data.attribute.to_c(), before: data.old, after: data.new, ..base }
            }
            TagChanged(data) => Self {
                id: data.tag.to_c(),
                before: data.old as f32,
                after: data.new as f32,
                ..base
            },
            EffectExecuted(data) => {
                Self { id: data.effect.to_c(), source: bits(data.source), ..base }
            }
            EffectApplied(data) => {
                Self { source: bits(data.source), ..base.instance(data.handle, data.effect) }
            }
            EffectStacked(data) => Self {
                number: data.stacks.into(),
                detail: data.disposition as u32,
                ..base.instance(data.handle, data.effect)
            },
            EffectPulsed(data) => Self {
                number: data.number,
                status: status(&data.result),
                ..base.instance(data.handle, data.effect)
            },
            EffectRemoved(data) => {
                Self { detail: data.reason as u32, ..base.instance(data.handle, data.effect) }
            }
            EffectSuspended(data) | EffectResumed(data) => base.instance(data.handle, data.effect),
            EffectFailed(data) => Self {
                id: data.effect.to_c(),
                source: bits(data.source),
                status: data.fault.code().into(),
                ..base
            },
            ProjectileLaunched(flight) | ProjectilePierced(flight) => base.flight(flight),
            ProjectileFinished(data) => {
                Self { detail: data.result as u32, ..base.flight(&data.flight) }
            }
            ImpactFailed(data) => {
                Self { status: data.fault.code().into(), ..base.flight(&data.flight) }
            }
            DamageApplied(hit) => Self {
                source: bits(hit.source),
                handle: hit.death_id.map_or(0, |death| death.get()),
                id: hit.definition.to_c(),
                detail: hit.death as u32,
                before: hit.health_before,
                after: hit.health_after,
                damage: hit.final_damage,
                shield_damage: hit.shield_damage,
                overkill: hit.overkill,
                critical: hit.critical,
                killed: hit.killed,
                position: hit.position.unwrap_or_default(),
                ..base.behind(&hit.cause, hit.context.as_deref())
            },
            EntityKilled(data) => Self {
                source: bits(data.source),
                id: data.definition.to_c(),
                number: bits(data.owner),
                ..base.behind(&data.cause, data.context.as_deref())
            },
            DeactivationRequested(data) => Self { handle: data.id.get(), ..base },
            AbilityGranted(data) | AbilityRevoked(data) => Self { id: data.ability.to_c(), ..base },
            AbilityStarted(run) | AbilityActivated(run) => base.run(run),
            AbilityCommitted(data) => {
                Self { handle: data.id.get(), id: data.ability.to_c(), ..base }
            }
            AbilityPulsed(data) => Self { number: data.number, ..base.run(&data.run) },
            AbilityEnded(data) => Self { detail: data.reason as u32, ..base.run(&data.run) },
            AbilityFailed(data) => {
                let handle = data.lifecycle.map_or(0, |lifecycle| lifecycle.get());
                Self { handle, id: data.ability.to_c(), status: data.fault.code().into(), ..base }
            }
            ActivationRequestCompleted(data) => Self {
                handle: data.result.map_or(0, |id| id.get()),
                status: status(&data.result),
                ..base
            },
            RequestCompleted(data) => {
                let handle = data.result.as_ref().map_or(0, made_by);
                Self {
                    entity: bits(data.target),
                    source: bits(data.source),
                    handle,
                    status: status(&data.result),
                    ..base
                }
            }
            EffectLanded(data) => base.on_ground(data.effect, data.source, data.point),
            ZoneOpened(zone) | ZoneClosed(zone) => Self {
                handle: zone.id.get(),
                ..base.on_ground(zone.effect, zone.source, zone.point)
            },
            MoveStarted(data) => Self {
                number: data.by_host.into(),
                after: data.duration.as_secs_f32(),
                ..base.on_ground(data.effect, data.source, data.to)
            },
            ChainCut(data) => Self { number: data.dropped, ..base },
            ReactorRefused(data) => {
                Self { detail: data.on as u32, status: data.fault.code().into(), ..base }
            }
            _ => base,
        }
    }
}

pub(crate) fn kinds_in(mask: u64) -> EventKinds {
    EventKind::ALL.iter().copied().filter(|&kind| mask >> kind as u32 & 1 != 0).collect()
}

/// Logs the kinds of event whose bit, `1ull << MANIPLE_EVENT_...`, is in `kinds`, up to `capacity` events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_log_events(
    world: *mut ManipleWorld,
    kinds: u64,
    capacity: usize,
) -> i32 {
    unsafe {
        whole(world, |own| {
            own.world.log_events(kinds_in(kinds));
            own.world.set_log_capacity(capacity);
            Ok(())
        })
    }
}

/// Moves all logged events, in order, to an array of structs of `size` bytes. `count` gets how many
/// there are, also if they do not fit, and then they stay in the log.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_drain_events(
    world: *mut ManipleWorld,
    events: *mut ManipleEvent,
    capacity: usize,
    size: usize,
    count: *mut usize,
) -> i32 {
    unsafe {
        whole(world, |own| {
            let mut events = Array::strided(events, capacity, size, "events")?;
            events.make_room(own.world.logged_events(), count)?;
            events.fill(own.world.drain_events().map(|event| ManipleEvent::of(&event)));
            Ok(())
        })
    }
}

/// Empties the log.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_clear_events(world: *mut ManipleWorld) -> i32 {
    unsafe {
        whole(world, |own| {
            own.world.clear_events();
            Ok(())
        })
    }
}

/// How many events a full log has dropped in the world's life. A callback cannot ask.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn maniple_dropped_events(
    world: *const ManipleWorld,
    count: *mut u64,
) -> i32 {
    unsafe {
        whole(world, |own| crate::boundary::put(count, "count", || Ok(own.world.dropped_events())))
    }
}
